"""Lists, pipelines and simple commands. After a problem, reading goes on from the next token that makes sense."""

from __future__ import annotations

from shellhook.syntax import redirects, substitutions, words
from shellhook.syntax.nodes import Assignment, Node, Pipeline, Redirect, Sequence, Simple, Word
from shellhook.syntax.reader import Reader

OPENERS = frozenset(("{", "[[", "if", "case", "for", "select", "while", "until", "function", "coproc"))
CASE_ENDS = (";;&", ";;", ";&", ";|")
_ZSH_OPENERS = OPENERS | {"foreach", "repeat"}
_CLOSERS = frozenset(("}", "then", "elif", "else", "fi", "do", "done", "esac"))
_ZSH_CLOSERS = _CLOSERS | {"end"}
_DECLARING = frozenset(("export", "declare", "local", "readonly", "typeset"))
_TAKING_PARENTHESES = frozenset(("let", "eval", "alias"))
_COMMAND_ENDS = frozenset(("", "\n", ";", "|", ")"))
_MAYBE_NO_WORD = frozenset("<>&(}")


def read_all(reader: Reader, closer: str = "") -> Sequence:
    """Everything up to `closer` or the end, with any stray closing word reported and skipped."""
    body = read_list(reader)
    while reader.peek() not in ("", closer):
        reader.unexpected()
        if reader.token():
            reader.skip_token()
        else:
            reader.position += 1
        body.items += read_list(reader).items
    if reader.heredocs:
        from shellhook.syntax import heredocs  # noqa: PLC0415

        heredocs.report_missing(reader, reader.heredocs[0][1], reader.position)
    return body


def skip_lines(reader: Reader) -> str:
    """Move past blanks and newlines, and the heredocs that follow them. Returns the character there."""
    while (char := reader.skip_blanks()) == "\n":
        reader.position += 1
        if reader.heredocs:
            from shellhook.syntax import heredocs  # noqa: PLC0415

            heredocs.read_bodies(reader)
    return char


def read_list(reader: Reader, *, short: bool = False, condition: bool = False) -> Sequence:
    """Commands up to a closing word. A `short` list, the body of zsh's short forms, ends at the first `;` too."""
    items: list[tuple[Node, str]] = []
    separator = ";"
    while (char := skip_lines(reader)) and not _at_closer(reader, char):
        if char in ";|&" and not reader.text.startswith("&>", reader.position):
            if not (reader.zsh and char == ";"):
                reader.unexpected()
            reader.position += 1
            continue
        command = _pipeline(reader)
        char = reader.skip_blanks()
        if short and not reader.text.startswith(("&&", "||"), reader.position):
            return Sequence([*items, (command, ";")])
        separator = _separator(reader, char) if char else ";"
        items.append((command, separator or ";"))
        if not separator and not _at_closer(reader, char):
            if condition and reader.zsh:
                break
            reader.unexpected()
    if separator == "&&" or separator == "||":
        reader.unexpected()
    return Sequence(items)


def _at_closer(reader: Reader, char: str) -> bool:
    if char in "}tefd":
        return reader.token() in (_ZSH_CLOSERS if reader.zsh else _CLOSERS)
    return char == ")" or (char == ";" and reader.text.startswith(CASE_ENDS, reader.position))


def _separator(reader: Reader, char: str) -> str:
    if char == "\n":
        return ";"
    if char == ";":
        return ";" if not _at_closer(reader, char) and reader.take(";") else ""
    if reader.take("&&") or reader.take("||"):
        return char * 2
    if char == "&":
        reader.position += 2 if reader.zsh and reader.peek(1) in ("!", "|") else 1
        return "&"
    return ""


def _pipeline(reader: Reader) -> Node:
    negated = reader.peek() in "!tn" and _read_prefixes(reader)
    stages = [read_command(reader)]
    while reader.skip_blanks() == "|" and reader.peek(1) != "|":
        reader.position += 2 if reader.peek(1) == "&" else 1
        char = skip_lines(reader)
        if char in _COMMAND_ENDS or _at_closer(reader, char):
            reader.unexpected()
            break
        _read_prefixes(reader)
        stages.append(read_command(reader))
    return Pipeline(stages, negated) if negated or len(stages) > 1 else stages[0]


