"""What a word can hold besides text: parameters, commands and arithmetic."""

from __future__ import annotations

from shellhook.syntax import commands, words
from shellhook.syntax.nodes import Arithmetic, Literal, Parameter, Part, Substitution, Word
from shellhook.syntax.reader import Reader

_SPECIAL_NAMES = frozenset("@*#?-$!0123456789")
_DEFAULTING = (":-", ":=", ":?", ":+", "-", "=", "?", "+")
_OPERATORS = (*_DEFAULTING, "##", "%%", "//", "^^", ",,", "#", "%", "/", "^", ",", ":", "@")
_ZSH_PREFIXES = frozenset("=~^+#")
_ZSH_MODIFIERS = frozenset("aAehlPqQrtu")
_LONGEST_ZSH_FLAGS = 64


def read_after_dollar(reader: Reader, parts: list[Part], quoted: bool) -> None:
    start = reader.position - 1
    while reader.take("\\\n"):
        pass
    char = reader.peek()
    if char == "(":
        if expression := read_arithmetic(reader):
            parts.append(Arithmetic(expression, reader.text[start : reader.position]))
        else:
            reader.position -= 1
            read_commands(reader, parts, "$(", quoted)
    elif char == "{" and reader.peek(1) in (" ", "\t", "\n", "|"):  # bash 5.3 runs these in the shell itself
        reader.position += 1 + (reader.peek(1) == "|")
        parts.append(_commands_until(reader, "}", "$(", quoted, start))
    elif char == "{":
        parts.append(_braced(reader, quoted, start))
    elif char == "[":
        parts.append(Arithmetic(read_index(reader), reader.text[start : reader.position]))
    else:
        parts.append(_unbraced(reader, quoted, start))


def read_commands(reader: Reader, parts: list[Part], kind: str, quoted: bool) -> None:
    reader.position += len(kind)
    parts.append(_commands_until(reader, ")", kind, quoted, reader.position - len(kind)))


def _commands_until(reader: Reader, closer: str, kind: str, quoted: bool, start: int) -> Substitution:
    outside = reader.heredocs, reader.open_braces, reader.in_substitution
    reader.heredocs, reader.open_braces, reader.in_substitution = [], int(closer == "}"), True
    reader.descend()
    body = commands.read_all(reader, closer)
    reader.depth -= 1
    if not reader.take(closer):
        reader.unclosed(reader.text[start : start + 2], start)
    reader.heredocs, reader.open_braces, reader.in_substitution = outside
    return Substitution(kind, body, quoted, reader.text[start : reader.position])


def read_backticks(reader: Reader, parts: list[Part], quoted: bool, enclosing_quote: str) -> None:
    text, opening = reader.text, reader.position
    spans = []
    start = position = opening + 1
    while (position := reader.quoted_stops.find(0, position)) < len(text) and text[position] != "`":
        if text[position] == "\\" and position + 1 < len(text):
            if text[position + 1] in "$`\\\n" + enclosing_quote:
                spans.append((start, position))
                start = position + 1 + (text[position + 1] == "\n")
            position += 1
        position += 1
    reader.position = position
    if not reader.take("`"):
        reader.unclosed("`", opening)
    inner = reader.excerpt([*spans, (start, position)])
    parts.append(Substitution("$(", commands.read_all(inner), quoted, text[opening : reader.position]))
    reader.absorb(inner)


def read_arithmetic(reader: Reader) -> Word | None:
    """`(( … ))`. None, with nothing read, if these parentheses open two subshells instead: `((a); b)`."""
    start, checkpoint = reader.position, reader.checkpoint()
    if start in reader.not_arithmetic or not reader.take("(("):
        return None
    expression = words.finished(reader, words.read_enclosed(reader, "(", ")", True), start + 2)
    if reader.take("))"):
        return expression
    if not reader.peek():
        reader.unclosed("((", start)
        return expression
    reader.not_arithmetic.add(start)
    reader.rewind(checkpoint)
    return None


def read_index(reader: Reader) -> Word:
    start = reader.position
    reader.position += 1
    index = words.finished(reader, words.read_enclosed(reader, "[", "]", True), start + 1)
    if not reader.take("]"):
        reader.unclosed("[", start)
    return index


def _name(reader: Reader, braced: bool) -> str:
    char = reader.peek()
    if char in _SPECIAL_NAMES and not (braced and char.isdigit()):
        reader.position += 1
        return char
    name, reader.position = reader.run(reader.name_stops, reader.position)
    return name


def _unbraced(reader: Reader, quoted: bool, start: int) -> Part:
    operator, index = "", None
    if reader.zsh and reader.peek() in _ZSH_PREFIXES and reader.peek(1).isidentifier():
        operator = "length" if reader.peek() == "#" else "other"
        reader.position += 1
    name = _name(reader, braced=False)
    if not name:
        return Literal("$", True)
    if reader.zsh and reader.peek() == "[" and "]" in reader.run(reader.token_stops, reader.position)[0]:
        index = read_index(reader)
    while reader.zsh and reader.peek() == ":" and reader.peek(1) in _ZSH_MODIFIERS:
        operator = "other"
        reader.position += 2
    return Parameter(name, quoted, reader.text[start : reader.position], operator, None, index)


def _braced(reader: Reader, quoted: bool, start: int) -> Parameter:
    reader.position += 1
    prefix = _prefix(reader)
    name = "" if reader.text.startswith(("${", "$("), reader.position) else _name(reader, braced=True)
    index = read_index(reader) if name and reader.peek() == "[" else None
    operator, argument = "", None
    if reader.peek() != "}":
        operator = next((each for each in _OPERATORS if name and reader.take(each)), "other")
        # The quotes in a pattern count even inside double quotes.
        as_quoted = operator == ":" or (quoted and operator in (*_DEFAULTING, "other"))
        first = reader.position
        parts = words.read_enclosed(reader, "{" if reader.zsh and not quoted else "", "}", as_quoted)
        argument = words.finished(reader, parts, first)
    if not reader.take("}"):
        reader.unclosed("${", start)
    return Parameter(name, quoted, reader.text[start : reader.position], prefix or operator, argument, index)


def _prefix(reader: Reader) -> str:
    """The operator that stands before the name, if any."""
    start = reader.position
    if reader.peek() == "(":
        flags, closed, _ = reader.text[start : start + _LONGEST_ZSH_FLAGS].partition(")")
        if closed and "$(" not in flags and "`" not in flags and (reader.zsh or "}" not in flags):
            reader.position += len(flags) + 1
    while (reader.peek() in _ZSH_PREFIXES or reader.peek() == "!") and reader.peek(1) not in "}:":
        reader.position += 1
    prefix = reader.text[start : reader.position]
    return "length" if prefix == "#" else prefix and "other"
