"""Records a caller's lines. This is where the gate enters undo.

1. `begin` brings the checkpoints of the line's projects up to date, copies the watched paths outside them, and adds
   the line to the journal as *pending*.
2. `end` notes the end, and *settles* the line: it compares the same places again, records what differs, and tells the
   caller what was lost. A line whose end is never reported is settled by a later call.
3. A waiting person gets only a short time budget. `finish` does the rest in the background.
"""

import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from shellhook import undo
from shellhook.core import model, text
from shellhook.core.deadline import Deadline
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import common_folder, short_path, with_parents
from shellhook.core.writing import Busy
from shellhook.reach.line import Reach
from shellhook.secrets import masking
from shellhook.system import processes, spellings
from shellhook.system.clock import DAY, MINUTE
from shellhook.undo import explanations, git_files, migrations, purging, workspace
from shellhook.undo.history import History
from shellhook.undo.journal_records import (
    NEVER,
    Change,
    EventKind,
    LineInfo,
    PathAction,
    PathActions,
    Trait,
    UserMessage,
    add_action,
    new_id,
)
from shellhook.undo.node import TICK_NS, Node
from shellhook.undo.record import dating, losses, snapshots
from shellhook.undo.record.copying_files import Copier
from shellhook.undo.record.dating import ChangeDater
from shellhook.undo.record.endings import EndTracker, Occasion
from shellhook.undo.record.line_footprint import Footprint
from shellhook.undo.record.project_scanner import ProjectScanner, TimeBudget
from shellhook.undo.record.scanning import Selection
from shellhook.undo.store import MEGABYTE, checkpoint, projects
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import RecordedLine

_LONGEST_COMMAND = 500
_MOST_NOTED_PATHS = 50
_BACKGROUND_SECONDS = 120
_PROMISE_FACTOR = 3  # a promised copy may take this many times the usual deadline
_LOCK_SECONDS = 2
_WORTH_ANNOUNCING = 20 * MEGABYTE


