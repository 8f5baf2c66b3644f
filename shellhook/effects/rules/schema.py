"""Checks what a rule file holds. A mistake is reported with its file, and never silently turns a rule off."""

from typing import Any, get_args

from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.model import RISKS
from shellhook.core.vocabulary import GitDiscard, Kind, Place

# Each table gives the keys that are allowed, with the type of their values.
_WORDS = (str, list)
_CONDITIONS: dict[str, Any] = {
    **dict.fromkeys(("command", "flags", "unless", "operands", "unless_operands"), _WORDS),
    **dict.fromkeys(("min_operands", "max_operands"), int),
}
_RULE = {
    **_CONDITIONS,
    **dict.fromkeys(("id", "effect", "risk", "agent_risk", "message", "zh", "safer"), str),
    **dict.fromkeys(("target", "default_target", "throwaway"), str),
    **dict.fromkeys(("mirrors", "fetches"), bool),
    **dict.fromkeys(("bulk", "replaces", "shreds", "attended", "fallback", "computed", "production", "empties"), bool),
    **dict.fromkeys(("match", "no_match"), list),
    "program": _WORDS,
    "recursive": (bool, str),
}
_WRAP = {
    **_CONDITIONS,
    **dict.fromkeys(("script", "host", "assigns", "shell", "same_shell", "python"), bool),
    **dict.fromkeys(("script_flag", "chdir", "only"), str),
    "skip": int,
}
_PROGRAM = {
    **dict.fromkeys(
        ("summary", "options", "reads", "writes", "dry_run", "chdir", "context", "traces", "consumes"), str
    ),
    **dict.fromkeys(("ordered", "single_dash", "abbreviates", "verbs", "initialiser", "downloads"), bool),
    **dict.fromkeys(("lists_anywhere", "changes_repository"), bool),
    **dict.fromkeys(("also", "wraps"), list),
    "options_of": dict,
    "harmless": (bool, str),
    "harmless_of": dict,
    "read_only": (bool, list),
    "decodes": (bool, str),
}
_BUILT_IN_PROGRAM = {
    **_PROGRAM,
    **dict.fromkeys(("makes_keys", "lists_files", "lists_variables"), bool),
    "handler": str,
    "lists_names": list,
    "typed_only": (bool, str),
    "needs_absolute_paths": str,
    "acts_as_redirect": bool,
}
_BUILT_IN_RULE = {
    **_RULE,
    **dict.fromkeys(("place", "discards"), str),
    **dict.fromkeys(("fixed", "lifecycle", "moves_lifecycle", "routine_in_scripts", "refused_on_servers"), bool),
    **dict.fromkeys(("beyond_undo", "no_entry", "upgrades_system"), bool),
}
_CHOICES = {
    "risk": RISKS,
    "agent_risk": RISKS,
    "effect": sorted(get_args(Kind)),
    "place": get_args(Place),
    "discards": get_args(GitDiscard),
}
_NEVER_EMPTY = ("target", "reads", "writes", "flags", "unless")


def validate(tables: dict[str, Any], path: str, built_in: bool = False) -> None:
    """Raise a `UserError` for the first mistake in a file's tables."""
    programs = tables.get("program", {})
    rules = tables.get("rule", [])
    if not isinstance(programs, dict) or not isinstance(rules, list):
        raise UserError(f"{path}: write programs as [program.NAME] and rules as [[rule]]")
    secret_options = tables.get("secret_options", {})
    if not isinstance(secret_options, dict) or not all(isinstance(value, str) for value in secret_options.values()):
        raise UserError(f'{path}: under [secret_options], write NAME = "its options"')
    for name, program in programs.items():
        _check_keys(program, _BUILT_IN_PROGRAM if built_in else _PROGRAM, f"{path}: program '{name}'")
        for wrap in program.get("wraps", ()):
            _check_keys(wrap, _WRAP, f"{path}: program '{name}', wraps")
    for number, rule in enumerate(rules, 1):
        label = rule.get("id", number) if isinstance(rule, dict) else number
        _check_rule(rule, f"{path}: rule '{label}'", built_in)


def _check_rule(rule: Any, where: str, built_in: bool) -> None:
    _check_keys(rule, _BUILT_IN_RULE if built_in else _RULE, where)
    required = ("id", "message") if built_in else ("id", "message", "program")
    for key in required:
        if not rule.get(key):
            raise UserError(f"{where} needs '{key}'")
    for key, choices in _CHOICES.items():
        if key in rule and rule[key] not in choices:
            raise UserError(f"{where}: '{key}' must be one of {', '.join(choices)}")


def _check_keys(table: Any, types: dict[str, Any], where: str) -> None:
    if not isinstance(table, dict):
        raise UserError(f"{where} must be a table")
    for key, value in table.items():
        if key not in types:
            raise UserError(f"{where}: unknown key '{key}'; did you mean '{text.nearest(key, types)}'?")
        is_blank = value == "" and key in _NEVER_EMPTY
        if is_blank or not isinstance(value, types[key]) or (key != "wraps" and not _holds_only_text(value)):
            raise UserError(f"{where}: '{key}' has the wrong kind of value")


def _holds_only_text(value: Any) -> bool:
    """Return whether every item of a list or a table is a string. Any other value passes."""
    items = list(value.values()) if isinstance(value, dict) else value
    return not isinstance(items, list) or all(isinstance(item, str) for item in items)
