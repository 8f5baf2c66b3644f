"""The handler for fish. Its code is translated to zsh, which also does not split a variable's value into words."""

import re

from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.programs import code
from shellhook.effects.shell.state import Stream
from shellhook.syntax import marks

_PIECE = re.compile(
    r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|\\.|(?<!\S)#[^\n]*+|\$\(|&&|\|\||[^\s'"\\$();|&]++|.""", re.S
)
_LEADING = re.compile(r"\s*+(?:(and|or|not|else|if|while|begin)(?:\s++|$))")
_SET = re.compile(r"set\s++(?:-\S++\s++)*+(\w++)(.*)", re.S)


def fish(run: Invocation) -> Stream | None:
    scope = run.inner_scope()
    given = [*run.flags.get("-C", ()), *run.flags.get("-c", ())]
    if not given and run.operands and (source := sources.read(run, run.operands[0])):
        given = [source.text]
        scope = sources.scope_in(run, source.name)
    if not given or run.only_pretends():
        return code.shell(run)
    scope.shell = "zsh"
    return run.script(_translate(marks.without_globs("\n".join(given))), scope)


def _translate(text: str) -> str:
    done: list[str] = []
    statement: list[str] = []
    blocks: list[str] = []  # what closes each that is open
    for piece in [*_PIECE.findall(text), "\n"]:
        if piece in (";", "\n", "&&", "||", "|"):
            done += [_translate_statement("".join(statement), blocks), "\n" if piece == ";" else piece]
            statement = []
        else:
            statement.append("$(" if piece == "(" else piece)
    return "".join(done)


def _translate_statement(text: str, blocks: list[str]) -> str:
    """Translate one statement. Every branch counts, so only loops keep their form."""
    position = 0
    previous = ""
    while found := _LEADING.match(text, position):
        if found[1] in ("if", "while", "begin") and previous != "else":
            blocks.append(":")
        position = found.end()
        previous = found[1]
    text = text[position:].lstrip()
    keyword = "".join(text.split(None, 1)[:1])
    if keyword == "end":
        return (blocks.pop() if blocks else ":") + text[3:]
    if keyword in ("for", "function", "switch"):
        blocks.append("done" if keyword == "for" else ":")
        return text + "; do :" if keyword == "for" else ":"
    if assigned := _SET.fullmatch(text):
        return f"{assigned[1]}=({assigned[2]})"
    return ":" if keyword == "case" else text
