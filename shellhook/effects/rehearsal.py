"""Rehearses a line, to tell exactly what its moves would do. Nothing is run.

This is the gate's own walk, made strict. The gate takes every branch, and carries on with a mark where a value is not
known. A rehearsal takes the one branch that the shell will take, and raises `Unforeseeable` at the first unknown.
"""

import os
import re
from collections.abc import Callable, Container
from typing import Protocol

from shellhook.core.deadline import Deadline
from shellhook.core.errors import Unforeseeable
from shellhook.core.model import Request, Search, Settings
from shellhook.core.vocabulary import GlobOption
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.constructs.branching import Chain
from shellhook.effects.languages import text_filters
from shellhook.effects.shell import options
from shellhook.effects.shell.state import SILENT, Scope, Stream, Unknown, Variable
from shellhook.effects.shell.values import Values
from shellhook.effects.walker import RELIABLE, Walker
from shellhook.syntax import marks
from shellhook.syntax.nodes import Choice, Loop, Node, Pipeline, Simple, Test

MOST_FILES = 10_000
_WORK_PER_FILE = 2_000
_LEAVING_NAMES_ALONE = frozenset({"read", "reveal", "permissions", "write"})  # kinds of effect
_COUNTING = r"\s*(?P<start>\w+)\s*(?:(?P<step>\+\+)|(?P<sign>[+-])(?P<keeps>=?)\s*(?P<amount>\d+))?\s*"
_DECIMAL = r"0|-?[1-9][0-9]{0,17}"  # a leading zero would make it octal
_EXACT_TEMPLATE = r"(?:[^%\\]|\\n|%0?\d?[sd])*"


class Disk(Protocol):
    """The files as they would be after the moves so far. All paths are absolute."""

    def exists(self, path: str) -> bool: ...
    def is_folder(self, path: str) -> bool: ...
    def is_same_file(self, one: str, other: str) -> bool: ...
    def matching(self, pattern: str, folder: str, options: Container[GlobOption]) -> list[str]: ...
    def found(self, root: str, search: Search) -> list[str]: ...
    def make_folder(self, path: str) -> None: ...
    def move(self, old: str, new: str, gives_way: bool) -> bool: ...


