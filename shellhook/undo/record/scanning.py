"""Brings a project's checkpoint up to date, and records what had changed.

A scan takes one folder at a time from two queues: the urgent folders, which the coming line names, and then the rest.
For most folders `unchanged` shows from stat data that there is nothing to do. Any other is *visited*: each name in it
is compared with its node, each difference becomes a change, and each new or changed file is queued for copying.

Copies, changes and folders are saved together, in one transaction for each round. So a scan can stop after any folder,
and a later one goes on from there.
"""

import os
import stat
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from shellhook.core.deadline import Deadline
from shellhook.core.paths import is_within, with_parents
from shellhook.system.files import is_in_the_cloud
from shellhook.system.spellings import is_respelt, real_path
from shellhook.undo import git_files
from shellhook.undo.git_files import GitPart
from shellhook.undo.journal_records import Change, Trait
from shellhook.undo.node import SMALL, TICK_NS, Node, is_same, settled_signature, stat_signature
from shellhook.undo.record import dating, unchanged
from shellhook.undo.record.copying_files import BULK_SHARE, Copier, FileToCopy
from shellhook.undo.record.dating import ChangeDater
from shellhook.undo.store.checkpoint import RETRIED_GAPS, TOP, Checkpoint, Folder
from shellhook.undo.workspace import is_sandbox_placeholder

_MOST_NAMES = 300_000  # past this, a project's new folders are not entered
_LEAST_NAMES_LOOKED_AT = 3000  # however slow the machine is at the moment
_MOST_LINKS = 20
_GLANCING_SHARE = 0.7
_FILES_A_ROUND = 5000
# A large file that keeps changing, such as a live log, is copied only once it has been quiet.
_BUSY_BYTES = 64_000_000
_QUIET_NS = 60_000_000_000
_OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Selection:
    """What the line that is about to run needs of the checkpoint. Each path stands for all that is below it too.

    `urgent` paths are looked at first, and get the most time. `destroyed` ones are also read and hashed, whatever their
    times say. `most_bytes` caps their copies, if that is to be less than a line may take.
    """

    def __init__(
        self, urgent: Iterable[str] = (), destroyed: Iterable[str] = (), most_bytes: int | None = None
    ) -> None:
        self.urgent = set(urgent)
        self.destroyed = set(destroyed)
        self.most_bytes = most_bytes
        self.on_the_way = {folder for path in self.urgent for folder in with_parents(path)}

    def wants(self, path: str) -> bool:
        return bool(self.urgent) and not self.urgent.isdisjoint(with_parents(path))

    def destroys(self, path: str) -> bool:
        return bool(self.destroyed) and not self.destroyed.isdisjoint(with_parents(path))

    def is_urgent(self, folder: str) -> bool:
        """Return whether a folder is wanted, or leads to something that is."""
        return bool(self.urgent) and (folder in self.on_the_way or self.wants(folder))


class TimeLimits(NamedTuple):
    urgent: Deadline  # for the selection
    walking: Deadline | None  # for looking at the other folders; None leaves them all for later
    copying: Deadline  # for copying the files in those


class _Listing(Enum):
    """What the checkpoint had of a folder before a visit."""

    KNOWN = auto()  # its listing, to compare with
    OLD = auto()  # no listing, and the folder was there before any checkpoint, so what is in it is not new
    NEW = auto()  # no listing, and the folder has appeared since, so what is in it is new too


class _Visit(NamedTuple):
    """One close look at a folder."""

    path: str
    status: os.stat_result | None  # None for TOP
    listing: _Listing
    appeared_at: int  # the wall-clock time for a NEW folder, and otherwise 0
    since: int  # the moment of the look before
    git_folder: str  # the one that it lies in, or ""


