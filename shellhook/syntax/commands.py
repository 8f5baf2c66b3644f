"""Parses commands: lists, pipelines, simple and compound commands, and function definitions.

After a problem, parsing goes on from the next token that makes sense, so that no command is dropped.
"""

from collections.abc import Callable

from shellhook.syntax import redirects, words
from shellhook.syntax.nodes import (
    Assignment,
    Choice,
    ForEach,
    Function,
    Group,
    Literal,
    Loop,
    Node,
    Pipeline,
    Redirect,
    Sequence,
    Simple,
    Test,
    Word,
)
from shellhook.syntax.reader import Reader

_OPENERS = frozenset(("{", "[[", "if", "case", "for", "select", "while", "until", "function", "coproc"))
_ZSH_OPENERS = _OPENERS | {"foreach", "repeat"}
_CLOSERS = frozenset(("}", "then", "elif", "else", "fi", "do", "done", "esac"))
_ZSH_CLOSERS = _CLOSERS | {"end"}
_FIRST_OF_A_CLOSER = "}tefd"
_FIRST_OF_A_PREFIX = "!tn"  # `!`, `time` and `nocorrect`
_CASE_ENDS = (";;&", ";;", ";&", ";|")
_COMMAND_ENDS = frozenset(("", "\n", ";", "|", ")"))
_MAY_START_NO_WORD = frozenset("<>&(}")
_DECLARING = frozenset(("export", "declare", "local", "readonly", "typeset"))
_TAKING_PARENTHESES = frozenset(("let", "eval", "alias"))
_TEST_OPERATORS = ("&&", "||", "(", ")", "<", ">")
_BEFORE_A_TEST = ("&&", "||", "(", "!")  # anywhere else, zsh takes a parenthesis for the start of a pattern


def read_all(reader: Reader, closer: str) -> Sequence:
    """Read everything up to `closer` or the end. A stray closing word is reported and skipped."""
    body = _read_list(reader)
    while reader.peek() not in ("", closer):
        reader.report_unexpected()
        if reader.token():
            reader.skip_token()
        else:
            reader.position += 1
        body.items += _read_list(reader).items
    if reader.heredocs:
        redirects.report_unended_heredoc(reader, reader.heredocs[0].delimiter, reader.position)
    return body


# Lists and pipelines


def _skip_lines(reader: Reader) -> str:
    """Move past blanks, newlines and the heredocs that follow them, and return the character there."""
    while (char := reader.skip_blanks()) == "\n":
        reader.position += 1
        if reader.heredocs:
            redirects.read_heredocs(reader)
    return char


def _skip_separators(reader: Reader) -> str:
    while (char := _skip_lines(reader)) == ";":
        reader.position += 1
    return char


def _read_list(reader: Reader, *, short: bool = False, condition: bool = False) -> Sequence:
    """Read commands up to a closing word.

    A `short` list, the body of zsh's short forms, also ends at the first `;`. In zsh a `condition` needs no separator
    before the body that follows it.
    """
    items: list[tuple[Node, str]] = []
    separator = ";"
    while (char := _skip_lines(reader)) and not _is_at_closer(reader, char):
        if char in ";|&" and not reader.is_at("&>"):
            if not (reader.zsh and char == ";"):
                reader.report_unexpected()
            reader.position += 1
            continue
        command = _read_pipeline(reader)
        char = reader.skip_blanks()
        if short and not reader.is_at(("&&", "||")):
            return Sequence([*items, (command, ";")])
        separator = _read_separator(reader, char) if char else ";"
        items.append((command, separator or ";"))
        if not separator and not _is_at_closer(reader, char):
            if condition and reader.zsh:
                break
            reader.report_unexpected()
    if separator in ("&&", "||"):
        reader.report_unexpected()
    return Sequence(items)


def _is_at_closer(reader: Reader, char: str) -> bool:
    if char in _FIRST_OF_A_CLOSER:
        return reader.token() in (_ZSH_CLOSERS if reader.zsh else _CLOSERS)
    return char == ")" or (char == ";" and reader.is_at(_CASE_ENDS))


def _read_separator(reader: Reader, char: str) -> str:
    """Return the separator that starts with `char`, or the empty string if none does."""
    if char == "\n":
        return ";"
    if char == ";":
        return ";" if not _is_at_closer(reader, char) and reader.take(";") else ""
    if reader.take("&&") or reader.take("||"):
        return char * 2
    if char == "&":
        reader.position += 2 if reader.zsh and reader.peek(1) in ("!", "|") else 1
        return "&"
    return ""


