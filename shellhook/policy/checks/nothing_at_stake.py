"""Lowers a concern when the evidence proves that nothing would be lost for good."""

import os
from dataclasses import replace
from itertools import takewhile

from shellhook.core import files
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Risk
from shellhook.core.paths import is_within, short_path
from shellhook.core.rule_types import Rule
from shellhook.core.vocabulary import Fate, Place
from shellhook.effects.queries import roles
from shellhook.effects.rules import catalog
from shellhook.evidence import impact
from shellhook.evidence.fates import Loss
from shellhook.policy import wording
from shellhook.policy.concern import Concern
from shellhook.system import spellings

_JUDGED_BY_AMOUNT: frozenset[Place] = frozenset({"ordinary", "cache", "scratch", "build", "tree"})
_JUDGED_BY_CONTENT: frozenset[Place] = frozenset({"credential", "database", "startup"})
_MANY_FILES = 100  # deleting more than this is worth a warning, even if git has them all


def is_about_amount(concern: Concern) -> bool:
    """Return whether the concern only guesses at how many files there are, which the evidence knows better."""
    return concern.rule.get("place") in _JUDGED_BY_AMOUNT


def lower(concern: Concern, loss: Loss, line: Line) -> Concern:
    """Return the concern with as low a risk, and as exact a message, as the evidence about its effect proves."""
    effect, name = loss.effect, _name(loss, line)
    if _makes_a_new_file(loss) and concern.rule is _plain_rule(effect):
        return replace(concern, message=_not_there_yet(name))
    if concern.risk < Risk.MEDIUM or loss.mounts or loss.git_folders or loss.may_meet_more:
        return concern
    if _finds_nothing(concern, loss, line):
        return _harmless(concern, _nothing_found(loss, name))
    if is_about_amount(concern) and _is_one_file(loss):
        return replace(concern.with_risk(Risk.LOW, tr("it is one file")), rule=_plain_rule(effect), subject=name)
    if _is_too_doubtful(loss):
        return concern
    if loss.git:
        return _lower_discard(concern, loss)
    if concern.rule.get("place") in _JUDGED_BY_CONTENT:
        return _lower_by_content(concern, loss, name)
    return _lower_by_amount(concern, loss) if is_about_amount(concern) else concern


def lower_in_missing_folder(concern: Concern, effect: Effect, line: Line) -> Concern:
    """Lower the concern about a path with unknown parts, whose known part is a folder that does not exist."""
    if concern.rule.get("place") in (None, "vital") or effect.kind not in ("delete", "overwrite"):
        return concern
    return _harmless(concern, tr("finds nothing at {target}", target=short_path(effect.target, line.request.cwd)))


def _harmless(concern: Concern, message: str) -> Concern:
    """Return the concern at low risk or less, with a message that says why."""
    return replace(concern.with_risk(min(concern.risk, Risk.LOW), message), message=message)


def _nothing_found(loss: Loss, name: str) -> str:
    if loss.effect.mirror:
        return tr("finds nothing to delete in {target}", target=name)
    if "preceded" in loss.doubts:
        return tr("finds nothing at {target} but what the line itself may make", target=name)
    return tr("finds nothing at {target}", target=name)


def _is_too_doubtful(loss: Loss) -> bool:
    """Return whether doubts void the evidence. An earlier command of the line does not, if all is rebuildable."""
    if loss.doubts - {"preceded"}:
        return True
    return bool(loss.doubts and (loss.git or loss.with_fate("in git") or loss.gone_for_good()))


def _lower_discard(concern: Concern, loss: Loss) -> Concern:
    work = loss.git
    if work is None or work.staged or loss.gone_for_good():
        return concern
    if work.commits and concern.rule.get("discards") == "reset":
        return replace(concern, message=tr("takes commits off the branch"))
    if work.commits or work.stashes or concern.rule is not loss.effect.rule:
        return concern
    return _harmless(concern, tr("discards nothing that git or a build cannot bring back"))


def _makes_a_new_file(loss: Loss) -> bool:
    effect = loss.effect
    return effect.kind == "overwrite" and not (loss.doubts or effect.glob or os.path.lexists(effect.target))


def _not_there_yet(name: str) -> str:
    return tr("makes {target}, which is not there yet", target=name)


def _is_one_file(loss: Loss) -> bool:
    """Return whether the path is a single file. If it is more by the time the command runs, the line made the rest."""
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
    return effect.kind == "delete" or (effect.kind == "permissions" and is_about_amount(concern))


def _is_in_new_repository(effect: Effect, line: Line) -> bool:
    """Return whether git would run in a folder that the line has yet to make, and in no existing work tree.

    Stashes and branches never count, since a new work tree may share them with an existing one.
    """
    cwd = effect.call.cwd if effect.call else ""
    rule = effect.rule
    if not (cwd and rule) or rule.get("discards") in (None, "stash", "stashes", "branch", "work tree"):
        return False
    if roles.redirects_git(line) or os.path.lexists(cwd):
        return False
    made = (roles.repository_made(call) for call in takewhile(lambda call: call is not effect.call, line.calls))
    is_new = any(top and is_within(cwd, top) and not os.path.lexists(top) for top in made)
    return is_new or not files.find_upwards(spellings.real_path(cwd), ".git")


def _lower_by_content(concern: Concern, loss: Loss, name: str) -> Concern:
    """Lower the concern about a special file that is new, or that git has.

    A write or a move is never lowered: it is judged for the access that it grants, whatever is in the file.
    """
    effect = loss.effect
    if effect.kind == "overwrite" and not loss.files and not effect.target.endswith("/authorized_keys"):
        return _harmless(concern, _not_there_yet(name))
    if effect.kind in ("overwrite", "delete") and loss.files and len(loss.with_fate("in git")) == len(loss.files):
        reason = _why_recoverable(loss)
        message = wording.message(_plain_rule(effect), name, effect)
        return replace(concern.with_risk(Risk.LOW, reason), message=message, aside=reason)
    return concern


def _lower_by_amount(concern: Concern, loss: Loss) -> Concern:
    effect = loss.effect
    in_git = len(loss.with_fate("in git"))
    if loss.gone_for_good() or (in_git and effect.kind == "permissions"):  # git has no owners or modes
        return concern
    if effect.kind != "delete" and not loss.files:
        return concern
    reason = _why_recoverable(loss)
    risk = Risk.MEDIUM if in_git > _MANY_FILES and effect.kind == "delete" else Risk.LOW
    return replace(concern.with_risk(risk, reason), aside=reason)


def _plain_rule(effect: Effect) -> Rule:
    """Return the rule for doing the same to an ordinary file."""
    return catalog.load(None).rule(f"fs.{effect.kind}")


def _why_recoverable(loss: Loss) -> str:
    fates: set[Fate] = {"rebuildable"} if loss.caches else set()
    return impact.why_recoverable(fates.union(map(loss.fate, loss.files)))
