"""Ask the configured model for a command or for prose, and read its reply. Nothing in a reply is trusted."""

import json
import re
from typing import Any

from shellhook.assistant import foreign_folders, placeholders
from shellhook.assistant.model import prompts
from shellhook.assistant.model.agent_cli import AgentCli
from shellhook.assistant.model.client import Client, Message, ModelError, ran_out_thinking
from shellhook.assistant.proposal import MOST_STEPS, Proposal
from shellhook.assistant.situation import Situation, WouldSend
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import RISKS, Risk

_CODE_FENCE = r"(?s)```[\w-]*\s*(.*)```"
_LONGEST_COMMAND = 4000  # nobody could read a longer one before accepting it
_LONGEST_SENTENCE = 400
_LONGEST_PROSE = 4000


def for_command(situation: Situation, messages: list[Message]) -> Proposal:
    """Ask for a command. Raise ModelError if no usable reply comes."""
    proposal = read_proposal(_complete(situation, messages, wants_json=True))
    if proposal.command:
        proposal.command = foreign_folders.exclude_from(situation.read(proposal.command))
    return proposal


def for_prose(situation: Situation, task: str, facts: dict[str, Any]) -> str:
    """Ask for a few sentences. They are only an extra, so with no model, or after reporting a failure, return ""."""
    if not situation.has_model:
        return ""
    try:
        words = _reply_text(_complete(situation, prompts.for_prose(task, situation.shell, facts), wants_json=False))
    except ModelError as error:
        situation.screen.notice(str(error))
        return ""
    return text.shorten(text.printable(words.replace("\r\n", "\n"), keep="\n\t"), _LONGEST_PROSE)


def read_proposal(completion: Any) -> Proposal:
    """Turn a chat completion into a proposal. Raise ModelError if it is malformed or unsafe to show."""
    fields = _json_object(_reply_text(completion))
    command, intent, reason, question = (fields.get(name) or "" for name in ("command", "intent", "reason", "question"))
    steps = fields.get("next_steps") or []
    has_the_shape = "command" in fields and isinstance(steps, list) and len(steps) < MOST_STEPS
    if not has_the_shape or not all(isinstance(value, str) for value in (command, intent, reason, question, *steps)):
        raise ModelError(tr("the model's reply is not the JSON that was asked for"))

    command = command.strip(" \n")
    prose = "".join([intent, reason, question, *steps])
    if text.printable(command) != command or text.printable(prose, keep="\n\t") != prose:
        raise ModelError(tr("the model's reply holds control characters, and was refused"))
    if len(command) > _LONGEST_COMMAND:
        raise ModelError(tr("the model's command is longer than {count:,} characters", count=_LONGEST_COMMAND))
    if command and not (intent + reason).strip():
        raise ModelError(tr("the model did not explain its command"))

    proposal = Proposal(command, _one_line(intent), _one_line(reason), "model", _read_risk(fields.get("risky")))
    declared = fields.get("placeholders")
    names = map(str, declared if isinstance(declared, list) else [])
    proposal.command, proposal.placeholders = placeholders.normalise(command, names)
    if command:
        proposal.later_steps = [_one_line(step) for step in steps if step.strip()]
    elif question or re.search("[?？]", reason):  # small models put their question in the reason
        proposal.question = _one_line(question or reason)
    return proposal


def _complete(situation: Situation, messages: list[Message], wants_json: bool) -> Any:
    settings = situation.settings
    client: Client | AgentCli
    if situation.uses_agent:
        client = AgentCli(settings["model.agent"], settings["model.api_key_env"], settings["model.timeout_seconds"])
    else:
        client = Client.from_settings(settings)
    if situation.rehearsing:
        raise WouldSend(client.body(messages, wants_json))
    with situation.screen.progress(tr("asking {model}", model=client.title)):
        return client.complete(messages, wants_json)


def _reply_text(completion: Any) -> str:
    """Return what the model said, without the thinking that came before it."""
    try:
        choice = completion["choices"][0]
        content = choice["message"].get("content")
        refusal = choice["message"].get("refusal")
    except (LookupError, TypeError, AttributeError):
        raise ModelError(tr("the server's answer is not a chat completion")) from None
    if ran_out_thinking(completion):
        raise ModelError(tr("the model thought until its tokens ran out; raise model.max_tokens, or turn thinking off"))
    if choice.get("finish_reason") == "length":
        raise ModelError(tr("the model's reply was cut off; raise model.max_tokens"))
    if refusal:
        raise ModelError(tr("the model refused: {reason}", reason=_one_line(str(refusal))))
    words = content.strip() if isinstance(content, str) else ""
    # A command may itself contain the tag, so a reply that is JSON from its first character is left whole.
    if words.startswith("<think>") or ("</think>" in words and not words.startswith(("{", "```"))):
        words = words.partition("</think>")[2].strip()
    if not words:
        raise ModelError(tr("the model's reply was empty"))
    return words


def _json_object(words: str) -> dict[str, Any]:
    """Parse a reply that is a JSON object, bare or in one code fence. Return {} for anything else."""
    if not words.startswith("{") and words.count("```") == 2 and (fenced := re.search(_CODE_FENCE, words)):
        words = fenced[1]
    try:
        fields = json.loads(words, strict=False)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _read_risk(label: object) -> Risk:
    """Read the `risky` field, which should be true or false. Whatever is not plainly "no" counts as true."""
    word = str(label).strip().lower()
    if word in RISKS:
        return Risk[word.upper()]
    return Risk.NONE if word in ("false", "no", "0", "") else Risk.HIGH


def _one_line(words: str) -> str:
    return text.shorten(" ".join(words.split()), _LONGEST_SENTENCE)
