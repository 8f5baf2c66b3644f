"""`shellhook doctor`."""

import os
import shutil
import sys
from collections.abc import Iterator

import click
from rich.cells import set_cell_size

from shellhook import __version__, settings
from shellhook.agents.install import health
from shellhook.agents.install.health import Check
from shellhook.cli import common
from shellhook.cli.common import from_home
from shellhook.cli.installing import bug_report, self_test
from shellhook.cli.recovering import undo_store
from shellhook.core import installation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.effects import rulebook
from shellhook.store import database
from shellhook.terminal.setup import canary, rc_files, session, shells

_COLOURS = {"ok": "green", "info": None, "warn": "yellow", "fail": "red"}


@click.command("doctor")
@click.option("--shell", type=click.Choice(shells.NAMES), help="Only this shell, not every one that is installed.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print a bug report: the checks and the system, and nothing private."
)
def doctor_command(shell: str | None, as_json: bool) -> None:
    """Prove that protection is on, or name the fix.

    Types a harmless canary into a real shell that has read your rc file. Also checks the settings, the log and the
    agents' hooks, and undoes a deletion, a rename and a git reset in a scratch project. Exits 1 if a check fails.
    """
    cwd = common.working_folder()
    current = settings.load_with_language(cwd, os.environ, english=as_json)
    tested = self_test.run()
    checks = []
    for check in _examine(shell, cwd, current, tested.checks):
        checks.append(check)
        if not as_json:
            _show(check)
    is_well = all(check.state != "fail" for check in checks)
    if as_json:
        public = [bug_report.without_private(check)._asdict() for check in checks]
        common.print_json({"ok": is_well, "checks": public, **bug_report.facts(cwd, tested.volume)})
    sys.exit(0 if is_well else 1)


def _show(check: Check) -> None:
    colour = None if os.environ.get("NO_COLOR") else _COLOURS[check.state]
    states = {"ok": tr("ok"), "info": tr("info"), "warn": tr("warn"), "fail": tr("fail")}
    state = set_cell_size(states[check.state], 6)
    click.echo(click.style(state, fg=colour) if colour else state, nl=False)
    common.say(tr("{name}: {detail}", name=check.name, detail=check.detail))
    if check.fix:
        common.say("      " + tr("fix: {fix}", fix=check.fix.replace("\n", "\n      ")))


def _examine(only: str | None, cwd: str, current: settings.Settings, of_self_test: list[Check]) -> Iterator[Check]:
    yield _installation()
    yield from _settings(current)
    yield _log()
    yield from undo_store.health(current)
    yield from of_self_test
    if not only and _guards_only_agents(cwd):
        yield Check(tr("shell"), "info", tr("only agents are guarded, not what you type"), "shellhook setup")
    else:
        yield from _shells(only, current)
        yield from _this_shell()
    yield from health.sandbox_checks(cwd)
    yield from health.health(cwd)


def _installation() -> Check:
    detail = f"{__version__}, Python {sys.version.split()[0]}, {from_home(installation.PACKAGE)}"
    if shutil.which("shellhook"):
        return Check("shellhook", "ok", detail, "")
    folder = from_home(os.path.dirname(os.path.abspath(sys.argv[0] if os.path.islink(sys.argv[0]) else sys.executable)))
    detail = tr("{detail}; it is not on PATH", detail=detail)
    if "SHELLHOOK_STATUS" in os.environ:  # a guarded shell has a function for it
        return Check("shellhook", "ok", detail, tr("add {folder} to PATH, for scripts", folder=folder))
    return Check("shellhook", "warn", detail, tr("open a new terminal, or add {folder} to PATH", folder=folder))


def _settings(current: settings.Settings) -> Iterator[Check]:
    name = tr("settings")
    problems = [*current.problems, *rulebook.read(current)[1]]
    for problem in problems:
        yield Check(name, "fail", problem, tr("correct or remove it; until then it does not apply"))
    if current.untrusted:
        values = {"path": from_home(current.project_file), "keys": ", ".join(current.untrusted)}
        detail = tr("{path} is not trusted, so these do not count: {keys}", **values)
        yield Check(name, "info", detail, tr("read it, then run: shellhook trust"))
    if not problems:
        detail = tr("mode {mode}, profile {profile}", mode=current["mode"], profile=current["profile"])
        yield Check(name, "ok", detail, "")


def _log() -> Check:
    try:
        with database.connect() as connection:
            connection.execute("DELETE FROM decisions WHERE 0")  # takes the lock that writing needs
    except UserError as error:
        return Check(tr("log"), "fail", str(error), tr("check its permissions and the disk's free space"))
    return Check(tr("log"), "ok", from_home(database.path()), "")


