"""What a host's checker does for a call after it has been answered."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field
from typing import Any

from shellhook import gate, undo
from shellhook.core.hosts import LAUNCHER
from shellhook.undo import notes

SHORTEST_PAUSE = 0.25  # seconds
_LONGEST_WATCH = 3600
_PAUSE_FOR_A_SECOND_OF_WORK = 20
_IDLE_MARGIN = 1.0  # a command may have run between two looks, and its end may take this long to be heard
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
            gate.catch_up(caller)
        else:
            return self._watch(caller)
        return None

    def _tidy(self, caller: undo.Caller) -> None:
        from shellhook.undo import upkeep

        settings = gate.Run(caller).settings
        if self.is_unfinished:
            notes.leave(caller.author, gate.look_ahead(caller, settings).finish())
        upkeep.run_if_due(settings)

    def _watch(self, caller: undo.Caller) -> float | None:
        """While a host's question stands, the person may save files that a yes would replace. No event follows a yes.

        A host that has started no process since the call is still waiting, so what changes is not the call's doing.
        """
        from shellhook.system import processes

        started = time.monotonic()
        if started - self.since > _LONGEST_WATCH:
            return None
        running = processes.descendants(caller.host, leaving_out=LAUNCHER) if caller.host else {}
        words = re.findall(r"\w+", self.command)  # a host quotes the command in its own way
        if words and any(all(word in command for word in words) for command in running.values()):
            return None  # it runs, and its end will be heard
        self.may_have_started |= not caller.host or any(
            processes.age(pid) < started - self.since + _IDLE_MARGIN for pid in running
        )
        is_idle = not self.may_have_started and started - self.since > _IDLE_MARGIN
        if not gate.Run(caller).keep_waiting(idle_until_seconds_ago=_IDLE_MARGIN if is_idle else None):
            return None
        return max(SHORTEST_PAUSE, (time.monotonic() - started) * _PAUSE_FOR_A_SECOND_OF_WORK)
