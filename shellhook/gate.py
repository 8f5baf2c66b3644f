"""The one gate. `check` changes nothing; `before_run` and `not_run` record what came of its verdict."""

from __future__ import annotations

from shellhook import settings
from shellhook.core.errors import LimitError
from shellhook.core.model import FILE_CHANGES, MEDIUM, Verdict
from shellhook.effects import analyse
from shellhook.policy import decide, judge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Request


def check(request: Request) -> Verdict:
    """Judge a request. A failure of the gate itself comes back as a verdict too, with `failure` set."""
    folder = request.project or request.cwd
    verdict = Verdict(request, settings.load_with_language(folder, request.env, english=request.actor != "human"))
    try:
        try:
            _examine(verdict)
        except LimitError as error:
            decide.past_limit(verdict, str(error))
        decide.adjust(verdict)
    except Exception as error:
        decide.failed(verdict, f"{type(error).__name__}: {error}")
    decide.decide(verdict)
    if verdict.action != "allow" and request.actor == "human" and request.reads_disk:
        from shellhook import undo

        verdict.undo = undo.promise(verdict)
    return verdict


def _examine(verdict: Verdict) -> None:
    request = verdict.request
    analyse(verdict)
    judge.judge(verdict)
    if not request.reads_disk:
        return
    if _may_lose_files(verdict):
        from shellhook import evidence

        evidence.weigh(verdict)
    if request.actor == "agent" or any(effect.kind in FILE_CHANGES for effect in verdict.effects):
        from shellhook.lifecycle import scope

        scope.enforce(verdict)


def _may_lose_files(verdict: Verdict) -> bool:
    return any(effect.takes for effect in verdict.effects)


def before_run(verdict: Verdict, outcome: str = "allowed", progress: Callable[[str], None] | None = None) -> list[str]:
    """Call when the command is about to run (`allowed`, `confirmed` or `overridden`). Returns what to tell the person.

    Raises UserError if the verdict leans on a one-time pass that another call has spent: the command must not run.
    """
    if verdict.spends:
        from shellhook.policy import passes

        passes.spend(verdict.spends)
        outcome = "allowed once"
    notices = _log(verdict, outcome)
    if verdict.settings["undo.enabled"] and not verdict.request.static and _may_lose_files(verdict):
        from shellhook import undo

        notices += undo.keep(verdict, progress)
    return notices


def not_run(verdict: Verdict, outcome: str = "denied") -> list[str]:
    """Call when the command was stopped (`denied` or `declined`). Returns what to tell the person."""
    if verdict.code:
        from shellhook.policy import passes

        passes.offer(verdict)
    return _log(verdict, outcome)


def _log(verdict: Verdict, outcome: str) -> list[str]:
    if verdict.action == "allow" and verdict.risk < MEDIUM and verdict.request.source != "ask" and not verdict.spends:
        return []
    from shellhook.store import decisions

    return decisions.record_verdict(verdict, outcome)
