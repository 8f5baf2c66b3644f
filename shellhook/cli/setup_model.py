"""`shellhook setup model`: choose a server, try it, and only then save it."""

import re
import sys
import time
from typing import Any

import click

from shellhook import settings
from shellhook.assistant.model import prompts, replies
from shellhook.assistant.model.client import Client, ModelError
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation import usual_shell
from shellhook.cli.common import complain, confirm, current_settings, has_terminal, say
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.settings import edit

# Name -> its address, and the variable that usually holds its key.
_SERVERS = {
    "ollama": ("http://localhost:11434/v1", ""),
    "llama.cpp": ("http://localhost:8080/v1", ""),
    "deepseek": ("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "qwen": ("https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
}
_SIZE = re.compile(r"(?<![a-z0-9.])(\d+(?:\.\d+)?)([bm])(?![a-z0-9])", re.IGNORECASE)
_LEAST_BILLIONS = 7
_MOST_LISTED = 20
_TRIAL = "list the files in this folder"


@click.command("model")
@click.option("--base-url", metavar="URL", help=f"The server's address, or one of: {', '.join(_SERVERS)}.")
@click.option("--name", help="The model's name.")
@click.option("--key-env", metavar="VARIABLE", help="The environment variable that holds the key.")
@click.option("--explain-only/--commands", default=None, help="Whether it may write commands. [default: from 7B up]")
@click.option("--off", is_flag=True, help="Stop using a model.")
def model_command(
    base_url: str | None, name: str | None, key_env: str | None, explain_only: bool | None, off: bool
) -> None:
    """Choose a model server for Ctrl-X and `os`, and test it."""
    client = Client.from_settings(current_settings())
    if off:
        _save({"model.base_url": ""})
        return
    guided = has_terminal() and not base_url
    server = _ask_server(client) if guided else base_url or client.base_url
    if not server:
        raise UsageError(tr("there is no terminal to ask on; give --base-url and --name"))
    is_same_server = server == client.base_url
    client.base_url, usual_variable = _SERVERS.get(server.lower(), (server, ""))
    # A key that was set up for one server is not sent to another.
    key_env = key_env or (client.key_variable if is_same_server else usual_variable) or "SHELLHOOK_API_KEY"
    client.key_variable = _variable(
        click.prompt(tr("Variable that holds the key, if one is needed"), key_env) if guided else key_env
    )
    client.name = name or _choose_name(client, client.name if is_same_server else "", guided)
    writes_commands = _try(client)
    if explain_only is None:
        explain_only = _recommend_explain_only(client.name, writes_commands)
        explain_only = confirm(tr("Use it for explanations only?"), explain_only) if guided else explain_only
    values = {"base_url": client.base_url, "name": client.name, "api_key_env": client.key_variable}
    _save({f"model.{key}": value for key, value in {**values, "explain_only": explain_only}.items()})
    say(tr("`shellhook ask --show-context WORDS` prints what is sent to {server}.", server=client.place))


def _ask_server(client: Client) -> str:
    return _ask_among(list(_SERVERS), tr("Server (a number, or an address)"), client.base_url or "1")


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
        offered = client.models()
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


def _try(client: Client) -> bool:
    """Whether the model wrote a usable command. Nothing about this machine but its system and shell is sent."""
    started = time.monotonic()
    try:
        with Screen(sys.stdout, may_ask=True).progress(tr("asking {model}", model=client.name)):
            answer = client.complete(prompts.for_command(_TRIAL, usual_shell(), {}), wants_json=True)
    except ModelError as error:
        raise UserError(tr("{problem}; nothing was saved", problem=error)) from None
    try:
        command = replies.proposal(answer).command
    except ModelError as error:
        complain(str(error))
        return False
    seconds = time.monotonic() - started
    say(
        tr(
            "It answered “{request}” in {seconds:.1f} s: {command}",
            request=_TRIAL,
            seconds=seconds,
            command=command or "-",
        )
    )
    return bool(command)


def _recommend_explain_only(name: str, writes_commands: bool) -> bool:
    billions = [float(number) / (1000 if unit in "mM" else 1) for number, unit in _SIZE.findall(name)]
    if billions and max(billions) < _LEAST_BILLIONS:
        say(tr("Below 7B a model often writes wrong commands. Recommended: it explains, and the local table writes."))
        return True
    if not writes_commands:
        say(tr("It wrote no usable command. Recommended: it explains, and the local table writes."))
    return not writes_commands


def _save(values: dict[str, Any]) -> None:
    path = settings.user_file()
    if backup := edit.set_values(path, values):
        complain(tr("your earlier settings file is kept as {path}", path=backup))
    say(tr("Saved in {path}.", path=path))
    origins = current_settings().origins
    for origin in sorted({origins[key] for key in values if origins.get(key, path) != path}):
        complain(tr("{origin} overrides what was saved", origin=origin))
