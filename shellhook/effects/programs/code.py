"""Handlers for shell code that arrives as data: `sh -c`, a pipe, a script file, `eval`, `source` and `trap`."""

import os

from shellhook.core import limits
from shellhook.core.vocabulary import Dialect
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import follow_rules
from shellhook.effects.calls.sources import Source
from shellhook.effects.constructs import functions, traps
from shellhook.effects.shell import options
from shellhook.effects.shell.state import SILENT, Scope, Stream, Unknown
from shellhook.effects.shell.texts import text_of

_SHELL_NAMES = ("sh", "bash", "zsh", "dash", "ksh", "ash")
_DIALECTS: dict[Dialect, tuple[str, ...]] = {
    "zsh": (".zsh", ".zsh-theme", "zshrc", "zshenv", "zprofile"),
    "bash": (".bash", "bashrc", "bash_profile"),
}
_INITIALISING_WORDS = frozenset({
    "init", "hook", "env", "shellenv", "completion", "completions", "activate", "docker-env", "shell-init", "shell",
    "export-credentials",
})  # fmt: skip


def shell(run: Invocation) -> Stream | None:
    """Follow a shell's `-c` text, its script file or its standard input."""
    if run.only_pretends():
        return None
    operands = run.operands
    while operands and operands[0].startswith("+"):
        operands = operands[2 if operands[0] in ("+o", "+O") else 1 :]
    scope = run.inner_scope()
    if run.flags.keys() - {"-c"} or "SHELLOPTS" in run.walker.assigned:
        options.switch(scope, run.walker.assigned.get("SHELLOPTS", "").split(":"), is_on=True)
        options.follow(scope, run.argv[1 : len(run.argv) - len(operands)])
    if "-c" in run.flags:
        scope.positional = operands[1:] or [run.argv[0]]
        return run.script(operands[0], scope) if operands else None
    if operands and "-s" not in run.flags and operands[0] != "-":
        scope.positional = operands
        return run_stream(run, run.contents(operands[0]), scope, as_file=True)
    if run.stdin is None:
        run.emit("program.unknown")
        return None
    scope.positional = [run.argv[0], *operands]
    stream = run.stdin
    run.stdin = None
    return run_stream(run, stream, scope, as_file=stream.producer is None)


def scheduler(run: Invocation) -> None:
    """Follow the script that `at` or `batch` reads from standard input or from `-f`."""
    stream = run.contents(run.flag("-f")) if "-f" in run.flags else run.stdin
    follow_rules(run)
    if stream is not None:
        run.stdin = None
        run_stream(run, stream, run.inner_scope(), as_file=True)


def source(run: Invocation) -> Stream | None:
    if len(run.argv) < 2:
        return None
    shell = run.scope
    stream = run.contents(run.argv[1])
    frame = run.inner_scope(same_shell=True).child()
    if run.argv[2:]:
        frame.positional = [(shell.positional or [run.call.program])[0], *run.argv[2:]]
    if frame.shell == "zsh":
        frame.positional = [run.argv[1], *(frame.positional or [""])[1:]]
    is_known = text_of(run, stream) is not None
    end, output = functions.until_return(
        run.walker, shell, frame, lambda: run_stream(run, stream, frame, as_file=True) or run.output()
    )
    end.variables.pop("BASH_SOURCE", None)
    if run.argv[2:] or frame.shell == "zsh":
        end.positional = shell.positional
    shell.adopt(end)
    if not is_known:
        run.walker.has_unread_code = True
        contents = run.walker.mark(Unknown(run.argv[1], many=True, stream=stream))
        run.walker.trace(shell, [contents], run)
    return output


def evaluate(run: Invocation) -> Stream:
    if not run.call.known:
        run.walker.has_unread_code = True
    words = run.argv[2:] if run.argv[1:2] == ["--"] else run.argv[1:]
    return run.script(" ".join(words), same_shell=True)


def trap(run: Invocation) -> Stream:
    if "-p" not in run.flags and "-l" not in run.flags:
        traps.change(run)
    return SILENT


def run_executable(run: Invocation, word: str) -> None:
    """Follow a program such as `./x.sh`, if it is a script for a shell or for an interpreter that we know."""
    stream = run.contents(word)
    if stream.downloaded:
        run.emit("net.run-downloaded", word)
    text = text_of(run, stream)
    if text is None:
        return
    interpreter = text[2:200].partition("\n")[0].split() if text.startswith("#!") else ["sh"]
    names = [name for part in interpreter if (name := os.path.basename(part)) != "env" and not part.startswith("-")]
    if names and names[0] in _SHELL_NAMES:
        scope = run.inner_scope()
        scope.positional = run.argv
        scope.shell = "zsh" if names[0] == "zsh" else "bash"
        if switches := [part for part in interpreter if part.startswith("-")]:
            options.follow(scope, switches)
        run.is_followed = True
        run_stream(run, stream, scope, as_file=True)
    elif names and "handler" in (run.walker.catalog.entry(names[0])):
        run.is_followed = True
        run.command([names[0], *run.argv], stdin=run.stdin)


def run_stream(run: Invocation, stream: Stream, scope: Scope, as_file: bool) -> Stream | None:
    """Follow a shell that runs what the stream holds. A script file that cannot be read is an unknown program."""
    walker = run.walker
    text = text_of(run, stream)
    if stream.downloaded:
        run.emit("net.run-downloaded", stream.producer.text if stream.producer else "")
    elif stream.decoded:
        run.emit("shell.hidden-code")
    elif text is not None and stream.text is None:
        return _run_file(run, stream.paths[0], text, scope)
    elif text is not None:
        return run.script(text, scope)
    elif as_file and stream.verbatim and stream.paths and _is_oversized(run, stream.paths[0]):
        run.emit("shell.unreadable", stream.paths[0])
    elif (as_file and stream.verbatim) or _is_initialiser(run, stream):
        run.emit("program.unknown", " ".join(stream.paths))
    else:
        run.emit("shell.unreadable", stream.producer.text if stream.producer else "")
    if stream.sample and not stream.decoded and walker.has_spare_work():
        run.script(stream.sample, scope)
    return None


def _is_oversized(run: Invocation, path: str) -> bool:
    return run.walker.request.reads_disk and os.path.isfile(path) and os.path.getsize(path) > limits.COMMAND_BYTES


def _run_file(run: Invocation, path: str, text: str, scope: Scope) -> Stream | None:
    walker = run.walker
    run.emit("program.unknown", path)  # the file may change before it runs
    if path in walker.active:
        return None
    scope.nested = True
    scope.aliases = False
    scope.locate = Source(run, path, text).at
    # An rc file that serves both shells sources each one's own files, in branches that are all followed.
    scope.shell = next((name for name, endings in _DIALECTS.items() if path.endswith(endings)), scope.shell)
    scope.give("BASH_SOURCE", path)
    walker.active.add(path)
    walker.script(text, scope, run.stdin, file=path)
    if scope.starts_process:
        walker.end_shell(scope)
    walker.active.discard(path)
    return None


def _is_initialiser(run: Invocation, stream: Stream) -> bool:
    """Return whether a tool prints its own set-up, as in `eval "$(pyenv init -)"`. That is as safe as the tool."""
    producer = stream.producer
    if producer is None or stream.paths or stream.sample or producer.host:
        return False
    program = run.walker.catalog.entry(producer.program)
    words = [word.lstrip("-") for word in producer.argv[1:3]]
    if producer.argv[1:] in (["--bash"], ["--zsh"]):
        return True
    return "initialiser" in program or (program.get("read_only") is not True and bool(_INITIALISING_WORDS & set(words)))
