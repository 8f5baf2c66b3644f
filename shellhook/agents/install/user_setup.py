"""The gate for one user's agents, in every folder. Each function that changes it returns the lines to print."""

import contextlib
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from shellhook.agents import hosts, last_calls
from shellhook.agents.install import hook_settings, plugin, registration, wiring
from shellhook.core import folders, installation, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import state

_RECORD_FORMAT = b"1"


def record_file() -> Path:
    """The launcher in `config/plugin/hooks/` reads it: the format, the interpreter and the entry point, a line each."""
    return Path(folders.data(), "checker")


def record() -> bytes:
    return b"\n".join([_RECORD_FORMAT, os.fsencode(sys.executable), os.fsencode(installation.LAUNCHER), b""])


def _program_file() -> Path:
    return Path(hosts.fixed_path_in(folders.home()))


def _program() -> bytes:
    command = " ".join(map(shlex.quote, [sys.executable, "-I", "-S", installation.LAUNCHER]))
    return os.fsencode(f'#!/bin/sh\n# Written by shellhook, for agents whose PATH lacks it.\nexec {command} "$@"\n')


def stale_records() -> dict[Path, bytes]:
    """Of the files by which hooks and agents find this installation, those that must be written."""
    wanted = {record_file(): record()}
    if not os.environ.get("SHELLHOOK_HOME"):  # which keeps all of ours out of the home
        wanted[_program_file()] = _program()
    return {path: content for path, content in wanted.items() if wiring.read(path) != content}


def record_installation() -> None:
    folders.record()
    present = wiring.read(record_file()) or b""
    stored_format = present.partition(b"\n")[0]
    if stored_format.isdigit() and stored_format != _RECORD_FORMAT:
        raise UserError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=record_file()))
    for path, content in stale_records().items():
        writing.write_atomically(str(path), content, 0o700 if path == _program_file() else 0o600)


def unguarded() -> list[hosts.Host]:
    """The hosts that are installed and do not have the user's hook. A desktop app shows only by its folder."""
    places = {host: wiring.user_folder(host) for host in hosts.every()}
    found = [
        host
        for host in places
        if any(os.path.isdir(folder) for _, folder in host.user_folders(folders.home(), os.environ))
        or any(map(shutil.which, host.programs))
    ]
    return [host for host in found if not wiring.is_in(host, places[host])]


def outdated() -> list[hosts.Host]:
    """The hosts whose hook an earlier version set up. The person renews it: Codex skips a changed hook."""
    found = []
    for host in (host for host in hosts.every() if wiring.is_in(host, wiring.user_folder(host))):
        with contextlib.suppress(UserError):  # a damaged file is for `doctor` to name
            found += [host] * any(wiring.read(path) != new for path, new in wiring.for_user(host).items())
    return found


def install(host_name: str, agrees: Callable[[str], bool] = lambda question: False) -> list[str]:
    """`agrees` is asked before a host's own command is run."""
    planned = {host: wiring.for_user(host) for host in hosts.named(host_name)}
    record_installation()
    lines = []
    for host, contents in planned.items():
        for path, content in contents.items():
            if wiring.read(path) != content:
                writing.write_atomically(str(path), content)
        folder = wiring.user_folder(host)
        lines += [
            tr("{host}: the hook is in {path}.", host=host.title, path=wiring.place(host, folder)),
            *(_register(host, agrees) if host.takes_plugin else wiring.activation(host, folder)),
            tr("It applies from the next {host} conversation.", host=host.title),
            tr("To remove it: shellhook setup --uninstall --ai-tool {host}", host=host.name),
        ]
    return lines


