"""What `doctor` says about agents. Files in place prove nothing, so a host is healthy only once it has called."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from shellhook.agents import last_calls
from shellhook.agents.hosts import LAUNCHER, Host, every
from shellhook.agents.install import deploy, plugin, sandboxes, user_setup, wiring
from shellhook.agents.install.hook_settings import HookSettings
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, state
from shellhook.policy.checks import by_host

_WORKING_LAUNCHERS = (  # of earlier releases
    "11b47c1a58b6562c3b6dff486b5c0c4f168bd49c918b088437303e3e6346dccb",
    "78c5c7c43f39908d5d5b9add761c27a6fd06af75f51809fba7c919b21acfbc7a",
)
_OPENLOGOS_GATE = b"openlogos/bin/guard-check"
_OPENLOGOS_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")


class Check(NamedTuple):
    name: str
    state: str  # ok | info | warn | fail
    detail: str
    fix: str = ""


def health(cwd: str) -> list[Check]:
    of_project = _project_checks(root) if (root := state.find(cwd)) else {}
    checks = [*of_project.values(), *(_second_gate(Path(root)) if root else ()), *_subfolders(cwd)]
    for host in every():
        if wiring.is_in(host, wiring.user_folder(host)):
            checks.append(_host_check(host, None))
        elif host not in of_project and (last := last_calls.latest(host.name)):
            detail = tr("{called}, from a project's own set-up", called=_last_called(last))
            checks.append(Check(host.title, "info", detail))
    if all(check.state == "info" for check in checks):
        return [*checks, Check(tr("agents"), "info", tr("no agent is guarded here"), "shellhook setup --ai-tool HOST")]
    if stale := user_setup.stale_records():
        detail = tr("{path} does not name this installation, so a hook may not find it", path=next(iter(stale)))
        checks.append(Check(tr("agent launcher"), "warn", detail, "shellhook sync" if root else "shellhook setup"))
    return checks


def sandbox_checks(cwd: str) -> Iterator[Check]:
    for host in _guarded_hosts(cwd):
        sandbox = sandboxes.of(host, state.find(cwd) or cwd)
        yield Check(tr("{host}'s sandbox", host=host.title), "info", sandbox.detail, sandbox.fix)


def is_set_up(cwd: str) -> bool:
    return bool(_guarded_hosts(cwd))


def _guarded_hosts(cwd: str) -> list[Host]:
    """Those that have the hook of the user or of this project."""
    root = state.find(cwd)
    return [
        host
        for host in every()
        if wiring.is_in(host, wiring.user_folder(host)) or (root and wiring.is_in(host, Path(root, host.folder)))
    ]


def _project_checks(root: str) -> dict[Host | None, Check]:
    """By host; a fault of the project itself has none."""
    try:
        project = state.read(root)
    except UserError as error:
        detail = tr("agents are denied, because its state is broken: {reason}", reason=error)
        return {None: Check(tr("project"), "fail", detail)}
    hosts = deploy.hosts_of(project.config)
    checks: dict[Host | None, Check] = {host: _host_check(host, Path(root)) for host in hosts}
    if not hosts:
        detail = tr("has no host that shellhook knows")
        checks[None] = Check(tr("project"), "warn", detail, "shellhook init --ai-tool HOST")
    elif not project.modules and layout.was_active(project.config):
        detail = tr("is not gated: `lifecycle` in {file} no longer launches it", file=layout.CONFIG)
        checks[None] = Check(tr("project"), "warn", detail, "shellhook launch")
    return checks


def _subfolders(cwd: str) -> list[Check]:
    unguarded = (host for host in every() if not wiring.is_in(host, wiring.user_folder(host)))
    return [
        Check(
            host.title,
            "warn",
            tr("opened in this subfolder, it does not load the project's hook"),
            tr("open it in {root}, or run: shellhook setup --ai-tool {host}", root=root, host=host.name),
        )
        for host in unguarded
        if (root := by_host.missed_root(host, cwd, str(wiring.user_folder(host))))
    ]


def _second_gate(root: Path) -> list[Check]:
    return [
        Check(
            tr("second gate"),
            "warn",
            tr("{file} also runs OpenLogos's gate. A call must pass both, and that one knows no hotfix", file=name),
            tr("keep both, or remove its guard-check hook from that file"),
        )
        for name in _OPENLOGOS_SETTINGS
        if (root / name).is_file() and _OPENLOGOS_GATE in (root / name).read_bytes()
    ]


def _host_check(host: Host, root: Path | None) -> Check:
    """For a project, or with no `root` for the user."""
    name = tr("{host} (project)", host=host.title) if root else tr("{host} (user)", host=host.title)
    folder = root / host.folder if root else wiring.user_folder(host)
    repair = "shellhook sync" if root else f"shellhook setup --ai-tool {host.name}"
    last = last_calls.latest(host.name, str(root or "/"))
    never = tr("has never called the hook here") if root else tr("has never called the hook")
    called = _last_called(last) if last else never
    try:
        wanted = wiring.for_project(host, root) if root else wiring.for_user(host)
        if root:
            wanted |= {root / path: content for path, content in plugin.skills(host).items()}
        stale = [path for path, content in wanted.items() if wiring.read(path) != content]
        broken = [path for path in stale if _stops_the_hook(host, path, wanted[path])]
        switched_off = _is_switched_off(host, folder)
    except (UserError, OSError) as error:
        return Check(name, "fail", tr("{called}; {reason}", called=called, reason=error), repair)
    if stale and (broken or not switched_off):
        detail = tr("{called}; {path} is missing or out of date", called=called, path=(broken or stale)[0])
        return Check(name, "fail" if broken else "warn", detail, repair)
    if switched_off:
        fix = tr("remove disableAllHooks from {file}", file=host.settings_file)
        return Check(name, "fail", tr("{called}; hooks are off", called=called), fix)
    if not last:
        steps = [*wiring.activation(host, folder), tr("Start a new {host} conversation.", host=host.title)]
        detail = tr("{called}, so nothing shows that it is guarded", called=called)
        return Check(name, "warn", detail, "\n".join(steps))
    return Check(name, "ok", called)


def _stops_the_hook(host: Host, path: Path, wanted: bytes) -> bool:
    """Whether calls may go unjudged while this file differs. Without the other events, only undo is less exact."""
    present = wiring.read(path)
    if path.match(LAUNCHER):
        return hashlib.sha256(present or b"").hexdigest() not in _WORKING_LAUNCHERS
    if not path.match(host.settings_file or "hooks/hooks.json"):
        return path.parent.name == "hooks" or bool(host.script and path.match(host.script) and not present)
    has, needs = (HookSettings(host, str(path), content) for content in (present, wanted))
    is_judged = all(entry in has.at(host.tool_event) for entry in needs.at(host.tool_event))
    return not is_judged or has.values.get("version") != needs.values.get("version")


def _is_switched_off(host: Host, folder: Path) -> bool:
    path = folder / host.settings_file
    return path.is_file() and HookSettings(host, str(path), path.read_bytes()).values.get("disableAllHooks") is True


def _last_called(moment: float) -> str:
    day, clock = text.moment(moment).split()
    return tr("last called the hook on {day} at {time}", day=day, time=clock)
