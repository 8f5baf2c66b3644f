"""Who writes the command: the model if there is one, with the local table as its check and its stand-in."""

import sys
from collections.abc import Sequence
from typing import Any

from shellhook.assistant import agreement, commit_message, intents, recall
from shellhook.assistant.model.client import Message, ModelError
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.references import Resolver
from shellhook.assistant.situation import Situation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_FLAVOUR = "gnu" if sys.platform == "linux" else "bsd"


def draft(situation: Situation, request: str, earlier: dict[str, Any], just_printed: Sequence[str] = ()) -> Proposal:
    """`earlier` is what a model is told of the plan so far. Where there is no command, the proposal says why."""
    try:
        if recall.is_asked_for(request):
            return recall.answer(situation, request)
        if commit_message.is_asked_for(request):
            return commit_message.suggest(situation, request)
        resolve = Resolver(situation, just_printed)
        if situation.model_writes_commands:
            return _from_model(situation, request, earlier, resolve)
        return _from_table(situation, request, resolve)
    except UserError as error:
        return Proposal("", reason=str(error))


def _from_table(situation: Situation, request: str, resolve: Resolver) -> Proposal:
    matches = intents.match(request, cwd=situation.cwd, flavour=_FLAVOUR, resolve=resolve)
    if matches.best:
        return _proposal(matches.best)
    if resolve.problem:
        return Proposal("", reason=resolve.problem, source="local")
    if not matches.candidates:
        reason = (
            tr("no command is known for that")
            if situation.has_model
            else tr("no command is known for that; `shellhook setup model` adds a model")
        )
    elif matches.unused:
        reason = tr("these come close, but leave out “{words}”", words=" ".join(matches.unused))
    else:
        reason = tr("not sure which of these is meant")
    return Proposal("", reason=reason, source="local", candidates=[_proposal(match) for match in matches.candidates])


def _proposal(match: intents.Match) -> Proposal:
    return Proposal(match.command, match.intent, match.reason, "local")


def _from_model(situation: Situation, request: str, earlier: dict[str, Any], resolve: Resolver) -> Proposal:
    from shellhook.assistant import context
    from shellhook.assistant.model import consult, prompts

    messages = prompts.for_command(resolve.substituted(request), situation.shell, context.gather(situation) | earlier)
    try:
        answer = consult.for_command(situation, messages)
    except ModelError as error:
        local = _from_table(situation, request, resolve)
        if not local.command and not local.candidates:
            raise
        situation.screen.notice(tr("{problem}; the local table answers instead", problem=error))
        return local
    if not answer.command:
        answer.reason = answer.reason or tr("the model gave no command")
        return answer
    resolve.searches = False  # the table is only a check here, and must not open a picker of its own
    checked = _from_table(situation, request, resolve)
    if answer.later_steps or not checked.command:
        return answer
    return _reconciled(situation, messages, answer, checked)


def _reconciled(situation: Situation, messages: list[Message], answer: Proposal, checked: Proposal) -> Proposal:
    """The model is asked again; if it insists, the person is."""
    from shellhook.assistant.model import consult, prompts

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
