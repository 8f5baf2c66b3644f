"""Says where a real path lies: in a project, in another work tree of its repository, or in a temporary folder."""

import os

from shellhook import places
from shellhook.core.model import Line
from shellhook.core.paths import is_within, with_parents
from shellhook.effects.queries import git_work
from shellhook.git import folders as git
from shellhook.lifecycle.project.layout import Project
from shellhook.system import spellings
from shellhook.system.spellings import ignores_case

_NAMES_IN_STEP_TABLE = ("logos", "changes", "resources", "deltas", "proposal.md", "tasks.md")


class AllowedRoots:
    """The places outside a project in which one line of an agent's may work. All paths are real paths.

    Under the strict shell, a launched project allows only the folders in `agent.writable`.
    """

    def __init__(self, line: Line, project: Project) -> None:
        self._line = line
        self._project = project
        self._allows_other_roots = project.allows_other_roots(line.settings)
        self.own_work_tree = next(
            filter(git.is_work_tree_top, with_parents(project.root)), ""
        )  # its top, or "" outside git
        self._made_by_line = {git_work.work_tree_made(call) for call in line.calls if call.known}
        self._is_work_tree: dict[str, bool] = {}

    def may_run_in(self, folder: str) -> bool:
        """Return whether a program may be started in the folder."""
        if is_within(folder, self.own_work_tree or self._project.root) or self.other_work_tree(folder):
            return True
        return self.is_temporary(folder + "/any-file") or self.is_writable_by_setting(folder)

    def other_work_tree(self, path: str) -> str:
        """Return the top of the linked work tree that holds the path, or "". The line may be about to make it."""
        if not (self._allows_other_roots and self.own_work_tree):
            return ""
        for folder in with_parents(path):
            if is_within(self.own_work_tree, folder):
                break
            if folder not in self._is_work_tree:
                self._is_work_tree[folder] = self._is_top_of_work_tree(folder)
            if self._is_work_tree[folder]:
                return folder
        return ""

    def root_in_work_tree(self, path: str) -> str:
        """Return the root of the project's copy in the linked work tree that holds the path, or ""."""
        top = self.other_work_tree(path)
        return top + self._project.root.removeprefix(self.own_work_tree) if top else ""

    def is_temporary(self, path: str) -> bool:
        """Return whether the path is a temporary file. A project's files are not, even if it lies in /tmp."""
        own = self.own_work_tree or self._project.root
        if not self._allows_other_roots or is_within(own, path) or is_within(path, own):
            return False
        request = self._line.request
        home = spellings.real_path(request.home)
        temporary_folder = spellings.real_path(request.env.get("TMPDIR") or "/tmp")
        if path.startswith(temporary_folder + "/") and not is_within(home, temporary_folder):
            return True
        return places.is_scratch(path, home)

    def is_temporary_pattern(self, pattern: str) -> bool:
        """Return whether a name that is only partly known, such as `/tmp/out.$$`, must be a temporary file."""
        known = pattern.partition("*")[0]
        if not known.startswith("/") or "/.." in pattern:
            return False
        real = os.path.join(spellings.real_path(os.path.dirname(known)), os.path.basename(known))
        could_be_project_or_home = self._project.root.startswith(real) or self._line.request.home.startswith(real)
        return not could_be_project_or_home and self.is_temporary(real + "x")

    def is_writable_by_setting(self, path: str) -> bool:
        folders = map(os.path.expanduser, self._line.settings["agent.writable"])
        return any(os.path.isabs(folder) and is_within(path, spellings.real_path(folder)) for folder in folders)

    def _is_top_of_work_tree(self, folder: str) -> bool:
        if folder in self._made_by_line and not os.path.lexists(folder):  # git refuses a folder that is in use
            return True
        common = git.linked_common_folder(folder)
        return common != "" and common == git.common_folder(self.own_work_tree)


def is_work_tree_copy(line: Line, project: Project, home: Project) -> bool:
    """Return whether a project is just `home` checked out in another work tree, with no change or launch of its own."""
    if project is home or project.change not in ("", home.change) or (project.launched and not home.launched):
        return False
    return AllowedRoots(line, home).root_in_work_tree(project.root) == project.root


def name_in_project(project: Project, path: str) -> str | None:
    """Return a real path relative to the project's root, spelled as in the step table. Return None if it is outside."""
    root = project.root
    logos = project.path("logos")
    if not is_within(path, root) and not (is_within(path.lower(), root.lower()) and ignores_case(logos)):
        return None
    name = path[len(root) :].lstrip("/")
    if os.path.islink(logos) and is_within(path, real_logos := spellings.real_path(logos)):
        name = "logos" + path.removeprefix(real_logos)
    if name.lower().startswith("logos") and name != name.lower() and ignores_case(logos):
        spelled = {part.lower(): part for part in (*_NAMES_IN_STEP_TABLE, project.change)}
        name = "/".join(spelled.get(part.lower(), part) for part in name.split("/"))
    return name
