"""Programs that no rule speaks for: a name that cannot be known, a local script, an unknown tool."""

from __future__ import annotations

from shellhook.syntax import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.effects.invocation import Invocation
    from shellhook.effects.state import Stream

_DESTROYING_VERBS = frozenset(
    {
        *("delete", "destroy", "drop", "purge", "prune", "wipe", "terminate", "revoke", "erase", "nuke", "truncate"),
        *("obliterate", "expunge", "teardown", "decommission", "deprovision", "deregister", "unpublish", "flushall"),
        *("del", "rm", "rmr", "remove", "undeploy", "dropdb", "deleteall"),
    }
)
_READING_VERBS = frozenset(
    {"help", "list", "ls", "get", "show", "describe", "search", "find", "explain", "status", "test", "log", "logs"}
    | {"view", "info", "docs", "check", "plan", "preview", "cancel", "undo", "wait", "create", "new", "add", "generate"}
)
_VERB_DEPTH = 4
# Variables that by custom name a harmless tool.
_TOOL_VARIABLES = frozenset(
    {"EDITOR", "VISUAL", "PAGER", "BROWSER", "CC", "CXX", "MAKE", "PYTHON", "PIP", "NODE", "NPM", "GO", "CARGO", "JAVA"}
)


def examine(run: Invocation, known: bool) -> Stream | None:
    """Returns the output if that settles the call; None to go on to the rules for its name."""
    word = run.argv[0]
    if not marks.is_plain(word.rpartition("/")[2]):
        return _unknown_name(run, word)
    if "/" in word:
        from shellhook.effects.programs import code

        code.run_executable(run, word)
    if known:
        run.emit("program.unknown", word)  # only its name is familiar
    return None


def _unknown_name(run: Invocation, word: str) -> Stream:
    from shellhook.effects.programs import code

    run.read_arguments(run.argv)
    run.walker.verdict.calls.append(run.call)
    unknown = run.walker.unknown_in(word.rpartition("/")[2])
    variable = unknown.source.strip('${}"').partition(":")[0] if unknown else ""
    if variable == "SHELL":
        return run.command(["sh", *run.argv[1:]], stdin=run.stdin)
    if variable in _TOOL_VARIABLES:
        run.emit("program.unknown", word)
    elif unknown and unknown.stream:
        code.run_stream(run, unknown.stream, run.inner_scope(), as_file=False)
    else:
        run.emit("shell.unreadable", word)
    for value in unknown.alternatives[:4] if unknown and len(word) == 1 else ():
        run.command([*value.split(), *run.argv[1:]], stdin=run.stdin)
    if len(word) == 1 and run.argv[1:] and run.walker.catalog.program(run.argv[1]):
        run.command(run.argv[1:], stdin=run.stdin)  # `$SUDO rm …`
    return run.output()


def guess(run: Invocation) -> None:
    """No rule matched. A subcommand that is a destroying verb is worth a warning."""
    if "verbs" in run.program and not {"--help", "-h", "--dry-run", "--dryrun"} & run.flags.keys():
        for position, word in enumerate(run.operands[: _VERB_DEPTH + len(run.arguments.doubtful)]):
            parts = word.lower().replace(":", "-").replace("_", "-").split("-")
            if parts[0] in _READING_VERBS or parts[-1] in _READING_VERBS:
                break
            is_verb = parts[0] in _DESTROYING_VERBS or parts[-1] in _DESTROYING_VERBS or parts[1:2] == ["delete"]
            is_value = position in run.arguments.doubtful and position == len(run.operands) - 1 and position > 0
            if is_verb and "".join(parts).isalpha() and not is_value:
                run.emit("program.destroying-verb", " ".join([run.call.program, *run.operands[: position + 2]]))
                return
    run.emit("program.change" if run.program["name"] else "program.unknown")
