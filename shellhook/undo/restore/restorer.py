"""Carries out a plan, and records that as a line of its own, which is what `redo` takes back.

First everything that the plan will replace or remove is copied. Then come the moves, the removals, the writes, the
attributes and git's state. Nothing is replaced or removed unless, at that instant, it is what the plan saw and the
store has its copy; only a tool's own notes, such as `__pycache__` and `.DS_Store`, go without one. Each file arrives by
a rename, so a kill loses nothing.
"""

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
from shellhook.undo import explanations
from shellhook.undo.contents import KeptContents
from shellhook.undo.journal_records import EventKind, LineInfo, PathAction
from shellhook.undo.node import Node, has_content, has_same_content, hash_file, node_at
from shellhook.undo.record.project_scanner import TimeBudget
from shellhook.undo.record.recorder import Recorder
from shellhook.undo.restore import repositories
from shellhook.undo.restore.plan import Plan
from shellhook.undo.store import checkpoint, projects
from shellhook.undo.workspace import STAGING_NAME, Exclusions, Workspace

_ALL_THE_TIME = TimeBudget.for_everything(86400)
_ONE_PATH = PathAction.WRITES | PathAction.WATCHED
_ALL_BELOW = _ONE_PATH | PathAction.WRITES_BELOW | PathAction.WATCHED_BELOW


class _LeftAlone(Exception):
    """Raised where replacing or removing a path would lose something."""


def carry_out(
    plan: Plan, contents: KeptContents, settings: Settings, own: LineInfo, home: Workspace, reverts: Sequence[str]
) -> dict[str, str]:
    """Carry out a plan, recorded as the line `own`. Return the paths that failed, with the reasons."""
    own.author = own.id
    own.process = os.getpid()
    recorder = Recorder(undo.Caller(own.author, own.cwd, own.process), settings)
    recorder.budget = _ALL_THE_TIME
    recorder.copier.ignore_min_free_space()
    with _readable(plan.present.values()) as modes:
        line, kept = recorder.open_line(own, _actions_of(plan), home)
    store = recorder.store
    if modes:
        for name in modes.keys() & kept.keys():
            kept[name].mode = modes[name]
        recorder.journal.save_watched_paths(own.id, own.moment, kept)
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
                projects.adopt(store, path)
        recorder.end()
    return restorer.failures


@contextmanager
def _readable(names: Iterable[str]) -> Iterator[dict[str, int]]:
    """Let the owner read these files for as long as it takes to keep them. Yield the real modes of those changed."""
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


def _actions_of(plan: Plan) -> dict[str, int]:
    """Return the `PathAction` flags for all that a plan changes, so that it is copied first and compared afterwards."""
    named = dict.fromkeys([*plan.writes, *plan.touches, *plan.removals], _ONE_PATH)
    for each in plan.git:
        named |= {each.folder: PathAction.WRITES_BELOW} | dict.fromkeys(
            [each.folder + "/index", *each.reflogs], _ONE_PATH
        )
    for path in [*plan.writes, *(destination for _, destination in plan.moves)]:
        for folder in with_parents(os.path.dirname(path)):
            if folder in named or os.path.lexists(folder):
                break
            named[folder] = _ONE_PATH
    for folder in set(map(plan.git_folder, list(named))) - {""}:
        named[folder + "/"] = _ALL_BELOW  # its refs
    removed = set(plan.removals)
    outermost = (path for path in removed if removed.isdisjoint(with_parents(os.path.dirname(path))))
    named |= dict.fromkeys(outermost, _ALL_BELOW | PathAction.REMOVES | PathAction.WHOLE)
    named |= {path: _ALL_BELOW for move in plan.moves for path in move}
    return {path: naming.value for path, naming in named.items()}


