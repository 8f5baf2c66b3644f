"""The commands that set a project up: `init`, `adopt`, `sync` and `launch`. Each is one transaction."""

import os
from collections.abc import Callable
from pathlib import Path

import click

from shellhook.agents import hosts, last_calls
from shellhook.agents.install import plugin, project_setup, user_setup
from shellhook.cli.common import ask_for_trust, complain, confirm, current_settings, has_terminal, say, working_folder
from shellhook.cli.projects.common import print_next
from shellhook.core import files, folders
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle import scaffold
from shellhook.lifecycle.edit import transaction
from shellhook.lifecycle.project import layout, phases, state
from shellhook.lifecycle.project.phases import PhaseState
from shellhook.lifecycle.verify import detect
from shellhook.settings import PROJECT_FILE

_HOST_CHOICE = click.Choice([*hosts.NAMES, "all"], case_sensitive=False)


def _creation_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the argument and the options that `init` and `adopt` share."""
    options = [
        click.argument("name", default=""),
        click.option("--ai-tool", type=_HOST_CHOICE, multiple=True, help="The agent's host. May be repeated."),
        click.option("--locale", type=click.Choice(["en", "zh"]), help="The language of the project's templates."),
        click.option(
            "--shell",
            type=click.Choice(["strict", "scoped"]),
            help="An agent's commands once launched: one read-only command (strict), or judged by their effects.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command("init")
@_creation_options
def init_command(name: str, ai_tool: tuple[str, ...], locale: str | None, shell: str | None) -> None:
    """Start a project, or add an agent host to one.

    A new project is `initial`: its agents may write any project file until `shellhook launch`.
    """
    _create(name, ai_tool, locale or "", shell, launched=False)


@click.command("adopt")
@_creation_options
def adopt_command(name: str, ai_tool: tuple[str, ...], locale: str | None, shell: str | None) -> None:
    """Put existing code under the change lifecycle.

    The project is `launched` at once: its agents change code only after a merged proposal. All that exists is kept.
    """
    _create(name, ai_tool, locale or "", shell, launched=True)


@click.command("sync")
def sync_command() -> None:
    """Bring the plugin, the hooks and AGENTS.md up to date.

    Run it after an upgrade, and once in each fresh clone.
    """
    untrusted = current_settings().untrusted
    root = transaction.find_and_recover(working_folder())
    with transaction.begin(root) as tx:
        deployed = project_setup.stage(tx, Path(root), state.read_without_change(root).lifecycle)
        changed = _commit(tx)
    if not changed:
        say(tr("Everything is up to date."))
    _print_deployment(root, deployed, changed)
    if untrusted:
        ask_for_trust()


@click.command("launch")
@click.argument("module", default="")
def launch_command(module: str) -> None:
    """End a module's initial phase, so that changes need a proposal."""
    current_settings()
    root = transaction.find_and_recover(working_folder())
    with transaction.begin(root) as tx:
        before = state.read_without_change(root)
        deployed = project_setup.stage(tx, Path(root), "launched")
        module_id = scaffold.launch(tx, module)
        changed = _commit(tx)
    say(tr("Launched {module}. Agents now change its code only after a merged proposal.", module=module_id))
    launched = next((each for each in before.modules if each["id"] == module_id), layout.default_module(module_id))
    finished = (PhaseState.DONE, PhaseState.SKIPPED)
    if empty := [phase.name for phase in phases.of_module(before, launched) if phase.state not in finished]:
        say(tr("These phases are still empty: {names}.", names=", ".join(empty)))
        say(tr("From now on, specs are written through a change."))
    _print_deployment(root, deployed, changed)
    say(tr("Next: {command}", command="shellhook change SLUG"))


