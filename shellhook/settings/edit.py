"""Changes settings in a file without losing the person's comments."""

import os
import re
import time
import tomllib
from contextlib import suppress
from typing import Any

import tomli_w

from shellhook.core import files, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.settings import schema

_HEADER = re.compile(r"\s*\[+\s*([^\]]*?)\s*\]")
_TRAILING_COMMENT = re.compile(r"\s+#[^\"']*$")


def set_values(path: str, changes: dict[str, Any]) -> str | None:
    """Write validated values by dotted key. If that loses comments, keep a backup of the file and return its path."""
    before = files.read_text(path) if os.path.exists(path) else ""
    after, comments_kept = with_values(before, changes, path)
    backup = None
    if not comments_kept:
        backup = f"{path}.{time.strftime('%Y%m%d-%H%M%S')}.bak"
        writing.write_atomically(backup, before.encode())
    writing.write_atomically(path, after.encode())
    return backup


def with_values(content: str, changes: dict[str, Any], path: str) -> tuple[str, bool]:
    """Return the file's new text, and whether all its comments are still in it.

    The lines are edited in place. If the result does not parse to the wanted values, the whole file is written anew.
    """
    content = content or f"version = {schema.FORMAT_VERSION}\n"
    wanted = files.parse_toml(content, path)
    edited = content
    for key, value in changes.items():
        *sections, name = key.split(".")
        table = wanted
        for section in sections:
            table = table.setdefault(section, {})
            if not isinstance(table, dict):
                raise UserError(tr("{origin}: '{key}' must be {what}", origin=path, key=section, what=tr("a table")))
        table[name] = value
        edited = _edit_line(edited, ".".join(sections), name, value)
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(edited) == wanted:
            return edited, True
    return tomli_w.dumps(wanted), "#" not in content


def inline(value: Any) -> str:
    """Format a value as TOML on one line."""
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(name)} = {inline(item)}" for name, item in value.items()) + "}"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").strip()


def _edit_line(content: str, section: str, name: str, value: Any) -> str:
    """Replace the line that assigns a setting, or add one at the end of the setting's section."""
    lines = content.removesuffix("\n").split("\n")
    assignment = f"{name} = {inline(value)}"
    current_section = ""
    insert_at = None if section else 0
    for number, line in enumerate(lines):
        if header := _HEADER.match(line):
            current_section = header[1]
        if current_section != section:
            continue
        if re.match(rf"\s*{re.escape(name)}\s*=", line):
            comment = _TRAILING_COMMENT.search(line)
            if "#" in line and not comment:
                return content  # a comment that cannot be told from the value: the caller keeps a copy
            lines[number] = assignment + (comment[0] if comment else "")
            break
        if line.strip() and not line.lstrip().startswith("#"):
            insert_at = number + 1
    else:
        if insert_at is None:
            lines += ["", f"[{section}]", assignment]
        else:
            lines.insert(insert_at, assignment)
    return "\n".join(lines) + "\n"
