"""Parses words: their quotes and pattern groups, and the parameters, commands and arithmetic inside them.

Functions that take `parts` append what they read to that list.
"""

from shellhook.core.i18n import tr
from shellhook.syntax import escapes
from shellhook.syntax.nodes import Arithmetic, Literal, Parameter, Part, Substitution, Word
from shellhook.syntax.reader import Reader

_WORD_ENDS = frozenset(("", " ", "\t", "\n", ";", "&", "|", ")"))
_QUOTING = frozenset("\\'\"$`")
_PATTERN_CHARACTERS = frozenset("{}[]*~")
_EXTENDED_GLOBS = frozenset("?*+@!")
_MAY_EXPAND = frozenset("*?[{(~")
_LONGEST_NUMBER_RANGE = 42

_SPECIAL_NAMES = frozenset("@*#?-$!0123456789")
_DEFAULTING = (":-", ":=", ":?", ":+", "-", "=", "?", "+")
_OPERATORS = (*_DEFAULTING, "##", "%%", "//", "^^", ",,", "#", "%", "/", "^", ",", ":", "@")
_ZSH_PREFIXES = frozenset("=~^+#")
_ZSH_MODIFIERS = frozenset("aAehlPqQrtu")
_LONGEST_ZSH_FLAGS = 64

_CLOSING_BRACKETS = {"[": "]", "{": "}", "(": ")", "<": ">"}
_QUALIFIERS_WITH_TEXT = "eugfP"


def starts_here(reader: Reader) -> bool:
    """Return whether a word starts at the reader's position."""
    char = reader.peek()
    if char == "<" or char == ">":
        return reader.peek(1) == "(" or _number_range_end(reader) > 0
    if char == "(":
        return reader.zsh and reader.peek(1) != ")"
    return char not in _WORD_ENDS and not _closes_brace_group(reader, reader.position)


def read(reader: Reader, groups: bool = False, regex: bool = False) -> Word:
    """Read the word that starts here, which may be empty.

    With `groups`, parentheses are part of the word, as they always are in zsh. With `regex`, so is `|`.
    """
    text, start = reader.text, reader.position
    end = reader.word_stops.find(0, start)
    if text[end : end + 1] in _WORD_ENDS and not regex and "?" not in (plain := text[start:end]):
        reader.position = end
        return Word([Literal(plain, False)], plain, reader.offsets[start], reader.offsets[end])
    return make_word(reader, _read_unquoted(reader, groups or regex or reader.zsh, regex), start)


def make_word(reader: Reader, parts: list[Part], start: int) -> Word:
    """Return the word of these parts, which were read from `start` up to here."""
    return Word(parts, _plain_value(parts), reader.offsets[start], reader.offsets[reader.position])


def _plain_value(parts: list[Part]) -> str | None:
    pieces = []
    unquoted = []  # with a quote in place of each quoted piece
    for part in parts:
        if not isinstance(part, Literal):
            return None
        pieces.append(part.text)
        unquoted.append("'" if part.quoted else part.text)
    return None if _can_expand("".join(unquoted)) else "".join(pieces)


def _can_expand(unquoted: str) -> bool:
    if _MAY_EXPAND.isdisjoint(unquoted):
        return False
    if "*" in unquoted or "?" in unquoted or "(" in unquoted or unquoted.startswith("~") or "=~/" in unquoted:
        return True
    has_brackets = "]" in unquoted.partition("[")[2]
    return has_brackets or ("{" in unquoted and ("," in unquoted or ".." in unquoted))


# Unquoted text and patterns


def _read_unquoted(reader: Reader, groups: bool, regex: bool) -> list[Part]:
    parts: list[Part] = []
    open_braces = 0
    if reader.zsh and reader.is_at("=("):
        parts.append(_read_process_substitution(reader))
    while True:
        start = reader.position
        open_braces = _skip_unquoted_text(reader, open_braces, regex)
        if reader.position > start:
            parts.append(Literal(reader.since(start), False))
        char = reader.peek()
        if char in _QUOTING:
            _read_quoting(reader, parts, False)
        elif char == "(" and _opens_pattern_group(reader, parts, groups):
            _read_pattern_group(reader, parts)
        elif char in _WORD_ENDS or not _read_angled(reader, parts):
            return parts


