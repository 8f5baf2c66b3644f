"""What a host's checker does for a call after it has been answered."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field
from typing import Any

from shellhook import gate, undo
from shellhook.agents.hosts import LAUNCHER
from shellhook.system import processes
from shellhook.undo import notes, upkeep

SHORTEST_PAUSE = 0.25  # seconds
_LONGEST_WATCH = 3600
_PAUSE_FOR_A_SECOND_OF_WORK = 20
_HOST_DELAY = 0.4  # from the end of a call to the start of its hook
_COMPARED_CHARACTERS = 100


@dataclass
class FollowUp:
    """Its fields are plain values, since a fresh process hands it to the checker as JSON."""

    is_watch: bool  # otherwise it finishes the checkpoint and does the upkeep
    caller: dict[str, Any]
    pending_mark: str  # a watch is over once this file is gone
    command: str = ""
    is_unfinished: bool = False
    since: float = field(default_factory=time.monotonic)
    may_have_started: bool = False
    looks: list[float] = field(default_factory=list)  # the last few, at which the host was running nothing new

    @classmethod
    def of(cls, run: gate.Run, is_watch: bool, command: str = "") -> FollowUp:
        mark = undo.pending_mark(run.caller.author)
        return cls(is_watch, dict(vars(run.caller)), mark, command[:_COMPARED_CHARACTERS], run.is_unfinished)

    def run(self, is_last: bool) -> float | None:
        """Returns the seconds after which to run it again. `is_last` if the host has gone."""
        caller = undo.Caller("", "")
        vars(caller).update(self.caller)
        if not self.is_watch:
            self._tidy(caller)
        elif is_last:
            caller.call = ""  # so that this call is among those that may have ended
            gate.catch_up(caller)
        else:
            return self._watch(caller)
        return None

    def _tidy(self, caller: undo.Caller) -> None:
        settings = gate.Run(caller).settings
        if self.is_unfinished:
            notes.leave(caller.author, gate.look_ahead(caller, settings).finish())
        upkeep.run_if_due(settings)

    def _watch(self, caller: undo.Caller) -> float | None:
        """While a host's question stands, the person may save files that a yes would replace. No event follows a yes.

        A host that has started no process since the call is still waiting, so what changes is not the call's doing.
        """
        started = time.monotonic()
        if started - self.since > _LONGEST_WATCH:
            return None
        running, hooks = processes.descendants(caller.host, apart=LAUNCHER) if caller.host else ({}, set())
        words = re.findall(r"\w+", self.command)  # a host quotes the command in its own way
        if words and any(all(word in command for word in words) for command in running.values()):
            return None  # it runs, and its end will be heard
        self.may_have_started |= not caller.host or any(processes.age(pid) < started - self.since for pid in running)
        # A call that had run before an earlier look would have started its hook by now.
        settled = [] if self.may_have_started or hooks else [at for at in self.looks if started - at > _HOST_DELAY]
        self.looks = [*self.looks[-3:], started]
        if not gate.Run(caller).keep_waiting(idle_at=max(settled, default=None)):
            return None
        return max(SHORTEST_PAUSE, (time.monotonic() - started) * _PAUSE_FOR_A_SECOND_OF_WORK)
