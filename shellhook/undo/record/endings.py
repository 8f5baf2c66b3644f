"""Finds out when a line really ran and whether its jobs go on, and writes that into the journal.

Hosts call the hook before their own question, and not after a no or an interrupt. A shell may be killed.
"""

from __future__ import annotations

import os

from shellhook.agents import hosts
from shellhook.system import processes
from shellhook.undo import Caller
from shellhook.undo.facts import NEVER, EventKind
from shellhook.undo.record import transcripts
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import MINUTE, RecordedLine

LONGEST_CALL = 60 * MINUTE  # no host waits longer for a tool
_LAUNCHING = 5 * MINUTE  # where the processes are not known, a line this new is taken to have started the host
_HOST_DELAY_NS = 400_000_000  # from the end of a call to the start of its hook
_UNMEASURED_DELAY_NS = 1_000_000_000  # with the hook's own time


class Endings:
    """Each method adds the events that the caller's call shows to have happened."""

    def __init__(self, journal: Journal, caller: Caller) -> None:
        self._journal, self._caller = journal, caller
        self._now, self._skew = journal.store.now(), journal.store.skew()

    def is_callers(self, line: RecordedLine) -> bool:
        """After `exec zsh`, the line's process is another shell, and no prompt has ended it."""
        began, caller = line.began, self._caller
        return began.author == caller.author or (
            began.is_typed
            and began.source != "ask"
            and began.process == caller.process
            and caller.author.startswith(f"{caller.process}-")
        )

    def hear(self, line: RecordedLine, is_interrupted: bool) -> None:
        """The line's own end has come: its shell is at the prompt, or its host has sent the after-tool event."""
        if self._caller.ran_seconds:
            self._journal.add_event(line, EventKind.STARTED, self._started(line))
        self._journal.add_event(line, EventKind.INTERRUPTED if is_interrupted else EventKind.ENDED, self._now)
        self._note_jobs(line, may_go_on=self._caller.is_background or is_interrupted)

    def _started(self, line: RecordedLine) -> int:
        """The host says how long the call ran. Err early, since a change from before the start is not undone."""
        ended = self._now - _UNMEASURED_DELAY_NS
        if line.was_asked:  # an editor may save at the moment when the person turns to the question
            ended = self._now - int(processes.age(self._caller.hook) * 1e9) - _HOST_DELAY_NS
        return ended - int(self._caller.ran_seconds * 1e9)

    def presume(self, line: RecordedLine, is_over: bool) -> None:
        """For a line whose end has not been heard. `is_over` if the caller knows that it is, as at its next line."""
        began = line.began
        course = self._course(line)
        if course.ended:
            kind = EventKind.REFUSED if course.was_refused else EventKind.ENDED
            self._journal.add_event(line, kind, min(self._now, max(line.start, course.ended + self._skew)))
            self._note_jobs(line, may_go_on=not course.was_refused)
        elif line.end == NEVER and (is_over or self.is_abandoned(line)):
            longest = began.moment + LONGEST_CALL if began.actor == "agent" else NEVER
            self._journal.add_event(line, EventKind.PRESUMED_ENDED, min(self._now, longest))
            self._note_jobs(line, may_go_on=course.goes_on)

    def is_abandoned(self, line: RecordedLine) -> bool:
        """Return whether its end can no longer be heard."""
        began = line.began
        is_overdue = began.actor == "agent" and self._now - began.moment > LONGEST_CALL
        return is_overdue or bool(began.process and not processes.is_running(began.process))

    def end_if_it_started_the_host(self, line: RecordedLine) -> None:
        """If you start an agent from a guarded shell, its changes are listed under the agent, not under your line."""
        if line.began.author == self._caller.parent_shell and line.end == NEVER:
            above = processes.ancestry(self._caller.host or os.getppid())
            if line.began.process in (*above, os.getpid()) or (not above and self._now - line.start < _LAUNCHING):
                self._journal.add_event(line, EventKind.PRESUMED_ENDED, self._now)

    def check_jobs(self, line: RecordedLine) -> None:
        if line.jobs and (self._now > line.jobs_end or not any(map(processes.is_active, line.jobs))):
            self._journal.add_event(line, EventKind.JOBS_ENDED, self._now)

    def _course(self, line: RecordedLine) -> hosts.CallTiming:
        began = line.began
        if not began.transcript:
            return hosts.CallTiming(began.call)
        return transcripts.course_of(hosts.load(began.source), began.transcript, began.call, began.time)

    def _note_jobs(self, line: RecordedLine, may_go_on: bool) -> None:
        began, jobs = line.began, []
        if not began.walked or line.jobs or line.ending == EventKind.REFUSED:
            return
        if began.is_typed or (began.actor == "human" and began.process):
            jobs = [job for job in processes.jobs_of(began.process) if job not in began.earlier_jobs]
        elif began.actor == "agent" and (may_go_on or began.starts_job):
            jobs = self._begun_during(line)
        if jobs:
            self._journal.add_event(line, EventKind.LEFT_RUNNING, line.end, jobs)

    def _begun_during(self, line: RecordedLine) -> list[int]:
        """Hosts detach what they start, so it is known by its time and its folder."""
        now, hook = self._journal.store.now(), self._caller.hook
        found = processes.started_in(line.began.root, oldest=(now - line.start) / 1e9, newest=(now - line.end) / 1e9)
        own = {hook, processes.parent(hook)}  # with the shell through which the host has started the hook
        return [pid for pid in found if pid not in own and (processes.parent(pid) != hook or hook == os.getpid())]