def _read_pipeline(reader: Reader) -> Node:
    negated = reader.peek() in _FIRST_OF_A_PREFIX and _read_prefixes(reader)
    stages = [_read_command(reader)]
    while reader.skip_blanks() == "|" and reader.peek(1) != "|":
        reader.position += 2 if reader.peek(1) == "&" else 1
        char = _skip_lines(reader)
        if char in _COMMAND_ENDS or _is_at_closer(reader, char):
            reader.report_unexpected()
            break
        _read_prefixes(reader)
        stages.append(_read_command(reader))
    return Pipeline(stages, negated) if negated or len(stages) > 1 else stages[0]


def _read_prefixes(reader: Reader) -> bool:
    """Move past `!`, `time` and `nocorrect`, and return whether the pipeline is negated."""
    negated = False
    while (token := reader.token()) in ("!", "time") or (reader.zsh and token == "nocorrect"):
        start = reader.position
        reader.skip_token()
        reader.skip_blanks()
        if token == "!":
            negated = not negated
        elif token == "time":
            while reader.take_token("-p") or reader.take_token("--"):
                reader.skip_blanks()
            if reader.peek() == "-":  # any other option belongs to the program `time`, not to the reserved word
                reader.position = start
                break
    return negated


def _read_command(reader: Reader) -> Node:
    token, char = reader.token(), reader.peek()
    if reader.zsh and char == "{" and _opens_group_without_blank(reader):
        token = "{"
    if char == "(" or token in (_ZSH_OPENERS if reader.zsh else _OPENERS):
        return _read_compound(reader, token or char)
    return _read_simple(reader)


def _opens_group_without_blank(reader: Reader) -> bool:
    """Return whether the `{` here opens a group, as in zsh's `{ls}`. `{a,b}` and `{fd}>file` do not."""
    written, end = reader.scan(reader.token_stops, reader.position)
    return "," not in written and not (written.endswith("}") and reader.text.startswith(("<", ">"), end))


# Simple commands


def _read_simple(reader: Reader) -> Node:
    """Read a simple command, or a function definition if `()` follows its first word."""
    assignments: list[Assignment] = []
    found: list[Word] = []
    redirected: list[Redirect] = []
    start = end = reader.position
    may_assign = True
    takes_parentheses = False
    while (char := reader.skip_blanks()) not in _COMMAND_ENDS:
        if char in redirects.FIRST_CHARACTERS and redirects.read(reader, redirected):
            pass
        elif char == "(" and not assignments and _may_name_functions(reader, found) and _take_parentheses(reader):
            return _read_function_body(reader, found, start)
        elif char in _MAY_START_NO_WORD and not words.starts_here(reader):
            break
        elif may_assign and (assignment := _read_assignment(reader, index_may_hold_blanks=not found)):
            assignments.append(assignment)
        elif found:
            found.append(words.read(reader, takes_parentheses))
        else:
            if char == "=" and reader.zsh and reader.peek(1).isalpha():  # `=ls` is the path of ls
                reader.position += 1
            program = words.read(reader)
            found.append(program)
            may_assign = program.plain in _DECLARING
            takes_parentheses = program.plain in _TAKING_PARENTHESES
        end = reader.position
    return Simple(assignments, found, redirected, reader.offsets[start], reader.offsets[end])


def _read_assignment(reader: Reader, index_may_hold_blanks: bool) -> Assignment | None:
    name, end = reader.scan(reader.name_stops, reader.position)
    if not reader.text.startswith(("=", "+=", "["), end) or not name or (name[0].isdigit() and not reader.zsh):
        return None
    checkpoint = reader.checkpoint()
    reader.position = end
    index = None
    if reader.peek() == "[" and (index_may_hold_blanks or reader.closes_bracket_in_token()):
        index = words.read_index(reader)
    append = reader.take("+")
    if not reader.take("="):
        reader.rewind(checkpoint)
        return None
    if reader.peek() == "(":
        return Assignment(name, _read_parenthesised_words(reader), True, append, index)
    return Assignment(name, [words.read(reader)], False, append, index)


def _read_words(reader: Reader) -> list[Word]:
    found = []
    while reader.skip_blanks() and words.starts_here(reader):
        found.append(words.read(reader))
    return found


def _read_parenthesised_words(reader: Reader) -> list[Word]:
    start = reader.position
    reader.position += 1
    found = []
    while _skip_lines(reader) and words.starts_here(reader):
        found.append(words.read(reader))
    reader.close(")", "(", start)
    return found


# Compound commands. Each function in `_COMPOUND_READERS` begins after the opening word, which stands at `start`.


def _read_compound(reader: Reader, opener: str) -> Node:
    """Read the compound command that `opener` starts here, with its redirects."""
    start = reader.position
    if opener == "{":
        reader.position += 1
    elif opener != "(":  # a parenthesis may be the first of `((` or `()`
        reader.skip_token()
    reader.descend()
    command = _COMPOUND_READERS[opener](reader, start)
    reader.ascend()
    redirected: list[Redirect] = []
    while reader.skip_blanks() in redirects.FIRST_CHARACTERS and redirects.read(reader, redirected):
        pass
    if not redirected:
        return command
    if isinstance(command, Group) and not command.redirects:
        return Group(command.body, command.subshell, redirected)
    return Group(command, False, redirected)


