"""Compares single paths before and after a line: an agent's one file, and what a line names outside its project."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress

from shellhook import places
from shellhook.core.deadline import Deadline
from shellhook.core.paths import with_parents
from shellhook.system.spellings import other_spellings
from shellhook.undo import databases, git_files
from shellhook.undo.facts import Change, Naming, Trait
from shellhook.undo.node import Node, is_same, node_at
from shellhook.undo.record.findings import Dating
from shellhook.undo.record.keeping import Keeper
from shellhook.undo.workspace import Exclusions

MOST_NAMES = 100_000
_ACTS = Naming.WRITES | Naming.WRITES_BELOW | Naming.REMOVES | Naming.SETS_MODE
_GIT_NAMES = ("HEAD", "objects", "refs", "commondir")


def look(watched: Mapping[str, int], rules: Exclusions, deadline: Deadline) -> dict[str, Node]:
    """Return what is at each path, and below it where its naming says so. No content is read."""
    nodes: dict[str, Node] = {}
    behind_links = {folder for folder in set(map(os.path.dirname, watched)) if os.path.realpath(folder) != folder}
    pending = [
        (path, naming)
        for path, naming in watched.items()
        if os.path.dirname(path) not in behind_links and path[-1] != "/"
    ]
    if misspelt := other_spellings(watched):
        pending = [each for each in pending if misspelt.isdisjoint(with_parents(each[0]))]
    pending.sort(
        key=lambda each: bool(each[1] & Naming.WATCHED_BELOW), reverse=True
    )  # the deep ones have the last word
    servers: set[str] = set()
    while pending:
        path, naming = pending.pop()
        try:
            node = node_at(path)
        except OSError:
            continue
        is_in_server = bool(servers) and not servers.isdisjoint(with_parents(path))
        if node is None or (not (node.is_folder or path in watched or is_in_server) and rules.is_ignored(path)):
            continue
        if node.is_file and not naming & _ACTS and places.is_credential(path):
            node.gap = "credentials"
        nodes[path] = node
        if node.is_folder and naming & Naming.WATCHED_BELOW:
            node.gap = (
                None if is_in_server else rules.why_not_entered(path, is_mount=False, is_named=bool(naming & _ACTS))
            )
            if node.gap == "database" and naming & Naming.REMOVES:
                node.gap = None
                servers.add(path)
            if not node.gap and (len(nodes) + len(pending) > MOST_NAMES or not deadline.left()):
                node.gap = "too many"
            try:
                pending += [] if node.gap else [(f"{path}/{name}", naming) for name in os.listdir(path)]
            except OSError:
                node.gap = "unreadable"
    return nodes


def take(
    watched: Mapping[str, int], keeper: Keeper, deadline: Deadline, known: Mapping[str, Node] | None = None
) -> dict[str, Node]:
    """Return the nodes with their contents, and the refs of the git folders among or around them.

    Each file is read, unless it is `known` from an earlier look and has not been touched or has only been moved.
    """
    nodes = look(watched, keeper.rules, deadline)
    by_inode = {node.inode: node for node in known.values() if node.is_file} if known else {}
    pending = []
    for path, node in nodes.items():
        earlier = by_inode.get(node.inode)
        if not node.is_file or node.gap != "later":
            continue
        if earlier and earlier.gap != "later" and has_same_bytes(earlier, node):
            node.take_content(earlier)
        else:
            pending.append((path, node))
    keeper.keep(pending, deadline, keeper.room, is_named=known is None)
    for folder in _server_folders(nodes):
        _require_stillness(folder, nodes)
    for folder in _git_folders(nodes, watched):
        for name, value in git_files.read_refs(folder, deadline).items():
            nodes[git_files.ref_path(folder, name)] = Node(content=value)
    return nodes


def has_same_bytes(earlier: Node, now: Node) -> bool:
    """Return whether a file need not be read again: its change time stands, or it is a large one that was renamed."""
    return earlier.identity == now.identity and (earlier.mark == now.mark != 0 or earlier.is_same_inode(now))


def _server_folders(nodes: Mapping[str, Node]) -> set[str]:
    found = {
        path for path, node in nodes.items() if node.is_entered and databases.is_server_folder(path, nodes.__contains__)
    }
    return {path for path in found if found.isdisjoint(with_parents(os.path.dirname(path)))}


def _require_stillness(folder: str, nodes: dict[str, Node]) -> None:
    """Copies of a database are sound only if its server wrote nothing while they were made."""
    inside = {path: node for path, node in nodes.items() if path.startswith(folder + "/")}
    if any(node.gap or not _is_as_seen(path, node) for path, node in inside.items()):
        nodes[folder].gap = "database"
        for path in inside:
            del nodes[path]


def _is_as_seen(path: str, node: Node) -> bool:
    now = node_at(path)
    return now is not None and now.identity == node.identity


def _git_folders(nodes: Mapping[str, Node], watched: Mapping[str, int]) -> set[str]:
    inside = {path.removesuffix("/HEAD") for path in nodes if path.endswith("/HEAD")}
    around = {folder for holder in set(map(os.path.dirname, watched)) for folder in with_parents(holder)}
    candidates = (folder for folder in inside | around if os.access(folder + "/HEAD", os.F_OK))
    return {
        folder
        for folder in candidates
        if git_files.is_git_folder(folder, [name for name in _GIT_NAMES if os.path.exists(f"{folder}/{name}")])
    }


def differences(before: Mapping[str, Node], after: Mapping[str, Node], dating: Dating, since: int) -> list[Change]:
    both = (*before.items(), *after.items())
    unlisted = tuple(
        path + "/" for path, node in both if node.is_folder and node.gap in ("too many", "unreadable", "database")
    )
    git_folders = {path[:-2] for path, _ in both if git_files.is_presence(path)}
    servers = _server_folders(before) | _server_folders(after)
    new_folders = (path for path, node in after.items() if node.is_folder and path not in before)
    arrivals = {path: _stamp(path, None, 0, 0)[0] for path in new_folders}
    changes = []
    for path in before.keys() | after.keys():
        old, new = before.get(path), after.get(path)
        is_hidden = bool(old and not new and "//" not in path and is_out_of_sight(path))
        if is_same(old, new) or (path.startswith(unlisted) and not is_hidden):
            continue
        came = (
            max((arrivals.get(folder, 0) for folder in with_parents(os.path.dirname(path))), default=0)
            if arrivals
            else 0
        )
        change = dating.change(path, old, new, since, *_stamp(path, new, since - dating.skew, came))
        if server := git_files.folder_around(path, servers):
            change.unit, change.traits = server, Trait.DATABASE
        else:
            change.unit, change.traits = git_files.folder_around(path, git_folders), Trait.HIDDEN if is_hidden else 0
        changes.append(change)
    # What a server did to a folder that was not destroyed after all is its own business.
    destroyed = {change.unit for change in changes if change.is_loss or (change.path in servers and not change.before)}
    return [change for change in changes if not change.traits & Trait.DATABASE or change.unit in destroyed]


def _stamp(path: str, node: Node | None, since: int, came: int) -> tuple[int, bool]:
    """Return the change time that dates a change, and whether it is exact.

    A name that went is dated by its folder. One in a folder that `came` at some time cannot have been there earlier.
    """
    for each in with_parents(path) if "//" not in path else ():
        with suppress(OSError):
            stamp = os.lstat(each).st_ctime_ns
            if stamp >= since or each != path:
                return max(stamp, came), each == path and node is not None and not node.is_folder and stamp >= came
    return 0, False


def is_out_of_sight(path: str) -> bool:
    """Return whether a folder above it is closed to this user."""
    try:
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return not all(os.access(folder, os.R_OK) for folder in with_parents(os.path.dirname(path)))
