"""Makes the targets for a SQLite database's files fit together, whatever its programs have done to them since."""

import filecmp
import os
import shutil
import sqlite3
from contextlib import closing

from shellhook.core.i18n import tr
from shellhook.undo import databases
from shellhook.undo.contents import KeptContents
from shellhook.undo.databases import COMPANIONS, JOURNALS, WAL_INDEX
from shellhook.undo.node import TICK_NS, Node
from shellhook.undo.restore.moves import Disk
from shellhook.undo.restore.targets import RestoreTarget


def settle(
    targets: dict[str, RestoreTarget], disk: Disk, contents: KeptContents, start: int, end: int
) -> dict[str, str]:
    """Adjust the targets of entries that ran from `start` to `end`. Return by database why it cannot go back."""
    with_companions = {databases.main_file(path) for path in targets if path.endswith(COMPANIONS)}
    in_use = {path for path, target in targets.items() if target.wanted and disk.node(path + databases.WAL)}
    refused = {}
    for main in sorted(with_companions | in_use):
        now = disk.node(main)
        if now and not databases.is_sqlite(disk.name_now(main)):
            continue
        if main in targets:
            _take_in_later_journals(main, targets, disk, start)
            _overlook_folding(main, targets, disk, contents)
        elif now and now.modified > end + TICK_NS:
            wanted = [targets.pop(main + ending, None) for ending in COMPANIONS][: len(JOURNALS)]
            if any(wanted):
                refused[main] = tr("only its journal was kept, and it has been written since")
    return refused


def _take_in_later_journals(main: str, targets: dict[str, RestoreTarget], disk: Disk, start: int) -> None:
    """Add targets to remove the journals that were written since, which would not fit the earlier main file."""
    for path in (main + ending for ending in JOURNALS):
        if (journal := disk.node(path)) and journal.size and journal.modified > start:
            targets.setdefault(path, RestoreTarget(None, None))


def _overlook_folding(main: str, targets: dict[str, RestoreTarget], disk: Disk, contents: KeptContents) -> None:
    """Do not count it as a change that the last program to close a database folded its journal in. No row changed."""
    own = {ending: targets[main + ending] for ending in ("", *JOURNALS) if main + ending in targets}
    left = {ending: target.left for ending, target in own.items()}
    wanted = {ending: target.wanted for ending, target in own.items()}
    was_closed = any(wanted[ending] and not left[ending] for ending in own if ending)
    if was_closed and _has_the_rows(main, wanted, disk, contents):
        for ending in ("", *COMPANIONS):
            targets.pop(main + ending, None)
        return
    is_as_left = all(disk.holds(main + ending, node) for ending, node in left.items())
    is_folded = not is_as_left and len(own) > 1 and _has_the_rows(main, left, disk, contents)
    for path in (main + ending for ending in [WAL_INDEX, *(own if is_folded else ())]):
        if path in targets:
            targets[path].left = disk.node(path)


def _has_the_rows(main: str, state: dict[str, Node | None], disk: Disk, contents: KeptContents) -> bool:
    """Return whether the database on disk has the same rows as a kept state, given as nodes by file ending."""
    kept = {ending: node for ending, node in state.items() if node}
    if (
        "" not in kept
        or not disk.node(main)
        or any(not node.is_file or contents.problem(node) for node in kept.values())
    ):
        return False
    folder = contents.temporary_path()
    try:
        os.mkdir(folder)
        for ending, node in kept.items():
            contents.copies.extract(node.content, f"{folder}/kept{ending}")
        for ending in ("", *JOURNALS):
            if disk.node(main + ending):
                shutil.copyfile(disk.name_now(main + ending), f"{folder}/now{ending}")
        return _are_equal_once_folded(f"{folder}/kept", f"{folder}/now")
    except (OSError, sqlite3.Error):
        return False
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _are_equal_once_folded(one: str, other: str) -> bool:
    """Return whether two main files are equal once their journals are folded in. That changes them, so pass copies."""
    for path in (one, other):
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA schema_version")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return filecmp.cmp(one, other, shallow=False)
