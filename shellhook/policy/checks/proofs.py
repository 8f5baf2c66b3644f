"""Lowers a concern when the evidence proves that nothing would be lost for good."""

from __future__ import annotations

import os
from itertools import takewhile

from shellhook.core import files
from shellhook.core.i18n import tr
from shellhook.core.kinds import Fate, Place, Rule
from shellhook.core.model import Effect, Line, Risk
from shellhook.core.paths import is_within, short_path
from shellhook.effects import catalog, roles
from shellhook.evidence import impact
from shellhook.evidence.fates import Loss
from shellhook.policy import wording
from shellhook.policy.concern import Concern
from shellhook.system import spellings

_BY_AMOUNT: frozenset[Place] = frozenset({"ordinary", "cache", "scratch", "build", "tree"})
_BY_CONTENT: frozenset[Place] = frozenset({"credential", "database", "startup"})
_BULK = 100  # committed files whose deletion is still worth a warning


def is_by_amount(concern: Concern) -> bool:
    """Whether it says no more than how many files there are, which the evidence knows better."""
    return concern.rule.get("place") in _BY_AMOUNT


def lowered(concern: Concern, loss: Loss, line: Line) -> Concern:
    if _makes_a_new_file(loss) and concern.rule is _plain_rule(loss.effect):
        return concern.but(wording=_not_there_yet(_name(loss, line)))
    if concern.risk < Risk.MEDIUM or loss.mounts or loss.git_folders or loss.is_fed:
        return concern
    if _finds_nothing(concern, loss, line):
        if loss.effect.mirror:
            said = tr("finds nothing to delete in {target}", target=_name(loss, line))
            return concern.moved(Risk.LOW, said, wording=said)
        said = tr("finds nothing at {target} but what the line itself may make", target=_name(loss, line))
        said = said if "preceded" in loss.doubts else tr("finds nothing at {target}", target=_name(loss, line))
        return concern.moved(Risk.LOW, said, wording=said)
    if is_by_amount(concern) and _is_one_file(loss):
        return concern.moved(Risk.LOW, tr("it is one file"), rule=_plain_rule(loss.effect), subject=_name(loss, line))
    if loss.doubts - {"preceded"} or (loss.doubts and (loss.git or loss.with_fate("in git") or loss.gone_for_good())):
        return concern
    if loss.git:
        has_edits = loss.git.staged or loss.gone_for_good()
        if loss.git.commits and not has_edits and concern.rule.get("discards") == "reset":
            return concern.but(wording=tr("takes commits off the branch"))
        is_empty = not (has_edits or loss.git.commits or loss.git.stashes)
        reason = tr("discards nothing that git or a build cannot bring back")
        return (
            concern.moved(Risk.LOW, reason, wording=reason)
            if is_empty and concern.rule is loss.effect.rule
            else concern
        )
    name = _name(loss, line)
    if concern.rule.get("place") in _BY_CONTENT:
        return _by_content(concern, loss, name)
    return _by_amount(concern, loss, name) if is_by_amount(concern) else concern


def in_vain(concern: Concern, effect: Effect, line: Line) -> Concern:
    """For a path with unknown parts, in a folder that is not there."""
    if concern.rule.get("place") in (None, "vital") or effect.kind not in ("delete", "overwrite"):
        return concern
    said = tr("finds nothing at {target}", target=short_path(effect.target, line.request.cwd))
    return concern.moved(min(concern.risk, Risk.LOW), said, wording=said)


def _makes_a_new_file(loss: Loss) -> bool:
    effect = loss.effect
    return effect.kind == "overwrite" and not (loss.doubts or effect.glob or os.path.lexists(effect.target))


def _not_there_yet(name: str) -> str:
    return tr("makes {target}, which is not there yet", target=name)


def _is_one_file(loss: Loss) -> bool:
    """Whatever else is there by then, the line itself has made."""
    is_many = loss.folders or loss.caches or loss.carried or loss.effect.glob or loss.effect.bulk
    return len(loss.files) == 1 and not (is_many or loss.git or loss.doubts - {"preceded"})


def _name(loss: Loss, line: Line) -> str:
    call = loss.effect.call
    return short_path(call.cwd if call and loss.effect.kind == "discard" else loss.effect.target, line.request.cwd)


def _finds_nothing(concern: Concern, loss: Loss, line: Line) -> bool:
    effect = loss.effect
    if effect.kind == "discard":
        return concern.rule is effect.rule and _is_in_new_repository(effect, line)
    if not loss.is_absent or loss.doubts - {"preceded", "superset"}:
        return False
    if concern.rule.get("place") in (None, "vital"):
        return bool(effect.mirror) and concern.rule is effect.rule
    return effect.kind == "delete" or (effect.kind == "permissions" and is_by_amount(concern))


def _is_in_new_repository(effect: Effect, line: Line) -> bool:
    """Its folder is yet to be made, and is in no work tree but a new one. Stashes and branches may be shared."""
    cwd, rule = effect.call.cwd if effect.call else "", effect.rule
    if not (cwd and rule) or rule.get("discards") in (None, "stash", "stashes", "branch", "work tree"):
        return False
    if roles.redirects_git(line) or os.path.lexists(cwd):
        return False
    made = (roles.repository_made(call) for call in takewhile(lambda call: call is not effect.call, line.calls))
    is_new = any(top and is_within(cwd, top) and not os.path.lexists(top) for top in made)
    return is_new or not files.find_upwards(spellings.real_path(cwd), ".git")


def _by_content(concern: Concern, loss: Loss, name: str) -> Concern:
    """A write or a move is judged for the access that it grants, whatever is in the file."""
    effect = loss.effect
    if effect.kind == "overwrite" and not loss.files and not effect.target.endswith("/authorized_keys"):
        said = _not_there_yet(name)
        return concern.moved(Risk.LOW, said, wording=said)
    if effect.kind in ("overwrite", "delete") and loss.files and len(loss.with_fate("in git")) == len(loss.files):
        reason = _reason(loss)
        return concern.moved(Risk.LOW, reason, wording=wording.message(_plain_rule(effect), name, effect), aside=reason)
    return concern


def _by_amount(concern: Concern, loss: Loss, name: str) -> Concern:
    effect = loss.effect
    in_git = len(loss.with_fate("in git"))
    if loss.gone_for_good() or (in_git and effect.kind == "permissions"):  # git has no owners or modes
        return concern
    if effect.kind != "delete" and not loss.files:
        return concern
    reason = _reason(loss)
    return concern.moved(Risk.MEDIUM if in_git > _BULK and effect.kind == "delete" else Risk.LOW, reason, aside=reason)


def _plain_rule(effect: Effect) -> Rule:
    return catalog.load(None).rule(f"fs.{effect.kind}")


def _reason(loss: Loss) -> str:
    fates: set[Fate] = {"rebuildable"} if loss.caches else set()
    return impact.recoverable(fates.union(map(loss.fate, loss.files)))
