"""Holds each file that an agent would change to the project's bounds, its controls and the step's scope."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook import places
from shellhook.agents.hosts.notes import HostNotes
from shellhook.core.kinds import BreachKind
from shellhook.core.model import FILE_CHANGES, Effect, Line
from shellhook.core.paths import is_within, with_parents
from shellhook.lifecycle.enforce import commands, control_edits, roots
from shellhook.lifecycle.enforce.facts import Breach, Projects
from shellhook.lifecycle.enforce.roots import AllowedRoots
from shellhook.lifecycle.project import controls, hotfix, layout, steps
from shellhook.reach.line import Reach


def breaches(reach: Reach, projects: Projects, home: layout.Project | None) -> Iterator[Breach]:
    """`home` is the project that the agent works in. Any other has a say about its own files."""
    writes = _Writes(reach, projects, home)
    for effect in reach.line.effects:
        # A variable that has a value has an effect of its own.
        if effect.kind not in FILE_CHANGES or effect.host or (effect.empty and not effect.unset):
            continue
        for project, kind, subject in writes.faults(effect):
            if kind not in ("outside", "unresolved"):
                yield Breach(kind, subject, effect, project)
            elif not writes.is_own_business(project, effect):
                is_unread = not effect.resolved and effect.is_nested and project.runs_programs(reach.line.settings)
                yield Breach("unwatched" if is_unread else kind, subject, effect, project)
        if _may_bring_links(effect):
            writes.redirected.update(path for path, _ in reach.places(effect))


def are_hosts_own(reach: Reach) -> bool:
    """Whether a file tool changes nothing but a host's plans or memory."""
    request, effects = reach.line.request, reach.line.effects
    notes = HostNotes(request.home, request.env)
    return all(effect.kind in FILE_CHANGES for effect in effects) and all(
        notes.holds(path) and not _has_other_names(path) for effect in effects for path, _ in reach.places(effect)
    )


def is_twin(line: Line, project: layout.Project, home: layout.Project) -> bool:
    """Whether it is only the home project as another work tree has it, with no lifecycle of its own under way."""
    is_in_step = project.change in ("", home.change) and (home.launched or not project.launched)
    return project is not home and is_in_step and AllowedRoots(line, home).twin_root(project.root) == project.root


class _Writes:
    def __init__(self, reach: Reach, projects: Projects, home: layout.Project | None) -> None:
        self._reach, self._line, self._projects, self._home = reach, reach.line, projects, home
        self._notes = HostNotes(reach.line.request.home, reach.line.request.env)
        self._grounds: dict[str, AllowedRoots] = {}
        self._twins: dict[str, bool] = {}
        self.redirected: set[str] = set()  # where the line may have put a link so far

    def faults(self, effect: Effect) -> Iterator[tuple[layout.Project, BreachKind, str]]:
        home = self._home
        if home and home.launched and not effect.resolved:
            yield home, "unresolved", effect.target
            return
        for path, whole_tree in self._reach.places(effect):
            folder = path if os.path.isdir(path) and not os.path.islink(path) else os.path.dirname(path)
            around = self._projects.around(home.root if home else "", folder, os.path.dirname(effect.target))
            for project in filter(self._has_a_say, around):
                if project.launched and (not effect.resolved or not self.redirected.isdisjoint(with_parents(path))):
                    yield project, "unresolved", effect.target
                elif effect.kind == "create" and not effect.sources and folder == path:
                    continue  # `mkdir -p` of a folder that is there
                elif effect.kind == "delete" and path == project.root and self._is_spare_copy(project):
                    continue
                elif fault := self._fault(project, effect, path, whole_tree):
                    yield project, *fault

    def is_own_business(self, project: layout.Project, effect: Effect) -> bool:
        """A temporary file whose name is not all known, or any that a listed script chooses, as a compiler does."""
        call = effect.call
        if call is None:
            return False
        if not effect.resolved and self._grounds_of(project).is_temporary_pattern(effect.path):
            return True
        if not project.launched:
            return (call.nested or not effect.resolved) and places.is_scratch(effect.target, self._line.request.home)
        return call.nested and bool(commands.listed_entry(call, self._line))

    def _is_spare_copy(self, project: layout.Project) -> bool:
        return self._home is not None and self._grounds_of(self._home).is_temporary(project.root)

    def _has_a_say(self, project: layout.Project) -> bool:
        if project.root not in self._twins:
            self._twins[project.root] = self._home is not None and is_twin(self._line, project, self._home)
        return not self._twins[project.root]

    def _grounds_of(self, project: layout.Project) -> AllowedRoots:
        if project.root not in self._grounds:
            self._grounds[project.root] = AllowedRoots(self._line, project)
        return self._grounds[project.root]

    def _fault(
        self, project: layout.Project, effect: Effect, path: str, whole_tree: bool
    ) -> tuple[BreachKind, str] | None:
        """How one real path breaches the step, and how to name the path."""
        grounds, name = self._grounds_of(project), roots.name_in(project, path)
        if self._notes.holds(path) and not _has_other_names(path):
            return None
        if twin := grounds.twin_root(path):
            if path == grounds.work_tree(path) and effect.kind in ("create", "delete"):
                return None  # the danger rules say what is lost with it
            name = path[len(twin) + 1 :] if is_within(path, twin) else None
        if name is None:
            is_spare = not twin and grounds.is_temporary(path) and not _has_other_names(path)
            return None if is_spare or grounds.is_writable_by_setting(path) else ("outside", path)
        if name == layout.MANIFEST and effect.call is None and not twin:
            if not control_edits.keeps_modules(project, effect, self._line.request.content):
                return "modules", name
        elif _reaches_control(project, name, path, whole_tree):
            return "control", name or "."
        if steps.allows(project, name, whole_tree):
            return None
        return "hotfix" if hotfix.opens(project.root, name) else "scope", name or "."


def _has_other_names(path: str) -> bool:
    """Such a file may be one of the project's."""
    return os.path.isfile(path) and os.lstat(path).st_nlink > 1


def _reaches_control(project: layout.Project, name: str, path: str, whole_tree: bool) -> bool:
    if project.step == "merge-generated" and name == project.folder + "/SPEC_MERGED":
        return False
    if controls.is_control(name) or (whole_tree and controls.holds_control(name)):
        return True
    return not os.path.islink(path) and controls.is_other_name(project, path)


def _may_bring_links(effect: Effect) -> bool:
    """After this effect, the disk no longer shows where a write to its path would land."""
    return bool(effect.sources) and (effect.makes_links or any(os.path.islink(each.path) for each in effect.sources))
