"""Joins undo to the lifecycle: a program that the gate cannot read runs under a checkpoint, and answers for it.

Each watched call leaves a record, `holds/PROJECT.ENTRY`. Once its entry has ended the record goes, unless the call
changed what an agent may not. Then it is a hold on all agents' writes, until those files are back or a person accepts
them. A hold keeps its own list of the files, so it outlives the entry, and the project's own files too.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from shellhook import undo
from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.paths import short_path, with_parents
from shellhook.core.records import Records
from shellhook.policy import overreach
from shellhook.system import spellings

FORMAT_VERSION = 1
_MOST_NAMED = 3
_RECORDS = Records("holds")


class Hold:
    def __init__(self, name: str, record: dict[str, Any], paths: list[str]) -> None:
        self.name = name
        self.entry = name.partition(".")[2]
        self.author: str = record.get("author", "")
        self.paths = paths  # that still differ
        self._root: str = record.get("root", "/")

    @property
    def shown(self) -> str:
        names = [short_path(path, self._root) for path in self.paths]
        return ", ".join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED))


def watch(root: str, change: str, entry: str, author: str, scope: dict[str, Any] | None) -> None:
    """The change and its scope are noted now, since the call may alter them."""
    record = {"version": FORMAT_VERSION, "root": root, "change": change, "author": author, "scope": scope}
    _save(f"{undo.key(root)}.{entry}", record)


def names_around(places: Iterable[str]) -> list[str]:
    """The records of the projects that hold any of these paths."""
    names = _names()
    if not names:
        return []
    real = {spellings.real_path(place) for place in set(places) if place}
    keys = set(map(undo.key, {folder for place in real for folder in with_parents(place)}))
    return [name for name in names if name.partition(".")[0] in keys]


def around(places: Iterable[str]) -> list[Hold]:
    """Those that stand on the projects that hold any of these paths. Changes nothing."""
    return [hold for name in names_around(places) if (hold := _examine(name, settles=False))]


def settle(author: str = "") -> list[str]:
    """Call when entries may have ended. Drops the records that are done with, and returns what to tell that agent."""
    try:
        standing = [hold for name in _names() if (hold := _examine(name, settles=True))]
    except OSError:
        return []  # the records stay, and count as they are
    return [
        f"that changed {hold.shown}, which an agent may not. Writes are denied until the person runs"
        f" `shellhook undo {hold.entry}` or `shellhook accept`"
        for hold in standing
        if hold.author == author != ""
    ]


def release(hold: Hold) -> None:
    _RECORDS.remove(hold.name)


def _examine(name: str, settles: bool) -> Hold | None:
    entry = name.partition(".")[2]
    if (content := _RECORDS.read(name)) is None:
        return None  # another process has settled it
    try:
        record = files.parse_json(content)
        if record["version"] != FORMAT_VERSION:
            raise ValueError
        is_new = "before" not in record
        if is_new and overreach.is_running(entry):
            return None
        if is_new:
            record["before"] = overreach.of_entry(entry, record["root"], record["change"], record.get("scope"))
        paths = overreach.still_differing(record["before"], record["root"])
    except FileNotFoundError:
        return None
    except (UserError, overreach.StoreError, ValueError, LookupError, TypeError, AttributeError):
        return Hold(name, {}, [_RECORDS.path(name)])  # nobody can tell what the call did, so a person decides
    if settles and not paths:
        _RECORDS.remove(name)
    elif settles and is_new:
        _save(name, record)
    return Hold(name, record, paths) if paths else None


def _save(name: str, record: dict[str, Any]) -> None:
    _RECORDS.write(name, files.compact_json(record))


def _names() -> list[str]:
    return [name for name in _RECORDS.names() if name.count(".") == 1]
