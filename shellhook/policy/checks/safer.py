"""A way to do the same job that loses nothing."""

from __future__ import annotations

from shellhook.core import text
from shellhook.core.paths import short_path
from shellhook.evidence.fates import Loss
from shellhook.evidence.survey import Survey

_MOST_STASHED = 200
_MOST_NAMED = 5


def by_stashing(loss: Loss, survey: Survey) -> str:
    """Stashes what would be lost and no other work, then does the rest. Empty if git would not keep it all."""
    lost, call, request = loss.gone_for_good(), loss.effect.call, survey.line.request
    if not (call and call.cwd == request.cwd and 0 < len(lost) <= _MOST_STASHED) or call.wrappers:
        return ""
    here = survey.fates.repositories.at(call.cwd)
    if here is None or loss.git_folders or loss.doubts or any(survey.repository_of(item) is not here for item in lost):
        return ""
    # The line's other losses would go unstashed.
    everything = [
        item
        for other in survey.losses
        if other.effect.call is call and other.destroys
        for item in other.gone_for_good()
    ]
    untracked = [item for item in everything if loss.fate(item) != "edited"]
    if len(everything) > _MOST_STASHED or len(survey.not_ignored(untracked)) < len(untracked):
        return ""
    own = [other for other in survey.losses if other.effect.call is call and other.destroys and not other.is_absent]
    paths = [item.path for item in everything]
    is_whole = loss.effect.kind == "delete" and all(len(other.gone_for_good()) == len(other.files) for other in own)
    if len(paths) > _MOST_NAMED or (is_whole and loss.folders):
        paths = [root for other in own if other.gone_for_good() for root in other.roots]
    if len(paths) > _MOST_NAMED or any(char in path for path in paths for char in "*?[:"):
        return ""
    stash = "git stash push -u -- " + " ".join(text.quoted(short_path(path, call.cwd)) for path in paths)
    is_done = is_whole and len(untracked) == len(everything) and not any(other.caches for other in own)
    return stash if is_done else f"{stash} && {call.text}"
