"""Finds the files that a finished call changed although an agent may not.

Those are a lifecycle project's control files, the files of other changes and, before the merge, the project's files.
"""

import os
import sqlite3
from typing import Any

from shellhook.agents.hosts.notes import HostNotes
from shellhook.core import folders
from shellhook.core.errors import UserError
from shellhook.core.paths import is_within, with_parents
from shellhook.git import folders as git
from shellhook.lifecycle.enforce import control_edits
from shellhook.lifecycle.project import controls, globs, inventory, steps
from shellhook.policy.checks import tampering
from shellhook.system import spellings
from shellhook.undo.contents import KeptContents
from shellhook.undo.history import History
from shellhook.undo.journal_records import NEVER, EventKind
from shellhook.undo.node import Node, has_content, has_same_content, node_at
from shellhook.undo.store import Store, checkpoint
from shellhook.undo.store.journal import Journal

StoreError = sqlite3.Error
_LARGEST_COMPARED = 1 << 20


def is_running(identifier: str) -> bool:
    """Return whether the line may still make changes that undo's journal does not have yet."""
    store = Store()
    line = Journal(store).line(identifier)
    if line is None or line.ending == EventKind.REFUSED:
        return False
    if not store.one("SELECT 1 FROM pending WHERE line = ?", identifier):
        return False
    numbers = filter(None, (checkpoint.number_at(store, root) for root in line.info.projects))
    return line.end == NEVER or any(checkpoint.notes_of(store, each).scanned < line.end for each in numbers)


def forbidden_changes(identifier: str, root: str, change: str, scope: dict[str, Any] | None) -> dict[str, Any]:
    """Return each forbidden path that an undo entry changed, with the fields of what was there before."""
    history = History(Store())
    changes = history.entry(identifier).changes if history.journal.line(identifier) else {}
    if not changes:
        return {}
    top = next(filter(git.is_work_tree_top, with_parents(root)), root)
    git_folder = git.common_folder(top)
    specs = spellings.real_path(root + "/logos")
    # Another repository or work tree inside the project has its own control files, which have no effect here.
    nested = {path.removesuffix("/.git") for path in changes if path.endswith("/.git")}

    def name_in_project(path: str) -> str:
        """Return the path from the project's root, or "" if it is not one of the project's files."""
        if is_within(path, specs):
            return "logos" + path[len(specs) :]
        if not is_within(path, root) or is_within(path, git_folder):
            return ""
        is_nested = any(
            each in nested or git.is_work_tree_top(each) for each in with_parents(path) if len(each) > len(root)
        )
        return "" if is_nested else path[len(root) + 1 :]

    def is_forbidden(path: str) -> bool:
        if is_within(path, git_folder):
            return controls.is_git_control(path[len(git_folder) + 1 :])
        name = "logos" + path[len(specs) :] if is_within(path, specs) else path[len(root) + 1 :]
        is_control = controls.is_control(name) or tampering.is_hook_setting(name)
        return (is_control or controls.is_of_another_change(name, change)) and bool(name_in_project(path))

    changed_files = [
        path
        for path, versions in changes.items()
        if any(node and node.mode and not node.is_folder for node in versions)
    ]
    forbidden = set(filter(is_forbidden, changed_files))
    if scope:
        names = {path: name for path in changed_files if (name := name_in_project(path))}
        forbidden |= _outside_scope(names, root, scope)
    before = {path: changes[path][0] for path in forbidden}
    return {path: node.fields() if node else None for path, node in before.items()}


def _outside_scope(names: dict[str, str], root: str, scope: dict[str, Any]) -> set[str]:
    """Return the paths whose names the step does not allow. Caches, test results and ignored files do not count."""
    step = steps.WriteScope(**scope["step"])
    notes = HostNotes(folders.home(), os.environ)
    outside = {
        name: path
        for path, name in names.items()
        if not (step.allows(name) or notes.holds(path) or any(globs.covers(each, name) for each in scope["also"]))
    }
    return {outside[name] for name in inventory.without_by_products(root, outside)}


def still_differing(before: dict[str, Any], root: str) -> list[str]:
    """Return the paths, out of what `forbidden_changes` gave, that have not been put back."""
    return sorted(path for path, fields in before.items() if not _is_as_before(path, fields and Node(*fields), root))


def _is_as_before(path: str, before: Node | None, root: str) -> bool:
    """Return whether a file has its earlier content, or a content that controls the project in the same way."""
    now = node_at(path)
    if not all(node is None or node.is_file for node in (before, now)):
        return has_same_content(before, now)
    if (before is None and now is None) or (before and now and has_content(path, now, before)):
        return True
    if any(node and node.size > _LARGEST_COMPARED for node in (before, now)):
        return False
    try:
        return control_edits.is_equivalent(
            path, root, _kept_content(before) if before else None, _read(path) if now else None
        )
    except (OSError, UserError, ValueError):
        return False


def _kept_content(node: Node) -> bytes:
    with KeptContents(Store()) as contents:
        return contents.read(node)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
