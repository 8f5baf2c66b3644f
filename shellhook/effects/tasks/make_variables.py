"""Expands Make's variables and functions. What cannot be worked out becomes an unknown value."""

import os
from collections.abc import Callable

from shellhook.core import limits
from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell.state import IOChannel, Unknown
from shellhook.syntax import marks

_CLOSERS = {"(": ")", "{": "}"}
_BUILT_IN = {"RM": "rm -f", "MAKE": "make", "CC": "cc", "CXX": "g++", "AR": "ar", "SHELL": "/bin/sh"}
_WORK_PER_REFERENCE = 10
_LONGEST_REPLACEMENT = 256  # in `$(subst …)`, whose result could otherwise grow without bound


def find_outside_brackets(text: str, wanted: str, start: int = 0) -> int:
    """Return the position of the first wanted character that is outside any brackets, or -1."""
    depth = 0
    for position in range(start, len(text)):
        char = text[position]
        if not depth and char in wanted:
            return position
        if char in "({":
            depth += 1
        elif char in ")}" and depth:
            depth -= 1
    return -1


def split_arguments(text: str) -> list[str]:
    pieces = []
    start = 0
    while (comma := find_outside_brackets(text, ",", start)) >= 0:
        pieces.append(text[start:comma])
        start = comma + 1
    return [*pieces, text[start:]]


def match_stem(pattern: str, word: str) -> str | None:
    """Return what the pattern's `%` stands for in the word, or None if the word does not match."""
    before, percent, after = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = word.startswith(before) and word.endswith(after) and len(word) >= len(before) + len(after)
    return word[len(before) : len(word) - len(after)] if fits else None


def _patsubst(pattern: str, replacement: str, words: str) -> str:
    stems = ((word, match_stem(pattern.strip(), word)) for word in words.split())
    return " ".join(word if found is None else replacement.strip().replace("%", found, 1) for word, found in stems)


def _filter(patterns: str, words: str, keeps: bool) -> str:
    listed = patterns.split()
    return " ".join(
        word for word in words.split() if any(match_stem(each, word) is not None for each in listed) == keeps
    )


# Each function of Make that needs only its expanded arguments -> how many it takes, and its implementation.
_FUNCTIONS: dict[str, tuple[int, Callable[..., str]]] = {
    **dict.fromkeys(("wildcard", "strip", "sort"), (1, lambda words: " ".join(words.split()))),
    **dict.fromkeys(("info", "warning", "error"), (1, lambda _: "")),
    "dir": (1, lambda words: " ".join(word[: word.rfind("/") + 1] or "./" for word in words.split())),
    "notdir": (1, lambda words: " ".join(map(os.path.basename, words.split()))),
    "basename": (1, lambda words: " ".join(os.path.splitext(word)[0] for word in words.split())),
    "firstword": (1, lambda words: "".join(words.split()[:1])),
    "lastword": (1, lambda words: "".join(words.split()[-1:])),
    "addprefix": (2, lambda prefix, words: " ".join(prefix + word for word in words.split())),
    "addsuffix": (2, lambda suffix, words: " ".join(word + suffix for word in words.split())),
    "filter": (2, lambda patterns, words: _filter(patterns, words, keeps=True)),
    "filter-out": (2, lambda patterns, words: _filter(patterns, words, keeps=False)),
    "subst": (3, lambda old, new, text: text.replace(old, new) if old and len(new) < _LONGEST_REPLACEMENT else text),
    "patsubst": (3, _patsubst),
}