def _read_parenthesised(reader: Reader, start: int) -> Node:
    """Read `(( … ))`, a subshell, or zsh's anonymous function."""
    if expression := words.read_arithmetic(reader):
        return Test("((", [expression])
    if _take_parentheses(reader):
        return _read_function_body(reader, [], start)
    reader.position += 1
    body = _read_list(reader)
    reader.close(")", "(", start)
    return Group(body, True, [])


def _read_braced(reader: Reader, start: int) -> Node:
    """Read `{ … }`, and zsh's `always { … }` after it."""
    reader.open_braces += 1
    body = _read_list(reader)
    reader.open_braces -= 1
    reader.close_with_token("}", "{", start)
    if reader.zsh and reader.skip_blanks() and reader.take_token("always"):
        if _skip_lines(reader) == "{":
            body.items.append((_read_compound(reader, "{"), ";"))
        else:
            reader.report_unexpected()
    return Group(body, False, [])


def _read_if(reader: Reader, start: int) -> Node:
    branches: list[tuple[Node | None, Node]] = []
    while True:
        condition = _read_list(reader, condition=True)
        is_long_form = reader.take_token("then")
        branches.append((condition, _read_list(reader) if is_long_form else _read_short_body(reader, "if", start)))
        reader.skip_blanks()
        if not reader.take_token("elif"):
            break
    if reader.take_token("else"):
        is_long_form = is_long_form or reader.skip_blanks() != "{"
        branches.append((None, _read_list(reader) if is_long_form else _read_short_body(reader, "if", start)))
    if is_long_form:
        reader.close_with_token("fi", "if", start)
    return Choice(branches)


def _read_short_body(reader: Reader, opener: str, start: int) -> Node:
    """Read the braces or the one command that zsh allows for `then … fi` and `do … done`.

    bash allows only braces, and only after `for`.
    """
    is_allowed = reader.zsh or (opener == "for" and reader.peek() == "{")
    if not (reader.peek() and is_allowed):
        reader.report_unclosed(opener, start)
    return _read_compound(reader, "{") if reader.token() == "{" else _read_list(reader, short=True)


def _read_loop_body(reader: Reader, opener: str, start: int) -> Node:
    _skip_separators(reader)
    if not reader.take_token("do"):
        return _read_short_body(reader, opener, start)
    body = _read_list(reader)
    reader.close_with_token("done", opener, start)
    return body


def _read_while(reader: Reader, start: int) -> Node:
    opener = "until" if reader.text.startswith("until", start) else "while"
    condition = _read_list(reader, condition=True)
    return Loop(condition, _read_loop_body(reader, opener, start))


def _read_repeat(reader: Reader, start: int) -> Node:
    reader.skip_blanks()
    count = words.read(reader)
    return Loop(Test("((", [count]), _read_loop_body(reader, "repeat", start))


def _read_for(reader: Reader, start: int) -> Node:
    reader.skip_blanks()
    if expression := words.read_arithmetic(reader):
        return Loop(Test("((", [expression]), _read_loop_body(reader, "for", start))
    variable, items = _read_loop_head(reader)
    return ForEach(variable, items, _read_loop_body(reader, "for", start))


def _read_foreach(reader: Reader, start: int) -> Node:
    variable, items = _read_loop_head(reader)
    if _skip_separators(reader) == "{" or reader.token() == "do":
        return ForEach(variable, items, _read_loop_body(reader, "foreach", start))
    body = _read_list(reader)
    reader.close_with_token("end", "foreach", start)
    return ForEach(variable, items, body)


def _read_loop_head(reader: Reader) -> tuple[str, list[Word] | None]:
    """Return the loop's first variable (zsh allows several), and its words if it has any."""
    names: list[str] = []
    while reader.skip_blanks() and (not names or (reader.zsh and reader.token() not in ("in", "do"))):
        name = reader.take_name()
        if not name:
            break
        names.append(name)
    if not names:
        reader.report_unexpected()
    variable = names[0] if names else ""
    if _skip_lines(reader) == "(" and reader.zsh:
        return variable, _read_parenthesised_words(reader)
    return variable, _read_words(reader) if reader.take_token("in") else None


