"""Handlers for the builtins that change the shell's state, and for small tools whose output can be known."""

import os
import re
from dataclasses import replace

from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import follow_rules
from shellhook.effects.constructs import variables
from shellhook.effects.shell import folders, options, paths
from shellhook.effects.shell.folders import Presence
from shellhook.effects.shell.state import (
    ANY_FOLDER,
    SILENT,
    UNSET,
    FailedCd,
    Stream,
    UncertainFolder,
    Unknown,
    Variable,
)
from shellhook.effects.shell.values import Values
from shellhook.syntax import marks

_DEEPEST_STACK = 50
# A NUL counts as a newline, so that a list for `xargs -0` splits like any other.
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\n", "\\": "\\"}


def change_folder(run: Invocation) -> Stream:
    """Follow `cd`, `pushd` and `popd`."""
    walker, scope, name = run.walker, run.scope, run.call.program
    before = scope.borrowed()
    word = run.operands[0] if run.operands else ""
    if name == "popd" or (name == "pushd" and word[:1] in ("", "+")):
        target = scope.stack[-1] if scope.stack and not word else ""
        scope.stack = scope.stack[:-1]
        scope.failed_cd = None if target else FailedCd(before, is_certain=False)
    elif word == "-" and (scope.previous or isinstance(scope.previous, UncertainFolder)):
        target = scope.previous
    elif len(run.operands) > 1 or "-n" in run.flags:  # zsh rewrites the path, and bash refuses
        target = folders.here_or(scope, [ANY_FOLDER])
    else:
        if word == "-" or not run.operands:
            word = run.expander().folder(word)
        target = _destination(run, word)
        if word.startswith("/"):
            scope.inherited_cwd = False
        if run.sees_disk and (presence := folders.presence(walker, target)) is not Presence.THERE:
            scope.failed_cd = FailedCd(before, is_certain=presence is Presence.MISSING)
    if name == "pushd":
        scope.stack = (*scope.stack[-_DEEPEST_STACK:], scope.cwd)
    scope.stale_folder = ""
    scope.previous = scope.cwd
    scope.cwd = target
    for variable, folder in (("PWD", scope.cwd), ("OLDPWD", scope.previous)):
        if scope.holder_of(variable):
            value = walker.folder_word(folder)
            scope.variables[variable] = Variable(value, value)
    return SILENT


def _destination(run: Invocation, word: str) -> str:
    """Return where `cd` leads, with CDPATH and `-P` taken into account."""
    walker, scope = run.walker, run.scope
    can_look = run.sees_disk and marks.is_plain(word) and "\0" not in word
    if can_look and word and not word.startswith(("/", ".")):
        for start in (run.expander().variable("CDPATH").value or "").split(":"):
            if os.path.isdir(found := paths.absolute(os.path.join(start, word), scope.cwd)):
                if start.startswith("/"):
                    return found
                word = os.path.join(start, word)
                break
    if can_look and "-P" in run.flags and (scope.cwd or word.startswith("/")):
        return marks.without_marks(os.path.realpath(os.path.join(scope.cwd, word)))
    if scope.stale_folder and os.path.isdir(found := paths.absolute(word, scope.stale_folder)):
        return found  # only if that is missing does `cd` start from where it really is
    return folders.after_cd(walker, word, scope.cwd, scope.inherited_cwd)


def leave(run: Invocation) -> Stream:
    """Follow `exit`, `return`, `break` and `continue`."""
    scope, name = run.scope, run.call.program
    run.walker.work_left -= len(scope.parent.variables if scope.parent else ())  # which a snapshot copies
    if name == "return" and scope.returns:
        scope.returns.leaving.append(scope.snapshot(scope.returns.base))
    elif name in ("break", "continue") and scope.loops:
        loops = scope.loops[-1:] if run.operands in ([], ["1"]) else scope.loops
        for loop in loops:
            states = loop.leaving if name == "break" else loop.continuing
            states.append(scope.snapshot(loop.base))
    elif name == "exit":
        run.walker.end_shell(scope)
        scope.traps = ()
    else:
        return SILENT
    scope.has_left = True
    return SILENT


