"""What `doctor --json` adds for a bug report, and how it keeps private things out.

Nothing is searched for and struck out, since no list of private things is complete. A check's text is matched against
shellhook's own messages, and what was filled into one stays only if it is known to be public.
"""

import errno
import os
import platform
import re
import shutil
import string
import subprocess
from functools import cache
from pathlib import Path

from shellhook import __version__, settings
from shellhook.agents import hosts, last_calls
from shellhook.agents.install import plugin, wiring
from shellhook.agents.install.health import Check
from shellhook.cli.common import from_home
from shellhook.core import files, installation
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.git import running
from shellhook.lifecycle.project import layout, state
from shellhook.store import database
from shellhook.system import report
from shellhook.terminal.setup import canary, shells

HIDDEN = "…"
_VERSION_SECONDS = 10
_MEASURE = re.compile(r"\d{1,4}|\d{1,4}(\.\d)? (B|bytes?|[kKMGT]B)|\d{4}-\d\d-\d\d|\d\d:\d\d(:\d\d)?")
_WORDS = """
    shellhook setup sync init launch config set true false --shell --ai-tool --yes HOST on off failed best-effort
    normal safe auto desktop server bash zsh fish sh dash ksh csh tcsh nu bwrap socat /
    tools.sandbox sandbox_mode = "workspace-write"
"""
_FILE_NAMES = """
    ~ .local share state .config Library shellhook undo rules checker config.toml hooks.json settings.local.json
    .bashrc .bash_profile .bash_login .profile .zshrc
"""


def facts(cwd: str, volume: dict[str, object] | None) -> dict[str, object]:
    return {
        "versions": {"shellhook": __version__, "python": platform.python_version(), "git": _git_version()},
        "system": report.of_system(),
        "file_system": volume,
        "shells": {name: _version_of(name) for name in shells.NAMES if shutil.which(name)},
        "hosts": {host.name: found for host in hosts.every() if any((found := _host(host, cwd)).values())},
    }


def _host(host: hosts.Host, cwd: str) -> dict[str, object]:
    root = state.find(cwd)
    return {
        "version": _version_of(host.programs[-1]),  # the last is its command, where the first opens an app
        "user_hook": wiring.is_in(host, wiring.user_folder(host)),
        "project_hook": bool(root) and wiring.is_in(host, Path(root or "", host.folder)),
        "has_called": last_calls.latest(host.name) is not None,
    }


def _version_of(program: str) -> str | None:
    try:
        done = subprocess.run(
            [program, "--version"], cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=_VERSION_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else report.version_in(done.stdout.decode(errors="replace"))


def _git_version() -> str | None:
    try:
        return report.version_in(running.ask("/", ["--version"], Deadline(_VERSION_SECONDS)))
    except (running.GitError, OverBudget):
        return None


def without_private(check: Check) -> Check:
    name, detail, fix = ("\n".join(map(_public, text.split("\n"))) for text in (check.name, check.detail, check.fix))
    return Check(name, check.state, detail, fix)


def _public(text: str) -> str:
    if _is_public(text):
        return text
    if stripped := re.fullmatch(r"(\s+(?:shellhook: )?|/plugin marketplace add )(.+)", text):
        return stripped[1] + _public(stripped[2])
    for parts in _messages():
        if all(part in text for part in parts) and (found := re.fullmatch("(.*?)".join(map(re.escape, parts)), text)):
            values = [*map(_public, found.groups()), ""]
            return "".join(part + value for part, value in zip(parts, values, strict=True))
    if ", " in text:
        return ", ".join(dict.fromkeys(map(_public, text.split(", "))))
    return _public_end(text)


def _is_public(text: str) -> bool:
    return text in _phrases() or bool(_MEASURE.fullmatch(text)) or _words().issuperset(text.split())


def _public_end(path: str) -> str:
    """The last names of a path, as far as they are shellhook's, a shell's or a host's."""
    names, kept = from_home(path).split("/"), list[str]()
    while names and names[-1] in _file_names():
        kept.insert(0, names.pop())
    return "/".join([HIDDEN, *kept] if names else kept)


@cache
def _messages() -> list[list[str]]:
    """Each line of each message as the text around its values, the most telling first. The translations list them."""
    messages = []
    for path in Path(installation.CONFIG, "locales/zh").glob("*.toml"):
        for line in (line for message in files.read_toml(str(path)) for line in message.split("\n")):
            parts = [""]
            for text, field, _, _ in string.Formatter().parse(line):
                parts[-1] += text
                if field is not None:
                    parts.append("")
            if "".join(parts).strip():
                messages.append(parts)
    return sorted(messages, key=lambda parts: (-len("".join(parts)), parts))


@cache
def _phrases() -> set[str]:
    titles = (host.title for host in hosts.every())
    ours = (__version__, f"Python {platform.python_version()}", f"/plugin install {plugin.ID}")
    return {*ours, *titles, *map(os.strerror, errno.errorcode)}


@cache
def _words() -> set[str]:
    keys = set()
    for name, value in files.read_toml(installation.DEFAULT_SETTINGS).items():
        keys |= {f"{name}.{key}" for key in value} if isinstance(value, dict) else {name}
    return {*_WORDS.split(), *hosts.NAMES, canary.PROGRAM, *keys}


@cache
def _file_names() -> set[str]:
    paths = [layout.CONFIG, settings.PROJECT_FILE, plugin.FOLDER, hosts.LAUNCHER, os.path.basename(database.path())]
    for host in hosts.every():
        paths += [host.folder, host.home_folder, host.settings_file, host.script, *host.other_folders]
        paths += plugin.contents(host) if host.takes_plugin else plugin.skills(host)
    return {*_FILE_NAMES.split(), "Application Support", *"/".join(paths).split("/")} - {""}
