"""`shellhook undo` and `shellhook redo`."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import click

from shellhook.cli import common, undo_plans, undo_store
from shellhook.cli.entries import Scene
from shellhook.core import text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.undo import difference, history, restoring
from shellhook.undo import plan as plans
from shellhook.undo.contents import Contents
from shellhook.undo.entry import Entry, new_id
from shellhook.undo.plan import Choices, Plan
from shellhook.undo.store import Busy, Lock
from shellhook.undo.wishes import wishes_of

_WAIT_SECONDS = 60


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--yes", "-y", is_flag=True, help="Do not ask."),
        click.option(
            "--force", is_flag=True, help="Also take back files that have changed since. They are kept first."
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
@click.option("--purge", is_flag=True, help="Drop the entry, or with no ID all that is kept, and free the space.")
def undo_command(identifier: str, only: tuple[str, ...], to: str, since: str | None, **flags: Any) -> None:
    """Take back what a command or an agent did to your files.

    With no ID it takes the newest entry in this workspace, whoever made it. Repeat it to go further back.
    """
    settings = common.current_settings()
    stretches = flags["turn"] + flags["conversation"] + bool(since)
    restores = bool(only or to or stretches or flags["diff"] or flags["force"])
    if flags["listing"] + flags["purge"] + restores > 1 or (flags["listing"] and identifier):
        raise UsageError(tr("--list stands alone, and --purge takes only an ID and --yes"))
    if stretches > 1 or (since and identifier):
        raise UsageError(tr("choose one of --turn, --conversation and --since; the last takes no ID"))
    start = (time.time() - text.seconds(since)) * 1e9 if since else 0
    scene = Scene(settings, ends_all=not flags["listing"])
    if flags["listing"]:
        return undo_store.show(scene)
    if flags["purge"]:
        return undo_store.purge(scene.store, scene.history.named(identifier) if identifier else None, flags["yes"])
    choices = Choices(
        [scene.real_path(path) for path in only], to and os.path.realpath(os.path.join(scene.cwd, to)), flags["force"]
    )
    if choices.to and os.path.lexists(choices.to) and not os.path.isdir(choices.to):
        raise UsageError(tr("{path} is not a folder", path=to))
    rewind = _Rewind(scene, choices, history.UNDO, flags["turn"])
    if since:
        entries = [entry for entry in scene.history.standing(scene.entries) if entry.start >= start]
    elif stretches and identifier:
        entries = scene.history.with_its_turn(scene.history.named(identifier), flags["conversation"])
    elif stretches:
        entries = scene.history.latest_of_agent(scene.entries, flags["conversation"])
    else:
        entries = [scene.history.named(identifier) if identifier else rewind.newest()]
    if not entries:
        raise UserError(tr("nothing to undo there; `shellhook timeline` shows what is recorded"))
    for path in choices.only:
        if not any(history.touches(entry, [path]) for entry in entries):
            raise UserError(tr("entry {id} holds nothing at {path}", id=entries[-1].id, path=path))
    return rewind.run(entries, flags["diff"], flags["yes"])


@click.command("redo")
@_shared_options
def redo_command(diff: bool, force: bool, yes: bool) -> None:
    """Take back the last undo in this workspace.

    Repeat it to go further forward.
    """
    scene = Scene(common.current_settings(), ends_all=True)
    undos = [entry for entry in scene.entries if entry.source == history.UNDO and entry.id not in scene.history.undone]
    if not undos:
        raise UserError(tr("nothing to redo in this workspace"))
    _Rewind(scene, Choices(force=force), history.REDO).run(undos[-1:], diff, yes)


class _Rewind:
    def __init__(self, scene: Scene, choices: Choices, source: str, is_by_turn: bool = False) -> None:
        self._scene, self._choices, self._source, self._is_by_turn = scene, choices, source, is_by_turn

    def newest(self) -> Entry:
        """One whose files are already as they were is passed over. With `--only`, any program's change counts."""
        scene, only = self._scene, self._choices.only
        candidates = scene.history.standing(scene.entries)
        if only:
            others = [entry for entry in scene.history.entries if entry.actor == "other"]
            candidates = sorted(
                [*scene.history.standing(scene.history.entries), *others], key=lambda entry: entry.start
            )
        for entry in reversed(candidates):
            if history.touches(entry, only):
                with self._contents([entry]) as contents:
                    plan = self._plan([entry], contents)
                if plan or plan.falls_short or (not only and (plan.caches or "beyond" in entry.marks)):
                    return entry
        if only:
            raise UserError(tr("no entry has anything to restore at {paths}", paths=", ".join(map(scene.shown, only))))
        raise UserError(tr("nothing to undo in this workspace; `shellhook undo --list` shows all entries"))

    def _contents(self, entries: Sequence[Entry]) -> Contents:
        wishes = wishes_of(entries, self._choices.force)
        since = [entry for entry in self._scene.history.entries if entry.start >= entries[0].start]
        return Contents(self._scene.store, {path: wish.target for path, wish in wishes.items() if wish.target}, since)

    def _plan(self, entries: Sequence[Entry], contents: Contents) -> Plan:
        return plans.make(entries, contents, self._choices, self._scene.settings)

    def run(self, entries: Sequence[Entry], diff: bool, yes: bool) -> None:
        scene = self._scene
        with self._contents(entries) as contents:
            plan = self._plan(entries, contents)
            undo_plans.show_entries(entries, scene)
            undo_plans.show_plan(plan, entries, scene, every_line=diff)
            undo_plans.show_later_deletions(entries[-1], scene)
            if diff:
                for line in difference.lines(plan, contents, scene.shown, hides_secrets=not sys.stdout.isatty()):
                    common.say(line)
            elif plan:
                undo_store.confirm(tr("Redo?") if self._source == history.REDO else tr("Restore?"), yes)
                self._restore(entries, contents)
            else:
                self._explain_nothing(entries, plan)

    def _explain_nothing(self, entries: Sequence[Entry], plan: Plan) -> None:
        if not (plan.falls_short or plan.caches or any(entry.did_more for entry in entries)):
            return common.say(tr("nothing to restore: the files are as they were kept"))
        reason = tr("nothing was restored; --force takes what was left alone")
        if plan.is_in_use:
            raise UserError(tr("nothing was restored; repeat this once that program has stopped"))
        if not plan.left_alone:
            reason = tr("nothing was restored: undo did not cover this")
        scene = self._scene
        older = [
            each for each in scene.history.standing(scene.entries) if each.start < entries[0].start and each.holder
        ]
        older = [each for each in older if each.turn] if self._is_by_turn else older
        if older and self._source == history.UNDO:
            words = ["shellhook undo", *["--turn"] * self._is_by_turn, older[-1].id]
            reason = tr("{reason}. For what came before it: {command}", reason=reason, command=" ".join(words))
        raise UserError(reason)

    def _restore(self, entries: Sequence[Entry], contents: Contents) -> None:
        scene, identifier = self._scene, new_id()
        try:
            with Lock(scene.store.root + "/restoring", _WAIT_SECONDS), scene.store.in_use(_WAIT_SECONDS):
                plan, failures = self._carry_out(entries, contents, identifier)
                hidden = {os.path.dirname(path) for entry in entries for path in entry.notes.hidden}
                while not (failures or hidden.isdisjoint(plan.touches)):  # what these folders held is now in sight
                    hidden -= plan.touches.keys()
                    with self._contents(entries) as more:
                        plan, failures = self._carry_out(entries, more, identifier)
        except Busy:
            raise UserError(tr("another process is using the store")) from None
        undo_plans.show_failures(failures, scene)
        if failures or plan.missing:
            raise UserError(tr("not everything came back; entry {id} still holds what it had", id=entries[-1].id))
        if plan.left_alone:
            if plan.is_in_use:
                raise UserError(tr("the rest is back"))
            if len(entries) > 1:
                raise UserError(tr("the rest is back. To take those too, redo and repeat this with --force"))
            raise UserError(tr("the rest is back. To take those too: shellhook undo {id} --force", id=entries[0].id))
        is_whole = not (plan.caches or any(entry.did_more or "hurried" in entry.marks for entry in entries))
        done = tr("restored") if is_whole else tr("brought back all that was kept")
        common.say(tr("{done}; `shellhook redo` takes this back", done=done) if self._source == history.UNDO else done)

    def _carry_out(self, entries: Sequence[Entry], contents: Contents, identifier: str) -> tuple[Plan, dict[str, str]]:
        """Plans anew, since the disk may have changed while the question stood. Returns that, and what failed."""
        scene, choices = self._scene, self._choices
        own = Entry(identifier, "human", scene.workspace.root, 0)
        own.source, own.session, own.cwd = self._source, scene.session, scene.cwd
        own.command = f"shellhook {self._source} " + " ".join(entry.id for entry in entries[-3:]) * (
            self._source == history.UNDO
        )
        reverts = [] if choices.only or choices.to else [entry.id for entry in entries]
        plan = self._plan(entries, contents)
        return plan, restoring.carry_out(plan, contents, scene.settings, own, reverts, choices.force)
