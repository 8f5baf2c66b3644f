"""Reading what a model said. Nothing in it is trusted."""

import json
import re
from typing import Any

from shellhook.assistant import placeholders
from shellhook.assistant.model.client import ModelError, ran_out_thinking
from shellhook.assistant.proposal import MOST_STEPS, Proposal
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import RISKS, Risk

_FENCED = re.compile(r"```[\w-]*\s*(.*)```", re.DOTALL)
_LONGEST_COMMAND = 4000  # more than this cannot be read before it is accepted
_LONGEST_SENTENCE = 400
_LONGEST_PROSE = 4000


def content(answer: Any) -> str:
    """The reply's own words, without the thinking that came before them."""
    try:
        choice = answer["choices"][0]
        words, refusal = choice["message"].get("content"), choice["message"].get("refusal")
    except (LookupError, TypeError, AttributeError):
        raise ModelError(tr("the server's answer is not a chat completion")) from None
    if ran_out_thinking(answer):
        raise ModelError(tr("the model thought until its tokens ran out; raise model.max_tokens, or turn thinking off"))
    if choice.get("finish_reason") == "length":
        raise ModelError(tr("the model's reply was cut off; raise model.max_tokens"))
    if refusal:
        raise ModelError(tr("the model refused: {reason}", reason=_sentence(str(refusal))))
    words = words.strip() if isinstance(words, str) else ""
    # A command may itself name the tag, so a reply that is JSON from its first character is left whole.
    if words.startswith("<think>") or ("</think>" in words and not words.startswith(("{", "```"))):
        words = words.partition("</think>")[2].strip()
    if not words:
        raise ModelError(tr("the model's reply was empty"))
    return words


def prose(answer: Any) -> str:
    return text.shorten(text.printable(content(answer).replace("\r\n", "\n"), keep="\n\t"), _LONGEST_PROSE)


def proposal(answer: Any) -> Proposal:
    fields = _object(content(answer))
    command, intent, reason = fields.get("command") or "", fields.get("intent") or "", fields.get("reason") or ""
    steps, question = fields.get("next_steps") or [], fields.get("question") or ""
    well_formed = "command" in fields and isinstance(steps, list) and len(steps) < MOST_STEPS
    if not well_formed or not all(isinstance(value, str) for value in (command, intent, reason, question, *steps)):
        raise ModelError(tr("the model's reply is not the JSON that was asked for"))
    command = command.strip(" \n")
    unseen = any(text.printable(words, keep="\n\t") != words for words in (intent, reason, question, *steps))
    if unseen or text.printable(command) != command:
        raise ModelError(tr("the model's reply holds control characters, and was refused"))
    if len(command) > _LONGEST_COMMAND:
        raise ModelError(tr("the model's command is longer than {count:,} characters", count=_LONGEST_COMMAND))
    if command and not (intent + reason).strip():
        raise ModelError(tr("the model did not explain its command"))
    later = [_sentence(step) for step in steps if step.strip()] if command else []
    found = Proposal(command, _sentence(intent), _sentence(reason), "model", _risk(fields.get("risky")), later)
    declared = fields.get("placeholders")
    found.command, found.placeholders = placeholders.of_model(
        command, map(str, declared if isinstance(declared, list) else [])
    )
    if not command:  # small models ask in the reason
        found.question = _sentence(question or (reason if "?" in reason or "？" in reason else ""))
    return found


def _object(words: str) -> dict[str, Any]:
    if not words.startswith("{") and words.count("```") == 2 and (fenced := _FENCED.search(words)):
        words = fenced[1]
    try:
        fields = json.loads(words, strict=False)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _risk(label: object) -> Risk:
    """`risky` is meant to be true or false. Anything else that is not plainly "no" counts as true."""
    word = str(label).strip().lower()
    if word in RISKS:
        return Risk[word.upper()]
    return Risk.NONE if word in ("false", "no", "0", "") else Risk.HIGH


def _sentence(words: str) -> str:
    return text.shorten(" ".join(words.split()), _LONGEST_SENTENCE)
