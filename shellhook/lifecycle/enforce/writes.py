"""Checks each file that an agent would change against the project's bounds, its controls and the step's scope."""

import os
from collections.abc import Iterator

from shellhook import places
from shellhook.agents.hosts.notes import HostNotes
from shellhook.core.model import FILE_CHANGES, Effect
from shellhook.core.paths import is_within, with_parents
from shellhook.core.vocabulary import BreachKind
from shellhook.lifecycle.enforce import control_edits, hotfix, roots, shell
from shellhook.lifecycle.enforce.facts import Breach, ProjectFinder
from shellhook.lifecycle.enforce.roots import AllowedRoots
from shellhook.lifecycle.project import controls, layout, steps
from shellhook.lifecycle.project.layout import Project, Step
from shellhook.reach.line import Reach


def breaches(reach: Reach, finder: ProjectFinder, home: Project | None) -> Iterator[Breach]:
    """Yield the line's breaches. `home` is the project that the agent works in; any other guards its own files."""
    check = _WriteCheck(reach, finder, home)
    for effect in reach.line.effects:
        # This effect supposes that a variable is empty. If it has a value, another effect stands for that.
        is_hypothetical = effect.empty and not effect.unset
        if effect.kind in FILE_CHANGES and not effect.host and not is_hypothetical:
            yield from check.breaches(effect)


def changes_only_host_notes(reach: Reach) -> bool:
    """Return whether a file tool changes nothing but a host's plans or memory."""
    request = reach.line.request
    effects = reach.line.effects
    notes = HostNotes(request.home, request.env)
    return all(effect.kind in FILE_CHANGES for effect in effects) and all(
        notes.holds(path) and not _has_hard_links(path) for effect in effects for path, _ in reach.places(effect)
    )


class _WriteCheck:
    """Checks the effects of one line. They must be given in order, since an earlier one may make a link."""

    def __init__(self, reach: Reach, finder: ProjectFinder, home: Project | None) -> None:
        self._reach = reach
        self._line = reach.line
        self._finder = finder
        self._home = home
        self._notes = HostNotes(reach.line.request.home, reach.line.request.env)
        self._roots_by_project: dict[Project, AllowedRoots] = {}
        self._is_copy: dict[Project, bool] = {}
        self._possible_links: set[str] = set()  # the disk does not show where a later write to these would land

    def breaches(self, effect: Effect) -> Iterator[Breach]:
        for project, kind, subject in self._objections(effect):
            if kind in ("outside", "unresolved"):
                if self._is_scratch_work(project, effect):
                    continue
                if not effect.resolved and effect.is_nested and project.watches_programs(self._line.settings):
                    kind = "unwatched"  # a checkpoint can show where the script really wrote
            yield Breach(kind, subject, effect, project)
        if _may_make_links(effect):
            self._possible_links.update(path for path, _ in self._reach.places(effect))

    def _objections(self, effect: Effect) -> Iterator[tuple[Project, BreachKind, str]]:
        """Yield each project that objects to the effect, with the kind of breach and the path to name."""
        home = self._home
        if home and home.launched and not effect.resolved:
            yield home, "unresolved", effect.target
            return
        for path, whole_tree in self._reach.places(effect):
            is_folder = os.path.isdir(path) and not os.path.islink(path)
            is_unsure = not effect.resolved or not self._possible_links.isdisjoint(with_parents(path))
            for project in self._projects_for(effect, path if is_folder else os.path.dirname(path)):
                if project.launched and is_unsure:
                    yield project, "unresolved", effect.target
                elif effect.kind == "create" and not effect.sources and is_folder:
                    continue  # `mkdir -p` of a folder that is there
                elif effect.kind == "delete" and path == project.root and self._is_temporary_project(project):
                    continue
                elif objection := self._check_path(project, effect, path, whole_tree):
                    yield project, *objection

    def _projects_for(self, effect: Effect, folder: str) -> Iterator[Project]:
        """Yield the projects whose rules apply. A copy of `home` in another work tree is left to `home`."""
        home = self._home
        for project in self._finder.containing(home.root if home else "", folder, os.path.dirname(effect.target)):
            if project not in self._is_copy:
                self._is_copy[project] = home is not None and roots.is_work_tree_copy(self._line, project, home)
            if not self._is_copy[project]:
                yield project

    def _check_path(
        self, project: Project, effect: Effect, path: str, whole_tree: bool
    ) -> tuple[BreachKind, str] | None:
        """Return the kind of breach that a change to one real path is, and how to name the path."""
        if self._notes.holds(path) and not _has_hard_links(path):
            return None
        allowed = self._roots(project)
        copy_root = allowed.root_in_work_tree(path)
        if not copy_root:
            name = roots.name_in_project(project, path)
        elif path == allowed.other_work_tree(path) and effect.kind in ("create", "delete"):
            return None  # the danger rules say what is lost with a whole work tree
        else:
            name = path[len(copy_root) + 1 :] if is_within(path, copy_root) else None
        if name is None:
            is_temporary = not copy_root and allowed.is_temporary(path) and not _has_hard_links(path)
            return None if is_temporary or allowed.is_writable_by_setting(path) else ("outside", path)
        is_file_tool = effect.call is None
        if name == layout.MANIFEST and is_file_tool and not copy_root:
            if not control_edits.keeps_modules(project, effect, self._line.request.content):
                return "modules", name
        elif _reaches_control(project, name, path, whole_tree):
            return "control", name or "."
        if steps.allows(project, name, whole_tree):
            return None
        return "hotfix" if hotfix.opens(project.root, name) else "scope", name or "."

    def _is_scratch_work(self, project: Project, effect: Effect) -> bool:
        """Return whether a command's write outside the project, or to an unknown path, is harmless.

        That holds for a temporary file whose name is only partly known, and for any file that a listed script chooses
        for itself, as a compiler does.
        """
        call = effect.call
        if call is None:
            return False
        if not effect.resolved and self._roots(project).is_temporary_pattern(effect.path):
            return True
        if not project.launched:
            return (call.nested or not effect.resolved) and places.is_scratch(effect.target, self._line.request.home)
        return call.nested and bool(shell.listed_command(call, self._line))

    def _is_temporary_project(self, project: Project) -> bool:
        return self._home is not None and self._roots(self._home).is_temporary(project.root)

    def _roots(self, project: Project) -> AllowedRoots:
        if project not in self._roots_by_project:
            self._roots_by_project[project] = AllowedRoots(self._line, project)
        return self._roots_by_project[project]


def _has_hard_links(path: str) -> bool:
    """Return whether the file has another name, which may be in the project."""
    return os.path.isfile(path) and os.lstat(path).st_nlink > 1


def _reaches_control(project: Project, name: str, path: str, whole_tree: bool) -> bool:
    if project.step == Step.MERGE_GENERATED and name == f"{project.folder}/SPEC_MERGED":
        return False  # in OpenLogos, the agent ends its merge by writing this marker
    if controls.is_control(name) or (whole_tree and controls.contains_control(name)):
        return True
    return not os.path.islink(path) and controls.is_linked_to_control(project, path)


def _may_make_links(effect: Effect) -> bool:
    """Return whether the effect makes a link, or copies or moves one."""
    return bool(effect.sources) and (effect.makes_links or any(os.path.islink(each.path) for each in effect.sources))
