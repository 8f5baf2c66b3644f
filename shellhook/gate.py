"""The one gate. `check` changes nothing; the other functions record what came of its verdict."""

from __future__ import annotations

import time
from collections.abc import Callable

from shellhook import settings, undo
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.kinds import Outcome
from shellhook.core.model import FILE_CHANGES, Line, Request, Risk, Settings
from shellhook.core.paths import short_path
from shellhook.core.verdict import Impact, Promise, Verdict
from shellhook.core.writing import Busy
from shellhook.effects.walker import analyse
from shellhook.evidence import impact
from shellhook.evidence.survey import Survey
from shellhook.lifecycle.enforce import stage
from shellhook.lifecycle.enforce.facts import LifecycleFacts
from shellhook.policy import decide, holds, watching
from shellhook.policy.checks import by_evidence, by_host, by_lifecycle, by_secrets, by_settings, by_text, by_undo
from shellhook.policy.concern import Concern
from shellhook.policy.grants import passes
from shellhook.reach.line import Reach
from shellhook.secrets import screening
from shellhook.store import decisions
from shellhook.system.files import no_downloads
from shellhook.undo import promising, words, workspace
from shellhook.undo.record.recorder import Recorder

_MOST_PLAIN_EFFECTS = 20
_BY_A_SIGNAL = range(130, 193)  # exit statuses. 129 is left out, since git gives it for a wrong option.


def check(request: Request) -> Verdict:
    """Judge a request. A failure of the gate itself comes back as a verdict too, with `failure` set."""
    folder = request.project or request.cwd
    loaded = settings.load_with_language(folder, request.env, english=request.actor != "human")
    return _Check(Line(request, loaded)).verdict()


class _Check:
    """What the stages have returned so far, which is what counts if the next one fails."""

    reach: Reach | None = None
    survey: Survey | None = None
    impact: Impact | None = None
    promise: Promise | None = None
    standing: LifecycleFacts | None = None

    def __init__(self, line: Line) -> None:
        self.line = line
        self.concerns: list[Concern] = []
        self.notices: list[str] = []

    def verdict(self) -> Verdict:
        failure = ""
        try:
            with no_downloads():
                self._run_stages()
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"
        if not (self.concerns or failure):
            return Verdict(self.line, notices=self.notices)
        concerns = [*self.concerns, decide.failed(self.line, failure)] if failure else self.concerns
        return decide.verdict(self.line, concerns, self.impact, self.promise, self.standing, self.notices, failure)

    def _run_stages(self) -> None:
        line = self.line = analyse(self.line.request, self.line.settings)
        request = line.request
        reads_disk = request.reads_disk and not line.limit
        if reads_disk and any(effect.kind in FILE_CHANGES or effect.kind == "discard" for effect in line.effects):
            self.reach = Reach(line)
        if line.limit or any(effect.rule or effect.kind != "read" for effect in line.effects):
            self.concerns = by_text.concerns(line, self.reach)
        if request.leaves_sandbox or any(effect.kind in ("unknown", "change") for effect in line.effects):
            self.concerns += by_host.concerns(line)
        if self.reach:
            self._weigh(self.reach)
            self._count_on_undo(self.reach)
        if reads_disk and request.actor == "agent":
            self.concerns += by_secrets.store_concerns(line)
        if (request.actor == "agent" or self.concerns) and screening.may_be_exposed(line):
            self.concerns += by_secrets.concerns(line)
        if reads_disk and (request.actor == "agent" or self.reach):
            self._hold_to_lifecycle()
        if self.concerns or not line.settings.is_ordinary:
            self.concerns, self.notices = by_settings.adjusted(self.concerns, line, self.reach)
        if reads_disk and self._may_reach_a_person():
            self._promise()

    def _may_reach_a_person(self) -> bool:
        """An agent's call does through its host's question."""
        if self.line.request.actor == "human":
            return any(concern.is_serious for concern in self.concerns)
        return max((concern.risk for concern in self.concerns), default=0) == Risk.HIGH

    def _weigh(self, reach: Reach) -> None:
        taking, in_full = self.line.taking, self._shows_count()
        if not taking or not (
            in_full or len(taking) > _MOST_PLAIN_EFFECTS or not all(map(reach.is_as_written, taking))
        ):
            return
        survey = self.survey = Survey(reach, in_full)
        self.concerns = by_evidence.revised(self.concerns, survey)
        if survey.losses and self._shows_count() and (in_full or survey.decided):
            self.impact = impact.of(survey)
            self.concerns += by_evidence.forced(survey, self.impact)

    def _count_on_undo(self, reach: Reach) -> None:
        if not any(effect.kind in ("delete", "discard", "overwrite") and effect.call for effect in self.line.taking):
            return
        if self.survey and self.line.request.actor == "agent" and any(each.risk >= Risk.HIGH for each in self.concerns):
            self.concerns = by_undo.own_work(self.concerns, self.survey)
        self.concerns += by_undo.unkept(self.concerns, reach, self.survey)

    def _promise(self) -> None:
        survey = self.survey if self.impact or not self.reach else Survey(self.reach, in_full=True)
        risky = {concern.effect for concern in self.concerns if concern.effect and concern.risk >= Risk.MEDIUM}
        self.promise = promising.promise(self.line, risky, self.reach, survey)

    def _shows_count(self) -> bool:
        """Whether anybody will read what the evidence counts."""
        if self.line.request.source in ("cli", "ask") or self.line.settings["mode"] == "safe":
            return True
        return any(concern.risk >= Risk.MEDIUM for concern in self.concerns)

    def _hold_to_lifecycle(self) -> None:
        self.standing = stage.standing(self.line, self.reach)
        if self.line.request.actor == "agent" and not (self.line.is_read_only or self.standing.is_hosts_own):
            self.standing = watching.applied(self.standing, self.line)
        if self.standing.breaches:
            self.concerns += by_lifecycle.concerns(self.standing, self.line)


