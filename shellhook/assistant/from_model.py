"""A command from the model, with the local table as its check and its stand-in."""

from typing import Any

from shellhook.assistant import agreement, context, from_table
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.model.client import Message, ModelError
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.references import Resolver
from shellhook.assistant.situation import Situation
from shellhook.core.i18n import tr


def propose(
    situation: Situation, request: str, earlier: dict[str, Any], resolve: Resolver, topic: dict[str, Any]
) -> Proposal:
    resolve.searches = False  # the table must not open a picker of its own
    local = from_table.propose(situation, request, resolve, topic)
    resolve.searches, resolve.problem = True, ""
    if local.topic or (local.command and situation.uses_agent):  # a topic is exact, and the next question builds on it
        return local
    messages = prompts.for_command(resolve.substituted(request), situation.shell, context.gather(situation) | earlier)
    try:
        answer = consult.for_command(situation, messages)
    except ModelError as error:
        local = from_table.propose(situation, request, resolve, topic)
        if not local.command and not local.candidates:
            raise
        situation.screen.notice(tr("{problem}; the local table answers instead", problem=error))
        return local
    if not answer.command and local.question and situation.screen.interactive:
        return from_table.propose(situation, request, resolve, topic)
    if not answer.command:
        answer.reason = answer.reason or tr("the model gave no command")
        return answer
    resolve.searches = False
    checked = local if local.command else from_table.propose(situation, request, resolve, topic)
    if answer.later_steps or not checked.command:
        return answer
    return _reconciled(situation, messages, answer, checked)


def _reconciled(situation: Situation, messages: list[Message], answer: Proposal, checked: Proposal) -> Proposal:
    """The model is asked again; if it insists, the person is."""
    if not (difference := _difference(situation, answer, checked)):
        return answer
    situation.screen.notice(tr("{difference}; asking again", difference=difference))
    try:
        second = consult.for_command(situation, prompts.for_second_thoughts(messages, answer, checked))
    except ModelError as error:
        situation.screen.notice(str(error))
    else:
        answer = second if second.command else answer
    if difference := _difference(situation, answer, checked):
        answer.doubts, answer.candidates = [difference], [checked]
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
