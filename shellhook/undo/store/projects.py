"""Gives each project a number in the store, and follows it when its folder is renamed.

A project is known by the inode and the birth time of its folder, so it keeps its checkpoint and its journal.
"""

import json
import os
from collections.abc import Callable

from shellhook.core.paths import is_within
from shellhook.system.files import birth_time
from shellhook.undo.node import stat_signature
from shellhook.undo.store import AT_OR_BELOW, Store, at_or_below
from shellhook.undo.store.checkpoint import TOP, Checkpoint, Folder, number_at

# The fields of `LineInfo` that hold a path, and those that hold a list of paths.
_PATH_FIELDS = ("root", "cwd", "watched_in")
_PATH_LIST_FIELDS = ("walked", "projects", "uncovered", "unwatched", "unentered")


def register(store: Store, root: str, is_of_agent: bool = False) -> int:
    """Return the number of the project in this folder, adding it if it is new, and note that it is in use."""
    with store.transaction():
        number = recognise(store, root)
        if number is None:
            store.insert("workspaces", [(None, os.fsencode(root), *_identity(root), 0, 0, "", "{}")])
            number = int(store.one("SELECT last_insert_rowid()"))
        store.query("UPDATE workspaces SET used = ? WHERE number = ?", store.now(), number)
        if is_of_agent:
            store.query("UPDATE workspaces SET used_by_agent = used WHERE number = ?", number)
    return number


def recognise(store: Store, root: str) -> int | None:
    """Return the number of the project that is in this folder now, or None if it is new.

    If the project was recorded under another root, its paths in the store are rewritten.
    """
    identity = inode, born = _identity(root)
    rows = store.rows("SELECT number, inode, born FROM workspaces WHERE root = ?", os.fsencode(root))
    known_number, known_inode, known_born = rows[0] if rows else (0, "", 0)
    if rows and (not born or (known_inode, known_born) == identity):
        return int(known_number)
    with store.transaction():
        moved = store.rows("SELECT number, root FROM workspaces WHERE inode = ? AND born = ? AND born", inode, born)
        moved_number, old_root = (int(moved[0][0]), os.fsdecode(moved[0][1])) if moved else (None, "")
        if old_root and os.path.lexists(old_root) and _identity(old_root) == identity:
            moved_number = None  # a bind mount shows one folder in two places
        number = number_at(store, root)
        if number is not None:
            if moved_number is None and (not known_born or _has_its_files(store, number, root)):
                adopt(store, root)
                return number
            _relocate(store, number, root, f"{root} (earlier project {number})")
        if moved_number is not None:
            _relocate(store, moved_number, old_root, root)
        return moved_number


def adopt(store: Store, root: str) -> None:
    """Take the folder that is at this root now for the known project, as after an undo has made it again."""
    store.query("UPDATE workspaces SET inode = ?, born = ? WHERE root = ?", *_identity(root), os.fsencode(root))


def find_renamed(store: Store, root: str) -> None:
    """Look for a project that is no longer at its root among the folders beside it."""
    inode = store.one("SELECT inode FROM workspaces WHERE root = ?", os.fsencode(root))
    parent = os.path.dirname(root)
    if inode and os.path.isdir(parent):
        with os.scandir(parent) as siblings:
            candidates = [each.path for each in siblings if str(each.inode()) == inode]
        for path in candidates:
            recognise(store, path)


def may_be_known(store: Store, folder: str) -> bool:
    """Return whether some project has this folder's path or inode."""
    statement = "SELECT 1 FROM workspaces WHERE inode = ? OR root = ?"
    return bool(store.one(statement, str(os.stat(folder).st_ino), os.fsencode(folder)))


def _identity(root: str) -> tuple[str, int]:
    status = os.lstat(root)
    return str(status.st_ino), birth_time(root, status)


def _has_its_files(store: Store, number: int, root: str) -> bool:
    """Return whether something in the folder is untouched since the project's checkpoint.

    An overlay file system gives a folder a new inode at the first write in it, and leaves what is in it as it was.
    """
    for name, node in Checkpoint(store, number).load().nodes(root).items():
        if os.path.lexists(path := f"{root}/{name}"):
            status = os.lstat(path)
            if (node.signature, node.inode) == (stat_signature(status), status.st_ino):
                return True
    return False


def _relocate(store: Store, number: int, old_root: str, new_root: str) -> None:
    """Give the paths in a project's checkpoint and journal another root."""

    def moved(path: str) -> str:
        return new_root + path[len(old_root) :] if is_within(path, old_root) else path

    _relocate_checkpoint(Checkpoint(store, number).load(), moved)
    store.database.create_function("moved", 1, lambda path: os.fsencode(moved(os.fsdecode(path))))
    store.query("UPDATE workspaces SET root = moved(root) WHERE number = ?", number)
    store.query("UPDATE git_folders SET path = moved(path) WHERE workspace = ?", number)
    store.query("UPDATE wanted_blobs SET git_folder = moved(git_folder)")
    store.query("UPDATE messages SET cwd = moved(cwd)")

    # What a line did to the root itself, such as renaming or deleting it, stays true of the old path.
    at_root = store.rows(
        "SELECT DISTINCT batch, earliest, latest FROM changes WHERE path = ? AND (before IS NULL OR after IS NULL)",
        os.fsencode(old_root),
    )
    staying = ",".join(str(batch) for batch, _, _ in at_root)
    moving = f"SELECT number FROM batches WHERE workspace = ? AND number NOT IN ({staying})"
    store.query(
        f"UPDATE changes SET path = moved(path), unit = moved(unit) WHERE {AT_OR_BELOW} AND batch IN ({moving})",
        *at_or_below(old_root),
        number,
    )
    store.query(f"UPDATE batches SET root = moved(root), holder = moved(holder) WHERE number IN ({moving})", number)
    for line, start, until in store.rows("SELECT number, began, until FROM lines WHERE workspace = ?", number):
        if not any(start <= latest and earliest <= until for _, earliest, latest in at_root):
            _relocate_line(store, line, moved)


def _relocate_checkpoint(checkpoint: Checkpoint, moved: Callable[[str], str]) -> None:
    changed: dict[str, Folder | None] = dict.fromkeys(checkpoint.folders)
    for path, folder in checkpoint.folders.items():
        nodes = folder.unpack()
        if path == TOP:
            nodes = {moved("/" + name)[1:]: node for name, node in nodes.items()}
        for node in nodes.values():
            node.git = moved(node.git)
        changed[moved(path)] = Folder.listed(folder.signature, nodes, folder.changed_at) if folder.is_listed else folder
    checkpoint.notes.links = {moved(link): target for link, target in checkpoint.notes.links.items()}
    checkpoint.save(changed)


def _relocate_line(store: Store, line: int, moved: Callable[[str], str]) -> None:
    info, actions = map(json.loads, store.rows("SELECT facts, names FROM lines WHERE number = ?", line)[0])
    info |= {name: moved(info[name]) for name in _PATH_FIELDS}
    info |= {name: list(map(moved, info[name])) for name in _PATH_LIST_FIELDS}
    actions = {moved(path): action for path, action in actions.items()}
    store.query("UPDATE lines SET facts = ?, names = ? WHERE number = ?", json.dumps(info), json.dumps(actions), line)
