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
            yield importing.damaged(identifier, folder, error)
        else:
            os.rename(folder, doomed := store.work_path())
            shutil.rmtree(doomed)
            yield ""
    for name in (name for name in store.names_in("") if name.startswith("work-")):
        shutil.rmtree(f"{store.root}/{name}", ignore_errors=True)


def _convert(
    store: Store, copies: Copies, converter: from_format_1_git.Converter, folder: str, identifier: str, moment: int
) -> None:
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
    for source, landing, was in old["moves"]:
        _add_move(changes, source, landing, was)
    for state in old["git"]:
        with suppress(GitError):  # the repository is gone
            changes.update(converter.changes(folder, state, is_undone))
    info.watched_in = common_folder(changes) if changes else ""
    with store.transaction(durable=True):
        copies.save()
        if not importing.is_imported(store, info):
            importing.add_line(
                store, info, moment, ["hurried"] if old["partial"] else [], [identifier] if is_undone else []
            )
            importing.add_changes(store, info, moment, changes, [], None, {})


def _node(copies: Copies, folder: str, record: dict[str, Any]) -> Node | None:
    facts = [record[name] for name in ("mode", "size", "modified", "inode", "user", "group", "links")]
    node = Node(*facts)
    node.content = record.get("content", "")
    node.git = record.get("repository", "")
    node.size = node.size if node.is_file else 0
    if record["kind"] in ("copy", "hard link"):
        try:
            with suppress(PermissionError):  # a hard link has the file's own mode
                if not os.access(kept := f"{folder}/{node.content}", os.R_OK):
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


def _add_move(changes: dict[str, Versions], source: str, landing: str, was: dict[str, Any] | None) -> None:
    """Add a move as two changes. Where the line computed the new name, the file is found by its inode."""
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
    for path, node in (same or (found if landing else []))[:1]:
        node.gap = "later" if node.is_file or node.is_folder else None
        kept = changes.get(source, (None, None))[0]
        changes[source] = (kept if kept and kept.identity == node.identity else node, None)
        changes[path] = (changes.get(path, (None, None))[0], node)
