"""From findings, actor and mode to one action."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.core.model import ACTIONS, LOW, MEDIUM, Finding
from shellhook.effects import catalog
from shellhook.policy import findings, judge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Verdict

# The action for each risk, from none to critical.
_PERSON = {
    "normal": ("allow", "allow", "warn", "confirm", "deny"),
    "safe": ("allow", "allow", "confirm", "confirm", "deny"),
    "auto": ("allow",) * 5,
}
_AGENT = ("allow", "allow", "warn", "deny", "deny")


def past_limit(verdict: Verdict, reason: str) -> None:
    if not verdict.findings:
        judge.judge(verdict)  # what was read before the limit still counts
    action = "deny" if verdict.request.actor == "agent" else "confirm"
    verdict.findings.append(findings.named("gate.limit", reason, action=action))


def failed(verdict: Verdict, reason: str) -> None:
    verdict.failure = reason
    message = tr("was not checked, because the gate failed: {reason}", reason=reason)
    # Worded here, since the rules may be what failed.
    if verdict.request.actor == "agent":
        verdict.findings.append(Finding("gate.failed", MEDIUM, message, action="deny"))
    else:
        action = "confirm" if verdict.settings["mode"] == "safe" else ""
        verdict.findings.append(Finding("gate.failed", LOW, message, action=action))


def adjust(verdict: Verdict) -> None:
    """Apply what the settings, the surroundings and the person's grants say about the findings."""
    settings, request = verdict.settings, verdict.request
    _report_settings(verdict)
    if settings["mode"] == "safe" and request.actor == "human":
        _confirm_listed(verdict)
    if verdict.findings and any(finding.is_serious for finding in verdict.findings):
        from shellhook.policy import context, exceptions

        if not request.static:
            context.raise_risks(verdict)
        exceptions.apply(verdict)
    if settings["profile"] == "server":
        from shellhook.policy import server

        server.lock(verdict)


def decide(verdict: Verdict) -> None:
    if not verdict.findings:
        return
    is_agent = verdict.request.actor == "agent"
    by_risk = _AGENT if is_agent else _PERSON[verdict.settings["mode"]]

    def severity(finding: Finding) -> tuple[int, int]:
        action = "confirm" if finding.unlocked else by_risk[finding.risk]
        return max(ACTIONS.index(action), ACTIONS.index(finding.action or "allow")), finding.risk

    ranked = sorted(verdict.findings, key=severity, reverse=True)
    distinct: dict[tuple[str, str], Finding] = {}
    for finding in ranked:
        distinct.setdefault((finding.rule, finding.message), finding)
    verdict.findings = list(distinct.values())
    verdict.action = ACTIONS[severity(ranked[0])[0]]
    verdict.risk = max(finding.risk for finding in ranked)
    if is_agent and verdict.action == "deny":
        from shellhook.policy import passes

        passes.look_up(verdict)
    elif not is_agent and verdict.action != "allow":
        from shellhook.policy import hints

        verdict.hint = hints.for_all(verdict, [finding for finding in verdict.findings if severity(finding)[0]])
        if verdict.action == "deny" and verdict.settings["profile"] != "server":
            verdict.override = ranked[0].rule


def _report_settings(verdict: Verdict) -> None:
    settings = verdict.settings
    problems = settings.problems + (catalog.load(settings).problems if settings.rule_sets else [])
    verdict.notices += problems
    if settings.untrusted:
        notice = tr(
            "{file} sets {keys}: ignored until `shellhook trust`",
            file=settings.project_file,
            keys=", ".join(settings.untrusted),
        )
        verdict.notices.append(notice)
    # The part that could not be read may be the very one that forbids this call.
    if problems and verdict.findings and verdict.request.actor == "agent":
        verdict.findings.append(findings.named("gate.settings", problems[0], action="deny"))


def _confirm_listed(verdict: Verdict) -> None:
    listed = verdict.settings["safe.programs"]
    effects = {id(effect.call): effect for effect in verdict.effects if effect.kind != "read" and not effect.assumed}
    for effect in effects.values():
        if effect.call and not effect.call.nested and effect.call.listed_as(listed):
            verdict.findings.append(findings.named("safe.listed", effect.call.program, effect, action="confirm"))
