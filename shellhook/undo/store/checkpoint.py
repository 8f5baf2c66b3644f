"""A workspace as it was last seen, folder by folder. A warm process reads only the folders that others have changed.

A workspace is known by its folder's inode, so it keeps its checkpoint and its journal when the folder is renamed.
"""

from __future__ import annotations

import json
import marshal
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from shellhook.core.paths import is_within
from shellhook.system.files import birth_time
from shellhook.undo.node import Node, mark
from shellhook.undo.store import AT_OR_BELOW, Store, below

TOP = ""  # stands above the folders that are walked
RETRIED = ("later", "busy", "no space", "store full")  # the gaps that the next scan tries to close
_MARSHAL_VERSION = 4


class Folder(NamedTuple):
    mark: int
    digest: int  # of its names' marks; 0 if they must be looked at closely
    names: str  # joined by NUL
    nodes: bytes  # empty if the folder is not listed yet
    held: int  # the bytes that its files take in the store
    changed: int  # when it last changed. If it is not listed: when it came, or 0 if it was there before any checkpoint.

    @classmethod
    def listed(cls, mark: int, nodes: Mapping[str, Node], changed: int) -> Folder:
        is_settled = all(node.mark and node.gap not in RETRIED for node in nodes.values())
        digest = hash(tuple(node.mark for node in nodes.values())) if is_settled else 0
        packed = marshal.dumps([node.fields() for node in nodes.values()], _MARSHAL_VERSION)
        held = sum(node.size for node in nodes.values() if node.is_stored)
        return cls(mark, digest, "\0".join(nodes), packed, held, changed)

    @classmethod
    def unlisted(cls, came: int) -> Folder:
        return cls(0, 0, "", b"", 0, came)

    def unpack(self) -> dict[str, Node]:
        if not self.names:
            return {}
        return dict(zip(self.names.split("\0"), [Node(*each) for each in marshal.loads(self.nodes)], strict=True))


@dataclass
class Notes:
    """What is known of a checkpoint as a whole."""

    stamp: str = ""  # of the settings that it was taken under; empty until every folder has been listed
    scanned: int = 0  # the moment since which every folder has been looked at
    skew: int = 0  # the store's, at that moment
    crowded_out: int = 0  # the bytes of new small files for which the project's cap had no room
    is_announced: bool = False  # its size has been told
    doubted: list[str] = field(default_factory=list)  # git folders that may no longer have what it counts on
    links: dict[str, str] = field(default_factory=dict)  # its links to folders outside -> those folders
    linked: dict[str, bool] = field(default_factory=dict)  # those folders -> whether they are small enough to cover

    @property
    def uncovered_links(self) -> list[str]:
        return [link for link, target in self.links.items() if self.linked.get(target) is False]


