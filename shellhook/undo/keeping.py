"""Keeps what a command is about to destroy, and says what it could not keep."""

from __future__ import annotations

import os

from shellhook.core import text
from shellhook.core.deadline import Deadline
from shellhook.core.i18n import tr
from shellhook.core.locate import is_within, reach
from shellhook.evidence.impact import count_files
from shellhook.policy import findings
from shellhook.undo.entry import COPY, HARD_LINK, Entry
from shellhook.undo.selection import Selection, survey_for
from shellhook.undo.store import MEGABYTE, Store
from shellhook.undo.writer import Writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Verdict
    from shellhook.settings import Settings
    from shellhook.undo.store import Slot

_SURVEY_SHARE = 0.5
_NOTICEABLE_BYTES = 10 * MEGABYTE
_LONGEST_COMMAND = 500
_SECRET_HINTS = ("pass", "pwd", "secret", "token", "key", "auth", "credential", "cookie", "bearer", "identified", "://")
_SECRET_OPTIONS = (" -p", " -a ", " -u", " --user")
_SHORTEST_TOKEN = 15


def keep(verdict: Verdict, progress: Callable[[str], None] | None) -> list[str]:
    settings = verdict.settings
    deadline = Deadline(settings["undo.deadline_seconds"])
    selection = Selection(survey_for(verdict, deadline.share(_SURVEY_SHARE)))
    notices = _earlier_copies(verdict)
    if not selection:
        return notices if selection.counted else [*notices, not_kept(tr("the files could not be counted"))]
    store = Store()
    store.sweep()
    store.expire(settings)
    if refusal := refusal_for(selection, store, verdict):
        return [*notices, not_kept(refusal), *_how_to_free(store.held(), "")]
    spare = spare_space(store, settings)
    room = min(spare, store.room(verdict.request.actor, settings))
    with Writer(store, _entry_for(verdict, selection), deadline, room, progress) as writer:
        writer.add_all(selection.records.values())
        for loss in selection.git:
            from shellhook.undo import git_keeping

            git_keeping.add(writer, loss)
        slot = writer.commit()
    if slot:
        store.trim(slot, settings)
    return notices + _shortfalls(writer, selection, verdict) + _space_held(slot)


def refusal_for(selection: Selection, store: Store, verdict: Verdict) -> str:
    """Why none of it can be kept; empty if it can."""
    if selection.deletes(os.path.realpath(store.root)):
        return tr("cannot be undone: the copies would go too")
    return refusal_of_size(selection.bytes(), selection.counted, store, verdict, selection.bytes(COPY))


def refusal_of_size(size: int, is_all: bool, store: Store, verdict: Verdict, copied: int = 0) -> str:
    if size > store.room(verdict.request.actor, verdict.settings):
        amount = text.size(size) if is_all else tr("at least {amount}", amount=text.size(size))
        return tr("too large to keep ({size})", size=amount)
    if size and spare_space(store, verdict.settings) < max(1, copied):
        return tr("too little free space to keep it ({size} left)", size=text.size(store.free_space()))
    return ""


def spare_space(store: Store, settings: Settings) -> int:
    return int(store.free_space() - settings["undo.min_free_mb"] * MEGABYTE)


def _entry_for(verdict: Verdict, selection: Selection) -> Entry:
    request = verdict.request
    targets = " ".join(findings.place_name(effect.target, verdict) for effect in request.effects)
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


def _shortfalls(writer: Writer, selection: Selection, verdict: Verdict) -> list[str]:
    notices = [] if selection.counted else [tr("undo holds only a part: not every file could be counted")]
    for path, reason in writer.failures[:1]:
        files, name = count_files(len(writer.failures)), findings.place_name(path, verdict)
        notices.append(
            tr("not kept for undo: {files}, such as {name} ({reason})", files=files, name=name, reason=reason)
        )
    return notices


def _space_held(slot: Slot | None) -> list[str]:
    return _how_to_free(slot.bytes, " " + slot.id) if slot and slot.bytes >= _NOTICEABLE_BYTES else []


def _how_to_free(size: int, which: str) -> list[str]:
    command = "shellhook undo --purge" + which
    return [tr("undo copies hold {size}; `{command}` frees it", size=text.size(size), command=command)] if size else []


def _earlier_copies(verdict: Verdict) -> list[str]:
    """Whoever shreds a file wants to know of a copy that an earlier command left here."""
    places = [os.path.realpath(reach(effect)) for effect in verdict.effects if effect.shreds and effect.path]
    notices = []
    for slot in Store().slots if places else ():
        kept = (record.path for record in slot.read().records if record.kind in (COPY, HARD_LINK))
        if path := next((path for path in kept if any(is_within(path, place) for place in places)), ""):
            name, command = findings.place_name(path, verdict), f"shellhook undo --purge {slot.id}"
            notices.append(tr("undo has an earlier copy of {name}; `{command}` drops it", name=name, command=command))
    return notices