class Rehearsal(Walker):
    """One run of a line on paper. The moves are made on `disk`."""

    most_items = MOST_FILES

    def __init__(self, request: Request, settings: Settings, disk: Disk, deadline: Deadline) -> None:
        super().__init__(request, settings)
        self.work_left += _WORK_PER_FILE * MOST_FILES
        self._disk: Disk | None = disk  # None once a program has changed it in a way that is not known
        self._deadline = deadline
        self._succeeded: bool | None = True  # the last command; None if that is not known
        self._has_searched = False

    @property
    def disk(self) -> Disk:
        if self._disk is None:
            raise Unforeseeable
        return self._disk

    # Values

    def mark(self, unknown: Unknown) -> str:
        raise Unforeseeable

    def match_globs(self, fields: list[str], scope: Scope) -> list[str]:
        globbing = options.glob_options(scope, self.request)
        names = []
        for field in fields:
            if marks.is_plain(field) or "noglob" in globbing:
                names.append(marks.without_globs(field))
            elif matches := self.disk.matching(field.translate(marks.AS_PATTERN), scope.cwd, globbing):
                names += matches
            elif scope.shell == "zsh":
                scope.has_left = True  # with "no matches found"
            else:
                names.append(marks.without_globs(field))
        return names

    def search(self, root: str, search: Search) -> list[str]:
        self._has_searched = True
        return self.disk.found(root, search)

    def calculate(self, expression: str, scope: Scope) -> int:
        """Evaluate the arithmetic of a counter: `n`, `n + 1`, `n += 1`, `n++` or `++n`."""
        found = re.fullmatch(_COUNTING, re.sub(r"^\s*\+\+(\w+)", r"\1 += 1", expression))
        if found is None or self._has_searched:  # which file gets which number would depend on find's order
            raise Unforeseeable
        name = found["start"]
        before = _number((self.variable(name, scope).value or "0") if name.isidentifier() else name)
        amount = 1 if found["step"] else _number(found["amount"] or "0")
        after = before - amount if found["sign"] == "-" else before + amount
        if found["step"] or found["keeps"]:
            Values(self, scope).store(name, Variable(str(after), str(after)))
        return before if found["step"] else after

    # The one path that is taken

    def visit(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        if scope.has_left or scope.defining:
            return SILENT
        self._deadline.check()
        if isinstance(node, Loop) or scope.traps or scope.host or ("errexit" in scope.options and not self._status()):
            raise Unforeseeable
        output = super().visit(node, scope, stdin)
        if isinstance(node, Pipeline) and node.negated:
            self._succeeded = not self._status()
        return output

    def _status(self) -> bool:
        if self._succeeded is None:
            raise Unforeseeable
        return self._succeeded

    def _chain(self, chain: Chain, scope: Scope, stdin: Stream | None) -> Stream:
        outputs = []
        before = ""
        for command, after in chain:
            if not before or self._status() == (before == "&&"):
                outputs.append(self.visit(command, scope, stdin))
            before = after
        return Stream.joined(outputs)

    def _choice(self, node: Choice, scope: Scope, stdin: Stream | None) -> Stream:
        for condition, body in node.branches:
            if condition:
                self.visit(condition, scope, stdin)
            if condition is None or self._status():
                return self.visit(body, scope, stdin)
        self._succeeded = True
        return SILENT

    def _test(self, node: Test, scope: Scope, stdin: Stream | None) -> Stream:
        values = Values(self, scope, stdin)
        if node.kind == "((":
            self._succeeded = bool(values.calculate(node.words[0]))
            return SILENT
        words = [values.text(word) for word in node.words]
        if node.kind != "[[" or any(char in "".join(words[-1:]) for char in "*?["):  # that may be a pattern
            raise Unforeseeable
        self._succeeded = self._holds(words, scope.cwd)
        return SILENT

    def _holds(self, words: list[str], cwd: str) -> bool:
        """Evaluate the words of `test`."""
        paths = [word and os.path.normpath(os.path.join(cwd, word)) for word in words]
        match words:
            case [left, "=" | "==" | "!=" as operator, right]:
                return (left == right) != (operator == "!=")
            case [_, "-ef", _]:
                return self.disk.is_same_file(paths[0], paths[2])
            case ["-n" | "-z" as operator, word]:
                return bool(word) == (operator == "-n")
            case ["-L", _]:
                return self.disk.exists(paths[1]) and os.path.islink(paths[1])
            case ["-e" | "-f" | "-d" as kind, _]:
                return self.disk.exists(paths[1]) and (kind == "-e" or self.disk.is_folder(paths[1]) == (kind == "-d"))
            case ["!", *rest]:
                return not self._holds(rest, cwd)
        raise Unforeseeable

    # Programs

    def _simple(self, node: Simple, scope: Scope, stdin: Stream | None) -> Stream:
        if scope.emptied:  # the gate's supposition that variables are empty
            return SILENT
        self._succeeded = True
        output = super()._simple(node, scope, stdin)
        if scope.failed_cd:
            raise Unforeseeable
        return output

    def _follow_program(self, run: Invocation) -> Stream:
        if run.scope.has_left:
            return SILENT
        first_call, first_effect = len(self.calls), len(self.effects)
        output = super()._follow_program(run)
        if not _is_followed_exactly(run):
            raise Unforeseeable
        if text := text_filters.output_of(run.argv, run.stdin.text if run.stdin else None):
            self._succeeded = True
            return Stream(text)
        if imitate := self._imitation_of(run):
            self._succeeded = imitate(run)
            return SILENT
        kinds = {effect.kind for effect in self.effects[first_effect:] if effect.call is run.call}
        if "move" in kinds:
            raise Unforeseeable
        if not (run.is_followed or kinds <= _LEAVING_NAMES_ALONE):
            self._disk = None
        if self.calls[first_call:] == [run.call]:  # otherwise the status is that of what it has started
            self._succeeded = True if run.call.program in RELIABLE else None
        return output

    def _imitation_of(self, run: Invocation) -> Callable[[Invocation], bool] | None:
        """Return a function that does to the disk what the program would, and returns whether it would succeed."""
        name = "mv" if run.argv[:2] == ["git", "mv"] else run.call.program
        imitations = {"mv": self._mv, "gmv": self._mv, "rename": self._rename, "mkdir": self._mkdir}
        return (imitations | dict.fromkeys(("test", "["), self._test_program)).get(name)

    def _test_program(self, run: Invocation) -> bool:
        return self._holds(run.argv[1:-1] if run.call.program == "[" else run.argv[1:], run.cwd)

    def _mkdir(self, run: Invocation) -> bool:
        paths = [run.absolute(word) for word in run.operands]
        is_taken = any(map(self.disk.exists, paths))
        for path in paths:
            self.disk.make_folder(path)
        return run.has_flag("-p", "--parents") or not is_taken

    def _mv(self, run: Invocation) -> bool:
        if run.call.program == "git":
            run.read_arguments(run.argv[1:], self.catalog.entry("mv"))
        words = [*run.operands, *run.flags.get("-t", ())]
        if len(words) < 2 or run.only_pretends():
            return False
        destination = run.absolute(words[-1])
        into_folder = self.disk.is_folder(destination) and "-T" not in run.flags
        if not into_folder and (len(words) > 2 or "-t" in run.flags):
            raise Unforeseeable
        moved = []
        for old in map(run.absolute, words[:-1]):
            new = os.path.join(destination, os.path.basename(old)) if into_folder else destination
            moved.append(old != destination and self.disk.move(old, new, gives_way="-n" in run.flags))
        return all(moved)

    def _rename(self, run: Invocation) -> bool:
        """Follow Perl's rename, which spares what exists. That of util-linux has other arguments, and is refused."""
        if not run.operands or not run.flags.keys() <= {"-v", "-f", "--"}:
            raise Unforeseeable
        change = text_filters.compile_script(run.operands[0], text_filters.Dialect.PERL)
        for word in run.operands[1:]:
            self.disk.move(run.absolute(word), run.absolute(change(word)), gives_way="-f" not in run.flags)
        return True


def _is_followed_exactly(run: Invocation) -> bool:
    """Return False for the forms of a call that the gate follows only roughly, which is enough for a verdict."""
    match run.argv:
        case ["echo", *words]:
            return "\\" not in "".join(words)
        case ["printf", template, *words]:
            has_numbers = "d" in re.findall(r"%\d*(.)", template)
            is_octal = has_numbers and any(re.fullmatch(r"0\d+", word) for word in words)
            return bool(re.fullmatch(_EXACT_TEMPLATE, template)) and not is_octal
        case ["break" | "continue", _]:
            return False
    if run.program["name"] == "xargs":
        has_quotes = "-0" not in run.flags and re.search(r"['\"\\]", (run.stdin and run.stdin.text) or "")
        return not has_quotes and (run.has_flag("-I", "-i") or not run.has_flag("-n", "-L", "-l", "-d", "-s"))
    return run.program["name"] != "parallel"


def _number(word: str) -> int:
    if not re.fullmatch(_DECIMAL, word):
        raise Unforeseeable
    return int(word)
