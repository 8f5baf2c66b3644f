"""Finds the secrets among a command's arguments, by each program's `secret_options`.

`docs/secrets.md` gives the form of that setting.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from shellhook.core.errors import LimitError
from shellhook.core.rule_types import Program
from shellhook.core.vocabulary import Span
from shellhook.effects.rules.arguments import SWITCH, VALUE
from shellhook.effects.rules.catalog import Catalog
from shellhook.syntax import nodes, parse

_DEEPEST = 4  # quotes inside quotes
_MOST_ARGUMENTS = 200
_MOST_PROGRAMS = 20  # in one command
_BASE_WORK = 20_000
_WORK_PER_CHARACTER = 8
_LONGEST_CLUSTER = 6  # of short options in one word, as in `-xvf`
_QUOTES = ('"', "'")
_PUNCTUATION_TO_BLANKS = str.maketrans(dict.fromkeys("\"'`\\;|&(){}<>/=", " "))


class _Argument(NamedTuple):
    """A word that holds a secret."""

    word: nodes.Word
    skipped: int = 0  # the characters before the secret, as in `-pSECRET`


def secret_arguments(text: str, programs: Catalog) -> list[Span]:
    """Return where the commands in a text are given secrets. The text may be prose or output with commands in it."""
    words = set(text.translate(_PUNCTUATION_TO_BLANKS).split())
    program_names = [word for word in words if "secret_options" in programs.entry(word)]
    if not program_names:
        return []
    search = _Search(programs, program_names, _WORK_PER_CHARACTER * len(text) + _BASE_WORK)
    search.read(text, 0, 0)
    return search.found


class _Search:
    """Parses the parts of a text that mention one of the named programs, and collects their secrets in `found`."""

    def __init__(self, programs: Catalog, names: Collection[str], work: int) -> None:
        self.found: list[Span] = []
        self._programs = programs
        self._names = names
        self._work_left = work  # in characters; text that keeps failing to parse would be read over and over

    def read(self, text: str, offset: int, depth: int) -> None:
        """Search a text that starts at `offset` in the whole. After a syntax error, carry on line by line."""
        start = self._read_script(text, offset, depth)
        for line in text[start:].split("\n"):
            position = 0
            while position < len(line):
                position += self._read_script(line[position:], offset + start + position, depth) + 1
            start += len(line) + 1

    def _read_script(self, text: str, offset: int, depth: int) -> int:
        """Search as much of the text as parses, and return the length of that part."""
        if self._work_left < 0 or not any(name in text for name in self._names):
            return len(text)
        self._work_left -= len(text)
        try:
            script = parse(text, "zsh", comments=False)
        except LimitError:
            return 0
        pending: list[tuple[nodes.Node, nodes.Node | None]] = [(script.body, None)]  # each with what pipes into it
        while pending:
            node, feeder = pending.pop()
            if isinstance(node, nodes.Pipeline):
                pending += zip(node.commands, [None, *node.commands], strict=False)
            else:
                pending += [(command, None) for command in _parts_of(node)]
            if isinstance(node, nodes.Simple):
                found = _in_command(node, feeder, text, self._programs)
                self.found += [(start + offset, end + offset) for start, end in found]
            for word in _words_of(node):
                inner = [(part.body, None) for part in _substitutions(word)]
                start, end = _unquoted_span(word, text)
                is_bare = len(word.parts) == len(inner)
                if depth < _DEEPEST and " " in text[start:end] and not is_bare:  # as in `ssh host 'mysql -pX'`
                    self.read(text[start:end], offset + start, depth + 1)
                pending += inner
        return min(script.problem_at, len(text)) if script.problem else len(text)


def _parts_of(node: nodes.Node) -> list[nodes.Node]:
    """Return the commands directly inside a node."""
    if isinstance(node, nodes.Pipeline):
        return node.commands
    if isinstance(node, nodes.Sequence):
        return [command for command, _ in node.items]
    if isinstance(node, nodes.Choice):
        return [part for branch in node.branches for part in branch if part]
    if isinstance(node, nodes.Loop):
        return [node.condition, node.body]
    return [] if isinstance(node, nodes.Simple | nodes.Test) else [node.body]


def _words_of(node: nodes.Node) -> list[nodes.Word]:
    """Return a node's own words, without those of the commands inside it."""
    words = list(node.words or ()) if isinstance(node, nodes.Simple | nodes.Test | nodes.ForEach) else []
    if isinstance(node, nodes.Simple):
        words += [word for assignment in node.assignments for word in assignment.values]
    if isinstance(node, nodes.Simple | nodes.Group):
        words += [redirect.target for redirect in node.redirects]
    return words


def _substitutions(word: nodes.Word) -> Iterator[nodes.Substitution]:
    for part in word.parts:
        if isinstance(part, nodes.Substitution):
            yield part
        elif isinstance(part, nodes.Parameter) and part.argument:
            yield from _substitutions(part.argument)
        elif isinstance(part, nodes.Arithmetic):
            yield from _substitutions(part.expression)


