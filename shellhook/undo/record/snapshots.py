"""Compares watched paths before and after a line: an agent's one file, and what a line names outside its project."""

import os
from collections.abc import Mapping
from contextlib import suppress

from shellhook import places
from shellhook.core.deadline import Deadline
from shellhook.core.paths import with_parents
from shellhook.system.spellings import other_spellings
from shellhook.undo import databases, git_files
from shellhook.undo.journal_records import Change, PathAction, Trait
from shellhook.undo.node import Node, is_same, node_at
from shellhook.undo.record import unchanged
from shellhook.undo.record.copying_files import Copier
from shellhook.undo.record.dating import ChangeDater
from shellhook.undo.timeline import is_mere_cache
from shellhook.undo.workspace import Exclusions

_MOST_NAMES = 100_000
_ACTS = int(PathAction.WRITES | PathAction.WRITES_BELOW | PathAction.REMOVES | PathAction.SETS_MODE)


def look(watched: Mapping[str, int], exclusions: Exclusions, deadline: Deadline) -> dict[str, Node]:
    """Return what is at each path, and below it where its action says so. No content is read."""
    nodes: dict[str, Node] = {}
    servers: set[str] = set()  # database servers' folders that are about to be destroyed, and so are taken whole
    pending = _starting_points(watched)
    while pending:
        path, action = pending.pop()
        try:
            node = node_at(path)
        except OSError:
            continue
        is_in_server = bool(servers) and not servers.isdisjoint(with_parents(path))
        if node is None or (not (node.is_folder or path in watched or is_in_server) and exclusions.is_ignored(path)):
            continue
        if node.is_file and not action & _ACTS and places.is_credential(path):
            node.gap = "credentials"
        nodes[path] = node
        if not (node.is_folder and action & PathAction.WATCHED_BELOW):
            continue
        node.gap = None if is_in_server else exclusions.why_not_entered(path, is_named=bool(action & _ACTS))
        if node.gap == "rebuildable" and action & PathAction.WHOLE and not is_mere_cache(path):
            node.gap = None
        if node.gap == "database" and action & PathAction.REMOVES:
            node.gap = None
            servers.add(path)
        if not node.gap and (len(nodes) + len(pending) > _MOST_NAMES or not deadline.left()):
            node.gap = "too many"
        if not node.gap:
            try:
                pending += [(f"{path}/{name}", action) for name in os.listdir(path)]
            except OSError:
                node.gap = "unreadable"
    return nodes


def _starting_points(watched: Mapping[str, int]) -> list[tuple[str, int]]:
    """Return the watched paths that are reached through no link and under their own spelling, as a stack.

    Those that are watched in depth are taken last, so that their nodes are the ones that count.
    """
    behind_links = {folder for folder in set(map(os.path.dirname, watched)) if os.path.realpath(folder) != folder}
    paths = [path for path in watched if os.path.dirname(path) not in behind_links and not path.endswith("/")]
    if misspelt := other_spellings(watched):
        paths = [path for path in paths if misspelt.isdisjoint(with_parents(path))]
    paths.sort(key=lambda path: not watched[path] & PathAction.WATCHED_BELOW)
    return [(path, watched[path]) for path in paths]


def take(
    watched: Mapping[str, int], copier: Copier, deadline: Deadline, known: Mapping[str, Node] | None = None
) -> dict[str, Node]:
    """Return the nodes with their contents, and the refs of the git folders among or around them.

    Each file is read, unless it is `known` from an earlier look and has not been touched or has only been moved.
    """
    nodes = look(watched, copier.exclusions, deadline)
    by_inode = {node.inode: node for node in known.values() if node.is_file} if known else {}
    pending = []
    for path, node in nodes.items():
        earlier = by_inode.get(node.inode)
        if not node.is_file or node.gap != "later":
            continue
        if earlier and earlier.gap != "later" and unchanged.has_same_bytes(earlier, node):
            node.take_content(earlier)
        else:
            pending.append((path, node))
    copier.keep(pending, deadline, copier.cap, is_named=known is None)
    for folder in _server_folders(nodes):
        _drop_if_written_meanwhile(folder, nodes)
    for folder in _git_folders(nodes, watched):
        for name, value in git_files.read_refs(folder, deadline).items():
            nodes[git_files.ref_path(folder, name)] = Node(content=value)
    return nodes


