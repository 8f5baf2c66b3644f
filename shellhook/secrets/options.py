"""Finds the secrets in a command's words, by each program's `secret_options`. `docs/secrets.md` gives their form."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from shellhook.core.errors import LimitError
from shellhook.core.kinds import Program, Span
from shellhook.effects.arguments import SWITCH, VALUE
from shellhook.effects.catalog import Catalog
from shellhook.syntax import nodes, parse

_DEEPEST = 4  # quotes inside quotes
_MOST_ARGUMENTS = 200
_MOST_PROGRAMS = 20  # in one command
_BASE_WORK, _WORK_PER_CHARACTER = 20_000, 8
_LONGEST_CLUSTER = 6
_QUOTES = "\"'"


def spans(text: str, programs: Catalog, names: Collection[str]) -> list[Span]:
    """`names` are the text's words that name a program with `secret_options`."""
    search = _Search(programs, names, _WORK_PER_CHARACTER * len(text) + _BASE_WORK)
    search.read(text, 0, 0)
    return search.found


class _Search:
    def __init__(self, programs: Catalog, names: Collection[str], work: int) -> None:
        self.found: list[Span] = []
        self._programs = programs
        self._names = names
        self._work_left = work  # in characters; text that keeps failing to parse would be read over and over

    def read(self, text: str, offset: int, depth: int) -> None:
        """The text may be prose or output with commands in it: what does not parse is read on, line by line."""
        start = self._read_script(text, offset, depth)
        for line in text[start:].split("\n"):
            position = 0
            while position < len(line):
                position += self._read_script(line[position:], offset + start + position, depth) + 1
            start += len(line) + 1

    def _read_script(self, text: str, offset: int, depth: int) -> int:
        """Returns how far the text could be read."""
        if self._work_left < 0 or not any(name in text for name in self._names):
            return len(text)
        self._work_left -= len(text)
        try:
            script = parse(text, "zsh", comments=False)
        except LimitError:
            return 0
        pending: list[tuple[nodes.Node, nodes.Node | None]] = [(script.body, None)]
        while pending:
            node, feeder = pending.pop()
            feeders = [None, *node.commands] if isinstance(node, nodes.Pipeline) else [None] * len(_parts_of(node))
            pending += zip(_parts_of(node), feeders, strict=False)
            if isinstance(node, nodes.Simple):
                found = _in_command(node, feeder, text, self._programs)
                self.found += [(start + offset, end + offset) for start, end in found]
            for word in _words_of(node):
                inner = [(part.body, None) for part in _substitutions(word)]
                start, end = _inside(word, text)
                is_bare = len(word.parts) == len(inner)
                if depth < _DEEPEST and " " in text[start:end] and not is_bare:  # as in `ssh host 'mysql -pX'`
                    self.read(text[start:end], offset + start, depth + 1)
                pending += inner
        return min(script.problem_at, len(text)) if script.problem else len(text)


def _parts_of(node: nodes.Node) -> list[nodes.Node]:
    """The commands directly inside."""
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
    """Its own, and not those of the commands inside."""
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


def _inside(word: nodes.Word, text: str, skipped: int = 0) -> Span:
    """The word from an offset on, less the quotes around it."""
    start, end = word.start + skipped, word.end
    if end - start > 1 and text[end - 1] in _QUOTES and text[end - 1] in (text[start], text[word.start]):
        return start + (text[start] == text[end - 1]), end - 1
    return start, end