class _CopyQueue:
    """The files that a scan has yet to copy. It shares the project's cap out among them."""

    def __init__(self, checkpoint: Checkpoint, copier: Copier, selection: Selection) -> None:
        self.files: list[FileToCopy] = []
        self.recently_changed: set[str] = set()  # those that have changed since their folder was first listed
        self.earlier: dict[str, Node] = {}  # the old nodes of those that are read again, and seem to be as they were
        self.gone_by_inode: dict[int, Node] = {}  # what has gone, in case it turns up under another name
        self.is_complete = True  # no copy was left for later
        self.unkept: dict[str, Node | None] = {}  # the destroyed paths that have no copy
        self.kept_sizes: dict[str, int] = {}  # by content id, for the destroyed files that have one

        self._checkpoint = checkpoint
        self._copier = copier
        self._selection = selection
        self._stored_bytes = checkpoint.stored_bytes
        self._room_for_wanted = copier.cap if selection.most_bytes is None else selection.most_bytes

    def add(self, path: str, node: Node, may_be_busy: bool) -> None:
        if may_be_busy and 0 <= time.time_ns() - node.modified < _QUIET_NS and not self._selection.wants(path):
            node.gap = "busy"
        else:
            node.gap = "later"
            self.files.append((path, node))

    def copy_round(self, limits: TimeLimits, is_last: bool) -> None:
        """Copy what the line names, then new small work, and then the rest.

        Large files stay queued until the last round, so that they do not take the room of small ones.
        """
        wanted: list[FileToCopy] = []
        recent: list[FileToCopy] = []
        others: list[FileToCopy] = []
        queued, self.files = self.files, []
        for path, node in queued:
            if self._takes_over_copy(path, node):
                continue
            if node.size > SMALL and not is_last:
                self.files.append((path, node))
            elif self._selection.wants(path):
                wanted.append((path, node))
            elif node.size <= SMALL and path in self.recently_changed:
                recent.append((path, node))
            else:
                others.append((path, node))
        copier = self._copier
        is_named = bool(self._selection.destroyed)
        self._room_for_wanted -= copier.keep(wanted, limits.urgent, self._room_for_wanted, is_named)
        self._stored_bytes += copier.keep(recent, limits.copying, copier.cap - self._stored_bytes)
        self._checkpoint.notes.crowded_out += sum(node.size for _, node in recent if node.gap == "too large")
        self._stored_bytes += copier.keep(others, limits.copying, int(copier.cap * BULK_SHARE) - self._stored_bytes)
        for path, node in wanted:
            if self._selection.destroys(path):
                self._note_destroyed(path, node)
        for path, node in (*wanted, *recent, *others):
            if node.gap:
                self._make_do_without_copy(path, node)

    def _takes_over_copy(self, path: str, node: Node) -> bool:
        """Give a file that was only moved the copy that it had under its old name. Return whether it was one."""
        moved = self.gone_by_inode.get(node.inode)
        if moved and not moved.gap and unchanged.has_same_bytes(moved, node) and not self._selection.destroys(path):
            node.take_content(moved)
            return True
        return False

    def _note_destroyed(self, path: str, node: Node) -> None:
        if node.gap:
            self.unkept[path] = replace(node)
        else:
            self.kept_sizes[node.content] = node.size

    def _make_do_without_copy(self, path: str, node: Node) -> None:
        if node.gap == "later":
            self.is_complete = False
            self._checkpoint.seen.pop(path.rpartition("/")[0], None)  # so that the next scan comes back to it
        if path in self.earlier and node.gap in (*RETRIED_GAPS, "too large", "cloud"):
            node.take_content(self.earlier[path])  # that copy is better than none
            node.signature = 0