def _skip_unquoted_text(reader: Reader, open_braces: int, regex: bool) -> int:
    """Move past text that is neither quoted nor substituted. Return how many of the word's braces are then open."""
    text, position = reader.text, reader.position
    while True:
        position = reader.word_stops.find(0, position)
        char = text[position : position + 1]
        is_text = char in _PATTERN_CHARACTERS or (regex and char == "|")
        if char == "{":
            open_braces += 1
        elif char == "}" and open_braces:
            open_braces -= 1
        elif char == "}":
            is_text = not _closes_brace_group(reader, position)
        elif char == "\r":
            is_text = text[position + 1 : position + 2] not in "\n"
        if not is_text:
            reader.position = position
            return open_braces
        position += 1


def _closes_brace_group(reader: Reader, position: int) -> bool:
    """Return whether the brace that closes `{ … }` stands here. zsh needs no `;` or blank before it."""
    if not (reader.zsh and reader.open_braces and reader.text.startswith("}", position)):
        return False
    following = reader.text[position + 1 : position + 2]
    return following in _WORD_ENDS or following in "<>\r"


def _opens_pattern_group(reader: Reader, parts: list[Part], groups: bool) -> bool:
    last = parts[-1] if parts else None
    if isinstance(last, Literal) and not last.quoted and last.text[-1] in _EXTENDED_GLOBS:
        return True
    return groups and reader.peek(1) != ")"


def _read_pattern_group(reader: Reader, parts: list[Part]) -> None:
    """Read `@(a|b)` or zsh's `(.om)` as one piece of text, followed by the substitutions and commands inside it."""
    start = reader.position
    reader.position += 1
    inside = read_enclosed(reader, "(", ")", False)
    is_closed = reader.take(")")
    kind = ""
    last = parts[-1] if parts else None
    if isinstance(last, Literal) and not last.quoted and last.text[-1] in "!@+":
        kind = last.text[-1]
        last.text = last.text[:-1]
    parts.append(Literal(kind + reader.since(start), False))
    parts += [part for part in inside if not isinstance(part, Literal)]
    if not is_closed:
        reader.report_unclosed("(", start)
    elif reader.zsh:
        parts += _qualifier_commands(reader, inside, start)


def _qualifier_commands(reader: Reader, inside: list[Part], start: int) -> list[Part]:
    """Parse the code in zsh's glob qualifiers, `*(e:'code':)` and `*(+command)`, which were just read from `start`."""
    if any(isinstance(part, Literal) and not part.quoted and "|" in part.text for part in inside):
        return []  # these are the alternatives of a pattern
    qualifiers = "".join(part.text if isinstance(part, Literal) else "$_" for part in inside)
    source = reader.since(start)
    found: list[Part] = []
    for code in _code_in_qualifiers(qualifiers):
        first = start + max(0, source.find(code))
        inner = reader.inner(code, reader.offsets[first : first + len(code) + 1])
        found.append(Substitution("qualifier", inner.read_commands(inner, ""), False, source))
        reader.absorb(inner)
    return found


def _code_in_qualifiers(qualifiers: str) -> list[str]:
    found = []
    position = 0
    while position + 1 < len(qualifiers):
        letter, following = qualifiers[position], qualifiers[position + 1]
        position += 1
        if letter == "+" and following.isidentifier():
            start = position
            while position < len(qualifiers) and ("_" + qualifiers[position]).isidentifier():
                position += 1
            found.append(qualifiers[start:position])
        elif letter == "e" or (letter in _QUALIFIERS_WITH_TEXT and not following.isdigit() and following not in "+-="):
            end = qualifiers.find(_CLOSING_BRACKETS.get(following, following), position + 1)
            if end < 0:
                break
            if letter == "e":
                found.append(qualifiers[position + 1 : end])
            position = end + 1
    return found


