"""Takes some entries back: shows the plan, asks, carries it out, and says only what the disk then shows."""

import os
import sys
from collections.abc import Callable, Sequence
from itertools import islice, takewhile

from shellhook import undo
from shellhook.agents.hook import messages
from shellhook.cli import common
from shellhook.cli.recovering import plan_display, undo_store
from shellhook.cli.recovering.undo_context import UndoContext
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import short_path
from shellhook.core.writing import locked
from shellhook.system.clock import DAY
from shellhook.undo import agent_inbox
from shellhook.undo.contents import KeptContents
from shellhook.undo.history import History
from shellhook.undo.journal_records import REDO, UNDO, LineInfo, new_id
from shellhook.undo.record.snapshots import is_out_of_sight
from shellhook.undo.restore import plan as plans
from shellhook.undo.restore import restorer
from shellhook.undo.restore.plan import Plan
from shellhook.undo.restore.targets import Choices
from shellhook.undo.store import checkpoint, projects
from shellhook.undo.timeline import Caveat, Entry

_WAIT_SECONDS = 60
_MOST_ROUNDS = 50  # one for each closed folder that lies in another
_MOST_TURNS_TOLD = 50
_MOST_NAMED = 3  # entries in the command that an undo is listed under


class TakeBack:
    """One undo or redo, as `source` says."""

    def __init__(self, context: UndoContext, choices: Choices, source: str) -> None:
        self.context = context
        self.choices = choices
        self._source = source
        self.earlier: Callable[[], str] = lambda: ""  # gives the command for what came before these entries

    def plan(self, entries: Sequence[Entry]) -> Plan:
        with KeptContents(self.context.store) as contents:
            return plans.make(entries, contents, self.choices, self.context.settings)

    def refusal(self, reason: str, advice: str = "") -> UserError:
        """Return the error for an undo that does nothing, with the command for what came before if there is one."""
        if command := self.earlier():
            reason = tr("{reason}. For what came before it: {command}", reason=reason, command=command)
        return UserError("\n".join(filter(None, [reason, advice])))

    def run(self, entries: Sequence[Entry], diff: bool, yes: bool) -> None:
        context = self.context
        entries = [context.history.without_index_noise(entry) for entry in self._in_their_place(entries)]
        plan = self.plan(entries)
        plan_display.show_entries(entries, context)
        plan_display.show_plan(plan, entries, context, every_line=diff)
        plan_display.show_later_deletions(entries[-1], context)
        if diff:
            plan_display.show_diff(plan, context, hides_secrets=not sys.stdout.isatty())
            return
        if not yes and (plan or plan.not_taken):
            plan = self._ask(plan, entries)
        if plan:
            self._restore(entries, plan)
        else:
            self._explain_nothing(entries, plan)

    def _in_their_place(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        """Return the entries with the paths that their projects have now, so that none returns at its old path."""
        store = self.context.store
        roots = {entry.info.root: entry for entry in entries}
        if self.choices.to:
            return entries
        for root, entry in roots.items():
            if any(root in each.changes for each in entries) or not checkpoint.number_at(store, root):
                continue
            if os.path.isdir(root):
                projects.recognise(store, root)
            else:
                projects.find_renamed(store, root)
            line = self.context.history.journal.line(entry.id)
            now = line.info.root if line else root
            if not os.path.isdir(now):
                reason = tr("the project of entry {id} is no longer at its path", id=entry.id)
                raise UserError(tr("{reason}. Run this where it is now, or add --to DIR", reason=reason))
            if now != root:
                self.context.history = History(store)
                return self._in_their_place([self.context.history.entry(each.id) for each in entries])
        return entries

    def _ask(self, plan: Plan, entries: Sequence[Entry]) -> Plan:
        """Ask whether to go on, and return the plan that the person chose. Raises UserError for a no."""
        question = tr("Redo?") if self._source == REDO else tr("Restore?")
        if not plan.offers or self.choices.force or self.choices.is_partial:
            undo_store.confirm(question, yes=False)
            return plan
        while True:
            keys = tr("[y/N, a: all, p: pick]") if plan.not_taken else tr("[y/N, p: pick]")
            answer = common.ask_key(f"{question} {keys}")
            if answer in ("y", "yes"):
                return plan
            if answer in ("a", "all"):
                self.choices.switched ^= {
                    group for group, offer in plan.offers.items() if not (offer.is_taken or offer.is_folder)
                }
                self.choices.switched ^= {group for group in plan.not_taken if plan.offers[group].is_folder}
                return self.plan(entries)
            if answer not in ("p", "pick"):
                raise undo_store.declined()
            self.choices.switched ^= plan_display.pick(plan, self.context)
            plan = self.plan(entries)
            plan_display.show_plan(plan, entries, self.context, every_line=False)

    def _explain_nothing(self, entries: Sequence[Entry], plan: Plan) -> None:
        if plan.is_in_use:
            raise UserError(tr("nothing was restored; repeat this once that program has stopped"))
        if plan.not_taken and not plan.falls_short:
            raise self.refusal(
                tr("nothing was restored, since those changes may not be that line's; --force or --only takes them")
            )
        if plan.left_alone:
            raise self.refusal(
                tr("nothing was restored; --force takes what was left alone")
                if plan.can_force
                else tr("nothing was restored")
            )
        if plan.missing or plan.caches or any(entry.touched_caches or not entry.is_covered for entry in entries):
            info = entries[-1].info
            advice = self.context.how_to_cover(info.cwd) if info.cwd in info.unwatched else ""
            raise self.refusal(tr("nothing was restored: undo did not cover this"), advice)
        common.say(tr("nothing to restore: the files are as they were kept"))

    def _restore(self, entries: Sequence[Entry], shown: Plan) -> None:
        context = self.context
        with locked(context.store.root + "/locks/restoring", _WAIT_SECONDS), context.store.shared_lock(_WAIT_SECONDS):
            plan, failures = self._carry_out(entries)
        changed_meanwhile = {path: why for path, why in plan.left_alone.items() if path not in shown.left_alone}
        plan_display.show_left_alone(changed_meanwhile, context)
        plan_display.show_failures(failures, context)
        if _stands_in_a_replaced_folder(context.cwd):
            common.say(tr('your shell still stands in the deleted folder; to enter the restored one: cd "$PWD"'))
        if not plan:  # all of it changed while the question stood
            self._explain_nothing(entries, plan)
            return
        self._fail_if_incomplete(entries, plan, failures)
        self._say_done(entries, plan)

    def _fail_if_incomplete(self, entries: Sequence[Entry], plan: Plan, failures: dict[str, str]) -> None:
        if failures or plan.missing:
            raise UserError(tr("not everything came back; entry {id} still holds what it had", id=entries[-1].id))
        if plan.is_in_use:
            raise UserError(tr("the rest is done; repeat this once that program has stopped"))
        if plan.left_alone and not plan.can_force:
            raise UserError(tr("the rest is redone") if self._source == REDO else tr("the rest is back"))
        if plan.left_alone and self.choices.is_partial:
            raise UserError(tr("the rest is back. To take those too, repeat this with --force"))
        if plan.left_alone and self._source == REDO:  # that undo no longer counts, so only its id finds it again
            command = " && ".join(f"shellhook undo {entry.id} --force" for entry in reversed(entries))
            raise UserError(tr("the rest is redone. To take those too: {command}", command=command))
        if plan.left_alone and len(entries) > 1:
            raise UserError(tr("the rest is back. To take those too: shellhook undo --force"))
        if plan.left_alone:
            raise UserError(tr("the rest is back. To take those too: shellhook undo {id} --force", id=entries[0].id))
        if not self.choices.is_partial and any(entry.info.is_beyond or entry.info.uncovered for entry in entries):
            raise UserError(tr("the rest is back, but not what undo did not cover"))

    def _say_done(self, entries: Sequence[Entry], plan: Plan) -> None:
        may_be_more = any(
            entry.touched_caches or set(entry.caveats) - {Caveat.FORMAT_1} or not entry.is_covered for entry in entries
        )
        is_whole = not plan.caches and (self.choices.is_partial or not may_be_more)
        done = tr("restored") if is_whole else tr("brought back all that was kept")
        if plan.not_taken:
            done = tr("took back the rest, and left {count} as they are", count=len(plan.not_taken))
        common.say(tr("{done}; `shellhook redo` takes this back", done=done) if self._source == UNDO else done)
        if plan.not_taken and len(entries) == 1:
            common.say(tr("to choose among those again: shellhook undo {id}", id=entries[0].id))

    def _carry_out(self, entries: Sequence[Entry]) -> tuple[Plan, dict[str, str]]:
        """Plan anew, since the disk may have changed while the question stood. Return that plan, and what failed.

        One more plan afterwards is the comparison of the disk with the record: it must find nothing to do.
        """
        context = self.context
        choices = self.choices
        rounds = new_id()  # stored as the turn of each round's line, so that redo takes them together
        identifiers = [entry.id for entry in entries[-_MOST_NAMED:]] if self._source == UNDO else []
        if identifiers and len(entries) > _MOST_NAMED:
            identifiers.insert(0, "…")
        command = " ".join(["shellhook", self._source, *identifiers])
        plan = first = self.plan(entries)
        if not plan:
            return plan, {}
        # Entries that wait for a program to stop stay in effect, so that the same command finds them again.
        reverts = [] if choices.is_partial or plan.is_in_use else [entry.id for entry in entries]
        for _ in range(_MOST_ROUNDS):
            own = LineInfo(
                new_id(),
                "human",
                context.workspace.root,
                context.cwd,
                self._source,
                context.session,
                rounds,
                command,
                is_forced=choices.force,
                left_some=bool(first.not_taken or (first.left_alone and first.can_force)),
            )
            with KeptContents(context.store) as contents:
                failures = restorer.carry_out(plan, contents, context.settings, own, context.workspace, reverts)
            self._tell_agents(plan, entries)
            choices.merged |= plan.merged
            may_go_on = plan.reveals_more
            plan = self.plan(entries)
            if failures or not (may_go_on and plan):
                break
        differs = tr("it is not as the record has it")
        explained = {*failures, *first.left_alone, *first.missing}
        still_due = [*plan.writes, *plan.removals, *plan.touches, *(path for _, path in plan.moves)]
        still_due += [each.folder for each in plan.git if each.changes_state]
        late = dict.fromkeys(still_due, differs) | ({} if first.falls_short else plan.missing | plan.left_alone)
        # A redo may close a folder again, after what is in it has been written.
        unexplained = (path for path in late if path not in explained and not is_out_of_sight(path))
        return first, failures or {path: late[path] for path in unexplained}

    def _tell_agents(self, plan: Plan, entries: Sequence[Entry]) -> None:
        """Leave a notice for the agents whose work was taken back, and for those that have lately worked here."""
        context = self.context
        paths = [
            *plan.writes,
            *plan.removals,
            *(path for move in plan.moves for path in move),
            *(each.folder for each in plan.git),
        ]
        paths = [
            plan.git_folder(path) or path for path in paths if not (path in plan.writes and plan.writes[path].is_folder)
        ]
        names = sorted({short_path(path, context.workspace.root) for path in paths})
        if self.choices.to or not names:
            return
        oldest = context.store.now() - DAY
        lately = takewhile(
            lambda turn: turn.moment > oldest, islice(context.history.newest_turns(context.location), _MOST_TURNS_TOLD)
        )
        conversations = {(turn.source, turn.session) for turn in lately}
        conversations |= {(entry.info.source, entry.info.session) for entry in entries if entry.info.actor == "agent"}
        for host, session in conversations:
            agent_inbox.leave(undo.agent_author(host, session), [messages.undone(names, is_redo=self._source == REDO)])


def _stands_in_a_replaced_folder(path: str) -> bool:
    """Return whether the working folder, which is the shell's too, was deleted and another is now at its path."""
    try:
        os.getcwd()
    except FileNotFoundError:
        return os.path.isdir(path)
    return False