def _create(name: str, ai_tools: tuple[str, ...], locale: str, shell: str | None, *, launched: bool) -> None:
    is_strict = current_settings()["agent.shell"] == "strict"
    existing = state.find(working_folder())
    root = existing or working_folder()
    if not existing and is_within(os.path.realpath(folders.home()), os.path.realpath(root)):
        # Every folder below would join the project, and the hosts would take its hooks for the user's own.
        raise UsageError(
            tr("a home cannot be a project: go to the project's folder, or use `shellhook setup --ai-tool HOST`")
        )
    choices = ai_tools or _default_hosts(is_new=not existing)
    chosen = [host.name for choice in choices for host in hosts.named(choice)]
    if shell is None and is_strict and has_terminal() and not Path(root, PROJECT_FILE).exists():
        shell = _offer_scoped(root)
    with transaction.begin(root) as tx:
        created = scaffold.create(tx, launched=launched, name=name, locale=locale, new_hosts=chosen)
        may_trust = scaffold.stage_settings(tx, scoped=shell == "scoped")
        lifecycle = "launched" if created.launched else "initial"
        deployed = project_setup.stage(tx, Path(root), lifecycle)
        changed = _commit(tx)
    if may_trust:
        scaffold.trust_settings(root)
    if created.launched:
        say(tr("{name} is launched, in {root}.", name=created.name, root=root))
    else:
        say(tr("{name} is initial, in {root}.", name=created.name, root=root))
    if not existing and (top := files.find_upwards(root, ".git")) and top != root:
        say(tr("That is only a part of the repository {top}. Open the agent in this part.", top=top))
    _print_deployment(root, deployed, changed)
    _print_test_command(created.test_command, offers_scoped=is_strict and shell is None)
    if not may_trust:
        ask_for_trust()
    _print_first_step(state.read_without_change(root), created.launched)


def _print_first_step(project: layout.Project, is_launched: bool) -> None:
    if not is_launched:
        print_next(project)
        return
    if not layout.files_below(project, layout.RESOURCES):
        say(tr("There are no specs yet. To start them, open a change and ask the agent to describe the code."))
    say(tr("Next: {command}", command="shellhook next"))


def _default_hosts(is_new: bool) -> list[str]:
    """Choose the hosts when no --ai-tool is given. WorkBuddy's plugin runs `init` with no terminal."""
    if not has_terminal() and os.environ.get("CODEBUDDY_PLUGIN_ROOT"):
        return ["workbuddy"]
    if not is_new:
        return []
    if not has_terminal():
        raise UsageError(tr("name the agent's host: --ai-tool {hosts}", hosts="|".join(_HOST_CHOICE.choices)))
    return [click.prompt(tr("Which agent host?"), type=_HOST_CHOICE, default="workbuddy")]


def _offer_scoped(root: str) -> str:
    say(tr("In a launched project, an agent's shell is strict: one read-only command at a time."))
    say(tr("Scoped also allows read-only pipelines, writes in scope, and after the merge tests and local git."))
    if commands := detect.all_commands(root):
        say(tr("Found here: {commands}", commands=", ".join(commands)))
    return "scoped" if confirm(tr("Use scoped?")) else "strict"


def _commit(tx: transaction.Transaction) -> list[str]:
    """Record where shellhook is installed, and then commit. A hook that cannot find shellhook denies every call."""
    user_setup.record_installation()
    return tx.commit()


def _print_deployment(root: str, deployed: list[hosts.Host], changed: list[str]) -> None:
    """Say which files were written, and what each host needs before it uses them."""
    for place in dict.fromkeys(map(_short_name, changed)):
        say("  " + tr("wrote {path}", path=place))
    if not deployed:
        complain(tr("no agent is guarded here yet: run `shellhook init --ai-tool HOST`"))
        return
    say()
    for host in deployed:
        if not last_calls.latest(host.name, root):
            for line in user_setup.steps_left(host, Path(root, host.folder)):
                say(line)
        elif f"{host.folder}/{plugin.FOLDER}/{plugin.MANIFEST}" in changed:
            say(
                tr(
                    "{host} keeps a copy of the plugin. To renew it, type: /plugin update {id}",
                    host=host.title,
                    id=plugin.ID,
                )
            )
        if changed:
            say(tr("Start a new {host} conversation to load this.", host=host.title))
    say(tr("`shellhook doctor` shows whether each host has called the hook."))


def _short_name(path: str) -> str:
    """Return the folder in place of a file that is one of many."""
    for folder in (f"/{plugin.FOLDER}/", "/skills/", "logos/resources/", "logos/changes/"):
        if folder in path:
            return path[: path.index(folder) + len(folder)]
    return path


def _print_test_command(test_command: str, *, offers_scoped: bool) -> None:
    say()
    if test_command:
        say(tr("`shellhook verify` will run: {command}", command=test_command))
    else:
        say(
            tr(
                "No test command was found. `shellhook verify` looks again, or set verify.pre_run_command in {file}.",
                file=layout.CONFIG,
            )
        )
    if offers_scoped:
        say(
            tr(
                "When launched, agents only read through the shell. To let them run tests: {command}",
                command="shellhook init --shell scoped",
            )
        )