def calculate(run: Invocation) -> Stream:
    """Follow `let` and `getopts`, which give variables values that we cannot know."""
    words = run.operands if run.call.program == "let" else [*run.operands[1:2], "OPTARG", "OPTIND", "="]
    run.expander().forget_names_in(" ".join(words))
    return SILENT


def read(run: Invocation) -> Stream:
    values = run.expander()
    names = [*run.operands, *run.flags.get("-a", ())] or ["REPLY"]
    for name in names:
        unknown = Unknown("$" + name, many=run.stdin is not None, stream=run.stdin)
        unknown.is_name = name == names[0] and len(names) > 1 and values.variable("IFS").value == "="
        if run.stdin and run.stdin.text:
            unknown.alternatives = run.stdin.text.splitlines()
        mark = run.walker.mark(unknown)
        _store(run, name, Variable(mark, mark if run.stdin else ""))
    return SILENT


def _store(run: Invocation, name: str, variable: Variable) -> None:
    Values(run.walker, run.scope).store(name, variable)
    if name.isupper():
        variables.note_variable(run, name, run.scope)


def unset(run: Invocation) -> Stream:
    scope = run.scope
    for name in run.operands:
        variable = run.walker.variable(name, scope)
        if "-f" in run.flags or (not variable.is_set and name in run.walker.function_names):
            scope.functions[name] = (None,)
        elif "[" in name or marks.BRACKET in name:
            scope.variables[marks.without_globs(name).partition("[")[0]] = Variable(None, "")
        elif not variable.is_readonly:
            scope.variables[name] = UNSET
    return SILENT


def set_arguments(run: Invocation) -> Stream | None:
    """Follow `set` and `shift`."""
    scope = run.scope
    if run.call.program == "shift":
        count = run.subcommand or "1"
        if scope.positional is None or not count.isdecimal() or len(count) > 9:
            scope.positional = None
        elif int(count) < len(scope.positional):  # otherwise it fails
            scope.positional = [scope.positional[0], *scope.positional[1 + int(count) :]]
    elif (arguments := options.follow(scope, run.argv[1:])) is not None:
        scope.positional = [(scope.positional or ["sh"])[0], *arguments]
    return SILENT if run.argv[1:] else None


def shell_options(run: Invocation) -> Stream:
    """Follow `shopt`, `setopt` and `unsetopt`."""
    if run.call.program != "shopt" or "-s" in run.flags or "-u" in run.flags:
        options.switch(run.scope, run.operands, run.call.program == "setopt" or "-s" in run.flags)
    return follow_rules(run)


def repeat_history(run: Invocation) -> Stream | None:
    """Judge `fc`. Our shell function of that name has the text judged, but `builtin fc` goes round it."""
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
        _store(run, run.flag("-v"), Variable(text, text))
        return SILENT
    return _printed(run, text)


def _converted(value: str, piece: str) -> str:
    """Return what printf prints for a value and the piece of its template that follows the `%`.

    A precision may cut a path down to `/`. Padding cannot make one more dangerous, so it is left out.
    """
    if precision := re.match(r"-?\d*\.(\d{0,9})[sb]", piece):
        value = value[: int(precision[1] or 0)]
    elif piece.startswith("c"):
        value = value[:1]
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
    word = run.operands[0] if len(run.operands) == 1 else ""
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
        text = dirname(word)
    elif name in ("realpath", "readlink"):
        text = run.absolute(word) if name == "realpath" or "-f" in run.flags else ""
        if text and run.sees_disk and "\0" not in text and not run.has_flag("-s", "--strip", "--no-symlinks"):
            text = marks.without_marks(os.path.realpath(os.path.join(run.cwd, word)))
    else:
        text = basename(word) if name == "basename" else f"/usr/bin/{word}"
    return Stream(text + "\n") if text else None


def dirname(path: str) -> str:
    return os.path.dirname(path.rstrip("/") or "/") or "."


def basename(path: str) -> str:
    return os.path.basename(path.rstrip("/"))
