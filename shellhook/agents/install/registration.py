"""Registering the user's plugin with WorkBuddy's engine, through the engine's own command.

That command exits 0 even when it fails, so its records are read to learn what it did. Only it writes them.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from shellhook import __version__
from shellhook.agents.hosts import Host
from shellhook.agents.install import plugin, wiring
from shellhook.core import folders, text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

PROGRAM = "codebuddy"
_PROGRAMS_FOLDER, _FOLDER_VARIABLE = ".codebuddy", "CODEBUDDY_CONFIG_DIR"
_MARKETPLACES, _INSTALLED = "plugins/known_marketplaces.json", "plugins/installed_plugins.json"
_MOST_SECONDS = 60


def is_possible() -> bool:
    return shutil.which(PROGRAM) is not None


def _folders(host: Host) -> list[tuple[str, Path]]:
    return [(name, Path(folder).absolute()) for name, folder in host.user_folders(folders.home(), os.environ)]


def app_folders(host: Host) -> list[Path]:
    """Those of the desktop app's folders in which its engine keeps a list of plugins."""
    return [folder for name, folder in _folders(host) if name != _PROGRAMS_FOLDER and (folder / _MARKETPLACES).exists()]


def engine_folders(host: Host) -> list[Path]:
    """The command's own folder, and the app's. Each has its own list."""
    return list(dict.fromkeys([dict(_folders(host))[_PROGRAMS_FOLDER], *app_folders(host)]))


def _source(host: Host) -> Path:
    return wiring.user_folder(host) / plugin.FOLDER


def _recorded(file: Path, *keys: str) -> Any:
    try:
        value = json.loads(file.read_bytes())
        for key in keys:
            value = value[key]
    except (OSError, ValueError, TypeError, KeyError):
        return None
    return value


def is_listed(host: Host, folder: Path) -> bool:
    """Whether the engine takes the plugin from the user's folder. It may take it from a project's instead."""
    path = _recorded(folder / _MARKETPLACES, plugin.NAME, "source", "path")
    return isinstance(path, str) and os.path.realpath(path) == os.path.realpath(_source(host))


def is_complete(host: Host, folder: Path) -> bool:
    """Whether the engine has a copy of this version, and loads it."""
    copies = _recorded(folder / _INSTALLED, "plugins", plugin.ID)
    is_current = isinstance(copies, list) and any(
        isinstance(copy, dict) and (copy.get("scope"), copy.get("version")) == ("user", __version__) for copy in copies
    )
    is_enabled = _recorded(folder / "settings.json", "enabledPlugins", plugin.ID) is True
    return is_listed(host, folder) and is_current and is_enabled


def add(host: Host, folder: Path) -> None:
    said = _run(folder, "marketplace", "add", str(_source(host)))
    if is_listed(host, folder):
        said = _run(folder, "install", plugin.ID)
        if not is_complete(host, folder):  # it had an earlier version
            said = _run(folder, "update", plugin.ID)
    if not is_complete(host, folder):
        raise UserError(tr("{program} did not register the plugin: {reason}", program=PROGRAM, reason=said))


def remove(host: Host, folder: Path) -> None:
    """Removing the marketplace uninstalls its plugin too."""
    said = _run(folder, "marketplace", "remove", plugin.NAME)
    if is_listed(host, folder):
        raise UserError(tr("{program} did not remove the plugin: {reason}", program=PROGRAM, reason=said))


def _run(folder: Path, *words: str) -> str:
    """Returns the last line that it printed. It runs outside any project, so that it changes no project's settings."""
    try:
        done = subprocess.run(
            [os.path.abspath(shutil.which(PROGRAM) or f"/{PROGRAM}"), "plugin", *words],
            cwd="/",
            env={**os.environ, _FOLDER_VARIABLE: str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_MOST_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return text.shorten(done.stdout.decode(errors="replace").strip().rpartition("\n")[2], 300) or tr("it said nothing")
