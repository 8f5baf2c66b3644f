"""The command that stops an interruption from recurring."""

from __future__ import annotations

from shellhook.core import locate, text
from shellhook.core.model import CRITICAL, FILE_CHANGES
from shellhook.policy import exceptions, findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Call, Effect, Finding, Verdict

_MOST_COMMANDS = 4


def for_all(verdict: Verdict, interrupting: list[Finding]) -> str:
    """`interrupting` has the worst first. Empty if nothing lifts that one."""
    commands = [_for_one(verdict, finding) for finding in interrupting[: 10 * _MOST_COMMANDS]]
    if verdict.settings["profile"] == "server" and verdict.action == "deny":
        commands = [
            command for command, finding in zip(commands, interrupting, strict=False) if finding.action == "deny"
        ]
    return " && ".join([*filter(None, dict.fromkeys(commands))][:_MOST_COMMANDS]) if any(commands[:1]) else ""


def _for_one(verdict: Verdict, finding: Finding) -> str:
    if finding.rule.startswith("lifecycle."):
        return "shellhook config set lifecycle.person off"
    if finding.rule.startswith("gate.") or finding.effect is None or finding.effect.call is None:
        return ""
    effect, call = finding.effect, finding.effect.call
    if verdict.settings["profile"] == "server" and (verdict.action == "deny" or finding.unlocked):
        return "" if finding.unlocked else f"shellhook unlock {text.quoted(finding.locks or call.family)}"
    if finding.rule.startswith(exceptions.FIXED_RULES):
        return ""
    place = _place(effect, call)
    shown = "." if place == verdict.request.cwd else findings.place_name(place, verdict)
    shown = shown if effect.host or not locate.is_remote(shown) else "./" + shown
    where = f" --path {text.quoted(shown)}" if place else ""
    # What would hold everywhere, or is asked for by a critical line, is not suggested for good.
    return f"shellhook allow {finding.rule}{where}{' --for 1h' * (verdict.risk == CRITICAL or not place)}"


def _place(effect: Effect, call: Call) -> str:
    if effect.host:
        return exceptions.remote_place(effect)
    return locate.reach(effect) if effect.kind in FILE_CHANGES and effect.resolved else call.cwd
