"""Finds out when a line really ran and whether its jobs go on, and writes that into the journal as events.

A line's end is not always reported: a shell may be killed, and a host calls no hook after a no or an interrupt. Then
the end is read from the host's transcript, or else presumed.
"""

import json
import os
from contextlib import suppress
from enum import Enum, auto

from shellhook.agents import hosts
from shellhook.core.paths import is_within
from shellhook.system import processes, spellings
from shellhook.system.clock import MINUTE
from shellhook.undo import Caller, has_pending
from shellhook.undo.journal_records import NEVER, EventKind, LineInfo
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import RecordedLine

LONGEST_CALL = 60 * MINUTE  # no host waits longer for a tool
_LAUNCHING = 5 * MINUTE  # where the processes are not known, a line this new is taken to have started the host
_HOST_DELAY_NS = 400_000_000  # from the end of a call to the start of its hook
_UNMEASURED_DELAY_NS = 1_000_000_000  # with the hook's own time
_TRANSCRIPT_TAIL_BYTES = 1 << 20


class Occasion(Enum):
    """Why the caller is heard from, which tells what has ended."""

    ENDED = auto()  # it reports the end of its line
    INTERRUPTED = auto()  # the same, for a line that a signal ended
    MOVED_ON = auto()  # it does something else, so its earlier lines are over
    AGENTS_STOPPED = auto()  # the same, and every agent's call here is taken to be over too


