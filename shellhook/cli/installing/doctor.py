"""`shellhook doctor`, which proves that protection is on, or names the fix."""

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
from shellhook.cli.common import with_tilde
from shellhook.cli.installing import bug_report, self_test
from shellhook.cli.recovering import undo_store
from shellhook.core import installation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.effects.rules import rulebook
from shellhook.settings import Settings
from shellhook.store import database
from shellhook.terminal.setup import canary, rc_files, shells, temporary_shell
from shellhook.terminal.setup.canary import CanaryOutcome

_COLOURS = {"ok": "green", "info": None, "warn": "yellow", "fail": "red"}
_STATE_WIDTH = 6
_INDENT = " " * _STATE_WIDTH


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
    for check in _run_checks(shell, cwd, current, tested.checks):
        checks.append(check)
        if not as_json:
            _show(check)
    is_ok = all(check.state != "fail" for check in checks)
    if as_json:
        public_checks = [bug_report.without_private(check)._asdict() for check in checks]
        common.print_json({"ok": is_ok, "checks": public_checks, **bug_report.system_facts(cwd, tested.volume)})
    sys.exit(0 if is_ok else 1)


def _show(check: Check) -> None:
    labels = {"ok": tr("ok"), "info": tr("info"), "warn": tr("warn"), "fail": tr("fail")}
    label = set_cell_size(labels[check.state], _STATE_WIDTH)
    colour = None if os.environ.get("NO_COLOR") else _COLOURS[check.state]
    click.echo(click.style(label, fg=colour) if colour else label, nl=False)
    common.say(tr("{name}: {detail}", name=check.name, detail=check.detail))
    if check.fix:
        common.say(_INDENT + tr("fix: {fix}", fix=check.fix.replace("\n", "\n" + _INDENT)))


def _run_checks(only_shell: str | None, cwd: str, current: Settings, self_test_checks: list[Check]) -> Iterator[Check]:
    yield _check_installation()
    yield from _check_settings(current)
    yield _check_log()
    yield from undo_store.health(current)
    yield from self_test_checks
    if not only_shell and _guards_only_agents(cwd):
        yield Check(tr("shell"), "info", tr("only agents are guarded, not what you type"), "shellhook setup")
    else:
        yield from _check_new_shells(only_shell, current)
        yield from _check_this_shell()
    yield from health.sandbox_checks(cwd)
    yield from health.check_hooks(cwd)


def _check_installation() -> Check:
    detail = f"{__version__}, Python {sys.version.split()[0]}, {with_tilde(installation.PACKAGE)}"
    if shutil.which("shellhook"):
        return Check("shellhook", "ok", detail)
    program = sys.argv[0] if os.path.islink(sys.argv[0]) else sys.executable
    folder = with_tilde(os.path.dirname(os.path.abspath(program)))
    detail = tr("{detail}; it is not on PATH", detail=detail)
    if "SHELLHOOK_STATUS" in os.environ:  # a guarded shell has a function named shellhook
        return Check("shellhook", "ok", detail, tr("add {folder} to PATH, for scripts", folder=folder))
    return Check("shellhook", "warn", detail, tr("open a new terminal, or add {folder} to PATH", folder=folder))


def _check_settings(current: Settings) -> Iterator[Check]:
    name = tr("settings")
    problems = [*current.problems, *rulebook.list_rules(current)[1]]
    for problem in problems:
        yield Check(name, "fail", problem, tr("correct or remove it; until then it does not apply"))
    if current.untrusted:
        values = {"path": with_tilde(current.project_file), "keys": ", ".join(current.untrusted)}
        detail = tr("{path} is not trusted, so these do not count: {keys}", **values)
        yield Check(name, "info", detail, tr("read it, then run: shellhook trust"))
    if not problems:
        yield Check(name, "ok", tr("mode {mode}, profile {profile}", mode=current["mode"], profile=current["profile"]))


def _check_log() -> Check:
    try:
        with database.connect() as connection:
            connection.execute("DELETE FROM decisions WHERE 0")  # takes the write lock, and deletes nothing
    except UserError as error:
        return Check(tr("log"), "fail", str(error), tr("check its permissions and the disk's free space"))
    return Check(tr("log"), "ok", with_tilde(database.path()))


def _guards_only_agents(cwd: str) -> bool:
    # The zsh plugin needs no block, so a shell that has loaded shellhook counts as set up.
    guards_a_shell = "SHELLHOOK_STATUS" in os.environ or any(map(shells.is_set_up, shells.installed()))
    return not guards_a_shell and bool(health.guarded_hosts(cwd))


def _check_this_shell() -> Iterator[Check]:
    """Check the shell that the person is typing in, which may differ from the new ones that the canary tests."""
    name = tr("this shell")
    status = os.environ.get("SHELLHOOK_STATUS")
    if common.has_terminal() and "SHELLHOOK_SESSION" not in os.environ:
        fix = tr("once it is set up, open a new terminal")
        yield Check(name, "warn", tr("NOT protected: it has not loaded shellhook"), fix)
    elif obstacle := _explain_obstacle(os.environ.get(canary.OBSTACLE_VARIABLE, "")):
        yield Check(name, "warn" if status == "best-effort" else "fail", *obstacle)
    elif status in ("off", "failed"):
        yield Check(name, "warn", tr("NOT protected: its status is {status}", status=status), "shellhook on")
    elif status == "on":
        yield Check(name, "ok", tr("it has loaded shellhook"))


