"""What `doctor` says about agents. Files in place prove nothing, so a host is healthy only once it has called."""

import time
from pathlib import Path
from typing import NamedTuple

from shellhook.agents import activity, deploy, user_setup, wiring
from shellhook.agents.hook_settings import HookSettings
from shellhook.core.errors import UserError
from shellhook.core.hosts import HOSTS, Host
from shellhook.lifecycle import state


class Check(NamedTuple):
    name: str
    state: str  # ok | info | warn | fail
    detail: str
    fix: str = ""


def health(cwd: str) -> list[Check]:
    checks = _project_checks(root) if (root := state.find(cwd)) else []
    for host in HOSTS.values():
        if wiring.is_in(host, wiring.user_folder(host)):
            checks.append(_host_check(host, None, ""))
        elif not any(check.name.startswith(host.title) for check in checks) and (last := activity.last_call(host.name)):
            checks.append(Check(host.title, "info", f"last called the hook {_when(last)}, from a project's own set-up"))
    if all(check.state == "info" for check in checks):
        return [*checks, Check("agents", "info", "no agent is guarded here", "shellhook setup --ai-tool HOST")]
    if wiring.read(user_setup.record_file()) != user_setup.record():
        detail = f"{user_setup.record_file()} does not name this installation, so a hook may not find it"
        checks.append(Check("agent launcher", "warn", detail, "shellhook sync" if root else "shellhook setup"))
    return checks


def _project_checks(root: str) -> list[Check]:
    try:
        project = state.read(root)
    except UserError as error:
        return [Check("project", "fail", f"agents are denied, because its state is broken: {error}")]
    checks = [_host_check(host, Path(root), project.lifecycle) for host in deploy.hosts_of(project.config)]
    return checks or [Check("project", "warn", "has no host that shellhook knows", "shellhook init --ai-tool HOST")]


def _host_check(host: Host, root: Path | None, lifecycle: str) -> Check:
    """For a project, or with no `root` for the user."""
    name = f"{host.title} ({'project' if root else 'user'})"
    folder = root / host.folder if root else wiring.user_folder(host)
    repair = "shellhook sync" if root else f"shellhook setup --ai-tool {host.name}"
    last = activity.last_call(host.name, str(root or "/"))
    called = f"last called the hook {_when(last)}" if last else f"has never called the hook{' here' if root else ''}"
    try:
        wanted = wiring.for_project(host, root, lifecycle) if root else wiring.for_user(host)
        stale = [path for path, content in wanted.items() if wiring.read(path) != content]
        switched_off = _is_switched_off(host, folder)
    except (UserError, OSError) as error:
        return Check(name, "fail", f"{called}; {error}", repair)
    if stale:
        runs_hook = any(path.name == host.settings_file or path.parent.name == "hooks" for path in stale)
        return Check(name, "fail" if runs_hook else "warn", f"{called}; {stale[0]} is missing or out of date", repair)
    if switched_off:
        return Check(name, "fail", f"{called}; hooks are off", f"remove disableAllHooks from {host.settings_file}")
    if not last:
        steps = [*wiring.activation(host, folder), f"Start a new {host.title} conversation."]
        return Check(name, "warn", f"{called}, so nothing shows that it is guarded", "\n".join(steps))
    return Check(name, "ok", called)


def _is_switched_off(host: Host, folder: Path) -> bool:
    path = folder / host.settings_file
    return path.is_file() and HookSettings(host, str(path), path.read_bytes()).values.get("disableAllHooks") is True


def _when(moment: float) -> str:
    return time.strftime("on %Y-%m-%d at %H:%M", time.localtime(moment))
