"""Registers the user's plugin with WorkBuddy's engine, through the engine's own command, `codebuddy plugin`.

The command and each edition of the desktop app have a folder with a list of plugins. Only the engine writes those
lists. Its command exits 0 even when it fails, so the lists are read afterwards to learn what it did.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shellhook import __version__
from shellhook.agents.hosts import Host
from shellhook.agents.install import hook_files, plugin
from shellhook.core import folders, text
from shellhook.core.i18n import tr

_PROGRAM = "codebuddy"
_PROGRAM_FOLDER = ".codebuddy"
_FOLDER_VARIABLE = "CODEBUDDY_CONFIG_DIR"
_MARKETPLACES_FILE = "plugins/known_marketplaces.json"
_INSTALLED_FILE = "plugins/installed_plugins.json"
_TIMEOUT_SECONDS = 60


def register(host: Host, agrees: Callable[[str], bool]) -> list[str]:
    """Register the plugin in each list, if the person agrees. Return lines on what was done and what is left to do."""
    lines = []
    engine_folders = _engine_folders(host)
    missing = [folder for folder in engine_folders if not _is_loaded(host, folder)]
    if missing and shutil.which(_PROGRAM):
        names = ", ".join(map(str, missing))
        if agrees(tr("Have {program} register the plugin in {folders}?", program=_PROGRAM, folders=names)):
            for folder in missing:
                said = _add(host, folder)
                if not _is_loaded(host, folder):
                    lines.append(tr("{program} did not register the plugin: {reason}", program=_PROGRAM, reason=said))

    done = [folder for folder in engine_folders if _is_loaded(host, folder)]
    lines += [tr("The plugin is registered in {path}.", path=folder) for folder in done]
    if done != engine_folders:
        lines += plugin.registration_steps(host, _plugin_folder(host))
    elif not _app_folders(host):
        lines.append(
            tr("The {host} desktop app has its own list. If you use it, type these there, once:", host=host.title)
        )
        lines += plugin.slash_commands(_plugin_folder(host))
    return lines


def is_complete(host: Host) -> bool:
    """Return whether every plugin list that we know of has this version of the plugin."""
    return all(_is_loaded(host, folder) for folder in _engine_folders(host))


def unregister(host: Host) -> list[str]:
    """Take the user's plugin off each list, and return the lines to print. A project's registration stays.

    Deleting the plugin's folder is not enough: the engine keeps a copy, which would go on calling the hook.
    """
    lines = []
    listed = [folder for folder in _engine_folders(host) if _is_listed(host, folder)]
    if shutil.which(_PROGRAM):
        for folder in listed:
            said = _run(folder, "marketplace", "remove", plugin.NAME)  # this uninstalls the plugin too
            if _is_listed(host, folder):
                lines.append(tr("{program} did not remove the plugin: {reason}", program=_PROGRAM, reason=said))
            else:
                lines.append(tr("The plugin is no longer registered in {path}, for any project.", path=folder))

    names = {"host": host.title, "name": plugin.NAME}
    if any(_is_listed(host, folder) for folder in listed):
        lines.append(
            tr(
                "{host} still has its copy, which denies every call once shellhook is removed."
                " Type this there: /plugin marketplace remove {name}",
                **names,
            )
        )
    elif hook_files.has_user_hook(host) and set(listed).isdisjoint(_app_folders(host)):
        lines.append(tr("If you registered it, type this in {host}: /plugin marketplace remove {name}", **names))
    return lines


def _plugin_folder(host: Host) -> Path:
    return hook_files.user_folder(host) / plugin.FOLDER


def _folders_by_name(host: Host) -> dict[str, Path]:
    return {name: Path(folder).absolute() for name, folder in host.user_folders(folders.home(), os.environ)}


def _app_folders(host: Host) -> list[Path]:
    """Return the desktop app's folders that already have a list of plugins."""
    return [
        folder
        for name, folder in _folders_by_name(host).items()
        if name != _PROGRAM_FOLDER and (folder / _MARKETPLACES_FILE).exists()
    ]


def _engine_folders(host: Host) -> list[Path]:
    return list(dict.fromkeys([_folders_by_name(host)[_PROGRAM_FOLDER], *_app_folders(host)]))


def _is_listed(host: Host, folder: Path) -> bool:
    """Return whether the engine takes the plugin from the user's folder, rather than from a project's or not at all."""
    source = _read_value(folder / _MARKETPLACES_FILE, plugin.NAME, "source", "path")
    return isinstance(source, str) and os.path.realpath(source) == os.path.realpath(_plugin_folder(host))


def _is_loaded(host: Host, folder: Path) -> bool:
    """Return whether the engine has a copy of this version of the user's plugin, and has it enabled."""
    copies = _read_value(folder / _INSTALLED_FILE, "plugins", plugin.ID)
    has_this_version = isinstance(copies, list) and any(
        isinstance(copy, dict) and copy.get("scope") == "user" and copy.get("version") == __version__ for copy in copies
    )
    is_enabled = _read_value(folder / "settings.json", "enabledPlugins", plugin.ID) is True
    return _is_listed(host, folder) and has_this_version and is_enabled


def _read_value(file: Path, *keys: str) -> Any:
    """Return a nested value from a JSON file, or None if there is none."""
    try:
        value = json.loads(file.read_bytes())
        for key in keys:
            value = value[key]
    except (OSError, ValueError, TypeError, KeyError):
        return None
    return value


def _add(host: Host, folder: Path) -> str:
    """Have the engine list and install the plugin, and return the last thing that it said."""
    said = _run(folder, "marketplace", "add", str(_plugin_folder(host)))
    if _is_listed(host, folder):
        said = _run(folder, "install", plugin.ID)
        if not _is_loaded(host, folder):  # it had an earlier version
            said = _run(folder, "update", plugin.ID)
    return said


def _run(folder: Path, *arguments: str) -> str:
    """Run `codebuddy plugin` on the list in a folder, and return the last line that it printed."""
    try:
        done = subprocess.run(
            [os.path.abspath(shutil.which(_PROGRAM) or f"/{_PROGRAM}"), "plugin", *arguments],
            cwd="/",  # outside any project, so that it changes no project's settings
            env={**os.environ, _FOLDER_VARIABLE: str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    last_line = done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    return text.shorten(last_line, 300) or tr("it said nothing")
