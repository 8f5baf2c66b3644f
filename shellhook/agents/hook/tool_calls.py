"""Turns an agent's tool call into a request for the gate: a command line, or ready-made effects on files."""

import os
from typing import NamedTuple
from urllib import parse

from shellhook import places
from shellhook.agents.hook import unknown_tools
from shellhook.agents.hosts.base import Fields, Host, Tool, text_field
from shellhook.core import files, text
from shellhook.core.errors import UserError
from shellhook.core.model import Effect, Request
from shellhook.core.vocabulary import Kind
from shellhook.git.folders import git_folder, read_pointer
from shellhook.policy.checks import by_secrets
from shellhook.secrets import screening

_READ_PATH_FIELDS = (
    "file_path", "filePath", "notebook_path", "path", "paths", "absolute_path", "dir_path", "directory", "include",
)  # fmt: skip
_PATCH_HEADERS: dict[str, Kind] = {"*** Add File": "overwrite", "*** Update File": "write", "*** Delete File": "delete"}
_URL_DECODING_ROUNDS = 4
# Ten times as many as Gemini CLI searches itself, since it skips the folders that git ignores.
_MOST_SEARCHED_FOLDERS = 500
_UNSEARCHED_FOLDERS = ("/node_modules", "/.git/objects")


class ToolCall(NamedTuple):
    host: Host
    tool: str
    arguments: Fields
    cwd: str
    project: str
    session: str


def request_for(call: ToolCall) -> Request | None:
    """Return the request for a call, or None if the call is known to be harmless."""
    host = call.host
    sensitive_paths = _sensitive_reads(call) if call.tool in host.reading_tools else []
    if call.tool in host.harmless_tools and not sensitive_paths:
        return None
    request = Request(
        cwd=os.path.normpath(call.cwd),
        actor="agent",
        project=call.project,
        source=host.name,
        session=call.session,
        tool=call.tool,
    )
    tool = host.tools.get(call.tool)
    if tool and tool.purpose == "command":
        _fill_in_command(request, call, _subject(call, tool))
        return request
    if sensitive_paths:
        request.effects = _read_effects(call, sensitive_paths)
    elif tool:
        request.effects = _file_tool_effects(call, tool)
    else:
        if call.tool == host.work_tree_exit_tool:
            _fill_in_work_tree_exit(request, call)
        else:
            unknown_tools.fill_in(request, call.arguments)
        # This comes last. Otherwise the evidence would take it for an earlier command that may change the files.
        request.effects = [*request.effects, Effect("tool", call.tool)]
    request.content = files.compact_json(call.arguments)
    return request


def _subject(call: ToolCall, tool: Tool) -> str:
    """Return the command, patch or path that a known tool is given."""
    subject = text_field(call.arguments, *tool.fields)
    if not subject.strip():
        raise UserError(f"{call.tool} needs `{tool.fields[0]}`")
    return subject


def _fill_in_command(request: Request, call: ToolCall, command: str) -> None:
    request.command = command
    for name in call.host.folder_fields:
        if folder := text_field(call.arguments, name):
            request.cwd = os.path.normpath(os.path.join(call.cwd, folder))
    if call.host.uses_login_shell and os.environ.get("SHELL", "").endswith("/zsh"):
        request.shell = "zsh"
    # A host with a patch tool also applies `apply_patch <<EOF` when that comes as a command.
    if any(tool.purpose == "patch" and name in command for name, tool in call.host.tools.items()):
        request.effects = _patch_effects(command, request.cwd)


# Tools that read.


def _sensitive_reads(call: ToolCall) -> list[str]:
    """Return those of the paths that a call reads which may hold a secret. Other reads need no verdict."""
    paths = _paths_to_read(call)
    found = [path for path in paths if any(map(places.may_hold_secret, {path, os.path.realpath(path)}))]
    if _may_print_lines_of_secret_files(call):
        searched = text_field(call.arguments, "path", "dir_path", "directory")
        found.append(os.path.normpath(os.path.join(call.cwd, searched)))
    for path in filter(places.is_data_or_settings, paths):
        if screening.has_sign_of_secret(path, Request(cwd=call.cwd, project=call.project)):
            found.append(path)
    found += filter(by_secrets.is_in_store, paths)
    return list(dict.fromkeys(found))


def _paths_to_read(call: ToolCall) -> list[str]:
    return [
        os.path.join(call.cwd, os.path.expanduser(path))
        for path in unknown_tools.strings_in(call.arguments, _READ_PATH_FIELDS)
        if "\0" not in path
    ]


def _is_search(call: ToolCall) -> bool:
    return isinstance(call.arguments.get("pattern"), str)


def _may_print_lines_of_secret_files(call: ToolCall) -> bool:
    if not _is_search(call) or (call.arguments.get("output_mode") or call.host.search_mode) != "content":
        return False
    globs = _search_globs(call)
    return not globs or any(map(places.may_match_secret, globs))


def _search_globs(call: ToolCall) -> list[str]:
    """Return the globs to which a search is limited."""
    file_type = text_field(call.arguments, "type")
    if globs := text_field(call.arguments, "glob", "include", "include_pattern").split():
        return globs
    return [f"*.{file_type}"] if file_type else []


