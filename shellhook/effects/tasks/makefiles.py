"""Reads a makefile into rules, and walks the recipes that the goals would run."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell import options
from shellhook.effects.tasks.make_variables import MakeVariables, find_outside_brackets, match_stem, split_arguments
from shellhook.syntax import marks

_CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")
_RECIPE_PREFIXES = "@-+ \t"


@dataclass
class _Rule:
    prerequisites: list[str] = field(default_factory=list)
    recipe: list[tuple[str, str]] = field(default_factory=list)  # each line, and its origin
    variables: list[tuple[str, str]] = field(default_factory=list)  # those that are set for this target only


class _Conditionals:
    """The conditionals that are open at a line of a makefile."""

    def __init__(self) -> None:
        # For each, whether the condition of each branch so far holds. None means that this is not known.
        self.open: list[list[bool | None]] = []

    @property
    def skip_line(self) -> bool:
        return any(branches[-1] is False or True in branches[:-1] for branches in self.open)

    @property
    def are_known(self) -> bool:
        return all(None not in branches for branches in self.open)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line, joined with those that continue it, after its number."""
    held: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        held.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield number - len(held) + 1, " ".join(held)
            held = []


def _parse_assignment(line: str) -> tuple[str, str, str] | None:
    """Return the name, the operator and the value, or None if the line is no assignment."""
    equals = find_outside_brackets(line, "=")
    name = line[:equals].rstrip(":?+!")
    if equals < 0 or find_outside_brackets(name, ":") >= 0 or not name.strip():
        return None
    return name.split()[-1], line[len(name) : equals + 1], line[equals + 1 :].strip()


def _first_word(line: str) -> tuple[str, str]:
    """Split a line into its first word and the rest."""
    first, rest, *_ = [*line.split(None, 1), "", ""]
    return first, rest


