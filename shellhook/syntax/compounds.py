"""Compound commands: groups, branches, loops and tests."""

from __future__ import annotations

from shellhook.syntax import commands, functions, redirects, substitutions, words
from shellhook.syntax.nodes import Choice, ForEach, Group, Literal, Loop, Node, Redirect, Sequence, Test, Word
from shellhook.syntax.reader import Reader

_TEST_OPERATORS = ("&&", "||", "(", ")", "<", ">")
_BEFORE_A_TEST = ("&&", "||", "(", "!")  # anywhere else, zsh takes a parenthesis for the start of a pattern


def read(reader: Reader, opener: str) -> Node:
    """The command that `opener` starts here, with its redirects."""
    start = reader.position
    if opener == "{":
        reader.position += 1
    elif opener != "(":
        reader.skip_token()
    reader.descend()
    command = _READERS[opener](reader, start)
    reader.depth -= 1
    found: list[Redirect] = []
    while reader.skip_blanks() in redirects.FIRST_CHARACTERS and redirects.read(reader, found):
        pass
    if found and isinstance(command, Group) and not command.redirects:
        command.redirects = found
    elif found:
        return Group(command, False, found)
    return command


def _close(reader: Reader, closer: str, opener: str, start: int) -> None:
    if not reader.take_token(closer):
        reader.unclosed(opener, start)


def _skip_separators(reader: Reader) -> str:
    while (char := commands.skip_lines(reader)) == ";":
        reader.position += 1
    return char


def _parenthesised(reader: Reader, start: int) -> Node:
    if expression := substitutions.read_arithmetic(reader):
        return Test([expression])
    if functions.take_parentheses(reader):
        return functions.read_body(reader, [], start)
    reader.position += 1
    body = commands.read_list(reader)
    if not reader.take(")"):
        reader.unclosed("(", start)
    return Group(body, True, [])


def _braced(reader: Reader, start: int) -> Node:
    body = _until_brace(reader, start)
    if reader.zsh and reader.skip_blanks() and reader.take_token("always"):
        if commands.skip_lines(reader) == "{":
            body.items.append((read(reader, "{"), ";"))
        else:
            reader.unexpected()
    return Group(body, False, [])


def _until_brace(reader: Reader, start: int) -> Sequence:
    reader.open_braces += 1
    body = commands.read_list(reader)
    reader.open_braces -= 1
    _close(reader, "}", "{", start)
    return body


def _if(reader: Reader, start: int) -> Node:
    branches: list[tuple[Node | None, Node]] = []
    while True:
        condition = commands.read_list(reader, condition=True)
        long_form = reader.take_token("then")
        branches.append((condition, commands.read_list(reader) if long_form else _short_body(reader, "if", start)))
        reader.skip_blanks()
        if not reader.take_token("elif"):
            break
    if reader.take_token("else"):
        long_form = long_form or reader.skip_blanks() != "{"
        branches.append((None, commands.read_list(reader) if long_form else _short_body(reader, "if", start)))
    if long_form:
        _close(reader, "fi", "if", start)
    return Choice(branches)


def _short_body(reader: Reader, opener: str, start: int) -> Node:
    """zsh lets braces, or one command, stand for `then … fi` and `do … done`. bash allows braces after `for`."""
    if not reader.peek() or not (reader.zsh or (opener == "for" and reader.peek() == "{")):
        reader.unclosed(opener, start)
    return read(reader, "{") if reader.token() == "{" else commands.read_list(reader, short=True)


def _loop_body(reader: Reader, opener: str, start: int) -> Node:
    _skip_separators(reader)
    if not reader.take_token("do"):
        return _short_body(reader, opener, start)
    body = commands.read_list(reader)
    _close(reader, "done", opener, start)
    return body


def _while(reader: Reader, start: int) -> Node:
    condition = commands.read_list(reader, condition=True)
    return Loop(condition, _loop_body(reader, reader.text[start : start + len("while")], start))


def _repeat(reader: Reader, start: int) -> Node:
    reader.skip_blanks()
    return Loop(Test([words.read(reader)]), _loop_body(reader, "repeat", start))


def _for(reader: Reader, start: int) -> Node:
    reader.skip_blanks()
    if expression := substitutions.read_arithmetic(reader):
        return Loop(Test([expression]), _loop_body(reader, "for", start))
    variable, items = _loop_head(reader)
    return ForEach(variable, items, _loop_body(reader, "for", start))


