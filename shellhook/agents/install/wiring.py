"""The files that make a host call the hook, whether they lie in a project or in the user's home."""

import os
from collections.abc import Callable
from pathlib import Path

from shellhook.agents.hosts import LAUNCHER, Host
from shellhook.agents.install import hook_settings, plugin
from shellhook.agents.install.hook_settings import HookSettings
from shellhook.core import folders, text
from shellhook.core.i18n import tr

Reader = Callable[[Path], bytes | None]


def read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def user_folder(host: Host) -> Path:
    return Path(host.user_folder(folders.home(), os.environ)).absolute()


def place(host: Host, folder: Path) -> Path:
    """What makes it call the hook, in this folder of its own."""
    return folder / (host.settings_file or host.script or plugin.FOLDER)


def for_project(host: Host, root: Path, reader: Reader = read) -> dict[Path, bytes]:
    launcher = f"{host.folder}/{LAUNCHER}"
    if host.project_variables:
        command = f'/bin/sh "${{{host.project_variables[0]}}}/{launcher}"'
    else:
        # This host names no project, and may have been started in a subfolder.
        search = f'd=$PWD; while [ -n "$d" ] && [ ! -f "$d/{launcher}" ]; do d=${{d%/*}}; done'
        command = f"""/bin/sh -c '{search}; exec /bin/sh "$d/{launcher}" "$0"'"""
    return _files(host, root / host.folder, command, reader)


def for_user(host: Host) -> dict[Path, bytes]:
    folder = user_folder(host)
    usual = host.user_folder("$HOME", {})
    is_usual = folder == Path(host.user_folder(folders.home(), {}))
    launcher = f'"{usual}/{LAUNCHER}"' if is_usual else text.quoted(str(folder / LAUNCHER))
    return _files(host, folder, f"/bin/sh {launcher}", read)


def _files(host: Host, folder: Path, command: str, reader: Reader) -> dict[Path, bytes]:
    """In the order to write them: a hook is registered only once its launcher is there."""
    if host.script:
        script = plugin.asset(f"{host.name}.js")
        return {folder / LAUNCHER: plugin.asset(LAUNCHER).encode(), folder / host.script: script.encode()}
    if host.takes_plugin:
        plugin.require_free_or_ours(folder / plugin.FOLDER)
        return {folder / plugin.FOLDER / name: content for name, content in plugin.contents(host).items()}
    path = folder / host.settings_file
    merged = HookSettings(host, str(path), reader(path)).with_ours(hook_settings.entries(host, command))
    return {folder / LAUNCHER: plugin.asset(LAUNCHER).encode(), path: merged}


def is_in(host: Host, folder: Path) -> bool:
    """Whether we have been deployed to this folder of the host's, however long ago."""
    return plugin.is_ours(folder / plugin.FOLDER) if host.takes_plugin else (folder / LAUNCHER).exists()


def activation(host: Host, folder: Path) -> list[str]:
    """What is left for the person to do."""
    if host.takes_plugin:
        return plugin.registration(host, folder / plugin.FOLDER)
    return [step] if (step := host.activation(tr)) else []
