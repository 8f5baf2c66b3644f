"""One line or tool call, with what it changed. Its file has lines of JSON: who and when, the changes, and notes."""

from __future__ import annotations

import os

from shellhook import undo
from shellhook.core import jsonlite
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.undo.node import Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Literal

    from shellhook.undo.store import Store

    Author = Literal["human", "agent", "other"]  # other: whatever changed files between two entries
    Mark = Literal[
        "long",  # it ran long enough for others to have worked meanwhile
        "background",  # what went while a line's job was still running
        "left running",  # an agent's call whose job went on
        "overlapped",
        "end unseen",
        "maybe later",  # a name went, and its folder has been changed since the end
        "hurried",  # it began before the checkpoint was up to date
        "beyond",  # it did something that no checkpoint sees
        "released",  # from format 1, which did not note what a line left behind
    ]

Versions = tuple[Node | None, Node | None]  # before and after


def is_taken(versions: Versions) -> bool:
    """Whether something was deleted or emptied."""
    before, after = versions
    return before is not None and (after is None or (after.is_file and not after.size))


def new_id() -> str:
    return os.urandom(4).hex()[:7]


class Notes:
    """What else is known of an entry's files."""

    def __init__(self) -> None:
        self.hidden: dict[str, Node] = {}  # what was in the folders that it made unreadable; nobody saw what is left
        self.foreseen: set[str] = set()  # the changed paths that the gate knew it would act on

    def fields(self) -> dict[str, Any]:
        hidden = {path: node.fields() for path, node in self.hidden.items()}
        return {"hidden": hidden, "foreseen": sorted(self.foreseen)}

    def add(self, fields: Mapping[str, Any]) -> None:
        self.hidden |= {path: Node(node) for path, node in fields.get("hidden", {}).items()}
        self.foreseen.update(fields.get("foreseen", ()))


class Entry:
    def __init__(self, identifier: str, actor: Author, root: str, start: int) -> None:
        self.id = identifier
        self.actor = actor
        self.root = root  # its workspace
        self.start = start
        self.end = 0
        self.source = ""  # shell, ask, cli, undo, redo, or the host
        self.session = ""  # one shell, or one conversation
        self.turn = ""
        self.cwd = root
        self.command = ""
        self.is_walked = False  # the whole workspace was watched
        self.marks: list[Mark] = []
        self.reverts: list[str] = []  # for an undo or a redo: the entries that it took back whole
        self.holder = ""  # the deepest folder that holds every change
        self._changes: dict[str, Versions] | None = {}
        self._notes = Notes()
        self._files: list[str] = []  # a line that ran in several workspaces has one for each

    def mark(self, mark: Mark) -> None:
        if mark not in self.marks:
            self.marks.append(mark)

    @property
    def did_more(self) -> bool:
        """Whether it may have changed things that are in no entry of its own."""
        return "beyond" in self.marks or "left running" in self.marks

    @property
    def changes(self) -> dict[str, Versions]:
        """By path. Read on first use; raises UserError if a file is damaged."""
        return self._read() if self._changes is None else self._changes

    @property
    def notes(self) -> Notes:
        if self._changes is None:
            self._read()
        return self._notes

    def _read(self) -> dict[str, Versions]:
        changes: dict[str, Versions] = {}
        for path in self._files:
            try:
                with open(path, encoding="ascii") as file:
                    _, versions, *notes = file
                changes |= versions_from(jsonlite.loads(versions))
                for each in notes:
                    self._notes.add(jsonlite.loads(each))
            except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
                raise damaged(self.id, path, error) from None
        self._changes = changes
        return changes

    @property
    def files(self) -> list[str]:
        return self._files

    def heading(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    @classmethod
    def from_heading(cls, fields: Mapping[str, Any], changes: dict[str, Versions] | None, file: str = "") -> Entry:
        entry = cls("", "other", "", 0)
        vars(entry).update({name: fields[name] for name in entry.heading()})
        entry._changes, entry._files = changes, [file] * bool(file)
        return entry

    def join(self, part: Entry) -> None:
        self._files += part._files
        self.marks += [mark for mark in part.marks if mark not in self.marks]
        if part.holder and self.holder:
            self.holder = os.path.commonpath([self.holder, part.holder])
        self.holder = self.holder or part.holder

    def save(self, store: Store) -> None:
        from shellhook.core.paths import common_folder

        self.holder = common_folder(self.changes) if self.changes else ""
        name = f"entries/{self.start:020}.{self.id}.{undo.key(self.root)}.{undo.key(self.session)}"
        parts = self.heading(), versions_to(self.changes), self.notes.fields()
        store.write(name, "".join(jsonlite.dumps(part) + "\n" for part in parts).encode())


def read(path: str) -> Entry:
    try:
        with open(path, encoding="ascii") as file:
            return Entry.from_heading(jsonlite.loads(file.readline()), None, path)
    except (ValueError, LookupError, TypeError, IsADirectoryError, PermissionError) as error:
        raise damaged([*os.path.basename(path).split("."), "?"][1], path, error) from None


def damaged(identifier: str, path: str, reason: Exception) -> UserError:
    return UserError(
        tr("undo entry {id} is damaged ({reason}); it is in {path}", id=identifier, reason=reason, path=path)
    )


def versions_to(changes: Mapping[str, Versions]) -> dict[str, Any]:
    return {path: [node and node.fields() for node in versions] for path, versions in changes.items()}


def versions_from(fields: Mapping[str, Any]) -> dict[str, Versions]:
    return {path: (before and Node(before), after and Node(after)) for path, (before, after) in fields.items()}
