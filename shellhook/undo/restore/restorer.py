"""Carries out a plan, as a line of its own. Each file arrives by a rename, so a kill loses nothing.

Nothing is replaced or removed unless, at that instant, it is what the plan saw and the store has its copy.
"""

from __future__ import annotations

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from shellhook import undo
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import with_parents
from shellhook.git.running import GitError
from shellhook.system import attributes
from shellhook.system.files import copy_file, open_file
from shellhook.system.spellings import spellings_at
from shellhook.undo import words
from shellhook.undo.contents import KeptContents
from shellhook.undo.facts import Began, EventKind, Naming
from shellhook.undo.node import Node, has_content, has_same_content, identify, node_at
from shellhook.undo.record.observer import TimeBudget
from shellhook.undo.record.recorder import Recorder
from shellhook.undo.restore import repositories
from shellhook.undo.restore.plan import Plan
from shellhook.undo.store import checkpoint
from shellhook.undo.workspace import RESTORING, Exclusions, Workspace

_ALL_THE_TIME = TimeBudget.whole(86400)
_ONE = Naming.WRITES | Naming.WATCHED
_ALL_BELOW = _ONE | Naming.WRITES_BELOW | Naming.WATCHED_BELOW


class _LeftAlone(Exception):
    """Replacing or removing this would lose something."""


def carry_out(
    plan: Plan, contents: KeptContents, settings: Settings, own: Began, home: Workspace, reverts: Sequence[str]
) -> dict[str, str]:
    """`own` becomes the line from which `redo` works. Returns what failed, with the reasons."""
    own.author, own.process = own.id, os.getpid()
    recorder = Recorder(undo.Caller(own.author, own.cwd, own.process), settings)
    recorder.budget = _ALL_THE_TIME
    recorder.keeper.use_all_space()
    with _readable(plan.present.values()) as modes:
        kept = recorder.open_line(own, _names(plan), home)
    line, store = recorder.line, recorder.store
    assert line is not None
    if modes:
        for name in modes.keys() & kept.keys():
            kept[name].mode = modes[name]
        recorder.journal.set_watch(own.id, own.moment, kept)
    restorer = _Restorer(plan, contents, kept, Exclusions(settings))
    try:
        restorer.run()
        if reverts and not restorer.failures:
            recorder.journal.add_event(line, EventKind.REVERTED, store.now(), list(reverts))
    finally:
        if restorer.untouched:
            recorder.journal.add_event(line, EventKind.SKIPPED, store.now(), restorer.untouched)
        for path, node in plan.writes.items():
            if node.is_folder and os.path.isdir(path) and checkpoint.number_at(store, path):
                checkpoint.adopt(store, path)
        recorder.end()
    return restorer.failures


@contextmanager
def _readable(names: Iterable[str]) -> Iterator[dict[str, int]]:
    """Open the files that their owner may not read, for as long as it takes to keep them. Gives their real modes."""
    opened: dict[str, int] = {}
    try:
        for name in names:
            with suppress(OSError):
                if not os.access(name, os.R_OK) and stat.S_ISREG(mode := os.lstat(name).st_mode):
                    os.chmod(name, mode | stat.S_IRUSR)
                    opened[name] = mode
        yield opened
    finally:
        for name, mode in opened.items():
            os.chmod(name, mode)


def _names(plan: Plan) -> dict[str, int]:
    named = dict.fromkeys([*plan.writes, *plan.touches, *plan.removals], _ONE)
    for each in plan.git:
        named |= {each.folder: Naming.WRITES_BELOW} | dict.fromkeys([each.folder + "/index", *each.reflogs], _ONE)
    for path in [*plan.writes, *(destination for _, destination in plan.moves)]:
        for folder in with_parents(os.path.dirname(path)):
            if folder in named or os.path.lexists(folder):
                break
            named[folder] = _ONE
    for folder in set(map(plan.git_folder, list(named))) - {""}:
        named[folder + "/"] = _ALL_BELOW  # its refs
    removed = set(plan.removals)
    named |= {path: _ALL_BELOW | Naming.REMOVES for path in removed if os.path.dirname(path) not in removed}
    named |= {path: _ALL_BELOW for move in plan.moves for path in move}
    return {path: naming.value for path, naming in named.items()}


