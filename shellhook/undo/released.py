"""Turns the entries of format 1 into today's. Each was a folder, `TIME-ID-ACTOR-BYTES`, with `entry.json` and copies.

That takes as long as reading the copies, so it waits until somebody asks for the entries.
"""

from __future__ import annotations

import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from shellhook.core.errors import UserError
from shellhook.git.running import GitError
from shellhook.undo import entry as entries
from shellhook.undo import objects, released_git
from shellhook.undo.entry import Entry
from shellhook.undo.looking import node_at
from shellhook.undo.node import Node
from shellhook.undo.store import Store

_WAIT_SECONDS = 60


def _slots(store: Store) -> Iterator[tuple[str, list[str]]]:
    for name in store.names(""):
        parts = name.split("-")
        if len(parts) == 4 and parts[0].isdecimal() and parts[3].isdecimal():
            yield f"{store.root}/{name}", parts


def size(store: Store) -> int:
    return sum(int(parts[3]) for _, parts in _slots(store))


def expire(store: Store, oldest: float) -> None:
    doomed = [folder for folder, parts in _slots(store) if int(parts[0]) / 1e9 < oldest]
    for folder in (*doomed, *(f"{store.root}/{name}" for name in store.names("") if name.startswith("work-"))):
        shutil.rmtree(folder, ignore_errors=True)


def migrate(store: Store) -> list[str]:
    """Returns what is wrong with those that stay as they are. A folder goes only once its entry is saved."""
    problems = []
    if next(_slots(store), None):
        with store.prepare().alone(_WAIT_SECONDS):
            converter = released_git.Converter(store)
            for folder, (moment, identifier, *_) in reversed(list(_slots(store))):
                try:
                    _convert(store, converter, folder, identifier, int(moment))
                except (OSError, ValueError, LookupError, TypeError, UserError) as error:
                    problems.append(str(entries.damaged(identifier, folder, error)))
                else:
                    os.rename(folder, doomed := store.work_path())
                    shutil.rmtree(doomed)
    return problems


def _convert(store: Store, converter: released_git.Converter, folder: str, identifier: str, moment: int) -> None:
    old = json.loads(Path(folder, "entry.json").read_bytes())
    entry = Entry(identifier, old["actor"], old["cwd"], moment)
    entry.end, entry.source, entry.session, entry.command = moment, old["source"], old["session"], old["command"]
    entry.marks = ["released", "hurried"] if old["partial"] else ["released"]
    if os.path.exists(folder + "/undone"):
        entry.reverts = [identifier]
    for path in old["appearing"]:
        entry.changes[path] = (None, None)
    for record in old["records"]:
        if before := _node(store, folder, record):
            # A file that the command might not have chosen comes back only if it is missing.
            entry.changes[record["path"]] = (before, before if record.get("if_missing") else None)
    for source, landing, was in old["moves"]:
        _add_move(entry, source, landing, was)
    for state in old["git"]:
        with suppress(GitError):  # the repository is gone
            entry.changes.update(converter.changes(folder, state, is_undone=bool(entry.reverts)))
    entry.save(store)


def _node(store: Store, folder: str, record: dict[str, Any]) -> Node | None:
    facts = [record[name] for name in ("mode", "size", "modified", "inode", "user", "group", "links")]
    node = Node((*facts, 0, record.get("content", ""), record.get("repository", ""), None))
    node.size *= node.is_file
    if record["kind"] in ("copy", "hard link"):
        try:
            with suppress(PermissionError):  # a hard link has the file's own mode
                if not os.access(kept := f"{folder}/{node.content}", os.R_OK):
                    os.chmod(kept, 0o400)
            node.content, node.size, _ = objects.put(store, kept)
        except FileNotFoundError:
            node.content, node.gap = "", "dropped"
    elif record["kind"] == "permissions":
        now = node_at(record["path"])
        if now is None or stat.S_IFMT(now.mode) != stat.S_IFMT(node.mode):
            return None
        now.mode, now.user, now.group = node.mode, node.user, node.group
        return now
    return node


def _add_move(entry: Entry, source: str, landing: str, was: dict[str, Any] | None) -> None:
    """Where the line computed the new name, the file is found by its inode."""
    folder = os.path.dirname(source)
    places = [landing, f"{landing}/{os.path.basename(source)}"] if landing else []
    if not landing and os.path.isdir(folder):
        places = [f"{folder}/{name}" for name in os.listdir(folder)]
    found = [(path, node) for path in places if path != source and (node := node_at(path))]
    same = [
        (path, node)
        for path, node in found
        if was and node.inode == was["inode"] and (landing or node.modified == was["modified"])
    ]
    for path, node in (same or found * bool(landing))[:1]:
        node.gap = "later" if node.is_file or node.is_folder else None
        kept = entry.changes.get(source, (None, None))[0]
        entry.changes[source] = (kept if kept and kept.identity == node.identity else node, None)
        entry.changes[path] = (entry.changes.get(path, (None, None))[0], node)
