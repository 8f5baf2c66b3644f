"""Looks up programs and rules in their compiled form. Only what a line names is ever loaded."""

from __future__ import annotations

import os
from typing import Any

from shellhook.core import cache, installation
from shellhook.core.kinds import Program, Rule
from shellhook.core.model import Settings
from shellhook.effects import compiler

RULES_FOLDER = installation.CONFIG + "/rules"
_COMPILER = installation.PACKAGE + "/effects/compiler.py"
UNKNOWN_PROGRAM: Program = {"name": "", "options": {}, "verbs": True}
_catalogs: dict[tuple[str, ...], tuple[object, Catalog]] = {}


def built_in_files() -> list[str]:
    return [f"{RULES_FOLDER}/{name}" for name in sorted(os.listdir(RULES_FOLDER)) if name.endswith(".toml")]


class Catalog:
    def __init__(self, rule_sets: list[tuple[str, bool, dict[str, Any]]]) -> None:
        def build() -> dict[str, Any]:
            return compiler.compile_all(built_in_files(), rule_sets)

        own_files = [path for path, _, _ in rule_sets]
        name = "rules:" + " ".join(f"{path} {trusted}" for path, trusted, _ in rule_sets)
        self._table = cache.Table(name, [_COMPILER, *built_in_files(), *own_files], build)
        self.problems: list[str] = self._table.get("#problems") if rule_sets else []

    def program(self, name: str) -> Program | None:
        found = self._table.get("$" + name)
        if found is None:  # python3.12, mkfs.ext4, RM on a volume that ignores case, kubectl.exe, prisma@latest
            stem = name.lower().removesuffix(".exe").partition("@")[0]
            found = self._table.get("$" + stem.rstrip("0123456789.-")) or self._table.get(f"${stem.split('.')[0]}.*")
        program: Program | None = self._table.get("$" + found) if isinstance(found, str) else found
        return program

    def entry(self, name: str) -> Program:
        """As `program`, with an entry that says nothing for a name that no rule knows."""
        return self.program(name) or UNKNOWN_PROGRAM

    def consumes(self, name: str) -> str:
        """What the program takes without printing it, in the form that `docs/secrets.md` gives."""
        return self._table.get("<" + name) or ""

    def rule(self, rule_id: str) -> Rule:
        rule: Rule = self._table.get("@" + rule_id)
        return rule


def load(settings: Settings | None) -> Catalog:
    """The built-in rules count as code: a process reads them once. The user's own follow the settings' cache."""
    rule_sets = settings.rule_sets if settings else []
    key = tuple(path for path, _, _ in rule_sets) if rule_sets else ()
    entry = _catalogs.get(key)
    if entry is None or (rule_sets and entry[0] is not rule_sets):
        entry = _catalogs[key] = (rule_sets, Catalog(rule_sets))
    return entry[1]


def summary(program: str) -> str:
    """One phrase on what a built-in program is; may be empty."""
    return load(None).entry(program).get("summary", "")