def _in_command(node: nodes.Simple, feeder: nodes.Node | None, text: str, programs: Catalog) -> Iterator[Span]:
    """Any word may be the program, so no wrapper needs to be known."""
    entries = enumerate(programs.entry((word.plain or "").rpartition("/")[2]) for word in node.words)
    for index, program in [entry for entry in entries if "secret_options" in entry[1]][:_MOST_PROGRAMS]:
        for item in program["secret_options"].split():
            item, _, separator = item.partition("@")
            *conditions, wanted = item.split("/")
            arguments = node.words[index + 1 : index + _MOST_ARGUMENTS]
            rest = _after(conditions, arguments)
            if rest is None:
                continue
            if wanted == "<":
                chosen = _fed(node, feeder)
            elif wanted[:1] == "-":
                chosen = list(_values(wanted, arguments, program, text))
            else:
                chosen = _operands(wanted, rest, program, text)
            for each, skipped in chosen:
                start, end = _inside(each, text, skipped)
                cut = text.find(separator, start, end)
                is_computed = text[start : start + 1] == "$" and not isinstance(each.parts[-1], nodes.Literal)
                if cut >= 0 and cut + len(separator) < end and not is_computed:
                    yield cut + len(separator), end


def _after(conditions: list[str], words: list[nodes.Word]) -> list[nodes.Word] | None:
    """The words after those that the conditions ask for; None if one is missing. An option may stand anywhere."""
    rest = words
    for condition in conditions:
        choices = condition.split("|")
        if condition[:1] == "-":
            if not any(_has_option(word.plain or "", choice) for word in words for choice in choices):
                return None
        elif (found := next((index for index, word in enumerate(rest) if word.plain in choices), None)) is None:
            return None
        else:
            rest = rest[found + 1 :]
    return rest


def _has_option(word: str, option: str) -> bool:
    return word.partition("=")[0] == option or (len(option) == 2 and _is_cluster(word) and option[1] in word)


def _is_cluster(word: str) -> bool:
    return word[:1] == "-" and word[1:].isalpha() and len(word) <= _LONGEST_CLUSTER


def _values(wanted: str, words: list[nodes.Word], program: Program, text: str) -> Iterator[tuple[nodes.Word, int]]:
    """Each word that holds an option's value, and where in it that starts."""
    spellings, is_attached_only = wanted.removesuffix("[=]").split("|"), wanted.endswith("[=]")
    for index, word in enumerate(words):
        typed = text[word.start : word.end]
        quote = typed[:1] in _QUOTES
        for option in spellings:
            is_letter = len(option) == 2 and "single_dash" not in program
            ends_cluster = is_letter and _is_cluster(typed) and typed[-1] == option[1] and _are_switches(typed, program)
            if typed.startswith(option + "=", quote):
                yield word, quote + len(option) + 1
            elif is_letter and typed.startswith(option, quote) and word.plain != option:
                yield word, quote + len(option)
            elif (word.plain == option or ends_cluster) and not is_attached_only:
                yield from ((value, 0) for value in words[index + 1 : index + 2])


def _are_switches(cluster: str, program: Program) -> bool:
    return all(program["options"].get("-" + letter, ((), SWITCH))[1] == SWITCH for letter in cluster[1:-1])


def _operands(wanted: str, words: list[nodes.Word], program: Program, text: str) -> list[tuple[nodes.Word, int]]:
    """`2` is the second and all after it, since an option that we do not know may have taken a word before."""
    operands, is_value = [], False
    for word in words:
        typed = text[word.start : word.end]
        if not (is_value or typed[:1] == "-"):
            operands.append((word, 0))
        is_value = program["options"].get(typed, ((), SWITCH))[1] == VALUE
    return operands[int(wanted) - 1 :] if wanted.isdecimal() else operands[-1:]


def _fed(node: nodes.Simple, feeder: nodes.Node | None) -> list[tuple[nodes.Word, int]]:
    """What the line spells out as the command's input."""
    words = [redirect.target for redirect in node.redirects if redirect.operator.startswith("<<")]
    for command in (feeder.body,) if isinstance(feeder, nodes.Group) else (feeder,) if feeder else ():
        for part in _parts_of(command) or [command]:
            if isinstance(part, nodes.Simple) and part.words and part.words[0].plain in ("echo", "printf", "yes"):
                words += [word for word in part.words[1:] if word.plain not in ("-n", "-e", "%s", "%s\\n")]
    return [(word, 0) for word in words]