def _unquoted_span(word: nodes.Word, text: str, skipped: int = 0) -> Span:
    """Return the span of a word from an offset on, without the quotes around it."""
    start, end = word.start + skipped, word.end
    if end - start > 1 and (last := text[end - 1]) in _QUOTES:
        if text[start] == last:  # -p'secret'
            return start + 1, end - 1
        if text[word.start] == last:  # '-psecret'
            return start, end - 1
    return start, end


def _in_command(node: nodes.Simple, feeder: nodes.Node | None, text: str, programs: Catalog) -> Iterator[Span]:
    """Yield the secrets of one command. Any word may be the program, so that no wrapper needs to be known."""
    entries = (programs.entry((word.plain or "").rpartition("/")[2]) for word in node.words)
    candidates = [(index, program) for index, program in enumerate(entries) if "secret_options" in program]
    for index, program in candidates[:_MOST_PROGRAMS]:
        words = node.words[index + 1 : index + _MOST_ARGUMENTS]
        for item in program["secret_options"].split():
            place, _, separator = item.partition("@")
            *conditions, wanted = place.split("/")
            rest = _after_conditions(conditions, words)
            if rest is None:
                continue
            if wanted == "<":
                arguments = _input_words(node, feeder)
            elif wanted.startswith("-"):
                arguments = list(_option_values(wanted, words, program, text))
            else:
                arguments = _operands(wanted, rest, program, text)
            yield from filter(None, (_secret_part(argument, separator, text) for argument in arguments))


def _secret_part(argument: _Argument, separator: str, text: str) -> Span | None:
    """Return the part of an argument after the separator, unless that is missing or comes from a variable."""
    start, end = _unquoted_span(argument.word, text, argument.skipped)
    cut = text.find(separator, start, end)
    is_computed = text.startswith("$", start) and not isinstance(argument.word.parts[-1], nodes.Literal)
    if cut < 0 or cut + len(separator) >= end or is_computed:
        return None
    return cut + len(separator), end


def _after_conditions(conditions: list[str], words: list[nodes.Word]) -> list[nodes.Word] | None:
    """Return the words after the subcommands that the conditions ask for, or None if a condition fails.

    A condition may also ask for an option, which can stand anywhere.
    """
    rest = words
    for condition in conditions:
        choices = condition.split("|")
        if condition.startswith("-"):
            if not any(_has_option(word.plain or "", choice) for word in words for choice in choices):
                return None
            continue
        position = next((index for index, word in enumerate(rest) if word.plain in choices), None)
        if position is None:
            return None
        rest = rest[position + 1 :]
    return rest


def _has_option(word: str, option: str) -> bool:
    return word.partition("=")[0] == option or (len(option) == 2 and _is_cluster(word) and option[1] in word)


def _is_cluster(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha() and len(word) <= _LONGEST_CLUSTER


def _option_values(wanted: str, words: list[nodes.Word], program: Program, text: str) -> Iterator[_Argument]:
    """Yield each value that is given to an option such as `-p|--password`."""
    spellings = wanted.removesuffix("[=]").split("|")
    is_attached_only = wanted.endswith("[=]")
    for index, word in enumerate(words):
        typed = text[word.start : word.end]
        start = 1 if typed.startswith(_QUOTES) else 0
        for option in spellings:
            is_letter = len(option) == 2 and "single_dash" not in program
            ends_cluster = is_letter and _is_cluster(typed) and typed[-1] == option[1] and _are_switches(typed, program)
            if typed.startswith(option + "=", start):
                yield _Argument(word, start + len(option) + 1)
            elif is_letter and typed.startswith(option, start) and word.plain != option:
                yield _Argument(word, start + len(option))
            elif (word.plain == option or ends_cluster) and not is_attached_only and index + 1 < len(words):
                yield _Argument(words[index + 1])


def _are_switches(cluster: str, program: Program) -> bool:
    """Return whether no option of a cluster but the last takes a value."""
    return all(program["options"].get("-" + letter, ((), SWITCH))[1] == SWITCH for letter in cluster[1:-1])


def _operands(wanted: str, words: list[nodes.Word], program: Program, text: str) -> list[_Argument]:
    """Return the operands that a number or `last` stands for.

    `2` means the second and all after it, since the value of an unknown option may have been counted as an operand.
    """
    operands = []
    is_value = False
    for word in words:
        typed = text[word.start : word.end]
        if not (is_value or typed.startswith("-")):
            operands.append(_Argument(word))
        is_value = program["options"].get(typed, ((), SWITCH))[1] == VALUE
    return operands[int(wanted) - 1 :] if wanted.isdecimal() else operands[-1:]


def _input_words(node: nodes.Simple, feeder: nodes.Node | None) -> list[_Argument]:
    """Return the words that the line spells out as a command's input, after `<<` or in an `echo` before a pipe."""
    words = [redirect.target for redirect in node.redirects if redirect.operator.startswith("<<")]
    if isinstance(feeder, nodes.Group):
        feeder = feeder.body
    if feeder:
        for part in _parts_of(feeder) or [feeder]:
            if isinstance(part, nodes.Simple) and part.words and part.words[0].plain in ("echo", "printf", "yes"):
                words += [word for word in part.words[1:] if word.plain not in ("-n", "-e", "%s", "%s\\n")]
    return [_Argument(word) for word in words]
