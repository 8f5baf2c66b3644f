"""Puts a concern into words, by filling in its rule's message and safer command."""

import re
from collections.abc import Sequence

from shellhook.core import i18n, text
from shellhook.core.i18n import tr
from shellhook.core.model import Call, Effect, Request, Risk
from shellhook.core.rule_types import Rule
from shellhook.core.verdict import Finding
from shellhook.core.vocabulary import Kind
from shellhook.policy.concern import Concern
from shellhook.secrets import sources

_LONGEST_TARGET = 200
_LONGEST_COMMAND = 400
_MOST_WORDS = 40
_QUIET_OPTIONS = frozenset({"-q", "--quiet", "--silent", "--only-show-errors"})


def finding(concern: Concern, request: Request, is_too_late: bool) -> Finding:
    """Word a concern. `is_too_late` means that the command will be running already, so no safer one helps."""
    rule, effect = concern.rule, concern.effect
    said = concern.message or message(rule, concern.subject, effect)
    if concern.aside:
        said = tr("{message} ({reason})", message=said, reason=concern.aside)
    if effect and effect.origin:
        said = tr("{origin}: {message}", origin=effect.origin, message=said)
    safer = "" if is_too_late or concern.risk < Risk.MEDIUM else _safer_command(concern)
    if "$" in request.command and concern.is_serious:
        said = _hide_secret_variables(said, request)
        if _hide_secret_variables(safer, request) != safer:
            safer = ""
    is_of_lifecycle = "lifecycle" in rule
    return Finding(rule["id"], concern.risk, said, effect, safer, concern.action, concern.risk_changes, is_of_lifecycle)


def message(rule: Rule, subject: str, effect: Effect | None) -> str:
    """Return a rule's message in the current language, with `subject` as its `{target}`."""
    template = i18n.rule_message(rule)
    program = effect.call.program if effect and effect.call else ""
    values = {"target": text.shorten(subject, _LONGEST_TARGET), "program": program}
    if effect and "{action}" in template:
        values.update(action=_verb(effect.kind), empty=effect.empty)
    return _fill(template, values)


def _hide_secret_variables(said: str, request: Request) -> str:
    """Put `$NAME` back for the value of a secret that the line only names, so that the value is not shown."""
    for name, value in request.env.items():
        if value in said and name in request.command and sources.secrets_in(name, value):
            said = said.replace(value, "$" + name)
    return said


def _safer_command(concern: Concern) -> str:
    effect = concern.effect
    if not (effect and effect.call):
        return concern.safer
    if effect.is_nested or effect.host:  # a command from a script or another machine could not be typed here
        return concern.safer if effect.kind == "read" else ""
    targets = [concern.subject] if effect.words is None else effect.words
    return concern.safer or _fill_safer(concern.rule.get("safer", ""), targets, effect, effect.call)


def _fill_safer(template: str, targets: Sequence[str], effect: Effect, call: Call) -> str:
    """Fill in a rule's safer command. Return "" if the result could not be typed as it stands."""
    if "{" not in template:
        return template
    if not call.known or effect.glob or len(call.argv) > _MOST_WORDS or len(call.text) > _LONGEST_COMMAND:
        return ""
    argv = [text.quoted(word) for word in call.argv]
    added = template.removeprefix("{command} ")
    if "dry" in added and not _QUIET_OPTIONS.isdisjoint(call.flags):  # a dry run that prints nothing is no help
        argv = _without_quiet_options(argv)
    if "--" in argv and added != template:  # after `--`, the added option would be taken for an operand
        argv.insert(argv.index("--"), added)
        template = "{command}"
    return _fill(template, {"target": " ".join(map(text.quoted, targets)), "command": " ".join(argv)}).strip()


def _without_quiet_options(argv: list[str]) -> list[str]:
    end = argv.index("--") if "--" in argv else len(argv)
    kept = []
    for word in argv[:end]:
        is_cluster = word.startswith("-") and word[1:].isalpha()
        if is_cluster and word.strip("q") != "-":
            kept.append(word.replace("q", ""))
        elif not is_cluster and word not in _QUIET_OPTIONS:
            kept.append(word)
    return kept + argv[end:]


def _fill(template: str, values: dict[str, str]) -> str:
    """Replace each `{name}` that has a value. Users write templates too, so any other braces stay as text."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def _verb(kind: Kind) -> str:
    verbs = {
        "delete": tr("deletes"),
        "overwrite": tr("overwrites"),
        "move": tr("moves away"),
        "permissions": tr("changes the permissions of"),
    }
    return verbs.get(kind, tr("changes"))
