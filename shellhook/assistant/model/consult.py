"""Asking the configured model for a command or for prose, with progress on the screen."""

from typing import Any

from shellhook.assistant import dependencies
from shellhook.assistant.model import prompts, replies
from shellhook.assistant.model.agent_cli import AgentCli
from shellhook.assistant.model.client import Client, Message, ModelError
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation, WouldSend
from shellhook.core.i18n import tr


def for_command(situation: Situation, messages: list[Message]) -> Proposal:
    proposal = replies.proposal(_complete(situation, messages, wants_json=True))
    if proposal.command:
        proposal.command = dependencies.spared(situation.read(proposal.command))
    return proposal


def for_prose(situation: Situation, task: str, facts: dict[str, Any]) -> str:
    """Prose only adds to what is known here, so a failure is told and gives the empty text."""
    if not situation.has_model:
        return ""
    try:
        return replies.prose(_complete(situation, prompts.for_prose(task, situation.shell, facts), wants_json=False))
    except ModelError as error:
        situation.screen.notice(str(error))
        return ""


def _complete(situation: Situation, messages: list[Message], wants_json: bool) -> Any:
    settings = situation.settings
    client: Client | AgentCli = Client.from_settings(settings)
    if situation.uses_agent:
        client = AgentCli(settings["model.agent"], settings["model.api_key_env"], settings["model.timeout_seconds"])
    if situation.rehearsing:
        raise WouldSend(client.body(messages, wants_json))
    with situation.screen.progress(tr("asking {model}", model=client.title)):
        return client.complete(messages, wants_json)