class EndTracker:
    """Adds the events that one call of one caller shows to have happened."""

    def __init__(self, journal: Journal, caller: Caller) -> None:
        self._journal = journal
        self._caller = caller
        self._now = journal.store.now()
        self._skew = journal.store.skew()

    def find_ended(self, occasion: Occasion) -> list[RecordedLine]:
        """Add the events that are due, and return the pending lines that have ended and concern the caller."""
        caller = self._caller
        here = spellings.real_path(caller.cwd)
        pending = self._journal.pending()
        ended = []
        for line in pending:
            info = line.info
            is_here = any(is_within(here, root) for root in (info.root, *info.projects))
            is_relevant = is_here or caller.owns(info) or (occasion is Occasion.AGENTS_STOPPED and not info.walked)
            if caller.parent_shell:
                self._end_if_it_started_the_host(line)
            if not line.is_end_reported:
                self._look_for_end(line, occasion, is_relevant)
            if line.has_ended and (is_relevant or info.author == caller.parent_shell):
                self._check_jobs(line)
                ended.append(line)
        if has_pending(caller.author) and not any(line.info.author == caller.author for line in pending):
            self._journal.drop_pending([])  # removes the mark that a killed process has left
        return ended

    def _look_for_end(self, line: RecordedLine, occasion: Occasion, is_relevant: bool) -> None:
        info, caller = line.info, self._caller
        is_this_call = info.author == caller.author and info.call == caller.call
        is_report = occasion in (Occasion.ENDED, Occasion.INTERRUPTED)
        if is_report and is_this_call and (caller.call or not line.has_ended):
            self._note_reported_end(line, is_interrupted=occasion is Occasion.INTERRUPTED)
        elif is_relevant and not (is_this_call and caller.call):
            is_superseded = not is_report and caller.owns(info)
            is_stopped = occasion is Occasion.AGENTS_STOPPED and info.actor == "agent"
            self.presume(line, is_over=is_superseded or is_stopped)

    def _note_reported_end(self, line: RecordedLine, is_interrupted: bool) -> None:
        """Note that the line's shell is at the prompt, or that its host has sent the after-tool event."""
        if self._caller.ran_seconds:
            self._journal.add_event(line, EventKind.STARTED, self._started(line))
        self._journal.add_event(line, EventKind.INTERRUPTED if is_interrupted else EventKind.ENDED, self._now)
        self._note_jobs(line, may_go_on=self._caller.is_background or is_interrupted)

    def _started(self, line: RecordedLine) -> int:
        """Work out the start from how long the host says the call ran. Err early: what came before is not undone."""
        ended = self._now - _UNMEASURED_DELAY_NS
        if line.was_asked:  # an editor may save at the moment when the person turns to the question
            ended = self._now - int(processes.age(self._caller.hook) * 1e9) - _HOST_DELAY_NS
        return ended - int(self._caller.ran_seconds * 1e9)

    def presume(self, line: RecordedLine, is_over: bool) -> None:
        """Look for the end of a line that has not reported one. `is_over` if the caller knows that it has ended."""
        info = line.info
        timing = _timing_from_transcript(line)
        if timing.ended:
            kind = EventKind.REFUSED if timing.was_refused else EventKind.ENDED
            self._journal.add_event(line, kind, min(self._now, max(line.start, timing.ended + self._skew)))
            self._note_jobs(line, may_go_on=not timing.was_refused)
        elif not line.has_ended and (is_over or self.is_abandoned(line)):
            longest = info.moment + LONGEST_CALL if info.actor == "agent" else NEVER
            self._journal.add_event(line, EventKind.PRESUMED_ENDED, min(self._now, longest))
            self._note_jobs(line, may_go_on=timing.goes_on)

    def is_abandoned(self, line: RecordedLine) -> bool:
        """Return whether the line's end can no longer be reported."""
        info = line.info
        is_overdue = info.actor == "agent" and self._now - info.moment > LONGEST_CALL
        return is_overdue or bool(info.process and not processes.is_running(info.process))

    def _end_if_it_started_the_host(self, line: RecordedLine) -> None:
        """End the shell's line that started this agent, so that the agent's changes are not listed under it."""
        if line.info.author == self._caller.parent_shell and not line.has_ended:
            above = processes.ancestry(self._caller.host or os.getppid())
            if line.info.process in (*above, os.getpid()) or (not above and self._now - line.start < _LAUNCHING):
                self._journal.add_event(line, EventKind.PRESUMED_ENDED, self._now)

    def _check_jobs(self, line: RecordedLine) -> None:
        if line.jobs and (self._now > line.jobs_end or not any(map(processes.is_active, line.jobs))):
            self._journal.add_event(line, EventKind.JOBS_ENDED, self._now)

    def _note_jobs(self, line: RecordedLine, may_go_on: bool) -> None:
        """Note the processes that a line has left running."""
        info = line.info
        jobs = []
        if not info.walked or line.jobs or line.ending == EventKind.REFUSED:
            return
        if info.is_typed or (info.actor == "human" and info.process):
            jobs = self._jobs_in_shell(info)
        elif info.actor == "agent" and (may_go_on or info.starts_job):
            jobs = self._begun_during(line)
        if jobs:
            self._journal.add_event(line, EventKind.LEFT_RUNNING, line.end, jobs)

    def _jobs_in_shell(self, info: LineInfo) -> list[int]:
        """Return the shell's new children that are the line's jobs, and not helpers of a prompt or an rc file."""
        caller = self._caller
        children = [job for job in processes.jobs_of(info.process) if job not in info.earlier_jobs]
        if not children or info.starts_job or not caller.owns(info):
            return children
        if info.author != caller.author:
            return []  # the line has replaced the shell, so these are from the new one's rc file
        return list(filter(caller.lists_job, children))

    def _begun_during(self, line: RecordedLine) -> list[int]:
        """Return the processes that a call started. Hosts detach those, so they are known by time and folder."""
        now = self._journal.store.now()
        hook = self._caller.hook
        found = processes.started_in(line.info.root, oldest=(now - line.start) / 1e9, newest=(now - line.end) / 1e9)
        own = {hook, processes.parent(hook)}  # with the shell through which the host has started the hook
        return [pid for pid in found if pid not in own and (processes.parent(pid) != hook or hook == os.getpid())]


def _timing_from_transcript(line: RecordedLine) -> hosts.CallTiming:
    """Return what the end of the host's transcript says of a call. One that cannot be read says nothing."""
    info = line.info
    timing = hosts.CallTiming(info.call)
    if not (info.transcript and info.call):
        return timing
    host = hosts.load(info.source)
    keywords = [word.encode(errors="replace") for word in (info.call, host.turn_end_word) if word]
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for record in _last_lines(info.transcript):
            if any(word in record for word in keywords):
                host.read_record(json.loads(record), timing)
                if timing.ended and timing.ended > info.time:
                    break
                if timing.ended:  # that was an earlier call with the same id
                    timing = hosts.CallTiming(info.call)
    return timing


def _last_lines(path: str) -> list[bytes]:
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        start = file.seek(max(0, os.fstat(file.fileno()).st_size - _TRANSCRIPT_TAIL_BYTES))
        lines = file.read(_TRANSCRIPT_TAIL_BYTES).splitlines()
    return lines[1:] if start else lines  # the first may have been cut
