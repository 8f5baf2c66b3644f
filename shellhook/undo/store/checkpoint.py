"""A checkpoint: a project as it was last seen, stored folder by folder.

Each write gives a folder's row a new version number, so a warm process reads only the folders that others have changed.
"""

import json
import marshal
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from shellhook.undo.node import Node
from shellhook.undo.store import Store

TOP = ""  # a made-up folder whose names are the paths of the folders that are walked, less their first slash
RETRIED_GAPS = ("later", "busy", "no space", "store full")  # the next scan tries again to copy these files
_MARSHAL_VERSION = 4


class Folder(NamedTuple):
    """One folder of a checkpoint. Its nodes stay packed, since most scans never need them."""

    signature: int  # the folder's own stat signature, which changes when a name comes or goes
    digest: int  # a hash of its nodes' signatures; 0 if the next scan must look at each node
    names: str  # joined by NUL
    nodes: bytes  # empty if the folder has not been listed yet
    stored_bytes: int  # what the copies of its files take
    changed_at: int  # a wall-clock time; see `unlisted` for a folder that has not been listed

    @classmethod
    def listed(cls, signature: int, nodes: Mapping[str, Node], changed_at: int) -> Self:
        is_settled = all(node.signature and node.gap not in RETRIED_GAPS for node in nodes.values())
        digest = hash(tuple(node.signature for node in nodes.values())) if is_settled else 0
        packed = marshal.dumps([node.fields() for node in nodes.values()], _MARSHAL_VERSION)
        stored_bytes = sum(node.size for node in nodes.values() if node.is_stored)
        return cls(signature, digest, "\0".join(nodes), packed, stored_bytes, changed_at)

    @classmethod
    def unlisted(cls, appeared_at: int) -> Self:
        """Return a folder that is still to be listed. `appeared_at` is 0 if it was there before any checkpoint."""
        return cls(0, 0, "", b"", 0, appeared_at)

    @property
    def is_listed(self) -> bool:
        return bool(self.nodes)

    @property
    def name_count(self) -> int:
        return self.names.count("\0") + 1 if self.names else 0

    def name_list(self) -> list[str]:
        return self.names.split("\0") if self.names else []

    def unpack(self) -> dict[str, Node]:
        return unpack_nodes(self.names, self.nodes)


@dataclass(eq=False, repr=False)
class CheckpointNotes:
    """What is known of a checkpoint as a whole. The names of the fields are stored."""

    stamp: str = ""  # the `Exclusions.stamp` that it was taken under; empty until every folder has been listed
    scanned: int = 0  # every folder has been looked at since this moment
    skew: int = 0  # the `Store.skew` at that moment
    crowded_out: int = 0  # the bytes of new small files for which the project's cap had no room
    is_announced: bool = False  # the person has been told its size
    doubted: list[str] = field(default_factory=list)  # git folders that may have lost contents which it relies on
    links: dict[str, str] = field(default_factory=dict)  # the project's links to folders outside -> those folders
    linked: dict[str, bool] = field(default_factory=dict)  # those folders -> whether they are small enough to cover

    @property
    def uncovered_links(self) -> list[str]:
        return [link for link, target in self.links.items() if self.linked.get(target) is False]


