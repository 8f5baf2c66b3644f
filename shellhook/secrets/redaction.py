"""A file of secrets with its values masked, and which of those values are the secrets."""

import json
import os
import re
from typing import Any

from shellhook import places
from shellhook.secrets import names, shapes
from shellhook.secrets.shapes import MASK

_NAME = r"""(?:"[\w .:/@-]{1,120}"|[\w.@/-]{1,120}|//[\w.:/-]{1,200})"""
_PAIR = re.compile(rf"(\s*+(?:[#;]\s*+)?(?:export +|- +)?({_NAME})[ \t]*+(?:=|:(?!\S))[ \t]*+)(.*)")
_SECTION = re.compile(r"\s*(?:\[[\w .\"/-]{1,80}\]|[\[\]{}(),-]*|-----(?:BEGIN|END) [A-Z0-9 ]{1,50}-----)\s*")
_PLAIN = re.compile(r"(?i)(?:\d{1,5}|true|false|yes|no|on|off|null|[|>][+-]?|[\[{]|\"\"|''|),?")
_WORD = re.compile(r"[\w+/=.-]{20,}")
_PUBLIC = ("CERTIFICATE-----", "PUBLIC KEY-----", "CERTIFICATE REQUEST-----", "PARAMETERS-----")
_PUBLIC_NAMES = ("public", "publishable", "cert", "_id", "-id", "sha", "hash", "commit", "fingerprint")
_LONGEST_BARE_NAME = 16


def redacted(text: str) -> str:
    """Keeps the names, sections, comments, switches and small numbers. What it does not understand, it masks."""
    if text.lstrip()[:1] in ("{", "["):
        try:
            return json.dumps(_without_values(json.loads(text)), indent=2, ensure_ascii=False) + "\n"
        except (ValueError, RecursionError):
            pass
    lines, closer, depth = [], "", -1
    for line in text.split("\n"):
        indent = len(line) - len(line.lstrip())
        depth = depth if indent > depth or not line.strip() else -1
        if closer or depth >= 0:  # inside a value of several lines
            is_end = bool(closer) and closer in line
            lines.append(line if _SECTION.fullmatch(line) else line[:indent] + MASK)
            closer = "" if is_end else closer
        elif _SECTION.fullmatch(line):
            lines.append(line)
            closer = "-----END" if "-----BEGIN" in line else ""
        elif (pair := _PAIR.fullmatch(line)) and not _is_encoded(pair[2], pair[3]):
            value = pair[3].strip()
            is_shown = _PLAIN.fullmatch(value) and not (value[:1].isdigit() and names.is_secret_name(pair[2]))
            lines.append(shapes.mask(pair[1]) + (value if is_shown else MASK))
            closer, depth = _closer(value), indent if value[:1] in ("|", ">") else -1
        else:
            lines.append(_comment(line) if line.lstrip()[:1] == "#" else line[:indent] + MASK)
    return "\n".join(lines)


def _closer(value: str) -> str:
    """The quotes that the value opens and leaves open."""
    quotes = next((each for each in ('"""', "'''", '"', "'", "`") if value.startswith(each)), "")
    return quotes if quotes not in value[len(quotes) :] else ""


def _is_encoded(name: str, value: str) -> bool:
    """A line of base64 ends like a name with no value."""
    is_name = len(name) < _LONGEST_BARE_NAME or "_" in name or name.isupper()
    return names.looks_random(name) or value.strip() == "=" or not (value.strip() or is_name or name.isalpha())


def _comment(line: str) -> str:
    return _WORD.sub(lambda word: MASK if names.looks_random(word[0]) else word[0], shapes.mask(line))


def _without_values(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {_comment(key): _without_values(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_values(item, name) for item in value]
    is_shown = value is None or isinstance(value, bool) or value == ""
    return value if is_shown or (_PLAIN.fullmatch(str(value)) and not names.is_secret_name(name)) else MASK


def secret_spans(text: str, path: str) -> list[tuple[int, int]]:
    """Where the secrets are in a file whose name says that it may hold some."""
    found = shapes.spans(text)
    if not places.is_secret(path) or (any(mark in text for mark in _PUBLIC) and "PRIVATE KEY" not in text):
        return [(start, end) for start, end in found if _is_value(text[start:end])]
    is_listing = os.path.basename(path) in ("config", "config.json") or text.lstrip()[:1] in ("{", "[")
    lines = [(line, _PAIR.fullmatch(line[0])) for line in re.finditer(r"[^\n]+", text)]
    is_bare = not is_listing and not any(pair and not _is_encoded(pair[2], pair[3]) for _, pair in lines)
    for line, pair in lines:
        if is_bare and line[0].lstrip()[:1] != "#" and not _SECTION.fullmatch(line[0]):
            found.append(line.span())
        elif pair and not any(word in pair[2].lower() for word in _PUBLIC_NAMES):
            words = _WORD.finditer(text, line.start() + pair.start(3), line.end())
            found += [word.span() for word in words if names.looks_random(word[0])]
    return [(start, end) for start, end in found if _is_value(text[start:end])]


def _is_value(value: str) -> bool:
    is_path = value.startswith(("/", "~/", "./")) and not names.looks_random(value)
    return not (is_path or names.is_placeholder(value))
