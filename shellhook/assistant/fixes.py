"""A command that may put a failure right: the model's, or one for the few failures whose cause is plain."""

import os
import re
import shutil
from collections.abc import Iterable

from shellhook.assistant import context
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.model.client import ModelError
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.running import results
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.verdict import Verdict
from shellhook.store.history import Result

_NOT_EXECUTABLE, _NOT_FOUND = 126, 127
_LEAST_LIKENESS = 0.66


def propose(situation: Situation, request: str, command: str, result: Result) -> Proposal | None:
    fix = _from_model(situation, request, command, result) if _may_ask_model(situation) else None
    if fix is None or fix.command in ("", command):
        verdict = situation.read(command)
        fix = _for_program(verdict, result) or _for_path(situation, verdict)
    return fix if fix and fix.command != command else None


def _may_ask_model(situation: Situation) -> bool:
    """With summaries off, no result leaves the machine unless the person says so."""
    if not situation.model_writes_commands:
        return False
    return situation.settings["ask.summary"] or situation.screen.key(tr("Ask the model for a fix? [y/N]")) == "y"


def _from_model(situation: Situation, request: str, command: str, result: Result) -> Proposal | None:
    facts = context.gather(situation) | {"failed": results.for_model(situation, command, result)}
    wish = f'The command under "failed" did not work. Write a corrected one for: {request}'
    try:
        return consult.for_command(situation, prompts.for_command(wish, situation.shell, facts))
    except ModelError as error:
        situation.screen.notice(str(error))
        return None


def _for_program(verdict: Verdict, result: Result) -> Proposal | None:
    command = verdict.request.command
    for call in verdict.calls:
        word = call.argv[0] if call.argv else ""
        path = os.path.join(call.cwd, word)
        if (
            result.exit_code == _NOT_EXECUTABLE
            and "/" in word
            and os.path.isfile(path)
            and not os.access(path, os.X_OK)
        ):
            return _fix(f"chmod +x {text.quoted(word)} && {command}", tr("{path} is not executable yet", path=word))
        is_missing = result.exit_code == _NOT_FOUND and word and word in result.errors and not shutil.which(word)
        if is_missing and (program := _nearest(word, _programs())):
            reason = tr("there is no {wrong}, but there is {right}", wrong=word, right=program)
            return _fix(_replaced(command, word, program), reason)
    return None


def _for_path(situation: Situation, verdict: Verdict) -> Proposal | None:
    command = verdict.request.command
    for effect in verdict.effects:
        if not effect.path or effect.glob or effect.host or effect.assumed or os.path.lexists(effect.path):
            continue
        folder, name = os.path.split(effect.path)
        if effect.kind in ("create", "write", "overwrite") and not os.path.lexists(folder):
            shown = situation.spelled(os.path.normpath(folder))
            return _fix(f"mkdir -p {text.quoted(shown)} && {command}", tr("{path} does not exist", path=shown))
        # A near name is offered for reading only: deleting another file than was asked is no fix.
        if effect.kind == "read" and (near := _nearest(name, _names_in(folder))):
            reason = tr("there is no {wrong}, but there is {right}", wrong=name, right=near)
            return _fix(_replaced(command, name, near), reason)
    return None


def _fix(command: str, reason: str) -> Proposal:
    return Proposal(command, tr("fix the last command"), reason, "local")


def _replaced(command: str, wrong: str, right: str) -> str:
    """Leaves the command as it is if the new name would need quotes, since the old one's are not known here."""
    if text.quoted(right) != right or right.startswith("-"):
        return command
    return re.sub(rf"(?<![\w.-]){re.escape(wrong)}(?![\w.-])", right, command)


def _nearest(word: str, choices: Iterable[str]) -> str:
    from rapidfuzz import process  # noqa: PLC0415
    from rapidfuzz.distance import OSA  # noqa: PLC0415

    best = process.extractOne(word, sorted(choices), scorer=OSA.normalized_similarity, score_cutoff=_LEAST_LIKENESS)
    return best[0] if best and OSA.distance(word, best[0]) <= 2 else ""


def _programs() -> set[str]:
    return {name for folder in os.get_exec_path() for name in _names_in(folder)}


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
