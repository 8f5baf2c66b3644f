"""Records one caller's lines: a checkpoint before each, its end, and the changes that it turns out to have made."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from shellhook import undo
from shellhook.core import model, text
from shellhook.core.deadline import Deadline
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import common_folder, is_within, short_path, with_parents
from shellhook.core.writing import Busy
from shellhook.reach.line import Reach
from shellhook.secrets import masking
from shellhook.system import processes, spellings
from shellhook.undo import git_files, migrations, purging, words, workspace
from shellhook.undo.facts import NEVER, Began, Change, EventKind, Naming, Trait, UserMessage, new_id
from shellhook.undo.history import History
from shellhook.undo.node import TICK_NS, Node
from shellhook.undo.record import findings, losses, snapshots
from shellhook.undo.record.endings import Endings
from shellhook.undo.record.findings import Dating
from shellhook.undo.record.foresight import Foresight
from shellhook.undo.record.keeping import Keeper
from shellhook.undo.record.observer import Observer, TimeBudget
from shellhook.undo.record.scanning import Selection
from shellhook.undo.store import MEGABYTE, checkpoint
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import MINUTE, RecordedLine

_LONGEST_COMMAND = 500
_MOST_NOTED_PATHS = 50
_UNWATCHED_SECONDS = 120
_PROMISE_FACTOR = 3  # a promised copy may take this many times the usual deadline
_LOCK_SECONDS = 2
_WORTH_ANNOUNCING = 20 * MEGABYTE


class Recorder:
    """For one call of one caller."""

    def __init__(self, caller: undo.Caller, settings: Settings) -> None:
        self.caller, self.settings = caller, settings
        self.store = migrations.open_store()
        self.journal = Journal(self.store)
        self.keeper = Keeper(self.store, settings)
        self.keeper.progress = caller.progress
        self.budget = (
            TimeBudget.of_person(settings) if caller.is_waiting else TimeBudget.whole(settings["undo.deadline_seconds"])
        )
        self.notices: list[str] = []
        self.unkept: dict[str, Node | None] = {}  # what the new line destroys, and has no copy
        self.line: RecordedLine | None = None  # the one that was begun
        self._observers: dict[str, Observer] = {}
        self._unsettled: list[RecordedLine] = []
        self._since = 0

    @property
    def is_unfinished(self) -> bool:
        return bool(self._unsettled) or not all(each.is_done for each in self._observers.values())

    def begin(self, line: model.Line, is_promised: bool, must_see: Mapping[str, Sequence[str]]) -> None:
        """Take the checkpoint for a line that is about to run."""
        reach = (
            Reach(line, self.settings["undo.deadline_seconds"] or None)
            if any(each.path or each.kind == "discard" for each in line.effects)
            else None
        )
        foresight = Foresight(line, reach, self.keeper.rules, must_see)
        if foresight.shredded:
            self.keeper.shredded, count = purging.shred(self.store, foresight.shredded)
            self.notices += [tr("removed undo's copies of what is being shredded")] if count else []
        if is_promised:
            self.budget = TimeBudget.whole(self.budget.latest * _PROMISE_FACTOR)
            foresight.names |= {
                path: foresight.names.get(path, 0) | Naming.EXPLICIT.value for path in foresight.implied
            }
        self.keeper.destroyed = destroyed = set(foresight.destroyed)
        began = self._began(line, foresight)
        with self.store.in_use(max(self.budget.latest, _LOCK_SECONDS)):
            ended = self._find_ends(is_beginning=True)
            kept: dict[str, int] = {}
            for project in foresight.projects:
                observer = self._scan(project.root, Selection(foresight.urgent, destroyed))
                self._note_coverage(began, observer, foresight)
                self.unkept |= observer.unkept
                kept |= observer.kept
            for path in [path for path, node in self.unkept.items() if node and node.gap == "database"]:
                foresight.names[path] = (
                    foresight.names.get(path, 0) | (Naming.REMOVES | Naming.WATCHED | Naming.WATCHED_BELOW).value
                )
                del self.unkept[path]
            self._settle(ended)
            nodes = self.open_line(began, foresight.names, foresight.home, kept if is_promised else None)
        for path, node in nodes.items():
            if node.gap not in (None, "rebuildable") and not destroyed.isdisjoint(with_parents(path)):
                self.unkept[path] = node
        self._tell_of_space()

    def open_line(
        self, began: Began, names: dict[str, int], home: workspace.Workspace, promised: dict[str, int] | None = None
    ) -> dict[str, Node]:
        """Keep the watched paths, and write that the line has begun. Returns what is at those paths."""
        store, watched = self.store, _watched(names)
        seen = store.now()
        nodes = snapshots.take(watched, self.keeper, Deadline(self.budget.latest)) if watched else {}
        for path in filter(git_files.is_presence, nodes):
            names[path[:-1]] = names.get(path[:-1], 0) | (Naming.WATCHED | Naming.WATCHED_BELOW).value
        began.watched_in = common_folder(watched) if watched else ""
        with store.transaction(durable=True):
            self.keeper.copies.save()
            number = (
                checkpoint.register(store, home.root, began.actor == "agent")
                if home.is_project and os.path.isdir(home.root)
                else None
            )
            began.moment, began.time = store.now(), time.time_ns()
            self.line = self.journal.add_line(began, names, number)
            self.journal.add_pending(self.line)
            if watched:
                self.journal.set_watch(began.id, seen, nodes)
            if promised is not None:
                promised |= {node.content: node.size for node in nodes.values() if node.is_file and not node.gap}
                store.insert(
                    "promised", [(content, size, began.moment + workspace.DAY) for content, size in promised.items()]
                )
        return nodes

    def _began(self, line: model.Line, foresight: Foresight) -> Began:
        request, caller = line.request, self.caller
        targets = " ".join(
            short_path(effect.target, request.cwd) for effect in request.effects if effect.kind != "tool"
        )
        command = masking.mask(request.command[: 10 * _LONGEST_COMMAND]) or f"{request.tool} {targets}".strip()
        return Began(
            id=new_id(),
            actor=request.actor,
            root=foresight.home.root,
            cwd=spellings.real_path(request.cwd),
            source=request.source,
            session=request.session,
            turn=caller.turn,
            command=text.shorten(command, _LONGEST_COMMAND),
            uncovered=list(dict.fromkeys(foresight.uncovered))[:_MOST_NOTED_PATHS],
            unwatched=list(dict.fromkeys(foresight.unwatched))[:_MOST_NOTED_PATHS],
            is_beyond=foresight.is_beyond,
            takes_unknown_files=any(effect.takes for effect in foresight.unseen),
            may_act_elsewhere=foresight.may_act_elsewhere,
            author=caller.author,
            call=caller.call,
            process=caller.process or caller.host,
            transcript=caller.transcript,
            parent_shell=caller.parent_shell,
            starts_job=caller.is_background or line.starts_job,
            earlier_jobs=processes.jobs_of(caller.process) if caller.process else [],
        )

    def _note_coverage(self, began: Began, observer: Observer, foresight: Foresight) -> None:
        began.projects.append(observer.root)
        began.walked += observer.tops
        began.is_hurried |= not observer.is_fresh
        if foresight.runs_unknown_program or foresight.writes_unknown_files:
            began.unwatched += observer.checkpoint.notes.uncovered_links
            nodes = observer.checkpoint.nodes(observer.root).items()
            names = (name for name, node in nodes if node.gap == "rebuildable" and "cache" not in name)
            noted = began.unwatched if foresight.writes_unknown_files else began.unentered
            noted += [f"{observer.root}/{name}" for name in names]

    def end(self, is_interrupted: bool = False) -> None:
        """The caller's line has ended."""
        with self.store.in_use(max(self.budget.copying, _LOCK_SECONDS)):
            self._settle(self._find_ends(hears=True, is_interrupted=is_interrupted), is_late=False)

    def refuse(self, line: RecordedLine | None) -> None:
        """The line that was begun will not run."""
        if line:
            with self.store.transaction():
                self.journal.add_event(line, EventKind.REFUSED, self.store.now())
                self.journal.set_watch(line.began.id, 0, None)
                self.journal.drop_pending([line.began.id])

    def take_notices(self) -> list[str]:
        notices, self.notices = self.notices, []
        return notices

    def catch_up(self, ends_all: bool = False, looks_at: str = "") -> None:
        """Record the lines that have ended unheard. `ends_all` takes every agent's call here to be over.

        The project `looks_at` is brought up to date too, if it has a checkpoint.
        """
        with self.store.in_use(max(self.budget.copying, _LOCK_SECONDS)):
            ended = self._find_ends(is_beginning=True, ends_all=ends_all)
            number = checkpoint.identify(self.store, looks_at) if looks_at and os.path.isdir(looks_at) else None
            if number is not None and self.store.one("SELECT 1 FROM folders WHERE workspace = ? LIMIT 1", number):
                self._scan(looks_at)
            self._settle(ended)

    def note_message(self, source: str, session: str, prompt: str) -> None:
        first_line = masking.mask(prompt.strip().partition("\n")[0][: 10 * _LONGEST_COMMAND])
        where, now = spellings.real_path(self.caller.cwd), self.store.now()
        shown = text.shorten(first_line, _LONGEST_COMMAND)
        self.journal.add_message(UserMessage(source, session, self.caller.turn, where, now, time.time_ns(), shown))

    def _open_lines(self) -> list[RecordedLine]:
        """Return the caller's call, or all its calls for an event that names none."""
        own = (line for line in self.journal.pending() if line.began.author == self.caller.author)
        return [line for line in own if not line.is_end_heard and self.caller.call in ("", line.began.call)]

    def note_question(self, was_refused: bool) -> None:
        """The host is asking the person about the caller's call, or the answer was no."""
        for line in self._open_lines():
            if not was_refused:
                self.journal.add_event(line, EventKind.ASKED, self.store.now())
            elif line.began.call == self.caller.call:
                self.refuse(line)

    def look_again(self, waited_until: int | None, is_certain: bool) -> bool:
        """Record what has changed while the caller's call may be waiting. Returns whether its end is still to come.

        It has not started before the moment `waited_until`. Unless `is_certain`, this counts only after a question.
        """
        with self.store.in_use(max(self.budget.copying, _LOCK_SECONDS)):
            events, lines = Endings(self.journal, self.caller), self._open_lines()
            for line in lines:
                events.presume(line, is_over=False)
            lines = [line for line in lines if not line.is_end_heard and (is_certain or line.end == NEVER)]
            self._since = self.store.now()
            for line in lines:
                self._compare_watched(line, is_last=False)
                for root in line.began.projects:
                    self._scan(root)
                if is_certain or (waited_until and line.was_asked):
                    self.journal.add_event(line, EventKind.STARTED, waited_until or self.store.now())
        return bool(lines)

    def look_ahead(self, root: str) -> None:
        """Have `finish` bring a project's checkpoint up to date, so that the next line finds little to do."""
        self._observer(root).since = self._since = self.store.now()

    def finish(self, is_interrupted: Callable[[], bool]) -> None:
        """Do what a waiting person was spared."""
        self.budget = TimeBudget.whole(_UNWATCHED_SECONDS)
        self.keeper = Keeper(self.store, self.settings)
        self.keeper.is_interrupted = is_interrupted
        with self.store.in_use(_LOCK_SECONDS):
            for observer in [each for each in self._observers.values() if not each.is_done]:
                observer.scan(observer.since, self.keeper, self.budget)
            unsettled, self._unsettled = self._unsettled, []
            self._settle(unsettled)
        self._tell_of_space()

    def _observer(self, root: str, number: int | None = None) -> Observer:
        if root not in self._observers:
            number = number or checkpoint.register(self.store, root)
            self._observers[root] = Observer(self.store, root, number, is_of_agent=self.caller.is_agent)
        return self._observers[root]

    def _scan(self, root: str, selection: Selection | None = None, number: int | None = None) -> Observer:
        observer = self._observer(root, number)
        if observer.since < self._since or selection:
            observer.scan(self._since, self.keeper, self.budget, selection)
        return observer

    def _find_ends(
        self, is_beginning: bool = False, hears: bool = False, is_interrupted: bool = False, ends_all: bool = False
    ) -> list[RecordedLine]:
        """Add the events that this call shows, and return the pending lines that have ended and concern the caller."""
        caller, here = self.caller, spellings.real_path(self.caller.cwd)
        events, ended = Endings(self.journal, caller), []
        pending = self.journal.pending()
        for line in pending:
            began, is_own = line.began, events.is_callers(line)
            is_this_call = began.author == caller.author and began.call == caller.call
            is_near = any(is_within(here, root) for root in (began.root, *began.projects)) or (
                ends_all and not began.walked
            )
            if caller.parent_shell:
                events.end_if_it_started_the_host(line)
            if line.is_end_heard:
                pass
            elif hears and is_this_call and (caller.call or line.end == NEVER):
                events.hear(line, is_interrupted)
            elif (is_own or is_near) and not (is_this_call and caller.call):
                events.presume(line, is_over=(is_own and is_beginning) or (ends_all and began.actor == "agent"))
            if line.end != NEVER and (is_own or is_near or began.author == caller.parent_shell):
                events.check_jobs(line)
                ended.append(line)
        if not any(line.began.author == caller.author for line in pending) and undo.has_pending(caller.author):
            self.journal.drop_pending([])
        self._since = self.store.now()
        return ended

    def _settle(self, ended: Iterable[RecordedLine], is_late: bool = True) -> None:
        """Record the changes of lines that have ended, tell the caller of their losses, and let go of them."""
        events = Endings(self.journal, self.caller)
        for line in ended:
            due = line.end if line.jobs else line.until
            may_be_heard = line.began.actor == "agent" and not (line.is_end_heard or events.is_abandoned(line))
            self._compare_watched(line, is_last=not (line.jobs or may_be_heard), due=due)
            is_recorded = all([self._scan_after(line, root, due) for root in line.began.projects])  # noqa: C419
            is_own = line.began.author == self.caller.author
            if is_recorded and not line.jobs:
                self._add_new_work_trees(line)
            if is_own:
                self._tell_losses(line, is_late)
            if not is_recorded:
                self._unsettled.append(line)
            elif not (line.jobs or may_be_heard) and (is_own or not line.jobs_end or events.is_abandoned(line)):
                self.journal.drop_pending([line.began.id])

    def _scan_after(self, line: RecordedLine, root: str, due: int) -> bool:
        """Returns whether all that changed in the project up to the moment `due` is now in the journal."""
        store = self.store
        number = checkpoint.number_at(store, root)
        if number is None or checkpoint.notes_of(store, number).scanned >= due:
            return True
        whole = self.journal.line(line.began.id, with_names=True) or line
        takes_root = any(naming & Naming.REMOVES for naming in whole.naming_of(root))
        if not os.path.isdir(root) and not takes_root:
            checkpoint.find_renamed(store, root)
        elif os.path.isdir(root) and line.is_end_heard and (takes_root or line.end - line.start < MINUTE):
            checkpoint.adopt(store, root)  # if another folder is there now, that is this line's doing
        elif os.path.isdir(root):
            checkpoint.identify(store, root)
        if checkpoint.number_at(store, root) != number:
            return True  # it is in another place now, where the next line will look through it
        self._scan(root, number=number)
        return checkpoint.notes_of(store, number).scanned >= due

    def _compare_watched(self, line: RecordedLine, is_last: bool, due: int = NEVER) -> None:
        store, began = self.store, line.began
        watch = self.journal.watch(began.id) if began.watched_in else None
        if watch is None:
            return
        since, skew, before = watch
        if since >= due:
            if is_last:
                self.journal.set_watch(began.id, 0, None)
            return
        whole = self.journal.line(began.id, with_names=True) or line
        seen, deadline = store.now(), Deadline(self.budget.latest)
        after = snapshots.take(_watched(whole.names), self.keeper, deadline, before)
        changes = snapshots.differences(before, after, Dating(store, skew), since)
        findings.add_traits(changes, self.keeper)
        with store.transaction():
            changes = self.journal.news_among(changes, since)
            findings.join_databases(changes, after.get, self.keeper, deadline)
            self.keeper.copies.save()
            self.journal.add_batch(
                changes, began.root, checkpoint.number_at(store, began.root), is_of_agent=began.actor == "agent"
            )
            self.journal.set_watch(began.id, seen, None if is_last else after)

    def _add_new_work_trees(self, line: RecordedLine) -> None:
        """One that the line made outside the project is found through git's record of it."""
        store, began = self.store, line.began
        known = (
            folder
            for root in began.projects
            if root in self._observers
            for folder in self._observers[root].checkpoint.git_folders
        )
        linked = {
            top: folder for folder in known if (top := git_files.linked_work_tree(folder)) and not line.covers(top)
        }
        start, end = line.start - store.skew() - TICK_NS, line.end - store.skew() + TICK_NS
        for top, folder in linked.items():
            with suppress(OSError):
                if not start <= os.lstat(folder + "/commondir").st_ctime_ns <= end or self._is_recorded(top, line):
                    continue
                found = snapshots.take(
                    {top: (Naming.WRITES_BELOW | Naming.WATCHED_BELOW).value}, self.keeper, Deadline(self.budget.latest)
                )
                new = [
                    Change(path, None, node, line.start, line.end, Trait.NAMED)
                    for path, node in found.items()
                    if start <= node.modified <= end
                ]
                with store.transaction():
                    self.keeper.copies.save()
                    self.journal.add_batch(new, began.root, checkpoint.number_at(store, began.root), owner=began.id)

    def _is_recorded(self, top: str, line: RecordedLine) -> bool:
        return any(change.latest >= line.start for change in self.journal.changes_at(top + "/.git"))

    def _tell_losses(self, line: RecordedLine, is_late: bool) -> None:
        batches = [batch for batch in self.journal.batches_during(line.start, line.until) if batch.number > line.told]
        if any(map(self.journal.has_loss, batches)):
            notices = losses.notices(History(self.store), line, is_late, self.settings)
            self.journal.add_event(line, EventKind.TOLD, self.store.now(), batches[-1].number)
            self.notices += notices

    def _tell_of_space(self) -> None:
        """Say once how much a project's first checkpoint keeps, and now and then that there is no room."""
        store = self.store
        for observer in self._observers.values():
            kept = observer.checkpoint
            if observer.is_done and not kept.notes.is_announced and kept.held > _WORTH_ANNOUNCING:
                with suppress(Busy), observer.lock(0):
                    kept.load().notes.is_announced = True
                    kept.save({})
                    self.notices.append(words.first_checkpoint(observer.root, kept.held))
        told = f"told of space {undo.key(self.caller.author)}"
        if self.keeper.shortage and not store.setting(told):
            store.remember(told, True)
            self.notices.append(words.shortage(self.keeper.shortage))


def _watched(names: Mapping[str, int]) -> dict[str, int]:
    watched = Naming.WATCHED.value
    return {path: naming for path, naming in names.items() if naming & watched}
