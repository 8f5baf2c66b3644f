"""Words a concern as a finding."""

from __future__ import annotations

from collections.abc import Sequence

from shellhook.core import i18n, text
from shellhook.core.i18n import tr
from shellhook.core.kinds import Kind, Rule
from shellhook.core.model import Call, Effect, Request, Risk
from shellhook.core.verdict import Finding
from shellhook.policy.concern import Concern
from shellhook.secrets import sources

_LONGEST_TARGET = 200
_MOST_WORDS = 40
_QUIET = frozenset({"-q", "--quiet", "--silent", "--only-show-errors"})


def finding(concern: Concern, request: Request, is_too_late: bool) -> Finding:
    """`is_too_late`: it is read while the command runs, so a safer way would only taunt."""
    rule, effect = concern.rule, concern.effect
    said, safer = concern.wording or message(rule, concern.subject, effect), concern.safer
    if effect and effect.call and not (effect.is_nested or effect.host):
        words = [concern.subject] if effect.words is None else effect.words
        safer = safer or _safer(rule.get("safer", ""), words, effect, effect.call)
    elif effect and effect.call and effect.kind != "read":  # it could not be typed here
        safer = ""
    if concern.aside:
        said = tr("{message} ({reason})", message=said, reason=concern.aside)
    if effect and effect.origin:
        said = tr("{origin}: {message}", origin=effect.origin, message=said)
    if "$" in request.command and concern.is_serious:
        said, safer = _as_typed(said, request), safer if _as_typed(safer, request) == safer else ""
    safer = "" if is_too_late or concern.risk < Risk.MEDIUM else safer
    return Finding(rule["id"], concern.risk, said, effect, safer, concern.action, concern.moves, "lifecycle" in rule)


def _as_typed(said: str, request: Request) -> str:
    """A secret that the line only names must not come back spelled out."""
    for name, value in request.env.items():
        if value in said and name in request.command and sources.secrets_in(name, value):
            said = said.replace(value, "$" + name)
    return said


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
    argv, added = list(map(text.quoted, call.argv)), template.removeprefix("{command} ")
    if "dry" in added and not _QUIET.isdisjoint(call.flags):  # a dry run that says nothing is no help
        argv = _without_quiet(argv)
    if "--" in argv and added != template:  # after it, an option would be one more operand
        argv.insert(argv.index("--"), added)
        template = "{command}"
    return _filled(template, {"target": " ".join(map(text.quoted, words)), "command": " ".join(argv)}).strip()


def _without_quiet(argv: list[str]) -> list[str]:
    end = argv.index("--") if "--" in argv else len(argv)
    options = [word.replace("q", "") if word[:1] == "-" and word[1:].isalpha() else word for word in argv[:end]]
    return [
        word
        for word, typed in zip(options, argv, strict=False)
        if typed not in _QUIET and (word != "-" or typed == "-")
    ] + argv[end:]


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
