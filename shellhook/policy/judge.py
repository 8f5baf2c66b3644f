"""Gives each effect its finding, from the text of the request."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.model import FILE_CHANGES, LOW, MEDIUM
from shellhook.policy import findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Effect, Finding, Verdict

# In a script these come with every ordinary build, and say little.
_ROUTINE_IN_SCRIPTS = ("shell.unreadable", "shellhook.variable", "process.kill-found", "program.destroying-verb")


def judge(verdict: Verdict) -> None:
    changes = []
    for effect in verdict.effects:
        if effect.kind in FILE_CHANGES:
            changes.append(effect)
            _add(verdict, _place_finding(effect, verdict))
            if (
                effect.rule
                and effect.rule["risk"] >= MEDIUM
                and not (effect.empty or _is_one_scratch_file(effect, verdict))
            ):
                _add(verdict, findings.of_rule(effect.rule, findings.place_name(effect.target, verdict), effect))
        elif effect.rule and (effect.kind != "read" or effect.rule["risk"] >= MEDIUM):
            _add(verdict, findings.of_rule(effect.rule, effect.target, effect))
    if changes and verdict.settings["protect.paths"]:
        from shellhook.policy import protected

        verdict.findings += protected.by_settings(changes, verdict)
    if verdict.findings and verdict.request.actor == "agent":
        from shellhook.policy import tampering

        tampering.forbid(verdict)


def _is_one_scratch_file(effect: Effect, verdict: Verdict) -> bool:
    is_one = not (effect.relative or effect.bulk or effect.glob or effect.recursive)
    return is_one and places.is_scratch(effect.target, verdict.request.home)


def _place_finding(effect: Effect, verdict: Verdict) -> Finding | None:
    from shellhook.policy import file_risk

    found = (file_risk.assess(effect, path, verdict) for path in named_places(effect, verdict))
    return max((finding for finding in found if finding), key=lambda finding: finding.risk, default=None)


def named_places(effect: Effect, verdict: Verdict) -> list[str]:
    """Where the effect falls, as far as its text tells: `cp hosts /etc` lands on /etc/hosts."""
    path = effect.target
    if effect.host:
        path = os.path.normpath(effect.path) if effect.path else path.removeprefix(effect.host + ":")
    is_folder = effect.path.endswith(("/", "/.", "/..")) or len(effect.sources) > 1
    if effect.sources and (is_folder or places.is_well_known_folder(path, verdict.request.home)):
        names = {os.path.basename(source.target) if not source.bulk else "…" for source in effect.sources}
        return [os.path.join(path, name) for name in sorted(names)]
    return [path]


def _add(verdict: Verdict, finding: Finding | None) -> None:
    if finding is None or finding.effect is None:
        return
    effect = finding.effect
    if effect.call and effect.call.nested and _is_routine_in_a_script(finding, effect):
        finding.risk, finding.safer = LOW, ""
    elif effect.assumed and not effect.resolved and not effect.empty:
        finding.risk = min(finding.risk, MEDIUM)  # `clean() { rm -r "$1"; }` is judged in full when it is called
    elif effect.kind == "unreadable" and verdict.request.actor == "agent":
        finding.action = "deny"
    verdict.findings.append(finding)


def _is_routine_in_a_script(finding: Finding, effect: Effect) -> bool:
    if effect.kind not in FILE_CHANGES:
        is_assembled = finding.rule == "shell.unparsed" and effect.call is not None and "eval" in effect.call.wrappers
        return is_assembled or finding.rule in _ROUTINE_IN_SCRIPTS
    if not effect.resolved or effect.assumed or finding.risk == MEDIUM:
        return True
    return finding.rule == "fs.delete-tree" and not (effect.glob or effect.host or os.path.lexists(effect.path))