class Checkpoint:
    def __init__(self, store: Store, number: int) -> None:
        self.store = store
        self.number = number
        self.folders: dict[str, Folder] = {}
        self.notes = Notes()
        self.git_folders: set[str] = set()
        self.seen: dict[str, int] = {}  # when this process last looked at each folder
        self._versions: dict[int, str] = {}

    def load(self) -> Checkpoint:
        store = self.store
        versions = {
            version for (version,) in store.query("SELECT version FROM folders WHERE workspace = ?", self.number)
        }
        for version in self._versions.keys() - versions:
            path = self._versions.pop(version)
            self.folders.pop(path, None)
            self.seen.pop(path, None)
        if unread := versions - self._versions.keys():
            columns = "version, path, mark, digest, names, nodes, held, changed"
            rows = store.query(
                f"SELECT {columns} FROM folders WHERE version >= ? AND +workspace = ?", min(unread), self.number
            )
            for version, name, its_mark, digest, names, nodes, held, changed in rows:
                path = self._versions[version] = os.fsdecode(name)
                self.folders[path] = Folder(int(its_mark), digest, os.fsdecode(names), nodes, held, changed)
        self.notes = notes_of(store, self.number)
        rows = store.query("SELECT path FROM git_folders WHERE workspace = ?", self.number)
        self.git_folders = {os.fsdecode(path) for (path,) in rows}
        return self

    def save(self, changed: Mapping[str, Folder | None]) -> None:
        """Write the notes and these folders; None removes one. Load the checkpoint anew if the transaction fails."""
        store = self.store
        with store.transaction():
            if changed:
                self._versions = {version: path for version, path in self._versions.items() if path not in changed}
            for path, folder in changed.items():
                key = (self.number, os.fsencode(path))
                old, new = _stored(self.folders.get(path)), _stored(folder)
                dropping = "DELETE FROM held WHERE workspace = ? AND folder = ? AND content = ?"
                store.database.executemany(dropping, [(*key, content) for content in old - new])
                store.insert("held", [(*key, content) for content in new - old])
                if folder is None:
                    store.query("DELETE FROM folders WHERE workspace = ? AND path = ?", *key)
                    self.folders.pop(path, None)
                    self.seen.pop(path, None)
                else:
                    facts = str(folder.mark), folder.digest, folder.held, folder.changed, os.fsencode(folder.names)
                    store.insert("folders", [(None, *key, *facts, folder.nodes)])
                    self._versions[store.one("SELECT last_insert_rowid()")] = path
                    self.folders[path] = folder
            store.query("UPDATE workspaces SET notes = ? WHERE number = ?", json.dumps(vars(self.notes)), self.number)

    def nodes(self, path: str) -> dict[str, Node]:
        """Return a folder's nodes by name. One that is not listed has none."""
        return self.folders[path].unpack() if path in self.folders else {}

    def all_nodes(self) -> Iterator[tuple[str, Node]]:
        for path in list(self.folders):
            yield from ((f"{path}/{name}", node) for name, node in self.nodes(path).items())

    def replace_nodes(self, nodes: Mapping[str, Node]) -> None:
        changed: dict[str, dict[str, Node]] = {}
        for path, node in nodes.items():
            folder, _, name = path.rpartition("/")
            if folder not in changed:
                changed[folder] = self.nodes(folder)
            changed[folder][name] = node
        self.save(
            {
                path: Folder.listed(self.folders[path].mark, own, self.folders[path].changed)
                for path, own in changed.items()
            }
        )

    @property
    def held(self) -> int:
        return sum(folder.held for folder in self.folders.values())

    def refs(self, git_folder: str) -> dict[str, str]:
        found = self.store.one(
            "SELECT refs FROM git_folders WHERE workspace = ? AND path = ?", self.number, os.fsencode(git_folder)
        )
        return dict(json.loads(found or "{}"))

    def save_refs(self, git_folder: str, refs: Mapping[str, str] | None) -> None:
        """None says that the folder is gone."""
        key = (self.number, os.fsencode(git_folder))
        if refs is None:
            self.store.query("DELETE FROM git_folders WHERE workspace = ? AND path = ?", *key)
            self.git_folders.discard(git_folder)
        else:
            self.store.insert("git_folders", [(*key, json.dumps(refs))])


def _stored(folder: Folder | None) -> set[str]:
    return {node.content for node in folder.unpack().values() if node.is_stored} if folder else set()


def notes_of(store: Store, number: int) -> Notes:
    return Notes(**json.loads(store.one("SELECT notes FROM workspaces WHERE number = ?", number) or "{}"))


def drop(store: Store, number: int) -> None:
    """Forget a checkpoint. The workspace's journal stays."""
    with store.transaction():
        for table in ("folders", "held", "git_folders"):
            store.query(f"DELETE FROM {table} WHERE workspace = ?", number)
        notes = Notes(is_announced=notes_of(store, number).is_announced)
        store.query("UPDATE workspaces SET notes = ? WHERE number = ?", json.dumps(vars(notes)), number)


def number_at(store: Store, root: str) -> int | None:
    number: int | None = store.one("SELECT number FROM workspaces WHERE root = ?", os.fsencode(root))
    return number


def _identity(root: str) -> tuple[str, int]:
    status = os.lstat(root)
    return str(status.st_ino), birth_time(root, status)


def identify(store: Store, root: str) -> int | None:
    """Return the number of the workspace that is in this folder now, or None if it is new. Follows a rename."""
    inode, born = _identity(root)
    row = store.query("SELECT number, inode, born FROM workspaces WHERE root = ?", os.fsencode(root)).fetchall()
    if row and (row[0][1:] == (inode, born) or not born):
        return int(row[0][0])
    with store.transaction():
        moved = store.query(
            "SELECT number, root FROM workspaces WHERE inode = ? AND born = ? AND born", inode, born
        ).fetchall()
        if moved and _is_at(os.fsdecode(moved[0][1]), inode, born):
            moved = []  # a bind mount shows one folder in two places
        number = number_at(store, root)
        if number is not None and not moved and (not row or not row[0][2] or _has_its_files(store, number, root)):
            adopt(store, root)
            return number
        if number is not None:
            _relocate(store, number, root, f"{root} (earlier project {number})")
        for number, old_root in moved[:1]:
            _relocate(store, number, os.fsdecode(old_root), root)
            return int(number)
    return None