class BrokenPromise(UserError):
    """The person said yes to a line that "can be undone", and its copies could not be made."""


class Run:
    """A caller's line from `begin` to `end`. Another process may make one for the same caller, and end the line.

    No trouble with undo's store stops a line. It is told in `notices`, like all else that the caller should know.
    """

    def __init__(self, caller: undo.Caller, loaded: Settings | None = None) -> None:
        self.caller = caller
        self.notices: list[str] = []
        self.is_kept = True  # what the line is known to destroy has its copies
        self._settings = loaded
        self._recorder: Recorder | None = None

    @property
    def settings(self) -> Settings:
        self._settings = self._settings or settings.load(self.caller.cwd)
        return self._settings

    @property
    def is_open(self) -> bool:
        """Whether `end` has something to do."""
        return undo.has_pending(self.caller.author)

    @property
    def is_unfinished(self) -> bool:
        """Whether `finish` has something to do."""
        return self._recorder is not None and self._recorder.is_unfinished

    def end(self, status: int = 0, was_stopped: bool = False) -> list[str]:
        """Call when the line has ended, with its exit status. Returns what to tell the caller.

        `was_stopped` says that it did not end by itself, whatever its status.
        """
        if self.is_open or undo.has_pending(self.caller.parent_shell):
            self._record(lambda recorder: recorder.end(is_interrupted=was_stopped or status in _BY_A_SIGNAL))
        return self.take_notices()

    def finish(self, is_interrupted: Callable[[], bool] = lambda: False) -> list[str]:
        """Do what a waiting person was spared."""
        if self._recorder:
            self._record(lambda recorder: recorder.finish(is_interrupted), is_new_call=False)
        return self.take_notices()

    def note_question(self, was_refused: bool = False) -> None:
        """Call when the host puts the call to the person, and when the answer was no."""
        if self.is_open:
            self._record(lambda recorder: recorder.note_question(was_refused))

    def keep_waiting(self, starts_now: bool = False, idle_at: float | None = None) -> bool:
        """Keep what the person saves while the host's question stands. Returns whether the call is still open.

        `idle_at` is a reading of `time.monotonic` at which it had not started.
        """
        answers: list[bool] = []

        def look(recorder: Recorder) -> None:
            now = recorder.store.now()
            waited_until = None if idle_at is None else now - int((time.monotonic() - idle_at) * 1e9)
            answers.append(recorder.look_again(waited_until, is_certain=starts_now))

        if self.is_open:
            self._record(look)
        return any(answers)

    def take_notices(self) -> list[str]:
        notices, self.notices = self.notices, []
        return notices

    def _begin(self, verdict: Verdict, is_promised: bool) -> None:
        watch = verdict.watch
        problem = self._record(lambda recorder: recorder.begin(verdict.line, is_promised, watch.paths if watch else {}))
        recorder = self._recorder
        line = recorder.line if recorder and not problem else None
        if recorder and recorder.unkept and not problem:
            path, node = min(recorder.unkept.items())
            problem = words.not_kept(short_path(path, verdict.request.cwd), node.gap if node else None)
        self.is_kept = not problem
        if problem and is_promised and verdict.request.actor == "human":
            self._record(lambda recorder: recorder.refuse(line))
            raise BrokenPromise(
                tr("nothing was run, since it could not have been undone after all: {reason}", reason=problem)
            )
        if watch:
            try:
                watching.begin(watch, line.began if line else None)
            except UserError:
                self._record(lambda recorder: recorder.refuse(line))
                raise

    def _record(self, step: Callable[[Recorder], None], is_new_call: bool = True) -> str:
        """Returns why the step failed, or ""."""
        try:
            if is_new_call or not self._recorder:
                self._recorder = Recorder(self.caller, self.settings)
            with no_downloads():
                step(self._recorder)
        except Exception as error:
            reason = str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"
            reason = tr("another process is using the store") if isinstance(error, Busy) else reason
            self.notices.append(tr("no checkpoint was taken, so this cannot be undone: {reason}", reason=reason))
            self._recorder = None
            return reason
        self.notices += self._recorder.take_notices() + holds.settle(self.caller.author)
        return ""


