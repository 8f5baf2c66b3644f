"""Who answers a request: the last line, the history, git, the model, the local table or the tldr pages."""

from shellhook.assistant import commit_message, from_model, from_table, last_line, recall
from shellhook.assistant.conversation import Progress
from shellhook.assistant.model import introduction
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.references import Resolver
from shellhook.assistant.situation import Situation
from shellhook.core.errors import UserError


def draft(situation: Situation, progress: Progress) -> Proposal:
    """For the present step. Where there is no command, the proposal says why."""
    request = progress.steps[progress.done]
    try:
        if last_line.asks_for_repair(request):
            return last_line.repair(situation)
        if recall.is_asked_for(request):
            return recall.answer(situation, request)
        if commit_message.is_asked_for(request):
            return commit_message.suggest(situation, request)
        resolve = Resolver(situation, progress.just_printed)
        if not situation.model_writes_commands:
            local = from_table.propose(situation, request, resolve, progress.topic)
            if not (local.is_unknown and introduction.offer_once(situation) and situation.model_writes_commands):
                return from_table.or_examples(situation, request, resolve, local)
        plan = {"whole_request": progress.request, "steps_done": progress.earlier} if len(progress.steps) > 1 else {}
        return from_model.propose(situation, request, plan, resolve, progress.topic)
    except UserError as error:
        return Proposal("", reason=str(error))
