"""Converts format 2. Its copies stay where they are, below objects/.

entries/TIME.ID.…   three lines of JSON: who and when, the changes, and notes
open/ID.…           an entry that had not ended, as one JSON object
workspaces/KEY      a checkpoint: eight random bytes, then frames of marshalled folders
"""

from __future__ import annotations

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
from shellhook.undo.facts import Began, Naming
from shellhook.undo.migrations import importing
from shellhook.undo.node import Node
from shellhook.undo.store import Store, checkpoint
from shellhook.undo.store.checkpoint import TOP, Checkpoint, Folder
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import Versions

_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError)
_HEAD_BYTES, _LENGTH_BYTES = 8, 4


def convert_entries(store: Store) -> Iterator[str]:
    for name in reversed(store.names("entries")):
        path = f"{store.root}/entries/{name}"
        try:
            heading, versions, *notes = map(json.loads, Path(path).read_text(encoding="ascii").splitlines())
            began = _began(heading)
            with store.transaction(durable=True):
                if not importing.is_imported(store, began):
                    importing.add_line(store, began, heading["end"], heading["marks"], heading["reverts"])
                    _add_changes(store, began, heading, versions, notes[0] if notes else {})
        except _DAMAGE as error:
            yield importing.damaged([*name.split("."), "?"][1], path, error)
        else:
            os.unlink(path)
            yield ""
    with suppress(OSError):
        os.rmdir(store.root + "/entries")


def _began(heading: Mapping[str, Any]) -> Began:
    began = Began(*(heading[name] for name in ("id", "actor", "root", "cwd", "source", "session", "turn", "command")))
    began.moment = began.time = int(heading["start"])
    began.watched_in, began.is_format_1 = heading["holder"], "released" in heading["marks"]
    return began


def _add_changes(
    store: Store, began: Began, heading: Mapping[str, Any], fields: Mapping[str, Any], notes: Mapping[str, Any]
) -> None:
    versions: dict[str, Versions] = {
        path: (before and Node(*before), after and Node(*after)) for path, (before, after) in fields.items()
    }
    hidden = {path: Node(*node) for path, node in notes.get("hidden", {}).items()}
    is_all_named = not heading["is_walked"] and "background" not in heading["marks"]
    named = None if is_all_named else set(notes.get("foreseen", ()))
    importing.add_changes(store, began, heading["end"] or began.moment, versions, heading["marks"], named, hidden)


def convert_checkpoints(store: Store) -> None:
    """A damaged checkpoint is taken anew, and a damaged open entry could never have been ended."""
    open_entries = []
    for name in store.names("open"):
        with suppress(*_DAMAGE):
            open_entries.append(json.loads(Path(store.root, "open", name).read_bytes()))
    for name in (name for name in store.names("workspaces") if "." not in name):
        with suppress(*_DAMAGE), store.transaction(durable=True):
            _convert_checkpoint(store, name)
    for fields in sorted(open_entries, key=lambda fields: fields.get("entry", {}).get("start", 0)):
        with suppress(*_DAMAGE), store.transaction(durable=True):
            _convert_open_entry(store, fields)
    for name in ("open", "workspaces"):
        shutil.rmtree(f"{store.root}/{name}", ignore_errors=True)
    for name in ("growth", "restoring"):
        store.remove(name)


def _convert_checkpoint(store: Store, key: str) -> None:
    path = f"{store.root}/workspaces/{key}"
    folders: dict[str, Any] = {}
    with open(path, "rb") as file, suppress(EOFError, ValueError, TypeError):  # a kill may have cut the last frame
        file.seek(_HEAD_BYTES)
        while length := int.from_bytes(file.read(_LENGTH_BYTES)):
            folders |= marshal.loads(file.read(length))[1]
    [root] = ("/" + name for name in folders[TOP][2].split("\0") if undo.key("/" + name) == key)
    if not os.path.isdir(root) or checkpoint.number_at(store, root):
        return
    copies, converted = Copies(store), {}
    for name, (_, _, names, packed, _, changed) in ((name, old) for name, old in folders.items() if old):
        nodes = Folder(0, 0, names, packed, 0, changed).unpack()
        # Format 2 took git's word for a file by its times. With no mark, each is read and compared again.
        nodes = {each: replace(node, mark=0) if node.git else node for each, node in nodes.items()}
        importing.adopt_copies(copies, nodes.values())
        converted[name] = Folder.listed(0, nodes, changed) if packed else Folder.unlisted(changed)
    copies.save()
    kept = Checkpoint(store, checkpoint.register(store, root))
    used = os.stat(path).st_mtime_ns
    kept.notes.stamp, kept.notes.scanned, kept.notes.is_announced = "format 2", used, True
    kept.save(converted)
    store.query("UPDATE workspaces SET used = ? WHERE number = ?", used, kept.number)


def _convert_open_entry(store: Store, fields: Mapping[str, Any]) -> None:
    """It goes on as a line whose end is still to be heard."""
    journal, heading = Journal(store), fields["entry"]
    began = _began(heading)
    if fields["listens_until"] or importing.is_imported(store, began):
        return
    if not journal.line(began.id):
        began.author, began.call, began.transcript = fields["author"], fields["call"], fields["transcript"]
        began.process = int(fields["until"]) if fields["until"].isdecimal() else 0
        began.walked = began.projects = [began.root] if heading["is_walked"] else []
        names = {
            path: int(Naming.WRITES | Naming.WATCHED | (Naming.WRITES_BELOW | Naming.WATCHED_BELOW if is_deep else 0))
            for path, is_deep in fields["named"].items()
        }
        began.watched_in = common_folder(names) if names else ""
        names |= {path: names.get(path, 0) | Naming.WRITES.value for path in fields["notes"]["foreseen"]}
        journal.add_pending(journal.add_line(began, names, checkpoint.number_at(store, began.root)))
        before, copies = {path: Node(*node) for path, node in fields["before"].items()}, Copies(store)
        importing.adopt_copies(copies, before.values())
        copies.save()
        if began.watched_in:
            journal.set_watch(began.id, began.moment, before)
    held = {path: (before, after) for path, before, after, *_ in reversed(fields["held"])}
    _add_changes(store, began, heading | {"marks": ["end unseen"]}, held | fields["changes"], fields["notes"])
