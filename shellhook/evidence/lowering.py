"""Lowers a finding when the evidence proves that nothing would be lost for good."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.core.model import LOW, MEDIUM
from shellhook.evidence import impact
from shellhook.evidence.loss import IN_GIT, REBUILDABLE, UNRECOVERABLE
from shellhook.evidence.raising import BY_AMOUNT
from shellhook.policy import findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Finding, Verdict
    from shellhook.evidence.loss import Loss

_BY_CONTENT = ("fs.credential", "fs.database", "fs.shell-startup")
_BULK = 100  # committed files whose deletion is still worth a warning


def lower(finding: Finding, loss: Loss, verdict: Verdict) -> None:
    if finding.risk < MEDIUM or not (loss.proven and loss.sorted) or loss.mounts or loss.git_folders:
        return
    if loss.git:
        _lower_discard(finding, loss)
    elif finding.rule in _BY_CONTENT:
        _lower_named(finding, loss, verdict)
    elif finding.rule in BY_AMOUNT:
        _lower_amount(finding, loss, verdict)


def _lower_discard(finding: Finding, loss: Loss) -> None:
    git, rule = loss.git, loss.effect.rule
    if not (git and rule) or finding.rule != rule["id"]:
        return
    if not (git.staged or git.commits or git.stashes or loss.in_state(UNRECOVERABLE)):
        _set(finding, LOW, tr("discards nothing that git or a build cannot bring back"))


def _lower_named(finding: Finding, loss: Loss, verdict: Verdict) -> None:
    """A write or a move is judged for the access that it grants, whatever is in the file."""
    kind, name = loss.effect.kind, findings.place_name(loss.effect.target, verdict)
    if kind == "overwrite" and not loss.files and not loss.effect.target.endswith("/authorized_keys"):
        _set(finding, LOW, tr("makes {target}, which is not there yet", target=name))
    elif kind in ("overwrite", "delete") and loss.files and len(loss.in_state(IN_GIT)) == len(loss.files):
        _set(finding, LOW, _with_reason(findings.named(f"fs.{kind}", name, loss.effect).message, loss))


def _lower_amount(finding: Finding, loss: Loss, verdict: Verdict) -> None:
    effect = loss.effect
    is_one_file = len(loss.files) == 1 and not (loss.folders or loss.caches or effect.glob or effect.bulk)
    if is_one_file:
        plain = findings.named(f"fs.{effect.kind}", findings.place_name(effect.target, verdict), effect)
        finding.rule = plain.rule
        _set(finding, LOW, plain.message)
        return
    in_git = len(loss.in_state(IN_GIT))
    if loss.in_state(UNRECOVERABLE) or (in_git and effect.kind == "permissions"):  # git has no owners or modes
        return
    if effect.kind != "delete" and not loss.files:
        return
    _set(finding, MEDIUM if in_git > _BULK and effect.kind == "delete" else LOW, _with_reason(finding.message, loss))


def _with_reason(message: str, loss: Loss) -> str:
    states = {item.state for item in loss.files} | ({REBUILDABLE} if loss.caches else set())
    return tr("{message} ({reason})", message=message, reason=impact.recoverable(states))


def _set(finding: Finding, risk: int, message: str) -> None:
    finding.risk, finding.message, finding.safer = risk, message, ""
