"""Finds the files that a delete, overwrite, move or change of permissions would reach."""

from __future__ import annotations

import os
import stat

from shellhook.core import locate
from shellhook.core.model import Effect
from shellhook.evidence import walk
from shellhook.evidence.loss import look_at
from shellhook.reach import named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.deadline import Deadline
    from shellhook.evidence.loss import Item, Loss
    from shellhook.evidence.survey import Survey

MOVERS = ("mv",)
_RSYNC_LOOKS_CLOSER = frozenset({"-c", "--checksum", "-I", "--ignore-times"})


class Targets:
    def __init__(self, loss: Loss, survey: Survey, deadline: Deadline) -> None:
        self.loss = loss
        self.effect = effect = loss.effect
        self.survey = survey
        self.caches = survey.sorter.cache_names
        self.deadline = deadline
        self.follows = effect.follows_link
        self.program = effect.call.name if effect.call else ""
        self._real_folders: dict[str, str] = {}
        self._entered: set[str] = set()
        self._noted: set[str] = set()

    def find(self, enter_folders: bool) -> None:
        effect = self.effect
        if effect.sources:
            for origin, landing in self._landings(effect):
                self._land(origin, landing)
            return
        for spelled in self._named(effect):
            self.take(self._real(spelled, self.follows), enter_folders)
        if not self.loss.roots:
            self.loss.certain = False
            self.loss.complete &= not _is_shut(locate.reach(effect))
        if effect.kind == "move":
            self._pair_moves()

    def take(self, path: str, enter_folders: bool = True) -> None:
        loss, effect = self.loss, self.effect
        if self._entered and not self._entered.isdisjoint(locate.with_parents(path)):
            return
        loss.roots.append(path)
        item = look_at(path)
        if item is None:
            loss.certain &= effect.kind in ("overwrite", "write")  # for these, a missing file is an answer
        elif not stat.S_ISDIR(item.status.st_mode):
            if effect.kind != "overwrite" or effect.replaces or stat.S_ISREG(item.status.st_mode):
                loss.add(item)
        elif enter_folders and (effect.recursive or not loss.exact or effect.kind == "move"):
            loss.exact &= effect.kind != "overwrite"  # `cp -rT`: what arrives is not known
            self._enter(item)
        elif effect.kind == "permissions" or (effect.kind == "delete" and effect.bulk):
            self._note_folder(path)
        if effect.bulk and effect.kind == "delete" and loss.exact:
            self._note_folders_above(path)

    def _enter(self, folder: Item) -> None:
        self._entered.add(folder.path)
        if os.path.ismount(folder.path) and os.path.basename(folder.path) not in self.caches:
            self.loss.mounts.append(folder.path)
        walk.gather(self.loss, folder, self.deadline, self.caches)

    def _note_folder(self, path: str) -> None:
        if path not in self._noted and (folder := look_at(path)):
            self._noted.add(path)
            self.loss.add(folder)

    def _note_folders_above(self, path: str) -> None:
        """`find -empty -delete` also takes the folders that it has emptied."""
        top = self._real(self.effect.target, False)
        while (path := os.path.dirname(path)) not in self._noted and path != "/" and locate.is_within(path, top):
            self._note_folder(path)

    def _named(self, effect: Effect) -> Iterator[str]:
        """The paths that the program is given, as it would get them."""
        self.loss.certain &= effect.resolved
        if not is_locatable(effect):
            return iter(())
        paths: Iterator[str] = iter([effect.path])
        if effect.glob:
            from shellhook.reach import globs

            self.loss.certain &= "[:" not in effect.path.replace("[:digit:]", "")
            paths = globs.expand(effect.path, self.deadline)
        return self._chosen(effect, paths) if effect.bulk else paths

    def _chosen(self, effect: Effect, roots: Iterator[str]) -> Iterator[str]:
        from shellhook.reach.find import Finder

        try:
            search = Finder(effect.search) if effect.search else None
        except ValueError:
            search = None
        if search is None:
            self.loss.exact = False
            yield from roots if effect is self.effect else ()
            return
        for root in filter(os.path.lexists, roots):
            for path in search.below(root, self.deadline):
                if effect.search and effect.search.splits_names and len(path[len(root) :].split()) > 1:
                    self.loss.certain = False
                yield path
        self.loss.complete &= search.complete

    def _real(self, path: str, follow: bool) -> str:
        """`locate.real_path`, with each folder resolved once."""
        folder, _, name = path.rpartition("/")
        if name in ("", ".", "..") or (follow and os.path.islink(path)):
            return locate.real_path(path, follow=follow)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder or "/").rstrip("/")
        return f"{self._real_folders[folder]}/{name}"

    def _landings(self, arrival: Effect) -> Iterator[tuple[str, str]]:
        """`locate.landings`, for the very files that globs and `find` choose."""
        for destination in list(self._named(arrival)):
            single = Effect.on_file(arrival.kind, destination, "/")
            # As in `rm -r old && mv new old`, where the folder is gone by then.
            is_vacated = self.survey.vacated.get(self._real(destination, False), arrival.call) is not arrival.call
            for source in arrival.sources:
                for origin in self._named(source):
                    self.deadline.check()
                    contents_only = self.program == "rsync" and origin.endswith("/")
                    single.sources = [Effect.on_file("read", origin + "." * contents_only, "/")]
                    yield from [(origin, destination)] if is_vacated else named.landings(single)

    def _land(self, origin: str, landing: str) -> None:
        """A copied folder merges into one that is there, and replaces only the files that both have."""
        real = self._real(landing, self.follows)
        is_merge = self.program not in (*MOVERS, "ln") and os.path.isdir(real)
        if not is_merge:
            self.take(real, enter_folders=False)
        elif self._arrives_from_elsewhere():
            self.loss.exact = False
            self.take(real)
        elif os.path.isdir(origin):
            self.loss.roots.append(real)
            self._merge(origin, real)

    def _arrives_from_elsewhere(self) -> bool:
        operands = self.effect.call.operands if self.effect.call and self.program in ("rsync", "scp") else ()
        return any(map(locate.is_remote, operands))

    def _merge(self, origin: str, landing: str) -> None:
        pending = [(origin, landing)]
        while pending:
            origin, landing = pending.pop()
            with os.scandir(origin) as entries:
                for entry in entries:
                    self.deadline.check()
                    there = look_at(self._real(f"{landing}/{entry.name}", self.follows))
                    if there and not stat.S_ISDIR(there.status.st_mode):
                        if not self._is_passed_over(entry, there):
                            self.loss.add(there)
                    elif there and entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, there.path))

    def _is_passed_over(self, entry: os.DirEntry[str], there: Item) -> bool:
        """rsync takes two files of one size and time to be the same."""
        flags = self.effect.call.flags if self.effect.call else {}
        if self.program != "rsync" or not _RSYNC_LOOKS_CLOSER.isdisjoint(flags):
            return False
        status = entry.stat(follow_symlinks=False)
        return (status.st_size, status.st_mtime_ns) == (there.status.st_size, there.status.st_mtime_ns)

    def _pair_moves(self) -> None:
        effect, loss = self.effect, self.loss
        shared = self.survey.arrivals.get(effect.call)
        if shared is None or shared.glob or self.program not in MOVERS or not loss.exact:
            return
        arrival = Effect(shared.kind, shared.target, effect.call)
        vars(arrival).update(vars(shared), sources=[effect])
        if shared.sources:
            pairs = list(self._landings(arrival))
        else:  # `mv -T`
            pairs = [(origin, landing) for origin in loss.roots for landing in self._named(arrival)]
        loss.moves = [(self._real(origin.rstrip("/"), False), self._real(landing, False)) for origin, landing in pairs]


def _is_shut(folder: str) -> bool:
    """What we may not list is not empty for `sudo`."""
    try:
        os.scandir(folder).close()
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return False


def is_locatable(effect: Effect) -> bool:
    """On this machine, and with every part of its path known. `**` counts as unresolved, since shells differ on it."""
    is_known = effect.resolved or (effect.call is not None and effect.call.known and "**" in effect.path)
    return bool(effect.path) and is_known and not effect.host and "\0" not in effect.path
