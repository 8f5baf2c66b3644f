"""Sets up a host for one user, so that it is guarded in every folder, and removes that again.

This also writes the two files by which hooks and agents find the installed shellhook.
"""

import contextlib
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from shellhook.agents import hosts, last_calls
from shellhook.agents.hosts import Host
from shellhook.agents.install import hook_files, hook_settings, registration
from shellhook.core import folders, installation, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import state

_RECORD_FORMAT = b"1"


def install(host_name: str, agrees: Callable[[str], bool] = lambda question: False) -> list[str]:
    """Set up one host, or `all`, and return the lines to print. `agrees` is asked before running a host's command."""
    planned = {host: hook_files.user_files(host) for host in hosts.named(host_name)}  # a bad file stops all of them
    record_installation()
    lines = []
    for host, files in planned.items():
        for path, content in _differing(files).items():
            writing.write_atomically(str(path), content)
        folder = hook_files.user_folder(host)
        lines += [
            tr("{host}: the hook is in {path}.", host=host.title, path=hook_files.hook_path(host, folder)),
            *(registration.register(host, agrees) if host.takes_plugin else hook_files.activation_steps(host, folder)),
            tr("It applies from the next {host} conversation.", host=host.title),
            tr("To remove it: shellhook setup --uninstall --ai-tool {host}", host=host.name),
        ]
    return lines


def uninstall(host_name: str) -> list[str]:
    """Remove the user's hook from one host, or `all`, and return the lines to print."""
    return _remove_hooks(hosts.named(host_name)) or [tr("The hook was not set up for {host}.", host=host_name)]


def uninstall_all() -> list[str]:
    """Remove the user's hooks and the records of the installation, and return the lines to print."""
    lines = _remove_hooks(hosts.every())
    if kept := _known_project_hooks():
        lines.append(
            tr("These hooks of projects stay. Once the program is removed, each that is in use denies every call:")
        )
        lines += [f"  {path}" for path in kept]
    record_file().unlink(missing_ok=True)
    _fixed_path().unlink(missing_ok=True)
    folders_record = Path(folders.record_file())
    _delete_with_empty_folders(folders_record, top=folders_record.parent)
    return lines


def unguarded_hosts() -> list[Host]:
    """Return the hosts that are installed on this machine and do not have the user's hook."""
    return [host for host in hosts.every() if _is_installed(host) and not hook_files.has_user_hook(host)]


def outdated_hosts() -> list[Host]:
    """Return the hosts whose hook an earlier version set up. None is renewed unasked: Codex skips a changed hook."""
    outdated = []
    for host in filter(hook_files.has_user_hook, hosts.every()):
        with contextlib.suppress(UserError):  # `doctor` reports a damaged file
            if _differing(hook_files.user_files(host)):
                outdated.append(host)
    return outdated


def steps_left(host: Host, folder: Path) -> list[str]:
    """Return what a person must still do before the host calls the hook in this folder.

    The user's own plugin serves every project, so a project's copy then needs no registration.
    """
    is_registered = host.takes_plugin and registration.is_complete(host)
    return [] if is_registered else hook_files.activation_steps(host, folder)


def record_file() -> Path:
    """Return the file that the launcher reads. It has a line each for its format, Python's path and the entry point."""
    return Path(folders.data(), "checker")


def stale_records() -> dict[Path, bytes]:
    """Return the files that do not yet lead hooks and agents to this installation, with the content that would."""
    lines = [_RECORD_FORMAT, os.fsencode(sys.executable), os.fsencode(installation.LAUNCHER)]
    wanted = {record_file(): b"".join(line + b"\n" for line in lines)}
    if not os.environ.get("SHELLHOOK_HOME"):  # that variable keeps all of shellhook's files out of the home
        command = shlex.join([sys.executable, "-I", "-S", installation.LAUNCHER])
        script = f'#!/bin/sh\n# Written by shellhook, for agents whose PATH lacks it.\nexec {command} "$@"\n'
        wanted[_fixed_path()] = os.fsencode(script)
    return _differing(wanted)


def record_installation() -> None:
    """Record where shellhook and its folders are, for hosts whose PATH and variables do not say."""
    folders.record()
    stored_format = (hook_files.read_if_present(record_file()) or b"").partition(b"\n")[0]
    if stored_format.isdigit() and stored_format != _RECORD_FORMAT:
        raise UserError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=record_file()))
    for path, content in stale_records().items():
        writing.write_atomically(str(path), content, 0o700 if path == _fixed_path() else 0o600)


def _fixed_path() -> Path:
    return Path(hosts.fixed_path_in(folders.home()))


def _differing(wanted: dict[Path, bytes]) -> dict[Path, bytes]:
    return {path: content for path, content in wanted.items() if hook_files.read_if_present(path) != content}


def _is_installed(host: Host) -> bool:
    """A desktop app has no command on PATH, and shows only by its folder."""
    has_folder = any(os.path.isdir(folder) for _, folder in host.user_folders(folders.home(), os.environ))
    return has_folder or any(map(shutil.which, host.programs))


def _known_project_hooks() -> list[Path]:
    """Return the hooks in the projects from which a host has called. They belong to a repository, and so they stay."""
    roots = {state.find(folder) for name in hosts.NAMES for folder in last_calls.by_folder(name)}
    return [
        hook_files.hook_path(host, Path(root, host.folder))
        for root in sorted(filter(None, roots))
        for host in hosts.every()
        if hook_files.has_project_hook(host, root)
    ]


def _remove_hooks(chosen: Iterable[Host]) -> list[str]:
    lines = [line for host in chosen for line in _remove_hook(host)]
    if lines:
        lines.append(
            tr("Restart any agent that is open. It may still call the removed hook, and then stop every tool.")
        )
    return lines


def _remove_hook(host: Host) -> list[str]:
    if host.settings_file:
        return _remove_from_settings(host)
    folder = hook_files.user_folder(host)
    hook = hook_files.hook_path(host, folder)
    lines = registration.unregister(host) if host.takes_plugin else []
    if hook_files.has_user_hook(host) or hook.is_file():
        for path in reversed(hook_files.user_files(host)):
            _delete_with_empty_folders(path, top=folder)
        lines.insert(0, tr("{host}: removed {path}.", host=host.title, path=hook))
    return lines


def _remove_from_settings(host: Host) -> list[str]:
    folder = hook_files.user_folder(host)
    path = folder / host.settings_file
    content = hook_files.read_if_present(path) or b""
    lines = []
    if hosts.LAUNCHER.encode() in content:
        rest = hook_settings.HookSettings(host, str(path), content).with_our_hooks({})
        if rest == hook_settings.empty_file(host) and not path.is_symlink():
            path.unlink()
        else:
            writing.write_atomically(str(path), rest)
        lines.append(tr("{host}: removed the hook from {path}.", host=host.title, path=path))
    if hook_files.has_user_hook(host):
        _delete_with_empty_folders(folder / hosts.LAUNCHER, top=folder)
    return lines


def _delete_with_empty_folders(path: Path, top: Path) -> None:
    """Delete a file, and each folder that this leaves empty, up to and including `top`."""
    path.unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # a folder that is not empty ends the loop
        for folder in path.parents:
            if folder.is_relative_to(top):
                folder.rmdir()
