"""The files that the timeline shows for entries of the history. They are looked up when they are wanted, since a line
may end, and its changes be noted, after its entry was written.
"""

from collections import defaultdict

from shellhook.core.i18n import tr
from shellhook.core.paths import short_path
from shellhook.store import history
from shellhook.system import spellings
from shellhook.undo.facts import Began
from shellhook.undo.history import History
from shellhook.undo.store import Store

Changes = dict[str, str]  # path -> created | changed | gone (deleted, or moved away)

_EARLIEST, _LATEST = -5, 3600  # seconds from an entry to the start of its line
_COMPARED = 150  # characters: the timeline shortens a long line
_MOST_NAMED = 8


def of(entries: list[history.HistoryEntry]) -> dict[int, Changes]:
    """By the entry's id, for those that changed something."""
    ran = [entry for entry in entries if entry.outcome == "ran"]
    if not ran:
        return {}
    timeline, sessions = History(Store()), {entry.session for entry in ran}
    lines: dict[tuple[str, str], list[Began]] = defaultdict(list)
    for line in timeline.journal.newest_lines(lambda began: began.session in sessions):
        lines[line.began.session, line.began.command.strip()[:_COMPARED]].append(line.began)
    found = {}
    for entry in ran:
        alike = lines[entry.session, entry.command.strip()[:_COMPARED]]
        near = [began for began in alike if _EARLIEST <= began.time / 1e9 - entry.time <= _LATEST]
        if near:
            nearest, here = (
                min(near, key=lambda began: abs(began.time / 1e9 - entry.time)),
                spellings.real_path(entry.cwd),
            )
            if changes := timeline.entry(nearest.id).changes:
                found[entry.id] = {
                    short_path(path, here): "gone" if not after else "changed" if before else "created"
                    for path, (before, after) in sorted(changes.items())
                }
    return found


def in_words(changes: Changes) -> str:
    def some(kind: str) -> str:
        paths = [path for path, each in changes.items() if each == kind]
        more = [tr("and {count} more", count=len(paths) - _MOST_NAMED)] * (len(paths) > _MOST_NAMED)
        return ", ".join(paths[:_MOST_NAMED] + more)

    parts = {
        "created": tr("created {files}", files=some("created")),
        "changed": tr("changed {files}", files=some("changed")),
        "gone": tr("moved or deleted {files}", files=some("gone")),
    }
    return tr("; ").join(words for kind, words in parts.items() if kind in changes.values())


def unsaid(changes: Changes, result: history.RunResult) -> str:
    """What the result's own list of created files leaves out."""
    return in_words({path: kind for path, kind in changes.items() if path not in result.files})