class _Restorer:
    def __init__(self, plan: Plan, contents: KeptContents, kept: Mapping[str, Node], rules: Exclusions) -> None:
        self._plan, self._contents, self._kept, self._rules = plan, contents, kept, rules
        self.failures: dict[str, str] = {}
        self.untouched: list[str] = []  # those of them that somebody else is working on
        self._twins: dict[tuple[int, ...], str] = {}  # a file that had several names -> the first that came back
        self._opened: dict[str, int] = {}  # folders that we have made writable -> their modes
        self._removed: set[str] = set()

    def run(self) -> None:
        plan = self._plan
        for path, node in sorted(plan.touches.items()):
            if node.is_folder and os.path.isdir(path):
                self._try(path, partial(self._open, path))
        for origin, destination in plan.moves:
            if not self._try(destination, partial(self._move, origin, destination)):
                return  # the later steps count on it
        for path in plan.removals:
            self._try(path, partial(self._remove, path, plan.present[path]))
        for path, node in plan.writes.items():
            self._try(path, partial(self._write, path, node))
        for folder, mode in self._opened.items():
            with suppress(OSError):
                os.chmod(folder, mode)
        folders = {path: node for path, node in plan.writes.items() if node.is_folder}
        for path, node in sorted((folders | plan.touches).items(), reverse=True):
            self._try(path, partial(self._set_attributes, path, node, is_new=path in folders))
        for each in sorted(plan.git, key=lambda each: each.folder):
            self._try(each.folder, partial(repositories.carry_out, each, self._contents))

    def _try(self, path: str, action: Callable[[], object]) -> bool:
        try:
            action()
        except (OSError, GitError, _LeftAlone) as error:
            self.failures[path] = getattr(error, "strerror", "") or str(error)
            if isinstance(error, _LeftAlone):
                self.untouched.append(path)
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
        if os.path.lexists(destination):
            raise _LeftAlone(tr("it changed while undo was at work"))
        os.rename(origin, destination)

    @contextmanager
    def _if_unchanged(self, path: str, name: str) -> Iterator[None]:
        """Look at a file again around the one call that replaces it. `name` is the one that it had before the moves."""
        now, kept = node_at(path), self._kept.get(name)
        planned = self._plan.found.get(path, kept)
        if now is None or (kept is None and not spellings_at(path)):  # FUSE remembers a removed file's other spellings
            yield
            return
        if not (kept and planned and has_same_content(kept, planned)) or (
            not now.is_file and not has_same_content(now, kept)
        ):
            raise _LeftAlone(tr("it changed while undo was at work"))
        if not now.is_file:
            yield
            return
        if kept.gap:
            raise _LeftAlone(tr("redo could not bring it back: {reason}", reason=words.gap_in_words(kept.gap)))
        with _readable([path]):
            descriptor, content = open_file(path), identify(path)[0]
        with open(descriptor, "rb") as file:
            if content != kept.content or _stamp(os.lstat(path)) != (now.inode, now.size, now.modified):
                raise _LeftAlone(tr("it changed while undo was at work"))
            yield
            status = os.fstat(descriptor)
            if not status.st_nlink and _stamp(status) != (
                now.inode,
                now.size,
                now.modified,
            ):  # written at that very instant
                with open(path, "wb") as again:
                    shutil.copyfileobj(file, again)
                raise _LeftAlone(tr("it changed while undo was at work"))

    def _remove(self, path: str, name: str) -> None:
        now, kept = node_at(path), self._kept.get(name)
        if now is None:
            return
        self._open(os.path.dirname(path))
        if not now.is_folder:
            with self._if_unchanged(path, name):
                os.unlink(path)
        elif kept and kept.gap == "rebuildable":
            shutil.rmtree(path)
        elif kept and kept.gap:
            raise _LeftAlone(tr("redo could not bring it back: {reason}", reason=words.gap_in_words(kept.gap)))
        else:
            self._open(path)
            for each in os.listdir(path):
                if f"{name}/{each}" not in self._kept and self._rules.is_ignored(f"{path}/{each}"):
                    os.unlink(f"{path}/{each}")
                else:
                    self._remove(f"{path}/{each}", f"{name}/{each}")
            os.rmdir(path)
        self._removed.add(path)

    def _write(self, path: str, node: Node) -> None:
        self._open(os.path.dirname(path))
        if node.is_folder:
            os.makedirs(path, node.mode & 0o777 | 0o700, exist_ok=True)
            return
        staged = f"{os.path.dirname(path)}/{RESTORING}"
        name = "" if path in self._removed else self._plan.present.get(path, "")
        _discard(staged)
        try:
            self._make(path, node, staged)
            there = node_at(path)
            if there and there.is_file and there.inode == node.inode and min(there.links, node.links) > 1:
                if identify(path)[0] != node.content:
                    with self._if_unchanged(path, name):
                        copy_file(staged, path, in_place=True)  # so that its other names get the content too
                self._set_attributes(path, node, is_new=True)
            else:
                self._set_attributes(staged, node, is_new=True, name=path)
                with self._if_unchanged(path, name):
                    os.replace(staged, path)
        finally:
            _discard(staged)
        if node.links > 1:
            self._twins.setdefault((*node.identity, hash(node.content)), path)

    def _make(self, path: str, node: Node, staged: str) -> None:
        if stat.S_ISLNK(node.mode):
            os.symlink(node.content, staged)
        elif stat.S_ISFIFO(node.mode):
            os.mkfifo(staged)
        elif node.links > 1 and (
            twin := self._twins.get((*node.identity, hash(node.content))) or _twin_beside(path, node)
        ):
            os.link(twin, staged)
        elif source := self._plan.sources.get(path):
            copy_file(source, staged)
        else:
            self._contents.copies.extract(node.content, staged)

    def _set_attributes(self, path: str, node: Node, is_new: bool, name: str = "") -> None:
        """`name` is the one that a staged file is about to get."""
        status, mode = os.lstat(path), stat.S_IMODE(node.mode)
        if stat.S_IFMT(status.st_mode) != stat.S_IFMT(node.mode):
            return
        if (status.st_uid, status.st_gid) != (node.user, node.group):
            try:
                os.lchown(path, node.user, node.group)
            except PermissionError:
                if not is_new:  # the owner is what was to come back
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
        if (
            is_new and (name or path) not in self._plan.replaced
        ):  # new content gets the present time, so that builds notice
            os.utime(path, ns=(time.time_ns(), node.modified), follow_symlinks=False)


def _twin_beside(path: str, node: Node) -> str:
    """Another name in the same folder that the file still has."""
    with os.scandir(os.path.dirname(path)) as entries:
        names = [entry.path for entry in entries if entry.inode() == node.inode and entry.path != path]
    return next(
        (
            name
            for name in names
            if (found := node_at(name)) and found.identity == node.identity and has_content(name, found, node)
        ),
        "",
    )


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _discard(staged: str) -> None:
    if os.path.lexists(staged):
        os.unlink(staged)
