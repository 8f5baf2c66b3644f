"""`shellhook setup`."""

import os

import click

from shellhook.agents import hosts
from shellhook.agents.install import user_setup
from shellhook.assistant.examples import sources
from shellhook.cli import common
from shellhook.cli.common import from_home
from shellhook.cli.installing import setup_agents
from shellhook.cli.installing.setup_model import model_command
from shellhook.cli.recovering import undo_store
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.terminal.setup import canary, rc_files, session, shells


@click.group("setup", invoke_without_command=True)
@click.option("-y", "--yes", is_flag=True, help="Ask nothing.")
@click.option("--shell", type=click.Choice(shells.NAMES), help="Only this shell, not every one that is installed.")
@click.option(
    "--ai-tool",
    "tools",
    type=click.Choice([*hosts.NAMES, "all"], case_sensitive=False),
    multiple=True,
    help="Guard this agent in every folder, and leave the shells alone.",
)
@click.option("--try", "trial", is_flag=True, help="Open a guarded shell, and change no rc file.")
@click.option("--uninstall", is_flag=True, help="Undo the set-up: all of it, or that of --shell or --ai-tool.")
@click.pass_context
def setup_command(
    context: click.Context, yes: bool, shell: str | None, tools: tuple[str, ...], trial: bool, uninstall: bool
) -> None:
    """Guard your shells or an AI agent, or undo that.

    Adds one marked block to the rc files of bash and zsh, after showing it. The block also sets up tab completion.
    Then it offers to guard each agent host that it finds installed. Where `codebuddy` is installed, it offers to
    register WorkBuddy's plugin with it.
    """
    if context.invoked_subcommand:
        return
    current = common.current_settings()
    if trial and (uninstall or tools):
        raise UsageError(tr("--try goes with neither --uninstall nor --ai-tool"))
    if trial:
        _try_out(shell)
    elif uninstall:
        _uninstall(shell, tools)
    else:
        if copied := undo_store.what_is_copied(current):
            common.say(copied + "\n")
        if shell or not tools:
            _guard_shells(shell, yes)
        user_setup.record_installation()
        setup_agents.guard(tools, offers=not (shell or tools), yes=yes)


setup_command.add_command(model_command)


def _installed_shells(only: str | None) -> list[shells.Shell]:
    found = shells.installed(only)
    if not found:
        raise UserError(tr("{shell} is not installed", shell=only or "bash / zsh"))
    return found


def _try_out(only: str | None) -> None:
    if not common.has_terminal():
        raise UserError(tr("--try opens a shell, so it needs a terminal"))
    shell = _installed_shells(only)[0]
    common.say(tr("This {shell} is guarded, and no rc file was changed. Leave it with `exit`.", shell=shell.name))
    common.say(tr("To see a refusal at no risk, type: {canary}", canary=canary.PROGRAM))
    session.try_out(shell)
    common.say(tr("You have left the guarded shell."))


def _guard_shells(only: str | None, yes: bool) -> None:
    wanted = [shell.rc_file for shell in _installed_shells(only) if shells.needs_block(shell)]
    edits = rc_files.plan_adding([*wanted, *filter(rc_files.has_block, shells.possible_rc_files(only))])
    if shells.login_name() not in ("", *shells.NAMES):
        common.complain(tr("your shell is {shell}; only bash and zsh can be guarded", shell=shells.login_name()))
    if not edits:
        common.say(tr("Already set up in {files}.", files=", ".join(map(from_home, wanted))))
        return
    common.say(tr("This block goes into {files}:", files=_names(edits)) + "\n\n" + os.fsdecode(rc_files.marked()))
    if not (yes or common.confirm(tr("Add it?"), default=common.has_terminal())):
        raise UserError(tr("no rc file was changed; `--yes` adds the block without asking"))
    _apply(edits)
    common.say(tr("New terminals are guarded from now on. `shellhook doctor` proves it."))


def _uninstall(only: str | None, tools: tuple[str, ...]) -> None:
    edits = rc_files.plan_removing(shells.possible_rc_files(only)) if only or not tools else []
    lines = [line for tool in tools for line in user_setup.uninstall(tool)]
    if not (only or tools):
        lines = user_setup.uninstall_all()
    for line in lines:
        common.say(line)
    _apply(edits)
    if edits:
        common.say(tr("The block is gone, so new shells are not guarded."))
    elif not lines:
        common.say(tr("Nothing was set up."))
    if not (only or tools):
        if os.path.isdir(pages := sources.own_folder()) and os.listdir(pages):
            common.say(
                tr(
                    "The downloaded tldr pages stay in {path}. To delete them: shellhook examples --remove",
                    path=from_home(pages),
                )
            )
        undo_store.offer_to_purge()


def _apply(edits: list[rc_files.RcEdit]) -> None:
    read_only = [edit for edit in edits if not edit.is_possible]
    for edit in edits:
        if edit not in read_only:
            edit.apply()
            common.say(tr("Changed {path}", path=from_home(edit.path)))
    if read_only:
        raise UserError(tr("cannot write {files}; add or remove the block there yourself", files=_names(read_only)))


def _names(edits: list[rc_files.RcEdit]) -> str:
    return ", ".join(from_home(edit.path) for edit in edits)
