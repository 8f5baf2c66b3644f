"""`shellhook undo`."""

import fcntl
import os
import sys
from collections.abc import Iterator

import click

from shellhook.cli import common
from shellhook.core import text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.evidence.impact import count_files
from shellhook.reach.links import real_path
from shellhook.undo import difference, restoring
from shellhook.undo import plan as plans
from shellhook.undo.entry import FOLDER, Entry
from shellhook.undo.plan import Plan
from shellhook.undo.store import Slot, Store

_MOST_LINES = 20
_LONGEST_COMMAND = 70


@click.command("undo")
@click.argument("identifier", metavar="[ID]", default="")
@click.option("--list", "listing", is_flag=True, help="List the entries, newest first.")
@click.option("--only", multiple=True, metavar="PATH", help="Restore only this file or folder. May be repeated.")
@click.option("--to", metavar="DIR", default="", help="Restore into this folder, and leave the originals' place alone.")
@click.option("--diff", is_flag=True, help="Show what restoring would change, and change nothing.")
@click.option("--purge", is_flag=True, help="Drop the entry, or with no ID all of them, and free their space.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def undo_command(
    identifier: str, listing: bool, only: tuple[str, ...], to: str, diff: bool, purge: bool, yes: bool
) -> None:
    """Bring back what a command destroyed.

    With no ID it takes the latest entry for this shell, or else for this folder. Whatever it replaces is kept first.
    """
    common.current_settings()
    if listing + purge + bool(only or to or diff) > 1 or (listing and identifier):
        raise UsageError(tr("--list stands alone, and --purge takes only an ID and --yes"))
    store = Store()
    if listing:
        _list(store)
    elif purge:
        _purge(store, [_named(store, identifier)] if identifier else list(store.slots), yes)
    else:
        here = common.working_folder()
        chosen = [real_path(os.path.join(here, path).rstrip("/") or "/", follow=False) for path in only]
        destination = to and os.path.realpath(os.path.join(here, to))
        if destination and os.path.lexists(destination) and not os.path.isdir(destination):
            raise UsageError(tr("{path} is not a folder", path=to))
        _undo(store, identifier, chosen, destination, diff, yes)


def _named(store: Store, identifier: str) -> Slot:
    for slot in store.slots:
        if slot.id == identifier.strip().lower():
            return slot
    raise UserError(tr("there is no entry {id}; `shellhook undo --list` shows them", id=identifier))


def _readable(store: Store) -> Iterator[tuple[Slot, Entry]]:
    for slot in reversed(store.slots):
        try:
            yield slot, slot.read()
        except UserError as error:
            common.complain(str(error))


def _latest(store: Store, only: list[str], to: str) -> Plan:
    """An entry whose command took nothing after all is passed over."""
    session, here = os.environ.get("SHELLHOOK_SESSION"), os.path.realpath(common.working_folder())
    of_folder = []
    for slot, entry in _readable(store):
        if slot.is_undone or not plans.holds(entry, only):
            continue
        if session and entry.session == session:
            if (plan := plans.make(slot, entry, only, to)) or plan.problems:
                return plan
        elif only or entry.cwd == here or plans.holds(entry, [here]):
            of_folder.append((slot, entry))
    for slot, entry in of_folder:
        if (plan := plans.make(slot, entry, only, to)) or plan.problems:
            return plan
    if only:
        raise UserError(tr("no entry has anything to restore at {paths}", paths=", ".join(map(_shown, only))))
    raise UserError(tr("nothing to undo for this shell or this folder; `shellhook undo --list` shows all entries"))


def _undo(store: Store, identifier: str, only: list[str], to: str, diff: bool, yes: bool) -> None:
    slot = _named(store, identifier) if identifier else None
    plan = plans.make(slot, slot.read(), only, to) if slot else _latest(store, only, to)
    _describe(plan, every_line=diff)
    if diff:
        for line in difference.lines(plan, _shown):
            common.say(line)
    elif plan:
        _confirm(tr("Restore?"), yes)
        with open(store.root + "/format") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # The disk may have changed while the question stood.
            _restore(store, plans.make(plan.slot, plan.entry, only, to), is_whole=not (only or to))
    elif plan.problems:
        sys.exit(1)
    else:
        common.say(tr("nothing to restore: the files are as they were kept"))


def _restore(store: Store, plan: Plan, is_whole: bool) -> None:
    session, here = os.environ.get("SHELLHOOK_SESSION", ""), os.path.realpath(common.working_folder())
    inverse = Entry("human", "undo", session, here, f"shellhook undo {plan.slot.id}")
    if kept := restoring.keep_displaced(plan, store, inverse):
        common.say(tr("kept what it replaces; `shellhook undo {id}` takes this undo back", id=kept.id))
    restorer = restoring.Restorer(plan)
    restorer.run()
    _complain_of(restorer.failures)
    if restorer.failures or plan.problems:
        raise UserError(tr("not everything came back; entry {id} still holds what it had", id=plan.slot.id))
    if is_whole:
        plan.slot.mark_undone()
    common.say(tr("restored"))


