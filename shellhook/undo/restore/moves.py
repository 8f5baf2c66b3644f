"""Plans to rename back what was only renamed, and shows the disk as it will be after those moves.

A rename needs no copy, and takes along whatever no checkpoint holds.
"""

import os
from collections.abc import Iterable
from dataclasses import replace

from shellhook.core.paths import is_within, with_parents
from shellhook.system.spellings import other_spellings
from shellhook.undo import git_files
from shellhook.undo.git_files import GitPart
from shellhook.undo.node import Node, has_content, has_same_content, is_other_tool_folder, node_at
from shellhook.undo.restore.targets import RestoreTarget


class Disk:
    """Looks up paths as if the moves that are planned so far had been made, and remembers the answers."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._misspelt = other_spellings(paths)
        self._origins: dict[str, str] = {}  # a path that a move fills -> where from; one that it empties -> ""
        self._found: dict[str, Node | None] = {}

    def move(self, origin: str, destination: str) -> None:
        self._origins |= {destination: origin, origin: ""}

    def look_again(self) -> None:
        """Forget the answers so far. Call this after the last move."""
        self._found.clear()

    def moved_part(self, path: str) -> str:
        """Return the path, or the folder above it, that a move fills or empties, or else an empty string."""
        return next((each for each in with_parents(path) if each in self._origins), "") if self._origins else ""

    def name_now(self, path: str) -> str:
        """Return the present name of what will be at the path after the moves. It is empty if nothing will be."""
        folder = self.moved_part(path)
        if not (folder and self._origins[folder]):
            return "" if folder else path
        name = self._origins[folder] + path[len(folder) :]
        return name if self.moved_part(name) == self._origins[folder] else ""  # or another move takes it from there

    def node(self, path: str) -> Node | None:
        """Return what will be at the path. Nothing is found through a link."""
        if path not in self._found:
            above = self.node(os.path.dirname(path)) if path != "/" else None
            try:
                is_reachable = path == "/" or path in self._origins or (above is not None and above.is_folder)
                name = self.name_now(path)
                self._found[path] = node_at(name) if is_reachable and name not in self._misspelt else None
            except OSError:
                self._found[path] = None
        return self._found[path]

    def holds(self, path: str, node: Node | None) -> bool:
        """Return whether the path has the node's content."""
        now = self.node(path)
        if now and node and now.is_file and node.is_file:
            return has_content(self.name_now(path), now, node)
        return has_same_content(now, node)


def plan_moves(targets: dict[str, RestoreTarget], disk: Disk) -> list[tuple[str, str]]:
    """Return the renames to make, as origin and destination. They are applied to `disk` and to the targets."""
    movable = {
        path: target
        for path, target in targets.items()
        if not target.git_folder or git_files.part_at(path, target.unit) == GitPart.FILE
    }
    arrived_by_inode = {
        target.left.inode: path
        for path, target in movable.items()
        if target.left
        and (not has_same_content(target.left, target.wanted) or is_other_tool_folder(target.wanted, target.left))
    }
    moves = []
    already_made: dict[str, str] = {}  # by an undo that was killed
    for path in sorted(movable):
        wanted = movable[path].wanted
        if wanted is None or movable[path].is_cut_short:
            continue
        origin = arrived_by_inode.get(wanted.inode)
        if not origin or is_within(path, origin) or is_within(origin, path):
            continue
        if disk.moved_part(origin) or disk.moved_part(path) or not already_made.keys().isdisjoint(with_parents(origin)):
            continue  # another move takes care of it
        at_origin, at_destination = disk.node(origin), disk.node(path)
        if at_destination and wanted.is_folder and not at_origin and _may_be_one_file(at_destination, wanted):
            already_made[origin] = path
        is_free = not os.path.lexists(path) and _lies_in_a_folder(path, disk)
        has_one_name = wanted.links == 1 or wanted.is_folder
        if (
            at_origin
            and is_free
            and has_one_name
            and disk.holds(origin, wanted)
            and _may_be_one_file(at_origin, wanted)
        ):
            moves.append((origin, path))
            disk.move(origin, path)
    disk.look_again()
    if destinations := dict(moves) | already_made:
        _apply_moves(targets, destinations)
    return moves


def settle_unentered_folders(targets: dict[str, RestoreTarget], disk: Disk) -> tuple[list[tuple[str, str]], list[str]]:
    """Adjust the targets for folders such as node_modules, which only their inodes tell apart.

    Where one was set aside for another, the newer one is to be removed, and a second plan moves the earlier one back.
    Return those moves, and the folders in whose place another stands for good.
    """
    by_inode = {each.left.inode: path for path, each in targets.items() if each.left and each.left.is_folder}
    moves = []
    lost = []
    for path, target in list(targets.items()):
        wanted = target.wanted
        if not (wanted and wanted.gap == "rebuildable" and is_other_tool_folder(wanted, disk.node(path))):
            continue
        origin = by_inode.get(wanted.inode, "")
        if not (origin and (moved := disk.node(origin)) and _may_be_one_file(moved, wanted)):
            lost.append(path)
            continue
        moves.append((origin, path))
        targets[path] = replace(target, wanted=None)
        for each in [each for each in targets if is_within(each, origin) or is_within(origin, each)]:
            if targets[each].wanted is None:
                del targets[each]
    _drop_what_went_with_its_folder(targets, disk)
    return moves, lost


def _drop_what_went_with_its_folder(targets: dict[str, RestoreTarget], disk: Disk) -> None:
    """Drop the targets inside a folder such as node_modules that the entries made, if it has been removed already."""
    new = (path for path, each in targets.items() if each.left and each.left.gap == "rebuildable" and not each.wanted)
    if gone := {path for path in new if disk.node(path) is None}:
        for path in [path for path in targets if not gone.isdisjoint(with_parents(os.path.dirname(path)))]:
            del targets[path]


def _may_be_one_file(one: Node, other: Node) -> bool:
    """Compare identities, and for files contents too, since archives can give two files one inode and time."""
    if one.is_folder:
        return one.is_same_inode(other) if one.born and other.born else one.identity == other.identity
    return one.identity == other.identity and has_same_content(one, other)


def _lies_in_a_folder(path: str, disk: Disk) -> bool:
    """Return whether the nearest thing that exists above the path is a folder, and not a link or a file."""
    parent = os.path.dirname(path)
    node = disk.node(parent)
    return node.is_folder if node else _lies_in_a_folder(parent, disk)


def _apply_moves(targets: dict[str, RestoreTarget], destinations: dict[str, str]) -> None:
    """Expect what the entries left at or below each origin to be found under its old name."""
    for path, target in sorted(targets.items()):  # each folder before what is in it
        origin = next((each for each in with_parents(path) if each in destinations), None)
        if origin is None:
            continue
        destination = destinations[origin]
        targets[path] = replace(target, left=None)
        top = targets[destination].wanted
        moved = destination + path.removeprefix(origin)
        unit = destination + target.unit.removeprefix(origin) if is_within(target.unit, origin) else target.unit
        if moved in targets:
            targets[moved] = replace(targets[moved], left=target.left)
        elif top and top.is_entered and (unit or os.path.dirname(moved) in targets):
            targets[moved] = RestoreTarget(None, target.left, unit, target.traits)  # it came after the move
