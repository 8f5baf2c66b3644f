"""Who answers a request: the history, git, the model or the local table."""

from collections.abc import Sequence
from typing import Any

from shellhook.assistant import commit_message, from_model, from_table, recall
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.references import Resolver
from shellhook.assistant.situation import Situation
from shellhook.core.errors import UserError


def draft(situation: Situation, request: str, earlier: dict[str, Any], just_printed: Sequence[str] = ()) -> Proposal:
    """`earlier` is what a model is told of the plan so far. Where there is no command, the proposal says why."""
    try:
        if recall.is_asked_for(request):
            return recall.answer(situation, request)
        if commit_message.is_asked_for(request):
            return commit_message.suggest(situation, request)
        resolve = Resolver(situation, just_printed)
        if situation.model_writes_commands:
            return from_model.propose(situation, request, earlier, resolve)
        return from_table.propose(situation, request, resolve)
    except UserError as error:
        return Proposal("", reason=str(error))
