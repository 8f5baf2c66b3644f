"""`shellhook setup`, which guards a person's shells and agents, and takes that back."""

import os

import click

from shellhook import settings
from shellhook.agents import hosts
from shellhook.agents.install import user_setup
from shellhook.assistant.examples import sources
from shellhook.cli import common
from shellhook.cli.common import with_tilde
from shellhook.cli.installing.setup_model import model_command
from shellhook.cli.recovering import undo_store
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.settings import edit
from shellhook.terminal.setup import canary, rc_files, shells, temporary_shell
from shellhook.terminal.setup.rc_files import RcEdit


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
        _run_trial(shell)
    elif uninstall:
        _uninstall(shell, tools)
    else:
        _install(current, shell, tools, yes)


setup_command.add_command(model_command)


def _run_trial(only_shell: str | None) -> None:
    if not common.has_terminal():
        raise UserError(tr("--try opens a shell, so it needs a terminal"))
    shell = _installed_shells(only_shell)[0]
    common.say(tr("This {shell} is guarded, and no rc file was changed. Leave it with `exit`.", shell=shell.name))
    common.say(tr("To see a refusal at no risk, type: {canary}", canary=canary.PROGRAM))
    temporary_shell.run_trial(shell)
    common.say(tr("You have left the guarded shell."))


def _install(current: settings.Settings, only_shell: str | None, tools: tuple[str, ...], yes: bool) -> None:
    if copied := undo_store.what_is_copied(current):
        common.say(copied + "\n")
    if only_shell or not tools:
        _guard_shells(only_shell, yes)
    user_setup.record_installation()

    may_ask = common.has_terminal() and not yes

    def agrees(question: str) -> bool:
        return yes or (may_ask and common.confirm(question, default=True))

    if not (only_shell or tools):
        tools = _offer_hosts(may_ask)
    for tool in tools:
        common.say("\n".join(user_setup.install(tool, agrees)))
    approvable = [host for tool in tools for host in hosts.named(tool) if host.approved_tool]
    if approvable and "agent.approve" not in common.choose_language().origins:
        _offer_approval(approvable, may_ask)


def _uninstall(only_shell: str | None, tools: tuple[str, ...]) -> None:
    removes_everything = not (only_shell or tools)
    edits = []
    if only_shell or removes_everything:
        edits = rc_files.plan_removing(shells.possible_rc_files(only_shell))
    if removes_everything:
        lines = user_setup.uninstall_all()
    else:
        lines = [line for tool in tools for line in user_setup.uninstall(tool)]
    for line in lines:
        common.say(line)
    _apply(edits)
    if edits:
        common.say(tr("The block is gone, so new shells are not guarded."))
    elif not lines:
        common.say(tr("Nothing was set up."))
    if removes_everything:
        _mention_tldr_pages()
        undo_store.offer_to_purge()


def _mention_tldr_pages() -> None:
    folder = sources.own_folder()
    if os.path.isdir(folder) and os.listdir(folder):
        common.say(
            tr(
                "The downloaded tldr pages stay in {path}. To delete them: shellhook examples --remove",
                path=with_tilde(folder),
            )
        )


# Shells.


def _installed_shells(only: str | None) -> list[shells.Shell]:
    found = shells.installed(only)
    if not found:
        raise UserError(tr("{shell} is not installed", shell=only or "bash / zsh"))
    return found


def _guard_shells(only: str | None, yes: bool) -> None:
    wanted = [shell.rc_file for shell in _installed_shells(only) if shells.needs_block(shell)]
    to_renew = filter(rc_files.has_block, shells.possible_rc_files(only))
    edits = rc_files.plan_adding([*wanted, *to_renew])
    own_shell = shells.own_shell_name()
    if own_shell and own_shell not in shells.NAMES:
        common.complain(tr("your shell is {shell}; only bash and zsh can be guarded", shell=own_shell))
    if not edits:
        common.say(tr("Already set up in {files}.", files=", ".join(map(with_tilde, wanted))))
        return
    common.say(tr("This block goes into {files}:", files=_file_names(edits)) + "\n\n" + os.fsdecode(rc_files.block()))
    if not (yes or common.confirm(tr("Add it?"), default=common.has_terminal())):
        raise UserError(tr("no rc file was changed; `--yes` adds the block without asking"))
    _apply(edits)
    common.say(tr("New terminals are guarded from now on. `shellhook doctor` proves it."))


def _apply(edits: list[RcEdit]) -> None:
    """Make the edits that can be made, and then raise UserError for any read-only files."""
    read_only = []
    for rc_edit in edits:
        if rc_edit.is_writable:
            rc_edit.apply()
            common.say(tr("Changed {path}", path=with_tilde(rc_edit.path)))
        else:
            read_only.append(rc_edit)
    if read_only:
        names = _file_names(read_only)
        raise UserError(tr("cannot write {files}; add or remove the block there yourself", files=names))


def _file_names(edits: list[RcEdit]) -> str:
    return ", ".join(with_tilde(rc_edit.path) for rc_edit in edits)


# Agents.


def _offer_hosts(may_ask: bool) -> tuple[str, ...]:
    """Offer each installed host, and return the names of those to guard. Only a person's own answer adds one."""
    if outdated := user_setup.outdated_hosts():
        titles = _titles(outdated)
        command = _setup_command_for(outdated)
        common.say(tr("The hook of {hosts} is out of date. To renew it: {command}", hosts=titles, command=command))
    unguarded = user_setup.unguarded_hosts()
    if may_ask:
        return tuple(
            host.name
            for host in unguarded
            if common.confirm(tr("{host} is installed. Guard it too?", host=host.title), default=True)
        )
    if unguarded:
        command = _setup_command_for(unguarded)
        common.say(tr("Also installed: {hosts}. To guard them: {command}", hosts=_titles(unguarded), command=command))
    return ()


def _offer_approval(approvable: list[hosts.Host], may_ask: bool) -> None:
    titles = _titles(approvable)
    common.say(tr("shellhook can spare you {hosts}'s prompt for commands that only read the project.", hosts=titles))
    if not may_ask:
        common.say(tr("To turn that on: {command}", command="shellhook config set agent.approve read-only"))
        return
    choice = "read-only" if common.confirm(tr("Approve those for you?"), default=False) else "off"
    edit.set_values(settings.user_file(), {"agent.approve": choice})
    common.say(f'agent.approve = "{choice}"')


def _titles(chosen: list[hosts.Host]) -> str:
    return ", ".join(host.title for host in chosen)


def _setup_command_for(chosen: list[hosts.Host]) -> str:
    return " ".join(["shellhook setup", *(f"--ai-tool {host.name}" for host in chosen)])
