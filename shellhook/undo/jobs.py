"""A shell's background jobs, which go on after their line's entry has ended.

While they run, the shell keeps a watch that listens: it owns no change, but a loss that no line owns becomes an entry
of the job, and the shell is told of it. Only Linux says which processes those are.
"""

from __future__ import annotations

import os
import time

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
            return [child for child in map(int, file.read().split()) if _is_a_running_job(child, int(shell))]
    except OSError:
        return []


def _is_a_running_job(child: int, shell: int) -> bool:
    try:
        with open(f"/proc/{child}/stat", "rb") as file:
            state = file.read().rpartition(b") ")[2][:1]
        return state not in b"TZ" and child != os.getpid() and os.getpgid(child) != os.getpgid(shell)
    except OSError:
        return False


def is_due(listener: Watch, now: int) -> bool:
    """Whether it should end, to look for a last time or to tell what it has found."""
    alive = running(listener.until) if now < listener.listens_until else []
    listener.jobs = [job for job in listener.jobs if job in alive]
    return bool(listener.untold or not listener.jobs)


def listener_after(ended: Watch) -> Watch:
    """For a line or a listener whose jobs go on."""
    listener = Watch(_entry_like(ended.entry), ended.author, ended.until)
    listener.jobs, listener.said = ended.jobs, ended.said
    listener.listens_until = ended.listens_until or ended.entry.start + LONGEST_TOLD_NS
    return listener


def claim(store: Store, listener: Watch, unowned: dict[str, Versions]) -> list[str]:
    """If these changes hold a loss, make an entry of the files that went or were emptied, and return those."""
    taken = {path: versions for path, versions in unowned.items() if is_taken(versions)}
    if not taken:
        return []
    from shellhook.undo import losses

    found = listener.copy()
    entry = found.entry = _entry_like(listener.entry)
    entry.end, entry.marks = entry.start, ["background"]
    entry.changes.update(unowned)  # with what came, since a file that was only moved is no loss
    if not (notice := losses.notice(store, found, is_late=False)):
        return []
    for path in unowned.keys() - taken.keys():
        del entry.changes[path]
    entry.save(store)
    listener.untold.append(notice)
    listener.save(store)
    return list(taken)


def _entry_like(line: Entry) -> Entry:
    entry = Entry(new_id(), line.actor, line.root, time.time_ns())
    entry.source, entry.session, entry.cwd, entry.command = line.source, line.session, line.cwd, line.command
    return entry
