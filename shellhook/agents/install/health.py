"""The checks of agents' hooks that `doctor` and `status` show.

Files that are in place prove nothing, so a host counts as healthy only once it has called the hook.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from shellhook.agents import hosts, last_calls, sandboxes
from shellhook.agents.hosts import LAUNCHER, Host
from shellhook.agents.install import hook_files, plugin, project_setup, user_setup
from shellhook.agents.install.hook_settings import HookSettings
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, state
from shellhook.policy.checks import by_host

# The SHA-256 of each release's launcher. Projects have them committed, and they still get every call judged.
_RELEASED_LAUNCHERS = (
    "11b47c1a58b6562c3b6dff486b5c0c4f168bd49c918b088437303e3e6346dccb",  # 0.1.0
    "78c5c7c43f39908d5d5b9add761c27a6fd06af75f51809fba7c919b21acfbc7a",  # 0.2.0
)
_OPENLOGOS_GATE = b"openlogos/bin/guard-check"
_OPENLOGOS_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")


class Check(NamedTuple):
    """One line of `doctor`'s report."""

    name: str
    state: Literal["ok", "info", "warn", "fail"]
    detail: str
    fix: str = ""


def check_hooks(cwd: str) -> list[Check]:
    """Check the hooks of the user, and those of the project around `cwd`."""
    root = state.find(cwd)
    checks: list[Check] = []
    project_hosts: list[Host] = []
    if root:
        checks, project_hosts = _check_project(root)
        checks += _check_second_gate(Path(root))
    checks += _check_subfolder(cwd)
    for host in hosts.every():
        if hook_files.has_user_hook(host):
            checks.append(_check_host(host, root=None))
        elif host not in project_hosts and (last_call := last_calls.latest(host.name)):
            detail = tr("{called}, from a project's own set-up", called=_describe_call(last_call))
            checks.append(Check(host.title, "info", detail))

    if all(check.state == "info" for check in checks):
        checks.append(Check(tr("agents"), "info", tr("no agent is guarded here"), "shellhook setup --ai-tool HOST"))
    elif stale := user_setup.stale_records():
        detail = tr("{path} does not name this installation, so a hook may not find it", path=next(iter(stale)))
        checks.append(Check(tr("agent launcher"), "warn", detail, "shellhook sync" if root else "shellhook setup"))
    return checks


def sandbox_checks(cwd: str) -> Iterator[Check]:
    """Say for each guarded host whether its own sandbox is on."""
    for host in guarded_hosts(cwd):
        sandbox = sandboxes.status(host, state.find(cwd) or cwd)
        yield Check(tr("{host}'s sandbox", host=host.title), "info", sandbox.detail, sandbox.fix)


def guarded_hosts(cwd: str) -> list[Host]:
    """Return the hosts that have the user's hook, or that of the project around `cwd`."""
    root = state.find(cwd)
    return [host for host in hosts.every() if hook_files.has_user_hook(host) or hook_files.has_project_hook(host, root)]


def _check_project(root: str) -> tuple[list[Check], list[Host]]:
    """Return the checks of a project and its hosts, and those hosts."""
    try:
        project = state.read(root)
    except UserError as error:
        detail = tr("agents are denied, because its state is broken: {reason}", reason=error)
        return [Check(tr("project"), "fail", detail)], []
    project_hosts = project_setup.hosts_of(project.config)
    checks = [_check_host(host, Path(root)) for host in project_hosts]
    if not project_hosts:
        detail = tr("has no host that shellhook knows")
        checks.append(Check(tr("project"), "warn", detail, "shellhook init --ai-tool HOST"))
    elif not project.modules and layout.has_legacy_launch(project.config):
        detail = tr("is not gated: `lifecycle` in {file} no longer launches it", file=layout.CONFIG)
        checks.append(Check(tr("project"), "warn", detail, "shellhook launch"))
    return checks, project_hosts