class _Restorer:
    """Makes a plan's changes on disk. `kept` has the nodes that were copied beforehand."""

    def __init__(self, plan: Plan, contents: KeptContents, kept: Mapping[str, Node], exclusions: Exclusions) -> None:
        self._plan = plan
        self._contents = contents
        self._kept = kept
        self._exclusions = exclusions
        self.failures: dict[str, str] = {}
        self.untouched: list[str] = []  # the failed paths that somebody else is working on
        self._hard_links: dict[tuple[int, ...], str] = {}  # a file that had several names -> the first that came back
        self._opened: dict[str, int] = {}  # folders that we have made writable -> their modes
        self._removed: set[str] = set()
        self._gaps_below = {
            folder: node.gap
            for path, node in kept.items()
            if node.gap not in (None, "rebuildable")
            for folder in with_parents(os.path.dirname(path))
        }

    def run(self) -> None:
        plan = self._plan
        for path, node in sorted(plan.touches.items()):
            if node.is_folder and os.path.isdir(path):
                self._try(path, partial(self._make_writable, path))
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

    def _make_writable(self, folder: str) -> None:
        """Make sure that a folder exists and can be written, noting its mode if that has to change."""
        if not os.path.isdir(folder):
            self._make_writable(os.path.dirname(folder))
            os.mkdir(folder)
        elif not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            mode = stat.S_IMODE(os.stat(folder).st_mode)
            os.chmod(folder, mode | 0o700)
            self._opened[folder] = mode

    def _move(self, origin: str, destination: str) -> None:
        for path in (origin, destination):
            self._make_writable(os.path.dirname(path))
        if os.path.lexists(destination):
            raise _LeftAlone(tr("it changed while undo was at work"))
        os.rename(origin, destination)

    @contextmanager
    def _if_unchanged(self, path: str, name: str) -> Iterator[None]:
        """Check a file again around the one call that replaces it. `name` is its path before the plan's moves."""
        now = node_at(path)
        kept = self._kept.get(name)
        planned = self._plan.found.get(path, kept)
        if now is None or (kept is None and not spellings_at(path)):  # FUSE remembers a removed file's other spellings
            yield
            return
        is_as_planned = has_same_content(kept, planned) and (now.is_file or has_same_content(now, kept))
        if kept is None or not is_as_planned:
            raise _LeftAlone(tr("it changed while undo was at work"))
        if not now.is_file:
            yield
            return
        if kept.gap:
            raise _LeftAlone(explanations.redo_would_fail(kept.gap))
        expected = (now.inode, now.size, now.modified)
        with _readable([path]):
            descriptor = open_file(path)
            content = hash_file(path)[0]
        with open(descriptor, "rb") as file:
            if content != kept.content or _stamp(os.lstat(path)) != expected:
                raise _LeftAlone(tr("it changed while undo was at work"))
            yield
            status = os.fstat(descriptor)
            if not status.st_nlink and _stamp(status) != expected:  # written at that very instant, so put it back
                with open(path, "wb") as again:
                    shutil.copyfileobj(file, again)
                raise _LeftAlone(tr("it changed while undo was at work"))

    def _remove(self, path: str, name: str) -> None:
        now = node_at(path)
        kept = self._kept.get(name)
        if now is None:
            return
        self._make_writable(os.path.dirname(path))
        if not now.is_folder:
            with self._if_unchanged(path, name):
                os.unlink(path)
        elif kept and kept.gap == "rebuildable":  # a mere cache, such as __pycache__
            shutil.rmtree(path)
        elif kept and kept.gap:
            raise _LeftAlone(explanations.redo_would_fail(kept.gap))
        else:
            if gap := self._gaps_below.get(name):  # half of a folder such as node_modules would be of no use
                raise _LeftAlone(explanations.redo_would_fail(gap))
            self._make_writable(path)
            for each in os.listdir(path):
                if f"{name}/{each}" not in self._kept and self._exclusions.is_ignored(f"{path}/{each}"):
                    os.unlink(f"{path}/{each}")
                else:
                    self._remove(f"{path}/{each}", f"{name}/{each}")
            os.rmdir(path)
        self._removed.add(path)

    def _write(self, path: str, node: Node) -> None:
        self._make_writable(os.path.dirname(path))
        if node.is_folder:
            os.makedirs(path, node.mode & 0o777 | 0o700, exist_ok=True)
            return
        staged = f"{os.path.dirname(path)}/{STAGING_NAME}"
        name = "" if path in self._removed else self._plan.present.get(path, "")
        _discard(staged)
        try:
            self._make(path, node, staged)
            there = node_at(path)
            if there and there.is_file and there.inode == node.inode and min(there.links, node.links) > 1:
                if hash_file(path)[0] != node.content:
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
            self._hard_links.setdefault((*node.identity, hash(node.content)), path)

    def _make(self, path: str, node: Node, staged: str) -> None:
        """Create a node's file, link or pipe under the staging name."""
        if stat.S_ISLNK(node.mode):
            os.symlink(node.content, staged)
        elif stat.S_ISFIFO(node.mode):
            os.mkfifo(staged)
        elif node.links > 1 and (
            twin := self._hard_links.get((*node.identity, hash(node.content))) or _hard_link_beside(path, node)
        ):
            os.link(twin, staged)
        elif source := self._plan.sources.get(path):
            copy_file(source, staged)
        else:
            self._contents.copies.extract(node.content, staged)

    def _set_attributes(self, path: str, node: Node, is_new: bool, name: str = "") -> None:
        """Set the owner, attributes, mode and time. `name` is the path that a staged file is about to get."""
        status = os.lstat(path)
        mode = stat.S_IMODE(node.mode)
        if stat.S_IFMT(status.st_mode) != stat.S_IFMT(node.mode):
            return
        if (status.st_uid, status.st_gid) != (node.user, node.group):
            try:
                os.lchown(path, node.user, node.group)
            except PermissionError:
                if not is_new:  # the owner is what was to come back
                    raise
                self.failures[name or path] = tr("its content is back, but only root can give it its earlier owner")
                mode &= ~(stat.S_ISUID | stat.S_ISGID)  # they would now lend out our rights
        if not stat.S_ISLNK(status.st_mode):
            try:
                if node.attributes is not None:
                    attributes.write(path, node.attributes)
            except OSError as error:  # the content is still worth having
                reason = tr("its extended attributes could not be set ({reason})", reason=error.strerror)
                self.failures[name or path] = reason
            os.chmod(path, mode)
        # Content that replaces another keeps the present time, so that builds notice it.
        if is_new and (name or path) not in self._plan.replaced:
            os.utime(path, ns=(time.time_ns(), node.modified), follow_symlinks=False)


def _hard_link_beside(path: str, node: Node) -> str:
    """Return another hard link in the same folder that still has the node's content, or an empty string."""
    with os.scandir(os.path.dirname(path)) as entries:
        names = [entry.path for entry in entries if entry.inode() == node.inode and entry.path != path]
    for name in names:
        found = node_at(name)
        if found and found.identity == node.identity and has_content(name, found, node):
            return name
    return ""


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _discard(staged: str) -> None:
    if os.path.lexists(staged):
        os.unlink(staged)
