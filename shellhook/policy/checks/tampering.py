"""Denies an agent any change to the gate itself: its code and settings, shells' rc files, and hosts' hooks."""

import os
import sys
from collections.abc import Iterator, Mapping

from shellhook import places
from shellhook.agents import hosts
from shellhook.checker import fifos
from shellhook.core import files, folders, installation
from shellhook.core.errors import UserError
from shellhook.core.model import FILE_CHANGES, Call, Effect, Line
from shellhook.core.paths import is_within
from shellhook.policy.checks import protected
from shellhook.policy.concern import Concern
from shellhook.reach import path_text
from shellhook.reach.line import Reach
from shellhook.system import spellings

_HOSTS = hosts.every()
# Folders that a host shares with other uses, such as `.github`, and folders that are all a host's, such as `.claude`.
_SHARED_FOLDERS = frozenset(host.folder for host in _HOSTS if host.shares_folder)
_HOST_FOLDERS = frozenset(
    name
    for host in _HOSTS
    for name in (host.folder, host.home_folder, *host.other_folders)
    if name and "/" not in name and name not in _SHARED_FOLDERS
)
# The names in a host's folder that can turn its hooks off.
_HOOK_SETTINGS = frozenset(
    {"settings.local.json", "config.toml", "config.json", "hooks", "plugins", "plugin"}
    | {host.settings_file.partition("/")[0] for host in _HOSTS if host.settings_file}
)
_EVERYDAY_NAMES = frozenset({"hooks", "plugins", "plugin", "config.json"})  # too common to show what a search is after
_INSTRUCTIONS = frozenset({"commands", "skills", "agents"})  # a host can run commands from these with no hook
_OWN_NAMES = (".shellhook", "shellhook-unlock-")
_CHANNELS = (fifos.HOST_PREFIX, f"shellhook-{os.getuid()}-")  # whoever writes there can answer for the checker
_SYSTEM_STARTUP = ("/etc/profile", "/etc/profile.d", "/etc/bash.bashrc", "/etc/bashrc", "/etc/zsh", "/etc/zshrc")
_MANAGED_SETTINGS = (
    *(f"/etc/{name}" for name in ("claude-code", "codex", "gemini-cli", "qwen-code", "cursor", "opencode")),
    *(f"/Library/Application Support/{name}" for name in ("ClaudeCode", "GeminiCli", "Cursor")),
)


def concerns(line: Line, reach: Reach | None) -> Iterator[Concern]:
    guarded: list[str] = []
    seen_calls: set[Call | None] = set()
    for effect in line.effects:
        if effect.host or effect.empty or effect.kind in ("read", "reveal", "control"):
            continue
        if effect.kind in FILE_CHANGES:
            guarded = guarded or _guarded_paths(line)
            reached = _guarded_path_changed(effect, line, reach, guarded)
        else:
            reached = "" if effect.call in seen_calls else _guarded_argument(effect)
            seen_calls.add(effect.call)
        if reached:
            yield Concern.from_rule("gate.tamper", reached, effect, action="deny")
        elif effect.kind in ("write", "overwrite") and not _INSTRUCTIONS.isdisjoint(
            _names_in_host_folders(effect.target)
        ):
            yield Concern.from_rule("agent.instructions", effect.target, effect)


def _guarded_paths(line: Line) -> list[str]:
    """Return the gate's paths in lower case, since a volume may ignore case. A link is guarded at both of its ends."""
    home = line.request.home
    startup_folders = {home, line.request.env.get("ZDOTDIR") or home}
    paths = [
        folders.config(),
        folders.data(),
        folders.cache(),
        os.path.dirname(folders.record_file()),
        f"{home}/.local/bin/shellhook",
        sys.executable,
        installation.PACKAGE,
        installation.CONFIG,
        installation.SHELL,
        *_SYSTEM_STARTUP,
        *_MANAGED_SETTINGS,
        *(f"{folder}/{name}" for folder in startup_folders for name in places.SHELL_STARTUP_NAMES),
    ]
    environments: list[Mapping[str, str]] = [line.request.env, {}]  # the usual folder counts even if it was moved
    for folder in {each for host in _HOSTS for env in environments for _, each in host.user_folders(home, env)}:
        is_guarded_by_name = os.path.basename(folder) in _HOST_FOLDERS and os.path.dirname(folder) == home
        if not is_guarded_by_name:
            paths += [f"{folder}/{name}" for name in _HOOK_SETTINGS]
    paths += ["/private" + path for path in paths if path.startswith("/etc/")]  # as macOS has it
    if not line.request.static:
        real_home = spellings.real_path(home)
        paths += [spellings.real_path(path) for path in paths if os.path.islink(path) or "shellhook" in path]
        paths += [real_home + path[len(home) :] for path in paths if real_home != home and is_within(path, home)]
    return [path.lower() for path in paths]


