"""Handlers for the builtins that change the shell's state, such as cd, read, set and exit."""

import os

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
        set_variable(run, name, Variable(mark, mark if run.stdin else ""))
    return SILENT


def set_variable(run: Invocation, name: str, variable: Variable) -> None:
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
