"""Makes the wishes for a SQLite database's files fit together, whatever its programs have done to them since."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence

from shellhook.core.i18n import tr
from shellhook.undo import databases
from shellhook.undo.contents import Contents
from shellhook.undo.databases import COMPANIONS, INDEX, JOURNALS
from shellhook.undo.disk import Disk
from shellhook.undo.entry import Entry
from shellhook.undo.node import SLACK_NS, Node
from shellhook.undo.wishes import Wish


def settle(wishes: dict[str, Wish], disk: Disk, contents: Contents, entries: Sequence[Entry]) -> dict[str, str]:
    """Changes `wishes`. Returns the databases that cannot go back, and why."""
    # Of what other programs do, no entry has the files that they made.
    start, end = min(entry.start * (entry.actor != "other") for entry in entries), max(entry.end for entry in entries)
    with_companions = {databases.main_file(path) for path in wishes if path.endswith(COMPANIONS)}
    in_use = {path for path, wish in wishes.items() if wish.target and disk.node(path + JOURNALS[0])}
    refused = {}
    for main in sorted(with_companions | in_use):
        now = disk.node(main)
        if now and not databases.is_sqlite(disk.name_now(main)):
            continue
        if main in wishes:
            _take_in_later_journals(main, wishes, disk, start)
            _overlook_folding(main, wishes, disk, contents)
        elif now and now.modified > end + SLACK_NS:
            wanted = [wishes.pop(main + ending, None) for ending in COMPANIONS][: len(JOURNALS)]
            if any(wanted):
                refused[main] = tr("only its journal was kept, and it has been written since")
    return refused


def _take_in_later_journals(main: str, wishes: dict[str, Wish], disk: Disk, start: int) -> None:
    for path in (main + ending for ending in JOURNALS):
        if (journal := disk.node(path)) and journal.size and journal.modified > start:
            wishes.setdefault(path, Wish(None, None))


def _overlook_folding(main: str, wishes: dict[str, Wish], disk: Disk, contents: Contents) -> None:
    """The last program to close a database folds its journal in. That changes its files, and none of its rows."""
    own = {ending: wishes[main + ending] for ending in ("", *JOURNALS) if main + ending in wishes}
    left = {ending: wish.left for ending, wish in own.items()}
    wanted = {ending: wish.target for ending, wish in own.items()}
    was_closed = any(wanted[ending] and not left[ending] for ending in own if ending)
    if was_closed and _has_the_rows(main, wanted, disk, contents):
        for ending in ("", *COMPANIONS):
            wishes.pop(main + ending, None)
        return
    is_as_left = all(disk.holds(main + ending, node) for ending, node in left.items())
    is_folded = not is_as_left and len(own) > 1 and _has_the_rows(main, left, disk, contents)
    for path in (main + ending for ending in [INDEX, *(own if is_folded else ())]):
        if path in wishes:
            wishes[path].left = disk.node(path)


def _has_the_rows(main: str, state: dict[str, Node | None], disk: Disk, contents: Contents) -> bool:
    """Whether the database on disk has those of a kept state, which is given by its files' endings."""
    kept = {ending: node for ending, node in state.items() if node}
    if (
        "" not in kept
        or not disk.node(main)
        or any(not node.is_file or contents.problem(node) for node in kept.values())
    ):
        return False
    try:
        with tempfile.TemporaryDirectory(dir=contents.work_folder()) as folder:
            for ending, node in kept.items():
                contents.copy(node, f"{folder}/kept{ending}")
            for ending in ("", *JOURNALS):
                if disk.node(main + ending):
                    shutil.copyfile(disk.name_now(main + ending), f"{folder}/now{ending}")
            return databases.hold_the_same(f"{folder}/kept", f"{folder}/now")
    except OSError:
        return False
