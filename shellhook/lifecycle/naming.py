"""From a real path to its name in a project."""

from __future__ import annotations

import os

from shellhook.core.paths import is_within
from shellhook.lifecycle.layout import Project
from shellhook.system import spellings
from shellhook.system.spellings import ignores_case

_OWN_NAMES = ("logos", "changes", "resources", "deltas", "proposal.md", "tasks.md")


def name_in(project: Project, path: str) -> str | None:
    """A real path from the project's root, spelled as the step table spells it; None if it lies outside."""
    root = project.root
    if not is_within(path, root) and not (is_within(path.lower(), root.lower()) and _folds(project)):
        return None
    name = path[len(root) :].lstrip("/")
    if os.path.islink(project.path("logos")):
        specs = spellings.real_path(project.path("logos"))
        name = "logos" + path[len(specs) :] if is_within(path, specs) else name
    if name[:5].lower() == "logos" and name != name.lower() and _folds(project):
        known = {own.lower(): own for own in (*_OWN_NAMES, project.change)}
        name = "/".join(known.get(part.lower(), part) for part in name.split("/"))
    return name


def _folds(project: Project) -> bool:
    return ignores_case(project.path("logos"))
