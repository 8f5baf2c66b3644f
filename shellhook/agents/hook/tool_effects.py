"""What a host's tool deletes when it leaves a work tree: the tree, and the branch that was made for it."""

from __future__ import annotations

import os
from typing import Any

from shellhook import settings
from shellhook.agents.hosts import Host
from shellhook.core import files, text
from shellhook.core.errors import LimitError
from shellhook.core.kinds import Kind
from shellhook.core.model import Effect, Request
from shellhook.effects import catalog
from shellhook.effects.walker import analyse
from shellhook.git.folders import git_folder, pointed_to

# MERGED from agents.arguments: What a tool that we do not know would do, where its arguments plainly say: a


# Words in a tool's name.
_RUNNING = {"run", "exec", "execute", "shell", "bash", "sh", "zsh", "terminal", "command", "cmd", "process", "ssh"}
_ELSEWHERE = {"ssh", "remote", "docker", "container", "pod", "pods", "sandbox"}
_DATABASE = {"sql", "db", "database", "postgres", "postgresql", "pg", "mysql", "mariadb", "sqlite", "migration"}
_SEARCHING = {"search", "docs", "documentation", "find", "ask", "lookup"}
_DESCRIBING = {"format", "lint", "validate", "parse"}
_FILES = {"file", "files", "filesystem", "fs", "directory", "folder", "dir"}
_DELETING = {"delete", "remove", "rm", "rmdir", "unlink"}
_MOVING = {"move", "rename", "mv"}
_EDITING = {"edit", "append", "patch", "replace", "insert"}
# Names of arguments, in lower case and with no `_`.
_COMMAND = ("command", "cmd", "commandline", "shellcommand", "cmdstring", "commands")
_FOLDER = ("cwd", "workdir", "workingdir", "workingdirectory", "directory")
_MACHINE = ("host", "hostname", "container", "containerid", "pod", "podname")
_SQL = ("sql", "sqlquery", "statement", "statements", "sqlstatement", "sqlstatements")
_PATH = ("path", "filepath", "file", "filename", "targetfile", "relativepath", "paths")
_CONTENT = ("content", "contents", "text", "filetext", "data")
_EDIT = ("edits", "oldstring", "oldstr", "oldtext", "newstring", "newstr", "newtext")
_NOT_ON_DISK = ("repo", "repository", "owner", "bucket", "url", "projectid", *_MACHINE)
_SQL_VERBS = ("DROP ", "TRUNCATE ", "DELETE FROM ", "UPDATE ", "ALTER ")


def fill_in_unknown_tool(request: Request, given: dict[str, Any]) -> None:
    words = _words(request.tool)
    values = {key.lower().replace("_", "").replace("-", ""): value for key, value in given.items()}
    if statements := _statements(words, values):
        client = "mysql -e" if words & {"mysql", "mariadb"} else "psql -c"
        request.effects = effects_of("\n".join(f"{client} {text.quoted(each)}" for each in statements), request)
    elif command := _command(words, values):
        request.command = command
        request.cwd = os.path.normpath(os.path.join(request.cwd, os.path.expanduser(_one(values, _FOLDER))))
    elif not (words & _ELSEWHERE or any(key in values for key in _NOT_ON_DISK)):
        request.effects = _file_effects(words, values, request)


def effects_of(command: str, request: Request) -> list[Effect]:
    """For a tool that does what this command does, though it has no shell."""
    line = analyse(Request(command, cwd=request.cwd, actor="agent"), settings.load(request.project or request.cwd))
    if line.limit:
        raise LimitError(line.limit)
    return list(line.effects)


def _words(name: str) -> set[str]:
    """Of `mcp__db__runQuery`: mcp, db, run and query."""
    spaced = (" " * (char.isupper() and name[at - 1].islower()) + char for at, char in enumerate(name))
    return set("".join(char if char.isalnum() else " " for char in "".join(spaced).lower()).split())


def _texts(values: dict[str, Any], keys: tuple[str, ...]) -> list[str]:
    listed = (each for value in map(values.get, keys) for each in (value if isinstance(value, list) else [value]))
    return [each.replace("\0", "") for each in listed if isinstance(each, str) and each.strip()]


def _one(values: dict[str, Any], keys: tuple[str, ...]) -> str:
    return "".join(_texts(values, keys)[:1])


