"""`shellhook undo` and `shellhook redo`: which entries they mean."""

import os
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any

import click

from shellhook.cli import common
from shellhook.cli.recovering import undo_store
from shellhook.cli.recovering.entries import Scene, store_errors
from shellhook.cli.recovering.rewinding import Rewind
from shellhook.core import text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.system import spellings
from shellhook.undo import history
from shellhook.undo.facts import NEVER, REDO, UNDO
from shellhook.undo.history import Turn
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
    stretches = sum(map(bool, (flags["turn"], flags["conversation"], since)))
    restores = bool(to or stretches or flags["diff"] or flags["force"])
    if (flags["listing"] and (restores or identifier or only or flags["purge"])) or (flags["purge"] and restores):
        raise UsageError(tr("--list stands alone, and --purge takes only an ID, --only and --yes"))
    if stretches > 1 or (since and identifier):
        raise UsageError(tr("choose one of --turn, --conversation and --since; the last takes no ID"))
    seconds = text.seconds(since) if since else 0
    if flags["purge"] and not (identifier or only):
        return undo_store.purge_all(flags["yes"])
    scene = Scene(settings, ends_all=not flags["listing"])
    paths = [scene.real_path(path) for path in only]
    if flags["listing"]:
        return undo_store.show(scene)
    if flags["purge"]:
        return undo_store.purge(scene, identifier, paths, flags["yes"])
    choices = Choices(paths, to and spellings.real_path(os.path.join(scene.cwd, to)), flags["force"])
    if choices.to and os.path.lexists(choices.to) and not os.path.isdir(choices.to):
        raise UsageError(tr("{path} is not a folder", path=to))
    rewind = Rewind(scene, choices, UNDO)
    if since:
        entries = _since(scene, seconds)
    elif stretches:
        entries = _of_agent(rewind, identifier, flags["conversation"])
    else:
        entries = [scene.history.entry(identifier) if identifier else _newest(rewind)]
        rewind.earlier = lambda: _earlier_line(scene, entries[0])
    if not entries:
        raise UserError(tr("nothing to undo there; `shellhook timeline` shows what is recorded"))
    for path in paths:
        if not any(history.touches(entry, [path]) for entry in entries):
            raise UserError(tr("entry {id} holds nothing at {path}", id=entries[-1].id, path=path))
    return rewind.run(entries, flags["diff"], flags["yes"])


@click.command("redo")
@_shared_options
@store_errors()
def redo_command(diff: bool, force: bool, yes: bool) -> None:
    """Take back the last undo in this workspace.

    Repeat it to go further forward.
    """
    scene = Scene(common.current_settings(), ends_all=True)
    undos = scene.history.newest(
        scene.place, lambda began: began.source == UNDO and began.id not in scene.history.undone
    )
    last = next((entry for entry in undos if entry.changes or entry.line.reverts), None)
    if last is None:
        raise UserError(tr("nothing to redo in this workspace"))
    earlier_rounds = takewhile(lambda entry: entry.began.turn == last.began.turn != "", undos)
    Rewind(scene, Choices(force=force), REDO).run([*reversed(list(earlier_rounds)), last], diff, yes)


def _finished(scene: Scene) -> Iterator[Entry]:
    """Yield the entries here that can be taken back, the newest first. A line that runs in another shell cannot."""
    return (entry for entry in scene.history.newest(scene.place, scene.history.is_standing) if entry.line.end != NEVER)


def _newest(rewind: Rewind) -> Entry:
    """Pass over a line only if it was covered and its files are as they were. With `--only`, any change counts."""
    scene, only = rewind.scene, rewind.choices.only
    if only:
        found = (
            scene.history.entry(each.id)
            for each in scene.history.newest_at(only[0])
            if scene.history.is_standing(each.began)
        )
        for entry in (entry for entry in found if history.touches(entry, only)):
            if (plan := rewind.plan([entry])) or plan.falls_short:
                return entry
        raise UserError(tr("no entry has anything to restore at {paths}", paths=", ".join(map(scene.shown, only))))
    for entry in _finished(scene):
        if not entry.is_covered:
            return entry
        if entry.changes and ((plan := rewind.plan([entry])) or plan.falls_short or plan.caches or plan.not_taken):
            return entry
    advice = scene.how_to_cover(scene.cwd)
    raise UserError(
        "\n".join(
            filter(None, [tr("nothing to undo in this workspace; `shellhook undo --list` shows all entries"), advice])
        )
    )


def _earlier_line(scene: Scene, entry: Entry) -> str:
    older = (each for each in _finished(scene) if each.began.moment < entry.began.moment and each.changes)
    return next((f"shellhook undo {each.id}" for each in older), "")


def _since(scene: Scene, seconds: int) -> list[Entry]:
    start = scene.store.now() - seconds * 1e9
    recent = takewhile(lambda entry: entry.began.moment >= start, _finished(scene))
    return [entry for entry in recent if entry.changes or not entry.is_covered][::-1]


def _of_agent(rewind: Rewind, identifier: str, is_whole: bool) -> list[Entry]:
    """Return a turn's entries, or a conversation's. Only turns that have been taken back are passed over."""
    scene = rewind.scene
    past, option = scene.history, "--conversation" if is_whole else "--turn"

    def entries_of(turn: Turn) -> list[Entry]:
        return [each for each in past.standing(past.lines_of(turn, is_whole)) if each.changes or not each.is_covered]

    def earlier(than: Turn) -> str:
        older = (
            entries_of(turn)
            for turn in past.newest_turns(scene.place)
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

    began = past.entry(identifier).began if identifier else None
    for turn in [history.turn_of(began)] if began else past.newest_turns(scene.place):
        if (began and began.actor != "agent") or not turn.session or not (turn.id or is_whole):
            raise UserError(
                tr(
                    "entry {id} is of no known turn; --since takes back a stretch of time",
                    id=identifier or past.lines_of(turn)[-1].began.id,
                )
            )
        entries = entries_of(turn)
        was_undone = any(line.began.id in past.undone for line in past.lines_of(turn, is_whole))
        if not began and was_undone and not any(entry.changes for entry in entries):
            continue
        rewind.earlier = lambda turn=turn: earlier(turn)  # type: ignore[misc]
        if not (entries or was_undone):
            raise rewind.refusal(
                tr("nothing was restored: the last conversation changed no file")
                if is_whole
                else tr("nothing was restored: the last turn changed no file")
            )
        return entries
    return []


def _is_same(one: Turn, other: Turn, is_whole: bool) -> bool:
    return (one.source, one.session) == (other.source, other.session) and (is_whole or one.id == other.id)
