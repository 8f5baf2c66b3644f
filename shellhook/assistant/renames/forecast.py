"""Follows a line of loops, tests and moves without running it. Whatever is not known makes the line unforeseeable.

The gate's walk cannot do this job: it takes every branch and never matches a glob, whereas a preview needs the one path
that the shell will take, on a disk that the earlier moves have changed. The two share the expansion of words.
"""

import os
import re
import time
from collections.abc import Callable, Mapping

from shellhook.assistant.renames.disk import PlannedDisk
from shellhook.assistant.renames.filters import FILTERS, Dialect, Unforeseeable, compile_script, number
from shellhook.effects.rules import catalog
from shellhook.effects.rules.arguments import Arguments
from shellhook.syntax import marks, parse
from shellhook.syntax.expansion import Expansion
from shellhook.syntax.nodes import (
    Arithmetic,
    Choice,
    ForEach,
    Group,
    Node,
    Parameter,
    Pipeline,
    Sequence,
    Simple,
    Substitution,
    Test,
    Word,
)

_SECONDS = 3.0
_HARMLESS = frozenset({":", "true", "ls", "pwd", "rmdir", "chmod", "chown"})
_COUNTING = re.compile(
    r"\s*\$?(?P<name>[A-Za-z_]\w*)\s*(?:(?P<step>\+\+)|(?P<sign>[+-])(?P<keeps>=?)\s*(?P<amount>\d+))?\s*"
)
_LONGEST_VALUE = 1024


class _Words(Expansion):
    """Expands words as the gate does, but with real values: where the gate would note an unknown, this gives up."""

    def __init__(self, variables: Mapping[str, str], shell: str, output_of: Callable[[Node], str]) -> None:
        self.variables = dict(variables)
        super().__init__(shell)
        self._capture_output = output_of

    def folder(self, name: str) -> str:
        return os.path.expanduser("~" + name)

    def output(self, part: Substitution) -> str:
        if part.kind != "$(":
            raise Unforeseeable
        return self._capture_output(part.body).rstrip("\n")

    def unknown_pattern(self, source: str, widest: str | None) -> str:
        raise Unforeseeable

    def arithmetic(self, part: Arithmetic) -> str:
        if not part.source.startswith("$(("):
            raise Unforeseeable
        return str(self.count(part.source[3:-2]))

    def count(self, expression: str) -> int:
        """Evaluate the arithmetic of a counter: `n`, `n + 1`, `n += 1`, `n++` or `++n`."""
        expression = re.sub(r"^\s*\+\+(\w+)", r"\1 += 1", expression)
        found = _COUNTING.fullmatch(expression)
        if found is None:
            raise Unforeseeable
        before = number(self.variables.get(found["name"]) or "0")
        amount = 1 if found["step"] else number(found["amount"] or "0")
        after = before - amount if found["sign"] == "-" else before + amount
        if found["step"] or found["keeps"]:
            self.variables[found["name"]] = str(after)
        return before if found["step"] else after

    def parameter(self, part: Parameter) -> str:
        value = self.variables.get(part.name)
        if value is None or part.index:
            raise Unforeseeable
        value = marks.without_marks(value)
        result = self.edit(part)(value) if part.operator else value
        if result is None or len(result) > _LONGEST_VALUE:
            raise Unforeseeable
        return result


class _NextRound(Exception):
    """Raised by `continue`."""


