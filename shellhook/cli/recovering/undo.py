"""`shellhook undo` and `shellhook redo`: reads their options, and finds the entries that they mean."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

import click

from shellhook.cli import common
from shellhook.cli.recovering import plan_display, undo_store
from shellhook.cli.recovering.taking_back import TakeBack
from shellhook.cli.recovering.undo_context import UndoContext, store_errors
from shellhook.core import text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.system import spellings
from shellhook.undo.history import Turn
from shellhook.undo.journal_records import REDO, UNDO, EventKind, LineInfo
from shellhook.undo.restore.targets import Choices
from shellhook.undo.timeline import Entry


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option(
            "--yes", "-y", is_flag=True, help="Do not ask. Of unsure changes, this only brings back what is missing."
        ),
        click.option(
            "--force",
            is_flag=True,
            help="Also take unsure changes, and files that have changed since. They are kept first.",
        ),
        click.option("--diff", is_flag=True, help="Show what would change, and change nothing."),
    ):
        command = option(command)
    return command


@click.command("undo")
@click.argument("identifier", metavar="[ID]", default="")
@click.option("--turn", is_flag=True, help="All that the agent did since your last message, or in the turn of ID.")
@click.option("--conversation", is_flag=True, help="All that the agent did in its conversation.")
@click.option("--since", metavar="TIME", help="Every line of the last 20m, 2h and so on.")
@click.option("--only", multiple=True, metavar="PATH", help="Only this file or folder. May be repeated.")
@click.option(
    "--to", metavar="DIR", default="", help="Put the earlier files into this folder, and change nothing else."
)
@_shared_options
@click.option("--list", "listing", is_flag=True, help="List the entries of every workspace, newest first.")
@click.option(
    "--purge", is_flag=True, help="Drop the entry, the copies of --only, or else all that is kept, and free the space."
)
@store_errors()
def undo_command(identifier: str, only: tuple[str, ...], to: str, since: str | None, **flags: Any) -> None:
    """Take back what a command or an agent did to your files.

    With no ID it takes the newest entry in this workspace, whoever made it. Repeat it to go further back.
    """
    settings = common.current_settings()
    _check_usage(identifier, only, to, since, flags)
    seconds = text.parse_duration(since) if since else 0
    if flags["purge"] and not (identifier or only):
        return undo_store.purge_all(flags["yes"])
    context = UndoContext(settings, ends_all=not flags["listing"])
    paths = [context.real_path(path) for path in only]
    if flags["listing"]:
        return undo_store.show(context)
    if flags["purge"]:
        return undo_store.purge(context, identifier, paths, flags["yes"])
    choices = Choices(paths, to and spellings.real_path(os.path.join(context.cwd, to)), flags["force"])
    if choices.to and os.path.lexists(choices.to) and not os.path.isdir(choices.to):
        raise UsageError(tr("{path} is not a folder", path=to))
    take_back = TakeBack(context, choices, UNDO)
    is_of_agent = flags["turn"] or flags["conversation"]
    unfinished = _partly_undone(context) if choices.force and not (identifier or choices.is_partial) else []
    if since:
        entries = _since(context, seconds)
    elif unfinished and (not is_of_agent or all(entry.info.actor == "agent" for entry in unfinished)):
        entries = unfinished
    elif is_of_agent:
        entries = _of_agent(take_back, identifier, flags["conversation"])
    else:
        entries = [context.history.entry(identifier) if identifier else _newest(take_back)]
        take_back.earlier = lambda: _earlier_line(context, entries[0])
    if not entries:
        raise UserError(tr("nothing to undo there; `shellhook timeline` shows what is recorded"))
    for path in paths:
        if not any(entry.touches(path) for entry in entries):
            raise UserError(tr("entry {id} holds nothing at {path}", id=entries[-1].id, path=path))
    return take_back.run(entries, flags["diff"], flags["yes"])


def _check_usage(identifier: str, only: tuple[str, ...], to: str, since: str | None, flags: dict[str, Any]) -> None:
    ranges = [each for each in (flags["turn"], flags["conversation"], since) if each]
    restores = to or ranges or flags["diff"] or flags["force"]
    if (flags["listing"] and (restores or identifier or only or flags["purge"])) or (flags["purge"] and restores):
        raise UsageError(tr("--list stands alone, and --purge takes only an ID, --only and --yes"))
    if len(ranges) > 1 or (since and identifier):
        raise UsageError(tr("choose one of --turn, --conversation and --since; the last takes no ID"))


@click.command("redo")
@_shared_options
@store_errors()
def redo_command(diff: bool, force: bool, yes: bool) -> None:
    """Take back the last undo in this workspace.

    Repeat it to go further forward.
    """
    context = UndoContext(common.current_settings(), ends_all=True)
    undos = context.history.newest(
        context.location, lambda info: info.source == UNDO and info.id not in context.history.undone
    )
    last = next((entry for entry in undos if entry.changes or entry.line.reverts), None)
    if last is None:
        raise UserError(tr("nothing to redo in this workspace"))
    earlier_rounds = takewhile(lambda entry: entry.info.turn == last.info.turn != "", undos)
    TakeBack(context, Choices(force=force), REDO).run([*reversed(list(earlier_rounds)), last], diff, yes)


def _finished(context: UndoContext) -> Iterator[Entry]:
    """Yield the entries here that can be taken back, the newest first. A line that runs in another shell cannot."""
    return (
        entry for entry in context.history.newest(context.location, context.history.is_undoable) if entry.line.has_ended
    )


def _partly_undone(context: UndoContext) -> list[Entry]:
    """Return the entries of the undo that has just left something alone, if nothing has been changed here since."""
    last = next((entry for entry in context.history.newest(context.location) if entry.changes), None)
    if last and last.info.source == UNDO and last.info.left_some:
        return [context.history.entry(identifier) for identifier in last.line.reverts]
    return []


def _newest(take_back: TakeBack) -> Entry:
    """Return the entry that a plain undo means. With `--only`, that is the newest with something to restore there.

    A line is passed over only if undo covered it and its files are as they were.
    """
    context, only = take_back.context, take_back.choices.only
    if only:
        return _newest_at(take_back, only)
    passed_over: list[Entry] = []
    for entry in _finished(context):
        if not entry.is_covered or (entry.changes and take_back.plan([entry]).is_worth_showing):
            plan_display.show_passed_over(passed_over)
            return entry
        if not entry.changes and entry.line.ending != EventKind.REFUSED:
            passed_over.append(entry)
    advice = context.how_to_cover(context.cwd)
    raise UserError(
        "\n".join(
            filter(None, [tr("nothing to undo in this workspace; `shellhook undo --list` shows all entries"), advice])
        )
    )


def _newest_at(take_back: TakeBack, paths: Sequence[str]) -> Entry:
    """Return the newest entry with something to restore at the paths. One that counts as undone comes last."""
    past = take_back.context.history

    def entries(is_wanted: Callable[[LineInfo], bool]) -> Iterator[Entry]:
        found = (past.entry(each.id) for each in past.newest_at(paths[0]) if is_wanted(each.info))
        return (entry for entry in found if all(map(entry.touches, paths)))

    for entry in entries(past.is_undoable):
        if (plan := take_back.plan([entry])) or plan.falls_short:
            return entry
    for entry in entries(lambda info: info.id in past.undone and info.source not in (UNDO, REDO)):
        if take_back.plan([entry]):  # its undo left this out
            return entry
    names = ", ".join(map(take_back.context.shown, paths))
    raise UserError(tr("no entry has anything to restore at {paths}", paths=names))


def _earlier_line(context: UndoContext, entry: Entry) -> str:
    """Return the command that takes back what came before an entry, or an empty string."""
    older = (each for each in _finished(context) if each.info.moment < entry.info.moment and each.changes)
    return next((f"shellhook undo {each.id}" for each in older), "")


def _since(context: UndoContext, seconds: int) -> list[Entry]:
    start = context.store.now() - seconds * 1e9
    recent = takewhile(lambda entry: entry.info.moment >= start, _finished(context))
    return [entry for entry in recent if entry.changes or not entry.is_covered][::-1]


def _of_agent(take_back: TakeBack, identifier: str, is_whole: bool) -> list[Entry]:
    """Return a turn's entries, or a conversation's. Only turns that have been taken back are passed over."""
    context = take_back.context
    past = context.history
    option = "--conversation" if is_whole else "--turn"

    def entries_of(turn: Turn) -> list[Entry]:
        lines = (line for line in past.lines_of(turn, is_whole) if past.is_undoable(line.info))
        entries = (past.entry(line.info.id) for line in lines)
        return [each for each in entries if each.changes or not each.is_covered]

    def earlier(than: Turn) -> str:
        older = (
            entries_of(turn)
            for turn in past.newest_turns(context.location)
            if turn.moment < than.moment and not _is_same(turn, than, is_whole)
        )
        return next(
            (
                f"shellhook undo {option} {entry.id}"
                for entries in older
                for entry in reversed(entries)
                if entry.changes
            ),
            "",
        )

    info = past.entry(identifier).info if identifier else None
    for turn in [Turn.of_line(info)] if info else past.newest_turns(context.location):
        if (info and info.actor != "agent") or not turn.session or not (turn.id or is_whole):
            raise UserError(
                tr(
                    "entry {id} is of no known turn; --since takes back a stretch of time",
                    id=identifier or past.lines_of(turn)[-1].info.id,
                )
            )
        entries = entries_of(turn)
        was_undone = any(line.info.id in past.undone for line in past.lines_of(turn, is_whole))
        if not info and was_undone and not any(entry.changes for entry in entries):
            continue
        take_back.earlier = partial(earlier, turn)
        if not (entries or was_undone):
            raise take_back.refusal(
                tr("nothing was restored: the last conversation changed no file")
                if is_whole
                else tr("nothing was restored: the last turn changed no file")
            )
        return entries
    return []


def _is_same(one: Turn, other: Turn, is_whole: bool) -> bool:
    return (one.source, one.session) == (other.source, other.session) and (is_whole or one.id == other.id)
