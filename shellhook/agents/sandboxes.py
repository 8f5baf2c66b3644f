"""Tells whether a host's own sandbox is on. Only a sandbox stops an unknown program outside the project.

This reads settings files and variables. A flag on the host's command line, or an administrator, can overrule them.
"""

import os
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from shellhook import system
from shellhook.agents.hosts import Host
from shellhook.core import files, folders
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_CLAUDE_NEEDS_ON_LINUX = ("bwrap", "socat")


class SandboxStatus(NamedTuple):
    detail: str  # for a person to read
    fix: str = ""  # how to turn it on
    is_on: bool = False


def status(host: Host, project: str) -> SandboxStatus:
    """Read the user's settings for a host and then the project's, which win."""
    host_folders = [Path(host.user_folder(folders.home(), os.environ)).absolute(), Path(project, host.folder)]
    try:
        if host.name == "claude-code":
            return _claude_code_status(host, host_folders)
        if host.name == "codex":
            return _codex_status(host_folders)
        if host.name in ("gemini", "qwen"):
            return _gemini_status(host, host_folders)
    except (UserError, OSError) as error:
        return SandboxStatus(tr("cannot be told: {reason}", reason=error))
    if host.name == "opencode" or (host.name == "workbuddy" and not system.IS_MAC):
        return SandboxStatus(tr("it has none here, so nothing stops an unknown program outside the project"))
    return SandboxStatus(tr("cannot be told from its files; look in its own settings"))


def _claude_code_status(host: Host, host_folders: list[Path]) -> SandboxStatus:
    paths = [*(folder / host.settings_file for folder in host_folders), host_folders[-1] / "settings.local.json"]
    if _last_value(_read_json_files(host, paths), "sandbox", "enabled") is not True:
        return _off(tr("type /sandbox in Claude Code"))
    missing = [name for name in _CLAUDE_NEEDS_ON_LINUX if not shutil.which(name)]
    if missing and not system.IS_MAC:
        return _off(tr("it is enabled, but needs: {programs}", programs=", ".join(missing)))
    return _on()


def _codex_status(host_folders: list[Path]) -> SandboxStatus:
    paths = [folder / "config.toml" for folder in host_folders]
    layers = [files.read_toml(str(path)) for path in paths if path.exists()]
    if _last_value(layers, "sandbox_mode") == "danger-full-access":
        return _off(tr("set {setting} in {file}", setting='sandbox_mode = "workspace-write"', file="config.toml"))
    return _on()


def _gemini_status(host: Host, host_folders: list[Path]) -> SandboxStatus:
    """Gemini CLI and Qwen Code have the same setting, and a variable that overrules it."""
    chosen: Any = os.environ.get(f"{host.name.upper()}_SANDBOX")
    if not chosen:
        paths = [folder / host.settings_file for folder in host_folders]
        chosen = _last_value(_read_json_files(host, paths), "tools", "sandbox")
    if isinstance(chosen, dict):
        chosen = chosen.get("enabled")
    if chosen in (None, False, "", "0", "false"):
        return _off(tr("set {setting} in {file}", setting="tools.sandbox", file=host.settings_file))
    return _on()


def _on() -> SandboxStatus:
    return SandboxStatus(tr("on, by its settings"), is_on=True)


def _off(fix: str) -> SandboxStatus:
    return SandboxStatus(tr("off, so nothing stops an unknown program outside the project"), fix)


def _read_json_files(host: Host, paths: list[Path]) -> list[Any]:
    return [host.parse_settings(path.read_bytes(), str(path)) for path in paths if path.exists()]


def _last_value(layers: list[Any], *keys: str) -> Any:
    """Return a nested value from the last layer of settings that has it."""
    for value in reversed(layers):
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None
