"""From an effect to the places that it would change, and from a place to its name in a project."""

from __future__ import annotations

import os

from shellhook.core import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Effect
    from shellhook.lifecycle.state import Project

_OWN_NAMES = ("logos", "changes", "resources", "deltas", "proposal.md", "tasks.md")


def places(effect: Effect) -> Iterator[str]:
    """With links resolved. A glob that matches nothing stands for itself, as it does in the shell."""
    is_empty = True
    for path in locate.real_paths(effect):
        is_empty = False
        yield path
    if is_empty and effect.path:
        yield os.path.realpath(effect.target)


def takes_in_below(effect: Effect, path: str) -> bool:
    """Whether the effect may change what is inside the path, and not only the name."""
    if effect.sources and any(
        not source.resolved or source.glob or os.path.isdir(source.path) for source in effect.sources
    ):
        return True
    if effect.kind == "create" and not effect.sources:
        return False
    return effect.recursive or effect.bulk or os.path.isdir(path)


def name_in(project: Project, path: str) -> str | None:
    """A real path from the project's root, spelled as the step table spells it; None if it lies outside."""
    root = project.root
    if not locate.is_within(path, root) and not (locate.is_within(path.lower(), root.lower()) and _folds(project)):
        return None
    name = path[len(root) :].lstrip("/")
    if os.path.islink(project.path("logos")):
        specs = os.path.realpath(project.path("logos"))
        name = "logos" + path[len(specs) :] if locate.is_within(path, specs) else name
    if name[:5].lower() == "logos" and name != name.lower() and _folds(project):
        known = (*_OWN_NAMES, project.change)
        name = "/".join(part.lower() if part.lower() in known else part for part in name.split("/"))
    return name


def _folds(project: Project) -> bool:
    return locate.ignores_case(project.path("logos"))
