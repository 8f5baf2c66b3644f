"""Where an agent may work beside the project itself: temporary folders, and the work trees of its repository."""

from __future__ import annotations

import os

from shellhook import places
from shellhook.core.model import Line
from shellhook.core.paths import is_within, with_parents
from shellhook.effects import git_work
from shellhook.git import folders as git
from shellhook.lifecycle.project.layout import Project
from shellhook.system import spellings
from shellhook.system.spellings import ignores_case

# MERGED from lifecycle.naming: From a real path to its name in a project.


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


# MERGED from lifecycle.grounds


class AllowedRoots:
    """Of one project, for one line. Paths are real. The strict shell has none of this."""

    def __init__(self, line: Line, project: Project) -> None:
        self._line, self._project = line, project
        self.is_open = project.has_grounds(line.settings)
        self.top = next(filter(git.is_top, with_parents(project.root)), "")  # of the project's own work tree
        self._made = {git_work.work_tree_made(call) for call in line.calls if self.is_open and call.known}
        self._tops: dict[str, bool] = {}

    def work_tree(self, path: str) -> str:
        """The top of another, linked work tree that holds the path, or will by then. Empty if there is none."""
        for folder in with_parents(path) if self.is_open and self.top else ():
            if is_within(self.top, folder):
                break
            if folder not in self._tops:
                is_made = folder in self._made and not os.path.lexists(folder)  # git takes no folder that is in use
                common = git.linked_to(folder)
                self._tops[folder] = is_made or (common != "" and common == git.common_folder(self.top))
            if self._tops[folder]:
                return folder
        return ""

    def twin_root(self, path: str) -> str:
        """Where the project stands in the work tree that holds the path."""
        top = self.work_tree(path)
        return top and top + self._project.root[len(self.top) :]

    def is_temporary(self, path: str) -> bool:
        """A project that lies in a temporary folder is still a project."""
        request, own = self._line.request, self.top or self._project.root
        if not self.is_open or is_within(own, path) or is_within(path, own):
            return False
        home, chosen = spellings.real_path(request.home), spellings.real_path(request.env.get("TMPDIR") or "/tmp")
        if path.startswith(chosen + "/") and not is_within(home, chosen):
            return True
        return places.is_scratch(path, home)

    def is_temporary_pattern(self, pattern: str) -> bool:
        """For a name that is only partly known, such as `/tmp/out.$$`."""
        start = pattern.partition("*")[0]
        real = os.path.join(spellings.real_path(os.path.dirname(start)), os.path.basename(start))
        could_be_ours = any(each.startswith(real) for each in (self._project.root, self._line.request.home))
        return start.startswith("/") and not (could_be_ours or "/.." in pattern) and self.is_temporary(real + "x")

    def is_writable_by_setting(self, path: str) -> bool:
        folders = map(os.path.expanduser, self._line.settings["agent.writable"])
        return any(os.path.isabs(folder) and is_within(path, spellings.real_path(folder)) for folder in folders)

    def holds(self, folder: str) -> bool:
        """Whether a program may be started there."""
        if is_within(folder, self.top or self._project.root) or self.work_tree(folder):
            return True
        return self.is_temporary(folder + "/x") or self.is_writable_by_setting(folder)