def _check_second_gate(root: Path) -> Iterator[Check]:
    for name in _OPENLOGOS_SETTINGS:
        if (root / name).is_file() and _OPENLOGOS_GATE in (root / name).read_bytes():
            detail = tr(
                "{file} also runs OpenLogos's gate. A call must pass both, and that one knows no hotfix", file=name
            )
            fix = tr("keep both, or remove its guard-check hook from that file")
            yield Check(tr("second gate"), "warn", detail, fix)


def _check_subfolder(cwd: str) -> Iterator[Check]:
    """Warn of each host that would run unguarded if it were opened in this subfolder of a project."""
    for host in hosts.every():
        if not hook_files.has_user_hook(host) and (
            root := by_host.project_with_unloaded_hook(host, cwd, str(hook_files.user_folder(host)))
        ):
            detail = tr("opened in this subfolder, it does not load the project's hook")
            fix = tr("open it in {root}, or run: shellhook setup --ai-tool {host}", root=root, host=host.name)
            yield Check(host.title, "warn", detail, fix)


def _check_host(host: Host, root: Path | None) -> Check:
    """Check a host's hook in a project or, with no `root`, in the user's folder."""
    if root:
        name = tr("{host} (project)", host=host.title)
        folder = root / host.folder
        repair = "shellhook sync"
        called = tr("has never called the hook here")
    else:
        name = tr("{host} (user)", host=host.title)
        folder = hook_files.user_folder(host)
        repair = f"shellhook setup --ai-tool {host.name}"
        called = tr("has never called the hook")
    if last_call := last_calls.latest(host.name, str(root or "/")):
        called = _describe_call(last_call)

    try:
        wanted = _wanted_files(host, root)
        stale = [path for path, content in wanted.items() if hook_files.read_if_present(path) != content]
        broken = [path for path in stale if _lets_calls_go_unjudged(host, path, wanted[path])]
        are_hooks_off = _are_hooks_off(host, folder)
    except (UserError, OSError) as error:
        return Check(name, "fail", tr("{called}; {reason}", called=called, reason=error), repair)

    if are_hooks_off and not broken:
        fix = tr("remove disableAllHooks from {file}", file=host.settings_file)
        return Check(name, "fail", tr("{called}; hooks are off", called=called), fix)
    if stale:
        detail = tr("{called}; {path} is missing or out of date", called=called, path=(broken or stale)[0])
        return Check(name, "fail" if broken else "warn", detail, repair)
    if not last_call:
        steps = [*user_setup.steps_left(host, folder), tr("Start a new {host} conversation.", host=host.title)]
        detail = tr("{called}, so nothing shows that it is guarded", called=called)
        return Check(name, "warn", detail, "\n".join(steps))
    return Check(name, "ok", called)


def _wanted_files(host: Host, root: Path | None) -> dict[Path, bytes]:
    if root is None:
        return hook_files.user_files(host)
    skills = {root / name: content for name, content in plugin.skills(host).items()}
    return hook_files.project_files(host, root) | skills


def _lets_calls_go_unjudged(host: Host, path: Path, wanted: bytes) -> bool:
    """Return whether an outdated file may keep tool calls from the hook. Missing other events only blurs undo."""
    present = hook_files.read_if_present(path)
    if path.match(LAUNCHER):
        return hashlib.sha256(present or b"").hexdigest() not in _RELEASED_LAUNCHERS
    if path.match(host.settings_file or "hooks/hooks.json"):
        actual = HookSettings(host, str(path), present)
        needed = HookSettings(host, str(path), wanted)
        has_hook = all(entry in actual.entries_for(host.tool_event) for entry in needed.entries_for(host.tool_event))
        return not has_hook or actual.values.get("version") != needed.values.get("version")
    if host.script and path.match(host.script):
        return not present
    return False  # a skill, a command or a manifest


def _are_hooks_off(host: Host, folder: Path) -> bool:
    path = folder / host.settings_file
    return path.is_file() and HookSettings(host, str(path), path.read_bytes()).values.get("disableAllHooks") is True


def _describe_call(moment: float) -> str:
    day, clock = text.format_time(moment).split()
    return tr("last called the hook on {day} at {time}", day=day, time=clock)
