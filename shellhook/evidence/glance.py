"""What can be told without a survey. Most file effects end here, and load no more than this."""

from __future__ import annotations

import os

from shellhook.core.model import MEDIUM
from shellhook.reach import named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Effect, Verdict


def taking(verdict: Verdict) -> list[Effect]:
    """The effects that would take something away, wherever that is."""
    return [effect for effect in verdict.effects if effect.takes and not effect.assumed]


def is_shown(verdict: Verdict) -> bool:
    """Whether anybody will read the count. Otherwise only what could change the verdict is looked at."""
    if verdict.request.source in ("cli", "ask") or verdict.settings["mode"] == "safe":
        return True
    return any(finding.risk >= MEDIUM for finding in verdict.findings)


def is_one_name(effect: Effect) -> bool:
    return not (effect.glob or effect.bulk or effect.sources or effect.kind == "discard" or "\0" in effect.path)


def is_as_named(effect: Effect) -> bool:
    """One file that no link leads away from, so the text has told all."""
    if not is_one_name(effect) or (effect.recursive and os.path.isdir(effect.path)):
        return False
    return all(path == effect.target for path in named.real_paths(effect))
