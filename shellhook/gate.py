"""The gate, which every typed line, agent's tool call and generated command goes through.

`check` judges a request and changes nothing. The front end then reports what became of the verdict:

    verdict = gate.check(request)
    if the command is stopped:
        gate.not_run(verdict)        # logs it
    else:
        run = gate.begin(verdict)    # logs it, and takes a checkpoint for undo
        ...the command runs...
        run.end(exit_status)         # records what it changed
"""

from __future__ import annotations

import time
from collections.abc import Callable

from shellhook import settings, undo
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Line, Request, Risk, Settings
from shellhook.core.verdict import Verdict
from shellhook.core.vocabulary import Outcome
from shellhook.core.writing import Busy
from shellhook.effects.walker import analyse
from shellhook.policy import decide, holds, watching
from shellhook.policy.checks import by_evidence, by_host, by_lifecycle, by_secrets, by_settings, by_text, by_undo
from shellhook.policy.decide import Assessment
from shellhook.policy.grants import passes
from shellhook.reach.line import Reach
from shellhook.store import decisions
from shellhook.system.files import no_downloads
from shellhook.undo import workspace
from shellhook.undo.record import recorder as recording

_KILLED_BY_A_SIGNAL = range(130, 193)  # exit statuses. 129 is left out, since git gives it for a wrong option.


def check(request: Request) -> Verdict:
    """Judge a request. A failure of the gate itself comes back as a verdict too, with `failure` set."""
    loaded = settings.load_with_language(request.project or request.cwd, request.env, english=request.actor != "human")
    found = Assessment(Line(request, loaded))
    try:
        with no_downloads():
            _run_stages(found)
    except Exception as error:
        found.failure = f"{type(error).__name__}: {error}"
    return decide.verdict(found)


def _run_stages(found: Assessment) -> None:
    """Fill in the assessment. Each stage returns at once if the line gives it nothing to do."""
    # Parse the text, and work out its effects and the files that they reach.
    line = found.line = analyse(found.line.request, found.line.settings)
    reach = Reach(line) if _changes_files_on_disk(line) else None

    # Judge the effects by the rules, and by the names of their paths.
    found.concerns = by_text.concerns(line, reach)
    found.concerns += by_host.concerns(line)

    # Look at what there is to lose, and at what undo can keep of it.
    earlier = found.concerns
    survey = by_evidence.take_survey(earlier, reach)
    found.concerns = by_evidence.revise(earlier, survey)
    found.impact = by_evidence.count(found.concerns, survey, earlier)
    found.concerns += by_evidence.forced_on_a_server(survey, found.impact)
    if reach:
        found.concerns = by_undo.revise(found.concerns, reach, survey)

    # Follow secrets to where they would end up.
    found.concerns += by_secrets.store_concerns(line)
    found.concerns += by_secrets.concerns(found.concerns, line)

    # Keep the line within a lifecycle project's current step.
    found.lifecycle = by_lifecycle.gather_facts(line, reach)
    found.lifecycle = watching.add_holds_and_watches(found.lifecycle, line)
    found.concerns += by_lifecycle.concerns(found.lifecycle, line)

    # Apply the mode, the surroundings and the person's exceptions.
    found.concerns, found.notices = by_settings.adjust(found.concerns, line, reach)

    # Tell whoever is asked whether the line could be undone.
    if found.concerns:
        found.promise = by_undo.promise(found.concerns, line, reach, survey if found.impact else None)


def _changes_files_on_disk(line: Line) -> bool:
    """Return whether the line changes files, and the gate may look at the disk to find out which."""
    if not line.request.reads_disk or line.limit:
        return False
    return any(effect.kind in FILE_CHANGES or effect.kind == "discard" for effect in line.effects)


def not_run(verdict: Verdict, outcome: Outcome = "denied") -> list[str]:
    """Log a command that was `denied` or `declined`, and return the notices for the person."""
    if verdict.code:
        passes.offer(verdict)
    return _log(verdict, outcome)


def begin(verdict: Verdict, outcome: Outcome = "allowed", caller: undo.Caller | None = None) -> Run:
    """Log a command that is about to run, or that the host is about to put to the person (`asked`), and checkpoint it.

    Raise UserError if the command must not run after all: its verdict relies on a one-time pass that another call has
    spent, or on a checkpoint that could not be taken.
    """
    request = verdict.request
    run = Run(caller or undo.Caller(request.session, request.cwd), verdict.settings)
    is_promised = outcome != "allowed" and verdict.undo is not None and verdict.undo.is_made
    if verdict.spends:
        passes.spend(verdict.spends)
        outcome = "allowed once"

    if _needs_checkpoint(verdict):
        run.take_checkpoint(verdict, is_promised)
        if outcome == "asked":
            run.note_question()
    elif not request.static and run.is_open:
        run.record(lambda recorder: recorder.catch_up())  # the caller's previous line must be over by now

    # The answer to a question may be no, and the person may then want to grant a pass.
    log_notices = not_run(verdict, outcome) if outcome == "asked" else _log(verdict, outcome)
    run.notices = log_notices + run.notices
    return run


def catch_up(
    caller: undo.Caller, *, looks_around: bool = False, ends_all: bool = False, message_from: Request | None = None
) -> list[str]:
    """End the caller's earlier lines, on hearing from it about something else. Return the notices for the caller.

    `looks_around` also ends other callers' lines in this workspace that are over, and `ends_all` ends every agent's
    call there. `message_from` carries a message that the person has just written to this agent.
    """
    run = Run(caller)
    if message_from and run.settings["undo.enabled"]:
        message = message_from
        run.record(lambda recorder: recorder.note_message(message.source, message.session, message.content))
        run.notices.clear()  # nothing has run yet, and the first call will report a store that fails
    if looks_around or run.is_open or undo.has_pending(caller.parent_shell):
        run.record(lambda recorder: recorder.catch_up(ends_all))
    return run.notices


