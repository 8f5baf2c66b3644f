"""Looks up programs and rules in their compiled form. Only what a line names is ever loaded."""

from shellhook.core import cache
from shellhook.core.model import Settings
from shellhook.core.rule_types import Program, Rule
from shellhook.effects.rules import compiler, rulebook
from shellhook.effects.rules.rulebook import RuleSet, built_in_files

UNKNOWN_PROGRAM: Program = {"name": "", "options": {}, "verbs": True}


class Catalog:
    """The built-in rules together with some rule sets."""

    def __init__(self, rule_sets: list[RuleSet]) -> None:
        self.rule_sets = rule_sets
        name = "rules:" + " ".join(f"{path} {trusted}" for path, trusted, _ in rule_sets)
        sources = [compiler.__file__, rulebook.__file__, *built_in_files(), *(path for path, _, _ in rule_sets)]
        self._table = cache.Table(name, sources, lambda: compiler.compile_all(rulebook.load(rule_sets)))
        self.problems: list[str] = self._table.get(compiler.PROBLEMS) if rule_sets else []

    def program(self, name: str) -> Program | None:
        """Return the entry for a program's name, or None if no rule knows it."""
        found = self._look_up(name)
        if found is None:  # python3.12, mkfs.ext4, RM on a volume that ignores case, kubectl.exe, prisma@latest
            stem = name.lower().removesuffix(".exe").partition("@")[0]
            found = self._look_up(stem.rstrip("0123456789.-")) or self._look_up(stem.partition(".")[0] + ".*")
        return found

    def _look_up(self, name: str) -> Program | None:
        found = self._table.get(compiler.PROGRAM + name)
        program: Program | None = self._table.get(compiler.PROGRAM + found) if isinstance(found, str) else found
        return program

    def entry(self, name: str) -> Program:
        """Return the entry for a program's name, or `UNKNOWN_PROGRAM`."""
        return self.program(name) or UNKNOWN_PROGRAM

    def consumes(self, name: str) -> str:
        """Return what the program takes without printing it, in the form that `docs/secrets.md` gives."""
        return self._table.get(compiler.CONSUMES + name) or ""

    def rule(self, rule_id: str) -> Rule:
        rule: Rule = self._table.get(compiler.RULE + rule_id)
        return rule


_catalogs: dict[tuple[str, ...], Catalog] = {}  # by the paths of their rule sets


def load(settings: Settings | None) -> Catalog:
    """Return the catalog for these settings, or with None that of the built-in rules alone.

    The built-in rules count as code, so a process reads them once. The user's own are read again whenever the settings
    have been.
    """
    rule_sets = settings.rule_sets if settings else []
    key = tuple(path for path, _, _ in rule_sets)
    found = _catalogs.get(key)
    if found is None or (rule_sets and found.rule_sets is not rule_sets):
        found = _catalogs[key] = Catalog(rule_sets)
    return found
