"""Answers a request with the model. The local table checks the model's command, and stands in if the model fails."""

from typing import Any

from shellhook.assistant import agreement
from shellhook.assistant.answers import context, from_table
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.model.client import ModelError
from shellhook.assistant.proposal import Exchange, Proposal
from shellhook.assistant.situation import Situation
from shellhook.assistant.situation.conversation import Topic
from shellhook.assistant.situation.references import FileReferences
from shellhook.core import text
from shellhook.core.i18n import tr

_MOST_TURNS = 8  # only the newest are sent


def propose(
    situation: Situation, request: str, plan: dict[str, Any], references: FileReferences, topic: Topic
) -> Proposal:
    """Return the model's proposal. `plan` tells it of the whole request and the finished steps, if there are any."""
    references.may_search = False  # the table must not open a picker of its own
    local = from_table.propose(situation, request, references, topic)
    references.may_search = True
    references.problem = ""
    # The table's answer about a log is exact, and the next question builds on it.
    if local.topic or (local.command and situation.uses_agent):
        return local
    try:
        answer = _converse(situation, references.substitute(request), plan, [])
    except ModelError as error:
        local = from_table.propose(situation, request, references, topic)
        local = from_table.or_examples(situation, request, references, local)
        if not local.command and not local.candidates:
            raise
        situation.screen.notice(tr("{problem}; the local table answers instead", problem=error))
        return local
    if not answer.command and not answer.question and local.question and situation.screen.interactive:
        return from_table.propose(situation, request, references, topic)
    references.may_search = False
    checked = local if local.command else from_table.propose(situation, request, references, topic)
    is_comparable = answer.command and checked.command and not (answer.later_steps or answer.turns)
    if is_comparable and (difference := _difference(situation, answer, checked)):
        answer.doubts = [difference]
        answer.candidates = [checked]
    return answer


def revise(situation: Situation, earlier: Proposal, change: str) -> Proposal:
    return _converse(situation, earlier.request, {}, [*earlier.turns, Exchange(earlier.command, "", change)])


def _converse(situation: Situation, request: str, plan: dict[str, Any], turns: list[Exchange]) -> Proposal:
    """Ask the model, and go on for as long as it asks questions and the person answers them."""
    situation.screen.require_terminal()
    facts = context.gather(situation, " ".join([request, *(turn.reply for turn in turns)])) | plan
    while True:
        answer = consult.for_command(
            situation, prompts.for_command(request, situation.shell, facts, turns[-_MOST_TURNS:])
        )
        answer.request = request
        answer.turns = turns
        if not (answer.question and situation.screen.interactive):
            break
        if not (reply := situation.screen.line(text.printable(answer.question))):
            answer.reason = tr("that needs an answer")
            break
        turns = [*turns, Exchange("", answer.question, reply)]
    if not answer.command:
        answer.reason = answer.reason or tr("the model gave no command")
    return answer


def _difference(situation: Situation, answer: Proposal, checked: Proposal) -> str:
    """Describe how the effects of the two commands differ. Return the empty string if they agree."""
    by_model = situation.read(answer.command)
    by_table = situation.read(checked.command)
    if not agreement.differ(by_model, by_table):
        return ""
    return tr(
        "the model and the local table differ: `{model}` {model_effect}, but `{table}` {table_effect}",
        model=answer.command,
        model_effect=agreement.describe(by_model),
        table=checked.command,
        table_effect=agreement.describe(by_table),
    )