class Scan:
    """One pass over a project.

    `record` is given each round's changes, inside the transaction that saves the round. `line_starts` are the moments
    at which the lines that may still be running began.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        copier: Copier,
        record: Callable[[list[Change]], None],
        selection: Selection,
        line_starts: Sequence[int],
    ) -> None:
        self.copy_queue = _CopyQueue(checkpoint, copier, selection)
        self.is_walked = False  # every folder was looked at

        self._checkpoint = checkpoint
        self._copier = copier
        self._record = record
        self._selection = selection
        self._dater = ChangeDater(checkpoint.store, checkpoint.notes.skew)
        self._line_start_times = [moment - self._dater.skew for moment in line_starts]
        self._has_new_settings = checkpoint.notes.stamp != copier.exclusions.stamp
        self._folders_at_start = list(checkpoint.folders.values())
        self._names_added = 0
        self._names_looked_at = 0
        self._root = ""
        self._urgent: list[str] = []
        self._queue: list[str] = []
        self._discovered: set[str] = set()  # the folders that this very scan has found to be new

        # What has been found, and is not saved yet.
        self._changes: list[Change] = []
        self._visited: dict[str, tuple[int, dict[str, Node], int]] = {}  # the arguments for `Folder.listed`
        self._added_or_gone: dict[str, Folder | None] = {}  # new unlisted folders, and None for those that went
        self._new_git_folders: dict[str, tuple[int, int] | None] = {}  # when each appeared; None if it was always there

    def run(self, tops: list[str], since: int, limits: TimeLimits, glances: bool = False) -> None:
        """Look at each folder below `tops` that this process has not seen since a moment.

        Those that changed last come first. A scan that may not get to the end `glances` at all of them beforehand, and
        begins with those in which a name came or went.
        """
        notes = self._checkpoint.notes
        self._root = tops[0]
        self._fill_queues(since, limits.copying.share(_GLANCING_SHARE) if glances else None)
        self._visit(TOP, [top[1:] for top in tops], None, notes.scanned)
        while (self._urgent and limits.urgent.left()) or (self._queue and not self._is_late(limits)):
            self._look((self._urgent or self._queue).pop())
            if len(self.copy_queue.files) >= _FILES_A_ROUND:
                self._save_round(limits, is_last=False)
        self.is_walked = not (self._urgent or self._queue)
        self.copy_queue.unkept |= dict.fromkeys(filter(self._selection.destroys, self._urgent))
        if self.is_walked:
            notes.stamp = self._copier.exclusions.stamp
            notes.scanned = max(notes.scanned, since)
            notes.skew = self._dater.skew
        self._save_round(limits, is_last=True)

    # Choosing the folders to visit

    def _fill_queues(self, since: int, glancing: Deadline | None) -> None:
        """Queue the folders that are due. Each queue is taken from its end."""
        folders, seen = self._checkpoint.folders, self._checkpoint.seen
        urgent = set(filter(self._selection.is_urgent, folders)) if self._selection.urgent else set()
        due = [path for path in folders if path != TOP and (seen.get(path, -1) < since or path in urgent)]
        due.sort(key=lambda path: (folders[path].changed_at, -len(path)))
        if glancing and (changed := unchanged.folders_with_other_names(reversed(due), folders, glancing)):
            due.sort(key=changed.__contains__)
        self._urgent = [path for path in due if path in urgent]
        self._queue = [path for path in due if path not in urgent]

    def _is_late(self, limits: TimeLimits) -> bool:
        """Return whether the folders that are not urgent must be left for later."""
        if limits.walking is None or not limits.urgent.left() or self._copier.is_interrupted():
            return True
        return self._names_looked_at > _LEAST_NAMES_LOOKED_AT and not limits.walking.left()

    def _folder(self, path: str) -> Folder | None:
        return self._added_or_gone[path] if path in self._added_or_gone else self._checkpoint.folders.get(path)

    def _look(self, path: str) -> None:
        """Visit a folder, unless it is plainly unchanged."""
        checkpoint = self._checkpoint
        folder = self._folder(path)
        if folder is None or path in self._visited:
            return
        last_look = checkpoint.seen.get(path, 0)
        checkpoint.seen[path] = checkpoint.store.now()
        if is_in_the_cloud(path):
            return
        try:
            descriptor = os.open(path, _OPEN_FOLDER)
        except OSError:
            return  # the folder above tells what became of it
        try:
            status = os.fstat(descriptor)
            has_same_names = unchanged.has_same_names(folder, status)
            if has_same_names and self._is_unchanged(path, folder, descriptor):
                self._count(folder.name_count)
                return
            names = folder.name_list() if has_same_names else os.listdir(descriptor)
            self._count(len(names))
            if not self._is_reached_by_another_name(path, folder):
                self._visit(path, names, status, max(last_look, checkpoint.notes.scanned))
        except OSError:
            pass
        finally:
            os.close(descriptor)

    def _count(self, names: int) -> None:
        self._names_looked_at += names + 1
        self._copier.report_progress(names)

    def _is_unchanged(self, path: str, folder: Folder, descriptor: int) -> bool:
        """Return whether a folder that has the same names needs no visit."""
        if not folder.digest or self._has_new_settings:
            return False
        if self._selection.urgent and self._line_needs_visit(path, folder):
            return False
        return self._holds_loose_objects(path) or unchanged.has_untouched_children(folder, descriptor)

    def _line_needs_visit(self, path: str, folder: Folder) -> bool:
        selection = self._selection
        if not selection.is_urgent(path):
            return False
        # The gaps are sought in the packed nodes, since unpacking them all would take longer than the scan.
        may_have_gaps = b"too large" in folder.nodes or b"too many" in folder.nodes
        return may_have_gaps or path in selection.on_the_way or selection.destroys(path)

    def _holds_loose_objects(self, path: str) -> bool:
        """Return whether this is a folder such as `.git/objects/ab`, whose files git never changes."""
        return path[:-2].endswith("/objects/") and path[: -len("/objects/ab")] in self._checkpoint.git_folders

    def _is_reached_by_another_name(self, path: str, folder: Folder) -> bool:
        """Return whether a folder opens only through a link, or a new spelling. A folder above records that change."""
        if os.path.realpath(path) != path:
            return True
        inside_project = (each for each in with_parents(path) if os.path.dirname(each) in self._checkpoint.folders)
        return folder.is_listed and any(map(is_respelt, inside_project))

    # Visiting a folder

    def _visit(self, path: str, names: list[str], status: os.stat_result | None, since: int) -> None:
        """Compare each name in a folder with its node in the checkpoint."""
        folder = self._folder(path) or Folder.unlisted(0)
        visit = self._begin_visit(path, folder, names, status, since)
        changes_before = len(self._changes)
        unmatched = folder.unpack()
        nodes = {}
        has_arrivals = False
        for name in names:
            child = f"{path}/{name}"
            if found := self._stat_if_recorded(child):
                before = unmatched.pop(name, None)
                if before is None or before.inode != found.st_ino:
                    has_arrivals = True
                nodes[name] = self._compare(child, found, before, visit)
        is_lone_deletion = status is not None and len(unmatched) == 1 and not has_arrivals
        for name, before in unmatched.items():
            child = f"{path}/{name}"
            if status is None and os.path.lexists(child):
                self._forget_below(child)  # it is still there, but is no longer walked for this project
            else:
                ctime = status.st_ctime_ns if status else 0
                self._note_gone(child, before, since, ctime, Trait.ALONE if is_lone_deletion else 0)

        if visit.listing is not _Listing.KNOWN:
            self._names_added += len(nodes)
        changed_at = folder.changed_at
        if visit.listing is not _Listing.OLD and len(self._changes) > changes_before:
            changed_at = time.time_ns()
        elif visit.listing is _Listing.OLD and status:
            changed_at = max((node.modified for node in nodes.values()), default=0)
        self._visited[path] = (settled_signature(status) if status else 0, nodes, changed_at)

    def _begin_visit(
        self, path: str, folder: Folder, names: list[str], status: os.stat_result | None, since: int
    ) -> _Visit:
        """Describe a visit, and note if the folder turns out to be a git folder."""
        appeared_at = 0 if folder.is_listed else folder.changed_at
        first_listing = _Listing.NEW if appeared_at else _Listing.OLD
        listing = _Listing.KNOWN if folder.is_listed else first_listing
        git_folders = self._checkpoint.git_folders
        if status and path not in git_folders and git_files.is_git_folder(path, names):
            git_folders.add(path)
            was_there = listing is _Listing.OLD or "HEAD" in folder.name_list()
            earliest, latest, _ = self._dater.moments(since, status.st_ctime_ns, is_exact=False)
            self._new_git_folders[path] = None if was_there else (earliest, latest)
        return _Visit(path, status, listing, appeared_at, since, git_files.folder_around(path, git_folders))

    def _stat_if_recorded(self, path: str) -> os.stat_result | None:
        """Return None for a path that has gone by now, or is of a kind that checkpoints ignore."""
        try:
            found = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        is_ignored = not stat.S_ISDIR(found.st_mode) and (
            self._copier.exclusions.is_ignored(path)
            or stat.S_ISSOCK(found.st_mode)
            or is_sandbox_placeholder(path, found)
        )
        return None if is_ignored else found

    def _compare(self, path: str, found: os.stat_result, before: Node | None, visit: _Visit) -> Node:
        """Return the node for what is at a path now, and note the change if it is not the old node."""
        if before and unchanged.is_untouched(before, found) and not self._must_be_read_again(path, before):
            if before.is_file and before.gap and self._deserves_another_try(path, before):
                self.copy_queue.add(path, before, may_be_busy=before.gap == "busy")
            self._note_if_left_out(path, before)
            return before
        node = Node.from_stat(path, found)
        if node.is_folder:
            self._decide_on_entering(path, node, found, before, visit)
            self._note_if_left_out(path, node)
        elif node.is_link:
            self._note_link(path)
        elif before and self._is_same_git_object(path, before, node, visit):
            node.take_content(before)
        elif node.is_file:
            self.copy_queue.add(path, node, may_be_busy=before is not None and before.size > _BUSY_BYTES)
            if before and not before.gap and before.identity == node.identity:
                self.copy_queue.earlier[path] = before
        self._follow_what_is_below(path, found, before, node, visit)
        self._note_change(path, found, before, node, visit)
        return node

    def _must_be_read_again(self, path: str, node: Node) -> bool:
        """Return whether an untouched node is made again all the same."""
        if node.is_folder:
            return self._has_new_settings or (node.gap == "too many" and self._selection.is_urgent(path))
        return node.is_file and self._selection.destroys(path)

    def _deserves_another_try(self, path: str, uncopied: Node) -> bool:
        return uncopied.gap in RETRIED_GAPS or self._has_new_settings or self._selection.wants(path)

    def _is_same_git_object(self, path: str, before: Node, node: Node, visit: _Visit) -> bool:
        """Return whether this is one of git's objects, whose time git has renewed. Their content never changes."""
        if not (visit.git_folder and before.is_stored and before.size == node.size) or self._selection.destroys(path):
            return False
        return git_files.part_at(path, visit.git_folder) == GitPart.OBJECT

    @cached_property
    def _names_at_start(self) -> int:
        return sum(folder.name_count for folder in self._folders_at_start)

    def _decide_on_entering(
        self, path: str, node: Node, found: os.stat_result, before: Node | None, visit: _Visit
    ) -> None:
        """Give a folder's node the gap that keeps scans out of it, if there is one."""
        if visit.status:
            is_mount = found.st_dev != visit.status.st_dev
            node.gap = self._copier.exclusions.why_not_entered(
                path, is_mount=is_mount, is_in_git=bool(visit.git_folder)
            )
        if node.gap:
            return
        is_optional = not (before and before.is_entered) and not self._selection.is_urgent(path)
        if not os.access(path, os.R_OK | os.X_OK):
            node.gap = "unreadable"
        elif is_optional and self._names_at_start + self._names_added > _MOST_NAMES:
            node.gap = "too many"

    def _note_if_left_out(self, path: str, node: Node) -> None:
        if node.is_folder and node.gap not in (None, "rebuildable") and self._selection.destroys(path):
            self.copy_queue.unkept[path] = node

    def _note_link(self, path: str) -> None:
        """Remember a link that leads to a folder outside the project."""
        links = self._checkpoint.notes.links
        target = real_path(path)
        if len(links) < _MOST_LINKS and os.path.isdir(target) and not is_within(target, self._root):
            links[path] = target

    def _follow_what_is_below(
        self, path: str, found: os.stat_result, before: Node | None, node: Node, visit: _Visit
    ) -> None:
        """Deal with the contents of a path that has become a folder which is entered, or has stopped being one."""
        if not (before and before.is_entered):
            if node.is_entered:
                self._add_folder(path, found, before, visit)
        elif not node.is_folder:
            self._note_gone_below(path, visit.since, found.st_ctime_ns, traits=0)
        elif node.gap == "unreadable":
            self._note_gone_below(path, visit.since, found.st_ctime_ns, Trait.HIDDEN)
        elif node.gap:
            self._forget_below(path)

    def _add_folder(self, path: str, found: os.stat_result, before: Node | None, visit: _Visit) -> None:
        # A folder outside the root that joins the walk while no line runs, such as a link's target, is not new.
        has_only_joined = visit.status is None and path != self._root and not self._line_start_times
        was_there = visit.listing is _Listing.OLD or (before is not None and before.is_folder) or has_only_joined
        self._added_or_gone[path] = Folder.unlisted(0 if was_there else max(found.st_ctime_ns, visit.appeared_at))
        if not was_there and (visit.listing is _Listing.KNOWN or path.rpartition("/")[0] in self._discovered):
            self._discovered.add(path)
        queue = self._urgent if self._selection.is_urgent(path) else self._queue
        queue.append(path)

    # Noting changes

    def _note_change(self, path: str, found: os.stat_result, before: Node | None, node: Node, visit: _Visit) -> None:
        if visit.listing is not _Listing.KNOWN and self._may_be_edited_unseen(path, found, visit):
            if node.is_folder:
                return
            # Undo must not take the file for a new one and remove it. So it gets an earlier version, with no copy.
            before = replace(node, inode=0, signature=0, content="", git="", gap="later")
        elif visit.listing is _Listing.OLD:
            return
        if before is None or before.signature != stat_signature(found):
            self.copy_queue.recently_changed.add(path)
        ctime = found.st_ctime_ns
        is_exact = not node.is_folder
        has_arrived = before is None or before.inode != node.inode
        if has_arrived and visit.status and ctime < max(visit.appeared_at, visit.since - self._dater.skew):
            # Its own time is too old for that, so it came inside a folder that was moved.
            ctime = max(visit.appeared_at, visit.status.st_ctime_ns)
            is_exact = False
        self._changes.append(self._dater.change(path, before, node, visit.since, ctime, is_exact))

    def _may_be_edited_unseen(self, path: str, found: os.stat_result, visit: _Visit) -> bool:
        """Return whether a line that began before the folder was first listed may have changed this path."""
        if path.rpartition("/")[0] in self._discovered:
            return False
        has_joined_late = visit.listing is _Listing.OLD and self._checkpoint.notes.stamp
        changed_at = found.st_mtime_ns if has_joined_late else found.st_ctime_ns
        return any(visit.appeared_at < start <= changed_at + TICK_NS for start in self._line_start_times)

    def _note_gone(self, path: str, before: Node, since: int, ctime: int, traits: int) -> None:
        if before.is_entered:
            was_listed = self._note_gone_below(path, since, ctime, traits)
            if not was_listed:
                before.gap = "later"
        change = self._dater.change(path, before, None, since, ctime, is_exact=False)
        change.traits = int(traits)
        self._changes.append(change)
        self.copy_queue.gone_by_inode[before.inode] = before

    def _note_gone_below(self, path: str, since: int, ctime: int, traits: int) -> bool:
        """Note that all that was in a folder has gone. Return False if the folder had never been listed."""
        folder = self._folder(path)
        nodes = self._remove_folder(path)
        for name, node in nodes.items():
            self._note_gone(f"{path}/{name}", node, since, ctime, traits)
        return bool(nodes) or (folder is not None and folder.is_listed)

    def _forget_below(self, path: str) -> None:
        """Take a folder's contents out of the checkpoint, without recording them as deleted."""
        for name, node in self._remove_folder(path).items():
            if node.is_entered:
                self._forget_below(f"{path}/{name}")

    def _remove_folder(self, path: str) -> dict[str, Node]:
        """Take one folder out of the checkpoint, and return the nodes that it had."""
        folder = self._folder(path)
        self._added_or_gone[path] = None
        if path in self._visited:
            _, nodes, _ = self._visited.pop(path)
            return nodes
        return folder.unpack() if folder else {}

    # Saving

    def _save_round(self, limits: TimeLimits, is_last: bool) -> None:
        """Make the queued copies. Then save them with their changes and folders, but for folders that still wait."""
        checkpoint = self._checkpoint
        self.copy_queue.copy_round(limits, is_last)
        waiting = {path.rpartition("/")[0] for path, _ in self.copy_queue.files}
        changes = [each for each in self._changes if each.path.rpartition("/")[0] not in waiting and _is_real(each)]
        self._changes = [each for each in self._changes if each.path.rpartition("/")[0] in waiting]
        for change in changes:
            change.unit = git_files.folder_around(change.path, checkpoint.git_folders)
        dating.mark_growth(changes, self._copier.copies)
        refs = self._read_refs(changes, limits.urgent)
        folders, self._added_or_gone = self._added_or_gone, {}
        for path in [path for path in self._visited if path not in waiting]:
            folder = Folder.listed(*self._visited.pop(path))
            if path in folders or folder != checkpoint.folders.get(path):
                folders[path] = folder
        with checkpoint.store.transaction():
            checkpoint.save(folders)
            self._record(changes)
            self._copier.copies.save()
            for git_folder, values in refs.items():
                checkpoint.save_refs(git_folder, values)
            for git_folder in checkpoint.git_folders & folders.keys():
                if folders[git_folder] is None:
                    checkpoint.forget_git_folder(git_folder)

    def _read_refs(self, changes: list[Change], deadline: Deadline) -> dict[str, dict[str, str]]:
        """Return the refs of each git folder in which they may have changed, and add what differs to the changes."""
        checkpoint = self._checkpoint
        due, self._new_git_folders = self._new_git_folders, {}
        never_read = {git_folder for git_folder, moments in due.items() if moments is None}
        for change in changes:
            git_folder = change.unit
            if not git_folder or git_folder in never_read:
                continue
            part = git_files.part_of(change)
            if part == GitPart.OBJECT and change.is_loss and git_folder not in checkpoint.notes.doubted:
                checkpoint.notes.doubted.append(git_folder)
            if part == GitPart.REF_STORAGE or change.path in (git_folder + "/objects", git_folder + "/config"):
                earliest, latest = due.get(git_folder) or (change.earliest, change.latest)
                due[git_folder] = min(earliest, change.earliest), max(latest, change.latest)
        refs = {}
        for git_folder, moments in due.items():
            refs[git_folder] = git_files.read_refs(git_folder, deadline) if os.path.isdir(git_folder) else {}
            if moments:
                old = checkpoint.refs(git_folder)
                changes += dating.ref_changes(git_folder, old, refs[git_folder], moments, checkpoint.store.now())
        return refs


def _is_real(change: Change) -> bool:
    """Return whether more than a time has changed. In a folder that is not entered, its time is all that shows."""
    before, after = change.before, change.after
    if before and after and after.gap == "rebuildable" and before.modified != after.modified:
        return True
    return not is_same(before, after)
