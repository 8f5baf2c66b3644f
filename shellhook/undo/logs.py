"""A log that only grows is the business of the program that writes it, and is in no entry."""

from __future__ import annotations

from shellhook.core import places
from shellhook.undo import databases, looking, objects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from shellhook.undo.node import Change, Node
    from shellhook.undo.store import Store

_ENDINGS = (".log", "_log", ".log.txt", ".log.json", ".log.jsonl", "/nohup.out", "/log.txt")
_FOLDERS = ("log", "logs")
_COMPARED_BYTES = 4096


def is_only_logging(store: Store, change: Change, said: Collection[str]) -> bool:
    """A log is known by its writer, who keeps it open, or by its name. `said` are the paths that the line names."""
    path, before, after = change.path, change.before, change.after
    if not (before and after and before.inode == after.inode and before.size < after.size):
        return False
    if path in said or places.is_database(path) or path.endswith(databases.JOURNALS):
        return False
    is_named_so = "/.git/" not in path and (path.lower().endswith(_ENDINGS) or path.split("/")[-2].lower() in _FOLDERS)
    return (is_named_so or looking.is_being_written(path)) and _still_begins_with(store, path, before)


def _still_begins_with(store: Store, path: str, before: Node) -> bool:
    """Not if it was written anew, and longer. Comparing both ends of the copy costs the same at any size."""
    if not before.is_stored:
        return True  # git has it, or there is no copy to lose
    size, kept = min(before.size, _COMPARED_BYTES), objects.path(store, before.content)
    try:
        return all(objects.part(kept, at, size) == objects.part(path, at, size) for at in {0, before.size - size})
    except OSError:
        return False
