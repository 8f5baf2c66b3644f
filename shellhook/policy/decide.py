"""Makes the verdict: chooses one action from the concerns, the actor and the mode, and says what can be done next."""

from dataclasses import dataclass, field

from shellhook.core.i18n import tr
from shellhook.core.model import Line, Risk
from shellhook.core.rule_types import Rule
from shellhook.core.verdict import Finding, Impact, Promise, Verdict
from shellhook.core.vocabulary import Action
from shellhook.lifecycle.enforce.facts import LifecycleFacts
from shellhook.policy import stray_space, wording
from shellhook.policy.checks import by_lifecycle
from shellhook.policy.concern import Concern
from shellhook.policy.grants import exceptions, passes

_ACTIONS: tuple[Action, ...] = ("allow", "warn", "confirm", "deny")  # from the mildest to the strictest
# The action for each risk: none, low, medium, high and critical.
_FOR_A_PERSON: dict[str, tuple[Action, ...]] = {
    "normal": ("allow", "allow", "warn", "confirm", "deny"),
    "safe": ("allow", "allow", "confirm", "confirm", "deny"),
    "auto": ("allow", "allow", "allow", "allow", "allow"),
}
_FOR_AN_AGENT: tuple[Action, ...] = ("allow", "allow", "warn", "deny", "deny")


@dataclass(eq=False)
class Assessment:
    """What the gate's stages have found out about a line. If a stage fails, the earlier ones' results still count."""

    line: Line
    concerns: list[Concern] = field(default_factory=list)
    impact: Impact | None = None
    lifecycle: LifecycleFacts | None = None
    notices: list[str] = field(default_factory=list)  # about the settings, for a person
    promise: Promise | None = None
    failure: str = ""  # why a stage failed


def verdict(found: Assessment) -> Verdict:
    line = found.line
    concerns = [*found.concerns, _failure_concern(line, found.failure)] if found.failure else found.concerns
    if not concerns:
        return Verdict(line, notices=found.notices)

    concerns = sorted(concerns, key=lambda each: (_ACTIONS.index(_action_for(each, line)), each.risk), reverse=True)
    action = _action_for(concerns[0], line)
    if action != "allow":
        concerns[0] = stray_space.point_out(concerns[0], line)
    findings = _distinct_findings(concerns, line, action)
    result = Verdict(
        line,
        action,
        list(findings.values()),
        impact=found.impact,
        watch=found.lifecycle.watch if found.lifecycle else None,
        notices=found.notices,
        failure=found.failure,
    )
    if action == "allow":
        return result

    result.undo = found.promise
    if found.lifecycle:
        result.step = by_lifecycle.step_breached(found.lifecycle)
    if line.request.actor != "agent":
        _add_ways_on_for_a_person(result, list(findings))
    elif action == "deny":
        _add_ways_on_for_an_agent(result, concerns, found.lifecycle)
    return result


def _action_for(concern: Concern, line: Line) -> Action:
    by_risk = _FOR_AN_AGENT if line.request.actor == "agent" else _FOR_A_PERSON[line.settings["mode"]]
    usual: Action = "confirm" if concern.is_unlocked else by_risk[concern.risk]
    return max(usual, concern.action or "allow", key=_ACTIONS.index)


def _failure_concern(line: Line, reason: str) -> Concern:
    """Return the concern for a failure of the gate. Its rule is written here, as the rules may be what failed."""
    message = tr("was not checked, because the gate failed: {reason}", reason=reason)
    rule: Rule = {"id": "gate.failed", "effect": "change", "risk": Risk.LOW, "message": message, "fixed": True}
    if line.request.actor == "agent":
        return Concern(rule, "", None, Risk.MEDIUM, "deny", message)
    return Concern(rule, "", None, Risk.LOW, "confirm" if line.settings["mode"] == "safe" else None, message)


def _distinct_findings(concerns: list[Concern], line: Line, action: Action) -> dict[Concern, Finding]:
    """Word each concern, in order, and leave out any that reads the same as an earlier one."""
    request = line.request
    is_only_a_preview = request.partial or request.source in ("cli", "ask")
    is_too_late = action in ("allow", "warn") and not is_only_a_preview
    distinct: dict[tuple[str, str], tuple[Concern, Finding]] = {}
    for concern in concerns:
        finding = wording.finding(concern, request, is_too_late)
        distinct.setdefault((finding.rule, finding.message), (concern, finding))
    return dict(distinct.values())


def _add_ways_on_for_a_person(result: Verdict, concerns: list[Concern]) -> None:
    """Add the command that would stop the interruption from recurring, and the text that overrides a denial."""
    is_denied = result.action == "deny"
    interrupting = [concern for concern in concerns if _action_for(concern, result.line) != "allow"]
    result.hint = exceptions.hint_for(interrupting, result.line, is_denied)
    if is_denied and result.settings["profile"] != "server":
        result.override = result.findings[0].rule


def _add_ways_on_for_an_agent(result: Verdict, concerns: list[Concern], lifecycle: LifecycleFacts | None) -> None:
    """Let a denied call through if it has a one-time pass. Otherwise add the code with which a person can grant one."""
    if lifecycle:
        result.guidance = by_lifecycle.guidance(lifecycle, result.line)
    code, has_pass = passes.look_up(result.line)
    if has_pass:
        result.action = "allow"
        result.spends = code
        result.undo = result.watch = None
    else:
        result.code = code
        result.may_ask = result.settings["agent.on_high"] == "ask" and all(map(_host_may_ask_about, concerns))


def _host_may_ask_about(concern: Concern) -> bool:
    """Return whether a yes at the host's prompt is enough. It is not if a call is critical or changes the gate."""
    if concern.risk > Risk.HIGH or concern.action == "deny" or concern.is_unlocked:
        return False
    return concern.risk < Risk.HIGH or not ("fixed" in concern.rule or "lifecycle" in concern.rule)