class Checkpoint:
    """The checkpoint of the project with this number. It is empty until `load` is called."""

    def __init__(self, store: Store, number: int) -> None:
        self.store = store
        self.number = number
        self.folders: dict[str, Folder] = {}
        self.notes = CheckpointNotes()
        self.git_folders: set[str] = set()
        self.seen: dict[str, int] = {}  # the moment at which this process last looked at each folder
        self._path_by_version: dict[int, str] = {}

    def load(self) -> Self:
        """Bring this object up to date with the store."""
        store = self.store
        versions = set(store.column("SELECT version FROM folders WHERE workspace = ?", self.number))
        for version in self._path_by_version.keys() - versions:
            self._forget(self._path_by_version.pop(version))
        if unread := versions - self._path_by_version.keys():
            rows = store.query(
                "SELECT version, path, mark, digest, names, nodes, held, changed FROM folders"
                " WHERE version >= ? AND +workspace = ?",  # the + makes SQLite search by the version
                min(unread),
                self.number,
            )
            for version, raw_path, signature, digest, names, nodes, stored_bytes, changed_at in rows:
                path = self._path_by_version[version] = os.fsdecode(raw_path)
                self.folders[path] = Folder(int(signature), digest, os.fsdecode(names), nodes, stored_bytes, changed_at)
        self.notes = notes_of(store, self.number)
        git_folders = store.column("SELECT path FROM git_folders WHERE workspace = ?", self.number)
        self.git_folders = set(map(os.fsdecode, git_folders))
        return self

    def save(self, changed: Mapping[str, Folder | None]) -> None:
        """Write the notes and these folders; None removes one. If the transaction fails, discard this object."""
        with self.store.transaction():
            if changed:
                known = self._path_by_version.items()
                self._path_by_version = {version: path for version, path in known if path not in changed}
            for path, folder in changed.items():
                self._save_folder(path, folder)
            _save_notes(self.store, self.number, self.notes)

    def nodes(self, path: str) -> dict[str, Node]:
        """Return a folder's nodes by name. A folder that is not listed has none."""
        return self.folders[path].unpack() if path in self.folders else {}

    def all_nodes(self) -> Iterator[tuple[str, Node]]:
        """Yield every node with its path."""
        for path in list(self.folders):
            for name, node in self.nodes(path).items():
                yield f"{path}/{name}", node

    def replace_nodes(self, nodes: Mapping[str, Node]) -> None:
        """Save other nodes at some paths."""
        by_folder: dict[str, dict[str, Node]] = {}
        for path, node in nodes.items():
            folder, _, name = path.rpartition("/")
            if folder not in by_folder:
                by_folder[folder] = self.nodes(folder)
            by_folder[folder][name] = node
        changed = {}
        for path, inside in by_folder.items():
            old = self.folders[path]
            changed[path] = Folder.listed(old.signature, inside, old.changed_at)
        self.save(changed)

    @property
    def stored_bytes(self) -> int:
        return sum([folder.stored_bytes for folder in self.folders.values()])

    def refs(self, git_folder: str) -> dict[str, str]:
        statement = "SELECT refs FROM git_folders WHERE workspace = ? AND path = ?"
        return dict(json.loads(self.store.one(statement, self.number, os.fsencode(git_folder)) or "{}"))

    def save_refs(self, git_folder: str, refs: Mapping[str, str]) -> None:
        self.store.insert("git_folders", [(self.number, os.fsencode(git_folder), json.dumps(refs))])

    def forget_git_folder(self, path: str) -> None:
        self.store.query("DELETE FROM git_folders WHERE workspace = ? AND path = ?", self.number, os.fsencode(path))
        self.git_folders.discard(path)

    def _save_folder(self, path: str, folder: Folder | None) -> None:
        store = self.store
        key = (self.number, os.fsencode(path))
        # The table `held` lists the copies that checkpoints rely on, so that upkeep need not unpack any folder.
        old, new = _stored_contents(self.folders.get(path)), _stored_contents(folder)
        releasing = "DELETE FROM held WHERE workspace = ? AND folder = ? AND content = ?"
        store.database.executemany(releasing, [(*key, content) for content in old - new])
        store.insert("held", [(*key, content) for content in new - old])
        if folder is None:
            store.query("DELETE FROM folders WHERE workspace = ? AND path = ?", *key)
            self._forget(path)
            return
        summary = (str(folder.signature), folder.digest, folder.stored_bytes, folder.changed_at)
        store.insert("folders", [(None, *key, *summary, os.fsencode(folder.names), folder.nodes)])
        self._path_by_version[store.one("SELECT last_insert_rowid()")] = path
        self.folders[path] = folder

    def _forget(self, path: str) -> None:
        self.folders.pop(path, None)
        self.seen.pop(path, None)


def number_at(store: Store, root: str) -> int | None:
    """Return the number of the project that the store has at this root, without looking at the disk."""
    number: int | None = store.one("SELECT number FROM workspaces WHERE root = ?", os.fsencode(root))
    return number


def notes_of(store: Store, number: int) -> CheckpointNotes:
    return CheckpointNotes(**json.loads(store.one("SELECT notes FROM workspaces WHERE number = ?", number) or "{}"))


def drop(store: Store, number: int) -> None:
    """Forget a project's checkpoint. Its journal stays."""
    with store.transaction():
        for table in ("folders", "held", "git_folders"):
            store.query(f"DELETE FROM {table} WHERE workspace = ?", number)
        _save_notes(store, number, CheckpointNotes(is_announced=notes_of(store, number).is_announced))


def unpack_nodes(names: str, packed: bytes) -> dict[str, Node]:
    """Return the nodes by name, from the `names` and `nodes` of a `Folder`."""
    if not names:
        return {}
    return dict(zip(names.split("\0"), [Node(*fields) for fields in marshal.loads(packed)], strict=True))


def _save_notes(store: Store, number: int, notes: CheckpointNotes) -> None:
    store.query("UPDATE workspaces SET notes = ? WHERE number = ?", json.dumps(vars(notes)), number)


def _stored_contents(folder: Folder | None) -> set[str]:
    return {node.content for node in folder.unpack().values() if node.is_stored} if folder else set()
