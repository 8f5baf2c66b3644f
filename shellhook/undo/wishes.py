"""What each path should be again, if some entries are taken back."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from shellhook.undo import databases, git_files, looking
from shellhook.undo.entry import Entry, Versions
from shellhook.undo.node import SLACK_NS, Node, has_same_attributes, has_same_content


@dataclass
class Wish:
    """What one path should be again."""

    target: Node | None
    left: Node | None  # as the newest entry left it
    is_checked: bool = True  # false where that is not known
    is_cut_short: bool = False  # somebody else changed it between two of the entries, so it goes back only to there


def wishes_of(entries: Sequence[Entry], force: bool) -> dict[str, Wish]:
    """`entries` are oldest first. A database's files all go back equally far."""
    wishes: dict[str, Wish] = {}
    journals = {path for entry in entries for path in entry.changes if path.endswith(databases.JOURNALS)}
    for entry in reversed(entries):
        absent: dict[str, Versions] = {
            path: (None, None) for path in journals if databases.main_file(path) in entry.changes
        }
        changes, stopped = absent | _come_into_sight(entry) | entry.changes, set()
        for path, (_, after) in changes.items():
            is_checked = not ("released" in entry.marks and after is None and git_files.part_of(path) is None)
            wish = wishes.setdefault(path, Wish(after, after, is_checked))
            is_remade = git_files.part_of(path) in ("index", "note") or _is_index(path, changes)
            if wish.is_cut_short or not (is_remade or not is_checked or has_same_content(wish.target, after)):
                stopped.add(databases.main_file(path))
        for path, (before, _) in changes.items():
            if force or databases.main_file(path) not in stopped:
                wishes[path].target = before
            else:
                wishes[path].is_cut_short = True
    return wishes


def _is_index(path: str, changes: dict[str, Versions]) -> bool:
    return path.endswith(databases.INDEX) and databases.main_file(path) + databases.JOURNALS[0] in changes


def _come_into_sight(entry: Entry) -> dict[str, Versions]:
    """What lay behind a folder that the entry closed is taken to be as it left it, unless it was written later."""
    found: dict[str, Versions] = {}
    for path, before in entry.notes.hidden.items():
        with suppress(OSError):
            now = looking.node_at(path)
            if not (git_files.part_of(path) in ("object", "note") and now and has_same_attributes(now, before)):
                found[path] = (before, before if now and now.is_file and now.modified > entry.end + SLACK_NS else now)
    return found