def _check_new_shells(only: str | None, current: Settings) -> Iterator[Check]:
    installed = shells.installed(only)
    own_shell = shells.own_shell_name()
    # A shell that was left out on purpose is no failure, as long as some other one is meant to be guarded.
    meant_to_be_guarded = {shell.name for shell in installed if shells.is_set_up(shell)}
    if only or own_shell in shells.NAMES:
        meant_to_be_guarded.add(only or own_shell)
    for shell in installed:
        check = _check_with_canary(shell, current)
        is_left_out = meant_to_be_guarded and shell.name not in meant_to_be_guarded
        yield check._replace(state="info") if is_left_out and check.state == "fail" else check
    if not installed:
        yield Check(tr("shell"), "fail", tr("{shell} is not installed", shell=only or "bash / zsh"))
    if own_shell and own_shell not in shells.NAMES:
        yield Check(tr("shell"), "warn", tr("your shell is {shell}; only bash and zsh can be guarded", shell=own_shell))


def _check_with_canary(shell: shells.Shell, current: Settings) -> Check:
    name = tr("{shell} (login)", shell=shell.name) if shell.is_login else shell.name
    rc_file = with_tilde(shell.rc_file)
    # Inside `setup --try`, a shell that has no block is tested as if it had one.
    keep_trial_command = "" if shells.is_set_up(shell) else os.environ.get(temporary_shell.TRIAL_VARIABLE, "")
    result = canary.send(shell, extra_lines=rc_files.block_body() if keep_trial_command else "")
    if obstacle := _explain_obstacle(result.obstacle):
        return Check(name, "fail", *obstacle)

    # Untrusted settings have a check of their own.
    notices = [notice for notice in result.notices if not (current.untrusted and "`shellhook trust`" in notice)]
    notice_lines = "".join(f"\n{_INDENT}shellhook: {notice}" for notice in notices)
    match result.outcome:
        case CanaryOutcome.STOPPED if keep_trial_command:
            detail = tr("it would work: the canary was stopped in a trial, and {path} is unchanged", path=rc_file)
            fix = tr("to keep it, run: {command}", command=keep_trial_command)
            return Check(name, "info", detail + notice_lines, fix)
        case CanaryOutcome.STOPPED:
            detail = tr("protection is on: the canary was stopped ({path})", path=rc_file)
            return Check(name, "warn" if notices else "ok", detail + notice_lines)
        case CanaryOutcome.RAN:
            detail = tr("NOT protected: the canary ran ({path})", path=rc_file)
            fix = _fix_for_unguarded_shell(shell, current)
        case CanaryOutcome.NO_PROMPT:
            detail = tr("not proven: {path} never came to its end", path=rc_file)
            fix = tr("see whether it exits, starts another shell or waits for an answer")
        case CanaryOutcome.NO_ANSWER:
            detail = tr("not proven: the shell did not answer as it should ({path})", path=rc_file)
            fix = tr("open a terminal and type {canary}, which must be refused", canary=canary.PROGRAM)
    return Check(name, "fail", detail + notice_lines, fix)


def _explain_obstacle(obstacle: str) -> tuple[str, str] | None:
    """Return the problem and its fix, for what a shell has named as keeping it from checking lines."""
    kind, _, name = obstacle.partition(" ")
    if kind == "ble":
        return (
            tr("NOT protected: ble.sh {version} has no hook for checking a line", version=name),
            tr("install ble.sh 0.4 or later, or take it out of your rc file"),
        )
    if kind == "enter":
        return (
            tr("NOT protected: Enter is bound to {command}, which runs lines by itself", command=name),
            tr("put this after it in your rc file: {line}", line=r"""bind '"\C-m": accept-line'"""),
        )
    if kind in ("editing", "history"):
        return (
            tr("NOT protected in full: line editing is off, so only what history keeps can be checked"),
            tr("put this at the end of your rc file: {line}", line="set -o emacs"),
        )
    if kind == "prompt":
        return (
            tr("NOT protected: something replaces PROMPT_COMMAND after shellhook has loaded"),
            tr("move shellhook's block to the end of your rc file"),
        )
    return None


def _fix_for_unguarded_shell(shell: shells.Shell, current: Settings) -> str:
    setup = f"shellhook setup --shell {shell.name}"
    rc_file = with_tilde(shell.rc_file)
    try:
        if shells.needs_block(shell) and rc_files.plan_adding([shell.rc_file]):
            return setup  # the block is missing or out of date
    except (UserError, OSError) as error:
        return str(error)
    if current["mode"] == "auto":
        origin = with_tilde(current.origins["mode"])
        return tr("{origin} sets mode auto, which only logs; change it to normal", origin=origin)
    if not shells.needs_block(shell):
        return tr("{setup}; if that does not help, see that {path} really reads ~/.bashrc", setup=setup, path=rc_file)
    return tr(
        "move the block to the end of {path}, and look there for an early `return`, `shellhook off` or SHELLHOOK_MODE",
        path=rc_file,
    )
