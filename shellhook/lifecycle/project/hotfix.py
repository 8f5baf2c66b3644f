"""Paths that the person has opened to agents for a while. The record is kept outside the project."""

from __future__ import annotations

import os
import time

from shellhook.core import files, folders, writing
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.project import controls, globs, layout
from shellhook.system import spellings

FORMAT_VERSION = 1


def active(root: str) -> dict[str, float]:
    """Each open glob, from the root, and when it closes."""
    folder, name = os.path.split(_record_path(root))
    content = layout.read_file(folder, name)
    if content is None:
        return {}
    record = layout.parse_object(content, _record_path(root))
    paths = record.get("paths")
    is_sound = isinstance(paths, dict) and all(isinstance(until, int | float) for until in paths.values())
    if record.get("version") != FORMAT_VERSION or not is_sound:
        raise layout.BrokenStateError(
            tr("{path} is damaged or from a newer shellhook; upgrade, or remove it", path=_record_path(root))
        )
    if record.get("root") != root:
        return {}
    return {pattern: until for pattern, until in record["paths"].items() if until > time.time()}


def opens(root: str, name: str) -> bool:
    """Never inside a change, where a delta would approve it."""
    return not is_within(name, layout.CHANGES) and any(globs.covers(pattern, name) for pattern in active(root))


def pattern_for(root: str, path: str) -> str:
    """The glob, from the root, for an absolute path or glob that the person gave."""
    real = spellings.real_path(path)
    if not is_within(real, root):
        raise UsageError(tr("{path} is outside the project; the setting agent.writable opens such folders", path=real))
    name = real[len(root) :].lstrip("/")
    if controls.is_control(name) or is_within(name, layout.CHANGES):
        raise UsageError(tr("{path} steers the lifecycle, so no hotfix opens it", path=name))
    return (globs.escape(name) if os.path.lexists(real) else name) or "**"


def grant(root: str, patterns: list[str], until: float) -> None:
    record = {"version": FORMAT_VERSION, "root": root, "paths": {**active(root), **dict.fromkeys(patterns, until)}}
    writing.write_atomically(_record_path(root), files.compact_json(record).encode())


def end(root: str) -> list[str]:
    """Close all that is open, and say what that was."""
    patterns = list(active(root))
    if patterns:
        os.unlink(_record_path(root))
    return patterns


def _record_path(root: str) -> str:
    # The name only has to spread the records out; the root inside is what binds it.
    return f"{folders.data()}/hotfixes/{files.short_name(os.fsencode(root), 89)}"