class Forecast:
    """One run of a line on paper. The moves end up in `disk`."""

    def __init__(self, cwd: str, variables: Mapping[str, str], shell: str, found: list[str] | None) -> None:
        self.cwd = cwd
        self.found = found  # the files that the line's one `find` chooses, if that is known
        self.disk = PlannedDisk()
        self.words = _Words({**variables, "PWD": cwd}, shell, self._capture_output)
        self._stream: str | None = ""  # what the last command printed; None if that is not known
        self._deadline = time.monotonic() + _SECONDS

    def run(self, node: Node) -> bool:
        """Follow a part of the line, and return whether it would succeed."""
        if time.monotonic() > self._deadline:
            raise Unforeseeable
        if isinstance(node, Simple):
            return self._simple(node)
        if isinstance(node, Sequence):
            succeeded = True
            before = ";"
            for command, after in node.items:
                if before not in ("&&", "||") or succeeded == (before == "&&"):
                    succeeded = self.run(command)
                before = after
            return succeeded
        if isinstance(node, Pipeline):
            return [self.run(command) for command in node.commands][-1] != node.negated
        if isinstance(node, Group) and not node.subshell:
            return self.run(node.body)
        if isinstance(node, Choice):
            chosen = (body for condition, body in node.branches if condition is None or self.run(condition))
            return self.run(next(chosen, Sequence([])))
        if isinstance(node, ForEach) and node.words is not None:
            return self._for_each(node.variable, self._expand(node.words), node.body)
        if isinstance(node, Test):
            return self._compound_test([self.words.text(word) for word in node.words])
        raise Unforeseeable

    def _capture_output(self, node: Node) -> str:
        self._stream = None
        self.run(node)
        if self._stream is None or (isinstance(node, Sequence) and len(node.items) > 1):
            raise Unforeseeable
        return self._stream

    def _for_each(self, variable: str, items: list[str], body: Node) -> bool:
        for item in items:
            self.words.variables[variable] = item
            try:
                self.run(body)
            except _NextRound:
                continue
        return True

    def _expand(self, words: list[Word]) -> list[str]:
        fields = []
        for field in (field for word in words for field in self.words.fields(word)):
            if marks.STAR * 2 in field:
                raise Unforeseeable
            matches = [] if marks.is_plain(field) else self.disk.matching(field.translate(marks.AS_PATTERN), self.cwd)
            fields += matches or [marks.without_globs(field)]
        return fields

    def _simple(self, node: Simple) -> bool:
        source = self._stream
        argv = self._expand(node.words)
        for assignment in node.assignments:
            if assignment.array or assignment.append or assignment.index:
                raise Unforeseeable
            self.words.variables[assignment.name] = "".join(map(self.words.text, assignment.values))
        for redirect in node.redirects:
            if redirect.operator.startswith("<"):
                source = self.words.text(redirect.target) + "\n" if redirect.operator == "<<<" else None
        self._stream = None
        return self._call(argv, source) if argv else True

    def _call(self, argv: list[str], source: str | None) -> bool:
        """Follow one command whose input is `source`, and return whether it would succeed."""
        program, *arguments = argv
        if arguments and (program in ("sudo", "command") or argv[:2] == ["git", "mv"]):
            return self._call(arguments, source)
        if program in ("[", "test"):
            return self._test(arguments[:-1] if program == "[" else arguments)
        if program in ("sh", "bash") and arguments[:1] == ["-c"] and len(arguments) > 1:
            self.words.variables |= {str(position): word for position, word in enumerate(arguments[2:])}
            return self.run(parse(arguments[1], "bash").body)
        if argv == ["continue"]:
            raise _NextRound
        self._follow_program(argv, source)
        return True

    def _follow_program(self, argv: list[str], source: str | None) -> None:
        """Follow a program that is taken to succeed."""
        program, *arguments = argv
        if program in FILTERS and (source is not None or program not in ("sed", "tr")):
            self._stream = FILTERS[program](arguments, source or "")
        elif program == "mv":
            self._mv(Arguments(argv, catalog.load(None).entry("mv")))
        elif program == "rename":
            self._rename(arguments)
        elif program == "find" and self.found is not None:
            found, self.found = self.found, None  # a second find would choose others
            self._find(arguments, found)
        elif program == "xargs" and source is not None:
            self._xargs(Arguments(argv, catalog.load(None).entry("xargs")), source)
        elif program == "mkdir":
            for word in arguments:
                self.disk.make_folder(self._path(word))
        elif program == "cd" and len(arguments) == 1 and self.disk.is_folder(self._path(arguments[0])):
            self.cwd = self.words.variables["PWD"] = self._path(arguments[0])
        elif program not in _HARMLESS:
            raise Unforeseeable

    def _path(self, word: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, word))

    def _find(self, arguments: list[str], found: list[str]) -> None:
        if "-exec" not in arguments:
            self._stream = "".join(path + ("\0" if "-print0" in arguments else "\n") for path in found)
            return
        *command, ending = arguments[arguments.index("-exec") + 1 :] or [""]
        if ending not in (";", "+") or not command or ";" in command:
            raise Unforeseeable
        for path in found:
            self._call([word.replace("{}", path) for word in command], None)

    def _xargs(self, arguments: Arguments, source: str) -> None:
        place = "".join(arguments.flags.get("-I", ()))
        items = source.split("\0") if "-0" in arguments.flags else source.splitlines() if place else source.split()
        words = arguments.operands
        if not words:
            return
        for item in filter(None, items):
            self._call([word.replace(place, item) for word in words] if place else [*words, item], None)

    def _mv(self, arguments: Arguments) -> None:
        flags, words = arguments.flags, [*arguments.operands, *arguments.flags.get("-t", ())]
        if len(words) < 2:
            return
        destination = self._path(words[-1])
        into_folder = self.disk.is_folder(destination) and "-T" not in flags
        if not into_folder and (len(words) > 2 or "-t" in flags):
            raise Unforeseeable
        for old in map(self._path, words[:-1]):
            if old != destination:
                new = os.path.join(destination, os.path.basename(old)) if into_folder else destination
                self.disk.move(old, new, gives_way="-n" in flags)

    def _rename(self, arguments: list[str]) -> None:
        """Follow Perl's rename, which spares what exists. That of util-linux has other arguments, and is refused."""
        options = {word for word in arguments if word.startswith("-")}
        words = [word for word in arguments if word not in options]
        if not words or not options <= {"-v", "-f", "--"}:
            raise Unforeseeable
        change = compile_script(words[0], Dialect.PERL)
        for word in words[1:]:
            self.disk.move(self._path(word), self._path(change(word)), gives_way="-f" not in options)

    def _compound_test(self, words: list[str]) -> bool:
        """Evaluate `[[ … ]]` or `(( … ))`."""
        if len(words) == 1:
            return bool(self.words.count(words[0]))
        if any(char in words[-1] for char in "*?["):  # a pattern, or a name that looks like one
            raise Unforeseeable
        return self._test(words)

    def _test(self, words: list[str]) -> bool:
        match words:
            case [left, "=" | "==" | "!=" as operator, right]:
                return (left == right) != (operator == "!=")
            case [left, "-ef", right]:
                return self.disk.is_same_file(self._path(left), self._path(right))
            case ["-L", word]:
                return os.path.islink(self._path(word))
            case ["!", *rest]:
                return not self._test(rest)
            case ["-e" | "-f" | "-d" as kind, word]:
                path = self._path(word)
                is_of_kind = kind == "-e" or self.disk.is_folder(path) == (kind == "-d")
                return self.disk.exists(path) and is_of_kind
        raise Unforeseeable
