"""Words a concern as a finding."""

from __future__ import annotations

from shellhook.core import i18n, text
from shellhook.core.i18n import tr
from shellhook.core.model import MEDIUM
from shellhook.core.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellhook.core.kinds import Kind, Rule
    from shellhook.core.model import Call, Effect
    from shellhook.policy.concern import Concern

_LONGEST_TARGET = 200
_MOST_WORDS = 40


def finding(concern: Concern) -> Finding:
    rule, effect = concern.rule, concern.effect
    said = concern.wording or message(rule, concern.subject, effect)
    if concern.aside:
        said = tr("{message} ({reason})", message=said, reason=concern.aside)
    safer = ""
    if concern.risk >= MEDIUM and "safer" in rule and effect and effect.call and not (effect.is_nested or effect.host):
        safer = _safer(rule["safer"], [concern.subject] if effect.words is None else effect.words, effect, effect.call)
    return Finding(rule, concern.risk, said, effect, safer and (concern.safer or safer), concern.action, concern.moves)


def message(rule: Rule, subject: str, effect: Effect | None) -> str:
    template = rule.get("zh", rule["message"]) if i18n.language() == "zh" else rule["message"]
    program = effect.call.program if effect and effect.call else ""
    values = {"target": text.shorten(subject, _LONGEST_TARGET), "program": program}
    if effect and "{action}" in template:
        values.update(action=_action(effect.kind), empty=effect.empty)
    return _filled(template, values)


def _safer(template: str, words: Sequence[str], effect: Effect, call: Call) -> str:
    """Empty where the suggestion could not be typed as it stands."""
    if "{" not in template:
        return template
    if not call.known or effect.glob or len(call.argv) > _MOST_WORDS or len(call.text) > 2 * _LONGEST_TARGET:
        return ""
    values = {"target": " ".join(map(text.quoted, words)), "command": " ".join(map(text.quoted, call.argv))}
    return _filled(template, values).strip()


def _filled(template: str, values: dict[str, str]) -> str:
    """Users write templates too, so any other braces are text."""
    head, *pieces = template.split("{")
    for piece in pieces:
        name, closed, rest = piece.partition("}")
        head += values[name] + rest if closed and name in values else "{" + piece
    return head


def _action(kind: Kind) -> str:
    if kind == "delete":
        return tr("deletes")
    if kind == "overwrite":
        return tr("overwrites")
    if kind == "move":
        return tr("moves away")
    return tr("changes the permissions of") if kind == "permissions" else tr("changes")
