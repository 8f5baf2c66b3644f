"""Judges a tool that shellhook does not know, such as an MCP tool, if its name and arguments say what it does.

Three kinds are recognised: tools that run SQL, tools that run a command line, and tools that change files.
"""

import os
from collections.abc import Iterable
from itertools import pairwise

from shellhook import settings
from shellhook.agents.hosts.base import Fields
from shellhook.core import text
from shellhook.core.errors import LimitError
from shellhook.core.model import Effect, Request
from shellhook.core.vocabulary import Kind
from shellhook.effects.rules import catalog
from shellhook.effects.walker import analyse

# Words in a tool's name.
_SHELL_WORDS = {"shell", "bash", "sh", "zsh"}
_RUN_WORDS = _SHELL_WORDS | {"run", "exec", "execute", "terminal", "command", "cmd", "process", "ssh"}
_REMOTE_WORDS = {"ssh", "remote", "docker", "container", "pod", "pods", "sandbox"}
_QUERY_WORDS = {
    "query", "execute", "sql", "db", "database", "postgres", "postgresql", "pg", "mysql", "mariadb", "sqlite",
    "migration",
}  # fmt: skip
_SEARCH_WORDS = {"search", "docs", "documentation", "ask", "lookup"}
_INSPECT_WORDS = {"format", "lint", "validate", "parse"}  # such a tool is given code, and does not run it
_FILE_WORDS = {"file", "files", "filesystem", "fs", "directory", "folder", "dir"}
_DELETE_WORDS = {"delete", "remove", "rm", "rmdir", "unlink"}
_MOVE_WORDS = {"move", "rename", "mv"}
_EDIT_WORDS = {"edit", "append", "patch", "replace", "insert"}
_WRITE_WORDS = {"write", "create", "save", "put", "update", "overwrite"}

# Names of arguments, in lower case and without `_` or `-`.
_COMMAND_KEYS = ("command", "cmd", "commandline", "shellcommand", "cmdstring", "commands")
_FOLDER_KEYS = ("cwd", "workdir", "workingdir", "workingdirectory", "directory")
_MACHINE_KEYS = ("host", "hostname", "container", "containerid", "pod", "podname")
_SQL_KEYS = ("sql", "sqlquery", "statement", "statements", "sqlstatement", "sqlstatements")
_PATH_KEYS = ("path", "filepath", "file", "filename", "targetfile", "relativepath", "paths")
_CONTENT_KEYS = ("content", "contents", "text", "filetext", "data")
_EDIT_KEYS = ("edits", "oldstring", "oldstr", "oldtext", "newstring", "newstr", "newtext")
_NOT_ON_THIS_DISK_KEYS = ("repo", "repository", "owner", "bucket", "url", "projectid", *_MACHINE_KEYS)

_SQL_VERBS = ("DROP ", "TRUNCATE ", "DELETE FROM ", "UPDATE ", "ALTER ")


def fill_in(request: Request, given: Fields) -> None:
    """Give the request the command or the effects that the tool's arguments stand for, if there are any."""
    words = _words_in(request.tool)
    arguments = {key.lower().replace("_", "").replace("-", ""): value for key, value in given.items()}
    if statements := _sql_statements(words, arguments):
        client = "mysql -e" if words & {"mysql", "mariadb"} else "psql -c"
        lines = [f"{client} {text.quoted(statement)}" for statement in statements]
        request.effects = effects_of_command("\n".join(lines), request)
    elif command := _command_line(words, arguments):
        request.command = command
        folder = os.path.expanduser(_first_text(arguments, _FOLDER_KEYS))
        request.cwd = os.path.normpath(os.path.join(request.cwd, folder))
    elif not (words & _REMOTE_WORDS or any(key in arguments for key in _NOT_ON_THIS_DISK_KEYS)):
        request.effects = _file_effects(words, arguments, request)


def effects_of_command(command: str, request: Request) -> list[Effect]:
    """Return a command's effects, for a tool that does the same thing without a shell."""
    line = analyse(Request(command, cwd=request.cwd, actor="agent"), settings.load(request.project or request.cwd))
    if line.limit:
        raise LimitError(line.limit)
    return list(line.effects)


