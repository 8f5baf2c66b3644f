"""`shellhook setup model`: choose a server or an agent CLI, try it, and only then save it."""

import re
import sys

import click

from shellhook.assistant.model import known, trial
from shellhook.assistant.model.agent_cli import AgentCli
from shellhook.assistant.model.client import Client, ModelError
from shellhook.assistant.screen import Screen
from shellhook.cli.common import complain, confirm, current_settings, has_terminal, say, working_folder
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr

_MOST_LISTED = 20


@click.command("model")
@click.option("--base-url", metavar="URL", help=f"The server's address, or one of: {', '.join(known.servers())}.")
@click.option("--agent", type=click.Choice(list(known.agents())), help="An agent CLI, in place of a server.")
@click.option("--name", help="The model's name.")
@click.option("--key-env", metavar="VARIABLE", help="The environment variable that holds the key.")
@click.option("--explain-only/--commands", default=None, help="Whether it may write commands. [default: from 7B up]")
@click.option("--off", is_flag=True, help="Stop using a model.")
def model_command(
    base_url: str | None, agent: str | None, name: str | None, key_env: str | None, explain_only: bool | None, off: bool
) -> None:
    """Choose a model for Ctrl-X and `os`, and test it."""
    client, screen = Client.from_settings(current_settings()), Screen(sys.stdout, may_ask=True)
    if off:
        trial.save({"model.base_url": "", "model.agent": "", "model.offer": False}, screen, working_folder())
        return
    if agent and (base_url or name or key_env):
        raise UsageError(tr("--agent takes no server, name or key: the agent uses its own"))
    guided = has_terminal() and not (base_url or agent)
    agents = {each.title: each for each in (AgentCli(n, client.key_variable, client.timeout) for n in known.agents())}
    server = _ask_server(client, agents) if guided else base_url or client.base_url
    chosen = next((each for each in agents.values() if each.name == agent), None) or agents.get(server)
    if not (server or chosen):
        raise UsageError(tr("there is no terminal to ask on; give --base-url and --name"))
    if not chosen:
        _point_at(client, server, key_env, name, guided)
    values = trial.run(chosen or client, screen)
    if explain_only is None and guided:
        explain_only = confirm(tr("Use it for explanations only?"), values["model.explain_only"])
    trial.save(
        values | ({} if explain_only is None else {"model.explain_only": explain_only}), screen, working_folder()
    )
    place = chosen.title if chosen else client.place
    say(tr("`shellhook ask --show-context WORDS` prints what is sent to {server}.", server=place))


def _point_at(client: Client, server: str, key_env: str | None, name: str | None, guided: bool) -> None:
    is_same_server, usual = server == client.base_url, known.servers().get(server.lower(), {})
    client.base_url = usual.get("address", server)
    # A key that was set up for one server is not sent to another.
    key_env = key_env or (client.key_variable if is_same_server else usual.get("key")) or "SHELLHOOK_API_KEY"
    client.key_variable = _variable(
        click.prompt(tr("Variable that holds the key, if one is needed"), key_env) if guided else key_env
    )
    client.name = name or _choose_name(client, client.name if is_same_server else "", guided)


def _ask_server(client: Client, agents: dict[str, AgentCli]) -> str:
    options = [*known.servers(), *(title for title, agent in agents.items() if agent.program)]
    return _ask_among(options, tr("Server (a number, or an address)"), client.base_url or "1")


def _ask_among(options: list[str], question: str, default: str) -> str:
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    for number, option in numbered.items():
        say(f"{number:>3}  {option}")
    answer = str(click.prompt(question, default or None)).strip()
    return numbered.get(answer, answer)


def _variable(name: str) -> str:
    name = name.strip().removeprefix("$")
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name) or (name != name.upper() and len(name) > 24):
        raise UsageError(tr("give the name of a variable, such as OPENAI_API_KEY, and never the key itself"))
    return name


def _choose_name(client: Client, current: str, guided: bool) -> str:
    try:
        offered = known.for_chat(client.models())
    except ModelError as error:
        if not guided and not current:
            raise
        complain(str(error))
        offered = []
    if guided:
        return _ask_among(offered[:_MOST_LISTED], tr("Model (a number, or a name)"), current or "1" * bool(offered))
    if not current and len(offered) != 1:
        raise UsageError(tr("give --name; the server offers: {names}", names=", ".join(offered[:_MOST_LISTED]) or "-"))
    return current or offered[0]
