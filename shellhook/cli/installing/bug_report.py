"""The bug report that `doctor --json` prints: facts about the system, and the checks with nothing private in them.

No list of private things is complete, so nothing is searched for and struck out. Instead, a check's text is matched
against shellhook's own messages. A value that was filled into a message stays only if it is known to be public.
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
from shellhook.agents.install import hook_files, plugin
from shellhook.agents.install.health import Check
from shellhook.cli.common import with_tilde
from shellhook.core import files, installation
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.git import running
from shellhook.lifecycle.project import layout, state
from shellhook.store import database
from shellhook.system import report
from shellhook.terminal.setup import canary, shells

_HIDDEN = "…"
_VERSION_TIMEOUT_SECONDS = 10
_COUNT_SIZE_OR_TIME = re.compile(r"\d{1,4}|\d{1,4}(\.\d)? (B|bytes?|[kKMGT]B)|\d{4}-\d\d-\d\d|\d\d:\d\d(:\d\d)?")
_PREFIXED_LINE = re.compile(r"(\s+(?:shellhook: )?|/plugin marketplace add )(.+)")
_PUBLIC_WORDS = {
    "shellhook", "setup", "sync", "init", "launch", "config", "set", "true", "false", "--shell", "--ai-tool", "--yes",
    "HOST", "on", "off", "failed", "best-effort", "normal", "safe", "auto", "desktop", "server", "bash", "zsh", "fish",
    "sh", "dash", "ksh", "csh", "tcsh", "nu", "bwrap", "socat", "/", "tools.sandbox", "sandbox_mode", "=",
    '"workspace-write"',
}  # fmt: skip
_PUBLIC_FILE_NAMES = {
    "~", ".local", "share", "state", ".config", "Library", "Application Support", "shellhook", "undo", "rules",
    "checker", "config.toml", "hooks.json", "settings.local.json", ".bashrc", ".bash_profile", ".bash_login",
    ".profile", ".zshrc",
}  # fmt: skip


def system_facts(cwd: str, volume: dict[str, object] | None) -> dict[str, object]:
    """Return the report's fields other than `ok` and `checks`."""
    facts_by_host = {host.name: _host_facts(host, cwd) for host in hosts.every()}
    return {
        "versions": {"shellhook": __version__, "python": platform.python_version(), "git": _git_version()},
        "system": report.system_details(),
        "file_system": volume,
        "shells": {name: _program_version(name) for name in shells.NAMES if shutil.which(name)},
        "hosts": {name: facts for name, facts in facts_by_host.items() if any(facts.values())},
    }


def without_private(check: Check) -> Check:
    """Return the check with `…` in place of everything that is not known to be public."""

    def redact_lines(text: str) -> str:
        return "\n".join(map(_redact, text.split("\n")))

    return Check(redact_lines(check.name), check.state, redact_lines(check.detail), redact_lines(check.fix))


def _host_facts(host: hosts.Host, cwd: str) -> dict[str, object]:
    return {
        "version": _program_version(host.programs[-1]),  # where a host has two, the first opens a desktop app
        "user_hook": hook_files.has_user_hook(host),
        "project_hook": hook_files.has_project_hook(host, state.find(cwd)),
        "has_called": last_calls.latest(host.name) is not None,
    }


def _program_version(program: str) -> str | None:
    try:
        done = subprocess.run(
            [program, "--version"],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else report.version_in(done.stdout.decode(errors="replace"))


def _git_version() -> str | None:
    try:
        return report.version_in(running.ask("/", ["--version"], Deadline(_VERSION_TIMEOUT_SECONDS)))
    except (running.GitError, OverBudget):
        return None


def _redact(text: str) -> str:
    """Redact one line, or one value that was filled into a message."""
    if text in _public_phrases() or _COUNT_SIZE_OR_TIME.fullmatch(text) or _public_words().issuperset(text.split()):
        return text
    if prefixed := _PREFIXED_LINE.fullmatch(text):
        return prefixed[1] + _redact(prefixed[2])
    for fixed_parts in _message_templates():
        if not all(part in text for part in fixed_parts):
            continue
        if match := re.fullmatch("(.*?)".join(map(re.escape, fixed_parts)), text):
            values = [*map(_redact, match.groups()), ""]
            return "".join(part + value for part, value in zip(fixed_parts, values, strict=True))
    if ", " in text:
        return ", ".join(dict.fromkeys(map(_redact, text.split(", "))))
    return _redact_path(text)


def _redact_path(path: str) -> str:
    """Keep the last names of a path, as far back as they are shellhook's, a shell's or a host's."""
    names = with_tilde(path).split("/")
    kept: list[str] = []
    while names and names[-1] in _public_file_names():
        kept.insert(0, names.pop())
    return "/".join([_HIDDEN, *kept] if names else kept)


@cache
def _message_templates() -> list[list[str]]:
    """Return each line of each message as the fixed text around its values, longest first.

    The messages are read from the translations, whose keys list them all.
    """
    templates: list[list[str]] = []
    for path in Path(installation.CONFIG, "locales/zh").glob("*.toml"):
        for message in files.read_toml(str(path)):
            templates += map(_fixed_parts, message.split("\n"))
    templates = [parts for parts in templates if "".join(parts).strip()]
    return sorted(templates, key=lambda parts: (-len("".join(parts)), parts))


def _fixed_parts(template: str) -> list[str]:
    parts = [""]
    for text, field, _, _ in string.Formatter().parse(template):
        parts[-1] += text
        if field is not None:
            parts.append("")
    return parts


@cache
def _public_phrases() -> set[str]:
    titles = (host.title for host in hosts.every())
    system_errors = map(os.strerror, errno.errorcode)
    return {__version__, f"Python {platform.python_version()}", f"/plugin install {plugin.ID}", *titles, *system_errors}


@cache
def _public_words() -> set[str]:
    setting_names = set()
    for name, value in files.read_toml(installation.DEFAULT_SETTINGS).items():
        setting_names |= {f"{name}.{key}" for key in value} if isinstance(value, dict) else {name}
    return {*_PUBLIC_WORDS, *hosts.NAMES, canary.PROGRAM, *setting_names}


@cache
def _public_file_names() -> set[str]:
    paths = [layout.CONFIG, settings.PROJECT_FILE, plugin.FOLDER, hosts.LAUNCHER, os.path.basename(database.path())]
    for host in hosts.every():
        paths += [host.folder, host.home_folder, host.settings_file, host.script, *host.other_folders]
        paths += plugin.contents(host) if host.takes_plugin else plugin.skills(host)
    return _PUBLIC_FILE_NAMES | {name for path in paths for name in path.split("/") if name}
