"""Changes a command that has not run, for words such as "make it 320 wide instead"."""

import re
from dataclasses import replace

from shellhook.assistant import intents
from shellhook.assistant.answers import from_model, from_table
from shellhook.assistant.intents import rewording
from shellhook.assistant.model.client import ModelError
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation
from shellhook.assistant.situation.conversation import Topic
from shellhook.assistant.situation.references import FileReferences
from shellhook.core.i18n import tr

RUN_WORDS = ("r", "run", "y", "yes", "run it", "execute", "执行", "运行", "执行吧", "确认", "是", "好")
_REVISES = (
    r"^(?:actually|no[,，]|but|also|only|without|same\b|make (?:it|that|them)|change (?:it|that) to)(?![\w-])"
    r"|\binstead\b|^(?:还是|不对|不是|只要|再加)|^(?:把?.{0,8}?)?[改换](?:成|为|用)"
)


def is_asked_for(request: str) -> bool:
    """Return whether the words refer to a command that came before them."""
    return bool(re.search(_REVISES, request.strip(), re.IGNORECASE))


def revise(situation: Situation, earlier: Proposal, change: str, topic: Topic) -> Proposal:
    """Return the changed command, or a proposal that says why there is none."""
    references = FileReferences(situation)
    if earlier.command == topic.get("command"):
        references.may_search = False
        if (follow_up := from_table.propose(situation, change, references, topic)).topic:
            return follow_up
        references.may_search = True
    if situation.model_writes_commands:
        try:
            return from_model.revise(situation, earlier, references.substitute(change))
        except ModelError as error:
            situation.screen.notice(str(error))
    if revised := _revise_locally(situation, earlier, change, references):
        return revised
    reason = tr("with no model, only a value can be changed, as in “20 instead of 10”; or edit the command")
    return Proposal("", reason=reason)


def _revise_locally(
    situation: Situation, earlier: Proposal, change: str, references: FileReferences
) -> Proposal | None:
    """Merge the change into the first request, and answer that again. Failing that, swap a value in the command."""
    if not intents.clean_request(change):
        return None
    request = rewording.merge_change(earlier.request, change, situation.cwd) if not earlier.turns else ""
    again = Proposal("")
    if request and earlier.source == "local":
        again = from_table.propose(situation, request, references, {})
    elif request and earlier.source == "tldr":
        examples = from_table.or_examples(situation, request, references, Proposal("", is_unknown=True)).candidates
        again = next((each for each in examples if each.intent == earlier.intent), again)
    if again.candidates or again.command not in ("", earlier.command):
        return again
    if command := rewording.swap_value(earlier.command, change):
        return replace(earlier, command=command, reason=tr("as you edited it"), source="edited", topic=None)
    return None