def _read_angled(reader: Reader, parts: list[Part]) -> bool:
    """Read a process substitution or zsh's `<1-5>`, which look like redirects. Return whether one stood here."""
    if reader.is_at(("<(", ">(")):
        parts.append(_read_process_substitution(reader))
    elif end := _number_range_end(reader):
        parts.append(Literal("[0-9]*", False))
        reader.position = end
    else:
        return False
    return True


def _number_range_end(reader: Reader) -> int:
    """Return where zsh's `<1-5>` ends, or 0 if none starts here."""
    if not (reader.zsh and reader.is_at("<")):
        return 0
    start = reader.position
    inside, closer, _ = reader.text[start + 1 : start + _LONGEST_NUMBER_RANGE].partition(">")
    is_range = closer and inside.count("-") == 1 and not inside.strip("0123456789-")
    return start + len(inside) + 2 if is_range else 0


def read_enclosed(reader: Reader, opener: str, closer: str, quoted: bool) -> list[Part]:
    """Read up to the closing bracket, and leave that unread. Blanks and operators are text here."""
    text = reader.text
    parts: list[Part] = []
    start = position = reader.position
    unclosed = 0
    reader.descend()
    while True:
        position = reader.word_stops.find(0, position)
        char = text[position : position + 1]
        is_end = not char or (char == closer and not unclosed)
        is_process = not quoted and text.startswith(("<(", ">("), position)
        if not (is_end or is_process or char in _QUOTING):
            if char == opener:
                unclosed += 1
            elif char == closer:
                unclosed -= 1
            position += 1
            continue
        if position > start:
            parts.append(Literal(text[start:position], quoted))
        reader.position = position
        if is_end:
            reader.ascend()
            return parts
        if is_process:
            parts.append(_read_process_substitution(reader))
        else:
            _read_quoting(reader, parts, quoted)
        start = position = reader.position


# Quotes


def _read_quoting(reader: Reader, parts: list[Part], quoted: bool) -> None:
    """Read what starts with a quote, a backslash, a backtick or `$`."""
    char = reader.peek()
    if char == "$":
        reader.position += 1
        reader.skip_continuations()
        if reader.peek() == "'":
            parts.append(_read_dollar_quoted(reader))
        elif reader.peek() != '"':  # `$"…"` is read as `"…"`
            parts.append(_read_after_dollar(reader, quoted))
    elif char == "'":
        _read_single_quoted(reader, parts, quoted)
    elif char == '"':
        start, count = reader.position, len(parts)
        reader.position += 1
        read_interpolated(reader, parts, '"')
        if len(parts) == count:
            parts.append(Literal("", True))
        reader.close('"', '"', start)
    elif char == "`":
        parts.append(_read_backticks(reader, quoted, ""))
    else:
        _read_escape(reader, parts)


def _read_escape(reader: Reader, parts: list[Part]) -> None:
    escaped = reader.peek(1)
    if escaped == "\r" and reader.peek(2) == "\n":
        reader.fail(tr("a backslash does not continue a line that ends in CRLF"), reader.position)
    reader.position += 1 + len(escaped)
    if escaped in "\n":
        reader.note_continuation(reader.position)
    else:
        parts.append(Literal(escaped, True))


def _read_dollar_quoted(reader: Reader) -> Literal:
    text, start = reader.text, reader.position
    end = text.find("'", start + 1)
    while end >= 0 and escapes.is_escaped(text, end):
        end = text.find("'", end + 1)
    reader.position = len(text) if end < 0 else end
    value = escapes.decode(reader.since(start + 1), reader.zsh)
    reader.close("'", "$'", start)
    return Literal(value, True)


