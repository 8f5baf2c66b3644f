"""Try a model with one harmless request, and save it in the person's settings."""

import time
from typing import Any

from shellhook import settings
from shellhook.assistant.model import consult, known, prompts
from shellhook.assistant.model.agent_cli import AgentCli
from shellhook.assistant.model.client import Client, ModelError, ran_out_thinking
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation import usual_shell
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.settings import edit

_REQUEST = "list the files in this folder"


def try_model(client: Client | AgentCli, screen: Screen) -> dict[str, Any]:
    """Call the model, and return the settings that are recommended for it.

    Nothing about this machine is sent except the names of its system and shell.
    """
    tokens_before = client.max_tokens if isinstance(client, Client) else 0
    writes_commands = _writes_commands(client, screen)
    values: dict[str, Any]
    if isinstance(client, Client):
        values = {"base_url": client.base_url, "agent": "", "name": client.name, "api_key_env": client.key_variable}
        if client.max_tokens != tokens_before:  # it needed more room to think
            values["max_tokens"] = client.max_tokens
    else:
        values = {"base_url": "", "agent": client.name}

    is_small = known.is_small(client.name)
    if is_small:
        screen.say(
            tr("Below 7B a model often writes wrong commands. Recommended: it explains, and the local table writes.")
        )
    elif not writes_commands:
        screen.say(tr("It wrote no usable command. Recommended: it explains, and the local table writes."))
    values["explain_only"] = is_small or not writes_commands
    return {f"model.{key}": value for key, value in values.items()}


def save(values: dict[str, Any], screen: Screen, cwd: str) -> None:
    """Write the values to the person's settings file, and name anything that overrides them."""
    path = settings.user_file()
    if backup := edit.set_values(path, values):
        screen.notice(tr("your earlier settings file is kept as {path}", path=backup))
    screen.say(tr("Saved in {path}.", path=path))
    origins = settings.load(cwd).origins
    for origin in sorted({origins.get(key, path) for key in values} - {path}):
        screen.notice(tr("{origin} overrides what was saved", origin=origin))


def _writes_commands(client: Client | AgentCli, screen: Screen) -> bool:
    started = time.monotonic()
    try:
        with screen.progress(tr("asking {model}", model=client.title)):
            completion = client.complete(prompts.for_command(_REQUEST, usual_shell(), {}), wants_json=True)
    except ModelError as error:
        raise UserError(tr("{problem}; nothing was saved", problem=error)) from None
    try:
        command = consult.read_proposal(completion).command
    except ModelError as error:
        screen.notice(str(error))
        return ran_out_thinking(completion)  # running out of tokens says nothing about how well it writes
    screen.say(
        tr(
            "It answered “{request}” in {seconds:.1f} s: {command}",
            request=_REQUEST,
            seconds=time.monotonic() - started,
            command=command or "-",
        )
    )
    return bool(command)
