"""From concerns, actor and mode to the verdict."""

from __future__ import annotations

from collections.abc import Sequence

from shellhook.core.i18n import tr
from shellhook.core.kinds import Action, Rule
from shellhook.core.model import Line, Risk
from shellhook.core.verdict import Finding, Impact, Promise, Verdict
from shellhook.lifecycle.enforce.facts import LifecycleFacts
from shellhook.policy import stray_space, wording
from shellhook.policy.checks import by_lifecycle
from shellhook.policy.concern import Concern
from shellhook.policy.grants import exceptions, passes

_ACTIONS: tuple[Action, ...] = ("allow", "warn", "confirm", "deny")
# The action for each risk, from none to critical.
_PERSON: dict[str, tuple[Action, ...]] = {
    "normal": ("allow", "allow", "warn", "confirm", "deny"),
    "safe": ("allow", "allow", "confirm", "confirm", "deny"),
    "auto": ("allow",) * 5,
}
_AGENT: tuple[Action, ...] = ("allow", "allow", "warn", "deny", "deny")


def failed(line: Line, reason: str) -> Concern:
    """The concern in a failure of the gate itself. It is spelled out here, since the rules may be what failed."""
    message = tr("was not checked, because the gate failed: {reason}", reason=reason)
    rule: Rule = {"id": "gate.failed", "effect": "change", "risk": Risk.LOW, "message": message, "fixed": True}
    if line.request.actor == "agent":
        return Concern(rule, "", risk=Risk.MEDIUM, action="deny").but(wording=message)
    return Concern(rule, "", action="confirm" if line.settings["mode"] == "safe" else None).but(wording=message)


def _is_for_the_person(concern: Concern) -> bool:
    """Whether a yes in the host's prompt is enough. It is not for what is critical, unread, or the gate's own."""
    if concern.risk > Risk.HIGH or concern.action == "deny" or concern.unlocked:
        return False
    return concern.risk < Risk.HIGH or not ("fixed" in concern.rule or "lifecycle" in concern.rule)


def verdict(
    line: Line,
    concerns: Sequence[Concern],
    impact: Impact | None,
    promise: Promise | None,
    standing: LifecycleFacts | None,
    notices: Sequence[str],
    failure: str,
) -> Verdict:
    is_agent = line.request.actor == "agent"
    by_risk = _AGENT if is_agent else _PERSON[line.settings["mode"]]

    def severity(concern: Concern) -> tuple[int, int]:
        action = "confirm" if concern.unlocked else by_risk[concern.risk]
        return max(_ACTIONS.index(action), _ACTIONS.index(concern.action or "allow")), concern.risk

    worded: dict[tuple[str, str], tuple[Concern, Finding]] = {}
    concerns = sorted(concerns, key=severity, reverse=True)
    action = _ACTIONS[severity(concerns[0])[0]] if concerns else "allow"
    is_too_late = action in ("allow", "warn") and not (line.request.partial or line.request.source in ("cli", "ask"))
    if action != "allow":
        concerns = [stray_space.noted(concerns[0], line), *concerns[1:]]
    for concern in concerns:
        finding = wording.finding(concern, line.request, is_too_late)
        worded.setdefault((finding.rule, finding.message), (concern, finding))
    ranked, findings = [concern for concern, _ in worded.values()], [finding for _, finding in worded.values()]
    code = spends = hint = override = guidance = step = ""
    if standing and action != "allow":
        project = by_lifecycle.project_concerned(standing)
        step = project.position if project and standing.breaches else ""
        guidance = by_lifecycle.guidance(standing, line) if is_agent and action == "deny" else ""
    if is_agent and action == "deny":
        code, has_pass = passes.look_up(line)
        if has_pass:
            action, code, spends = "allow", "", code
    elif not is_agent and action != "allow":
        hint = exceptions.hint_for([concern for concern in ranked if severity(concern)[0]], line, action == "deny")
        override = findings[0].rule if action == "deny" and line.settings["profile"] != "server" else ""
    return Verdict(
        line,
        action,
        findings,
        impact=impact,
        undo=promise if action != "allow" else None,
        override=override,
        hint=hint,
        code=code,
        spends=spends,
        may_ask=bool(code) and line.settings["agent.on_high"] == "ask" and all(map(_is_for_the_person, concerns)),
        guidance=guidance,
        step=step,
        watch=standing.watch if standing and not spends else None,
        notices=notices,
        failure=failure,
    )
