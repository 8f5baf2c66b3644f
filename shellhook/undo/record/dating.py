"""Turns the differences that a scan or a snapshot found into changes for the journal, with dates and traits."""

from collections.abc import Callable, Mapping

from shellhook.core.deadline import Deadline
from shellhook.system.processes import OpenFiles
from shellhook.undo import databases, git_files
from shellhook.undo.journal_records import Change, Trait
from shellhook.undo.node import SMALL, TICK_NS, Node, hash_bytes, node_at, read_part, time_resolution
from shellhook.undo.record.copying_files import Copier
from shellhook.undo.store import Store
from shellhook.undo.store.copies import Copies

_COMPARED_BYTES = 4096


class ChangeDater:
    """Narrows down when a path changed between two looks at it, by its ctime.

    File times are not used if the date has been set since the earlier look, which a change in the skew shows.
    """

    def __init__(self, store: Store, earlier_skew: int) -> None:
        self.skew = store.skew()
        self._store = store
        self._trusts_file_times = abs(self.skew - earlier_skew) < TICK_NS

    def moments(self, since: int, ctime: int, is_exact: bool) -> tuple[int, int, int]:
        """Return the earliest and the latest moment of a change, and the present one. `since` is the earlier look.

        `ctime` is the file's own if it `is_exact`. Otherwise it is a folder's, which only bounds the change from above.
        """
        now = self._store.now()
        moment = ctime + self.skew
        # A folder's time from before the last look says nothing: the folder may have been moved here since.
        oldest = since - time_resolution(ctime) if is_exact else since
        if not (self._trusts_file_times and oldest <= moment <= now + TICK_NS):
            return since or now, now, now
        latest = min(now, max(since, moment + time_resolution(ctime)))
        earliest = min(latest, max(since, moment) if is_exact else since)
        return earliest, latest, now

    def change(
        self, path: str, before: Node | None, after: Node | None, since: int, ctime: int, is_exact: bool
    ) -> Change:
        """Return a change that is dated by `moments`."""
        earliest, latest, now = self.moments(since, ctime, is_exact)
        return Change(path, before, after, earliest, latest, seen=now)


def ref_changes(
    git_folder: str, old: Mapping[str, str], new: Mapping[str, str], moments: tuple[int, int], seen: int
) -> list[Change]:
    """Return a change for each ref that differs between two readings."""
    changes = []
    for name in old.keys() | new.keys():
        if old.get(name) != new.get(name):
            before, after = git_files.ref_node(old.get(name)), git_files.ref_node(new.get(name))
            path = git_files.ref_path(git_folder, name)
            changes.append(Change(path, before, after, *moments, unit=git_folder, seen=seen))
    return changes


def mark_growth(changes: list[Change], copies: Copies) -> None:
    """Give the traits of a log to the files that were only appended to."""
    open_files = OpenFiles()
    for change in changes:
        before, after = change.before, change.after
        if change.unit or not (before and after and before.inode == after.inode and before.size < after.size):
            continue
        if _still_begins_with(change.path, before, copies):
            change.traits |= Trait.GREW
            if open_files.is_being_written(change.path):
                change.traits |= Trait.HELD_OPEN


def _still_begins_with(path: str, before: Node, copies: Copies) -> bool:
    """Return whether a file begins with its earlier content. Of a large one, only that content's two ends are read."""
    try:
        if before.content and before.size <= SMALL:
            return hash_bytes(read_part(path, 0, before.size)) == before.content
        if not before.is_stored:
            return True  # there is nothing to compare with
        return all(
            copies.read(before.content, offset, _COMPARED_BYTES) == read_part(path, offset, _COMPARED_BYTES)
            for offset in (0, before.size - _COMPARED_BYTES)
        )
    except OSError:
        return False


def complete_databases(
    changes: list[Change], last_seen: Callable[[str], Node | None], copier: Copier, deadline: Deadline
) -> None:
    """Add the unchanged files of each SQLite database that changed, and date all its files alike.

    A database's file can only go back beside the others as they were.
    """
    by_path = {change.path: change for change in changes if not change.unit}
    for path in databases.other_files_of(by_path):
        if node := node_at(path):
            earlier = last_seen(path)
            if earlier and earlier.signature and earlier.signature == node.signature:
                node.take_content(earlier)
            else:
                copier.keep([(path, node)], deadline, copier.cap)
            by_path[path] = Change(path, node, node, 0, 0)
            changes.append(by_path[path])
    for main in {databases.main_file(path) for path in by_path if path.endswith(databases.COMPANIONS)}:
        together = [by_path[main + ending] for ending in ("", *databases.COMPANIONS) if main + ending in by_path]
        last = max(together, key=lambda change: (change.latest, change.earliest))
        for change in together:
            change.earliest, change.latest = last.earliest, last.latest
