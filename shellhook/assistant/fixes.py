"""A command that may put a failure right: one of the common repairs, or else the model's."""

from shellhook.assistant import context, repairs
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.model.client import ModelError
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.running import results
from shellhook.assistant.situation import Situation
from shellhook.core.i18n import tr
from shellhook.store.history import RunResult


def propose(
    situation: Situation, request: str, command: str, result: RunResult, is_asked_for: bool = False
) -> Proposal | None:
    """The model goes first only where it can be shown the errors; without them it knows less than the disk does."""
    local = repairs.find(situation, command, result)
    if (local and not result.errors) or not _may_ask_model(situation, is_asked_for):
        return local
    fix = _from_model(situation, request, command, result)
    if fix is None or fix.command in ("", command):
        return local
    fix.repairs = command
    return fix


def _may_ask_model(situation: Situation, is_asked_for: bool) -> bool:
    """With summaries off, no result leaves the machine unless the person says so."""
    if not situation.model_writes_commands:
        return False
    if is_asked_for or situation.settings["ask.summary"]:
        return True
    return situation.screen.key(tr("Ask the model for a fix? [y/N]")) == "y"


def _from_model(situation: Situation, request: str, command: str, result: RunResult) -> Proposal | None:
    facts = context.gather(situation, f"{request} {command}") | {
        "failed": results.for_model(situation, command, result)
    }
    wish = f'The command under "failed" did not work. Write a corrected one for: {request}'
    try:
        return consult.for_command(situation, prompts.for_command(wish, situation.shell, facts))
    except ModelError as error:
        situation.screen.notice(str(error))
        return None
