"""Builtins that change the shell's state, and small tools whose output can be known."""

from __future__ import annotations

import os

from shellhook.effects import paths
from shellhook.effects.state import REMOTE_HOME, SILENT, Stream, Unknown
from shellhook.syntax import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.effects.invocation import Invocation

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\n", "\\": "\\"}


def change_folder(run: Invocation) -> Stream:
    scope, name = run.scope, run.call.program
    word = run.operands[0] if run.operands else ""
    if name == "popd" or (name == "pushd" and word[:1] in ("", "+")):
        target, scope.stack = (scope.stack[-1] if scope.stack and not word else ""), scope.stack[:-1]
    elif word == "-":
        target = scope.previous or ("" if run.walker.request.static else run.walker.request.env.get("OLDPWD", ""))
    elif run.operands:
        target = paths.absolute(word, scope.stale_folder or scope.cwd)
        if scope.stale_folder and not os.path.isdir(target):  # only then does `cd` start from where it really is
            target = paths.absolute(word, scope.cwd)
        scope.inherited_cwd &= not word.startswith("/")
    else:
        target = REMOTE_HOME if scope.host else run.walker.home
    if name == "pushd":
        scope.stack = (*scope.stack[-50:], scope.cwd)
    scope.stale_folder = ""
    scope.previous, scope.cwd = scope.cwd, target if len(target) < 4096 else ""
    return SILENT


def read(run: Invocation) -> Stream:
    for name in [*run.operands, *run.flags.get("-a", ())] or ["REPLY"]:
        unknown = Unknown("$" + name, many=run.stdin is not None)
        unknown.stream = run.stdin
        if run.stdin and run.stdin.text:
            unknown.alternatives = run.stdin.text.splitlines()
        mark = run.walker.mark(unknown)
        scope = run.scope.parent if run.scope.parent and "IFS" in run.scope.variables else run.scope
        scope.variables[name] = (mark, mark if run.stdin else "")
        _note_variable(run, name)
    return SILENT


def _note_variable(run: Invocation, name: str) -> None:
    from shellhook.effects import definitions

    if name.isupper():
        definitions.note_variable(run, name, run.scope)


def unset(run: Invocation) -> Stream:
    for name in run.operands:
        if "-f" in run.flags:
            run.walker.functions.pop(name, None)
        else:
            run.scope.variables[name] = ("", "")
    return SILENT


def set_arguments(run: Invocation) -> Stream | None:
    scope = run.scope
    for switch, name in zip(run.argv[1:], [*run.argv[2:], ""], strict=False) if run.call.program == "set" else ():
        scope.globs |= switch[:1] == "+" and "f" in switch
        if switch in ("-o", "+o"):
            from shellhook.effects import globbing

            globbing.switch(scope, [name], switch == "-o")
    if run.call.program == "shift":
        known = scope.positional is not None and not run.operands
        scope.positional = [*scope.positional[:1], *scope.positional[2:]] if known and scope.positional else None
    elif "--" in run.flags or (run.operands and not run.flags and run.operands[0][:1] != "+"):
        scope.positional = [(scope.positional or ["sh"])[0], *run.operands]
    return SILENT if run.argv[1:] else None


def shell_options(run: Invocation) -> Stream:
    """`shopt`, `setopt` and `unsetopt`."""
    from shellhook.effects import globbing

    if run.call.program != "shopt" or "-s" in run.flags or "-u" in run.flags:
        globbing.switch(run.scope, run.operands, run.call.program == "setopt" or "-s" in run.flags)
    return run.follow_rules()


def repeat_history(run: Invocation) -> Stream | None:
    """The shell's `fc` function has its text judged. `builtin fc` goes round that."""
    is_unseen = "-l" not in run.flags and not {"builtin", "command"}.isdisjoint(run.scope.wrappers)
    run.emit("shell.unreadable" if is_unseen else "program.unknown", run.call.text)
    return None


