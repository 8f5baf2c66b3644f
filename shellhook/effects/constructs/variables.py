"""Follows assignments, and the builtins that declare variables, such as `export` and `local`."""

import re

from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.constructs import branching
from shellhook.effects.shell.state import UNSET, Scope, Shadowed, Variable
from shellhook.effects.shell.texts import text_of
from shellhook.effects.shell.values import Values
from shellhook.syntax import marks
from shellhook.syntax.nodes import Assignment

_LONGEST_NOTED = 1024
DECLARING = ("export", "declare", "local", "readonly", "typeset")
_DECLARING_IN_SHELL = DECLARING[1:]  # these do not export by themselves
_SETTING = ("read", "printf")
_CONVERTING = "nilucLRZEF"  # options of `declare` for a reference, or a value that is converted
# How the names start of variables that only change how output looks.
_COSMETIC = (
    "LC_", "LANG", "TZ", "TERM", "COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "IFS", "PGPASSWORD",
)  # fmt: skip
# With a variable set whose name starts like one of these, a program that only reads may run anything.
_STEERING = (
    "PATH", "path", "HOME", "ENV", "BASH", "ZDOTDIR", "XDG_", "LD_", "DYLD_", "GIT_", "LESS", "MAN", "PAGER", "EDITOR",
    "VISUAL", "SHELL", "IFS", "PROMPT_", "PS", "PYTHON", "NODE_O", "NODE_P", "PERL", "RUBY", "RIPGREP_", "TAR_", "AWK",
    "BAT_", "GCONV_", "CURL_", "WGET", "SSH_ASKPASS", "SUDO_",
)  # fmt: skip


def assign(run: Invocation, assignments: list[Assignment]) -> None:
    """Follow the assignments of a simple command, whether they last, are declared, or are for this command alone."""
    if run.argv and run.argv[0] in DECLARING:
        _declare(run, assignments)
        return
    shell = run.scope
    scope = run.scope = shell.child() if run.argv else shell
    values = Values(run.walker, scope, run.stdin)
    for assignment in assignments:
        variable = values.evaluate_assignment(assignment)
        values.store(assignment.name, variable._replace(is_exported=True) if run.argv else variable)
        run.walker.trace(shell, [f"{assignment.name}={variable.value or ''}"], run)
        note_variable(run, assignment.name, scope)


def end_temporary(run: Invocation, shell: Scope, temporary: dict[str, Variable]) -> None:
    """End `NAME=value command`. The shell keeps what the command has changed in it, and loses those values."""
    inner = run.scope
    run.scope = shell
    for name, given in temporary.items():
        now = inner.variables.pop(name, given)
        if now is not given:  # whether a function's own assignment lasts depends on the shell
            inner.variables[name] = branching.merge_variable(run.walker, name, [run.walker.variable(name, shell), now])
    inner.passes_variables = shell.passes_variables
    shell.adopt(inner)


def _declare(run: Invocation, assignments: list[Assignment]) -> None:
    """Follow `export`, `local` and the like. Every value is expanded before the first is assigned."""
    walker = run.walker
    scope = run.scope
    program = run.argv[0]
    values = Values(walker, scope, run.stdin)
    letters = "".join(word[1:] for word in run.argv[1:] if word.startswith("-"))
    words = [word.partition("=") for word in run.argv[1:] if not word.startswith(("-", "+"))]
    if "f" in letters or "p" in letters or "F" in letters:
        if program == "export" or "x" in letters:
            walker.exported_functions.update(name for name, _, _ in words)
        return
    given: list[tuple[str, Variable | None]] = [(each.name, values.evaluate_assignment(each)) for each in assignments]
    for name, equals, value in words:
        if not marks.is_plain(name):
            walker.has_unread_code = True
            note_env_files(run, name)
        if name.isidentifier():
            given.append((name, Variable(value, value) if equals else None))
    for name, variable in given:
        if variable:
            walker.trace(scope, [f"{name}={variable.value or ''}"], run)
        _declare_one(run, values, name, variable, letters)
        if variable:
            note_variable(run, name, scope)


def _declare_one(run: Invocation, values: Values, name: str, variable: Variable | None, letters: str) -> None:
    walker = run.walker
    scope = run.scope
    program = run.argv[0]
    is_local = program != "export" and "g" not in letters and (program != "readonly" or scope.shell == "zsh")
    if is_local and scope.shadowed is not None:
        _make_local(run, name)
    elif program == "local" and scope.shadowed is None and scope.shell != "zsh":
        return  # bash refuses it outside a function
    if program != "export" and any(letter in _CONVERTING for letter in letters):
        walker.untracked.add(name)
        if variable and "n" in letters:
            walker.untracked.add(variable.value or "")
    if variable:
        values.store(name, variable)
    if program == "export" or "x" in letters or "+x" in run.argv:
        is_exported = "n" not in letters and "+x" not in run.argv
        scope.variables[name] = walker.variable(name, scope)._replace(is_exported=is_exported)
    if program == "readonly" or "r" in letters:
        scope.variables[name] = walker.variable(name, scope)._replace(is_readonly=True)


def _make_local(run: Invocation, name: str) -> None:
    scope = run.scope
    shadowed = scope.shadowed or {}
    if name in shadowed and shadowed[name].is_certain:
        return
    outer = run.walker.variable(name, scope)
    run.walker.work_left -= len(shadowed) // 8
    scope.shadowed = {name: Shadowed(outer if scope.holder_of(name) else None, True), **shadowed}
    if not outer.is_readonly:
        scope.variables[name] = UNSET._replace(is_exported=outer.is_exported and scope.shell != "zsh")


def note_env_files(run: Invocation, word: str) -> bool:
    """Note the files from which a word such as `$(cat .env | xargs)` takes variables.

    Return whether the word is sure to hold no command, only comments and assignments that do not steer the gate.
    """
    unknown = run.walker.unknown_in(word)
    if not (unknown and (stream := unknown.stream) and stream.paths):
        return False
    texts = {path: text for path in stream.paths if (text := text_of(run, run.contents(path))) is not None}
    run.walker.env_files |= texts
    if len(word) > 1 or texts.keys() != set(stream.paths) or not (stream.verbatim or stream.is_excerpt):
        return False
    lines = (line for text in texts.values() for line in text.split("\n") if not line.startswith("#"))
    return all(re.match(r"(?!SHELLHOOK_)\w+=", each) for line in lines for each in line.split())


def note_variable(run: Invocation, name: str, scope: Scope) -> None:
    """Note a variable that was just set, and record an effect if it may steer programs or the gate."""
    value = run.walker.shown((scope.variables.get(name, UNSET).value or "")[:_LONGEST_NOTED])
    program = run.argv[0] if run.argv else None
    if program not in _DECLARING_IN_SHELL:
        run.walker.assigned[name] = value
    is_passed = "-x" in run.argv if program in _DECLARING_IN_SHELL else program not in (None, *_SETTING)
    if (is_passed or name in run.walker.request.env) and not name.startswith(_COSMETIC) and value != "cat":
        scope.passes_variables = True
    if name == "GLOBIGNORE" and value:  # setting it also turns dotglob on
        scope.glob_options |= {"dotglob"}
    if name.startswith("SHELLHOOK_"):
        run.emit("shellhook.variable", name)
    elif name.startswith(_STEERING) and value not in ("", "cat") and not (name == "IFS" and run.argv):
        run.emit("program.unknown", name)
