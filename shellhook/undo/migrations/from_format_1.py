"""Converts format 1. Each entry was a folder, `TIME-ID-ACTOR-BYTES`, with `entry.json` and the copies."""

import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from shellhook.core.errors import UserError
from shellhook.core.paths import common_folder
from shellhook.git.running import GitError
from shellhook.undo.journal_records import LineInfo
from shellhook.undo.migrations import from_format_1_git, importing
from shellhook.undo.node import Node, Versions, node_at
from shellhook.undo.store import Store
from shellhook.undo.store.copies import Copies


def convert_entries(store: Store, folders: list[str]) -> Iterator[str]:
    """Convert the entries' folders, the newest first. Yield for each what is wrong with it, or an empty string."""
    copies = Copies(store)
    converter = from_format_1_git.Converter(store, copies)
    for folder in reversed(folders):
        moment, identifier, *_ = os.path.basename(folder).split("-")
        try:
            _convert(store, copies, converter, folder, identifier, int(moment))
        except (OSError, ValueError, LookupError, TypeError, UserError) as error:
            yield importing.damage_message(identifier, folder, error)
        else:
            discarded = store.work_path()
            os.rename(folder, discarded)  # so that a kill cannot leave half an entry
            shutil.rmtree(discarded)
            yield ""
    for name in (name for name in store.names_in("") if name.startswith("work-")):
        shutil.rmtree(f"{store.root}/{name}", ignore_errors=True)


def _convert(
    store: Store, copies: Copies, converter: from_format_1_git.Converter, folder: str, identifier: str, moment: int
) -> None:
    """Copy one entry's files into the store, and add the entry to the journal."""
    old = json.loads(Path(folder, "entry.json").read_bytes())
    info = LineInfo(identifier, old["actor"], old["cwd"], old["cwd"], old["source"], old["session"], "", old["command"])
    info.moment = moment
    info.time = moment
    info.is_format_1 = True
    is_undone = os.path.exists(folder + "/undone")
    changes: dict[str, Versions] = {}
    for path in old["appearing"]:
        changes[path] = (None, None)
    for record in old["records"]:
        if before := _node(copies, folder, record):
            # A file that the command might not have chosen comes back only if it is missing.
            changes[record["path"]] = (before, before if record.get("if_missing") else None)
    for source, destination, moved in old["moves"]:
        _add_move(changes, source, destination, moved)
    for state in old["git"]:
        with suppress(GitError):  # the repository is gone
            changes.update(converter.changes(folder, state, is_undone))
    info.watched_in = common_folder(changes) if changes else ""
    with store.transaction(durable=True):
        copies.save()
        if not importing.is_imported(store, info):
            marks = ["hurried"] if old["partial"] else []
            importing.add_line(store, info, moment, marks, reverts=[identifier] if is_undone else [])
            importing.add_changes(store, info, moment, changes, marks=[], named=None, hidden={})


def _node(copies: Copies, folder: str, record: dict[str, Any]) -> Node | None:
    """Return what a record says was at its path before the line, and put its copy into the store.

    A record of permissions describes no content, so it gives None if the path is gone or has another type by now.
    """
    facts = [record[name] for name in ("mode", "size", "modified", "inode", "user", "group", "links")]
    node = Node(*facts)
    node.content = record.get("content", "")
    node.git = record.get("repository", "")
    if not node.is_file:
        node.size = 0
    if record["kind"] in ("copy", "hard link"):
        kept = f"{folder}/{node.content}"
        try:
            with suppress(PermissionError):  # a hard link has the file's own mode, which may forbid reading
                if not os.access(kept, os.R_OK):
                    os.chmod(kept, 0o400)
            node.content, node.size = copies.put(kept)
        except FileNotFoundError:
            node.content = ""
            node.gap = "dropped"
    elif record["kind"] == "permissions":
        now = node_at(record["path"])
        if now is None or stat.S_IFMT(now.mode) != stat.S_IFMT(node.mode):
            return None
        now.mode = node.mode
        now.user = node.user
        now.group = node.group
        return now
    return node


def _add_move(changes: dict[str, Versions], source: str, destination: str, moved: dict[str, Any] | None) -> None:
    """Add a move as two changes: the old name goes, and the new one appears."""
    found = _find_moved(source, destination, moved)
    if found is None:
        return
    path, node = found
    node.gap = "later" if node.is_file or node.is_folder else None
    kept = changes.get(source, (None, None))[0]
    changes[source] = (kept if kept and kept.identity == node.identity else node, None)
    changes[path] = (changes.get(path, (None, None))[0], node)


def _find_moved(source: str, destination: str, moved: dict[str, Any] | None) -> tuple[str, Node] | None:
    """Return the path and the node that a moved file has now. `moved` has its inode and time from before the move.

    `destination` is empty if the line computed the new name. The file is then looked for in its old folder.
    """
    folder = os.path.dirname(source)
    if destination:
        places = [destination, f"{destination}/{os.path.basename(source)}"]
    elif os.path.isdir(folder):
        places = [f"{folder}/{name}" for name in os.listdir(folder)]
    else:
        return None
    found = [(path, node) for path in places if path != source and (node := node_at(path))]
    for path, node in found:
        if moved and node.inode == moved["inode"] and (destination or node.modified == moved["modified"]):
            return path, node
    return found[0] if destination and found else None