def alias(run: Invocation) -> Stream | None:
    for word in run.operands:
        name, equals, text = marks.without_globs(word).partition("=")
        if equals:
            run.walker.aliases[name] = text
            run.emit("program.change", name)
    return None


def echo(run: Invocation) -> Stream:
    words, escapes = run.argv[1:], run.scope.shell == "zsh"
    while words and words[0][:1] == "-" and words[0][1:] and not words[0][1:].strip("neEr"):
        words, escapes = words[1:], escapes or "e" in words[0]
    text = " ".join(words)
    return _printed(run, (_unescaped(text) if escapes else text) + "\n")


def printf(run: Invocation) -> Stream:
    template, *values = run.operands or [""]
    head, *pieces = _unescaped(template).replace("%%", "\0").split("%")
    printed = []
    for start in range(0, max(len(values), 1), len(pieces)) if pieces else [0]:
        filling = [*values[start : start + len(pieces)], *[""] * len(pieces)]
        filled = (value + piece.lstrip("-+ #0123456789.*")[1:] for value, piece in zip(filling, pieces, strict=False))
        printed.append(run.walker.charged(head + "".join(filled)))
    text = "".join(printed).replace("\0", "%")
    if "-v" in run.flags:
        run.scope.variables[run.flag("-v")] = (text, text)
        _note_variable(run, run.flag("-v"))
        return SILENT
    return _printed(run, text)


def _printed(run: Invocation, text: str) -> Stream:
    stream = Stream(text)
    stream.producer = run.call
    stream.decoded = "\\x" in text or "\\1" in text
    return stream


def _unescaped(text: str) -> str:
    first, *rest = text.split("\\")
    return first + "".join(
        _ESCAPES[piece[0]] + piece[1:] if piece and piece[0] in _ESCAPES else "\\" + piece for piece in rest
    )


def cat(run: Invocation) -> Stream:
    run.follow_rules()
    streams = [run.contents(word) for word in run.operands or ["-"]]
    stream = Stream()
    stream.__dict__.update(Stream.joined(streams).__dict__)
    stream.producer = stream.producer or run.call
    stream.verbatim = all(each.verbatim for each in streams)
    return stream


def tee(run: Invocation) -> Stream | None:
    for word in () if run.only_pretends() else run.operands:
        for effect in run.file("write" if "-a" in run.flags else "overwrite", word):
            run.walker.written[effect.target] = run.stdin or Stream()
    return run.stdin


def mktemp(run: Invocation) -> Stream:
    template = run.operands[0] if run.operands else "tmp.XXXXXXXXXX"
    in_temporary_folder = not run.operands or "-t" in run.flags or "-p" in run.flags
    path = os.path.join((run.flag("-p") or "/tmp") if in_temporary_folder else "", template)
    run.file("create", path)
    return Stream(path + "\n")


def name_of(run: Invocation) -> Stream | None:
    """`pwd`, `dirname`, `basename`, `realpath`, `readlink -f` and `which`."""
    name, word = run.call.program, run.operands[0] if len(run.operands) == 1 else ""
    if name == "pwd":
        text = run.scope.stale_folder or run.cwd
    elif not word or not marks.is_plain(word):
        return None
    elif name == "dirname":
        text = os.path.dirname(word.rstrip("/") or "/") or "."
    elif name in ("realpath", "readlink"):
        text = paths.absolute(word, run.cwd) if name == "realpath" or "-f" in run.flags else ""
        is_literal = not {"-s", "--strip", "--no-symlinks"}.isdisjoint(run.flags)
        if text and run.walker.request.reads_disk and not (is_literal or run.scope.host or "\0" in text):
            text = marks.without_marks(os.path.realpath(os.path.join(run.cwd, word)))
    else:
        text = os.path.basename(word.rstrip("/")) if name == "basename" else f"/usr/bin/{word}"
    return Stream(text + "\n") if text else None