class Makefile:
    """The rules of one run of make. `settings` are the `NAME=value` words of its command line."""

    def __init__(self, run: Invocation, settings: list[str]) -> None:
        self.run = run
        self.variables = MakeVariables(run)
        self.rules: dict[str, _Rule] = {}
        self._first_goal = ""
        self._exported: list[str] = []
        self._files: list[str] = []
        self._made: dict[str, bool] = {}  # each target visited -> whether it is made anew
        self._phony: set[str] = set()
        self._patterns: list[str] = []
        for name, operator, value in filter(None, map(_parse_assignment, settings)):
            self.variables.assign(name, operator, value)
            self.variables.overridden.add(name)
            self._exported.append(name)

    def read(self, source: sources.Source) -> None:
        """Take in the variables and rules of one makefile, and of those that it includes."""
        self._files.append(source.path)
        self.variables.values["MAKEFILE_LIST"] = " ".join(self._files)
        current: list[_Rule] = []  # the rules that a line of recipe would belong to
        conditionals = _Conditionals()
        lines = _logical_lines(source.text)
        for number, line in lines:
            self.run.origin = source.line(number)
            is_skipped = conditionals.skip_line
            if line.startswith("\t") and current:
                if not is_skipped:
                    for rule in current:
                        rule.recipe.append((line, self.run.origin))
                continue
            line = line.partition("#")[0].strip()
            keyword, rest = _first_word(line)
            if keyword in _CONDITIONS:
                conditionals.open.append([False if is_skipped else self._holds(line)])
            elif keyword == "else" and conditionals.open:
                conditionals.open[-1].append(self._holds(rest) if rest else True)
            elif keyword == "endif":
                del conditionals.open[-1:]
            elif keyword == "define":
                body = "\n".join(takewhile(lambda text: text != "endef", (text.strip() for _, text in lines)))
                if not is_skipped:
                    self.variables.assign(rest.rstrip(":?+= "), "=", body)
            elif line and not is_skipped:
                current = self._read_statement(line, is_sure=conditionals.are_known)

    def _holds(self, condition: str) -> bool | None:
        """Evaluate a line such as `ifeq (a,b)`. Returns None if that cannot be done."""
        keyword, rest = _first_word(condition)
        if keyword.endswith("def"):
            sides = [self.variables.expand(f"$({rest})"), ""]
        else:
            written = split_arguments(rest[1:-1]) if rest.startswith("(") else rest.split()
            sides = [self.variables.expand(side).strip(" \t'\"") for side in written]
        if len(sides) != 2 or not marks.is_known("".join(sides)):
            return None
        return (sides[0] == sides[1]) == (keyword in ("ifeq", "ifndef"))

    def _read_statement(self, line: str, is_sure: bool) -> list[_Rule]:
        """Take in a line, and return the rules that a recipe below it would belong to."""
        expand = self.variables.expand
        keyword, rest = _first_word(line)
        if assigned := _parse_assignment(line):
            name, operator, value = assigned
            self.variables.assign(expand(name), operator, value if is_sure else self.variables.unknown(f"$({name})"))
            if keyword == "export":
                self._exported.append(name)
        elif keyword in ("include", "-include", "sinclude"):
            for word in expand(rest).split():
                self._include(word)
        elif keyword == "export":
            self._exported += rest.split()
        elif (colon := find_outside_brackets(line, ":")) > 0:
            return self._read_rule(expand(line[:colon]).split(), line[colon:].lstrip(":"))
        else:
            expand(line)  # for what `$(shell …)` and `$(eval …)` do
        return []

    def _include(self, word: str) -> None:
        source = sources.read(self.run, word) if marks.is_plain(word) else None
        if source is None:
            self.variables.are_all_known = False
        elif source.path not in self._files:
            self.read(source)

    def _read_rule(self, targets: list[str], rest: str) -> list[_Rule]:
        rules = [self.rules.setdefault(target, _Rule()) for target in targets]
        needs, semicolon, command = rest.partition(";")
        if assigned := _parse_assignment(needs):
            for rule in rules:
                rule.variables.append((assigned[0], assigned[2]))
            return []
        if not self._first_goal:
            self._first_goal = next((each for each in targets if not each.startswith(".") and "%" not in each), "")
        prerequisites = self.variables.expand(needs).replace("|", " ").split()
        self.run.walker.work_left -= len(rules) * len(prerequisites)
        for rule in rules:
            rule.prerequisites += prerequisites
            if semicolon:
                rule.recipe.append((command, self.run.origin))
        return rules

    def make(self, goals: list[str]) -> None:
        """Walk the recipes that these goals would run, or the default goal's if there are none."""
        self._phony = set(self.rules.get(".PHONY", _Rule()).prerequisites)
        self._patterns = [name for name, rule in self.rules.items() if "%" in name and rule.recipe]
        default = self.variables.values.get(".DEFAULT_GOAL")
        for goal in goals or [self.variables.expand(default) if default else self._first_goal]:
            self._make(goal, {})

    def _make(self, target: str, inherited: dict[str, str], by_pattern: bool = True) -> bool:
        """Walk what making the target runs, and return whether it is made anew."""
        if target in self._made:
            return self._made[target]
        self._made[target] = False
        rule = self.rules.get(target, _Rule())
        recipe = rule.recipe
        needs = rule.prerequisites
        matched = ""
        if by_pattern and not recipe and target not in self._phony:
            for pattern in self._patterns:
                matched = match_stem(pattern, target) or ""
                if matched and (pattern != "%" or not inherited):  # a bare `%` is taken to be meant for goals only
                    recipe = self.rules[pattern].recipe
                    needs = [*(each.replace("%", matched) for each in self.rules[pattern].prerequisites), *needs]
                    break
        self.run.walker.work_left -= len(self._patterns) + len(needs)
        own = {name: value for name, value in rule.variables if name not in self.variables.overridden}
        local = inherited | {name: self.variables.expand(value, inherited) for name, value in own.items()}
        local |= {"@": target, "@D": os.path.dirname(target) or ".", "*": matched}
        local |= {"<": "".join(needs[:1]), "^": " ".join(needs)}
        remade = [self._make(each, local, by_pattern=not matched) for each in needs]
        if any(remade) or self._is_stale(target, needs):
            self._made[target] = True
            self._walk_recipe(recipe, local)
        return self._made[target]

    def _is_stale(self, target: str, needs: list[str]) -> bool:
        if target in self._phony or "-B" in self.run.flags:
            return target in self.rules or target in self._phony
        try:
            times = [os.stat(self.run.absolute(name)).st_mtime for name in (target, *needs)]
        except (OSError, ValueError):
            return True
        return max(times) > times[0]

    def _walk_recipe(self, recipe: list[tuple[str, str]], local: dict[str, str]) -> None:
        commands = []
        for line, origin in recipe:
            self.run.origin = origin
            for expanded in self.variables.expand(line, local).split("\n"):
                self._echo(expanded)
                commands.append((expanded.lstrip(_RECIPE_PREFIXES), origin))
        if "-n" in self.run.flags:
            return
        if ".ONESHELL" in self.rules and commands:
            commands = [("\n".join(code for code, _ in commands), commands[0][1])]
        for code, origin in commands:
            scope = sources.scope_in(self.run, origin)
            options.follow(scope, self._shell_options())
            if "$" in code:
                for name in self._exported:
                    scope.give(name, self.variables.expand(f"$({name})", local))
            self.run.script(code, scope)

    def _shell_options(self) -> list[str]:
        """Return the options that the makefile gives its shell, such as `-x`."""
        if " " not in self.variables.values["SHELL"] and ".SHELLFLAGS" not in self.variables.values:
            return []
        words = self.variables.expand("$(SHELL) $(.SHELLFLAGS)").split()
        return [word for word in words if "/" not in word and not word.endswith("sh")]

    def _echo(self, line: str) -> None:
        """Note that make prints a line of a recipe before it runs it, unless it is told not to."""
        run = self.run
        code = line.lstrip(_RECIPE_PREFIXES)
        is_silent = (
            "@" in line.removesuffix(code)
            or "-s" in run.flags
            or ".SILENT" in self.rules
            or "--silent" in self.variables.values.get("MAKEFLAGS", "")
        )
        if "-n" in run.flags or not is_silent:
            run.walker.echo(run, [code], run.output_to)
