"""Reads files of secrets: masks their values for `shellhook redact`, and finds which values are the secrets."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from shellhook import places
from shellhook.core.vocabulary import Span
from shellhook.secrets import names, shapes
from shellhook.secrets.shapes import MASK

_NAME = r"""(?:"[\w .:/@-]{1,120}"|[\w.@/-]{1,120}|//[\w.:/-]{1,200})"""
# Its groups are all that stands before the value, the name, and the value.
_PAIR = rf"(\s*+(?:[#;]\s*+)?(?:export +|- +)?({_NAME})[ \t]*+(?:=|:(?!\S))[ \t]*+)(.*)"
_SECTION = r"\s*(?:\[[\w .\"/-]{1,80}\]|[\[\]{}(),-]*|-----(?:BEGIN|END) [A-Z0-9 ]{1,50}-----)\s*"
_PLAIN = r"(?i)(?:\d{1,5}|true|false|yes|no|on|off|null|[|>][+-]?|[\[{]|\"\"|''|),?"
_LONG_WORD = r"[\w+/=.-]{20,}"
_PUBLIC_BLOCKS = ("CERTIFICATE-----", "PUBLIC KEY-----", "CERTIFICATE REQUEST-----", "PARAMETERS-----")
_PUBLIC_NAMES = ("public", "publishable", "cert", "_id", "-id", "sha", "hash", "commit", "fingerprint")
_LONGEST_BARE_NAME = 16


def redact(text: str) -> str:
    """Mask all of a file but its names, sections, comments, switches and small numbers."""
    if _looks_like_json(text):
        with suppress(ValueError, RecursionError):
            return json.dumps(_without_values(json.loads(text)), indent=2, ensure_ascii=False) + "\n"
    return "\n".join(_redact_lines(text.split("\n")))


def _looks_like_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def _redact_lines(lines: list[str]) -> Iterator[str]:
    # A value of several lines lasts until its closing text, or in YAML while the lines are indented more than its name.
    closer = ""
    block_indent = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if block_indent is not None and indent <= block_indent and line.strip():
            block_indent = None
        is_section = re.fullmatch(_SECTION, line)
        if closer or block_indent is not None:
            yield line if is_section else line[:indent] + MASK
            if closer in line:
                closer = ""
        elif is_section:
            yield line
            closer = "-----END" if "-----BEGIN" in line else ""
        elif (pair := re.fullmatch(_PAIR, line)) and not _is_base64(pair[2], pair[3]):
            value = pair[3].strip()
            is_secret_number = value[:1].isdigit() and names.is_secret_name(pair[2])
            yield shapes.mask(pair[1]) + (value if re.fullmatch(_PLAIN, value) and not is_secret_number else MASK)
            closer = _unclosed_quote(value)
            block_indent = indent if value.startswith(("|", ">")) else None
        elif line.lstrip().startswith("#"):
            yield _mask_prose(line)
        else:
            yield line[:indent] + MASK


def _unclosed_quote(value: str) -> str:
    quote = next((each for each in ('"""', "'''", '"', "'", "`") if value.startswith(each)), "")
    return quote if quote not in value[len(quote) :] else ""


def _is_base64(name: str, value: str) -> bool:
    """Return whether a supposed `name=value` is really a line of base64, which may end in `=`."""
    if names.looks_random(name) or value.strip() == "=":
        return True
    is_name = len(name) < _LONGEST_BARE_NAME or "_" in name or name.isupper() or name.isalpha()
    return not value.strip() and not is_name


def _mask_prose(text: str) -> str:
    return re.sub(_LONG_WORD, lambda word: MASK if names.looks_random(word[0]) else word[0], shapes.mask(text))


def _without_values(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {_mask_prose(key): _without_values(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_values(item, name) for item in value]
    is_shown = value is None or isinstance(value, bool) or value == ""
    return value if is_shown or (re.fullmatch(_PLAIN, str(value)) and not names.is_secret_name(name)) else MASK


def secret_spans(text: str, path: str) -> list[Span]:
    """Return where the secrets are in a file whose name says that it may hold some."""
    spans = shapes.spans(text)
    is_public = any(mark in text for mark in _PUBLIC_BLOCKS) and "PRIVATE KEY" not in text
    if places.is_secret(path) and not is_public:
        spans += _unmarked_secrets(text, path)
    return [(start, end) for start, end in spans if _is_real_value(text[start:end])]


def _unmarked_secrets(text: str, path: str) -> Iterator[Span]:
    """Yield the random-looking values of a secrets file, or every line of one that has no names, such as a key file."""
    lines = [(line, re.fullmatch(_PAIR, line[0])) for line in re.finditer(r"[^\n]+", text)]
    has_names = (
        os.path.basename(path) in ("config", "config.json")
        or _looks_like_json(text)
        or any(pair and not _is_base64(pair[2], pair[3]) for _, pair in lines)
    )
    for line, pair in lines:
        if not has_names and not line[0].lstrip().startswith("#") and not re.fullmatch(_SECTION, line[0]):
            yield line.span()
        elif pair and not any(word in pair[2].lower() for word in _PUBLIC_NAMES):
            words = re.compile(_LONG_WORD).finditer(text, line.start() + pair.start(3), line.end())
            yield from (word.span() for word in words if names.looks_random(word[0]))


def _is_real_value(value: str) -> bool:
    is_path = names.looks_like_path(value) and not names.looks_random(value)
    return not (is_path or names.is_placeholder(value))
