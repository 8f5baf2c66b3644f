"""Makes the journal's facts of the differences that a scan or a snapshot has found: when, and with what beside them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress

from shellhook.core.deadline import Deadline
from shellhook.system.processes import OpenFiles
from shellhook.undo import databases, git_files
from shellhook.undo.facts import Change, Trait
from shellhook.undo.node import SMALL, TICK_NS, Node, id_of, node_at, read_part, tick
from shellhook.undo.record.keeping import Keeper
from shellhook.undo.store import Store

_COMPARED_BYTES = 4096


class Dating:
    """Narrows the time between two looks at a path by the path's own change time, unless the date was set meanwhile."""

    def __init__(self, store: Store, earlier_skew: int) -> None:
        self.skew = store.skew()
        self.now = store.now
        self._trusts_times = abs(self.skew - earlier_skew) < TICK_NS

    def change(
        self, path: str, before: Node | None, after: Node | None, since: int, stamp: int, is_exact: bool
    ) -> Change:
        """`stamp` is a change time: the file's own if it `is_exact`, and otherwise one that cannot be earlier."""
        now, moment = self.now(), stamp + self.skew
        earliest, latest = since or now, now
        # A folder's time from before the last look says nothing: the folder may have been moved here since.
        oldest = since - tick(stamp) if is_exact else since
        if self._trusts_times and oldest <= moment <= now + TICK_NS:
            latest = min(now, max(since, moment + tick(stamp)))
            earliest = min(latest, max(since, moment) if is_exact else since)
        return Change(path, before, after, earliest, latest, seen=now)


def of_refs(folder: str, old: Mapping[str, str], new: Mapping[str, str], earliest: int, latest: int) -> list[Change]:
    changes = []
    for name in (name for name in old.keys() | new.keys() if old.get(name) != new.get(name)):
        before, after = git_files.ref_node(old.get(name)), git_files.ref_node(new.get(name))
        changes.append(
            Change(git_files.ref_path(folder, name), before, after, earliest, latest, unit=folder, seen=latest)
        )
    return changes


def add_traits(changes: list[Change], keeper: Keeper) -> None:
    open_files = OpenFiles()
    for change in changes:
        before, after = change.before, change.after
        is_longer = before and after and before.inode == after.inode and before.size < after.size
        if is_longer and not change.unit and _has_only_grown(change, keeper):
            change.traits |= Trait.GREW | Trait.HELD_OPEN if open_files.is_being_written(change.path) else Trait.GREW


def _has_only_grown(change: Change, keeper: Keeper) -> bool:
    """Comparing both ends of a copy costs the same at any size."""
    before = change.before
    assert before is not None
    with suppress(OSError):
        if before.content and before.size <= SMALL:
            return id_of(read_part(change.path, 0, before.size)) == before.content
        if not before.is_stored:
            return True  # nothing is there to compare with
        ends = (0, before.size - _COMPARED_BYTES)
        return all(
            keeper.copies.read(before.content, at, _COMPARED_BYTES) == read_part(change.path, at, _COMPARED_BYTES)
            for at in ends
        )
    return False


def join_databases(
    changes: list[Change], known: Callable[[str], Node | None], keeper: Keeper, deadline: Deadline
) -> None:
    """A SQLite file can only go back beside the others as they were. So add those, and date them all alike."""
    by_path = {change.path: change for change in changes if not change.unit}
    for path in databases.rest_of(by_path):
        if node := node_at(path):
            earlier = known(path)
            if earlier and earlier.mark and earlier.mark == node.mark:
                node.take_content(earlier)
            else:
                keeper.keep([(path, node)], deadline, keeper.room)
            by_path[path] = Change(path, node, node, 0, 0)
            changes.append(by_path[path])
    for main in {databases.main_file(path) for path in by_path if path.endswith(databases.COMPANIONS)}:
        own = [by_path[path] for ending in ("", *databases.COMPANIONS) if (path := main + ending) in by_path]
        last = max(own, key=lambda change: (change.latest, change.earliest))
        for change in own:
            change.earliest, change.latest = last.earliest, last.latest