def strings_in(arguments: Fields, keys: Iterable[str]) -> list[str]:
    """Return the strings under these keys. Each key may hold one string or a list."""
    values: list[object] = []
    for key in keys:
        value = arguments.get(key)
        values += value if isinstance(value, list) else [value]
    return [value for value in values if isinstance(value, str)]


def _texts(arguments: Fields, keys: Iterable[str]) -> list[str]:
    return [value.replace("\0", "") for value in strings_in(arguments, keys) if value.strip()]


def _first_text(arguments: Fields, keys: Iterable[str]) -> str:
    return next(iter(_texts(arguments, keys)), "")


def _words_in(name: str) -> set[str]:
    """Split a tool's name: `mcp__db__runQuery` has the words mcp, db, run and query."""
    spaced = ""
    for previous, char in pairwise(" " + name):
        if char.isupper() and previous.islower():
            spaced += " "
        spaced += char if char.isalnum() else " "
    return set(spaced.lower().split())


def _sql_statements(words: set[str], arguments: Fields) -> list[str]:
    if words & _INSPECT_WORDS:
        return []
    statements = _texts(arguments, _SQL_KEYS)
    # A `query` is as often words to search for, so the tool's name or the text itself must say that it is SQL.
    if not (words & _SEARCH_WORDS or "find" in words):
        for query in _texts(arguments, ("query", "queries")):
            if words & _QUERY_WORDS or query.lstrip().startswith(_SQL_VERBS):
                statements.append(query)
    if "sql" in words and not words & {"shell", "bash", "terminal", "ssh"}:
        statements += _texts(arguments, _COMMAND_KEYS)
    return statements


def _command_line(words: set[str], arguments: Fields) -> str:
    keys = (*_COMMAND_KEYS, "script", "code") if words & _SHELL_WORDS else _COMMAND_KEYS
    given = _texts(arguments, keys)
    if not given or words & (_INSPECT_WORDS | _SEARCH_WORDS):
        return ""
    is_argv = isinstance(arguments.get("command", arguments.get("cmd")), list)
    command = " ".join(map(text.quoted, given)) if is_argv else "\n".join(given)
    command = " ".join([command, *map(text.quoted, _texts(arguments, ("args", "arguments")))])
    # Unless the name says that the tool runs things, `command` is often just a word that selects what the tool does.
    if not (words & _RUN_WORDS or _is_known_program_with_arguments(command)):
        return ""
    machine = _first_text(arguments, _MACHINE_KEYS)
    if not machine and words & _REMOTE_WORDS:
        machine = "remote"
    if machine in ("", "localhost"):
        return command
    return f"ssh -- {text.quoted(machine)} {text.quoted(command)}"


def _is_known_program_with_arguments(command: str) -> bool:
    program, *arguments = command.split()
    return bool(arguments and catalog.load(None).program(os.path.basename(program)))


def _file_effects(words: set[str], arguments: Fields, request: Request) -> list[Effect]:
    is_file_tool = bool(words & _FILE_WORDS)
    source = _first_text(arguments, ("source", "src", "oldpath"))
    destination = _first_text(arguments, ("destination", "dest", "newpath"))
    if is_file_tool and words & _MOVE_WORDS and source and destination:
        operands = " ".join(text.quoted(os.path.expanduser(path)) for path in (source, destination))
        return effects_of_command(f"mv -- {operands}", request)

    paths = [os.path.join(request.cwd, os.path.expanduser(path)) for path in _texts(arguments, _PATH_KEYS)]
    if not is_file_tool and "filepath" not in arguments:
        paths = list(filter(os.path.isfile, paths))  # a `path` may also be that of a web page or a key
    has_edits = any(key in arguments for key in _EDIT_KEYS)
    if has_edits or any(isinstance(arguments.get(key), str) for key in _CONTENT_KEYS):
        is_partial = has_edits or words & _EDIT_WORDS or arguments.get("mode") == "append"
        if not (is_partial or words & _WRITE_WORDS):
            return []
        kind: Kind = "write" if is_partial else "overwrite"
        return [Effect.on_file(kind, path, request.cwd) for path in paths]
    if is_file_tool and words & _DELETE_WORDS and paths:
        return effects_of_command(f"rm -r -- {' '.join(map(text.quoted, paths))}", request)
    return []