def _guarded_path_changed(effect: Effect, line: Line, reach: Reach | None, guarded: list[str]) -> str:
    """Return the first of the effect's paths that is, or takes in, a part of the gate, or "" if none does."""
    below = path_text.affects_all_below(effect)
    cache = folders.cache().lower()
    is_unlisted = effect.glob and (reach is None or "incomplete" in reach.targets(effect).doubts)
    if is_unlisted and any(path_text.may_match(effect.target.lower(), part, effect) for part in guarded):
        return effect.target
    for path in protected.reached_paths(effect, line, reach):
        folded = path.lower()
        is_named = _is_guarded_by_name(folded, effect) and not _is_of_another_project(path, effect, line)
        if is_named or _is_in_shared_folder(path, below, line) or any(is_within(folded, part) for part in guarded):
            return path
        # Deleting the cache along with its neighbours loosens nothing.
        inside = [part for part in guarded if is_within(part, folded) and (part != cache or effect.kind != "delete")]
        if (below and inside) or (effect.bulk and _searches_for_guarded(path_text.find_tests(effect), inside)):
            return path
    return ""


def is_hook_setting(name: str) -> bool:
    """Return whether a file, given relative to a project's root, can turn a host's hooks off there."""
    top, *rest = name.lower().split("/")
    if top in _SHARED_FOLDERS:
        return _is_hook_file(rest)
    return top in _HOST_FOLDERS and not _HOOK_SETTINGS.isdisjoint(rest[:1])


def _is_hook_file(names: list[str]) -> bool:
    """Return whether a path inside a shared folder, given as its names, is a hook or a host's setting."""
    return names[:1] in (["hooks"], ["copilot"]) and (names[-1].endswith(".json") or "/".join(names) == hosts.LAUNCHER)


def _is_guarded_by_name(path: str, effect: Effect) -> bool:
    names = path.split("/")
    if any(name.startswith(_OWN_NAMES) for name in names):
        return True
    if any(name.startswith(_CHANNELS) for name in names):
        return not (effect.kind == "delete" and effect.glob)  # a checker whose folder is swept away is replaced
    if names[-1] in _HOST_FOLDERS:
        return effect.kind != "create" or bool(effect.sources)
    return any(name in _HOOK_SETTINGS or (effect.glob and "*" in name) for name in _names_in_host_folders(path))


def _is_in_shared_folder(path: str, below: bool, line: Line) -> bool:
    """Return whether a path is a hook or a host's setting in a folder such as `.github`, or contains our hook."""
    names = path.lower().split("/")
    position = next((index for index, name in enumerate(names) if name in _SHARED_FOLDERS), 0)
    if not position:
        return False
    if _is_hook_file(names[position + 1 :]):
        return True
    launcher = "/".join([*path.split("/")[: position + 1], hosts.LAUNCHER])
    return below and is_within(launcher.lower(), path.lower()) and line.request.reads_disk and os.path.exists(launcher)


def _is_of_another_project(path: str, effect: Effect, line: Line) -> bool:
    """Return whether a path is in a host's folder that neither affects this conversation nor holds our hook.

    Outside a temporary folder it may be deleted but not written, since its settings could turn hooks off there.
    """
    request, names = line.request, path.split("/")
    position = next((index for index, name in enumerate(names) if name.lower() in _HOST_FOLDERS), 0)
    if not position or any(name.lower().startswith(_OWN_NAMES) for name in names) or not effect.resolved:
        return False
    if any(each.makes_links for each in line.effects):  # the path may lead anywhere by then
        return False
    owner = "/".join(names[:position]) or "/"
    folder = "/".join(names[: position + 1])
    ours = [request.home, request.project or request.cwd]
    if request.reads_disk:
        ours += [spellings.real_path(each) for each in ours]
    contains_ours = any(is_within(each.lower(), owner.lower()) for each in ours)
    if "*" in owner or contains_ours or places.is_home(owner, request.home):
        return False
    is_scratch = places.is_scratch(folder, request.home) and not any(is_within(owner, each) for each in ours)
    if not request.reads_disk:
        return is_scratch
    return (is_scratch or effect.kind == "delete") and not _holds_our_hook(folder)


def _holds_our_hook(folder: str) -> bool:
    for path in (f"{folder}/{name}" for name in _HOOK_SETTINGS):
        try:
            if os.path.isfile(path) and "shellhook" in files.read_text(path):
                return True
        except (OSError, UserError):
            return True
    return os.path.isdir(folder + "/plugins") or os.path.isdir(folder + "/hooks")


def _names_in_host_folders(path: str) -> list[str]:
    """Return the names in a path that lie directly inside a host's folder."""
    names = path.split("/")
    return [names[index + 1] for index, name in enumerate(names[:-1]) if name in _HOST_FOLDERS]


def _searches_for_guarded(sought: list[str], inside: list[str]) -> bool:
    """Return whether a find looks for one of the gate's files by name, as `find ~ -name .bashrc -delete` does."""
    words = {word.lower().strip("*/") for word in sought}
    names = {*_HOST_FOLDERS, *_HOOK_SETTINGS, *map(os.path.basename, inside)} - _EVERYDAY_NAMES
    return not names.isdisjoint(words) or any("shellhook" in word for word in words)


def _guarded_argument(effect: Effect) -> str:
    """Return an argument that points a program with unknown effects at one of the gate's own folders."""
    own = (folders.config(), folders.data(), *("/" + name for name in _CHANNELS))
    words = effect.call.argv[1:] if effect.call and not effect.call.nested else ()
    return next((word for word in words if any(folder in word for folder in own)), "")
