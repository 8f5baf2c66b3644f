"""Finds the secrets in a command's words, by each program's `secret_options`. `docs/policy.md` gives their form."""

from __future__ import annotations

from shellhook.core.errors import LimitError
from shellhook.effects.arguments import SWITCH, VALUE
from shellhook.syntax import nodes, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.kinds import Program, Span
    from shellhook.effects.catalog import Catalog

_DEEPEST = 4  # quotes inside quotes
_MOST_ARGUMENTS = 200
_MOST_STUMBLES = 8  # in one line of prose
_LONGEST_CLUSTER = 6
_QUOTES = "\"'"


def spans(text: str, programs: Catalog, depth: int = 0) -> list[Span]:
    """The text may be prose or output with commands in it: what does not parse is read on, line by line."""
    found, stumble = _in_script(text, programs, depth)
    start = stumble
    for line in text[stumble:].split("\n") if stumble < len(text) else ():
        position = 0
        for _ in range(_MOST_STUMBLES):
            own, stumble = _in_script(line[position:], programs, depth)
            found += _shifted(own, start + position)
            if (position := position + stumble + 1) >= len(line):
                break
        start += len(line) + 1
    return found


def _shifted(found: list[Span], offset: int) -> list[Span]:
    return [(start + offset, end + offset) for start, end in found]


def _in_script(text: str, programs: Catalog, depth: int) -> tuple[list[Span], int]:
    """The secrets, and how far the text could be read."""
    try:
        script = parse(text, "zsh", comments=False)
    except LimitError:
        return [(0, len(text))], len(text)
    found: list[Span] = []
    pending: list[tuple[nodes.Node, nodes.Node | None]] = [(script.body, None)]
    while pending:
        node, feeder = pending.pop()
        feeders = [None, *node.commands] if isinstance(node, nodes.Pipeline) else [None] * len(parts_of(node))
        pending += zip(parts_of(node), feeders, strict=False)
        for word in words_of(node):
            pending += [(part.body, None) for part in substitutions(word)]
            start, end = _inside(word, text)
            if depth < _DEEPEST and " " in text[start:end]:  # as in `ssh host 'mysql -pX'`
                found += _shifted(spans(text[start:end], programs, depth + 1), start)
        if isinstance(node, nodes.Simple):
            found += _in_command(node, feeder, text, programs)
    return found, min(script.problem_at, len(text)) if script.problem else len(text)


def parts_of(node: nodes.Node) -> list[nodes.Node]:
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


def words_of(node: nodes.Node) -> list[nodes.Word]:
    """Its own, and not those of the commands inside."""
    words = list(node.words or ()) if isinstance(node, nodes.Simple | nodes.Test | nodes.ForEach) else []
    if isinstance(node, nodes.Simple):
        words += [word for assignment in node.assignments for word in assignment.values]
    if isinstance(node, nodes.Simple | nodes.Group):
        words += [redirect.target for redirect in node.redirects]
    return words


def substitutions(word: nodes.Word) -> Iterator[nodes.Substitution]:
    for part in word.parts:
        if isinstance(part, nodes.Substitution):
            yield part
        elif isinstance(part, nodes.Parameter) and part.argument:
            yield from substitutions(part.argument)
        elif isinstance(part, nodes.Arithmetic):
            yield from substitutions(part.expression)


def _inside(word: nodes.Word, text: str, skipped: int = 0) -> Span:
    """The word from an offset on, less the quotes around it."""
    start, end = word.start + skipped, word.end
    if end - start > 1 and text[end - 1] in _QUOTES and text[end - 1] in (text[start], text[word.start]):
        return start + (text[start] == text[end - 1]), end - 1
    return start, end


def _in_command(node: nodes.Simple, feeder: nodes.Node | None, text: str, programs: Catalog) -> Iterator[Span]:
    """Any word may be the program, so no wrapper needs to be known."""
    for index, word in enumerate(node.words):
        program = programs.entry((word.plain or "").rpartition("/")[2])
        for item in program.get("secret_options", "").split():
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
        for part in parts_of(command) or [command]:
            if isinstance(part, nodes.Simple) and part.words and part.words[0].plain in ("echo", "printf", "yes"):
                words += [word for word in part.words[1:] if word.plain not in ("-n", "-e", "%s", "%s\\n")]
    return [(word, 0) for word in words]