class Recorder:
    """Does the recording for one call of one caller."""

    def __init__(self, caller: undo.Caller, settings: Settings) -> None:
        self.caller = caller
        self.settings = settings
        self.store = migrations.open_store()
        self.journal = Journal(self.store)
        self.copier = Copier(self.store, settings, caller.progress)
        if caller.is_waiting:
            self.budget = TimeBudget.of_person(settings)
        else:
            self.budget = TimeBudget.for_everything(settings["undo.deadline_seconds"])
        self.line: RecordedLine | None = None  # the line that was begun
        self._unkept: dict[str, Node | None] = {}  # what that line destroys, and has no copy
        self.notices: list[str] = []
        self._scanners: dict[str, ProjectScanner] = {}
        self._unsettled: list[RecordedLine] = []
        self._up_to = 0  # scans record the changes up to this moment

    @property
    def is_unfinished(self) -> bool:
        """Whether `finish` has something to do."""
        return bool(self._unsettled) or not all(each.is_done for each in self._scanners.values())

    def begin(self, line: model.Line, is_promised: bool, must_see: Mapping[str, Sequence[str]]) -> None:
        """Take the checkpoint for a line that is about to run. `must_see` is as for `Footprint`."""
        names_files = any(effect.path or effect.kind == "discard" for effect in line.effects)
        reach = Reach(line, self.settings["undo.deadline_seconds"] or None) if names_files else None
        footprint = Footprint(line, reach, self.copier.exclusions, must_see)
        if footprint.shredded:
            self.copier.shredded, removed = purging.shred(self.store, footprint.shredded)
            if removed:
                self.notices.append(tr("removed undo's copies of what is being shredded"))
        if is_promised:
            self.budget = TimeBudget.for_everything(self.budget.urgent * _PROMISE_FACTOR)
            for path in footprint.taken_by_scripts:  # the question has shown these to the person
                add_action(footprint.actions, path, PathAction.EXPLICIT)
        self.copier.destroyed = destroyed = set(footprint.destroyed)
        info = self._describe(line, footprint)
        with self.store.shared_lock(max(self.budget.urgent, _LOCK_SECONDS)):
            ended = self._find_ends(Occasion.MOVED_ON)
            kept_sizes = self._scan_before(info, footprint)
            self._settle(ended)
            self._record_work_under_way(_watched(footprint.actions))
            _, nodes = self.open_line(info, footprint.actions, footprint.workspace, kept_sizes if is_promised else None)
        for path, node in nodes.items():
            if node.gap not in (None, "rebuildable") and not destroyed.isdisjoint(with_parents(path)):
                self._unkept[path] = node
        self._tell_of_space()

    def why_unkept(self, cwd: str) -> str:
        """Return why something that the begun line destroys has no copy, or "" if all of it has one."""
        if not self._unkept:
            return ""
        path, node = min(self._unkept.items())
        return explanations.not_kept(short_path(path, cwd), node.gap if node else None)

    def _scan_before(self, info: LineInfo, footprint: Footprint) -> dict[str, int]:
        """Scan the line's projects. Return the sizes, by content id, of the copies of what it destroys there."""
        kept_sizes: dict[str, int] = {}
        for root in footprint.projects:
            scanner = self._scan(root, Selection(footprint.urgent, footprint.destroyed))
            self._note_coverage(info, scanner, footprint)
            self._unkept |= scanner.unkept
            kept_sizes |= scanner.kept_sizes
        # No scan enters a database server's folder, so one that is about to be destroyed is watched instead.
        for path in [path for path, node in self._unkept.items() if node and node.gap == "database"]:
            add_action(footprint.actions, path, PathAction.REMOVES | PathAction.WATCHED | PathAction.WATCHED_BELOW)
            del self._unkept[path]
        return kept_sizes

    def _record_work_under_way(self, paths: Collection[str]) -> None:
        """Record what running lines have done so far to paths that are about to be watched.

        The journal has each path's changes in their order. Once this line's were there, earlier ones would be lost.
        """
        store = self.store
        for pending in self.journal.pending() if paths else ():
            line = self.journal.line(pending.info.id, with_actions=True) or pending
            if not (shared := list(filter(line.covers, paths))):
                continue
            self._compare_watched(line, is_last=False, due=line.until)
            for root in line.info.projects:
                if number := checkpoint.number_at(store, root):
                    scanner = ProjectScanner(store, root, number, is_of_agent=line.info.actor == "agent")
                    scanner.scan(self._up_to, self.copier, self.budget._replace(walking=None), Selection(shared))

    def open_line(
        self, info: LineInfo, actions: PathActions, where: workspace.Workspace, promised: dict[str, int] | None = None
    ) -> tuple[RecordedLine, dict[str, Node]]:
        """Copy the watched paths, and add the line to the journal. Return it, and what is at those paths.

        For a line that "can be undone", `promised` has the sizes of the copies that were already made for it.
        """
        store = self.store
        watched = _watched(actions)
        seen = store.now()
        nodes = snapshots.take(watched, self.copier, Deadline(self.budget.urgent)) if watched else {}
        for path in filter(git_files.is_presence, nodes):  # so that the git folder's refs count as watched too
            add_action(actions, path.removesuffix("/"), PathAction.WATCHED | PathAction.WATCHED_BELOW)
        info.watched_in = common_folder(watched) if watched else ""
        with store.transaction(durable=True):
            self.copier.copies.save()
            has_project = where.is_project and os.path.isdir(where.root)
            number = projects.register(store, where.root, info.actor == "agent") if has_project else None
            info.moment = store.now()
            info.time = time.time_ns()
            self.line = self.journal.add_line(info, actions, number)
            self.journal.add_pending(self.line)
            if watched:
                self.journal.save_watched_paths(info.id, seen, nodes)
            if promised is not None:
                promised |= {node.content: node.size for node in nodes.values() if node.is_file and not node.gap}
                store.insert("promised", [(content, size, info.moment + DAY) for content, size in promised.items()])
        return self.line, nodes

    def _describe(self, line: model.Line, footprint: Footprint) -> LineInfo:
        request, caller = line.request, self.caller
        targets = " ".join(
            short_path(effect.target, request.cwd) for effect in request.effects if effect.kind != "tool"
        )
        command = masking.mask(request.command[: 10 * _LONGEST_COMMAND]) or f"{request.tool} {targets}".strip()
        return LineInfo(
            id=new_id(),
            actor=request.actor,
            root=footprint.workspace.root,
            cwd=spellings.real_path(request.cwd),
            source=request.source,
            session=request.session,
            turn=caller.turn,
            command=text.shorten(command, _LONGEST_COMMAND),
            uncovered=list(dict.fromkeys(footprint.uncovered))[:_MOST_NOTED_PATHS],
            unwatched=list(dict.fromkeys(footprint.unwatched))[:_MOST_NOTED_PATHS],
            is_beyond=footprint.is_beyond,
            takes_unknown_files=any(effect.takes for effect in footprint.unseen),
            may_act_elsewhere=footprint.may_act_elsewhere,
            author=caller.author,
            call=caller.call,
            process=caller.process or caller.host,
            transcript=caller.transcript,
            parent_shell=caller.parent_shell,
            starts_job=caller.is_background or line.starts_job,
            earlier_jobs=processes.jobs_of(caller.process) if caller.process else [],
        )

    def _note_coverage(self, info: LineInfo, scanner: ProjectScanner, footprint: Footprint) -> None:
        """Note in the line's record what a project's checkpoint covers, and what it leaves out."""
        info.projects.append(scanner.root)
        info.walked += scanner.tops
        if not scanner.is_fresh:
            info.is_hurried = True
        if footprint.runs_unknown_program or footprint.writes_unknown_files:
            info.unwatched += scanner.checkpoint.notes.uncovered_links
            nodes = scanner.checkpoint.nodes(scanner.root).items()
            names = (name for name, node in nodes if node.gap == "rebuildable" and "cache" not in name)
            noted = info.unwatched if footprint.writes_unknown_files else info.unentered
            noted += [f"{scanner.root}/{name}" for name in names]

    def end(self, is_interrupted: bool = False) -> None:
        """Record the end of the caller's line, and what it changed."""
        with self.store.shared_lock(max(self.budget.copying, _LOCK_SECONDS)):
            ended = self._find_ends(Occasion.INTERRUPTED if is_interrupted else Occasion.ENDED)
            self._settle(ended, is_late=False)

    def refuse(self, line: RecordedLine | None) -> None:
        """Record that a line which was begun will not run."""
        if line:
            with self.store.transaction():
                self.journal.add_event(line, EventKind.REFUSED, self.store.now())
                self.journal.stop_watching(line.info.id)
                self.journal.drop_pending([line.info.id])

    def take_notices(self) -> list[str]:
        notices = self.notices
        self.notices = []
        return notices

    def catch_up(self, ends_all: bool = False, looks_at: str = "") -> None:
        """Settle the lines that have ended without reporting it. `ends_all` takes every agent's call here to be over.

        The project at `looks_at` is brought up to date too, if it has a checkpoint.
        """
        with self.store.shared_lock(max(self.budget.copying, _LOCK_SECONDS)):
            ended = self._find_ends(Occasion.AGENTS_STOPPED if ends_all else Occasion.MOVED_ON)
            number = projects.recognise(self.store, looks_at) if looks_at and os.path.isdir(looks_at) else None
            if number is not None and self.store.one("SELECT 1 FROM folders WHERE workspace = ? LIMIT 1", number):
                self._scan(looks_at)
            self._settle(ended)

    def note_message(self, source: str, session: str, prompt: str) -> None:
        """Record that the person wrote to an agent, which begins a turn."""
        first_line = masking.mask(prompt.strip().partition("\n")[0][: 10 * _LONGEST_COMMAND])
        where = spellings.real_path(self.caller.cwd)
        now = self.store.now()
        shown = text.shorten(first_line, _LONGEST_COMMAND)
        self.journal.add_message(UserMessage(source, session, self.caller.turn, where, now, time.time_ns(), shown))

    def _open_lines(self) -> list[RecordedLine]:
        """Return the caller's call if its end is unreported, or all such calls for an event that names none."""
        own = (line for line in self.journal.pending() if line.info.author == self.caller.author)
        return [line for line in own if not line.is_end_reported and self.caller.call in ("", line.info.call)]

    def note_question(self, was_refused: bool) -> None:
        """Record that the host is asking the person about the caller's call, or that the answer was no."""
        for line in self._open_lines():
            if not was_refused:
                self.journal.add_event(line, EventKind.ASKED, self.store.now())
            elif line.info.call == self.caller.call:
                self.refuse(line)

    def look_again(self, waited_until: int | None, is_certain: bool) -> bool:
        """Record what has changed while the caller's call may be waiting. Return whether its end is still to come.

        The call had not started at the moment `waited_until`. Unless `is_certain`, that counts only after a question.
        """
        with self.store.shared_lock(max(self.budget.copying, _LOCK_SECONDS)):
            endings = EndTracker(self.journal, self.caller)
            lines = self._open_lines()
            for line in lines:
                endings.presume(line, is_over=False)
            lines = [line for line in lines if not line.is_end_reported and (is_certain or not line.has_ended)]
            self._up_to = self.store.now()
            for line in lines:
                self._compare_watched(line, is_last=False)
                for root in line.info.projects:
                    self._scan(root)
                if is_certain or (waited_until and line.was_asked):
                    self.journal.add_event(line, EventKind.STARTED, waited_until or self.store.now())
        return bool(lines)

    def look_ahead(self, root: str) -> None:
        """Have `finish` bring a project's checkpoint up to date, so that the next line finds little to do."""
        self._scanner(root).up_to = self._up_to = self.store.now()

    def finish(self, is_interrupted: Callable[[], bool]) -> None:
        """Do the work that was put off because a person was waiting."""
        self.budget = TimeBudget.for_everything(_BACKGROUND_SECONDS)
        self.copier = Copier(self.store, self.settings, is_interrupted=is_interrupted)
        with self.store.shared_lock(_LOCK_SECONDS):
            for scanner in [each for each in self._scanners.values() if not each.is_done]:
                scanner.scan(scanner.up_to, self.copier, self.budget)
            unsettled = self._unsettled
            self._unsettled = []
            self._settle(unsettled)
        self._tell_of_space()

    def _scanner(self, root: str, number: int | None = None) -> ProjectScanner:
        if root not in self._scanners:
            number = number or projects.register(self.store, root)
            self._scanners[root] = ProjectScanner(self.store, root, number, is_of_agent=self.caller.is_agent)
        return self._scanners[root]

    def _scan(self, root: str, selection: Selection | None = None, number: int | None = None) -> ProjectScanner:
        """Scan a project, unless this call has done so already and has no selection to add."""
        scanner = self._scanner(root, number)
        if scanner.up_to < self._up_to or selection:
            scanner.scan(self._up_to, self.copier, self.budget, selection)
        return scanner

    def _find_ends(self, occasion: Occasion) -> list[RecordedLine]:
        ended = EndTracker(self.journal, self.caller).find_ended(occasion)
        self._up_to = self.store.now()
        return ended

    def _settle(self, ended: Iterable[RecordedLine], is_late: bool = True) -> None:
        """Record the changes of lines that have ended, and tell the caller of the losses among its own.

        A line stays pending while it has jobs, while its host may yet report its end, or while a scan is unfinished.
        """
        endings = EndTracker(self.journal, self.caller)
        for line in ended:
            due = line.end if line.jobs else line.until
            may_report_end = line.info.actor == "agent" and not (line.is_end_reported or endings.is_abandoned(line))
            is_over = not (line.jobs or may_report_end)
            self._compare_watched(line, is_last=is_over, due=due)
            unfinished = [root for root in line.info.projects if not self._scan_after(line, root, due)]
            is_own = self.caller.owns(line.info)
            if not (unfinished or line.jobs):
                self._add_new_work_trees(line)
            if is_own:
                self._tell_losses(line, is_late)
            # What a background job lost is still to be told to its own author.
            if unfinished:
                self._unsettled.append(line)
            elif is_over and (is_own or not line.jobs_end or endings.is_abandoned(line)):
                self.journal.drop_pending([line.info.id])

    def _scan_after(self, line: RecordedLine, root: str, due: int) -> bool:
        """Scan a project after a line. Return whether all its changes up to the moment `due` are now recorded."""
        store = self.store
        number = checkpoint.number_at(store, root)
        if number is None or checkpoint.notes_of(store, number).scanned >= due:
            return True
        whole = self.journal.line(line.info.id, with_actions=True) or line
        takes_root = whole.acts_on(root, PathAction.REMOVES)
        if not os.path.isdir(root) and not takes_root:
            projects.find_renamed(store, root)
        elif os.path.isdir(root) and line.is_end_reported and (takes_root or line.end - line.start < MINUTE):
            projects.adopt(store, root)  # if another folder is there now, that is this line's doing
        elif os.path.isdir(root):
            projects.recognise(store, root)
        if checkpoint.number_at(store, root) != number:
            return True  # it is in another place now, where the next line will look through it
        self._scan(root, number=number)
        return checkpoint.notes_of(store, number).scanned >= due

    def _compare_watched(self, line: RecordedLine, is_last: bool, due: int = NEVER) -> None:
        """Record what has changed at a line's watched paths, unless they were seen after the moment `due`."""
        store, info = self.store, line.info
        watch = self.journal.watched_paths(info.id) if info.watched_in else None
        if watch is None:
            return
        since, skew, before = watch
        if since >= due:
            if is_last:
                self.journal.stop_watching(info.id)
            return
        whole = self.journal.line(info.id, with_actions=True) or line
        seen = store.now()
        deadline = Deadline(self.budget.urgent)
        after = snapshots.take(_watched(whole.actions), self.copier, deadline, before)
        before = self._as_last_recorded(whole, before, after, since, seen)
        changes = snapshots.differences(before, after, ChangeDater(store, skew), since)
        dating.mark_growth(changes, self.copier.copies)
        with store.transaction():
            changes = self.journal.not_yet_recorded(changes, since)
            dating.complete_databases(changes, after.get, self.copier, deadline)
            self.copier.copies.save()
            self.journal.add_batch(
                changes, info.root, checkpoint.number_at(store, info.root), is_of_agent=info.actor == "agent"
            )
            if is_last:
                self.journal.stop_watching(info.id)
            else:
                self.journal.save_watched_paths(info.id, seen, after)

    def _as_last_recorded(
        self, line: RecordedLine, before: Mapping[str, Node], after: Mapping[str, Node], since: int, until: int
    ) -> dict[str, Node]:
        """Return a line's earlier snapshot, with the states that others have recorded of its paths since.

        Otherwise a file that came and went again while the line ran would stay in the journal as if it were there.
        """
        nodes = dict(before)
        for change in self.journal.changes_between(line.info.watched_in, since, until):
            path = change.path
            is_compared = path in after or (line.covers(path) and not os.path.lexists(path))
            if change.unit or change.has(Trait.HIDDEN) or not is_compared:
                continue
            if change.after:
                nodes[path] = change.after
            else:
                nodes.pop(path, None)
        return nodes

    def _add_new_work_trees(self, line: RecordedLine) -> None:
        """Record the work trees that a line made outside its projects. They are found through git's record of them."""
        store, info = self.store, line.info
        known = (
            folder
            for root in info.projects
            if root in self._scanners
            for folder in self._scanners[root].checkpoint.git_folders
        )
        linked = {
            top: folder for folder in known if (top := git_files.linked_work_tree(folder)) and not line.covers(top)
        }
        start = line.start - store.skew() - TICK_NS
        end = line.end - store.skew() + TICK_NS
        for top, folder in linked.items():
            with suppress(OSError):
                if not start <= os.lstat(folder + "/commondir").st_ctime_ns <= end or self._is_recorded(top, line):
                    continue
                found = snapshots.take(
                    {top: (PathAction.WRITES_BELOW | PathAction.WATCHED_BELOW).value},
                    self.copier,
                    Deadline(self.budget.urgent),
                )
                new = [
                    Change(path, None, node, line.start, line.end, Trait.NAMED)
                    for path, node in found.items()
                    if start <= node.modified <= end
                ]
                with store.transaction():
                    self.copier.copies.save()
                    self.journal.add_batch(new, info.root, checkpoint.number_at(store, info.root), owner=info.id)

    def _is_recorded(self, top: str, line: RecordedLine) -> bool:
        return any(change.latest >= line.start for change in self.journal.changes_at(top + "/.git"))

    def _tell_losses(self, line: RecordedLine, is_late: bool) -> None:
        batches = [
            batch
            for batch in self.journal.batches_during(line.start, line.until)
            if batch.number > line.last_told_batch
        ]
        if any(map(self.journal.has_loss, batches)):
            notices = losses.notices(History(self.store), line, is_late, self.settings)
            self.journal.add_event(line, EventKind.TOLD, self.store.now(), batches[-1].number)
            self.notices += notices

    def _tell_of_space(self) -> None:
        """Say once how much a project's first checkpoint keeps, and now and then that there is no room."""
        store = self.store
        for scanner in self._scanners.values():
            kept = scanner.checkpoint
            if scanner.is_done and not kept.notes.is_announced and kept.stored_bytes > _WORTH_ANNOUNCING:
                with suppress(Busy), scanner.lock(0):
                    kept.load().notes.is_announced = True
                    kept.save({})
                    self.notices.append(explanations.first_checkpoint_notice(scanner.root, kept.stored_bytes))
        told = f"told of space {undo.key(self.caller.author)}"
        if self.copier.shortage and not store.get_state(told):
            store.set_state(told, True)
            self.notices.append(explanations.shortage_notice(self.copier.shortage))


def _watched(actions: PathActions) -> PathActions:
    watched = int(PathAction.WATCHED)
    return {path: action for path, action in actions.items() if action & watched}
