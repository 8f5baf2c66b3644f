"""A delta for YAML, SQL, JSON, HTML or any other file that has no sections: the whole file, or a fragment of it."""

import json
import re
import warnings

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project.text_files import SavedText

_TEXT = (".yaml", ".yml", ".json", ".sql", ".html", ".htm")
# Also inside a comment of the file's own language, which is where writers like to put it.
_MARKER = re.compile(
    r"^(?:#|--|//|<!--|/\*)[#\- \t*_`\[]*(?:ADDED|MODIFIED|REMOVED)_*\b(?![ \t]*\w)"
    r"|^[ \t]*##[ \t*_`\[]*(?:(?:ADDED|MODIFIED|REMOVED)\b|(?i:added|modified|removed)[ \t*_`]*[—–:：-])",
    re.MULTILINE,
)
_MARKER_LINE = re.compile(r"^##[ *_`]*(?:ADDED|MODIFIED|REMOVED)_*\b", re.MULTILINE)
_WHOLE = re.compile(
    r"##[\s*_]*(ADDED|MODIFIED)[\s*_]*[—–:：-]+\s*(.*?)[（(][^（(]*(?:整文件|新文件|whole file|new file).*",
    re.IGNORECASE,
)
_FENCED = re.compile(r"\s*(`{3,})[\w-]* *\n(.*\n)\1\s*", re.DOTALL)


def content(delta: bytes, shown: str, target: str, before: bytes | None, is_amended: bool = False) -> bytes | None:
    """What the target holds afterwards. None for a fragment, which takes judgement to work in."""
    if not target.lower().endswith(_TEXT) and not _MARKER.search(delta.decode("utf-8-sig", "replace")):
        return _checked(delta, shown, target, before)
    saved = SavedText(delta, shown)
    first, _, rest = saved.text.lstrip().partition("\n")
    whole = _WHOLE.fullmatch(first.strip())
    if not whole:
        is_fragment = _MARKER.search(saved.text) or saved.text.lstrip().startswith("```")
        return None if is_fragment else _checked(delta, shown, target, before)
    if fenced := _FENCED.fullmatch(rest):
        rest = fenced[2]
    if _MARKER_LINE.search(rest) or rest.lstrip().startswith("```"):
        raise UserError(tr("{file} is marked as a whole file, but holds more markers or text", file=shown))
    named = whole[2].strip(" `").removeprefix("./")
    if not f"/{target}".endswith(f"/{named}") and named != shown:
        raise UserError(tr("{file} names {named}, but it changes {target}", file=shown, named=named, target=target))
    after = SavedText(before, target).encode(rest)
    if whole[1].upper() == "ADDED" and before not in (None, after) and not is_amended:
        raise UserError(tr("{file} adds {target}, which exists; write MODIFIED", file=shown, target=target))
    if whole[1].upper() == "MODIFIED" and before is None:
        raise UserError(tr("{file} replaces {target}, which does not exist; write ADDED", file=shown, target=target))
    return _checked(after, shown, target, before)


def require_merged(result: bytes, target: str) -> None:
    """Of a spec that an agent has worked a fragment into."""
    if _MARKER_LINE.search(result.decode("utf-8-sig", "replace")):
        raise UserError(tr("{path} holds a delta's marker line", path=target))
    _require_parses(result, target, target)


def _require_parses(result: bytes, target: str, shown: str) -> None:
    """`shown` is the file to blame."""
    name = target.lower()
    try:
        if name.endswith(".json"):
            json.loads(SavedText(result, shown).text)
        elif name.endswith((".yaml", ".yml")):
            with warnings.catch_warnings(action="ignore"):
                list(YAML().load_all(SavedText(result, shown).text))
    except (ValueError, TypeError, YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else getattr(error, "lineno", 1)
        reason = getattr(error, "problem", None) or getattr(error, "msg", None) or str(error).partition("\n")[0]
        raise UserError(
            tr("{file} does not parse, at line {line} of the spec: {reason}", file=shown, line=line, reason=reason)
        ) from None


def _checked(after: bytes, shown: str, target: str, before: bytes | None) -> bytes:
    if not after.removeprefix(b"\xef\xbb\xbf").strip() and (before or target.lower().endswith(_TEXT)):
        raise UserError(tr("{file} is empty, so it cannot be the whole of {target}", file=shown, target=target))
    _require_parses(after, target, shown)
    return after
