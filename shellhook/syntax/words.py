"""Words: quotes, escapes and pattern groups."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.syntax import escapes, qualifiers, substitutions
from shellhook.syntax.nodes import Literal, Part, Word
from shellhook.syntax.reader import Reader

_ENDS = frozenset(("", " ", "\t", "\n", ";", "&", "|", ")"))
_QUOTING = frozenset("\\'\"$`")
_EXTENDED_GLOBS = frozenset("?*+@!")
_MAYBE_LIVE = frozenset("*?[{(~")
_LONGEST_NUMBER_RANGE = 42


def starts_here(reader: Reader) -> bool:
    char = reader.peek()
    if char == "<" or char == ">":
        return reader.peek(1) == "(" or _number_range_end(reader, reader.position) > 0
    if char == "(":
        return reader.zsh and reader.peek(1) != ")"
    return char not in _ENDS and not _closes_group(reader, reader.position)


def read(reader: Reader, groups: bool = False, regex: bool = False) -> Word:
    """The word that starts here, which may be empty. With `groups`, parentheses are part of it, as they are in zsh."""
    text, start = reader.text, reader.position
    end = reader.word_stops.find(0, start)
    if text[end : end + 1] in _ENDS and not regex and "?" not in (plain := text[start:end]):
        reader.position = end
        return Word([Literal(plain, False)], plain, reader.offsets[start], reader.offsets[end])
    return finished(reader, _bare_parts(reader, groups or regex or reader.zsh, regex), start)


def finished(reader: Reader, parts: list[Part], start: int) -> Word:
    return Word(parts, _plain_value(parts), reader.offsets[start], reader.offsets[reader.position])


def _plain_value(parts: list[Part]) -> str | None:
    pieces, bare = [], []
    for part in parts:
        if not isinstance(part, Literal):
            return None
        pieces.append(part.text)
        bare.append("'" if part.quoted else part.text)
    return None if _can_expand("".join(bare)) else "".join(pieces)


def _can_expand(bare: str) -> bool:
    if _MAYBE_LIVE.isdisjoint(bare):
        return False
    if "*" in bare or "?" in bare or "(" in bare or bare[0] == "~" or "=~/" in bare:
        return True
    return "]" in bare.partition("[")[2] or ("{" in bare and ("," in bare or ".." in bare))


def _bare_parts(reader: Reader, groups: bool, regex: bool) -> list[Part]:
    text, first = reader.text, reader.position
    parts: list[Part] = []
    start = position = first
    braces = 0
    if reader.zsh and text.startswith("=(", first):
        substitutions.read_commands(reader, parts, "=(", False)
        start = position = reader.position
    while True:
        position = reader.word_stops.find(0, position)
        char = text[position : position + 1]
        if char and (char in "{}[]*~" or (regex and char == "|")):
            if char == "}" and not braces and _closes_group(reader, position):
                char = ""
            else:
                braces = max(0, braces + (char == "{") - (char == "}"))
                position += 1
                continue
        elif char == "\r" and text[position + 1 : position + 2] not in "\n":
            position += 1
            continue
        if position > start:
            parts.append(Literal(text[start:position], False))
        reader.position = position
        if char in _QUOTING:
            _read_quoting(reader, parts, False)
        elif char == "(" and _opens_group(reader, parts, groups):
            _read_group(reader, parts)
        elif char in _ENDS or not _read_angled(reader, parts):
            return parts
        start = position = reader.position


def _closes_group(reader: Reader, position: int) -> bool:
    """zsh needs no `;` or blank before the brace that closes `{ … }`."""
    if not (reader.zsh and reader.open_braces and reader.text.startswith("}", position)):
        return False
    following = reader.text[position + 1 : position + 2]
    return following in _ENDS or following in "<>\r"


def _opens_group(reader: Reader, parts: list[Part], groups: bool) -> bool:
    last = parts[-1] if parts else None
    if isinstance(last, Literal) and not last.quoted and last.text[-1] in _EXTENDED_GLOBS:
        return True
    return groups and reader.peek(1) != ")"


def _read_group(reader: Reader, parts: list[Part]) -> None:
    """The group becomes one piece of text, with the character that says what kind it is, and then what it runs."""
    start, kind = reader.position, ""
    reader.position += 1
    inside = read_enclosed(reader, "(", ")", False)
    closed = reader.take(")")
    if parts and isinstance(last := parts[-1], Literal) and not last.quoted and last.text[-1] in "!@+":
        last.text, kind = last.text[:-1], last.text[-1]
    parts.append(Literal(kind + reader.text[start : reader.position], False))
    parts += [part for part in inside if not isinstance(part, Literal)]
    if not closed:
        reader.unclosed("(", start)
    elif reader.zsh:
        parts += qualifiers.code_in(reader, inside, start)


def _read_angled(reader: Reader, parts: list[Part]) -> bool:
    """Process substitution and zsh's `<1-5>`, which look like redirects."""
    if reader.peek(1) == "(" and reader.peek() in "<>":
        substitutions.read_commands(reader, parts, reader.peek() + "(", False)
    elif end := _number_range_end(reader, reader.position):
        parts.append(Literal("[0-9]*", False))
        reader.position = end
    else:
        return False
    return True