def _read_single_quoted(reader: Reader, parts: list[Part], quoted: bool) -> None:
    start = reader.position
    end = reader.text.find("'", start + 1)
    if quoted and (end < 0 or reader.zsh):
        parts.append(Literal("'", True))
        reader.position += 1
    elif end < 0:
        parts.append(Literal(reader.text[start + 1 :], True))
        reader.position = len(reader.text)
        reader.report_unclosed("'", start)
    elif quoted:  # in "${x:-'…'}" and in arithmetic, single quotes hide a bracket but not a substitution
        inner = reader.excerpt([(start, end + 1)])
        read_interpolated(inner, parts, "")
        reader.absorb(inner)
        reader.position = end + 1
    else:
        parts.append(Literal(reader.text[start + 1 : end], True))
        reader.position = end + 1


def read_interpolated(reader: Reader, parts: list[Part], closer: str) -> None:
    """Read the inside of double quotes or, with no `closer`, the body of a heredoc."""
    text = reader.text
    escapable = "$`\\\n" + closer
    start = position = reader.position
    while True:
        position = reader.quoted_stops.find(0, position)
        char = text[position : position + 1]
        escaped = text[position + 1 : position + 2] if char == "\\" else ""
        if (char == '"' and not closer) or (char == "\\" and not (escaped and escaped in escapable)):
            position += 1
            continue
        if position > start:
            parts.append(Literal(text[start:position], True))
        reader.position = position
        if char == "\\":
            start = position + (2 if escaped == "\n" else 1)
            position += 2
            continue
        if char == "$":
            reader.position += 1
            parts.append(_read_after_dollar(reader, True))
        elif char == "`":
            parts.append(_read_backticks(reader, True, closer))
        else:
            return
        start = position = reader.position


# Commands and arithmetic


def _read_after_dollar(reader: Reader, quoted: bool) -> Part:
    start = reader.position - 1
    reader.skip_continuations()
    char = reader.peek()
    if char == "(":
        if expression := read_arithmetic(reader):
            return Arithmetic(expression, reader.since(start))
        reader.position += 1
        return _read_substitution(reader, ")", "$(", quoted, reader.position - len("$("))
    if char == "{" and reader.peek(1) in (" ", "\t", "\n", "|"):  # bash 5.3 runs these in the shell itself
        reader.take_any(("{|", "{"))
        return _read_substitution(reader, "}", "$(", quoted, start)
    if char == "{":
        return _read_braced_parameter(reader, quoted, start)
    if char == "[":
        return Arithmetic(read_index(reader), reader.since(start))
    return _read_bare_parameter(reader, quoted, start)


def _read_process_substitution(reader: Reader) -> Substitution:
    start = reader.position
    kind = reader.take_any(("<(", ">(", "=("))
    return _read_substitution(reader, ")", kind, False, start)


def _read_substitution(reader: Reader, closer: str, kind: str, quoted: bool, start: int) -> Substitution:
    """Read commands up to `closer`. The heredocs and braces that are open outside do not count in them."""
    outside = reader.heredocs, reader.open_braces, reader.in_substitution
    reader.heredocs = []
    reader.open_braces = 1 if closer == "}" else 0
    reader.in_substitution = True
    reader.descend()
    body = reader.read_commands(reader, closer)
    reader.ascend()
    reader.close(closer, reader.text[start : start + 2], start)
    reader.heredocs, reader.open_braces, reader.in_substitution = outside
    return Substitution(kind, body, quoted, reader.since(start))


def _read_backticks(reader: Reader, quoted: bool, enclosing_quote: str) -> Substitution:
    """Take one level of backslashes off the text between backticks, and parse what is left."""
    text, opening = reader.text, reader.position
    spans = []
    start = position = opening + 1
    while (position := reader.quoted_stops.find(0, position)) < len(text) and text[position] != "`":
        if text[position] == "\\" and position + 1 < len(text):
            escaped = text[position + 1]
            if escaped in "$`\\\n" + enclosing_quote:
                spans.append((start, position))
                start = position + (2 if escaped == "\n" else 1)
            position += 1
        position += 1
    reader.position = position
    reader.close("`", "`", opening)
    inner = reader.excerpt([*spans, (start, position)])
    body = inner.read_commands(inner, "")
    reader.absorb(inner)
    return Substitution("$(", body, quoted, reader.since(opening))


