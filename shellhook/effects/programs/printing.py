"""Handlers for small tools whose output can be known, such as echo, cat, mktemp and dirname."""

import os
import re
from dataclasses import replace

from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import follow_rules
from shellhook.effects.programs.builtins import set_variable
from shellhook.effects.shell import folders, paths
from shellhook.effects.shell.folders import Presence
from shellhook.effects.shell.state import (
    SILENT,
    Stream,
    Variable,
)
from shellhook.syntax import marks

# A NUL counts as a newline, so that a list for `xargs -0` splits like any other.
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\n", "\\": "\\"}


def echo(run: Invocation) -> Stream:
    words = run.argv[1:]
    escapes = run.scope.shell == "zsh"
    ending = "\n"
    while words and re.fullmatch("-[neEr]+", words[0]):
        option = words.pop(0)
        escapes = escapes or "e" in option
        if "n" in option:
            ending = ""
    text = " ".join(words)
    return _printed(run, (_unescaped(text) if escapes else text) + ending)


def printf(run: Invocation) -> Stream:
    template, *values = run.operands or [""]
    head, *pieces = _unescaped(template).replace("%%", "\0").split("%")
    printed = []
    for start in range(0, max(len(values), 1), len(pieces)) if pieces else [0]:
        filling = [*values[start : start + len(pieces)], *[""] * len(pieces)]
        filled = (_converted(value, piece) for value, piece in zip(filling, pieces, strict=False))
        printed.append(run.walker.charged(head + "".join(filled)))
    text = "".join(printed).replace("\0", "%")
    if "-v" in run.flags:
        set_variable(run, run.flag("-v"), Variable(text, text))
        return SILENT
    return _printed(run, text)


def _converted(value: str, piece: str) -> str:
    """Return what printf prints for a value and the piece of its template that follows the `%`."""
    if precision := re.match(r"-?\d*\.(\d{0,9})[sb]", piece):
        value = value[: int(precision[1] or 0)]
    elif piece.startswith("c"):
        value = value[:1]
    elif (width := re.match(r"(0?)(\d)([sd])", piece)) and marks.is_plain(value):
        value = value.zfill(int(width[2])) if width[1] and width[3] == "d" else value.rjust(int(width[2]))
    return value + piece.lstrip("-+ #0123456789.*")[1:]


def _printed(run: Invocation, text: str) -> Stream:
    return Stream(text, producer=run.call, decoded="\\x" in text or "\\1" in text)


def _unescaped(text: str) -> str:
    first, *rest = text.split("\\")
    return first + "".join(
        _ESCAPES[piece[0]] + piece[1:] if piece and piece[0] in _ESCAPES else "\\" + piece for piece in rest
    )


def cat(run: Invocation) -> Stream:
    follow_rules(run)
    streams = [run.contents(word) for word in run.operands or ["-"]]
    joined = Stream.joined(streams)
    return replace(joined, producer=joined.producer or run.call, verbatim=all(each.verbatim for each in streams))


def tee(run: Invocation) -> Stream | None:
    if run.only_pretends():
        return run.stdin
    for word in run.operands:
        for effect in run.file("write" if "-a" in run.flags else "overwrite", word):
            run.walker.written[effect.target] = run.stdin or Stream()
    return run.stdin


def mktemp(run: Invocation) -> Stream:
    template = run.operands[0] if run.operands else "tmp.XXXXXXXXXX"
    in_temporary_folder = not run.operands or "-t" in run.flags or "-p" in run.flags
    folder = run.flag("-p") or run.expander().variable("TMPDIR").value or "/tmp"
    path = os.path.join(folder if in_temporary_folder else "", template)
    holder = run.absolute(os.path.dirname(path)) if run.operands and run.sees_disk else ""
    fails = bool(holder) and folders.presence_after_effects(run.walker, holder) is Presence.MISSING
    run.file("create", path)
    return SILENT if fails else Stream(path + "\n")


def print_path(run: Invocation) -> Stream | None:
    """Give the path that `pwd`, `dirname`, `basename`, `realpath`, `readlink -f` or `which` prints."""
    name = run.call.program
    has_suffix = name == "basename" and len(run.operands) == 2 and run.flags.keys() <= {"--"}
    word = run.operands[0] if len(run.operands) == 1 or (has_suffix and marks.is_plain(run.operands[1])) else ""
    if name == "pwd":
        text = run.walker.folder_word(run.scope.stale_folder or run.cwd) or ""
        if "-P" in run.flags and run.cwd and run.sees_disk:
            text = marks.without_marks(os.path.realpath(run.cwd))
    elif not word or not marks.is_plain(word):
        output = run.output()
        if word and name in ("dirname", "realpath", "readlink"):
            output.near = paths.likely_roots(run, word, run.cwd)
        return output
    elif name == "dirname":
        text = os.path.dirname(word.rstrip("/") or "/") or "."
    elif name in ("realpath", "readlink"):
        text = run.absolute(word) if name == "realpath" or "-f" in run.flags else ""
        if text and run.sees_disk and "\0" not in text and not run.has_flag("-s", "--strip", "--no-symlinks"):
            text = marks.without_marks(os.path.realpath(os.path.join(run.cwd, word)))
    elif name == "basename":
        whole = os.path.basename(word.rstrip("/"))
        text = whole.removesuffix("".join(run.operands[1:])) or whole
    else:
        text = f"/usr/bin/{word}"
    return Stream(text + "\n") if text else None
