"""Background jobs, which go on after the entry of their line or tool call has ended.

While they run, a watch listens: it owns no change, but a loss that no line owns becomes an entry of the job, and
whoever started it is told. Only Linux says which processes those are.
"""

from __future__ import annotations

import os
import sys
import time

from shellhook.core import processes
from shellhook.core.paths import is_within
from shellhook.undo.entry import Entry, is_taken, new_id
from shellhook.undo.watch import LONGEST_TOLD_NS, Watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.undo.entry import Versions
    from shellhook.undo.store import Store


def running(shell: str) -> list[int]:
    """The children of that process that are in another process group, as jobs are, and are not suspended."""
    try:
        with open(f"/proc/{shell}/task/{shell}/children", "rb") as file:
            children = [child for child in map(int, file.read().split()) if child != os.getpid()]
        group = os.getpgid(int(shell))
    except OSError:
        return []
    return [child for child in children if (status := _if_active(child)) and status.group != group]


def note_those_left(ended: Watch, was_interrupted: bool = False) -> None:
    """Call when a line has been given its end. An interrupt may end a call and not its command."""
    entry = ended.entry
    if entry.is_walked and ended.until.isdecimal():
        ended.jobs = [job for job in running(ended.until) if job not in ended.earlier_jobs]
    elif (
        entry.is_walked and (ended.may_go_on or (was_interrupted and not ended.was_refused)) and sys.platform == "linux"
    ):
        ended.jobs = _begun_during(entry)
        if ended.jobs:
            entry.mark("left running")


def _begun_during(call: Entry) -> list[int]:
    """Hosts detach what they start, so it is known by its time and its folder."""
    tick = 1_000_000_000 // os.sysconf("SC_CLK_TCK")
    booted = time.time_ns() - time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    found = []
    for process in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        try:
            status = _if_active(process) if is_within(os.readlink(f"/proc/{process}/cwd"), call.root) else None
        except OSError:
            continue
        is_new = status and call.start - tick <= booted + status.started * tick <= call.end
        if is_new and process not in (os.getpid(), os.getppid()):
            found.append(process)
    return found


def _if_active(process: int) -> processes.Status | None:
    status = processes.status(process)
    return status if status and status.is_active else None


def is_due(listener: Watch, now: int) -> bool:
    """Whether it should end, to look for a last time or to tell what it has found."""
    has_lost_its_shell = listener.entry.actor == "human" and not processes.is_running(int(listener.until))
    is_heard = now < listener.listens_until and not has_lost_its_shell
    listener.jobs = [job for job in listener.jobs if _if_active(job)] if is_heard else []
    return bool(listener.untold or not listener.jobs)


def listener_after(ended: Watch) -> Watch:
    """For a line or a listener whose jobs go on. Others leave it alone while the shell, or the oldest job, lives."""
    until = ended.until if ended.until.isdecimal() else str(ended.jobs[0])
    listener = Watch(_entry_like(ended.entry), ended.author, until)
    listener.jobs, listener.said = ended.jobs, ended.said
    listener.listens_until = ended.listens_until or ended.entry.start + LONGEST_TOLD_NS
    return listener


def claim(store: Store, listener: Watch, unowned: dict[str, Versions]) -> list[str]:
    """If these changes hold a loss or a named file, make an entry of what went or was emptied, and return that."""
    taken = {path: versions for path, versions in unowned.items() if is_taken(versions)}
    if not taken:
        return []
    from shellhook.undo import losses

    found = listener.copy()
    entry = found.entry = _entry_like(listener.entry)
    entry.end, entry.marks = entry.start, ["background"]
    entry.changes.update(unowned)  # with what came, since a file that was only moved is no loss
    notice = losses.notice(store, found, is_late=False)
    if not notice and all(map(listener.is_unsaid, taken)):
        return []
    for path in unowned.keys() - taken.keys():
        del entry.changes[path]
    entry.save(store)
    listener.untold += filter(None, [notice])
    listener.save(store)
    return list(taken)


def _entry_like(line: Entry) -> Entry:
    entry = Entry(new_id(), line.actor, line.root, time.time_ns())
    entry.source, entry.session, entry.cwd, entry.command = line.source, line.session, line.cwd, line.command
    entry.turn = line.turn
    return entry
