"""Records the paths that a person has opened to agents for a while. The record is kept outside the project."""

import os
import time

from shellhook.core import files
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.core.records import Records, name_for
from shellhook.lifecycle.project import controls, globs, layout
from shellhook.system import spellings

_FORMAT_VERSION = 1
_RECORDS = Records("hotfixes", durable=True)


def active(root: str) -> dict[str, float]:
    """Map each open glob, relative to the root, to the time at which it closes."""
    content = layout.read_file(_RECORDS.folder, _record_name(root))
    if content is None:
        return {}
    path = _RECORDS.path(_record_name(root))
    record = layout.parse_object(content, path)
    paths = record.get("paths")
    is_valid = isinstance(paths, dict) and all(isinstance(until, int | float) for until in paths.values())
    if record.get("version") != _FORMAT_VERSION or not is_valid:
        raise layout.BrokenStateError(
            tr("{path} is damaged or from a newer shellhook; upgrade, or remove it", path=path)
        )
    if record.get("root") != root:  # two roots can have the same record name
        return {}
    return {pattern: until for pattern, until in record["paths"].items() if until > time.time()}


def opens(root: str, name: str) -> bool:
    """Return whether a hotfix opens the file. None opens a change's folder, since a delta there counts as approval."""
    return not is_within(name, layout.CHANGES) and any(globs.covers(pattern, name) for pattern in active(root))


def pattern_for(root: str, path: str) -> str:
    """Turn an absolute path or glob that the person gave into a glob relative to the root."""
    real = spellings.real_path(path)
    if not is_within(real, root):
        raise UsageError(tr("{path} is outside the project; the setting agent.writable opens such folders", path=real))
    name = real.removeprefix(root).lstrip("/")
    if controls.is_control(name) or is_within(name, layout.CHANGES):
        raise UsageError(tr("{path} steers the lifecycle, so no hotfix opens it", path=name))
    if not name:
        return "**"
    return globs.escape(name) if os.path.lexists(real) else name


def grant(root: str, patterns: list[str], until: float) -> None:
    record = {"version": _FORMAT_VERSION, "root": root, "paths": active(root) | dict.fromkeys(patterns, until)}
    _RECORDS.write(_record_name(root), files.compact_json(record))


def end(root: str) -> list[str]:
    """Close all the open globs, and return them."""
    patterns = list(active(root))
    if patterns:
        _RECORDS.remove(_record_name(root))
    return patterns


def _record_name(root: str) -> str:
    return name_for(os.fsencode(root))
