"""The one gate. `check` changes nothing; the other functions record what came of its verdict."""

from __future__ import annotations

from shellhook import settings, undo
from shellhook.core.model import FILE_CHANGES, HIGH, MEDIUM, Line
from shellhook.core.verdict import Verdict
from shellhook.effects import secrets
from shellhook.effects.walker import analyse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.kinds import Outcome
    from shellhook.core.model import Request, Settings
    from shellhook.core.verdict import Impact, Promise
    from shellhook.evidence.survey import Survey
    from shellhook.lifecycle.standing import Standing
    from shellhook.policy.concern import Concern
    from shellhook.reach.line import Reach

_MOST_PLAIN_EFFECTS = 20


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
    standing: Standing | None = None

    def __init__(self, line: Line) -> None:
        self.line = line
        self.concerns: list[Concern] = []
        self.notices: list[str] = []

    def verdict(self) -> Verdict:
        failure = ""
        try:
            self._run_stages()
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"
        if not (self.concerns or failure):
            return Verdict(self.line, notices=self.notices)
        from shellhook.policy import decide

        concerns = [*self.concerns, decide.failed(self.line, failure)] if failure else self.concerns
        return decide.verdict(self.line, concerns, self.impact, self.promise, self.standing, self.notices, failure)

    def _run_stages(self) -> None:
        line = self.line = analyse(self.line.request, self.line.settings)
        request = line.request
        reads_disk = request.reads_disk and not line.limit
        if reads_disk and any(effect.kind in FILE_CHANGES or effect.kind == "discard" for effect in line.effects):
            from shellhook.reach.line import Reach

            self.reach = Reach(line)
        if line.limit or any(effect.rule or effect.kind != "read" for effect in line.effects):
            from shellhook.policy import by_text

            self.concerns = by_text.concerns(line, self.reach)
        if any(effect.kind in ("unknown", "change") for effect in line.effects):
            from shellhook.policy import by_host

            self.concerns += by_host.concerns(line)
        if self.reach:
            self._weigh(self.reach)
            self._count_on_undo(self.reach)
        if reads_disk and request.actor == "agent":
            from shellhook.policy import store_reading

            self.concerns += store_reading.concerns(line)
        if (request.actor == "agent" or self.concerns) and secrets.may_be_exposed(line):
            from shellhook.policy import by_secrets

            self.concerns += by_secrets.concerns(line)
        if reads_disk and (request.actor == "agent" or self.reach):
            self._hold_to_lifecycle()
        if self.concerns or not line.settings.is_ordinary:
            from shellhook.policy import by_settings

            self.concerns, self.notices = by_settings.adjusted(self.concerns, line, self.reach)
        if reads_disk and self._may_reach_a_person():
            self._promise()

    def _may_reach_a_person(self) -> bool:
        """An agent's call does through its host's question."""
        if self.line.request.actor == "human":
            return any(concern.is_serious for concern in self.concerns)
        return max((concern.risk for concern in self.concerns), default=0) == HIGH

    def _weigh(self, reach: Reach) -> None:
        taking, in_full = self.line.taking, self._shows_count()
        if not taking or not (
            in_full or len(taking) > _MOST_PLAIN_EFFECTS or not all(map(reach.is_as_written, taking))
        ):
            return
        from shellhook.evidence import impact
        from shellhook.evidence.survey import Survey
        from shellhook.policy import by_evidence

        survey = self.survey = Survey(reach, in_full)
        self.concerns = by_evidence.revised(self.concerns, survey)
        if survey.losses and self._shows_count() and (in_full or survey.decided):
            self.impact = impact.of(survey)
            self.concerns += by_evidence.forced(survey, self.impact)

    def _count_on_undo(self, reach: Reach) -> None:
        if not any(effect.kind in ("delete", "discard", "overwrite") and effect.call for effect in self.line.taking):
            return
        from shellhook.policy import by_undo

        if self.survey and self.line.request.actor == "agent" and any(each.risk >= HIGH for each in self.concerns):
            self.concerns = by_undo.own_work(self.concerns, self.survey)
        self.concerns += by_undo.unkept(self.concerns, reach, self.survey)

    def _promise(self) -> None:
        from shellhook.evidence.survey import Survey
        from shellhook.undo import promising

        survey = self.survey if self.impact or not self.reach else Survey(self.reach, in_full=True)
        risky = {concern.effect for concern in self.concerns if concern.effect and concern.risk >= MEDIUM}
        self.promise = promising.promise(self.line, risky, self.reach, survey)

    def _shows_count(self) -> bool:
        """Whether anybody will read what the evidence counts."""
        if self.line.request.source in ("cli", "ask") or self.line.settings["mode"] == "safe":
            return True
        return any(concern.risk >= MEDIUM for concern in self.concerns)

    def _hold_to_lifecycle(self) -> None:
        from shellhook.lifecycle import scope

        self.standing = scope.standing(self.line, self.reach)
        if self.line.request.actor == "agent" and not (self.line.is_read_only or self.standing.is_hosts_own):
            from shellhook.policy import watching

            self.standing = watching.applied(self.standing, self.line)
        if self.standing.breaches:
            from shellhook.policy import by_lifecycle

            self.concerns += by_lifecycle.concerns(self.standing, self.line)


