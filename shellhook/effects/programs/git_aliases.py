"""git's aliases: from `-c`, from earlier in the line, or from its settings."""

from __future__ import annotations

import os
import shlex

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.effects import sources
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Stream
from shellhook.git import running
from shellhook.syntax import marks

_PATIENCE = 1.0  # seconds


def expand(run: Invocation) -> Stream | None:
    """Walk what the subcommand stands for; None if it is no alias."""
    name = run.operands[0].lower()
    value, origin = _definition(run, name)
    key = "git alias " + name
    if not value or key in run.walker.active:
        return None
    position = run.arguments.positions[0]
    rest = run.argv[position + 1 :]
    scope = run.inner_scope()
    scope.origin = origin or run.origin
    run.walker.active.add(key)
    if value.startswith("!"):
        run.emit("program.unknown", name)
        scope.nested, scope.pieced, scope.positional = scope.nested or bool(origin), bool(origin), [name, *rest]
        scope.cwd = run.top_folder() or run.cwd
        output = run.script(value[1:] + ' "$@"' * bool(rest), scope)
    else:
        scope.wrappers = run.scope.wrappers
        output = run.command(["git", *_words(value), *rest], scope, run.stdin)
    run.walker.active.discard(key)
    return output


def _words(value: str) -> list[str]:
    try:
        return shlex.split(value)
    except ValueError:
        return []


def _definition(run: Invocation, name: str) -> tuple[str, str]:
    """The alias's text, and the file and line that define it."""
    for setting in reversed(run.flags.get("-c", ())):
        key, _, value = setting.partition("=")
        if key.lower() == "alias." + name:
            return marks.without_globs(value), ""
    for call in reversed(run.walker.calls[-100:]):
        if call.name == "git" and call.operands[:1] == ["config"] and call.operands[-2:-1] == ["alias." + name]:
            return call.operands[-1], ""
    if not run.walker.request.reads_disk or run.scope.host or not os.path.isdir(run.cwd):
        return "", ""
    if run.cwd not in run.walker.git_aliases:
        run.walker.git_aliases[run.cwd] = _configured(run.cwd)
    value, file = run.walker.git_aliases[run.cwd].get(name, ("", ""))
    source = sources.read(run, os.path.join(run.top_folder() or run.cwd, file)) if value else None
    lines = source.text.lower().split("\n") if source else []
    numbers = [number for number, line in enumerate(lines, 1) if line.partition("=")[0].strip() == name]
    return value, source.line(numbers[-1]) if source and numbers else file


def _configured(folder: str) -> dict[str, tuple[str, str]]:
    question = ["config", "-z", "--show-origin", "--get-regexp", r"^alias\."]
    try:
        fields = running.names(marks.without_marks(running.ask(folder, question, Deadline(_PATIENCE), allowed=1)))
    except (running.GitError, OverBudget):
        return {}
    entries = ((entry.partition("\n"), file) for file, entry in zip(fields[::2], fields[1::2], strict=False))
    return {key.removeprefix("alias."): (value, file.removeprefix("file:")) for (key, _, value), file in entries}
