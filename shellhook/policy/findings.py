"""Words a rule's finding."""

from __future__ import annotations

from shellhook.core import i18n, text
from shellhook.core.i18n import tr
from shellhook.core.locate import is_within
from shellhook.core.model import MEDIUM, Finding
from shellhook.effects import catalog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellhook.core.model import Call, Effect, Rule, Verdict

_LONGEST_TARGET = 200
_MOST_WORDS = 40


def named(
    rule_id: str, target: str, effect: Effect | None = None, risk: int | None = None, action: str = ""
) -> Finding:
    """The finding of a built-in rule that code applies."""
    finding = of_rule(catalog.load(None).rule(rule_id), target, effect, risk)
    finding.action = action
    return finding


def of_rule(rule: Rule, target: str, effect: Effect | None, risk: int | None = None) -> Finding:
    risk = rule["risk"] if risk is None else risk
    call = effect.call if effect else None
    values = {"target": text.shorten(target, _LONGEST_TARGET), "program": call.program if call else ""}
    message = rule.get(i18n.language()) or rule["message"]
    if effect and "{action}" in message:
        values.update(action=_action(effect.kind), empty=effect.empty)
    finding = Finding(rule["id"], risk, _filled(message, values), effect)
    if risk >= MEDIUM and "safer" in rule and effect and call and not call.nested and not effect.host:
        finding.safer = _safer(rule["safer"], [target] if effect.words is None else effect.words, effect, call)
    return finding


def _safer(template: str, words: Sequence[str], effect: Effect, call: Call) -> str:
    """Empty where the suggestion could not be typed as it stands."""
    if "{" not in template:
        return template
    if not call.known or effect.glob or len(call.argv) > _MOST_WORDS or len(call.text) > 2 * _LONGEST_TARGET:
        return ""
    values = {"target": " ".join(map(text.quoted, words)), "command": " ".join(map(text.quoted, call.argv))}
    return _filled(template, values).strip()


def place_name(path: str, verdict: Verdict) -> str:
    """A path as short as it can be said."""
    cwd = verdict.request.cwd
    return path[len(cwd) + 1 :] if cwd != "/" and path != cwd and is_within(path, cwd) else path


def _filled(template: str, values: dict[str, str]) -> str:
    """Users write templates too, so any other braces are text."""
    head, *pieces = template.split("{")
    for piece in pieces:
        name, closed, rest = piece.partition("}")
        head += values[name] + rest if closed and name in values else "{" + piece
    return head


def _action(kind: str) -> str:
    if kind == "delete":
        return tr("deletes")
    if kind == "overwrite":
        return tr("overwrites")
    if kind == "move":
        return tr("moves away")
    return tr("changes the permissions of") if kind == "permissions" else tr("changes")
