"""Looks at single paths: an agent's one file, and what a line names outside its workspace."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import fcntl
import os
import stat
import sys

from shellhook.core.paths import with_parents
from shellhook.undo import attributes, objects
from shellhook.undo.node import Node, mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from shellhook.core.deadline import Deadline
    from shellhook.undo.keeping import Keeper
    from shellhook.undo.workspace import Rules

MOST_NAMES = 100_000


def node_at(path: str) -> Node | None:
    """None if nothing is there that could be kept."""
    try:
        node = Node.of(os.lstat(path))
        node.attributes = attributes.read(path)
        if stat.S_ISLNK(node.mode):
            node.content = os.readlink(path)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return node if stat.S_IFMT(node.mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK, stat.S_IFIFO) else None


def is_hidden(path: str) -> bool:
    """Whether a folder above it is closed to this user."""
    try:
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return not all(os.access(folder, os.R_OK) for folder in with_parents(os.path.dirname(path)))


def look(named: Mapping[str, bool], rules: Rules, deadline: Deadline) -> dict[str, Node]:
    """What is at each path, and below it where its value says so. No content is kept yet."""
    nodes: dict[str, Node] = {}
    behind_links = {folder for folder in set(map(os.path.dirname, named)) if os.path.realpath(folder) != folder}
    pending = [(path, enters) for path, enters in named.items() if os.path.dirname(path) not in behind_links]
    while pending:
        path, enters = pending.pop()
        try:
            node = node_at(path)
        except OSError:
            continue
        if node is None or (not node.is_folder and path not in named and rules.is_ignored(path)):
            continue
        nodes[path] = node
        if node.is_folder and enters:
            node.gap = rules.why_not_entered(path, is_mount=False, is_named=True)
            if not node.gap and (len(nodes) + len(pending) > MOST_NAMES or not deadline.left()):
                node.gap = "too many"
            try:
                pending += [] if node.gap else [(f"{path}/{name}", True) for name in os.listdir(path)]
            except OSError:
                node.gap = "unreadable"
    return nodes


def keep(nodes: Mapping[str, Node], known: Mapping[str, Node], keeper: Keeper, deadline: Deadline) -> None:
    """Give the files their content. One that is untouched since it was `known`, or only moved, has that."""
    by_identity = {node.identity: (path, node) for path, node in known.items()}
    pending = []
    for path, node in nodes.items():
        earlier_path, earlier = by_identity.get(node.identity, (path, None))
        if node.is_file and earlier and (earlier_path != path or (earlier.mark and earlier.mark == _mark_of(path))):
            node.take_content(earlier)
        elif node.is_file:
            pending.append((path, node))
    keeper.keep(pending, deadline, keeper.room)


def has_content(path: str, now: Node, node: Node) -> bool:
    """Whether the file at the path, which `now` describes, has the content of `node`. May fill in `now.content`."""
    if now.size != node.size or not node.content:
        return now.identity == node.identity
    if not now.content and node.mark and (now.mark, now.inode) == (node.mark, node.inode):
        now.content = node.content
    try:
        now.content = now.content or objects.identify(path)[0]
    except OSError:
        return now.identity == node.identity
    return now.content == node.content


def is_being_written(path: str) -> bool:
    """Whether some program has the file open for writing. Only Linux tells, by refusing a lease on it."""
    if sys.platform != "linux":
        return False
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, _signal.SIGURG)  # a writer who comes just now must not end us
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False


def _mark_of(path: str) -> int:
    try:
        return mark(os.lstat(path))
    except OSError:
        return 0