def begin(verdict: Verdict, outcome: Outcome = "allowed", caller: undo.Caller | None = None) -> Run:
    """Call when the command is about to run, or to be put to the person (`asked`). It logs, and takes a checkpoint.

    Raises UserError if the command must not run after all: the verdict leans on a one-time pass that another call has
    spent, or on a checkpoint that could not be taken.
    """
    request, line = verdict.request, verdict.line
    run = Run(caller or undo.Caller(request.session, request.cwd), verdict.settings)
    is_promised = outcome != "allowed" and verdict.undo is not None and verdict.undo.is_made
    if verdict.spends:
        passes.spend(verdict.spends)
        outcome = "allowed once"
    changing = [effect for effect in line.effects if effect.kind not in ("read", "reveal")]
    needs_none = bool(changing) and all(effect.rule and "no_entry" in effect.rule for effect in changing)
    if request.static:
        pass
    elif verdict.settings["undo.enabled"] and (verdict.failure or not (line.is_read_only or needs_none)):
        run._begin(verdict, is_promised)
        if outcome == "asked":
            run.note_question()
    elif run.is_open:
        run._record(lambda recorder: recorder.catch_up())
    run.notices[:0] = (
        not_run(verdict, outcome) if outcome == "asked" else _log(verdict, outcome)
    )  # the answer may be no
    return run


def catch_up(
    caller: undo.Caller, *, looks_around: bool = False, ends_all: bool = False, message_from: Request | None = None
) -> list[str]:
    """Call when the caller is heard from, but not about a line. That shows that their earlier lines have ended.

    `looks_around` also ends the lines of others here that are over, and `ends_all` every agent's call here.
    `message_from` says that the person has written to that agent.
    """
    run = Run(caller)
    if message_from and run.settings["undo.enabled"]:
        run._record(
            lambda recorder: recorder.note_message(message_from.source, message_from.session, message_from.content)
        )
        run.notices.clear()  # nothing has run, and a store that fails is told at the first call
    if looks_around or run.is_open or undo.has_pending(caller.parent_shell):
        run._record(lambda recorder: recorder.catch_up(ends_all))
    return run.notices


def look_ahead(caller: undo.Caller, loaded: Settings) -> Run:
    """Return a run whose `finish` brings the project's checkpoint up to date, so that Enter finds little to do."""
    run, here = Run(caller, loaded), workspace.find(caller.cwd, loaded)
    if here.is_project:
        run._record(lambda recorder: recorder.look_ahead(here.root))
        run.notices.clear()  # Enter will tell of a failure
    return run


def not_run(verdict: Verdict, outcome: Outcome = "denied") -> list[str]:
    """Call when the command was stopped (`denied` or `declined`). Returns what to tell the person."""
    if verdict.code:
        passes.offer(verdict)
    return _log(verdict, outcome)


def _log(verdict: Verdict, outcome: Outcome) -> list[str]:
    if (
        verdict.action == "allow"
        and verdict.risk < Risk.MEDIUM
        and verdict.request.source != "ask"
        and not verdict.spends
    ):
        return []
    return decisions.record_verdict(verdict, outcome)
