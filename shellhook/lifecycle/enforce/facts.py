"""The facts that the lifecycle hands to the policy, and the look-up of the projects that a request touches."""

from collections.abc import Sequence
from typing import NamedTuple

from shellhook.core.model import Effect
from shellhook.core.verdict import WatchedControls
from shellhook.core.vocabulary import BreachKind
from shellhook.lifecycle.project import state
from shellhook.lifecycle.project.layout import Project


class Breach(NamedTuple):
    """One way in which a request goes beyond a project's step. The rule `lifecycle.KIND` has its message."""

    kind: BreachKind
    subject: str  # the path, command or reason that the message names
    effect: Effect | None
    project: Project | None  # None if the project cannot be read


class LifecycleFacts(NamedTuple):
    """All that the lifecycle has to say about one request."""

    breaches: Sequence[Breach] = ()
    home: Project | None = None  # the project that the agent works in
    watched: Sequence[Project] = ()  # the projects that need a checkpoint to show what the request's programs change
    watch: WatchedControls | None = None  # set by the policy: which of those a checkpoint does cover
    is_hosts_own: bool = False  # the request writes only a host's plans or memory, which no project restricts


class ProjectFinder:
    """Finds the projects that one request touches, and reads each only once."""

    def __init__(self) -> None:
        self._root_by_folder: dict[str, str | None] = {"": None}
        self._project_by_root: dict[str, Project] = {}

    def containing(self, *folders: str) -> list[Project]:
        """Return the projects that hold these folders, in the same order. An unknown folder is given as ""."""
        for folder in folders:
            if folder not in self._root_by_folder:
                self._root_by_folder[folder] = state.find(folder)
        roots = [root for root in dict.fromkeys(self._root_by_folder[folder] for folder in folders) if root]
        for root in roots:
            if root not in self._project_by_root:
                self._project_by_root[root] = state.read(root)
        return [self._project_by_root[root] for root in roots]
