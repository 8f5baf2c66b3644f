"""The work that a host's checker does for a call after the call has been answered.

*Tidying* finishes the call's checkpoint, and prunes the store.

*Watching* covers the time in which the host asks the person about the call. The person may save files meanwhile. Those
versions need copies, and they are not the call's changes. No event reports a yes, so the watch looks at the host's
processes: if the host has started none since the call, it is still waiting.
"""

import os
import re
import time
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from shellhook import gate, undo
from shellhook.agents.hook.answers import LaterWork
from shellhook.agents.hosts import LAUNCHER
from shellhook.system import processes
from shellhook.undo import agent_inbox, upkeep

SHORTEST_PAUSE_SECONDS = 0.25  # between two looks of a watch
_PAUSE_PER_SECOND_OF_WORK = 20  # so that watching a large project takes a twentieth of one core
_LONGEST_WATCH_SECONDS = 3600
_HOOK_DELAY_SECONDS = 0.4  # the longest that a host takes from the end of a call to the start of its hook
_COMPARED_CHARACTERS = 100  # of a command, to recognise its process
_REMEMBERED_LOOKS = 4


@dataclass
class FollowUp:
    """One tidying or watch. Its fields are plain values, since it goes from process to process as JSON."""

    kind: Literal["tidy", "watch"]
    caller_fields: dict[str, Any]  # of an `undo.Caller`
    pending_mark: str  # a file that exists until the call has ended
    command: str
    is_checkpoint_unfinished: bool
    began: float = field(default_factory=time.monotonic)
    may_have_started: bool = False  # the watch has seen a new process, which may be the call's
    looks: list[float] = field(default_factory=list)  # when the watch last looked, by `time.monotonic`

    @classmethod
    def from_work(cls, work: LaterWork) -> Self:
        caller = work.run.caller
        command = work.command[:_COMPARED_CHARACTERS]
        return cls(work.kind, dict(vars(caller)), undo.pending_mark(caller.author), command, work.run.is_unfinished)

    @property
    def is_needless(self) -> bool:
        """Whether this watches a call that has already ended."""
        return self.kind == "watch" and not os.path.exists(self.pending_mark)

    def run(self, has_host_gone: bool) -> float | None:
        """Do the work once. Return the seconds after which to do it again, or None if it is done."""
        caller = undo.Caller(**self.caller_fields)
        if self.kind == "tidy":
            self._tidy(caller)
        elif has_host_gone:
            caller.call = ""  # so that this call counts among those that may have ended
            gate.catch_up(caller)
        else:
            return self._look(caller)
        return None

    def _tidy(self, caller: undo.Caller) -> None:
        settings = gate.Run(caller).settings
        if self.is_checkpoint_unfinished:
            agent_inbox.leave(caller.author, gate.look_ahead(caller, settings).finish())
        upkeep.run_if_due(settings)

    def _look(self, caller: undo.Caller) -> float | None:
        """Copy what the person has saved since the last look. Return the pause before the next one, if there is one."""
        now = time.monotonic()
        watched_seconds = now - self.began
        if watched_seconds > _LONGEST_WATCH_SECONDS:
            return None
        commands, hooks = processes.descendants(caller.host, apart=LAUNCHER) if caller.host else ({}, set())
        if any(self._is_our_command(command) for command in commands.values()):
            return None  # the call is running, and an event will report its end
        if not caller.host or any(processes.age(pid) < watched_seconds for pid in commands):
            self.may_have_started = True

        idle_at = None
        if not (self.may_have_started or hooks):
            # Had the call run before one of these looks, its closing hook would have started by now.
            idle_at = max((look for look in self.looks if now - look > _HOOK_DELAY_SECONDS), default=None)
        self.looks = [*self.looks, now][-_REMEMBERED_LOOKS:]
        if not gate.Run(caller).keep_waiting(idle_at=idle_at):
            return None
        return max(SHORTEST_PAUSE_SECONDS, (time.monotonic() - now) * _PAUSE_PER_SECOND_OF_WORK)

    def _is_our_command(self, command_line: str) -> bool:
        """Compare only the words, since each host quotes a command in its own way."""
        words = re.findall(r"\w+", self.command)
        return bool(words) and all(word in command_line for word in words)
