"""Reads a delta for YAML, SQL, JSON, HTML or any other file without sections: the whole file, or a fragment of it."""

import json
import re
import warnings
from codecs import BOM_UTF8
from typing import NamedTuple

from ruamel import yaml

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.edit.saved_text import SavedText

_TEXT_ENDINGS = (".yaml", ".yml", ".json", ".sql", ".html", ".htm")
# ADDED, MODIFIED or REMOVED as a heading, or in a comment of the file's own language, where writers like to put it.
_ANY_MARKER = re.compile(
    r"^(?:#|--|//|<!--|/\*)[#\- \t*_`\[]*(?:ADDED|MODIFIED|REMOVED)_*\b(?![ \t]*\w)"
    r"|^[ \t]*##[ \t*_`\[]*(?:(?:ADDED|MODIFIED|REMOVED)\b|(?i:added|modified|removed)[ \t*_`]*[—–:：-])",
    re.MULTILINE,
)
_HEADING_MARKER = re.compile(r"^##[ *_`]*(?:ADDED|MODIFIED|REMOVED)_*\b", re.MULTILINE)
_WHOLE_FILE_MARKER = re.compile(
    r"##[\s*_]*(?P<action>ADDED|MODIFIED)[\s*_]*[—–:：-]+\s*(?P<path>.*?)"
    r"[（(][^（(]*(?:整文件|新文件|whole file|new file).*",
    re.IGNORECASE,
)
_FENCED = re.compile(r"\s*(`{3,})[\w-]* *\n(?P<code>.*\n)\1\s*", re.DOTALL)


class Delta(NamedTuple):
    """A delta file, with the spec that it changes."""

    name: str  # relative to the change's folder
    content: bytes
    target: str  # the spec, relative to the root
    before: bytes | None  # the spec's content, or None if it does not exist


def is_fragment(delta: Delta) -> bool:
    """Return whether the delta holds only a part of its spec, which takes judgement to work in."""
    text = _text(delta)
    if _split_marker(text)[0]:
        return False
    return bool(_ANY_MARKER.search(text)) or text.lstrip().startswith("```")


def new_content(delta: Delta, is_amended: bool) -> bytes:
    """Return what the spec holds after a delta that is no fragment. `is_amended` says that it was merged before."""
    marker, rest = _split_marker(_text(delta))
    after = _marked_content(delta, marker, rest, is_amended) if marker else delta.content
    if not after.removeprefix(BOM_UTF8).strip() and (delta.before or delta.target.lower().endswith(_TEXT_ENDINGS)):
        raise UserError(
            tr("{file} is empty, so it cannot be the whole of {target}", file=delta.name, target=delta.target)
        )
    _require_valid_syntax(after, delta.target, delta.name)
    return after


def require_clean_merge(content: bytes, target: str) -> None:
    """Raise UserError if a spec that an agent has worked a fragment into holds a marker, or does not parse."""
    if _HEADING_MARKER.search(content.decode("utf-8-sig", "replace")):
        raise UserError(tr("{path} holds a delta's marker line", path=target))
    _require_valid_syntax(content, target, target)


def _text(delta: Delta) -> str:
    """Return the delta's text. It is "" for a file of an unknown kind that has no marker, since that may be binary."""
    if delta.target.lower().endswith(_TEXT_ENDINGS) or _ANY_MARKER.search(delta.content.decode("utf-8-sig", "replace")):
        return SavedText(delta.content, delta.name).text
    return ""


def _split_marker(text: str) -> tuple[re.Match[str] | None, str]:
    """Return the first line's match if it says "whole file", and the text after that line."""
    first_line, _, rest = text.lstrip().partition("\n")
    return _WHOLE_FILE_MARKER.fullmatch(first_line.strip()), rest


def _marked_content(delta: Delta, marker: re.Match[str], rest: str, is_amended: bool) -> bytes:
    """Return the file that follows a whole-file marker, if the marker agrees with the delta's place and its spec."""
    name, _, target, before = delta
    if fenced := _FENCED.fullmatch(rest):
        rest = fenced["code"]
    if _HEADING_MARKER.search(rest) or rest.lstrip().startswith("```"):
        raise UserError(tr("{file} is marked as a whole file, but holds more markers or text", file=name))
    named = marker["path"].strip(" `").removeprefix("./")
    if not f"/{target}".endswith(f"/{named}") and named != name:
        raise UserError(tr("{file} names {named}, but it changes {target}", file=name, named=named, target=target))
    after = SavedText(before, target).encode(rest)
    action = marker["action"].upper()
    if action == "ADDED" and before not in (None, after) and not is_amended:
        raise UserError(tr("{file} adds {target}, which exists; write MODIFIED", file=name, target=target))
    if action == "MODIFIED" and before is None:
        raise UserError(tr("{file} replaces {target}, which does not exist; write ADDED", file=name, target=target))
    return after


def _require_valid_syntax(content: bytes, target: str, source: str) -> None:
    """Parse the new content of a JSON or YAML spec. An error blames the file `source`."""
    try:
        if target.lower().endswith(".json"):
            json.loads(SavedText(content, source).text)
        elif target.lower().endswith((".yaml", ".yml")):
            _parse_yaml(SavedText(content, source).text)
    except UserError:
        raise
    except Exception as error:  # bad dates, keys and depths come as built-in errors
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else getattr(error, "lineno", 1)
        reason = getattr(error, "problem", None) or getattr(error, "msg", None) or str(error).partition("\n")[0]
        raise UserError(
            tr("{file} does not parse, at line {line} of the spec: {reason}", file=source, line=line, reason=reason)
        ) from None


def _parse_yaml(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        list(yaml.YAML().load_all(text))
