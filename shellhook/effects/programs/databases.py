"""Handlers for database clients, which find the statements that each is given.

An entry spells the option that carries statements `--sql` too, and the one that names a file of them `--sql-file`.
"""

import os

from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import apply_rules, follow_rules
from shellhook.effects.languages import following, sql, sql_proof
from shellhook.effects.shell.state import Stream
from shellhook.effects.shell.texts import text_of
from shellhook.syntax import marks

_QUERYING = frozenset({"query", "execute", "shell", "sql", "client", "local", "cli", "psql", "pg:psql", "connect"})
_PLAIN_CLIENTS = ("sqlite", "psql", "mysql", "mariadb")  # we know all that their input can ask for
_REDIS_DELETING = ("del", "unlink")
_REDIS_SUBCOMMANDS = ("config", "debug", "cluster", "acl", "script", "function", "client", "replicaof", "slaveof")


def standard(run: Invocation) -> Stream:
    return _client(run, "standard", [])


def mysql(run: Invocation) -> Stream:
    return _client(run, "mysql", [])


def tsql(run: Invocation) -> Stream:
    return _client(run, "tsql", [])


def subcommand(run: Invocation) -> Stream:
    """Judge a tool of which one subcommand takes SQL, as an operand too: `bq query`, `wrangler d1 execute`."""
    if _QUERYING.isdisjoint(run.operands[:4]) and "--sql" not in run.flags:
        return follow_rules(run)
    return _client(run, "standard", [word for word in run.operands if len(word.split(None, 1)) > 1])


def _client(run: Invocation, dialect: str, operands: list[str]) -> Stream:
    if not run.only_pretends():
        _judge_sql(run, dialect, operands, scratch=False)
        if _only_queries(run, dialect, operands):
            apply_rules(run)
            return run.output()
    return follow_rules(run)


def sqlite(run: Invocation) -> None:
    """Judge sqlite, whose database is a file, or with no name lives in memory."""
    if run.only_pretends():
        return
    database, *statements = run.operands or [""]
    in_memory = database in ("", ":memory:")
    is_locked = "-readonly" in run.flags
    if database.startswith("file:") and marks.is_known(database):
        path, _, query = marks.without_globs(database[5:]).partition("?")
        if query in ("mode=ro", "mode=ro&immutable=1", "immutable=1&mode=ro") and "#" not in path:
            database = path
            is_locked = True
    changes = _judge_sql(run, "sqlite", statements, scratch=in_memory or is_locked)
    if not in_memory:
        run.file("write" if changes and not is_locked else "read", database)
    # Opening a database that is not there makes an empty one.
    may_be_new = run.walker.request.reads_disk and not os.path.isfile(run.absolute(database))
    makes_one = not in_memory and not is_locked and (may_be_new or not marks.is_plain(database))
    if makes_one or not _only_queries(run, "sqlite", statements):
        run.emit("program.change")


def _only_queries(run: Invocation, dialect: str, operands: list[str]) -> bool:
    """Return whether all the statements are known, and proven only to read."""
    texts = [*run.flags.get("--sql", ()), *operands, *([run.stdin.text] if run.stdin else ())]
    if not texts or run.call.program.rstrip("3") not in _PLAIN_CLIENTS:
        return False
    return all(text is not None and sql_proof.only_reads(text, dialect) for text in texts)


def _judge_sql(run: Invocation, dialect: str, operands: list[str], scratch: bool) -> bool:
    """Record what the statements would do, and return whether they may change the database."""
    given = [*run.flags.get("--sql", ()), *operands]
    files = run.flags.get("--sql-file", [])
    if not (given or files or run.stdin):
        return False
    texts = [sql.stream_text(run, run.stdin)] if run.stdin else []
    texts += [sql.file_text(run, word) for word in files if word != "-"]
    for text in given:
        unknown = run.walker.unknown_in(text) if len(text) == 1 else None  # "$(cat reset.sql)"
        texts.append(sql.stream_text(run, unknown.stream) if unknown and unknown.stream else text)
    return sql.judge(run, "\n;\n".join(texts), dialect, scratch) or "" in texts


def mongo(run: Invocation) -> Stream:
    if not run.only_pretends():
        files = [word for word in (*run.flags.get("--file", ()), *run.operands) if word.endswith(".js")]
        streams = [run.stdin, *map(run.contents, files)]
        for script in [*run.flags.get("--eval", ()), *(text_of(run, stream) for stream in streams)]:
            if script and marks.is_known(script.lstrip()[:1]):
                following.judge(run, "js", script)
    return follow_rules(run)


def redis(run: Invocation) -> None:
    """Match each command, from the operands or a line of input, against the program's rules in lower case."""
    if run.only_pretends():
        return
    run.emit("program.change")
    operands = run.operands[1:] if run.flag("--cluster") == "call" else run.operands
    piped = "" if operands or not run.stdin else text_of(run, run.stdin) or run.stdin.sample
    for words in [operands, *map(_redis_words, piped.splitlines())]:
        if words:
            _redis_command(run, words)
    run.read_arguments(run.argv)


def _redis_words(line: str) -> list[str]:
    return [word.strip("\"'") for word in line.split()]


def _redis_command(run: Invocation, words: list[str]) -> None:
    name = words[0].lower()
    if name == "eval" and words[1:]:
        script = words[1].lower().replace('"', "'")
        if "'flushall'" in script or "'flushdb'" in script:
            run.emit("redis.flush")
        elif any(f"'{each}'" in script for each in _REDIS_DELETING) and ("'keys'" in script or "'scan'" in script):
            run.emit("redis.delete-many")
    elif name in _REDIS_DELETING:
        unknowns = [run.walker.unknown_in(word) for word in words[1:]]
        if "xargs" in run.scope.wrappers or any(unknown and unknown.many for unknown in unknowns):
            run.emit("redis.delete-many")
    else:
        rest = [word.lower() for word in words[1:3]] if name in _REDIS_SUBCOMMANDS else words[1:2]
        run.read_arguments([run.argv[0], "--", name, *rest])
        apply_rules(run)
