"""Trying a model before it is saved, and saving it."""

import re
import time
from typing import Any

from shellhook import settings
from shellhook.assistant.model import prompts, replies
from shellhook.assistant.model.agent_cli import AgentCli
from shellhook.assistant.model.client import Client, ModelError, ran_out_thinking
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation import usual_shell
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.settings import edit

_SIZE = re.compile(r"(?<![a-z0-9.])(\d+(?:\.\d+)?)([bm])(?![a-z0-9])", re.IGNORECASE)
_LEAST_BILLIONS = 7
_REQUEST = "list the files in this folder"


def billions(name: str) -> float | None:
    """Of parameters, if the model's name tells."""
    return max((float(number) / (1000 if unit in "mM" else 1) for number, unit in _SIZE.findall(name)), default=None)


def is_small(name: str) -> bool:
    return (billions(name) or _LEAST_BILLIONS) < _LEAST_BILLIONS


def run(client: Client | AgentCli, screen: Screen) -> dict[str, Any]:
    """The settings for it, with what is recommended. Nothing about this machine but its system and shell is sent."""
    values: dict[str, Any] = {"base_url": "", "agent": client.name}
    most_tokens = client.max_tokens if isinstance(client, Client) else 0
    writes_commands = _writes_commands(client, screen)
    if isinstance(client, Client):
        values = {"base_url": client.base_url, "agent": "", "name": client.name, "api_key_env": client.key_variable}
        if client.max_tokens != most_tokens:  # it needed room to think
            values["max_tokens"] = client.max_tokens
    if is_small(client.name):
        screen.say(
            tr("Below 7B a model often writes wrong commands. Recommended: it explains, and the local table writes.")
        )
    elif not writes_commands:
        screen.say(tr("It wrote no usable command. Recommended: it explains, and the local table writes."))
    values["explain_only"] = is_small(client.name) or not writes_commands
    return {f"model.{key}": value for key, value in values.items()}


def save(values: dict[str, Any], screen: Screen, cwd: str) -> None:
    path = settings.user_file()
    if backup := edit.set_values(path, values):
        screen.notice(tr("your earlier settings file is kept as {path}", path=backup))
    screen.say(tr("Saved in {path}.", path=path))
    origins = settings.load(cwd).origins
    for origin in sorted({origins[key] for key in values if origins.get(key, path) != path}):
        screen.notice(tr("{origin} overrides what was saved", origin=origin))


def _writes_commands(client: Client | AgentCli, screen: Screen) -> bool:
    started = time.monotonic()
    try:
        with screen.progress(tr("asking {model}", model=client.title)):
            answer = client.complete(prompts.for_command(_REQUEST, usual_shell(), {}), wants_json=True)
    except ModelError as error:
        raise UserError(tr("{problem}; nothing was saved", problem=error)) from None
    try:
        command = replies.proposal(answer).command
    except ModelError as error:
        screen.notice(str(error))
        return ran_out_thinking(answer)  # which says nothing about how well it writes
    seconds = time.monotonic() - started
    screen.say(
        tr(
            "It answered “{request}” in {seconds:.1f} s: {command}",
            request=_REQUEST,
            seconds=seconds,
            command=command or "-",
        )
    )
    return bool(command)
