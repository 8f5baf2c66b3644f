"""Guesses from its words what a call does that no rule matched.

A destroying verb is worth a warning, and an unknown program may be a wrapper.
"""

from shellhook.effects.rules.arguments import Arguments
from shellhook.effects.rules.catalog import Catalog
from shellhook.syntax import marks

_DESTROYING_VERBS = frozenset({
    "delete", "destroy", "drop", "purge", "prune", "wipe", "terminate", "revoke", "erase", "nuke", "truncate",
    "obliterate", "expunge", "teardown", "decommission", "deprovision", "deregister", "unpublish", "flushall", "del",
    "rm", "rmr", "remove", "undeploy", "dropdb", "deleteall", "rmdir", "unregister", "shred", "zap",
})  # fmt: skip
# These destroy only when they are done to something that holds data: `db reset`, but not `password reset`.
_EMPTYING_VERBS = frozenset({"reset", "clear", "flush", "empty", "format", "reinit", "recreate"})
_STORES = frozenset({
    "db", "database", "data", "table", "schema", "migration", "index", "indices", "indexes", "collection", "dict",
    "queue", "topic", "stream", "backlog", "bucket", "volume", "disk", "storage", "cluster", "factory", "branches",
})  # fmt: skip
_DESTROYING_FLAGS = frozenset(
    f"--{verb}{scope}"
    for verb in ("delete", "destroy", "drop", "purge", "wipe", "erase", "nuke")
    for scope in ("", "-all", "-everything", "-data", "-db", "-database", "-tables")
)
# Names that are hardly ever a subcommand or a value, so that an unknown program which is given one probably runs it.
_UNMISTAKABLE_PROGRAMS = frozenset({"git", "sudo", "kubectl", "terraform", "docker", "psql", "mysql", "redis-cli"})
_READING_VERBS = frozenset({
    "help", "list", "ls", "get", "show", "describe", "search", "find", "explain", "status", "test", "log", "logs",
    "view", "info", "docs", "check", "plan", "preview", "cancel", "undo", "wait", "create", "new", "add", "generate",
})  # fmt: skip
_TESTING = frozenset({
    "test", "tests", "runtest", "runtests", "unittest", "selftest", "nosetests", "spec", "specs", "e2e", "bench",
    "bats", "behave", "cucumber", "ava", "tap", "jasmine", "karma", "ginkgo", "gotestsum", "trial", "prove", "pest",
})  # fmt: skip
_MIRRORING = frozenset({"sync", "rsync", "mirror", "pull", "download", "restore"})
_PRUNING = ("--delete", "--remove", "--prune", "--purge", "--mirror")
_SETTINGS = frozenset({"env", "envs", "dotenv", "secrets", "vars", "variables", "config"})
_VERB_DEPTH = 4  # how many of the first operands may be a verb


def guess(argv: list[str], arguments: Arguments, programs: Catalog, is_unknown: bool) -> tuple[list[str], list[str]]:
    """Return the words which say that the call destroys something, and the command that it seems to run."""
    # Anywhere but at the end, `-h` may name a host, or be a letter of `-auth`.
    if argv[-1] in ("-h", "-help") or {"--help", "--dry-run", "--dryrun"} & arguments.flags.keys():
        return [], []
    inner = _inner_command(argv, arguments, programs) if is_unknown else []
    end = len(argv) - len(inner)
    words = [] if _runs_tests(argv[0]) else _destroying_words(arguments, end)
    if words is None:
        words = [word for word in argv[1:end] if word in _DESTROYING_FLAGS and is_unknown][:1]
    return words, inner


def pulled_files(arguments: Arguments) -> list[str]:
    """Return the files of settings that a call such as `tool env pull` replaces."""
    parts = _subcommand_words(arguments)
    if "pull" not in parts or _SETTINGS.isdisjoint(parts):
        return []
    words = [*arguments.operands, *(value for values in arguments.flags.values() for value in values)]
    named = [word for word in words if ".env" in word.rpartition("/")[2]]
    return named if named or "config" in parts else [".env"]


def mirrored_folder(arguments: Arguments) -> str:
    """Return the destination of a call such as `tool sync --delete SOURCE DESTINATION`."""
    prunes = any(name.startswith(_PRUNING) for name in arguments.flags) and len(arguments.operands) > 2
    return arguments.operands[-1] if prunes and not _MIRRORING.isdisjoint(_subcommand_words(arguments)) else ""


def _subcommand_words(arguments: Arguments) -> list[str]:
    """Return the words of the subcommand, or none if the call only pretends or asks."""
    if not {"--help", "-h", "--dry-run", "--dryrun", "-n"}.isdisjoint(arguments.flags):
        return []
    parts = [part for word in arguments.operands[:_VERB_DEPTH] if "/" not in word for part in _split_name(word)]
    return parts if _READING_VERBS.isdisjoint(parts[:1]) else []


def _runs_tests(program: str) -> bool:
    """Return whether the program's operands name tests, as in `./runtests.py delete`."""
    return not _TESTING.isdisjoint(_split_name(program.rpartition("/")[2].partition(".")[0]))


def _inner_command(argv: list[str], arguments: Arguments, programs: Catalog) -> list[str]:
    """Return what `devbox run -- rm -r src` or `retry git reset --hard` would run."""
    rest = arguments.flags.get("--", [])
    if len(rest) > 1 and marks.is_plain(rest[0]) and programs.program(rest[0]):
        return rest
    for word, position in zip(arguments.operands[:_VERB_DEPTH], arguments.positions, strict=False):
        if _READING_VERBS.intersection(_split_name(word)):
            break
        if word in _UNMISTAKABLE_PROGRAMS and position + 1 < len(argv):
            return argv[position:]
    return []


def _destroying_words(arguments: Arguments, end: int) -> list[str] | None:
    """Return the operands before `end` which say that the call destroys something, or None if they do not tell."""
    doubtful = arguments.doubtful
    before = [""]
    for index, word in enumerate(arguments.operands[: _VERB_DEPTH + len(doubtful)]):
        parts = _split_name(word)
        if parts[0] in _READING_VERBS or parts[-1] in _READING_VERBS or parts[0] in _TESTING:
            return []
        if arguments.positions[index] >= end:
            break
        is_value = index in doubtful and index == len(arguments.operands) - 1 and index > 0
        if "".join(parts).isalpha() and not is_value and (_destroys(parts) or _empties([before[-1], *parts])):
            return arguments.operands[: index + 2]
        before = parts
    return None


def _split_name(word: str) -> list[str]:
    """Return the words in `delete-user`, `user:delete` or `deleteUser`."""
    if word[:1].islower() and word.isalpha() and not word.islower():
        word = "".join(f"-{char}" if char.isupper() else char for char in word)
    return word.lower().replace(":", "-").replace("_", "-").split("-")


def _destroys(parts: list[str]) -> bool:
    return parts[0] in _DESTROYING_VERBS or parts[-1] in _DESTROYING_VERBS or parts[1:2] == ["delete"]


def _empties(parts: list[str]) -> bool:
    """Return whether the last two words are an emptying verb and a store, in either order."""
    pair = {name for part in parts[-2:] for name in (part, part.removesuffix("s"))}
    return not (_EMPTYING_VERBS.isdisjoint(pair) or _STORES.isdisjoint(pair))