def _guards_only_agents(cwd: str) -> bool:
    """The zsh plugin needs no block, so a shell that has loaded shellhook counts as one that is set up."""
    has_shell = "SHELLHOOK_STATUS" in os.environ or any(map(shells.is_set_up, shells.installed(None)))
    return not has_shell and health.is_set_up(cwd)


def _shells(only: str | None, current: settings.Settings) -> Iterator[Check]:
    found = shells.installed(only)
    checks = [_shell(shell, current) for shell in found]
    # A shell that was left out on purpose is no failure, so long as the person's own is guarded.
    own = only or (shells.login_name() if shells.login_name() in shells.NAMES else "")
    expected = {own, *(shell.name for shell in found if shells.is_set_up(shell))} - {""}
    for shell, check in zip(found, checks, strict=True):
        is_unused = check.state == "fail" and expected and shell.name not in expected
        yield check._replace(state="info") if is_unused else check
    if not found:
        yield Check(tr("shell"), "fail", tr("{shell} is not installed", shell=only or "bash / zsh"), "")
    if shells.login_name() not in ("", *shells.NAMES):
        detail = tr("your shell is {shell}; only bash and zsh can be guarded", shell=shells.login_name())
        yield Check(tr("shell"), "warn", detail, "")


def _this_shell() -> Iterator[Check]:
    """The canary speaks for new shells. The one that the person is typing in may differ."""
    status = os.environ.get("SHELLHOOK_STATUS")
    if common.has_terminal() and "SHELLHOOK_SESSION" not in os.environ:
        fix = tr("once it is set up, open a new terminal")
        yield Check(tr("this shell"), "warn", tr("NOT protected: it has not loaded shellhook"), fix)
    elif obstacle := canary.explain_obstacle(os.environ.get(canary.OBSTACLE_VARIABLE, "")):
        yield Check(tr("this shell"), "warn" if status == "best-effort" else "fail", *obstacle)
    elif status in ("off", "failed"):
        yield Check(
            tr("this shell"), "warn", tr("NOT protected: its status is {status}", status=status), "shellhook on"
        )
    elif status == "on":
        yield Check(tr("this shell"), "ok", tr("it has loaded shellhook"), "")


def _shell(shell: shells.Shell, current: settings.Settings) -> Check:
    name = tr("{shell} (login)", shell=shell.name) if shell.login else shell.name
    rc_file = from_home(shell.rc_file)
    keep_trial = "" if shells.is_set_up(shell) else os.environ.get(session.TRIAL, "")
    result = canary.send(shell, after_rc_file=rc_files.block_body() if keep_trial else "")
    notices = [notice for notice in result.notices if not (current.untrusted and "`shellhook trust`" in notice)]
    said = "".join(f"\n      shellhook: {notice}" for notice in notices)
    if obstacle := canary.explain_obstacle(result.obstacle):
        return Check(name, "fail", *obstacle)
    if result.outcome is canary.Outcome.STOPPED and keep_trial:
        detail = tr("it would work: the canary was stopped in a trial, and {path} is unchanged", path=rc_file)
        return Check(name, "info", detail + said, tr("to keep it, run: {command}", command=keep_trial))
    if result.outcome is canary.Outcome.STOPPED:
        detail = tr("protection is on: the canary was stopped ({path})", path=rc_file)
        return Check(name, "warn" if said else "ok", detail + said, "")
    if result.outcome is canary.Outcome.RAN:
        detail = tr("NOT protected: the canary ran ({path})", path=rc_file)
        return Check(name, "fail", detail + said, _why_it_ran(shell, current))
    if result.outcome is canary.Outcome.NO_PROMPT:
        detail = tr("not proven: {path} never came to its end", path=rc_file)
        fix = tr("see whether it exits, starts another shell or waits for an answer")
    else:
        detail = tr("not proven: the shell did not answer as it should ({path})", path=rc_file)
        fix = tr("open a terminal and type {canary}, which must be refused", canary=canary.PROGRAM)
    return Check(name, "fail", detail + said, fix)


def _why_it_ran(shell: shells.Shell, current: settings.Settings) -> str:
    setup = f"shellhook setup --shell {shell.name}"
    try:
        is_outdated = shells.needs_block(shell) and rc_files.plan_adding([shell.rc_file])
    except (UserError, OSError) as error:
        return str(error)
    if is_outdated:
        return setup
    if current["mode"] == "auto":
        origin = from_home(current.origins["mode"])
        return tr("{origin} sets mode auto, which only logs; change it to normal", origin=origin)
    if not shells.needs_block(shell):
        return tr(
            "{setup}; if that does not help, see that {path} really reads ~/.bashrc",
            setup=setup,
            path=from_home(shell.rc_file),
        )
    return tr(
        "move the block to the end of {path}, and look there for an early `return`, `shellhook off` or SHELLHOOK_MODE",
        path=from_home(shell.rc_file),
    )