def _register(host: hosts.Host, agrees: Callable[[str], bool]) -> list[str]:
    """Returns what was done, and what is left for the person."""
    lines, places = [], registration.engine_folders(host)
    missing = [place for place in places if not registration.is_complete(host, place)]
    values = {"program": registration.PROGRAM, "folders": ", ".join(map(str, missing))}
    if (
        missing
        and registration.is_possible()
        and agrees(tr("Have {program} register the plugin in {folders}?", **values))
    ):
        for place in missing:
            try:
                registration.add(host, place)
            except UserError as error:
                lines.append(str(error))
    done = [place for place in places if registration.is_complete(host, place)]
    lines += [tr("The plugin is registered in {path}.", path=place) for place in done]
    folder = wiring.user_folder(host)
    if done != places:
        lines += wiring.activation(host, folder)
    elif not registration.app_folders(host):
        lines.append(
            tr("The {host} desktop app has its own list. If you use it, type these there, once:", host=host.title)
        )
        lines += plugin.typed_steps(folder / plugin.FOLDER)
    return lines


def _unregister(host: hosts.Host) -> list[str]:
    """The engine keeps a copy of the plugin, which would go on calling the hook. A project's registration stays."""
    lines = []
    listed = [place for place in registration.engine_folders(host) if registration.is_listed(host, place)]
    for place in listed if registration.is_possible() else []:
        try:
            registration.remove(host, place)
            lines.append(tr("The plugin is no longer registered in {path}, for any project.", path=place))
        except UserError as error:
            lines.append(str(error))
    values = {"host": host.title, "name": plugin.NAME}
    if any(registration.is_listed(host, place) for place in listed):
        lines.append(
            tr(
                "{host} still has its copy, which denies every call once shellhook is removed."
                " Type this there: /plugin marketplace remove {name}",
                **values,
            )
        )
    elif wiring.is_in(host, wiring.user_folder(host)) and not set(listed) & set(registration.app_folders(host)):
        lines.append(tr("If you registered it, type this in {host}: /plugin marketplace remove {name}", **values))
    return lines


def uninstall(host_name: str) -> list[str]:
    return _remove(hosts.named(host_name)) or [tr("The hook was not set up for {host}.", host=host_name)]


def uninstall_all() -> list[str]:
    lines = _remove(hosts.named("all"))
    if kept := _hooks_of_projects():
        lines.append(tr("These hooks of projects stay. Once the program is removed, they deny every call:"))
        lines += [f"  {place}" for place in kept]
    record_file().unlink(missing_ok=True)
    _program_file().unlink(missing_ok=True)
    _delete(Path(folders.record_file()), Path(folders.record_file()).parent)
    return lines


def _hooks_of_projects() -> list[Path]:
    """In the projects from which a host has called. They belong to a repository, so they are not ours to remove."""
    roots = {state.find(folder) for name in hosts.NAMES for folder in last_calls.by_folder(name)}
    used = ((host, Path(root, host.folder)) for root in sorted(filter(None, roots)) for host in hosts.every())
    return [wiring.place(host, folder) for host, folder in used if wiring.is_in(host, folder)]


def _remove(chosen: list[hosts.Host]) -> list[str]:
    lines = []
    for host in chosen:
        folder = wiring.user_folder(host)
        place = wiring.place(host, folder)
        if host.settings_file:
            if _remove_entries(host, folder):
                lines.append(tr("{host}: removed the hook from {path}.", host=host.title, path=place))
            continue
        of_registration = _unregister(host) if host.takes_plugin else []
        if wiring.is_in(host, folder) or place.is_file():
            for path in reversed(wiring.for_user(host)):
                _delete(path, folder)
            lines.append(tr("{host}: removed {path}.", host=host.title, path=place))
        lines += of_registration
    return lines


def _remove_entries(host: hosts.Host, folder: Path) -> bool:
    path = folder / host.settings_file
    content = wiring.read(path) or b""
    is_registered = hosts.LAUNCHER.encode() in content
    if is_registered:
        rest = hook_settings.HookSettings(host, str(path), content).with_ours({})
        if rest == hook_settings.blank(host) and not path.is_symlink():
            path.unlink()
        else:
            writing.write_atomically(str(path), rest)
    if wiring.is_in(host, folder):
        _delete(folder / hosts.LAUNCHER, folder)
    return is_registered


def _delete(path: Path, top: Path) -> None:
    """Also the folders that this empties, up to and with `top`."""
    path.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for folder in path.parents[: len(path.parents) - len(top.parents)]:
            folder.rmdir()
