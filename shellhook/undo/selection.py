"""Chooses what to keep of a survey, and how."""

from __future__ import annotations

import os
import stat

from shellhook.core import places
from shellhook.core.paths import is_within
from shellhook.evidence.survey import Survey
from shellhook.reach.contents import look_at
from shellhook.reach.line import Reach
from shellhook.reach.spelling import holder
from shellhook.undo.entry import BLOB, COPY, FOLDER, HARD_LINK, PERMISSIONS, PIPE, SYMLINK, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Effect, Line
    from shellhook.evidence.loss import Loss
    from shellhook.reach.contents import GitWork, Item

# Files that the command may well leave alone are copied, since a second link to a live file upsets gzip and others.
# That is worth only so much.
_JUST_IN_CASE_BYTES = 32_000_000
_MOVED_FILE_BYTES = 1_000_000
_MOST_MOVED_FILES = 20
_MODE_CHANGERS = ("chmod", "chown", "chgrp")
# When two effects reach one file, the later kind here serves both.
_STRENGTH = (PERMISSIONS, HARD_LINK, COPY, BLOB, FOLDER, SYMLINK, PIPE)


def survey_for(line: Line, seconds: float | None = None) -> Survey:
    return Survey(Reach(line, seconds), in_full=True)


def is_wanted(effect: Effect) -> bool:
    """An append loses nothing, and neither does a `chmod` of one file."""
    call = effect.call
    if effect.kind == "permissions":
        return (effect.recursive or effect.bulk) and call is not None and call.program in _MODE_CHANGERS
    is_append = effect.kind == "write" and call and not (effect.rule or effect.replaces or "-i" in call.flags)
    return not is_append and not effect.shreds


def _is_mv(effect: Effect) -> bool:
    return effect.kind == "move" and effect.transfer == "move"


class Selection:
    def __init__(self, survey: Survey) -> None:
        self.records: dict[str, Record] = {}
        self.moves: list[tuple[str, str, Record | None]] = []
        self.appearing: list[str] = []
        self.git: list[GitWork] = []
        self.rebuildable = 0
        self.counted = True  # no file was missed for want of time or access
        self.whole = True  # all that was found can come back
        self._survey = survey
        self._spare_bytes = _JUST_IN_CASE_BYTES
        self._shredded = [os.path.realpath(holder(effect)) for effect in survey.line.effects if effect.shreds]
        for loss in survey.losses:
            if is_wanted(loss.effect):
                self._add(loss)

    def __bool__(self) -> bool:
        return bool(self.records or self.moves or self.git)

    def bytes(self, *kinds: str) -> int:
        return sum(record.size for record in self.records.values() if record.kind in (kinds or (COPY, HARD_LINK)))

    def deletes(self, path: str) -> bool:
        whole = (
            loss
            for loss in self._survey.losses
            if loss.effect.kind == "delete" and "superset" not in loss.doubts and loss.folders
        )
        return any(is_within(path, root) for loss in whole if loss.effect.recursive for root in loss.roots)

    def _add(self, loss: Loss) -> None:
        effect = loss.effect
        if loss.moves:
            self._add_moves(loss)
            return
        if "superset" not in loss.doubts and (_is_mv(effect) or (effect.rule and effect.rule["id"] == "rename.files")):
            found = filter(None, map(look_at, loss.roots))
            self.moves += [(item.path, "", Record(item.path, PERMISSIONS, item.status)) for item in found]
        is_guess = (
            "superset" in loss.doubts or effect.kind == "move" or (effect.kind == "write" and effect.rule is not None)
        )
        if is_guess and not effect.replaces and not self._can_spare(loss):
            self.whole = False
            return
        self.counted &= "incomplete" not in loss.doubts or _is_all_disposable(loss)
        self.rebuildable += len(loss.caches)
        unlinks = "superset" not in loss.doubts and (effect.replaces or effect.kind in ("delete", "discard"))
        for item in (*loss.folders, *loss.files):
            if loss.fate(item) == "rebuildable":
                self.rebuildable += 1
            elif loss.fate(item) != "scratch":
                kind = PERMISSIONS if effect.kind == "permissions" else kind_for(item, unlinks)
                self._put(item, kind, if_missing="superset" in loss.doubts and effect.kind in ("delete", "move"))
        if loss.git:
            self._add_git(loss, loss.git)

    def _can_spare(self, loss: Loss) -> bool:
        size = sum(item.size for item in loss.gone_for_good())
        if "incomplete" in loss.doubts or size > self._spare_bytes:
            return False
        self._spare_bytes -= size
        return True

    def _put(self, item: Item, kind: str, if_missing: bool = False) -> None:
        if not kind or any(is_within(item.path, place) for place in self._shredded):
            self.whole &= stat.S_ISSOCK(item.status.st_mode)
            return
        if kind in (COPY, HARD_LINK) and self._survey.fates.blobs.get(item.path):
            kind = BLOB
        known = self.records.get(item.path)
        if known is None or _STRENGTH.index(kind) > _STRENGTH.index(known.kind):
            record = self.records[item.path] = Record(item.path, kind, item.status)
            if kind == BLOB and (repository := self._survey.repository_of(item)):
                record.content, record.repository = self._survey.fates.blobs[item.path], repository.common_folder
            if if_missing and known is None:
                record.if_missing = True
        elif known.if_missing and not if_missing:
            known.if_missing = False

    def _add_moves(self, loss: Loss) -> None:
        """A move is undone by moving back. A small file is kept as well, in case it is gone by then."""
        self.counted &= "incomplete" not in loss.doubts or not loss.effect.glob
        files = {item.path: item for item in loss.files}
        for source, landing in loss.moves:
            item = files.get(source) or look_at(source)
            if item is None and not any(is_within(source, earlier) for _, earlier, _ in self.moves):
                continue  # the line makes it first, as in `sort a > new && mv new a`
            if item and self._is_disposable(item, loss.effect) and self._is_disposable_place(landing):
                continue
            self.moves.append((source, landing, Record(source, PERMISSIONS, item.status) if item else None))
            is_small = item and item.size <= _MOVED_FILE_BYTES and len(self.moves) <= _MOST_MOVED_FILES
            if item and source in files and is_small and not self._is_disposable(item, loss.effect):
                self._put(item, kind_for(item, unlinks=False))

    def _is_disposable(self, item: Item, effect: Effect) -> bool:
        fate = self._survey.fates.known.get(item.path)
        return fate in ("rebuildable", "scratch") or (not effect.relative and self._is_disposable_place(item.path))

    def _is_disposable_place(self, path: str) -> bool:
        return self._survey.fates.is_scratch(path) or places.is_cache(os.path.basename(path))

    def _add_git(self, loss: Loss, git: GitWork) -> None:
        self.appearing += loss.appearing
        if git.index or git.moves_head or git.branches or git.stashes:
            self.git.append(git)
        for item in git.bookkeeping:
            self._put(item, kind_for(item, unlinks=True))


def kind_for(item: Item, unlinks: bool) -> str:
    """Empty for a device or a socket. A file with a second name may yet be written through that name."""
    mode = item.status.st_mode
    if not stat.S_ISREG(mode):
        return {stat.S_IFDIR: FOLDER, stat.S_IFLNK: SYMLINK, stat.S_IFIFO: PIPE}.get(stat.S_IFMT(mode), "")
    return HARD_LINK if unlinks and item.status.st_nlink == 1 else COPY


def _is_all_disposable(loss: Loss) -> bool:
    """A build folder too large to count is still a build folder."""
    items = (*loss.folders, *loss.files)
    return bool(items) and all(loss.fate(item) in ("rebuildable", "scratch") for item in items)
