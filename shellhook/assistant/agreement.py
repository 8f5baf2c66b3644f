"""Compares two commands for the same request: would they do the same kind of thing to the same files?"""

from shellhook.core.i18n import tr
from shellhook.core.verdict import Verdict

_WRITING = ("create", "write", "overwrite")
_NOT_COMPARED = ("read", "unknown", "unreadable")


def differ(one: Verdict, other: Verdict) -> bool:
    if _does_more(one, other) or _does_more(other, one):
        return True
    lost, also_lost = _taken_away(one), _taken_away(other)
    return bool(lost and also_lost and lost != also_lost)


def describe(verdict: Verdict) -> str:
    """Say in a few words what kinds of change a command makes."""
    words = {
        "move": tr("moves files"),
        "delete": tr("deletes files"),
        "write": tr("writes files"),
        "permissions": tr("changes permissions"),
        "send": tr("sends data away"),
    }
    changes = _kinds_of_change(verdict)
    if "move" in changes:
        changes.discard("write")
    if changes == {"write"} and any(effect.sources for effect in verdict.effects):
        return tr("copies files")
    phrases = sorted({words.get(change, tr("changes something else")) for change in changes})
    return ", ".join(phrases) or tr("changes nothing")


def _does_more(verdict: Verdict, other: Verdict) -> bool:
    others = _kinds_of_change(other)
    extra = _kinds_of_change(verdict) - others
    if others:
        extra.discard("change")
    if _is_vague(other):  # a program that no rule describes may well do the harmless part of what this line does
        extra -= {"write", "change"}
    return bool(extra)


def _kinds_of_change(verdict: Verdict) -> set[str]:
    kinds = {effect.kind for effect in verdict.effects if not effect.assumed and effect.kind not in _NOT_COMPARED}
    return {"write" if kind in _WRITING else kind for kind in kinds}


def _is_vague(verdict: Verdict) -> bool:
    return any(effect.kind in ("unknown", "change") for effect in verdict.effects)


def _taken_away(verdict: Verdict) -> set[str]:
    """Return the paths that would be deleted or moved, or none unless every one is plainly named."""
    effects = [effect for effect in verdict.effects if effect.kind in ("delete", "move") and not effect.assumed]
    if any(effect.bulk or effect.glob or not effect.resolved for effect in effects):
        return set()
    return {effect.target for effect in effects}