def before_check(caller: undo.Caller) -> list[str]:
    """Call at any call. It ends the entries whose end would not be heard of, and returns what to tell the caller."""
    if not undo.may_end_one(caller):
        return []
    from shellhook.policy import holds
    from shellhook.undo import lines

    return lines.end_due(caller, settings.load(caller.cwd)) + holds.settle(caller.author)


def after_question(caller: undo.Caller) -> None:
    """Call when the host has asked the person about a call that had passed, and is about to run it."""
    from shellhook.undo import lines

    lines.look_again(caller, settings.load(caller.cwd), starts_now=True)


def agent_is_at_work(caller: undo.Caller) -> None:
    """Call at the start of a conversation, and around a call that may change files."""
    if undo.open_names_of(caller.around):
        from shellhook.undo import lines

        lines.end_around(caller, settings.load(caller.cwd))


def after_run(caller: undo.Caller, loaded: Settings | None = None) -> list[str]:
    """Call when the caller's line has ended. Returns what to tell them."""
    if not undo.may_end_one(caller):
        return []
    from shellhook.policy import holds
    from shellhook.undo import lines

    return lines.end_own(caller, loaded or settings.load(caller.cwd)) + holds.settle(caller.author)


def before_run(verdict: Verdict, outcome: Outcome = "allowed", caller: undo.Caller | None = None) -> list[str]:
    """Call when the command is about to run or to be put to the person (`asked`). Returns what to tell the person.

    Raises UserError if the verdict leans on a one-time pass that another call has spent, or on a checkpoint that
    could not be taken: the command must not run.
    """
    if verdict.spends:
        from shellhook.policy import passes

        passes.spend(verdict.spends)
        outcome = "allowed once"
    notices = not_run(verdict, outcome) if outcome == "asked" else _log(verdict, outcome)  # the answer may be no
    request = verdict.request
    if verdict.settings["undo.enabled"] and not request.static and (verdict.failure or not verdict.line.is_read_only):
        from shellhook.undo import lines

        caller = caller or undo.Caller(request.session, request.cwd)
        agent_is_at_work(caller)
        caller.must_see = verdict.watch.paths if verdict.watch else {}
        notices += lines.begin(verdict.line, caller, is_promised=verdict.undo is not None)
        if verdict.watch:
            from shellhook.policy import watching

            watching.begin(verdict.watch, caller, verdict.settings)
        if not caller.is_waiting:
            lines.keep_up(verdict.settings)
    return notices


def not_run(verdict: Verdict, outcome: Outcome = "denied") -> list[str]:
    """Call when the command was stopped (`denied` or `declined`). Returns what to tell the person."""
    if verdict.code:
        from shellhook.policy import passes

        passes.offer(verdict)
    return _log(verdict, outcome)


def _log(verdict: Verdict, outcome: Outcome) -> list[str]:
    if verdict.action == "allow" and verdict.risk < MEDIUM and verdict.request.source != "ask" and not verdict.spends:
        return []
    from shellhook.store import decisions

    return decisions.record_verdict(verdict, outcome)
