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
from shellhook.undo.node import SLACK_NS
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
    endings = [ending for ending in ("", *JOURNALS) if main + ending in wishes]
    is_as_left = all(disk.holds(main + ending, wishes[main + ending].left) for ending in endings)
    is_folded = not is_as_left and len(endings) > 1 and _has_the_rows_left(main, endings, wishes, disk, contents)
    for path in (main + ending for ending in [INDEX, *endings * is_folded]):
        if path in wishes:
            wishes[path].left = disk.node(path)


def _has_the_rows_left(main: str, endings: list[str], wishes: dict[str, Wish], disk: Disk, contents: Contents) -> bool:
    left = {ending: node for ending in endings if (node := wishes[main + ending].left)}
    if not ("" in left and disk.node(main)) or any(
        not node.is_file or contents.problem(node) for node in left.values()
    ):
        return False
    try:
        with tempfile.TemporaryDirectory(dir=contents.work_folder()) as folder:
            for ending, node in left.items():
                contents.copy(node, f"{folder}/left{ending}")
            for ending in ("", *JOURNALS):
                if disk.node(main + ending):
                    shutil.copyfile(disk.name_now(main + ending), f"{folder}/now{ending}")
            return databases.hold_the_same(f"{folder}/left", f"{folder}/now")
    except OSError:
        return False