class MakeVariables:
    """The variables of one run of make."""

    def __init__(self, run: Invocation) -> None:
        self.run = run
        self.values = {**_BUILT_IN, "CURDIR": run.cwd, "PWD": run.cwd}  # not yet expanded
        self.overridden: set[str] = set()  # given on the command line, so the makefile cannot change them
        self.are_all_known = True  # false once a part of the makefile is left unread
        self._depth = 0

    def unknown(self, source: str) -> str:
        return self.run.expander().unknown(source)

    def from_environment(self, name: str) -> str | None:
        holder = self.run.scope.holder_of(name)
        if holder:
            held = holder.variables[name].value
            return self.unknown("$" + name) if held is None else held
        value = self.run.walker.request.env.get(name)
        return value and marks.without_marks(value)

    def assign(self, name: str, operator: str, text: str) -> None:
        earlier = self.values.get(name, self.from_environment(name))
        if name in self.overridden or (operator == "?=" and earlier is not None):
            return
        if operator == "!=":
            text = self.unknown(text)
        elif operator.startswith(":"):
            text = self.expand(text).replace("$", "$$")
        self.values[name] = self.run.walker.charged(f"{earlier} {text}" if operator == "+=" and earlier else text)
        self.run.walker.file_values[name, text.strip("\"'")] = self.run.origin

    def expand(self, text: str, local: dict[str, str] | None = None) -> str:
        """Expand the references in a text. `local` holds the automatic variables, and those of `call` and `foreach`."""
        pieces = []
        position = 0
        while 0 <= (dollar := text.find("$", position)) < len(text) - 1:
            opener = text[dollar + 1]
            end = find_outside_brackets(text, _CLOSERS[opener], dollar + 2) if opener in _CLOSERS else dollar + 1
            if end < 0:
                break
            inside = text[dollar + 2 : end] if opener in _CLOSERS else opener
            pieces += [text[position:dollar], "$" if opener == "$" else self._reference(inside, local or {})]
            position = end + 1
        return self.run.walker.charged("".join([*pieces, text[position:]]))

    def _reference(self, inside: str, local: dict[str, str]) -> str:
        """Return the value of `$(inside)`."""
        self.run.walker.work_left -= _WORK_PER_REFERENCE + len(inside)
        if self._depth > limits.NESTING_DEPTH // 2:
            return self.unknown(f"$({inside})")
        self._depth += 1
        blank = find_outside_brackets(inside, " \t")
        if blank > 0 and ":" not in inside[:blank]:
            value = self._function(inside[:blank], inside[blank:].lstrip(), local)
        else:
            value = self._variable(self.expand(inside, local), local)
        self._depth -= 1
        return self.unknown(f"$({inside})") if value is None else value

    def _variable(self, reference: str, local: dict[str, str]) -> str | None:
        name, _, change = reference.partition(":")
        value = local.get(name)
        if value is None:
            value = self.expand(self.values[name], local) if name in self.values else self.from_environment(name)
        if value is None:
            return "" if self.are_all_known and name.isidentifier() else None
        old, equals, new = change.partition("=")
        if not equals:
            return value
        return _patsubst(old, new, value) if "%" in old else _patsubst("%" + old, "%" + new, value)  # `$(SRC:.c=.o)`

    def _function(self, name: str, text: str, local: dict[str, str]) -> str | None:
        """Return the result of `$(name text)`, or None if it cannot be worked out."""
        written = split_arguments(text)
        if name == "shell":
            return self._shell_output(self.expand(text, local))
        if name == "foreach" and len(written) == 3:
            words = self.expand(written[1], local).split()
            return " ".join(self.expand(written[2], {**local, written[0].strip(): word}) for word in words)
        if name == "if" and marks.is_known(condition := self.expand(written[0], local)):
            _, then, otherwise, *_ = [*written, "", ""]
            return self.expand(then if condition.strip() else otherwise, local)
        if name == "eval":
            self.are_all_known = False
        arguments = [self.expand(each, local) for each in written]
        if name in ("info", "warning"):
            self.run.walker.echo(self.run, arguments, self.run.output_to if name == "info" else self.run.errors_to)
        if name == "call":
            return self._variable(arguments[0].strip(), local | {str(n): each for n, each in enumerate(arguments)})
        if name in ("abspath", "realpath"):
            return " ".join(self.run.absolute(word) or word for word in arguments[0].split())
        count, function = _FUNCTIONS.get(name, (0, str))
        is_workable = count == len(arguments) and (name in ("wildcard", "addprefix") or marks.is_known(arguments[-1]))
        if name == "filter-out" and "*" in arguments[-1]:
            return None  # a wildcard is kept as a pattern, so no names can be taken out of it
        return function(*arguments) if is_workable else None

    def _shell_output(self, code: str) -> str | None:
        scope = sources.scope_in(self.run)
        scope.output_to = IOChannel()
        output = self.run.script(code, scope).through(scope.output_to)
        if output.text is None:
            unknown = Unknown(f"$(shell {code})")
            unknown.stream = output
            return self.run.walker.mark(unknown)
        return " ".join(output.text.split())
