"""Recognises the controls: the files that decide what the gate allows in a project. No agent may change one.

Letter case does not count, since a project may be copied to a volume that ignores it.
"""

import os

from shellhook.core.paths import is_within
from shellhook.lifecycle.project import layout
from shellhook.settings import PROJECT_FILE

FILES = (layout.CONFIG, layout.GUARD, layout.MANIFEST, PROJECT_FILE, ".git/config")
_FILES_AND_FOLDERS = (*FILES, layout.WORK_FOLDER, ".workbuddy/plugins/shellhook")
# A second project or repository inside this one would bring rules of its own.
_AT_ANY_DEPTH = frozenset({".git", PROJECT_FILE, os.path.basename(layout.CONFIG)})
_MARKERS = frozenset(marker.lower() for marker in layout.MARKERS)


def is_control(name: str) -> bool:
    name = name.lower()
    parts = name.split("/")
    is_our_skill = (
        len(parts) > 2 and name.startswith(".") and parts[1] == "skills" and parts[2].startswith("shellhook-")
    )
    return (
        is_guard_or_marker(name)
        or is_our_skill
        or not _AT_ANY_DEPTH.isdisjoint(parts)
        or any(is_within(name, control) for control in _FILES_AND_FOLDERS)
    )


def is_guard_or_marker(name: str) -> bool:
    """Return whether writing the file would move the project to another step."""
    name = name.lower()
    parts = name.split("/")  # logos, changes, SLUG, MARKER
    return name == layout.GUARD or (is_within(name, layout.CHANGES) and len(parts) > 3 and parts[3] in _MARKERS)


def is_of_another_change(name: str, change: str) -> bool:
    """Return whether the file belongs to any change but this one. Archived changes count too."""
    is_own = bool(change) and is_within(name, f"{layout.CHANGES}/{change}")
    return is_within(name, layout.CHANGES) and not is_own


def is_git_control(name: str) -> bool:
    """Return whether a file, named from a git folder, decides what git runs. Ordinary git work changes the others."""
    return name == "config" or (name.startswith("hooks/") and not name.endswith(".sample"))


def contains_control(folder: str) -> bool:
    """Return whether there may be a control below the folder. The root is named ""."""
    folder = folder.lower()
    has_markers = layout.CHANGES in (folder, os.path.dirname(folder))
    return not folder or has_markers or any(is_within(control, folder) for control in _FILES_AND_FOLDERS)


def is_linked_to_control(project: layout.Project, path: str) -> bool:
    """Return whether an absolute path is a control file under another name, by a hard link or a symlink."""
    return os.path.isfile(path) and any(
        os.path.exists(control) and os.path.samefile(control, path) for control in map(project.path, FILES)
    )
