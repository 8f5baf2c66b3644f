"""What the lifecycle tells the policy."""

from __future__ import annotations

from collections.abc import Sequence

from shellhook.core.kinds import BreachKind
from shellhook.core.model import Effect
from shellhook.core.verdict import WatchedControls
from shellhook.lifecycle.project import state
from shellhook.lifecycle.project.layout import Project


class Breach:
    """One way in which a request goes beyond a project's step."""

    def __init__(self, kind: BreachKind, subject: str, effect: Effect | None, project: Project | None) -> None:
        self.kind = kind
        self.subject = subject  # the path, command or reason to name
        self.effect = effect
        self.project = project  # None if it cannot be read


class LifecycleFacts:
    def __init__(
        self,
        breaches: Sequence[Breach] = (),
        home: Project | None = None,
        watched: Sequence[Project] = (),
        watch: WatchedControls | None = None,
        is_hosts_own: bool = False,
    ) -> None:
        self.breaches = breaches
        self.home = home  # the project that an agent works in
        self.watched = (
            watched  # those whose scoped shell is open to programs, and which want a checkpoint to watch them
        )
        self.watch = watch  # what the policy has made of that wish
        self.is_hosts_own = is_hosts_own  # it writes only a host's plans or memory, in which no project has a say


class Projects:
    """Finds the projects of one request, and reads each once."""

    def __init__(self) -> None:
        self._roots: dict[str, str | None] = {}
        self._read: dict[str, Project] = {}

    def around(self, *folders: str) -> list[Project]:
        """The projects that hold these folders, in their order."""
        for folder in folders:
            if folder not in self._roots:
                root = self._roots[folder] = state.find(folder) if folder else None
                if root and root not in self._read:
                    self._read[root] = state.read(root)
        return [self._read[root] for root in dict.fromkeys(map(self._roots.get, folders)) if root]
