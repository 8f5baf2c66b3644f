"""The files that make a host call the hook, in a project or in the user's home.

A host gets the launcher script, and either entries in its JSON settings, a script of its own kind, or the plugin.
"""

import os
from collections.abc import Callable
from pathlib import Path

from shellhook.agents.hosts import LAUNCHER, Host
from shellhook.agents.install import hook_settings, plugin
from shellhook.agents.install.hook_settings import HookSettings
from shellhook.core import folders, text

FileReader = Callable[[Path], bytes | None]


def read_if_present(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def user_folder(host: Host) -> Path:
    return Path(host.user_folder(folders.home(), os.environ)).absolute()


def hook_path(host: Host, folder: Path) -> Path:
    """Return the settings file, script or plugin that registers the hook, in one of the host's folders."""
    return folder / (host.settings_file or host.script or plugin.FOLDER)


def has_user_hook(host: Host) -> bool:
    """Return whether any version of shellhook has set the host up for this user."""
    return _has_hook(host, user_folder(host))


def has_project_hook(host: Host, root: str | None) -> bool:
    """Return whether any version of shellhook has set the host up in this project, if there is a project."""
    return root is not None and _has_hook(host, Path(root, host.folder))


def project_files(host: Host, root: Path, read: FileReader = read_if_present) -> dict[Path, bytes]:
    """Return each file that the host needs in a project, with its content. None names a path of this machine."""
    launcher = f"{host.folder}/{LAUNCHER}"
    if host.project_variables:
        command = f'/bin/sh "${{{host.project_variables[0]}}}/{launcher}"'
    else:
        # This host does not name its project, and may have been started in a subfolder. So search upwards.
        search = f'd=$PWD; while [ -n "$d" ] && [ ! -f "$d/{launcher}" ]; do d=${{d%/*}}; done'
        command = f"""/bin/sh -c '{search}; exec /bin/sh "$d/{launcher}" "$0"'"""
    return _files(host, root / host.folder, command, read)


def user_files(host: Host) -> dict[Path, bytes]:
    """Return each file that the host needs in the user's folder, with its content."""
    folder = user_folder(host)
    if folder == Path(host.user_folder(folders.home(), {})):
        launcher = f'"{host.user_folder("$HOME", {})}/{LAUNCHER}"'
    else:  # a variable has moved the folder
        launcher = text.quoted(str(folder / LAUNCHER))
    return _files(host, folder, f"/bin/sh {launcher}", read_if_present)


def activation_steps(host: Host, folder: Path) -> list[str]:
    """Return the lines that tell a person what is left to do, once the files are in this folder of the host's."""
    if host.takes_plugin:
        return plugin.registration_steps(host, folder / plugin.FOLDER)
    step = host.activation_step()
    return [step] if step else []


def _has_hook(host: Host, folder: Path) -> bool:
    return plugin.is_ours(folder / plugin.FOLDER) if host.takes_plugin else (folder / LAUNCHER).exists()


def _files(host: Host, folder: Path, command: str, read: FileReader) -> dict[Path, bytes]:
    """Return the files in the order to write them, so that a hook is registered only once its launcher is there."""
    path = hook_path(host, folder)
    if host.takes_plugin:
        plugin.require_free_or_ours(path)
        return {path / name: content for name, content in plugin.contents(host).items()}
    if host.script:
        content = plugin.asset(f"{host.name}.js").encode()
    else:
        content = HookSettings(host, str(path), read(path)).with_our_hooks(hook_settings.our_hooks(host, command))
    return {folder / LAUNCHER: plugin.asset(LAUNCHER).encode(), path: content}
