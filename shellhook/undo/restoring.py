"""Carries out a plan, as an entry of its own. Each file arrives by a rename, so a kill loses nothing."""

from __future__ import annotations

import os
import shutil
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import with_parents
from shellhook.git.running import GitError
from shellhook.undo import attributes, objects, words
from shellhook.undo.contents import Blobs, Contents
from shellhook.undo.entry import Entry
from shellhook.undo.looking import node_at
from shellhook.undo.node import Node
from shellhook.undo.plan import Plan
from shellhook.undo.recording import Patience, Recorder
from shellhook.undo.watch import Watch
from shellhook.undo.workspace import RESTORING, Workspace

_ALL_THE_TIME = Patience(86400, 86400, 86400)


def carry_out(
    plan: Plan, contents: Contents, settings: Settings, own: Entry, reverts: Sequence[str], force: bool
) -> dict[str, str]:
    """`own` becomes the record, from which `redo` works. Returns what failed, with the reasons."""
    watch = Watch(own, own.id, str(os.getpid()))
    watch.named = _touched(plan)
    recorder = Recorder(contents.store, Workspace(own.root, is_walked=False), settings, _ALL_THE_TIME)
    recorder.keeper.use_all_space()
    _begin(recorder, watch, plan)
    restorer = _Restorer(plan, contents)

    def ends(each: Watch) -> bool:
        if each.entry.id == own.id:
            each.entry.end, each.entry.reverts = time.time_ns(), list(reverts) * restorer.is_whole
        return each.entry.id == own.id

    try:
        if not force:
            _require_copies(plan, watch)
        restorer.run()
    finally:
        recorder.end(ends)
    return restorer.failures


def _begin(recorder: Recorder, watch: Watch, plan: Plan) -> None:
    """A file in the way that its owner may not read is opened for as long as it takes to keep it."""
    opened: dict[str, int] = {}
    try:
        for name in plan.present.values():
            with suppress(OSError):
                if not os.access(name, os.R_OK) and stat.S_ISREG(mode := os.lstat(name).st_mode):
                    os.chmod(name, mode | stat.S_IRUSR)
                    opened[name] = mode
        recorder.begin(watch)
    finally:
        for name, mode in opened.items():
            os.chmod(name, mode)
    if opened:
        for name in opened.keys() & watch.before.keys():
            watch.before[name].mode = opened[name]
        watch.save(recorder.store)


def _touched(plan: Plan) -> dict[str, bool]:
    named = dict.fromkeys([*plan.writes, *plan.touches], False)
    for path in [*named, *(destination for _, destination in plan.moves)]:
        for folder in with_parents(os.path.dirname(path)):
            if folder in named or os.path.lexists(folder):
                break
            named[folder] = False
    removed = set(plan.removals)
    named |= {path: os.path.dirname(path) not in removed for path in removed}
    return named | {path: True for move in plan.moves for path in move}


def _require_copies(plan: Plan, watch: Watch) -> None:
    for name in plan.present.values():
        if (node := watch.before.get(name)) and node.is_file and node.gap:
            reason = words.gap_in_words(node.gap)
            raise UserError(
                tr(
                    "nothing was restored: {path} is in the way, and cannot be kept ({reason})",
                    path=name,
                    reason=reason,
                )
            )


