"""What an entry changed that an agent may not: controls, other changes and, before the merge, project files."""

from __future__ import annotations

import os
import sqlite3
from typing import Any

from shellhook.agents.hosts.notes import HostNotes
from shellhook.core import folders
from shellhook.core.errors import UserError
from shellhook.core.paths import is_within, with_parents
from shellhook.git import folders as git
from shellhook.lifecycle.enforce import control_edits
from shellhook.lifecycle.project import controls, fingerprint, globs, steps
from shellhook.policy.checks import tampering
from shellhook.system import spellings
from shellhook.undo.contents import KeptContents
from shellhook.undo.facts import NEVER, EventKind
from shellhook.undo.history import History
from shellhook.undo.node import Node, has_content, has_same_content, node_at
from shellhook.undo.store import Store, checkpoint
from shellhook.undo.store.journal import Journal

StoreError = sqlite3.Error
_LARGEST = 1 << 20


def is_running(identifier: str) -> bool:
    """Return whether the line may still make changes that the journal does not have."""
    store = Store()
    line = Journal(store).line(identifier)
    if line is None or line.ending == EventKind.REFUSED:
        return False
    numbers = filter(None, (checkpoint.number_at(store, root) for root in line.began.projects))
    is_pending = bool(store.one("SELECT 1 FROM pending WHERE line = ?", identifier))
    return is_pending and (
        line.end == NEVER or any(checkpoint.notes_of(store, each).scanned < line.end for each in numbers)
    )


def of_entry(identifier: str, root: str, change: str, scope: dict[str, Any] | None) -> dict[str, Any]:
    """Return each such path, with the fields of what was there before."""
    history = History(Store())
    changes = history.entry(identifier).changes if history.journal.line(identifier) else {}
    if not changes:
        return {}
    top = next(filter(git.is_top, with_parents(root)), root)
    common, specs = git.common_folder(top), spellings.real_path(root + "/logos")
    # Another repository or work tree inside the project has copies of the controls, which steer nothing here.
    inner = {path.removesuffix("/.git") for path in changes if path.endswith("/.git")}

    def name_of(path: str) -> str:
        """From the root; empty for a path that is not the project's."""
        if is_within(path, specs):
            return "logos" + path[len(specs) :]
        if not is_within(path, root) or is_within(path, common):
            return ""
        is_inner = any(each in inner or git.is_top(each) for each in with_parents(path) if len(each) > len(root))
        return "" if is_inner else path[len(root) + 1 :]

    def is_barred(path: str) -> bool:
        if is_within(path, common):
            return controls.steers_git(path[len(common) + 1 :])
        name = "logos" + path[len(specs) :] if is_within(path, specs) else path[len(root) + 1 :]
        return (_steers(name) or controls.is_of_another_change(name, change)) and bool(name_of(path))

    of_files = [
        path
        for path, versions in changes.items()
        if any(node and node.mode and not node.is_folder for node in versions)
    ]
    barred = set(filter(is_barred, of_files))
    if scope:
        barred |= _closed_project_files({path: name for path in of_files if (name := name_of(path))}, root, scope)
    return {path: (before := changes[path][0]) and before.fields() for path in barred}


def _steers(name: str) -> bool:
    return controls.is_control(name) or tampering.is_hook_setting(name)


def _closed_project_files(names: dict[str, str], root: str, scope: dict[str, Any]) -> set[str]:
    """What a run of the tests leaves behind is no project file: caches, results, and whatever git ignores."""
    step, notes = steps.WriteScope(**scope["step"]), HostNotes(folders.home(), os.environ)
    closed = {
        name: path
        for path, name in names.items()
        if not (step.allows(name) or notes.holds(path) or any(globs.covers(each, name) for each in scope["also"]))
    }
    return {closed[name] for name in fingerprint.without_by_products(root, closed)}


def still_differing(before: dict[str, Any], root: str) -> list[str]:
    return sorted(path for path, fields in before.items() if not _is_as_before(path, fields and Node(*fields), root))


def _is_as_before(path: str, before: Node | None, root: str) -> bool:
    now = node_at(path)
    if not all(node is None or node.is_file for node in (before, now)):
        return has_same_content(before, now)
    if (before is None and now is None) or (before and now and has_content(path, now, before)):
        return True
    if any(node and node.size > _LARGEST for node in (before, now)):
        return False
    try:
        return control_edits.steers_alike(path, root, _kept(before) if before else None, _read(path) if now else None)
    except (OSError, UserError, ValueError):
        return False


def _kept(node: Node) -> bytes:
    with KeptContents(Store()) as contents:
        return contents.read(node)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
