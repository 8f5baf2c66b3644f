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
        *("del", "rm", "rmr", "remove", "undeploy", "dropdb", "deleteall", "rmdir", "unregister", "shred", "zap"),
    }
)
# These destroy only when they are done to something that holds data: `db reset`, but not `password reset`.
_EMPTYING_VERBS = frozenset({"reset", "clear", "flush", "empty", "format", "reinit", "recreate"})
_STORES = frozenset(
    {"db", "database", "data", "table", "schema", "migration", "index", "indices", "indexes", "collection", "dict"}
    | {"queue", "topic", "stream", "backlog", "bucket", "volume", "disk", "storage", "cluster", "factory", "branches"}
)
_DESTROYING_FLAGS = frozenset(
    f"--{verb}{scope}"
    for verb in ("delete", "destroy", "drop", "purge", "wipe", "erase", "nuke")
    for scope in ("", "-all", "-everything", "-data", "-db", "-database", "-tables")
)
# Names that are hardly ever a subcommand or a value, so that an unknown program which is given one probably runs it.
_UNMISTAKABLE_PROGRAMS = frozenset({"git", "sudo", "kubectl", "terraform", "docker", "psql", "mysql", "redis-cli"})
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
    """No rule matched. A destroying verb is worth a warning, and an unknown program may be a wrapper."""
    is_unknown = not run.program["name"]
    # Anywhere but at the end, `-h` may name a host, or be a letter of `-auth`.
    only_asks = run.argv[-1] in ("-h", "-help") or {"--help", "--dry-run", "--dryrun"} & run.flags.keys()
    if "verbs" in run.program and not only_asks:
        inner = _inner_command(run) if is_unknown else []
        if words := _destroying_words(run, len(run.argv) - len(inner)):
            run.emit("program.destroying-verb", " ".join([run.call.program, *words]))
            return
        if inner:
            run.emit("program.unknown")
            run.command(inner, stdin=run.stdin)
            return
    run.emit("program.unknown" if is_unknown else "program.change")


def _inner_command(run: Invocation) -> list[str]:
    """What `devbox run -- rm -r src` or `retry git reset --hard` would run."""
    rest = run.flags.get("--", [])
    if len(rest) > 1 and marks.is_plain(rest[0]) and run.walker.catalog.program(rest[0]):
        return rest
    for word, position in zip(run.operands[:_VERB_DEPTH], run.arguments.positions, strict=False):
        if _READING_VERBS.intersection(_parts(word)):
            break
        if word in _UNMISTAKABLE_PROGRAMS and position + 1 < len(run.argv):
            return run.argv[position:]
    return []


def _destroying_words(run: Invocation, end: int) -> list[str]:
    """The words that say that the call destroys something, among those before `end`."""
    doubtful, before = run.arguments.doubtful, [""]
    for index, word in enumerate(run.operands[: _VERB_DEPTH + len(doubtful)]):
        parts = _parts(word)
        if parts[0] in _READING_VERBS or parts[-1] in _READING_VERBS:
            return []
        if run.arguments.positions[index] >= end:
            break
        is_value = index in doubtful and index == len(run.operands) - 1 and index > 0
        if "".join(parts).isalpha() and not is_value and (_destroys(parts) or _empties([before[-1], *parts])):
            return run.operands[: index + 2]
        before = parts
    return [] if run.program["name"] else [word for word in run.argv[1:end] if word in _DESTROYING_FLAGS][:1]


def _parts(word: str) -> list[str]:
    """The words in `delete-user`, `user:delete` or `deleteUser`."""
    if word[:1].islower() and word.isalpha() and not word.islower():
        word = "".join(f"-{char}" if char.isupper() else char for char in word)
    return word.lower().replace(":", "-").replace("_", "-").split("-")


def _destroys(parts: list[str]) -> bool:
    return parts[0] in _DESTROYING_VERBS or parts[-1] in _DESTROYING_VERBS or parts[1:2] == ["delete"]


def _empties(parts: list[str]) -> bool:
    """Whether the last two words are an emptying verb and a store, in either order."""
    pair = {name for part in parts[-2:] for name in (part, part.removesuffix("s"))}
    return not (_EMPTYING_VERBS.isdisjoint(pair) or _STORES.isdisjoint(pair))