def _server_folders(nodes: Mapping[str, Node]) -> set[str]:
    """Return the outermost database servers' folders among the nodes."""
    found = {
        path for path, node in nodes.items() if node.is_entered and databases.is_server_folder(path, nodes.__contains__)
    }
    return {path for path in found if found.isdisjoint(with_parents(os.path.dirname(path)))}


def _drop_if_written_meanwhile(folder: str, nodes: dict[str, Node]) -> None:
    """Drop the nodes in a server's folder unless all were copied while the server wrote nothing."""
    inside = {path: node for path, node in nodes.items() if path.startswith(folder + "/")}
    if any(node.gap or not _is_as_seen(path, node) for path, node in inside.items()):
        nodes[folder].gap = "database"
        for path in inside:
            del nodes[path]


def _is_as_seen(path: str, node: Node) -> bool:
    now = node_at(path)
    return now is not None and now.identity == node.identity


def _git_folders(nodes: Mapping[str, Node], watched: Mapping[str, int]) -> set[str]:
    """Return the git folders that lie among the nodes, or around a watched path."""
    inside = {path.removesuffix("/HEAD") for path in nodes if path.endswith("/HEAD")}
    around = {folder for holder in set(map(os.path.dirname, watched)) for folder in with_parents(holder)}
    candidates = (folder for folder in inside | around if os.access(folder + "/HEAD", os.F_OK))
    return {
        folder
        for folder in candidates
        if git_files.is_git_folder(
            folder, [name for name in git_files.TELLING_NAMES if os.path.exists(f"{folder}/{name}")]
        )
    }


def differences(before: Mapping[str, Node], after: Mapping[str, Node], dater: ChangeDater, since: int) -> list[Change]:
    """Return the changes between two snapshots. `since` is the moment of the first."""
    both = (*before.items(), *after.items())
    unlisted = tuple(
        path + "/" for path, node in both if node.is_folder and node.gap in ("too many", "unreadable", "database")
    )
    git_folders = {path[:-2] for path, _ in both if git_files.is_presence(path)}
    servers = _server_folders(before) | _server_folders(after)
    new_folders = (path for path, node in after.items() if node.is_folder and path not in before)
    arrivals = {path: _ctime_of(path, None, 0, 0)[0] for path in new_folders}
    changes = []
    for path in before.keys() | after.keys():
        old = before.get(path)
        new = after.get(path)
        is_hidden = bool(old and not new and "//" not in path and is_out_of_sight(path))
        if is_same(old, new) or (path.startswith(unlisted) and not is_hidden):
            continue
        folders = with_parents(os.path.dirname(path)) if arrivals else ()
        arrived_at = max((arrivals.get(folder, 0) for folder in folders), default=0)
        change = dater.change(path, old, new, since, *_ctime_of(path, new, since - dater.skew, arrived_at))
        if server := git_files.folder_around(path, servers):
            change.unit = server
            change.traits = Trait.DATABASE
        else:
            change.unit = git_files.folder_around(path, git_folders)
            change.traits = Trait.HIDDEN if is_hidden else 0
        changes.append(change)
    # What a server did to a folder that was not destroyed after all is its own business.
    destroyed = {change.unit for change in changes if change.is_loss or (change.path in servers and not change.before)}
    return [change for change in changes if not change.has(Trait.DATABASE) or change.unit in destroyed]


def _ctime_of(path: str, node: Node | None, since: int, arrived_at: int) -> tuple[int, bool]:
    """Return the ctime that dates a change, and whether it is exact.

    A name that went is dated by its folder. One in a new folder cannot have been there before that `arrived_at`.
    """
    if "//" in path:  # a ref is no file, and has no time
        return 0, False
    for each in with_parents(path):
        with suppress(OSError):
            ctime = os.lstat(each).st_ctime_ns
            if ctime >= since or each != path:
                is_exact = each == path and node is not None and not node.is_folder and ctime >= arrived_at
                return max(ctime, arrived_at), is_exact
    return 0, False


def is_out_of_sight(path: str) -> bool:
    """Return whether this user cannot read some folder above the path."""
    try:
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return not all(os.access(folder, os.R_OK) for folder in with_parents(os.path.dirname(path)))
