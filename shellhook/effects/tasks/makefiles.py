"""Reads a makefile into rules, and walks the recipes that the goals would run."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook.effects import options, sources
from shellhook.effects.invocation import Invocation
from shellhook.effects.tasks.make_text import Variables, outside_references, split_arguments, stem
from shellhook.syntax import marks

_CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")


class _Rule:
    def __init__(self) -> None:
        self.prerequisites: list[str] = []
        self.recipe: list[tuple[str, str]] = []  # each line, and its origin
        self.variables: list[tuple[str, str]] = []


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with those that continue it, and its number."""
    held: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        held.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield number - len(held) + 1, " ".join(held)
            held = []


def _assignment(line: str) -> tuple[str, str, str] | None:
    """The name, the operator and the value."""
    equals = outside_references(line, "=")
    name = line[:equals].rstrip(":?+!")
    if equals < 0 or outside_references(name, ":") >= 0 or not name.strip():
        return None
    return name.split()[-1], line[len(name) : equals + 1], line[equals + 1 :].strip()


class Makefile:
    def __init__(self, run: Invocation, settings: list[str]) -> None:
        """`settings` are the `NAME=value` words of the command line."""
        self.run = run
        self.variables = Variables(run)
        self.rules: dict[str, _Rule] = {}
        self._first_goal = ""
        self._exported: list[str] = []
        self._files: list[str] = []
        self._made: dict[str, bool] = {}
        for name, operator, value in filter(None, map(_assignment, settings)):
            self.variables.assign(name, operator, value)
            self.variables.fixed.add(name)
            self._exported.append(name)

    def read(self, source: sources.Source) -> None:
        self._files.append(source.path)
        self.variables.values["MAKEFILE_LIST"] = " ".join(self._files)
        current: list[_Rule] = []
        branches: list[list[bool | None]] = []  # of each open condition: whether each holds, None if unknown
        lines = _lines(source.text)
        for number, line in lines:
            self.run.origin = source.line(number)
            is_skipped = any(each[-1] is False or True in each[:-1] for each in branches)
            if line.startswith("\t") and current:
                for rule in () if is_skipped else current:
                    rule.recipe.append((line, self.run.origin))
                continue
            line = line.partition("#")[0].strip()
            keyword, rest = [*line.split(None, 1), "", ""][:2]
            if keyword in _CONDITIONS:
                branches.append([not is_skipped and self._holds(line)])
            elif keyword == "else" and branches:
                branches[-1].append(self._holds(rest) if rest else True)
            elif keyword == "endif":
                del branches[-1:]
            elif keyword == "define":
                body = "\n".join(iter(lambda: next(lines, (0, "endef"))[1].strip(), "endef"))
                if not is_skipped:
                    self.variables.assign(rest.rstrip(":?+= "), "=", body)
            elif line and not is_skipped:
                current = self._statement(keyword, rest, line, is_sure=all(None not in each for each in branches))

    def _holds(self, condition: str) -> bool | None:
        keyword, rest = [*condition.split(None, 1), ""][:2]
        if keyword.endswith("def"):
            sides = [self.variables.expand(f"$({rest})"), ""]
        else:
            written = split_arguments(rest[1:-1]) if rest.startswith("(") else rest.split()
            sides = [self.variables.expand(side).strip(" \t'\"") for side in written]
        if len(sides) != 2 or not marks.is_known("".join(sides)):
            return None
        return (sides[0] == sides[1]) == (keyword in ("ifeq", "ifndef"))

    def _statement(self, keyword: str, rest: str, line: str, is_sure: bool) -> list[_Rule]:
        """Take in a line, and give the rules that a recipe below it belongs to."""
        expand = self.variables.expand
        if assigned := _assignment(line):
            name, operator, value = assigned
            self.variables.assign(expand(name), operator, value if is_sure else self.variables.unknown(f"$({name})"))
            self._exported += [name] * (keyword == "export")
        elif keyword in ("include", "-include", "sinclude"):
            for word in expand(rest).split():
                self._include(word)
        elif keyword == "export":
            self._exported += rest.split()
        elif (colon := outside_references(line, ":")) > 0:
            return self._rule(expand(line[:colon]).split(), line[colon:].lstrip(":"))
        else:
            expand(line)  # for what `$(shell …)` and `$(eval …)` do
        return []

    def _include(self, word: str) -> None:
        source = sources.read(self.run, word) if marks.is_plain(word) else None
        if source is None:
            self.variables.are_all_known = False
        elif source.path not in self._files:
            self.read(source)

    def _rule(self, targets: list[str], rest: str) -> list[_Rule]:
        rules = [self.rules.setdefault(target, _Rule()) for target in targets]
        needs, semicolon, command = rest.partition(";")
        if assigned := _assignment(needs):
            for rule in rules:
                rule.variables.append((assigned[0], assigned[2]))
            return []
        self._first_goal = self._first_goal or next((t for t in targets if t[0] != "." and "%" not in t), "")
        prerequisites = self.variables.expand(needs).replace("|", " ").split()
        self.run.walker.work_left -= len(rules) * len(prerequisites)
        for rule in rules:
            rule.prerequisites += prerequisites
            rule.recipe += [(command, self.run.origin)] if semicolon else []
        return rules

    def make(self, goals: list[str]) -> None:
        self._phony = set(self.rules.get(".PHONY", _Rule()).prerequisites)
        self._patterns = [name for name, rule in self.rules.items() if "%" in name and rule.recipe]
        default = self.variables.values.get(".DEFAULT_GOAL")
        for goal in goals or [self.variables.expand(default) if default else self._first_goal]:
            self._make(goal, {})

    def _make(self, target: str, inherited: dict[str, str], by_pattern: bool = True) -> bool:
        """Walk what making the target runs, and say whether it is made anew."""
        if target in self._made:
            return self._made[target]
        self._made[target] = False
        rule = self.rules.get(target, _Rule())
        recipe, needs, matched = rule.recipe, rule.prerequisites, ""
        for pattern in self._patterns if by_pattern and not recipe and target not in self._phony else ():
            if (matched := stem(pattern, target) or "") and (pattern != "%" or not inherited):
                recipe = self.rules[pattern].recipe
                needs = [*(each.replace("%", matched) for each in self.rules[pattern].prerequisites), *needs]
                break
        self.run.walker.work_left -= len(self._patterns) + len(needs)
        own = {name: value for name, value in rule.variables if name not in self.variables.fixed}
        local = inherited | {name: self.variables.expand(value, inherited) for name, value in own.items()}
        local |= {"@": target, "@D": os.path.dirname(target) or ".", "*": matched}
        local |= {"<": "".join(needs[:1]), "^": " ".join(needs)}
        remade = [self._make(each, local, by_pattern=not matched) for each in needs]
        if any(remade) or self._is_stale(target, needs):
            self._made[target] = True
            self._walk(recipe, local)
        return self._made[target]

    def _is_stale(self, target: str, needs: list[str]) -> bool:
        if target in self._phony or "-B" in self.run.flags:
            return target in self.rules or target in self._phony
        try:
            times = [os.stat(self.run.absolute(name)).st_mtime for name in (target, *needs)]
        except (OSError, ValueError):
            return True
        return max(times) > times[0]

    def _has_own_shell(self) -> bool:
        return " " in self.variables.values["SHELL"] or ".SHELLFLAGS" in self.variables.values

    def _echo(self, line: str) -> None:
        """make prints each line of a recipe before it runs it."""
        run, code = self.run, line.lstrip("@-+ \t")
        is_silent = "@" in line[: len(line) - len(code)] or "-s" in run.flags or ".SILENT" in self.rules
        if "-n" in run.flags or not (is_silent or "--silent" in self.variables.values.get("MAKEFLAGS", "")):
            run.walker.echo(run, [code], run.output_to)

    def _walk(self, recipe: list[tuple[str, str]], local: dict[str, str]) -> None:
        commands = []
        for line, self.run.origin in recipe:
            expanded = self.variables.expand(line, local).split("\n")
            for each in expanded:
                self._echo(each)
            commands += [(each.lstrip("@-+ \t"), self.run.origin) for each in expanded]
        if ".ONESHELL" in self.rules and commands:
            commands = [("\n".join(code for code, _ in commands), commands[0][1])]
        for code, origin in commands if "-n" not in self.run.flags else ():
            scope = sources.scope_in(self.run, origin)
            shell = self.variables.expand("$(SHELL) $(.SHELLFLAGS)") if self._has_own_shell() else ""
            options.follow(scope, [word for word in shell.split() if "/" not in word and not word.endswith("sh")])
            for name in self._exported if "$" in code else ():
                value = self.variables.expand(f"$({name})", local)
                scope.give(name, value)
            self.run.script(code, scope)
