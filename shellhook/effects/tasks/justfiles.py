"""Reads a justfile, and walks the recipes that a call would run."""

from __future__ import annotations

import os
import re

from shellhook.effects import sources
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Channel, Stream
from shellhook.syntax import marks

_STRING = r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|`[^`]*+`"""
_TERM = rf"{_STRING}|\([^()]*+\)|[\w-]++"
_PARAMETER = rf"([+*]?)(\$?)([\w-]++)(?:=({_TERM}))?"
_HEADER = re.compile(rf"@?([\w-]++)((?:\s++{_PARAMETER})*+)\s*+:(?!=)(?P<needs>.*)")
_SETTING = re.compile(r"(?:(alias|set|export)\s++)?([\w-]++)\s*+:=\s*+(.*)")
_IMPORT = re.compile(rf"import\??\s++({_STRING})")
_PIECE = re.compile(rf"{_STRING}|#.*|[\w-]++(?:\([^()]*+\))?|\S")
_ENVIRONMENT = re.compile(rf"env\w*+\(\s*+['\"](\w++)['\"]\s*+(?:,\s*+({_STRING}))?\s*+\)")
_SHELLS = ("sh", "bash", "zsh", "dash")


class _Recipe:
    def __init__(self, header: re.Match[str], source: sources.Source, attributes: str) -> None:
        self.parameters: list[tuple[str, str, str, str]] = re.findall(_PARAMETER, header[2])
        self.needs = [each.strip("()") for each in re.findall(_TERM, header["needs"].partition("#")[0])]
        self.is_quiet = header[0].startswith("@")
        self.source = source
        self.attributes = attributes
        self.body: list[tuple[int, str]] = []


class Justfile:
    def __init__(self, run: Invocation, source: sources.Source, given: dict[str, str]) -> None:
        """`given` holds the variables that the command line sets."""
        self.run = run
        self.folder = os.path.dirname(source.path)
        self.recipes: dict[str, _Recipe] = {}
        self.written: dict[str, dict[str, str]] = {"alias": {}, "set": {}, "export": {}, "": {}}
        self.values = dict(given)
        self._files: set[str] = set()
        self._done: set[tuple[str, ...]] = set()
        self._read(source)

    def _read(self, source: sources.Source) -> None:
        self._files.add(source.path)
        recipe, attributes = None, ""
        for number, line in enumerate(source.text.split("\n"), 1):
            if line[:1] in ("", " ", "\t"):
                if recipe:
                    recipe.body.append((number, line))
            elif line[0] == "[":
                attributes += line
            elif setting := _SETTING.match(line):
                self.written[setting[1] or ""][setting[2]], recipe = setting[3].strip(), None
            elif imported := _IMPORT.match(line):
                other = sources.read(self.run, os.path.join(os.path.dirname(source.path), imported[1][1:-1]))
                if other and other.path not in self._files:
                    self._read(other)
            elif header := _HEADER.match(line):
                recipe, attributes = _Recipe(header, source, attributes), ""
                self.recipes.setdefault(header[1], recipe)

    def _value(self, expression: str, local: dict[str, str]) -> str:
        """Strings and variables, joined by `+` and `/`."""
        pieces = [piece for piece in _PIECE.findall(expression) if piece[0] != "#" and piece not in "()"]
        if not set(pieces[1::2]) <= {"+", "/"}:
            return self.run.expander().unknown(expression)
        values = [piece.strip("+") if at % 2 else self._term(piece, local) for at, piece in enumerate(pieces)]
        return self.run.walker.charged("".join(values))

    def _term(self, term: str, local: dict[str, str]) -> str:
        run, unknown = self.run, self.run.expander().unknown
        if term[0] in "'\"":
            return term[1:-1]
        if term[0] == "`":
            scope = sources.scope_in(run)
            scope.output_to = Channel()
            return (run.script(term[1:-1], scope).text or unknown(term)).strip()
        if found := _ENVIRONMENT.fullmatch(term):
            value = run.walker.assigned.get(found[1]) or run.walker.request.env.get(found[1])
            return marks.without_marks(value) if value else found[2][1:-1] if found[2] else unknown(term)
        if term not in local and term not in self.values:
            self.values[term] = unknown(term)  # and so it stays, if it refers to itself
            if expression := self.written[""].get(term) or self.written["export"].get(term):
                self.values[term] = self._value(expression, {})
        folders = {"justfile_dir()": self.folder, "invocation_dir()": run.cwd, "home_dir()": run.walker.home}
        return local[term] if term in local else folders.get(term.replace("directory(", "dir("), self.values[term])

    def call(self, words: list[str]) -> None:
        """Each recipe takes as many words as it has parameters, and the next word names another."""
        marked = [name for name, recipe in self.recipes.items() if "[default]" in recipe.attributes]
        words = words or marked[:1] or list(self.recipes)[:1]
        while words and (recipe := self.recipes.get(name := self.written["alias"].get(words[0], words[0]))):
            count = len(words) if any(many for many, *_ in recipe.parameters) else len(recipe.parameters)
            self._run(name, words[1 : count + 1])
            words = words[count + 1 :]

    def _run(self, name: str, arguments: list[str]) -> None:
        recipe = self.recipes.get(name)
        if recipe is None or (name, *arguments) in self._done:
            return
        self._done.add((name, *arguments))
        local: dict[str, str] = {}
        for position, (many, _, parameter, default) in enumerate(recipe.parameters):
            given = arguments[position : None if many else position + 1]
            local[parameter] = " ".join(given) if given else self._value(default, local)
        for need in recipe.needs:
            other, *terms = _PIECE.findall(need) or [""]
            self._run(other, [self._term(term, local) for term in terms])
        self._walk(recipe, local)

    def _walk(self, recipe: _Recipe, local: dict[str, str]) -> None:
        body = [(number, line) for number, line in recipe.body if line.strip()]
        indent = len(body[0][1]) - len(body[0][1].lstrip()) if body else 0
        is_script = bool(body) and body[0][1].lstrip().startswith("#!")
        commands: list[list[str]] = []  # the origin, then the lines
        is_quiet = False
        for number, line in body:
            self.run.origin = recipe.source.line(number)
            line = re.sub(r"\{\{([^{}]*+)\}\}", lambda found: self._value(found[1], local), line[indent:])
            if commands and (is_script or commands[-1][-1].endswith("\\")):
                commands[-1].append(line)
            else:
                commands.append([self.run.origin, line.lstrip("@-")])
                is_quiet = recipe.is_quiet != ("@" in line[:2])
            if not (is_script or is_quiet or "--quiet" in self.run.flags or "quiet" in self.written["set"]):
                self.run.walker.echo(self.run, [line], self.run.errors_to)
        for origin, *lines in commands:
            scope = sources.scope_in(self.run, origin)
            if "no-cd" not in recipe.attributes:
                inside = re.search(rf"working-directory\W({_STRING})", recipe.attributes)
                folder = self._value(inside[1] if inside else self.written["set"].get("working-directory", ""), {})
                scope.cwd = self.run.absolute(os.path.join(self.run.flag("-d") or self.folder, folder))
            for name in (*self.written["export"], *(name for _, dollar, name, _ in recipe.parameters if dollar)):
                scope.give(name, self._term(name, local))
            words = [os.path.basename(word) for word in lines[0][2:].split() if word[0] != "-"] if is_script else []
            interpreter = next((word for word in words if word != "env"), "sh")
            if interpreter in _SHELLS:
                self.run.script("\n".join(lines), scope)
            else:
                self.run.command([interpreter], scope, Stream("\n".join(lines)))
