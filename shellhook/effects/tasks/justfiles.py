"""Reads a justfile, and walks the recipes that a call would run."""

import os
import re
from typing import NamedTuple

from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell.state import IOChannel, Scope, Stream
from shellhook.syntax import marks

_STRING = r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|`[^`]*+`"""
_TERM = rf"{_STRING}|\([^()]*+\)|[\w-]++"
_PARAMETER = rf"([+*]?)(\$?)([\w-]++)(?:=({_TERM}))?"
_HEADER = rf"@?([\w-]++)((?:\s++{_PARAMETER})*+)\s*+:(?!=)(?P<needs>.*)"
_SETTING = r"(?:(alias|set|export)\s++)?([\w-]++)\s*+:=\s*+(.*)"
_IMPORT = rf"import\??\s++({_STRING})"
_PIECE = rf"{_STRING}|#.*|[\w-]++(?:\([^()]*+\))?|\S"
_ENVIRONMENT = rf"env\w*+\(\s*+['\"](\w++)['\"]\s*+(?:,\s*+({_STRING}))?\s*+\)"
_SHELLS = ("sh", "bash", "zsh", "dash")


class _Parameter(NamedTuple):
    repeats: str  # `+` or `*` if it takes all the remaining words
    exported: str  # `$` if it is also set in the environment
    name: str
    default: str


class _Recipe:
    def __init__(self, header: re.Match[str], source: sources.Source, attributes: str) -> None:
        self.parameters = [_Parameter(*groups) for groups in re.findall(_PARAMETER, header[2])]
        self.needs = [each.strip("()") for each in re.findall(_TERM, header["needs"].partition("#")[0])]
        self.is_quiet = header[0].startswith("@")
        self.source = source
        self.attributes = attributes  # the lines in square brackets above it
        self.body: list[tuple[int, str]] = []  # each line that is not blank, after its number

    @property
    def is_script(self) -> bool:
        """Return whether the body is one script with a shebang, and not a command on each line."""
        return bool(self.body) and self.body[0][1].lstrip().startswith("#!")


class Justfile:
    """The recipes of one run of just. `given` holds the variables that its command line sets."""

    def __init__(self, run: Invocation, source: sources.Source, given: dict[str, str]) -> None:
        self._run = run
        self._folder = os.path.dirname(source.path)
        self._recipes: dict[str, _Recipe] = {}
        # These four hold what stands after `:=`, not yet evaluated.
        self._aliases: dict[str, str] = {}
        self._settings: dict[str, str] = {}
        self._exports: dict[str, str] = {}
        self._variables: dict[str, str] = {}
        self._values = dict(given)
        self._files: set[str] = set()
        self._done: set[tuple[str, ...]] = set()
        self._read(source)

    def call(self, words: list[str]) -> None:
        """Walk the recipes that the words name. Each takes as many of the next words as it has parameters."""
        marked = [name for name, recipe in self._recipes.items() if "[default]" in recipe.attributes]
        words = words or marked[:1] or list(self._recipes)[:1]
        while words:
            name = self._aliases.get(words[0], words[0])
            if name not in self._recipes:
                return
            parameters = self._recipes[name].parameters
            count = len(words) if any(parameter.repeats for parameter in parameters) else len(parameters)
            self._walk_recipe(name, words[1 : count + 1])
            words = words[count + 1 :]

    def _read(self, source: sources.Source) -> None:
        self._files.add(source.path)
        tables = {"alias": self._aliases, "set": self._settings, "export": self._exports}
        recipe = None
        attributes = ""
        for number, line in enumerate(source.text.split("\n"), 1):
            if not line or line.startswith((" ", "\t")):
                if recipe and line.strip():
                    recipe.body.append((number, line))
            elif line.startswith("["):
                attributes += line
            elif setting := re.match(_SETTING, line):
                keyword, name, expression = setting.groups()
                tables.get(keyword, self._variables)[name] = expression.strip()
                recipe = None
            elif imported := re.match(_IMPORT, line):
                other = sources.read(self._run, os.path.join(os.path.dirname(source.path), imported[1][1:-1]))
                if other and other.path not in self._files:
                    self._read(other)
            elif header := re.match(_HEADER, line):
                recipe = _Recipe(header, source, attributes)
                attributes = ""
                self._recipes.setdefault(header[1], recipe)

    def _evaluate(self, expression: str, local: dict[str, str]) -> str:
        """Evaluate terms that are joined by `+` and `/`. Any other expression gives an unknown value."""
        pieces = [piece for piece in re.findall(_PIECE, expression) if piece[0] != "#" and piece not in "()"]
        if not set(pieces[1::2]) <= {"+", "/"}:
            return self._unknown(expression)
        values = [piece.strip("+") if at % 2 else self._evaluate_term(piece, local) for at, piece in enumerate(pieces)]
        return self._run.walker.charged("".join(values))

    def _evaluate_term(self, term: str, local: dict[str, str]) -> str:
        """Evaluate a string, a command in backticks, a function call or a variable."""
        run = self._run
        if term.startswith(("'", '"')):
            return term[1:-1]
        if term.startswith("`"):
            scope = sources.scope_in(run)
            scope.output_to = IOChannel()
            return (run.script(term[1:-1], scope).text or self._unknown(term)).strip()
        if lookup := re.fullmatch(_ENVIRONMENT, term):
            name, default = lookup.groups()
            if value := run.walker.assigned.get(name) or run.walker.request.env.get(name):
                return marks.without_marks(value)
            return default[1:-1] if default else self._unknown(term)
        if term in local:
            return local[term]
        if term not in self._values:
            self._values[term] = self._unknown(term)  # which it stays if it refers to itself
            if expression := self._variables.get(term) or self._exports.get(term):
                self._values[term] = self._evaluate(expression, {})
        folders = {"justfile_dir()": self._folder, "invocation_dir()": run.cwd, "home_dir()": run.walker.home}
        return folders.get(term.replace("directory(", "dir("), self._values[term])

    def _unknown(self, source: str) -> str:
        return self._run.expander().unknown(source)

    def _walk_recipe(self, name: str, arguments: list[str]) -> None:
        """Walk the recipes that one depends on, and then its own commands."""
        recipe = self._recipes.get(name)
        if recipe is None or (name, *arguments) in self._done:
            return
        self._done.add((name, *arguments))
        local: dict[str, str] = {}
        for position, parameter in enumerate(recipe.parameters):
            given = arguments[position:] if parameter.repeats else arguments[position : position + 1]
            local[parameter.name] = " ".join(given) if given else self._evaluate(parameter.default, local)
        for need in recipe.needs:
            other, *terms = re.findall(_PIECE, need) or [""]
            self._walk_recipe(other, [self._evaluate_term(term, local) for term in terms])
        for origin, lines in self._commands(recipe, local):
            scope = self._scope_for(recipe, local, origin)
            interpreter = _interpreter(lines[0]) if recipe.is_script else "sh"
            if interpreter in _SHELLS:
                self._run.script("\n".join(lines), scope)
            else:
                self._run.command([interpreter], scope, Stream("\n".join(lines)))

    def _commands(self, recipe: _Recipe, local: dict[str, str]) -> list[tuple[str, list[str]]]:
        """Return the origin and the expanded lines of each command in a recipe, and note the lines that just echoes."""
        if not recipe.body:
            return []
        run = self._run
        first_line = recipe.body[0][1]
        indent = len(first_line) - len(first_line.lstrip())
        may_echo = not (recipe.is_script or "--quiet" in run.flags or "quiet" in self._settings)
        commands: list[tuple[str, list[str]]] = []
        lines: list[str] = []  # of the last command
        is_quiet = False
        for number, written in recipe.body:
            run.origin = recipe.source.line(number)
            line = re.sub(r"\{\{([^{}]*+)\}\}", lambda found: self._evaluate(found[1], local), written[indent:])
            if lines and (recipe.is_script or lines[-1].endswith("\\")):
                lines.append(line)
            else:
                lines = [line.lstrip("@-")]
                commands.append((run.origin, lines))
                is_quiet = recipe.is_quiet != ("@" in line[:2])  # in a quiet recipe, `@` means the opposite
            if may_echo and not is_quiet:
                run.walker.echo(run, [line], run.errors_to)
        return commands

    def _scope_for(self, recipe: _Recipe, local: dict[str, str], origin: str) -> Scope:
        """Return a scope with the working folder and the variables that a recipe's command starts with."""
        run = self._run
        scope = sources.scope_in(run, origin)
        if "no-cd" not in recipe.attributes:
            own = re.search(rf"working-directory\W({_STRING})", recipe.attributes)
            folder = self._evaluate(own[1] if own else self._settings.get("working-directory", ""), {})
            scope.cwd = run.absolute(os.path.join(run.flag("-d") or self._folder, folder))
        for name in (*self._exports, *(parameter.name for parameter in recipe.parameters if parameter.exported)):
            scope.give(name, self._evaluate_term(name, local))
        return scope


def _interpreter(shebang: str) -> str:
    words = (os.path.basename(word) for word in shebang[2:].split() if not word.startswith("-"))
    return next((word for word in words if word != "env"), "sh")
