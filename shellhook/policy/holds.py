"""Stops agents' writes in a lifecycle project after a program has changed files there that an agent may not.

The gate cannot tell in advance what an unknown program writes, so it runs under undo's checkpoint. Each such call
leaves a record, `holds/PROJECT.ENTRY`. Once the call has ended, the record is dropped if it changed nothing forbidden.
Otherwise the record becomes a hold, which lasts until those files are back or a person accepts them. A hold keeps its
own list of the files, so it outlives the undo entry, and the project's own files too.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from shellhook import undo
from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.paths import short_path, with_parents
from shellhook.core.records import Records
from shellhook.policy import overreach
from shellhook.system import spellings

_FORMAT_VERSION = 1
_MOST_NAMED = 3
_RECORDS = Records("holds")


class Hold(NamedTuple):
    """The forbidden changes of one call, which have been neither undone nor accepted."""

    name: str  # of its record
    paths: list[str]  # the files that still differ
    root: str = "/"
    author: str = ""

    @property
    def entry(self) -> str:
        """Return the id of the call's undo entry."""
        return self.name.partition(".")[2]

    @property
    def shown(self) -> str:
        """Return the first few paths, for a message."""
        names = ", ".join(short_path(path, self.root) for path in self.paths[:_MOST_NAMED])
        return names + ", …" if len(self.paths) > _MOST_NAMED else names


def watch(root: str, change: str, entry: str, author: str, scope: dict[str, Any] | None) -> None:
    """Start a record for a call. The active change and its scope are saved now, since the call may alter them."""
    record = {"version": _FORMAT_VERSION, "root": root, "change": change, "author": author, "scope": scope}
    _RECORDS.write(f"{undo.key(root)}.{entry}", files.compact_json(record))


def record_names(paths: Iterable[str]) -> list[str]:
    """Return the names of the records for the projects that contain any of these paths."""
    names = _all_names()
    if not names:
        return []
    real_paths = {spellings.real_path(path) for path in set(paths) if path}
    keys = set(map(undo.key, {folder for path in real_paths for folder in with_parents(path)}))
    return [name for name in names if name.partition(".")[0] in keys]


def find(paths: Iterable[str]) -> list[Hold]:
    """Return the holds on the projects that contain any of these paths. No record is changed."""
    return [hold for name in record_names(paths) if (hold := _examine(name, update=False))]


def settle(author: str = "") -> list[str]:
    """Update every record whose call has ended, and return what to tell this author about the holds that it caused."""
    try:
        holds = [hold for name in _all_names() if (hold := _examine(name, update=True))]
    except OSError:
        return []  # the records stay as they are, and still count
    return [
        f"that changed {hold.shown}, which an agent may not. Writes are denied until the person runs"
        f" `shellhook undo {hold.entry}` or `shellhook accept`"
        for hold in holds
        if author and hold.author == author
    ]


def release(hold: Hold) -> None:
    _RECORDS.remove(hold.name)


def _all_names() -> list[str]:
    return [name for name in _RECORDS.names() if name.count(".") == 1]


def _examine(name: str, update: bool) -> Hold | None:
    """Return the hold that a record stands for, if any. With `update`, also save the result, or drop the record."""
    entry = name.partition(".")[2]
    content = _RECORDS.read(name)
    if content is None:
        return None  # another process has dropped it
    try:
        record = files.parse_json(content)
        if record["version"] != _FORMAT_VERSION:
            raise ValueError
        is_new = "before" not in record
        if is_new and overreach.is_running(entry):
            return None
        if is_new:
            record["before"] = overreach.forbidden_changes(entry, record["root"], record["change"], record.get("scope"))
        paths = overreach.still_differing(record["before"], record["root"])
    except FileNotFoundError:
        return None
    except (UserError, overreach.StoreError, ValueError, LookupError, TypeError, AttributeError):
        return Hold(name, [_RECORDS.path(name)])  # nobody can tell what the call did, so a person decides
    if update and not paths:
        _RECORDS.remove(name)
    elif update and is_new:
        _RECORDS.write(name, files.compact_json(record))
    return Hold(name, paths, record["root"], record.get("author", "")) if paths else None
