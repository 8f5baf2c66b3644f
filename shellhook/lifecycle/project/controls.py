"""The files that steer the gate in a project. An agent may change none of them, at any step."""

from __future__ import annotations

import os

from shellhook.core.paths import is_within
from shellhook.lifecycle.project import layout
from shellhook.settings import PROJECT_FILE

FILES = (layout.CONFIG, layout.GUARD, layout.MANIFEST, PROJECT_FILE, ".git/config")
_PLACES = (*FILES, layout.WORK_FOLDER, ".workbuddy/plugins/shellhook")
# At any depth: a second project or repository inside this one would bring rules of its own.
_NAMES = frozenset({".git", PROJECT_FILE, os.path.basename(layout.CONFIG)})
_MARKERS = frozenset(marker.lower() for marker in layout.MARKERS)


def is_control(path: str) -> bool:
    """The path is given from the root. Letter case does not count, since the files travel between volumes."""
    path = path.lower()
    names = path.split("/")
    is_skill = len(names) > 2 and names[0][:1] == "." and names[1] == "skills" and names[2].startswith("shellhook-")
    return (
        moves_lifecycle(path)
        or is_skill
        or not _NAMES.isdisjoint(names)
        or any(is_within(path, place) for place in _PLACES)
    )


def moves_lifecycle(path: str) -> bool:
    """Whether it is the guard or a marker."""
    names = path.lower().split("/")
    is_marker = is_within(path.lower(), layout.CHANGES) and len(names) > 3 and names[3] in _MARKERS
    return is_marker or path.lower() == layout.GUARD


def is_of_another_change(path: str, change: str) -> bool:
    """Archived ones included. The path is given from the root."""
    return is_within(path, layout.CHANGES) and not (change and is_within(path, f"{layout.CHANGES}/{change}"))


def steers_git(name: str) -> bool:
    """Whether a file in a git folder decides what git runs. Git's own work changes all the others."""
    return name == "config" or (name.startswith("hooks/") and not name.endswith(".sample"))


def holds_control(folder: str) -> bool:
    folder = folder.lower()
    is_change = layout.CHANGES in (folder, os.path.dirname(folder))
    return not folder or is_change or any(is_within(place, folder) for place in _PLACES)


def is_other_name(project: layout.Project, path: str) -> bool:
    """Whether an absolute path is one of the control files, by a hard link or at the end of a symlink."""
    return os.path.isfile(path) and any(
        os.path.exists(control) and os.path.samefile(control, path) for control in map(project.path, FILES)
    )