def look_ahead(caller: undo.Caller, loaded: Settings) -> Run:
    """Return a run whose `finish` brings the project's checkpoint up to date, so that Enter finds little to do."""
    run = Run(caller, loaded)
    here = workspace.find(caller.cwd, loaded)
    if here.is_project:
        run.record(lambda recorder: recorder.look_ahead(here.root))
        run.notices.clear()  # Enter will report a failure
    return run


def _needs_checkpoint(verdict: Verdict) -> bool:
    if verdict.request.static or not verdict.settings["undo.enabled"]:
        return False
    if verdict.failure:
        return True
    changes = [effect for effect in verdict.effects if effect.kind not in ("read", "reveal")]
    is_exempt = bool(changes) and all(effect.rule and "no_entry" in effect.rule for effect in changes)
    return not (verdict.line.is_read_only or is_exempt)


def _log(verdict: Verdict, outcome: Outcome) -> list[str]:
    """Log a verdict, unless it passed in silence. Generated commands and spent passes are always logged."""
    is_silent = verdict.action == "allow" and verdict.risk < Risk.MEDIUM
    if is_silent and verdict.request.source != "ask" and not verdict.spends:
        return []
    return decisions.record_verdict(verdict, outcome)


class BrokenPromise(UserError):
    """The person said yes to a line that "can be undone", but its copies could not be made."""


class Run:
    """A caller's line, from `begin` to `end`.

    The line's state is in undo's store, so another process may make a `Run` for the same caller and end the line.
    Trouble with the store does not raise. It is added to `notices`, with all else that the caller should be told.
    """

    def __init__(self, caller: undo.Caller, loaded: Settings | None = None) -> None:
        self.caller = caller
        self.notices: list[str] = []
        self.is_kept = True  # there are copies of all that the line is known to destroy
        self._settings = loaded
        self._recorder: recording.Recorder | None = None

    @property
    def settings(self) -> Settings:
        if self._settings is None:
            self._settings = settings.load(self.caller.cwd)
        return self._settings

    @property
    def is_open(self) -> bool:
        """Return whether the caller has a line that has begun and not ended."""
        return undo.has_pending(self.caller.author)

    @property
    def is_unfinished(self) -> bool:
        """Return whether `finish` has work to do."""
        return self._recorder is not None and self._recorder.is_unfinished

    def take_checkpoint(self, verdict: Verdict, is_promised: bool) -> None:
        """Open the line in undo's journal and copy what it may change. Raise UserError if it must not run after all."""
        watch = verdict.watch
        problem = self.record(lambda recorder: recorder.begin(verdict.line, is_promised, watch.paths if watch else {}))
        recorder = self._recorder  # None after a failure
        line = recorder.line if recorder else None
        if recorder:
            problem = recorder.why_unkept(verdict.request.cwd)
        self.is_kept = not problem
        try:
            if problem and is_promised and verdict.request.actor == "human":
                raise BrokenPromise(
                    tr("nothing was run, since it could not have been undone after all: {reason}", reason=problem)
                )
            if watch:
                watching.begin(watch, line.info if line else None)
        except UserError:
            self.record(lambda recorder: recorder.refuse(line))
            raise

    def note_question(self, was_refused: bool = False) -> None:
        """Note that the host has put the call to the person or, with `was_refused`, that the answer was no."""
        if self.is_open:
            self.record(lambda recorder: recorder.note_question(was_refused))

    def keep_waiting(self, starts_now: bool = False, idle_at: float | None = None) -> bool:
        """Update the checkpoint with what the person saves while the host asks. Return whether the call is still open.

        `idle_at` is a reading of `time.monotonic` at which the call had not started yet.
        """
        is_still_open = False

        def look_again(recorder: recording.Recorder) -> None:
            nonlocal is_still_open
            now = recorder.store.now()
            waited_until = None if idle_at is None else now - int((time.monotonic() - idle_at) * 1e9)
            is_still_open = recorder.look_again(waited_until, is_certain=starts_now)

        if self.is_open:
            self.record(look_again)
        return is_still_open

    def end(self, status: int = 0, was_stopped: bool = False) -> list[str]:
        """Record what the line changed, now that it has ended with this exit status. Return the notices for the caller.

        `was_stopped` means that the line did not end by itself, whatever its status.
        """
        if self.is_open or undo.has_pending(self.caller.parent_shell):
            self.record(lambda recorder: recorder.end(is_interrupted=was_stopped or status in _KILLED_BY_A_SIGNAL))
        return self.take_notices()

    def finish(self, is_interrupted: Callable[[], bool] = lambda: False) -> list[str]:
        """Do the slow work that was put off because a person was waiting. Return the notices for the caller."""
        if self._recorder:
            self.record(lambda recorder: recorder.finish(is_interrupted), resume=True)
        return self.take_notices()

    def take_notices(self) -> list[str]:
        notices, self.notices = self.notices, []
        return notices

    def record(self, step: Callable[[recording.Recorder], None], resume: bool = False) -> str:
        """Run a step on a new recorder or, with `resume`, on the last one. Return why the step failed, or ""."""
        try:
            if not (resume and self._recorder):
                self._recorder = recording.Recorder(self.caller, self.settings)
            with no_downloads():
                step(self._recorder)
        except Exception as error:
            reason = _describe(error)
            self.notices.append(tr("no checkpoint was taken, so this cannot be undone: {reason}", reason=reason))
            self._recorder = None
            return reason
        self.notices += self._recorder.take_notices() + holds.settle(self.caller.author)
        return ""


def _describe(error: Exception) -> str:
    if isinstance(error, Busy):
        return tr("another process is using the store")
    return str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"
