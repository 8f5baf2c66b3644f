"""Holds each file that an agent would change to the project's bounds, its controls and the step's scope."""

from __future__ import annotations

import os

from shellhook.core.locate import is_within
from shellhook.lifecycle import controls, globs, state, steps, targets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Effect, Verdict
    from shellhook.lifecycle.scope import Objection, Projects


def objections(
    verdict: Verdict, changes: list[Effect], projects: Projects, home: state.Project | None
) -> Iterator[tuple[state.Project, Objection]]:
    """`home` is the project that the agent works in. Any other has a say about its own files."""
    redirected: set[str] = set()
    for effect in changes:
        if home and home.launched and not effect.resolved:
            yield home, ("lifecycle.unresolved", effect.target, effect)
            continue
        spelled_in = os.path.dirname(effect.target) if effect.path else ""
        for path in targets.places(effect):
            concerned = projects.around(home.root if home else "", os.path.dirname(path), spelled_in)
            if os.path.isdir(path) and not os.path.islink(path):
                concerned += [project for project in projects.around(path) if project not in concerned]
            for project in concerned:
                if project.launched and (not effect.resolved or _lies_under(path, redirected)):
                    yield project, ("lifecycle.unresolved", effect.target, effect)
                elif fault := _fault(verdict, project, effect, path):
                    yield project, (*fault, effect)
        if _may_bring_links(effect):
            redirected.update(targets.places(effect))


def _fault(verdict: Verdict, project: state.Project, effect: Effect, path: str) -> tuple[str, str] | None:
    """The rule that one real path breaks, and how to name the path."""
    name = targets.name_in(project, path)
    if name is None:
        return None if _is_extra_folder(verdict, path) else ("lifecycle.outside", path)
    whole_tree = targets.takes_in_below(effect, path)
    is_allowed = steps.allows(project, name, whole_tree)
    if name == state.MANIFEST and effect.call is None:
        from shellhook.lifecycle import replay

        if not replay.keeps_modules(project, effect, verdict.request.content):
            return "lifecycle.modules", name
    elif _reaches_control(project, name, path, whole_tree):
        return "lifecycle.control", name or "."
    if is_allowed:
        return None
    from shellhook.lifecycle import hotfix

    is_open = any(globs.covers(pattern, name) for pattern in hotfix.active(project.root))
    return "lifecycle.hotfix" if is_open and not is_within(name, state.CHANGES) else "lifecycle.scope", name


def _reaches_control(project: state.Project, name: str, path: str, whole_tree: bool) -> bool:
    if project.step == "merge-generated" and name == project.folder + "/SPEC_MERGED":
        return False
    if controls.is_control(name) or (whole_tree and controls.holds_control(name)):
        return True
    return not os.path.islink(path) and controls.is_other_name(project, path)


def _is_extra_folder(verdict: Verdict, path: str) -> bool:
    folders = map(os.path.expanduser, verdict.settings["agent.writable"])
    return any(os.path.isabs(folder) and is_within(path, os.path.realpath(folder)) for folder in folders)


def _may_bring_links(effect: Effect) -> bool:
    """After this effect, the disk no longer shows where a write to its path would land."""
    call = effect.call
    if not (effect.sources and call):
        return False
    makes_links = call.program == "ln" or (call.program == "cp" and not {"-s", "-l"}.isdisjoint(call.flags))
    return makes_links or any(os.path.islink(source.path) for source in effect.sources)


def _lies_under(path: str, folders: set[str]) -> bool:
    while folders and path != "/":
        if path in folders:
            return True
        path = os.path.dirname(path)
    return False
