"""A command from the model, with the local table as its check and its stand-in."""

from typing import Any

from shellhook.assistant import agreement, context, from_table
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.model.client import ModelError
from shellhook.assistant.proposal import Proposal, Turn
from shellhook.assistant.references import Resolver
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.i18n import tr

_MOST_TURNS = 8  # that are sent


def propose(
    situation: Situation, request: str, earlier: dict[str, Any], resolve: Resolver, topic: dict[str, Any]
) -> Proposal:
    resolve.searches = False  # the table must not open a picker of its own
    local = from_table.propose(situation, request, resolve, topic)
    resolve.searches, resolve.problem = True, ""
    if local.topic or (local.command and situation.uses_agent):  # a topic is exact, and the next question builds on it
        return local
    try:
        answer = _converse(situation, resolve.substituted(request), earlier, [])
    except ModelError as error:
        local = from_table.propose(situation, request, resolve, topic)
        local = from_table.or_examples(situation, request, resolve, local)
        if not local.command and not local.candidates:
            raise
        situation.screen.notice(tr("{problem}; the local table answers instead", problem=error))
        return local
    if not answer.command and not answer.question and local.question and situation.screen.interactive:
        return from_table.propose(situation, request, resolve, topic)
    resolve.searches = False
    checked = local if local.command else from_table.propose(situation, request, resolve, topic)
    is_comparable = answer.command and checked.command and not (answer.later_steps or answer.turns)
    if is_comparable and (difference := _difference(situation, answer, checked)):
        answer.doubts, answer.candidates = [difference], [checked]
    return answer


def revise(situation: Situation, earlier: Proposal, change: str) -> Proposal:
    return _converse(situation, earlier.request, {}, [*earlier.turns, Turn(earlier.command, "", change)])


def _converse(situation: Situation, request: str, earlier: dict[str, Any], turns: list[Turn]) -> Proposal:
    """Goes on for as long as the model asks and the person answers."""
    facts = context.gather(situation, " ".join([request, *(turn.reply for turn in turns)])) | earlier
    while True:
        answer = consult.for_command(
            situation, prompts.for_command(request, situation.shell, facts, turns[-_MOST_TURNS:])
        )
        answer.request, answer.turns = request, turns
        if not (answer.question and situation.screen.interactive):
            break
        if not (reply := situation.screen.line(text.printable(answer.question))):
            answer.reason = tr("that needs an answer")
            break
        turns = [*turns, Turn("", answer.question, reply)]
    if not answer.command:
        answer.reason = answer.reason or tr("the model gave no command")
    return answer


def _difference(situation: Situation, answer: Proposal, checked: Proposal) -> str:
    theirs, ours = situation.read(answer.command), situation.read(checked.command)
    if not agreement.differ(theirs, ours):
        return ""
    return tr(
        "the model and the local table differ: `{model}` {model_effect}, but `{table}` {table_effect}",
        model=answer.command,
        model_effect=agreement.describe(theirs),
        table=checked.command,
        table_effect=agreement.describe(ours),
    )