def read_arithmetic(reader: Reader) -> Word | None:
    """Read `(( … ))`. Return None, with nothing read, if the parentheses open two subshells instead: `((a); b)`."""
    start, checkpoint = reader.position, reader.checkpoint()
    if start in reader.not_arithmetic or not reader.take("(("):
        return None
    expression = make_word(reader, read_enclosed(reader, "(", ")", True), start + 2)
    if reader.take("))"):
        return expression
    if not reader.peek():
        reader.report_unclosed("((", start)
        return expression
    reader.not_arithmetic.add(start)
    reader.rewind(checkpoint)
    return None


def read_index(reader: Reader) -> Word:
    """Read `[ … ]`."""
    start = reader.position
    reader.position += 1
    index = make_word(reader, read_enclosed(reader, "[", "]", True), start + 1)
    reader.close("]", "[", start)
    return index


# Parameters


def _read_parameter_name(reader: Reader, braced: bool) -> str:
    char = reader.peek()
    if char in _SPECIAL_NAMES and not (braced and char.isdigit()):
        reader.position += 1
        return char
    return reader.take_name()


def _read_bare_parameter(reader: Reader, quoted: bool, start: int) -> Part:
    """Read `$name`, which zsh lets have a prefix, an index and modifiers."""
    operator = ""
    if reader.zsh and reader.peek() in _ZSH_PREFIXES and reader.peek(1).isidentifier():
        operator = "length" if reader.peek() == "#" else "other"
        reader.position += 1
    name = _read_parameter_name(reader, braced=False)
    if not name:
        return Literal("$", True)
    has_index = reader.zsh and reader.peek() == "[" and reader.closes_bracket_in_token()
    index = read_index(reader) if has_index else None
    while reader.zsh and reader.peek() == ":" and reader.peek(1) in _ZSH_MODIFIERS:
        operator = "other"
        reader.position += 2
    return Parameter(name, quoted, reader.since(start), operator, None, index)


def _read_braced_parameter(reader: Reader, quoted: bool, start: int) -> Parameter:
    reader.position += 1
    prefix = _read_parameter_prefix(reader)
    name = "" if reader.is_at(("${", "$(")) else _read_parameter_name(reader, braced=True)
    index = read_index(reader) if name and reader.peek() == "[" else None
    operator = ""
    argument = None
    if reader.peek() != "}":
        operator = (reader.take_any(_OPERATORS) if name else "") or "other"
        # The quotes in a pattern count even inside double quotes.
        as_quoted = operator == ":" or (quoted and operator in (*_DEFAULTING, "other"))
        argument_start = reader.position
        parts = read_enclosed(reader, "{" if reader.zsh and not quoted else "", "}", as_quoted)
        argument = make_word(reader, parts, argument_start)
    reader.close("}", "${", start)
    return Parameter(name, quoted, reader.since(start), prefix or operator, argument, index)


def _read_parameter_prefix(reader: Reader) -> str:
    """Move past zsh's flags and any operator before the name. Return `length`, `other` or the empty string."""
    start = reader.position
    if reader.peek() == "(":
        flags, closer, _ = reader.text[start : start + _LONGEST_ZSH_FLAGS].partition(")")
        if closer and "$(" not in flags and "`" not in flags and (reader.zsh or "}" not in flags):
            reader.position += len(flags) + 1
    while (reader.peek() in _ZSH_PREFIXES or reader.peek() == "!") and reader.peek(1) not in "}:":
        reader.position += 1
    return {"": "", "#": "length"}.get(reader.since(start), "other")
