"""Finds the files that the undo timeline shows for entries of the history.

They are looked up when they are wanted, since a line may end, and its changes be noted, after its entry was written.
"""

from collections import defaultdict

from shellhook.core.i18n import tr
from shellhook.core.paths import short_path
from shellhook.store import history
from shellhook.system import spellings
from shellhook.undo.history import History
from shellhook.undo.journal_records import LineInfo
from shellhook.undo.store import Store

Changes = dict[str, str]  # path -> created | changed | gone (deleted, or moved away)

_EARLIEST, _LATEST = -5, 3600  # seconds from an entry to the start of its line
_COMPARED = 150  # characters: the timeline shortens a long line
_MOST_NAMED = 8


def find(entries: list[history.HistoryEntry]) -> dict[int, Changes]:
    """Return the changes of each entry that made any, by the entry's id."""
    ran = [entry for entry in entries if entry.outcome == "ran"]
    if not ran:
        return {}
    timeline = History(Store())
    sessions = {entry.session for entry in ran}
    lines: dict[tuple[str, str], list[LineInfo]] = defaultdict(list)
    for line in timeline.journal.newest_lines(lambda began: began.session in sessions):
        lines[line.info.session, line.info.command.strip()[:_COMPARED]].append(line.info)
    found = {}
    for entry in ran:
        nearest = _nearest(lines[entry.session, entry.command.strip()[:_COMPARED]], entry.time)
        if nearest and (changes := timeline.entry(nearest.id).changes):
            here = spellings.real_path(entry.cwd)
            found[entry.id] = {short_path(path, here): _kind(*change) for path, change in sorted(changes.items())}
    return found


def _nearest(lines: list[LineInfo], seconds: float) -> LineInfo | None:
    near = [began for began in lines if _EARLIEST <= began.time / 1e9 - seconds <= _LATEST]
    return min(near, key=lambda began: abs(began.time / 1e9 - seconds), default=None)


def _kind(before: object, after: object) -> str:
    if not after:
        return "gone"
    return "changed" if before else "created"


def _in_words(changes: Changes) -> str:
    def listed(kind: str) -> str:
        paths = [path for path, each in changes.items() if each == kind]
        named = paths[:_MOST_NAMED]
        if len(paths) > _MOST_NAMED:
            named.append(tr("and {count} more", count=len(paths) - _MOST_NAMED))
        return ", ".join(named)

    parts = {
        "created": tr("created {files}", files=listed("created")),
        "changed": tr("changed {files}", files=listed("changed")),
        "gone": tr("moved or deleted {files}", files=listed("gone")),
    }
    return tr("; ").join(words for kind, words in parts.items() if kind in changes.values())


def describe_unlisted(changes: Changes, result: history.RunResult) -> str:
    """Describe the changes that the result's own list of created files leaves out."""
    return _in_words({path: kind for path, kind in changes.items() if path not in result.files})