def _read_prefixes(reader: Reader) -> bool:
    """Move past `!`, `time` and `nocorrect`. Returns whether the pipeline is negated."""
    negated = False
    while (token := reader.token()) in ("!", "time") or (reader.zsh and token == "nocorrect"):
        start = reader.position
        reader.skip_token()
        reader.skip_blanks()
        negated ^= token == "!"
        if token == "time":
            while reader.take_token("-p") or reader.take_token("--"):
                reader.skip_blanks()
            if reader.peek() == "-":  # other options are those of the program `time`
                reader.position = start
                break
    return negated


def read_command(reader: Reader) -> Node:
    token, char = reader.token(), reader.peek()
    if reader.zsh and char == "{" and _is_tight_group(reader):
        token = "{"
    if char == "(" or token in (_ZSH_OPENERS if reader.zsh else OPENERS):
        from shellhook.syntax import compounds  # noqa: PLC0415

        return compounds.read(reader, token or char)
    return _simple(reader)


def _is_tight_group(reader: Reader) -> bool:
    """zsh needs no blank after `{`. `{a,b}` and `{fd}>file` are something else."""
    written, end = reader.run(reader.token_stops, reader.position)
    return "," not in written and not (written.endswith("}") and reader.text.startswith(("<", ">"), end))


def _simple(reader: Reader) -> Node:
    assignments: list[Assignment] = []
    found: list[Word] = []
    redirected: list[Redirect] = []
    start = end = reader.position
    assigning, groups = True, False
    while (char := reader.skip_blanks()) not in _COMMAND_ENDS:
        if char in redirects.FIRST_CHARACTERS and redirects.read(reader, redirected):
            pass
        elif char == "(" and not assignments and (definition := _definition(reader, found, start)):
            return definition
        elif char in _MAYBE_NO_WORD and not words.starts_here(reader):
            break
        elif assigning and (assignment := _assignment(reader, spaced_index=not found)):
            assignments.append(assignment)
        elif found:
            found.append(words.read(reader, groups))
        else:
            if char == "=" and reader.zsh and reader.peek(1).isalpha():  # `=ls` is the path of ls
                reader.position += 1
            found.append(words.read(reader))
            assigning, groups = found[0].plain in _DECLARING, found[0].plain in _TAKING_PARENTHESES
        end = reader.position
    return Simple(assignments, found, redirected, reader.offsets[start], reader.offsets[end])


def _definition(reader: Reader, names: list[Word], start: int) -> Node | None:
    from shellhook.syntax import functions  # noqa: PLC0415

    if (len(names) == 1 or (names and reader.zsh)) and functions.take_parentheses(reader):
        return functions.read_body(reader, names, start)
    return None


def _assignment(reader: Reader, spaced_index: bool) -> Assignment | None:
    name, end = reader.run(reader.name_stops, reader.position)
    if not reader.text.startswith(("=", "+=", "["), end) or not name or (name[0].isdigit() and not reader.zsh):
        return None
    checkpoint = reader.checkpoint()
    reader.position = end
    index = None
    if reader.peek() == "[" and (spaced_index or "]" in reader.run(reader.token_stops, end)[0]):
        index = substitutions.read_index(reader)
    append = reader.take("+")
    if not reader.take("="):
        reader.rewind(checkpoint)
        return None
    if reader.peek() == "(":
        return Assignment(name, read_parenthesised_words(reader), True, append, index)
    return Assignment(name, [words.read(reader)], False, append, index)


def read_words(reader: Reader) -> list[Word]:
    found = []
    while reader.skip_blanks() and words.starts_here(reader):
        found.append(words.read(reader))
    return found


def read_parenthesised_words(reader: Reader) -> list[Word]:
    start = reader.position
    reader.position += 1
    found = []
    while skip_lines(reader) and words.starts_here(reader):
        found.append(words.read(reader))
    if not reader.take(")"):
        reader.unclosed("(", start)
    return found
