"""Looks at what a line would take from the disk and from git, and corrects the risk that its text gave."""

from __future__ import annotations

from shellhook.evidence import glance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Verdict

_MOST_GLANCES = 20


def weigh(verdict: Verdict) -> None:
    effects = glance.taking(verdict)
    if glance.is_shown(verdict) or len(effects) > _MOST_GLANCES or not all(map(glance.is_as_named, effects)):
        from shellhook.evidence import weighing

        weighing.weigh(verdict)