def _describe(plan: Plan, every_line: bool) -> None:
    entry, slot = plan.entry, plan.slot
    heading = "{id} · {who} · {when} · {folder}"
    folder = text.printable(common.from_home(entry.cwd))
    common.say(heading.format(id=slot.id, who=_who(entry), when=text.moment(slot.time), folder=folder))
    common.say("  " + text.printable(entry.command))
    steps = list(_steps(plan))
    shown = steps if every_line or len(steps) <= _MOST_LINES else steps[: _MOST_LINES - 1]
    for line in shown:
        common.say("    " + text.printable(line))
    if len(shown) < len(steps):
        common.say("    " + tr("… and {count} more; --diff shows all", count=f"{len(steps) - len(shown):,}"))
    if files := [record for record in plan.writes if record.kind != FOLDER]:
        size = text.size(sum(record.size for record in files))
        common.say("  " + tr("restores {files} ({size})", files=count_files(len(files)), size=size))
    if entry.rebuildable:
        common.say("  " + tr("caches and build output were not kept"))
    if entry.partial:
        common.say("  " + tr("this entry holds only a part of what the command took"))
    for warning in plan.warnings[:_MOST_LINES]:
        common.say("  " + text.printable(warning))
    _complain_of(plan.problems)


def _steps(plan: Plan) -> Iterator[str]:
    for origin, destination in (*plan.moves, *plan.copies):
        yield tr("bring {origin} back to {name}", origin=_shown(origin), name=_shown(destination))
    for record in sorted(plan.writes, key=lambda record: record.path not in plan.replaced):
        name = _shown(record.path) + "/" * (record.kind == FOLDER)
        yield tr("replace {name}", name=name) if record.path in plan.replaced else tr("restore {name}", name=name)
    yield from (tr("remove {name}", name=_shown(path)) for path in plan.removals if path not in plan.replaced)
    yield from (tr("reset the mode, owner and time of {name}", name=_shown(record.path)) for record in plan.touches)
    yield from (tr("restore {name}", name=step.description) for step in plan.git)


def _complain_of(problems: list[tuple[str, str]]) -> None:
    for path, reason in problems[:_MOST_LINES]:
        common.complain(text.printable(tr("cannot restore {name}: {reason}", name=_shown(path), reason=reason)))


def _shown(path: str) -> str:
    return path.removeprefix(os.path.realpath(common.working_folder()).rstrip("/") + "/")


def _who(entry: Entry) -> str:
    if entry.actor == "agent":
        return tr("agent ({host})", host=entry.source)
    return tr("you, in this shell") if entry.session == os.environ.get("SHELLHOOK_SESSION") else tr("you")


def _confirm(question: str, yes: bool) -> None:
    if yes:
        return
    click.echo(f"{question} [y/N] ", nl=False)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer.endswith("\n") or not sys.stdin.isatty():
        click.echo()
    if answer.strip().lower() not in ("y", "yes"):
        raise UserError(tr("nothing was changed") if answer else tr("there was no answer; --yes does not ask"))


def _list(store: Store) -> None:
    rows = []
    for slot, entry in _readable(store):
        state = tr("undone") if slot.is_undone else tr("partial") if entry.partial else ""
        files = len(
            {record.path for record in entry.records if record.kind != FOLDER} | {move[0] for move in entry.moves}
        )
        command = text.shorten(entry.command, _LONGEST_COMMAND)
        who = _who(entry) if entry.actor == "agent" else tr("you")
        folder = common.from_home(entry.cwd)
        rows.append([slot.id, text.moment(slot.time), who, str(files), text.size(slot.bytes), state, folder, command])
    if not rows:
        common.say(tr("nothing is kept for undo"))
        return
    common.print_table(
        ["ID", tr("When"), tr("Who"), tr("Files"), tr("Held"), tr("State"), tr("Folder"), tr("Command")], rows
    )


def _purge(store: Store, slots: list[Slot], yes: bool) -> None:
    store.sweep()
    if not slots:
        common.say(tr("nothing is kept for undo"))
        return
    size = text.size(sum(slot.bytes for slot in slots))
    what = slots[0].id if len(slots) == 1 else tr("{count} entries", count=len(slots))
    _confirm(tr("Drop {what} ({size}) for good?", what=what, size=size), yes)
    for slot in slots:
        store.drop(slot)
    common.say(tr("freed {size}", size=size))
