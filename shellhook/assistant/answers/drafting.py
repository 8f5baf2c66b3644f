"""Splits a request into steps, and chooses who answers each: the last line, git, the local table or the model."""

import re

from shellhook.assistant import commits
from shellhook.assistant.answers import from_model, from_table, last_line
from shellhook.assistant.model import discovery
from shellhook.assistant.proposal import MOST_STEPS, Proposal
from shellhook.assistant.situation import Situation
from shellhook.assistant.situation.conversation import Progress
from shellhook.assistant.situation.references import FileReferences
from shellhook.core.errors import LimitError, UserError
from shellhook.core.i18n import tr

_QUOTED = r"""(?<!\w)'[^']*'|"[^"]*"|“[^”]*”|`[^`]*`"""
_ENGLISH = r"(?:[,;.]\s*(?:and\s+)?(?:then|after that|afterwards|finally)|\s(?:and\s+)?then|\sand\s+finally),?\s+"
_CHINESE = r"[，,；;。]?\s*(?:然后再?|接着|随后)|[，,；;。]\s*(?:再|最后(?![\s\d一二三四五六七八九十几两])|之后)"
_BOUNDARY = re.compile(rf"{_QUOTED}|(?P<boundary>{_ENGLISH}|{_CHINESE})", re.IGNORECASE)
_FIRST = re.compile(
    r"^(?:first,\s*|first\s+(?=find|show|list|get|count|check|make|create)|首先[，,]?|先)", re.IGNORECASE
)
_CONDITION = re.compile(r"\b(?:if|when|unless)\b|如果|若|假如", re.IGNORECASE)
# "Sort by size, then by name" is one step, and "bigger then 5 MB" a typo for "than".
_CONTINUES = re.compile(r"(?:by|to|in|for)\b|\d|按", re.IGNORECASE)
_COMPARATIVE = re.compile(r"\b(?:more|less|older|newer|bigger|larger|smaller|greater|word|since)$", re.IGNORECASE)


def split_steps(request: str) -> list[str]:
    """Cut a request at words such as "then". A request with none of them is one step."""
    found = []
    start = 0
    for match in _BOUNDARY.finditer(request):
        step = request[start : match.start()].strip()
        if not match["boundary"] or not step or not request[match.end() :].strip():
            continue
        is_conditional = _CONDITION.match(step)
        if not (is_conditional or _COMPARATIVE.search(step) or _CONTINUES.match(request, match.end())):
            found.append(step)
            start = match.end()
    if len(found) >= MOST_STEPS:
        raise LimitError(tr("a plan has at most {count} steps", count=MOST_STEPS))
    if found:
        found[0] = _FIRST.sub("", found[0]) or found[0]
    return [*found, request[start:].strip()]


def draft(situation: Situation, progress: Progress) -> Proposal:
    """Return a proposal for the present step. If it has no command, it says why."""
    request = progress.step
    try:
        if last_line.asks_for_repair(request):
            return last_line.repair(situation)
        if last_line.asks_for_explanation(request):
            return last_line.explain(situation, request)
        if commits.asks_for_message(request):
            return commits.suggest_message(situation, request)
        return _write_command(situation, progress)
    except UserError as error:
        return Proposal("", reason=str(error))


def _write_command(situation: Situation, progress: Progress) -> Proposal:
    request = progress.step
    references = FileReferences(situation, progress.just_printed)
    if not situation.model_writes_commands:
        local = from_table.propose(situation, request, references, progress.topic)
        if not local.is_unknown:
            return local
        situation.screen.require_terminal()
        has_new_model = discovery.offer_once(situation) and situation.model_writes_commands
        if not has_new_model:
            return from_table.or_examples(situation, request, references, local)
    plan = {"whole_request": progress.request, "steps_done": progress.earlier} if progress.is_plan else {}
    return from_model.propose(situation, request, plan, references, progress.topic)