def _is_at(root: str, inode: str, born: int) -> bool:
    return os.path.lexists(root) and _identity(root) == (inode, born)


def _has_its_files(store: Store, number: int, root: str) -> bool:
    """An overlay file system gives a folder a new inode at the first write in it. What is in it stays untouched."""
    for name, node in Checkpoint(store, number).load().nodes(root).items():
        if os.path.lexists(path := f"{root}/{name}") and (node.mark, node.inode) == (
            mark(found := os.lstat(path)),
            found.st_ino,
        ):
            return True
    return False


def adopt(store: Store, root: str) -> None:
    """Say that the folder which is at this path now is the known workspace, as after an undo has made it again."""
    store.query("UPDATE workspaces SET inode = ?, born = ? WHERE root = ?", *_identity(root), os.fsencode(root))


def register(store: Store, root: str, is_of_agent: bool = False) -> int:
    """Return the workspace's number, and note that it is in use."""
    with store.transaction():
        number = identify(store, root)
        if number is None:
            store.insert("workspaces", [(None, os.fsencode(root), *_identity(root), 0, 0, "", "{}")])
            number = int(store.one("SELECT last_insert_rowid()"))
        for column in ("used", "used_by_agent") if is_of_agent else ("used",):
            store.query(f"UPDATE workspaces SET {column} = ? WHERE number = ?", store.now(), number)
    return number


def find_renamed(store: Store, root: str) -> None:
    """Look for a workspace that is no longer at its root among the folders beside it."""
    inode, parent = store.one("SELECT inode FROM workspaces WHERE root = ?", os.fsencode(root)), os.path.dirname(root)
    if inode and os.path.isdir(parent):
        with os.scandir(parent) as found:
            for path in [each.path for each in found if str(each.inode()) == inode]:
                identify(store, path)


def _relocate(store: Store, number: int, old: str, new: str) -> None:
    """Give the paths in a workspace's checkpoint and journal another root."""

    def moved(path: str) -> str:
        return new + path[len(old) :] if is_within(path, old) else path

    checkpoint = Checkpoint(store, number).load()
    changed: dict[str, Folder | None] = dict.fromkeys(checkpoint.folders)
    for path, folder in checkpoint.folders.items():
        nodes = {moved("/" + name)[1:] if path == TOP else name: node for name, node in folder.unpack().items()}
        for node in nodes.values():
            node.git = moved(node.git)
        changed[moved(path)] = Folder.listed(folder.mark, nodes, folder.changed) if folder.nodes else folder
    checkpoint.notes.links = {moved(link): target for link, target in checkpoint.notes.links.items()}
    checkpoint.save(changed)

    store.database.create_function("moved", 1, lambda path: os.fsencode(moved(os.fsdecode(path))))
    store.query("UPDATE workspaces SET root = moved(root) WHERE number = ?", number)
    store.query("UPDATE git_folders SET path = moved(path) WHERE workspace = ?", number)
    store.query("UPDATE wanted_blobs SET git_folder = moved(git_folder)")
    store.query("UPDATE messages SET cwd = moved(cwd)")
    # What a line did to the root itself, such as renaming or deleting it, stays true of the old path.
    of_root = store.query(
        "SELECT DISTINCT batch, earliest, latest FROM changes WHERE path = ? AND (before IS NULL OR after IS NULL)",
        os.fsencode(old),
    ).fetchall()
    own = (
        f"SELECT number FROM batches WHERE workspace = ? AND number NOT IN ({','.join(str(row[0]) for row in of_root)})"
    )
    store.query(
        f"UPDATE changes SET path = moved(path), unit = moved(unit) WHERE {AT_OR_BELOW} AND batch IN ({own})",
        *below(old),
        number,
    )
    store.query(f"UPDATE batches SET root = moved(root), holder = moved(holder) WHERE number IN ({own})", number)
    for line, began, until, facts, names in store.query(
        "SELECT number, began, until, facts, names FROM lines WHERE workspace = ?", number
    ).fetchall():
        if any(began <= latest and earliest <= until for _, earliest, latest in of_root):
            continue
        fields = json.loads(facts)
        fields |= {name: moved(fields[name]) for name in ("root", "cwd", "watched_in")}
        fields |= {
            name: list(map(moved, fields[name]))
            for name in ("walked", "projects", "uncovered", "unwatched", "unentered")
        }
        named = {moved(path): naming for path, naming in json.loads(names).items()}
        store.query(
            "UPDATE lines SET facts = ?, names = ? WHERE number = ?", json.dumps(fields), json.dumps(named), line
        )
