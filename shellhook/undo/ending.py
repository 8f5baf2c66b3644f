"""Which open entries a call ends, and when they really ran."""

from __future__ import annotations

import os
import time

from shellhook.core import hosts, processes
from shellhook.core.paths import is_within
from shellhook.undo import AT_ITS_EVENT, AT_THE_NEXT_CALL, jobs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.undo import Caller
    from shellhook.undo.watch import Watch

_SAME_TURN_NS = 20_000_000_000  # where the host gives no id for it
_LAUNCHING_NS = 300_000_000_000  # where the processes are not known, a line this new is taken to have started the host
_YIELDED_NS = 120_000_000_000  # a command that runs on for longer beside the next calls is taken to be a server
_HOOK_STARTING_NS = 1_000_000_000


class Ending:
    """Each `if_…` gives a watch its end if that has come, and says so. `of_anyone` takes every agent's call as over."""

    def __init__(self, caller: Caller, of_anyone: bool = False) -> None:
        self._caller, self._of_anyone, self._now = caller, of_anyone, time.time_ns()

    def if_own(self, watch: Watch) -> bool:
        caller = self._caller
        if watch.listens_until:
            return self._if_jobs_are_due(watch)
        if watch.author == caller.author and watch.call == caller.call and watch.entry.start < self._now:
            watch.entry.end = self._now
            watch.may_go_on |= caller.is_background
            course = _course(watch)
            if caller.ran_seconds and not course.began:
                course.began = self._now - int(caller.ran_seconds * 1e9) - _HOOK_STARTING_NS
            course.goes_on = False
            _follow(watch, course)
            jobs.note_those_left(watch)
        return bool(watch.entry.end)

    def if_around(self, watch: Watch) -> bool:
        """The line that starts or resumes an agent's host would otherwise own all that anybody does between calls."""
        if watch.author == self._caller.around and watch.until.isdecimal() and not watch.listens_until:
            above, is_recent = processes.above(), self._now - watch.entry.start < _LAUNCHING_NS
            if int(watch.until) in (*above, os.getpid()) or (is_recent and not above):
                watch.entry.end = self._now
        return bool(watch.entry.end)

    def if_due(self, watch: Watch) -> bool:
        caller, now, entry = self._caller, self._now, watch.entry
        is_own = watch.author == caller.author or _is_replaced(watch, caller)
        if watch.listens_until:  # an agent can be told only after a call
            return not (is_own and caller.until == AT_ITS_EVENT) and self._if_jobs_are_due(watch)
        if entry.start > now or (is_own and caller.call and watch.call == caller.call):
            return False  # a later line, or this very call through a second hook
        is_near = is_within(os.path.realpath(caller.cwd), entry.root) or (self._of_anyone and not entry.is_walked)
        if not (is_own or is_near):
            return False
        course, is_overdue = _course(watch), 0 < watch.longest < now - entry.start
        if not (is_own or self._is_over(watch, course, is_overdue)):
            return False
        if course.goes_on and not (course.ended or self._of_anyone) and now - entry.start < _YIELDED_NS:
            return False
        is_same_turn = entry.turn == caller.turn and (bool(entry.turn) or now - entry.start < _SAME_TURN_NS)
        is_straight_on = is_own and (self._of_anyone or (entry.actor == "agent" and is_same_turn))
        entry.end = course.ended or (entry.start + watch.longest if is_overdue and not is_straight_on else now)
        if not (course.ended or is_straight_on):
            entry.mark("end unseen")
        if entry.actor == "agent":
            _follow(watch, course)
            jobs.note_those_left(watch, was_interrupted=watch.until == AT_ITS_EVENT and bool(course.ended))
        return True

    def _is_over(self, watch: Watch, course: hosts.Course, is_overdue: bool) -> bool:
        """For somebody else's line."""
        if watch.until.isdecimal():
            return not processes.is_running(int(watch.until))
        is_unheard = watch.until == AT_THE_NEXT_CALL and not course.is_known
        return self._of_anyone or is_overdue or is_unheard or bool(course.ended)

    def _if_jobs_are_due(self, listener: Watch) -> bool:
        is_own = listener.author == self._caller.author
        self._caller.has_begun |= is_own  # so the shell calls again at its next prompt
        if (is_own or not processes.is_running(int(listener.until))) and jobs.is_due(listener, self._now):
            listener.entry.end = self._now
        return bool(listener.entry.end)


def _is_replaced(watch: Watch, caller: Caller) -> bool:
    """After `exec zsh`, the line's process is another shell, and no prompt has ended it."""
    is_same_process = watch.until.isdecimal() and watch.until == caller.until
    return is_same_process and caller.author.startswith(caller.until + "-") and watch.entry.actor == "human"


def _course(watch: Watch) -> hosts.Course:
    if not watch.transcript:
        return hosts.Course(watch.call)
    from shellhook.undo import transcripts

    return transcripts.course_of(hosts.load(watch.entry.source), watch.transcript, watch.call, watch.entry.start)


def _follow(ended: Watch, course: hosts.Course) -> None:
    if course.goes_on:
        ended.may_go_on = True
        ended.entry.mark("left running")
    if course.was_refused:
        ended.note_refusal()
    elif course.began > ended.entry.start:
        ended.entry.start, ended.has_waited = course.began, True
