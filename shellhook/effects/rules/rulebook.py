"""Reads the rule files as they were written, examples included. Checking a line uses `catalog` instead."""

import os
from dataclasses import dataclass, field
from typing import Any

from shellhook.core import files, installation, text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.effects.rules import schema

Table = dict[str, Any]
RuleSet = tuple[str, bool, Table]  # a file of the user's or a project's, whether it is trusted, and its tables

_RULES_FOLDER = installation.CONFIG + "/rules"
_SAFE_WITHOUT_TRUST = ("options", "wraps", "summary")  # keys of a program's entry that cannot lower a risk


@dataclass
class Rulebook:
    """The tables of all the rule files, put together."""

    programs: dict[str, Table] = field(default_factory=dict)
    rules: dict[str, Table] = field(default_factory=dict)  # by id, each with its `origin`
    consumes: list[tuple[str, str]] = field(default_factory=list)  # names of programs, and what they take in silence
    problems: list[str] = field(default_factory=list)  # what was wrong with the files that are not built in


def built_in_files() -> list[str]:
    return [f"{_RULES_FOLDER}/{name}" for name in sorted(os.listdir(_RULES_FOLDER)) if name.endswith(".toml")]


def load(rule_sets: list[RuleSet]) -> Rulebook:
    """Read the built-in files, and add the rule sets to them."""
    book = Rulebook()
    secret_options: list[tuple[str, str]] = []
    for path in built_in_files():
        tables = files.read_toml(path)
        _add_programs(book, tables, trusted=True)
        _add_rules(book, tables, path, origin="built in", trusted=True)
        book.consumes += tables.get("consumes", {}).items()
        secret_options += tables.get("secret_options", {}).items()
    for path, trusted, tables in rule_sets:
        try:
            schema.validate(tables, path)
            _add_programs(book, tables, trusted)
            _add_rules(book, tables, path, origin=path, trusted=trusted)
        except UserError as error:
            book.problems.append(str(error))
            continue
        declared = tables.get("secret_options", {}).items()
        secret_options += [(name, options) for name, options in declared if trusted or name in book.programs]
    _add_secret_options(book.programs, secret_options)
    book.consumes += [(name, entry["consumes"]) for name, entry in book.programs.items() if "consumes" in entry]
    return book


def list_rules(settings: Settings) -> tuple[list[Table], list[str]]:
    """Return every rule, sorted by id, and what was wrong with the user's own."""
    book = load(settings.rule_sets)
    return [book.rules[rule_id] for rule_id in sorted(book.rules)], book.problems


def find_rule(rule_id: str, settings: Settings) -> Table:
    """Return the rule with this id, or raise a `UsageError` that suggests the nearest."""
    rules = load(settings.rule_sets).rules
    if rule_id not in rules:
        nearest = text.nearest(rule_id, sorted(rules))
        raise UsageError(tr("there is no rule '{rule}'; did you mean '{near}'?", rule=rule_id, near=nearest))
    return rules[rule_id]


def _add_programs(book: Rulebook, tables: Table, trusted: bool) -> None:
    """Add a file's programs. A file that is not trusted may only describe new ones, and proves nothing about them."""
    entries = tables.get("program", {})
    if trusted:
        for name, entry in entries.items():
            earlier = book.programs.get(name, {})
            options = f"{earlier.get('options', '')} {entry.get('options', '')}"
            book.programs[name] = {**earlier, **entry, "options": options}
        return
    taken = {alias for name, entry in book.programs.items() for alias in (name, *entry.get("also", ()))}
    for name, entry in entries.items():
        if name not in taken:
            kept = {key: value for key, value in entry.items() if key in _SAFE_WITHOUT_TRUST}
            book.programs[name] = {**kept, "unproven": True, "verbs": True}


def _add_rules(book: Rulebook, tables: Table, path: str, origin: str, trusted: bool) -> None:
    for rule in tables.get("rule", ()):
        if rule["id"] in book.rules:
            raise UserError(f"{path}: the rule id '{rule['id']}' is taken; `shellhook allow` makes an exception")
        book.rules[rule["id"]] = {**rule, "origin": origin, "additive": not trusted}


def _add_secret_options(programs: dict[str, Table], declared: list[tuple[str, str]]) -> None:
    main_names = {alias: name for name, entry in programs.items() for alias in entry.get("also", ())}
    for name, options in declared:
        main_name = name if name in programs else main_names.get(name, name)
        entry = programs.setdefault(main_name, {"verbs": True})
        entry["secret_options"] = f"{entry.get('secret_options', '')} {options}".strip()