def _read_effects(call: ToolCall, paths: list[str]) -> list[Effect]:
    effects = [Effect.on_file("read", path, call.cwd) for path in paths]
    if _is_search(call):
        for effect in effects:
            effect.recursive = True
            effect.words = [call.arguments["pattern"], *_search_globs(call)]
    return effects


# Tools that change files.


def _file_tool_effects(call: ToolCall, tool: Tool) -> list[Effect]:
    subject = _subject(call, tool)
    if tool.purpose in ("write", "overwrite", "delete"):
        paths = {subject, subject.strip()}  # each file that the host may take the path for
        if call.host.repairs_paths:
            paths |= _repaired_paths(subject, call.cwd, is_edit=tool.purpose == "write")
        effects = [Effect.on_file(tool.purpose, path, call.cwd) for path in sorted(paths)]
        if tool.purpose == "delete":
            for effect in effects:
                effect.recursive = os.path.isdir(effect.path)
        return effects
    effects = _patch_effects(subject, os.path.normpath(call.cwd))
    if not effects:
        raise UserError("the patch names no file")
    return effects


def _patch_effects(patch: str, cwd: str) -> list[Effect]:
    """Read the headers of an `apply_patch` text. Codex trims each line first, so an indented header counts too."""
    effects: list[Effect] = []
    for line in patch.split("\n"):
        header, _, path = (part.strip() for part in line.partition(":"))
        if header in _PATCH_HEADERS:
            effects.append(Effect.on_file(_PATCH_HEADERS[header], path, cwd))
        elif header == "*** Move to":
            if effects:
                effects[-1].kind = "move"
            effects.append(Effect.on_file("overwrite", path, cwd))
    return effects


def _repaired_paths(path: str, cwd: str, is_edit: bool) -> set[str]:
    """Return every path that Gemini CLI may turn this one into, after the hook has seen it.

    It drops a leading `@` or `file://`, and decodes `%2e`. For an edit, it searches for a missing relative path.
    """
    found = {path, path.removeprefix("file://")}
    if path.startswith("@") and not os.path.exists(os.path.join(cwd, path.partition("/")[0])):
        found.add(path[1:].lstrip("/\\"))
    if "%" in path:
        for _ in range(_URL_DECODING_ROUNDS):
            found |= set(map(parse.unquote, found))
    if is_edit and not path.startswith("/") and not os.path.exists(os.path.join(cwd, path)):
        found |= _find_paths_ending_with(tuple(name.replace("\\", "/") for name in found), cwd)
    return found


def _find_paths_ending_with(endings: tuple[str, ...], top: str) -> set[str]:
    names = {os.path.basename(ending) for ending in endings}
    matches = set()
    folders = [top]
    for folder in folders:  # breadth first: the list grows as it is read
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            if entry.name in names and entry.path.endswith(endings):
                matches.add(entry.path)
            elif len(folders) < _MOST_SEARCHED_FOLDERS and _is_searched_folder(entry):
                folders.append(entry.path)
    return matches


def _is_searched_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and not entry.path.endswith(_UNSEARCHED_FOLDERS)


# The tool that leaves a git work tree.


def _fill_in_work_tree_exit(request: Request, call: ToolCall) -> None:
    """Judge the call as the git commands that do the same.

    Without `discard_changes`, the host refuses to lose work, as git does without `--force`. With it, the host also
    deletes the branch that it made for the work tree.
    """
    if call.arguments.get("action") != "remove":
        return
    discards = call.arguments.get("discard_changes") not in (None, False)
    commands = []
    for tree in _work_trees_meant(call):
        git = f"git -C {text.quoted(_main_git_folder(tree).removesuffix('/.git'))}"
        force = "--force " if discards else ""
        commands.append(f"{git} worktree remove {force}{text.quoted(tree)}")
        prefix, _, branch = files.read_text(git_folder(tree) + "/HEAD").strip().partition("refs/heads/")
        if discards and prefix == "ref: ":
            commands.append(f"{git} branch -D {text.quoted(branch)}")
        request.cwd = tree  # so that the verdict names files relative to the work tree
    request.effects = unknown_tools.effects_of_command("\n".join(commands), request)


def _work_trees_meant(call: ToolCall) -> list[str]:
    """Return the work tree that the call names, or else the one that it is made in, or else all that the host made."""
    folder = f"{call.project}/{call.host.folder}/worktrees"
    made_by_host = [f"{folder}/{name}" for name in sorted(os.listdir(folder))] if os.path.isdir(folder) else []
    named = [tree for tree in made_by_host if tree == f"{folder}/{call.arguments.get('name')}"]
    current = files.find_upwards(os.path.normpath(call.cwd), ".git")
    for candidates in (named, [current] if current else [], made_by_host):
        if linked := [tree for tree in candidates if _main_git_folder(tree)]:
            return linked
    return []


def _main_git_folder(tree: str) -> str:
    """Return the git folder of the repository that a linked work tree belongs to, or "" if it is not a linked one."""
    return read_pointer(git_folder(tree), "commondir", "")
