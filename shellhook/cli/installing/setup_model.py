"""`shellhook setup model`: choose a server or an agent CLI, try it, and only then save it."""

import re
import sys
from dataclasses import replace

import click

from shellhook.assistant.model import known, trial
from shellhook.assistant.model.agent_cli import AgentCli
from shellhook.assistant.model.client import Client, ModelError
from shellhook.assistant.screen import Screen
from shellhook.cli.common import complain, confirm, current_settings, has_terminal, say, working_folder
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr

_MOST_LISTED = 20
_LONGEST_LOWER_CASE_VARIABLE = 24  # anything longer is more likely a key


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
    current = Client.from_settings(current_settings())
    screen = Screen(sys.stdout, may_ask=True)
    if off:
        trial.save({"model.base_url": "", "model.agent": "", "model.offer": False}, screen, working_folder())
        return
    if agent and (base_url or name or key_env):
        raise UsageError(tr("--agent takes no server, name or key: the agent uses its own"))

    is_guided = has_terminal() and not (base_url or agent)
    model: Client | AgentCli
    if agent:
        model = AgentCli(agent, current.key_variable, current.timeout)
    elif is_guided:
        model = _ask_for_model(current, key_env, name)
    elif server := base_url or current.base_url:
        model = _client_for(current, server, key_env, name, is_guided=False)
    else:
        raise UsageError(tr("there is no terminal to ask on; give --base-url and --name"))

    values = trial.try_model(model, screen)
    if explain_only is not None:
        values["model.explain_only"] = explain_only
    elif is_guided:
        values["model.explain_only"] = confirm(tr("Use it for explanations only?"), values["model.explain_only"])
    trial.save(values, screen, working_folder())
    recipient = model.host if isinstance(model, Client) else model.title
    say(tr("`shellhook ask --show-context WORDS` prints what is sent to {server}.", server=recipient))


def _ask_for_model(current: Client, key_env: str | None, name: str | None) -> Client | AgentCli:
    """Let the person pick a known server or an installed agent, or type an address."""
    agents = [AgentCli(agent, current.key_variable, current.timeout) for agent in known.agents()]
    options = [*known.servers(), *(agent.title for agent in agents if agent.program)]
    answer = _ask_among(options, tr("Server (a number, or an address)"), current.base_url or "1")
    for agent in agents:
        if agent.title == answer:
            return agent
    return _client_for(current, answer, key_env, name, is_guided=True)


def _client_for(current: Client, server: str, key_env: str | None, name: str | None, is_guided: bool) -> Client:
    """Return a client for a server's address or known name, with whatever was not given filled in."""
    is_same_server = server == current.base_url
    preset = known.servers().get(server.lower(), {})
    if not key_env:  # a key that was set up for one server is never sent to another
        key_env = (current.key_variable if is_same_server else preset.get("key")) or known.DEFAULT_KEY_VARIABLE
    if is_guided:
        key_env = str(click.prompt(tr("Variable that holds the key, if one is needed"), key_env))
    client = replace(current, base_url=preset.get("address", server), key_variable=_checked_variable(key_env))
    client.name = name or _choose_name(client, current.name if is_same_server else "", is_guided)
    return client


def _checked_variable(name: str) -> str:
    """Refuse what looks like a key, so that no key is written to the settings file."""
    name = name.strip().removeprefix("$")
    looks_like_a_key = name != name.upper() and len(name) > _LONGEST_LOWER_CASE_VARIABLE
    if looks_like_a_key or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name):
        raise UsageError(tr("give the name of a variable, such as OPENAI_API_KEY, and never the key itself"))
    return name


def _choose_name(client: Client, current_name: str, is_guided: bool) -> str:
    """Return the person's choice among the server's models; or else the current name, or the server's only one."""
    try:
        offered = known.chat_models(client.list_models())[:_MOST_LISTED]
    except ModelError as error:
        if not (is_guided or current_name):
            raise
        complain(str(error))
        offered = []
    if is_guided:
        return _ask_among(offered, tr("Model (a number, or a name)"), current_name or ("1" if offered else None))
    if not current_name and len(offered) != 1:
        raise UsageError(tr("give --name; the server offers: {names}", names=", ".join(offered) or "-"))
    return current_name or offered[0]


def _ask_among(options: list[str], question: str, default: str | None) -> str:
    """List the options, and return the one whose number is typed, or else the text that is typed."""
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    for number, option in numbered.items():
        say(f"{number:>3}  {option}")
    answer = str(click.prompt(question, default)).strip()
    return numbered.get(answer, answer)
