"""Holds each file that an agent would change to the project's bounds, its controls and the step's scope."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.locate import is_within, with_parents
from shellhook.lifecycle import controls, layout, steps, targets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Effect, Verdict
    from shellhook.lifecycle.scope import Objection, Projects

_BOUNDS = ("lifecycle.outside", "lifecycle.unresolved")


def objections(
    verdict: Verdict, changes: list[Effect], projects: Projects, home: layout.Project | None
) -> Iterator[tuple[layout.Project, Objection]]:
    """`home` is the project that the agent works in. Any other has a say about its own files."""
    redirected: set[str] = set()
    for effect in changes:
        if effect.empty and not effect.unset:
            continue  # the variable has a value, which has an effect of its own
        for project, fault in _faults(verdict, effect, projects, home, redirected):
            if fault[0] not in _BOUNDS or not _is_own_business(verdict, project, effect):
                yield project, (*fault, effect)
        if _may_bring_links(effect):
            redirected.update(targets.places(effect))


def _faults(
    verdict: Verdict, effect: Effect, projects: Projects, home: layout.Project | None, redirected: set[str]
) -> Iterator[tuple[layout.Project, tuple[str, str]]]:
    unresolved = ("lifecycle.unresolved", effect.target)
    if home and home.launched and not effect.resolved:
        yield home, unresolved
        return
    for path, whole_tree in _reached(verdict, effect):
        folder = path if os.path.isdir(path) and not os.path.islink(path) else os.path.dirname(path)
        spelled_in = os.path.dirname(effect.target)
        for project in projects.around(home.root if home else "", folder, spelled_in):
            if project.launched and (not effect.resolved or not redirected.isdisjoint(with_parents(path))):
                yield project, unresolved
            elif fault := _fault(verdict, project, effect, path, whole_tree):
                yield project, fault


def _reached(verdict: Verdict, effect: Effect) -> Iterator[tuple[str, bool]]:
    """Each real path, and whether all that is below it goes with it."""
    for path in targets.places(effect):
        chosen = targets.chosen(verdict, effect, path)
        yield path, chosen is None and targets.takes_in_below(effect, path)
        yield from ((found, os.path.isdir(found)) for found in chosen or ())


def _is_own_business(verdict: Verdict, project: layout.Project, effect: Effect) -> bool:
    """A script that may run at all chooses its own temporary files, as a compiler does."""
    call = effect.call
    if call is None:
        return False
    if not project.launched:
        return (call.nested or not effect.resolved) and places.is_scratch(effect.target, verdict.request.home)
    from shellhook.lifecycle import commands

    return call.nested and bool(commands.listed_entry(call, verdict))


def _fault(
    verdict: Verdict, project: layout.Project, effect: Effect, path: str, whole_tree: bool
) -> tuple[str, str] | None:
    """The rule that one real path breaks, and how to name the path."""
    name = targets.name_in(project, path)
    if name is None:
        return None if _is_extra_folder(verdict, path) else ("lifecycle.outside", path)
    if name == layout.MANIFEST and effect.call is None:
        from shellhook.lifecycle import replay

        if not replay.keeps_modules(project, effect, verdict.request.content):
            return "lifecycle.modules", name
    elif _reaches_control(project, name, path, whole_tree):
        return "lifecycle.control", name or "."
    if steps.allows(project, name, whole_tree):
        return None
    from shellhook.lifecycle import hotfix

    return "lifecycle.hotfix" if hotfix.opens(project.root, name) else "lifecycle.scope", name or "."


def _reaches_control(project: layout.Project, name: str, path: str, whole_tree: bool) -> bool:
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
    makes_links = call.name == "ln" or (call.name == "cp" and not {"-s", "-l"}.isdisjoint(call.flags))
    return makes_links or any(os.path.islink(source.path) for source in effect.sources)