def _read_case(reader: Reader, start: int) -> Node:
    reader.skip_blanks()
    tested = [words.read(reader)]  # the subject is expanded along with the first branch's patterns
    _skip_separators(reader)
    closer = "}" if reader.zsh and reader.take_token("{") else "esac"
    if closer == "esac":
        reader.close_with_token("in", "case", start)
    branches: list[tuple[Node | None, Node]] = []
    falls_through = False
    while _skip_separators(reader) and reader.token() != closer:
        tested += _read_case_patterns(reader, start)
        matches_all = len(tested) == 1 and _is_star(tested[0])
        branches.append((None if matches_all else Test("case", tested), _read_list(reader)))
        tested = []
        end = reader.take_any(_CASE_ENDS)
        if not end:
            break
        if end != ";;":
            falls_through = True
    reader.close_with_token(closer, "case", start)
    return Choice(branches or [(Test("case", tested), Sequence([]))], falls_through)


def _is_star(word: Word) -> bool:
    match word.parts:
        case [Literal(text="*", quoted=False)]:
            return True
    return False


def _read_case_patterns(reader: Reader, start: int) -> list[Word]:
    is_zsh_group = reader.take("(") and reader.zsh
    first = reader.position
    if is_zsh_group:
        patterns = [words.make_word(reader, words.read_enclosed(reader, "(", ")", False), first)]
    else:
        patterns = _read_alternatives(reader)
    if not reader.take(")"):
        reader.report_unclosed("case", start)
    elif is_zsh_group:  # the group may have been only the start of a pattern: `(a|b)*)`
        checkpoint = reader.checkpoint()
        rest = _read_alternatives(reader) if reader.peek() not in " \t" else []
        if reader.take(")"):
            return patterns + rest
        reader.rewind(checkpoint)
    return patterns


def _read_alternatives(reader: Reader) -> list[Word]:
    patterns = []
    while True:
        reader.skip_blanks()
        patterns.append(words.read(reader))
        if reader.skip_blanks() != "|":
            return patterns
        reader.position += 1


def _read_test(reader: Reader, start: int) -> Node:
    """Read `[[ … ]]`."""
    found: list[Word] = []
    while (char := _skip_lines(reader)) and reader.token() != "]]":
        first = reader.position
        opens_subtest = char == "(" and (not found or found[-1].plain in _BEFORE_A_TEST)
        if found and found[-1].plain == "=~" and (char in "(|" or words.starts_here(reader)):
            found.append(words.read(reader, regex=True))
        elif words.starts_here(reader) and not opens_subtest:
            found.append(words.read(reader))
        elif operator := reader.take_any(_TEST_OPERATORS):
            found.append(words.make_word(reader, [Literal(operator, True)], first))
        if reader.position == first:
            break
    reader.close_with_token("]]", "[[", start)
    return Test("[[", found)


def _read_coprocess(reader: Reader, start: int) -> Node:
    reader.skip_blanks()
    first = reader.position
    if reader.token() not in _OPENERS:
        reader.take_name()
        was_its_name = reader.skip_blanks() == "(" or (reader.token() in _OPENERS and not reader.zsh)
        if not was_its_name:
            reader.position = first
    if not reader.peek():
        reader.report_unclosed("coproc", start)
    return Sequence([(_read_command(reader), "&")])


# Function definitions


def _may_name_functions(reader: Reader, names: list[Word]) -> bool:
    """Return whether `()` after these words would define them. zsh defines several at once."""
    return len(names) == 1 or (reader.zsh and len(names) > 1)


def _take_parentheses(reader: Reader) -> bool:
    start = reader.position
    if reader.take("(") and reader.skip_blanks() == ")":
        return reader.take(")")
    reader.position = start
    return False


def _read_function(reader: Reader, start: int) -> Node:
    """Read a definition that starts with the word `function`."""
    names: list[Word] = []
    while reader.skip_blanks() not in "{(" and (reader.zsh or not names) and words.starts_here(reader):
        names.append(words.read(reader))
    _take_parentheses(reader)
    return _read_function_body(reader, names, start)


def _read_function_body(reader: Reader, names: list[Word], start: int) -> Node:
    char = _skip_lines(reader)
    suits_bash = bool(names) and (char == "(" or reader.token() in _OPENERS)
    if char in ";&|)" or not (reader.zsh or suits_bash):
        reader.report_unexpected()
    if char == "{":
        body = _read_compound(reader, "{")
    else:
        reader.descend()
        body = _read_command(reader)
        reader.ascend()
    arguments = [] if names else _read_words(reader)
    span = reader.offsets[start], reader.offsets[reader.position]
    defined = [Function(name, body, arguments, *span) for name in [word.unexpanded() for word in names] or [""]]
    return defined[0] if len(defined) == 1 else Sequence([(function, ";") for function in defined])


_COMPOUND_READERS: dict[str, Callable[[Reader, int], Node]] = {
    "(": _read_parenthesised,
    "{": _read_braced,
    "[[": _read_test,
    "if": _read_if,
    "case": _read_case,
    "for": _read_for,
    "select": _read_for,
    "foreach": _read_foreach,
    "while": _read_while,
    "until": _read_while,
    "repeat": _read_repeat,
    "function": _read_function,
    "coproc": _read_coprocess,
}