def _foreach(reader: Reader, start: int) -> Node:
    variable, items = _loop_head(reader)
    if _skip_separators(reader) == "{" or reader.token() == "do":
        return ForEach(variable, items, _loop_body(reader, "foreach", start))
    body = commands.read_list(reader)
    _close(reader, "end", "foreach", start)
    return ForEach(variable, items, body)


def _loop_head(reader: Reader) -> tuple[str, list[Word] | None]:
    names: list[str] = []
    while reader.skip_blanks() and (not names or (reader.zsh and reader.token() not in ("in", "do"))):
        name, reader.position = reader.run(reader.name_stops, reader.position)
        if not name:
            break
        names.append(name)
    if not names:
        reader.unexpected()
    variable = names[0] if names else ""
    if commands.skip_lines(reader) == "(" and reader.zsh:
        return variable, commands.read_parenthesised_words(reader)
    return variable, commands.read_words(reader) if reader.take_token("in") else None


def _case(reader: Reader, start: int) -> Node:
    reader.skip_blanks()
    branches: list[tuple[Node | None, Node]] = []
    tested, falls_through = [words.read(reader)], False
    _skip_separators(reader)
    closer = "}" if reader.zsh and reader.take_token("{") else "esac"
    if closer == "esac" and not reader.take_token("in"):
        reader.unclosed("case", start)
    while _skip_separators(reader) and reader.token() != closer:
        tested += _patterns(reader, start)
        matches_all = len(tested) == 1 and _is_star(tested[0])
        branches.append((None if matches_all else Test(tested), commands.read_list(reader)))
        tested = []
        end = next((end for end in commands.CASE_ENDS if reader.take(end)), "")
        if not end:
            break
        falls_through |= end != ";;"
    _close(reader, closer, "case", start)
    return Choice(branches or [(Test(tested), Sequence([]))], falls_through)


def _is_star(word: Word) -> bool:
    return [isinstance(part, Literal) and not part.quoted and part.text for part in word.parts] == ["*"]


def _patterns(reader: Reader, start: int) -> list[Word]:
    grouped, first = reader.take("(") and reader.zsh, reader.position
    if grouped:
        patterns = [words.finished(reader, words.read_enclosed(reader, "(", ")", False), first)]
    else:
        patterns = _alternatives(reader)
    if not reader.take(")"):
        reader.unclosed("case", start)
    elif grouped:  # in zsh that may have been the start of a pattern: `(a|b)*)`
        checkpoint = reader.checkpoint()
        rest = _alternatives(reader) if reader.peek() not in " \t" else []
        if reader.take(")"):
            return patterns + rest
        reader.rewind(checkpoint)
    return patterns


def _alternatives(reader: Reader) -> list[Word]:
    patterns = []
    while True:
        reader.skip_blanks()
        patterns.append(words.read(reader))
        if reader.skip_blanks() != "|":
            return patterns
        reader.position += 1


def _test(reader: Reader, start: int) -> Node:
    found: list[Word] = []
    while (char := commands.skip_lines(reader)) and reader.token() != "]]":
        first = reader.position
        if found and found[-1].plain == "=~" and (char in "(|" or words.starts_here(reader)):
            found.append(words.read(reader, regex=True))
        elif words.starts_here(reader) and (char != "(" or (found and found[-1].plain not in _BEFORE_A_TEST)):
            found.append(words.read(reader))
        elif operator := next((each for each in _TEST_OPERATORS if reader.take(each)), ""):
            found.append(words.finished(reader, [Literal(operator, True)], first))
        if reader.position == first:
            break
    _close(reader, "]]", "[[", start)
    return Test(found)


def _coprocess(reader: Reader, start: int) -> Node:
    reader.skip_blanks()
    first = reader.position
    if reader.token() not in commands.OPENERS:
        reader.position = reader.run(reader.name_stops, first)[1]
        named = reader.skip_blanks() == "(" or (reader.token() in commands.OPENERS and not reader.zsh)
        reader.position = reader.position if named else first
    if not reader.peek():
        reader.unclosed("coproc", start)
    return Sequence([(commands.read_command(reader), "&")])


_READERS = {
    "(": _parenthesised,
    "{": _braced,
    "[[": _test,
    "if": _if,
    "case": _case,
    "for": _for,
    "select": _for,
    "foreach": _foreach,
    "while": _while,
    "until": _while,
    "repeat": _repeat,
    "function": lambda reader, start: functions.read_after_keyword(reader, start),
    "coproc": _coprocess,
}