def _number_range_end(reader: Reader, position: int) -> int:
    if not (reader.zsh and reader.text.startswith("<", position)):
        return 0
    inside, closed, _ = reader.text[position + 1 : position + _LONGEST_NUMBER_RANGE].partition(">")
    is_range = closed and inside.count("-") == 1 and not inside.strip("0123456789-")
    return position + len(inside) + 2 if is_range else 0


def read_enclosed(reader: Reader, opener: str, closer: str, quoted: bool) -> list[Part]:
    """Everything up to the bracket that closes, which is left unread. Blanks and operators are text here."""
    text = reader.text
    parts: list[Part] = []
    start = position = reader.position
    unclosed = 0
    reader.descend()
    while True:
        position = reader.word_stops.find(0, position)
        char = text[position : position + 1]
        ends = not char or (char == closer and not unclosed)
        runs = not quoted and text.startswith(("<(", ">("), position)
        if not (ends or runs or char in _QUOTING):
            unclosed += (char == opener) - (char == closer)
            position += 1
            continue
        if position > start:
            parts.append(Literal(text[start:position], quoted))
        reader.position = position
        if ends:
            reader.depth -= 1
            return parts
        if runs:
            _read_angled(reader, parts)
        else:
            _read_quoting(reader, parts, quoted)
        start = position = reader.position


def _read_quoting(reader: Reader, parts: list[Part], quoted: bool) -> None:
    char = reader.peek()
    if char == "$":
        reader.position += 1
        while reader.take("\\\n"):
            pass
        if reader.peek() == "'":
            parts.append(Literal(escapes.read_quoted(reader), True))
        elif reader.peek() != '"':
            substitutions.read_after_dollar(reader, parts, quoted)
    elif char == "'":
        _read_single_quoted(reader, parts, quoted)
    elif char == '"':
        start, count = reader.position, len(parts)
        reader.position += 1
        read_interpolated(reader, parts, '"')
        if len(parts) == count:
            parts.append(Literal("", True))
        if not reader.take('"'):
            reader.unclosed('"', start)
    elif char == "`":
        substitutions.read_backticks(reader, parts, quoted, "")
    else:
        _read_escape(reader, parts)


def _read_escape(reader: Reader, parts: list[Part]) -> None:
    escaped = reader.peek(1)
    if escaped == "\r" and reader.peek(2) == "\n":
        reader.fail(tr("a backslash does not continue a line that ends in CRLF"), reader.position)
    reader.position += 1 + len(escaped)
    if escaped in "\n":
        reader.continued(reader.position)
    else:
        parts.append(Literal(escaped, True))


def _read_single_quoted(reader: Reader, parts: list[Part], quoted: bool) -> None:
    start = reader.position
    end = reader.text.find("'", start + 1)
    if quoted and (end < 0 or reader.zsh):
        parts.append(Literal("'", True))
        reader.position += 1
    elif end < 0:
        parts.append(Literal(reader.text[start + 1 :], True))
        reader.position = len(reader.text)
        reader.unclosed("'", start)
    elif quoted:  # in "${x:-'…'}" and in arithmetic they hide a bracket, but not a substitution
        inner = reader.excerpt([(start, end + 1)])
        read_interpolated(inner, parts, "")
        reader.absorb(inner)
        reader.position = end + 1
    else:
        parts.append(Literal(reader.text[start + 1 : end], True))
        reader.position = end + 1


def read_interpolated(reader: Reader, parts: list[Part], closer: str) -> None:
    """The inside of double quotes, or with no `closer` a heredoc's body."""
    text = reader.text
    start = position = reader.position
    while True:
        position = reader.quoted_stops.find(0, position)
        char = text[position : position + 1]
        escaped = text[position + 1 : position + 2] if char == "\\" else ""
        if (char == '"' and not closer) or (char == "\\" and not (escaped and escaped in "$`\\\n" + closer)):
            position += 1
            continue
        if position > start:
            parts.append(Literal(text[start:position], True))
        reader.position = position
        if char == "\\":
            start, position = position + 1 + (escaped == "\n"), position + 2
            continue
        if char == "$":
            reader.position += 1
            substitutions.read_after_dollar(reader, parts, True)
        elif char == "`":
            substitutions.read_backticks(reader, parts, True, closer)
        else:
            return
        start = position = reader.position