class _Restorer:
    def __init__(self, plan: Plan, contents: Contents) -> None:
        self._plan, self._contents = plan, contents
        self.failures: dict[str, str] = {}
        self.is_whole = False
        self._twins: dict[tuple[int, ...], str] = {}  # a file that had several names -> the first that came back
        self._opened: dict[str, int] = {}  # folders that we have made writable -> their modes

    def run(self) -> None:
        plan = self._plan
        for path, node in sorted(plan.touches.items()):
            if node.is_folder:
                self._try(path, partial(self._open, path))
        for origin, destination in plan.moves:
            if not self._try(destination, partial(self._move, origin, destination)):
                return  # the later steps count on it
        from_git = {
            path: node for path, node in plan.writes.items() if node.git and not self._contents.stored_path(node)
        }
        for path in plan.removals:
            self._try(path, partial(self._remove, path))
        for path, node in plan.writes.items():
            if path not in from_git:
                self._try(path, partial(self._write, path, node, self._make))
        self._write_from_git(from_git)
        for folder, mode in self._opened.items():
            with suppress(OSError):
                os.chmod(folder, mode)
        folders = {path: node for path, node in plan.writes.items() if node.is_folder}
        for path, node in sorted((folders | plan.touches).items(), reverse=True):
            self._try(path, partial(self._set_attributes, path, node, with_time=path in folders))
        self.is_whole = not self.failures

    def _try(self, path: str, action: Callable[[], object]) -> bool:
        try:
            action()
        except (OSError, GitError) as error:
            self.failures[path] = getattr(error, "strerror", "") or str(error)
            return False
        return True

    def _open(self, folder: str) -> None:
        if not os.path.isdir(folder):
            self._open(os.path.dirname(folder))
            os.mkdir(folder)
        elif not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            mode = stat.S_IMODE(os.stat(folder).st_mode)
            os.chmod(folder, mode | 0o700)
            self._opened[folder] = mode

    def _move(self, origin: str, destination: str) -> None:
        for path in (origin, destination):
            self._open(os.path.dirname(path))
        os.rename(origin, destination)

    def _remove(self, path: str) -> None:
        if node := node_at(path):
            self._open(os.path.dirname(path))
            (shutil.rmtree if node.is_folder else os.unlink)(path)

    def _write_from_git(self, nodes: dict[str, Node]) -> None:
        for git_folder in {node.git for node in nodes.values()}:
            own = [(path, node) for path, node in nodes.items() if node.git == git_folder]
            blobs = None
            for position, (path, node) in enumerate(own):
                blobs = blobs or self._contents.blobs([node for _, node in own[position:]])
                if not self._try(path, partial(self._write, path, node, partial(_make_from_git, blobs))):
                    blobs = None  # git's output is out of step now

    def _write(self, path: str, node: Node, make: Callable[[str, Node, str], None]) -> None:
        self._open(os.path.dirname(path))
        if node.is_folder:
            os.makedirs(path, node.mode & 0o777 | 0o700, exist_ok=True)
            return
        staged = f"{os.path.dirname(path)}/{RESTORING}"
        self._remove(staged)
        try:
            make(path, node, staged)
            there = node_at(path)
            if there and there.is_file and there.inode == node.inode and min(there.links, node.links) > 1:
                if not os.path.samefile(staged, path):
                    objects.copy(staged, path, in_place=True)  # so that its other names get the content too
                self._set_attributes(path, node, with_time=True)
            else:
                self._set_attributes(staged, node, with_time=True, name=path)
                os.replace(staged, path)
        finally:
            self._remove(staged)
        if node.links > 1:
            self._twins.setdefault(node.identity, path)

    def _make(self, path: str, node: Node, staged: str) -> None:
        if stat.S_ISLNK(node.mode):
            os.symlink(node.content, staged)
        elif stat.S_ISFIFO(node.mode):
            os.mkfifo(staged)
        elif node.links > 1 and (twin := self._twins.get(node.identity) or _twin_beside(path, node)):
            os.link(twin, staged)
        else:
            objects.copy(self._plan.sources.get(path) or self._contents.stored_path(node), staged)

    def _set_attributes(self, path: str, node: Node, with_time: bool, name: str = "") -> None:
        """`name` is the one that a staged file is about to get."""
        status, mode = os.lstat(path), stat.S_IMODE(node.mode)
        if stat.S_IFMT(status.st_mode) != stat.S_IFMT(node.mode):
            return
        if (status.st_uid, status.st_gid) != (node.user, node.group):
            try:
                os.lchown(path, node.user, node.group)
            except PermissionError:
                if not with_time:  # the owner is what was to come back
                    raise
                mode &= ~(stat.S_ISUID | stat.S_ISGID)  # they would now lend out our rights
        if not stat.S_ISLNK(status.st_mode):
            try:
                if node.attributes is not None:
                    attributes.write(path, node.attributes)
            except OSError as error:  # the content is still worth having
                reason = tr("its extended attributes could not be set ({reason})", reason=error.strerror)
                self.failures[name or path] = reason
            os.chmod(path, mode)
        if with_time:
            os.utime(path, ns=(time.time_ns(), node.modified), follow_symlinks=False)


def _twin_beside(path: str, node: Node) -> str:
    """Another name in the same folder that the file still has."""
    with os.scandir(os.path.dirname(path)) as entries:
        names = [entry.path for entry in entries if entry.inode() == node.inode and entry.path != path]
    return next((name for name in names if (found := node_at(name)) and found.identity == node.identity), "")


def _make_from_git(blobs: Blobs, _path: str, _node: Node, staged: str) -> None:
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        blobs.write_next(file)
