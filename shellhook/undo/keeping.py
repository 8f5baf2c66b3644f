"""Keeps what a command is about to destroy, and says what it could not keep."""

from __future__ import annotations

import os

from shellhook.core import text
from shellhook.core.deadline import Deadline
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within, short_path
from shellhook.core.verdict import Promise
from shellhook.evidence.impact import count_files
from shellhook.reach.spelling import holder
from shellhook.undo.entry import COPY, HARD_LINK, Entry
from shellhook.undo.selection import Selection, survey_for
from shellhook.undo.store import MEGABYTE, Store
from shellhook.undo.words import promise_in_words
from shellhook.undo.writer import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Line
    from shellhook.settings import Settings
    from shellhook.undo.store import Slot

_SURVEY_SHARE = 0.5
_NOTICEABLE_BYTES = 10 * MEGABYTE
_LONGEST_COMMAND = 500
_SECRET_HINTS = ("pass", "pwd", "secret", "token", "key", "auth", "credential", "cookie", "bearer", "identified", "://")
_SECRET_OPTIONS = (" -p", " -a ", " -u", " --user")
_SHORTEST_TOKEN = 15


def keep(line: Line, progress: Callable[[str], None] | None) -> list[str]:
    settings = line.settings
    deadline = Deadline(settings["undo.deadline_seconds"])
    selection = Selection(survey_for(line, deadline.left() * _SURVEY_SHARE or 1e-9))
    notices = _earlier_copies(line)
    if not selection:
        return notices if selection.counted else [*notices, not_kept(tr("the files could not be counted"))]
    store = Store()
    store.sweep()
    store.expire(settings)
    if refusal := refusal_for(selection, store, line):
        return [*notices, not_kept(promise_in_words(refusal)), *_how_to_free(store.held(), "")]
    spare = spare_space(store, settings)
    room = min(spare, store.room(line.request.actor, settings))
    with Writer(store, _entry_for(line, selection), deadline, room, progress) as writer:
        writer.add_all(selection.records.values())
        for loss in selection.git:
            from shellhook.undo import git_keeping

            git_keeping.add(writer, loss)
        slot = writer.commit()
    if slot:
        store.trim(slot, settings)
    return notices + _shortfalls(writer, selection, line) + _space_held(slot)


def refusal_for(selection: Selection, store: Store, line: Line) -> Promise | None:
    """Why none of it can be kept; None if it can."""
    if selection.deletes(os.path.realpath(store.root)):
        return Promise("store goes too")
    return refusal_of_size(selection.bytes(), selection.counted, store, line, selection.bytes(COPY))


def refusal_of_size(size: int, is_all: bool, store: Store, line: Line, copied: int = 0) -> Promise | None:
    if size > store.room(line.request.actor, line.settings):
        return Promise("too large", size, at_least=not is_all)
    if size and spare_space(store, line.settings) < max(1, copied):
        return Promise("no space", store.free_space())
    return None


def spare_space(store: Store, settings: Settings) -> int:
    return int(store.free_space() - settings["undo.min_free_mb"] * MEGABYTE)


def _entry_for(line: Line, selection: Selection) -> Entry:
    request = line.request
    targets = " ".join(short_path(effect.target, line.request.cwd) for effect in request.effects)
    command = _without_secrets(request.command[: 10 * _LONGEST_COMMAND]) or f"{request.tool} {targets}"
    cwd = os.path.realpath(request.cwd)
    entry = Entry(request.actor, request.source, request.session, cwd, text.shorten(command, _LONGEST_COMMAND))
    entry.moves, entry.appearing, entry.rebuildable = selection.moves, selection.appearing, selection.rebuildable
    entry.partial = not (selection.counted and selection.whole)
    return entry


def _without_secrets(command: str) -> str:
    """Loading the masks takes longer than keeping a file, so it waits for a sign of something to mask."""
    lowered = command.lower()
    has_long_word = any(len(word) >= _SHORTEST_TOKEN for word in command.replace("/", " ").replace(".", " ").split())
    if not has_long_word and not any(hint in lowered for hint in _SECRET_HINTS + _SECRET_OPTIONS):
        return command
    from shellhook.core import masking

    return masking.mask(command)


def not_kept(reason: str) -> str:
    return tr("nothing was kept for undo: {reason}", reason=reason)


def _shortfalls(writer: Writer, selection: Selection, line: Line) -> list[str]:
    notices = [] if selection.counted else [tr("undo holds only a part: not every file could be counted")]
    for path, reason in writer.failures[:1]:
        files, name = count_files(len(writer.failures)), short_path(path, line.request.cwd)
        notices.append(
            tr("not kept for undo: {files}, such as {name} ({reason})", files=files, name=name, reason=reason)
        )
    return notices


def _space_held(slot: Slot | None) -> list[str]:
    return _how_to_free(slot.bytes, " " + slot.id) if slot and slot.bytes >= _NOTICEABLE_BYTES else []


def _how_to_free(size: int, which: str) -> list[str]:
    command = "shellhook undo --purge" + which
    return [tr("undo copies hold {size}; `{command}` frees it", size=text.size(size), command=command)] if size else []


def _earlier_copies(line: Line) -> list[str]:
    """Whoever shreds a file wants to know of a copy that an earlier command left here."""
    places = [os.path.realpath(holder(effect)) for effect in line.effects if effect.shreds and effect.path]
    notices = []
    for slot in Store().slots if places else ():
        kept = (record.path for record in slot.read().records if record.kind in (COPY, HARD_LINK))
        if path := next((path for path in kept if any(is_within(path, place) for place in places)), ""):
            name, command = short_path(path, line.request.cwd), f"shellhook undo --purge {slot.id}"
            notices.append(tr("undo has an earlier copy of {name}; `{command}` drops it", name=name, command=command))
    return notices
