"""Whether a host's own sandbox is on. That, and not shellhook, is what stops an unknown program outside the project.

Only settings files and variables are read. A flag on the host's command line, or an administrator, can overrule them.
"""

import os
import shutil
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from shellhook import system
from shellhook.agents.hosts import Host
from shellhook.agents.install import wiring
from shellhook.agents.install.hook_settings import HookSettings
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_CLAUDE_NEEDS_ON_LINUX = ("bwrap", "socat")


class Sandbox(NamedTuple):
    detail: str
    fix: str = ""
    is_on: bool = False


def of(host: Host, project: str) -> Sandbox:
    folders = [wiring.user_folder(host), Path(project, host.folder)]
    try:
        if host.name == "claude-code":
            return _of_claude_code(host, folders)
        if host.name == "codex":
            return _of_codex(folders)
        if host.name in ("gemini", "qwen"):
            return _of_gemini(host, folders)
    except (UserError, OSError, ValueError) as error:
        return Sandbox(tr("cannot be told: {reason}", reason=error))
    if host.name == "opencode" or (host.name == "workbuddy" and not system.IS_MAC):
        return Sandbox(tr("it has none here, so nothing stops an unknown program outside the project"))
    return Sandbox(tr("cannot be told from its files; look in its own settings"))


def _of_claude_code(host: Host, folders: list[Path]) -> Sandbox:
    files = [*(folder / host.settings_file for folder in folders), folders[-1] / "settings.local.json"]
    if _last_value([_json(host, file) for file in files], "sandbox", "enabled") is not True:
        return _off(tr("type /sandbox in Claude Code"))
    missing = [name for name in _CLAUDE_NEEDS_ON_LINUX if not system.IS_MAC and not shutil.which(name)]
    return _off(tr("it is enabled, but needs: {programs}", programs=", ".join(missing))) if missing else _on()


def _of_codex(folders: list[Path]) -> Sandbox:
    settings = [tomllib.loads((wiring.read(folder / "config.toml") or b"").decode("utf-8-sig")) for folder in folders]
    if _last_value(settings, "sandbox_mode") == "danger-full-access":
        return _off(tr("set {setting} in {file}", setting='sandbox_mode = "workspace-write"', file="config.toml"))
    return _on()


def _of_gemini(host: Host, folders: list[Path]) -> Sandbox:
    chosen = os.environ.get(f"{host.name.upper()}_SANDBOX") or _last_value(
        [_json(host, folder / host.settings_file) for folder in folders], "tools", "sandbox"
    )
    if isinstance(chosen, dict):
        chosen = chosen.get("enabled")
    if chosen in (None, False, "", "0", "false"):
        return _off(tr("set {setting} in {file}", setting="tools.sandbox", file=host.settings_file))
    return _on()


def _on() -> Sandbox:
    return Sandbox(tr("on, by its settings"), is_on=True)


def _off(fix: str) -> Sandbox:
    return Sandbox(tr("off, so nothing stops an unknown program outside the project"), fix)


def _json(host: Host, file: Path) -> Any:
    return HookSettings(host, str(file), wiring.read(file)).values


def _last_value(layers: list[Any], *keys: str) -> Any:
    for value in reversed(layers):
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None
