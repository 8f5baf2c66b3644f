"""Converts format 2. Its copies stay where they are, below objects/.

entries/TIME.ID.…   three lines of JSON: who and when, the changes, and notes
open/ID.…           an entry that had not ended, as one JSON object
workspaces/KEY      a checkpoint: eight random bytes, then frames of marshalled folders
"""

import json
import marshal
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from shellhook import undo
from shellhook.core.paths import common_folder
from shellhook.undo.journal_records import LineInfo, PathAction
from shellhook.undo.migrations import importing
from shellhook.undo.node import Node, Versions
from shellhook.undo.store import Store, checkpoint, projects
from shellhook.undo.store.checkpoint import TOP, Checkpoint, Folder, unpack_nodes
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal

_DAMAGE_ERRORS = (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError)
_HEAD_BYTES = 8
_LENGTH_BYTES = 4


def convert_entries(store: Store) -> Iterator[str]:
    """Convert the finished entries, the newest first. Yield for each what is wrong with it, or an empty string."""
    for name in reversed(store.names_in("entries")):
        path = f"{store.root}/entries/{name}"
        try:
            heading, versions, *notes = map(json.loads, Path(path).read_text(encoding="ascii").splitlines())
            info = _line_info(heading)
            with store.transaction(durable=True):
                if not importing.is_imported(store, info):
                    importing.add_line(store, info, heading["end"], heading["marks"], heading["reverts"])
                    _add_changes(store, info, heading, versions, notes[0] if notes else {})
        except _DAMAGE_ERRORS as error:
            identifier = name.split(".")[1] if "." in name else "?"
            yield importing.damage_message(identifier, path, error)
        else:
            os.unlink(path)
            yield ""
    with suppress(OSError):
        os.rmdir(store.root + "/entries")


def _line_info(heading: Mapping[str, Any]) -> LineInfo:
    info = LineInfo(*(heading[name] for name in ("id", "actor", "root", "cwd", "source", "session", "turn", "command")))
    info.moment = info.time = int(heading["start"])
    info.watched_in = heading["holder"]
    info.is_format_1 = "released" in heading["marks"]  # format 2's mark for an entry that it took from format 1
    return info


def _add_changes(
    store: Store, info: LineInfo, heading: Mapping[str, Any], fields: Mapping[str, Any], notes: Mapping[str, Any]
) -> None:
    versions: dict[str, Versions] = {
        path: (before and Node(*before), after and Node(*after)) for path, (before, after) in fields.items()
    }
    hidden = {path: Node(*node) for path, node in notes.get("hidden", {}).items()}
    is_all_named = not heading["is_walked"] and "background" not in heading["marks"]
    named = None if is_all_named else set(notes.get("foreseen", ()))
    importing.add_changes(store, info, heading["end"] or info.moment, versions, heading["marks"], named, hidden)


def convert_checkpoints(store: Store) -> None:
    """Convert the checkpoints and open entries. Damaged ones are dropped: a checkpoint is simply taken again."""
    open_entries = []
    for name in store.names_in("open"):
        with suppress(*_DAMAGE_ERRORS):
            open_entries.append(json.loads(Path(store.root, "open", name).read_bytes()))
    for name in (name for name in store.names_in("workspaces") if "." not in name):
        with suppress(*_DAMAGE_ERRORS), store.transaction(durable=True):
            _convert_checkpoint(store, name)
    for fields in sorted(open_entries, key=lambda fields: fields.get("entry", {}).get("start", 0)):
        with suppress(*_DAMAGE_ERRORS), store.transaction(durable=True):
            _convert_open_entry(store, fields)
    for name in ("open", "workspaces"):
        shutil.rmtree(f"{store.root}/{name}", ignore_errors=True)
    for name in ("growth", "restoring"):
        store.remove(name)


def _convert_checkpoint(store: Store, key: str) -> None:
    """Convert one workspace's checkpoint, unless its folder is gone or already has a checkpoint in today's format."""
    path = f"{store.root}/workspaces/{key}"
    folders: dict[str, Any] = {}
    with open(path, "rb") as file, suppress(EOFError, ValueError, TypeError):  # a kill may have cut the last frame
        file.seek(_HEAD_BYTES)
        while length := int.from_bytes(file.read(_LENGTH_BYTES)):
            folders |= marshal.loads(file.read(length))[1]
    [root] = ("/" + name for name in folders[TOP][2].split("\0") if undo.key("/" + name) == key)
    if not os.path.isdir(root) or checkpoint.number_at(store, root):
        return
    copies = Copies(store)
    converted = {}
    for name, old in folders.items():
        if not old:
            continue
        _, _, names, packed, _, changed = old
        nodes = unpack_nodes(names, packed)
        # Format 2 trusted a file's times to show that git had its content. With no signature, it is read again.
        nodes = {each: replace(node, signature=0) if node.git else node for each, node in nodes.items()}
        importing.adopt_copies(copies, nodes.values())
        converted[name] = Folder.listed(0, nodes, changed) if packed else Folder.unlisted(changed)
    copies.save()
    kept = Checkpoint(store, projects.register(store, root))
    used = os.stat(path).st_mtime_ns
    kept.notes.stamp = "format 2"
    kept.notes.scanned = used
    kept.notes.is_announced = True
    kept.save(converted)
    store.query("UPDATE workspaces SET used = ? WHERE number = ?", used, kept.number)


def _convert_open_entry(store: Store, fields: Mapping[str, Any]) -> None:
    """Turn an open entry into a pending line, whose end is still to be reported."""
    journal = Journal(store)
    heading = fields["entry"]
    info = _line_info(heading)
    if fields["listens_until"] or importing.is_imported(store, info):
        return
    if not journal.line(info.id):
        info.author = fields["author"]
        info.call = fields["call"]
        info.transcript = fields["transcript"]
        info.process = int(fields["until"]) if fields["until"].isdecimal() else 0
        info.walked = info.projects = [info.root] if heading["is_walked"] else []
        names = {path: _watched_write(is_deep) for path, is_deep in fields["named"].items()}
        info.watched_in = common_folder(names) if names else ""
        names |= {path: names.get(path, 0) | PathAction.WRITES.value for path in fields["notes"]["foreseen"]}
        journal.add_pending(journal.add_line(info, names, checkpoint.number_at(store, info.root)))
        before = {path: Node(*node) for path, node in fields["before"].items()}
        copies = Copies(store)
        importing.adopt_copies(copies, before.values())
        copies.save()
        if info.watched_in:
            journal.save_watched_paths(info.id, info.moment, before)
    held = {path: (before, after) for path, before, after, *_ in reversed(fields["held"])}
    _add_changes(store, info, heading | {"marks": ["end unseen"]}, held | fields["changes"], fields["notes"])


def _watched_write(is_deep: bool) -> int:
    """Return the `PathAction` flags for a path that an open entry named, with all that is below it if `is_deep`."""
    action = PathAction.WRITES | PathAction.WATCHED
    if is_deep:
        action |= PathAction.WRITES_BELOW | PathAction.WATCHED_BELOW
    return int(action)