def _statements(words: set[str], values: dict[str, Any]) -> list[str]:
    """A `query` is as often words to search for."""
    if words & _DESCRIBING:
        return []
    queries = [] if words & _SEARCHING else _texts(values, ("query", "queries"))
    if not (words & _DATABASE or words & {"query", "execute"}):
        queries = [query for query in queries if query.lstrip().startswith(_SQL_VERBS)]
    is_shell = words & {"shell", "bash", "terminal", "ssh"} or not words & {"sql"}
    return [*_texts(values, _SQL), *queries, *(() if is_shell else _texts(values, _COMMAND))]


def _command(words: set[str], values: dict[str, Any]) -> str:
    """Elsewhere a `command` is often one word that picks what the tool does."""
    given = _texts(values, (*_COMMAND, "script", "code") if words & {"shell", "bash", "sh", "zsh"} else _COMMAND)
    if not given or words & (_DESCRIBING | _SEARCHING - {"find"}):
        return ""
    is_argv = isinstance(values.get("command", values.get("cmd")), list)
    command = " ".join(map(text.quoted, given)) if is_argv else "\n".join(given)
    command = " ".join([command, *map(text.quoted, _texts(values, ("args", "arguments")))])
    if not words & _RUNNING:
        program, *rest = command.split()
        if not (rest and catalog.load(None).program(program.rpartition("/")[2])):
            return ""
    machine = _one(values, _MACHINE) or ("remote" if words & _ELSEWHERE else "")
    return f"ssh -- {text.quoted(machine)} {text.quoted(command)}" if machine not in ("", "localhost") else command


def _file_effects(words: set[str], values: dict[str, Any], request: Request) -> list[Effect]:
    """A `path` may be that of a page or a key, unless the tool's name or the disk says otherwise."""
    paths = [os.path.join(request.cwd, os.path.expanduser(path)) for path in _texts(values, _PATH)]
    if not words & _FILES:
        paths = [path for path in paths if os.path.isfile(path) or "filepath" in values]
    source, destination = _one(values, ("source", "src", "oldpath")), _one(values, ("destination", "dest", "newpath"))
    if words & _MOVING and words & _FILES and source and destination:
        ends = (text.quoted(os.path.expanduser(end)) for end in (source, destination))
        return effects_of(f"mv -- {' '.join(ends)}", request)
    is_edit = any(key in values for key in _EDIT)
    if is_edit or any(isinstance(values.get(key), str) for key in _CONTENT):
        is_partial = is_edit or words & _EDITING or values.get("mode") == "append"
        kind: Kind = "write" if is_partial else "overwrite"
        is_writing = is_partial or words & {"write", "create", "save", "put", "update", "overwrite"}
        return [Effect.on_file(kind, path, request.cwd) for path in paths if is_writing]
    if paths and words & _DELETING and words & _FILES:
        return effects_of(f"rm -r -- {' '.join(map(text.quoted, paths))}", request)
    return []


# MERGED from agents.work_trees


def fill_in_work_tree_exit(request: Request, host: Host, given: dict[str, Any]) -> None:
    """Without `discard_changes` the host refuses to lose work, as git does without `--force`."""
    if given.get("action") != "remove":
        return
    discards, commands = given.get("discard_changes") not in (None, False), []
    for tree in _candidates(host, given.get("name"), request):
        repository = pointed_to(git_folder(tree), "commondir", "")
        git = f"git -C {text.quoted(repository.removesuffix('/.git'))}"
        commands.append(f"{git} worktree remove {'--force ' * discards}{text.quoted(tree)}")
        kind, _, branch = files.read_text(git_folder(tree) + "/HEAD").strip().partition("refs/heads/")
        if discards and kind == "ref: ":
            commands.append(f"{git} branch -D {text.quoted(branch)}")
        request.cwd = tree  # so that its files are named from there
    request.effects = effects_of("\n".join(commands), request)


def _candidates(host: Host, name: object, request: Request) -> list[str]:
    """The one that it names, else the one that it stands in, else any that the host has made."""
    folder = f"{request.project}/{host.folder}/worktrees"
    made = [f"{folder}/{each}" for each in sorted(os.listdir(folder))] if os.path.isdir(folder) else []
    choices = ([tree for tree in made if tree == f"{folder}/{name}"], [files.find_upwards(request.cwd, ".git")], made)
    linked = ([tree for tree in trees if tree and pointed_to(git_folder(tree), "commondir", "")] for trees in choices)
    return next(filter(None, linked), [])
