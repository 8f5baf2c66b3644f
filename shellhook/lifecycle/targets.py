"""From an effect to the places that it would change, and from a place to its name in a project."""

from __future__ import annotations

import os

from shellhook.core import locate
from shellhook.reach import named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Effect, Verdict
    from shellhook.lifecycle.layout import Project

_OWN_NAMES = ("logos", "changes", "resources", "deltas", "proposal.md", "tasks.md")


def places(effect: Effect) -> Iterator[str]:
    """With links resolved. A glob that matches nothing stands for itself, as it does in the shell."""
    is_empty = True
    for path in named.real_paths(effect):
        is_empty = False
        yield path
    for source in effect.sources:
        # rsync and BSD cp take `folder/` for what is in it.
        if source.path.endswith("/") and os.path.isdir(source.path) and effect.call and effect.call.name != "mv":
            yield from (os.path.realpath(f"{effect.path}/{name}") for name in os.listdir(source.path) if effect.path)
    # What arrives under a name that cannot be known may land anywhere in the folder.
    is_nameless = any(not source.resolved or not any(named.named_paths(source)) for source in effect.sources)
    if effect.path and (is_empty or is_nameless):
        yield os.path.realpath(effect.target)


def chosen(verdict: Verdict, effect: Effect, folder: str) -> list[str] | None:
    """The files that a `find` picks below the folder; None for any other effect, or if they cannot be listed."""
    if not (effect.bulk and effect.search and effect.search.tests):
        return None
    from shellhook.core import deadline as budget
    from shellhook.reach import find

    try:
        search = find.Finder(effect.search)
        deadline = budget.Deadline(verdict.settings["evidence.budget_ms"] / 1000)
        roots = [
            root for root in named.named_paths(effect) if locate.real_path(root, follow=effect.follows_link) == folder
        ]
        below = (path for root in roots for path in search.below(root, deadline))
        found = [locate.real_path(path, follow=effect.follows_link) for path in below]
    except (ValueError, OSError, budget.OverBudget):
        return None
    return found if search.complete and roots else None


def takes_in_below(effect: Effect, path: str) -> bool:
    """Whether the effect may change what is inside the path, and not only the name."""
    if effect.kind == "create" and not effect.sources:
        return False
    brings_folder = any(source.glob or os.path.isdir(source.path) for source in effect.sources)
    return effect.recursive or effect.bulk or brings_folder or os.path.isdir(path)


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
