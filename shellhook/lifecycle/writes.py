"""Holds each file that an agent would change to the project's bounds, its controls and the step's scope."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.model import FILE_CHANGES
from shellhook.core.paths import is_within, with_parents
from shellhook.lifecycle import controls, layout, naming, steps
from shellhook.lifecycle.standing import Breach

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.kinds import BreachKind
    from shellhook.core.model import Effect, Line
    from shellhook.lifecycle.standing import Projects
    from shellhook.reach.line import Reach


def breaches(reach: Reach, projects: Projects, home: layout.Project | None) -> Iterator[Breach]:
    """`home` is the project that the agent works in. Any other has a say about its own files."""
    redirected: set[str] = set()
    for effect in reach.line.effects:
        # A variable that has a value has an effect of its own.
        if effect.kind not in FILE_CHANGES or effect.host or (effect.empty and not effect.unset):
            continue
        for project, kind, subject in _faults(reach, effect, projects, home, redirected):
            if kind not in ("outside", "unresolved") or not _is_own_business(reach.line, project, effect):
                yield Breach(kind, subject, effect, project)
        if _may_bring_links(effect):
            redirected.update(path for path, _ in reach.places(effect))


def _faults(
    reach: Reach, effect: Effect, projects: Projects, home: layout.Project | None, redirected: set[str]
) -> Iterator[tuple[layout.Project, BreachKind, str]]:
    if home and home.launched and not effect.resolved:
        yield home, "unresolved", effect.target
        return
    for path, whole_tree in reach.places(effect):
        folder = path if os.path.isdir(path) and not os.path.islink(path) else os.path.dirname(path)
        spelled_in = os.path.dirname(effect.target)
        for project in projects.around(home.root if home else "", folder, spelled_in):
            if project.launched and (not effect.resolved or not redirected.isdisjoint(with_parents(path))):
                yield project, "unresolved", effect.target
            elif fault := _fault(reach.line, project, effect, path, whole_tree):
                yield project, *fault


def _is_own_business(line: Line, project: layout.Project, effect: Effect) -> bool:
    """A script that may run at all chooses its own temporary files, as a compiler does."""
    call = effect.call
    if call is None:
        return False
    if not project.launched:
        return (call.nested or not effect.resolved) and places.is_scratch(effect.target, line.request.home)
    from shellhook.lifecycle import commands

    return call.nested and bool(commands.listed_entry(call, line))


def _fault(
    line: Line, project: layout.Project, effect: Effect, path: str, whole_tree: bool
) -> tuple[BreachKind, str] | None:
    """How one real path breaches the step, and how to name the path."""
    name = naming.name_in(project, path)
    if name is None:
        return None if _is_extra_folder(line, path) else ("outside", path)
    if name == layout.MANIFEST and effect.call is None:
        from shellhook.lifecycle import replay

        if not replay.keeps_modules(project, effect, line.request.content):
            return "modules", name
    elif _reaches_control(project, name, path, whole_tree):
        return "control", name or "."
    if steps.allows(project, name, whole_tree):
        return None
    from shellhook.lifecycle import hotfix

    return "hotfix" if hotfix.opens(project.root, name) else "scope", name or "."


def _reaches_control(project: layout.Project, name: str, path: str, whole_tree: bool) -> bool:
    if project.step == "merge-generated" and name == project.folder + "/SPEC_MERGED":
        return False
    if controls.is_control(name) or (whole_tree and controls.holds_control(name)):
        return True
    return not os.path.islink(path) and controls.is_other_name(project, path)


def _is_extra_folder(line: Line, path: str) -> bool:
    folders = map(os.path.expanduser, line.settings["agent.writable"])
    return any(os.path.isabs(folder) and is_within(path, os.path.realpath(folder)) for folder in folders)


def _may_bring_links(effect: Effect) -> bool:
    """After this effect, the disk no longer shows where a write to its path would land."""
    return bool(effect.sources) and (effect.makes_links or any(os.path.islink(each.path) for each in effect.sources))
