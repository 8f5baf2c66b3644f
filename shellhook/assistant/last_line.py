"""The last line that the person ran, and putting it right. It is never run again to learn more."""

import re

from shellhook.assistant import fixes, memory, recent
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.running import results
from shellhook.assistant.shell_state import TypedLine
from shellhook.assistant.situation import Situation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.store.history import HistoryEntry, RunResult

_ASKS_FOR_REPAIR = (
    r"(?:(?:please|can you|could you|help me|how (?:do|can) i|how to)\s+)*(?:fix|repair|correct)"
    r"(?:\s+(?:that|this|it)"
    r"|(?:\s+(?:that|this|the|my))?(?:\s+(?:last|previous))?\s+(?:command|line|error|typo))?(?: please)?"
    r"|(?:请|帮我|帮忙|怎么|如何)*把?(?:刚才|刚刚|上一?条|上一?个|这个|那个|的|命令|报错|错误)*"
    r"(?:修复|修正|纠正|修|改对)(?:一下|下|好)?(?:刚才|刚刚|上一?条|上一?个|这个|那个|它|的|命令|报错|错误)*"
)
_LEAST_LIKENESS = 70


def asks_for_repair(request: str) -> bool:
    is_likely = re.search("fix|repair|correct|[修纠改]", request, re.IGNORECASE)  # spares compiling the pattern
    return bool(is_likely and re.fullmatch(rf"(?:{_ASKS_FOR_REPAIR})[\s?？.。!！吧]*", request, re.IGNORECASE))


def find(situation: Situation) -> tuple[HistoryEntry, RunResult]:
    """With what was kept of it, if it came from a request. Where the shell does not tell, the last that `os` ran."""
    line, entry = situation.state.last_line, memory.last_run(situation)
    if line is None:
        if entry is None or entry.result is None:
            raise UserError(tr("no earlier command is known here"))
        return entry, entry.result
    if line.command.startswith(" "):
        raise UserError(tr("the last line began with a space, so it is left alone"))
    if entry and entry.result and memory.is_of(entry, line) and entry.result.exit_code == line.exit_code:
        entry.command = line.command  # as it was before masking
        return entry, entry.result
    typed = HistoryEntry(situation.session, situation.cwd, "", "", line.command, "typed", "", "typed")
    return typed, RunResult(line.exit_code)


def repair(situation: Situation) -> Proposal:
    entry, result = find(situation)
    if entry.session != situation.session:  # it ran in another shell, and perhaps in another folder
        raise UserError(tr("no earlier command is known here"))
    if not results.failed(entry.command, result) or results.was_stopped(result):
        state = results.plain_summary(entry.command, result)
        raise UserError(tr("nothing to fix in `{command}`: {state}", command=entry.command, state=state))
    fix = fixes.propose(situation, entry.request or entry.command, entry.command, result, is_asked_for=True)
    if fix is None or "\n" in fix.command:  # Ctrl-X can give one line only
        state = results.plain_summary(entry.command, result)
        raise UserError(tr("no fix is known for `{command}`: {state}", command=entry.command, state=state))
    return fix


def note_filled(situation: Situation, line: TypedLine) -> None:
    """The line that ran after Ctrl-X joins the history, if it is the one that Ctrl-X gave or an edit of it."""
    entry = memory.last_run(situation)
    if (
        entry
        and entry.outcome == "inserted"
        and entry.session == situation.session
        and stands_for(line.command, entry.command)
    ):
        result = RunResult(line.exit_code)
        result.summary = results.plain_summary(line.command, result)
        memory.note_typed(situation, entry.id, line.command, result)


def stands_for(typed: str, given: str) -> bool:
    if not given or typed.split()[:1] != given.split()[:1] or typed.startswith(" "):
        return False
    if typed.startswith(given):
        return True
    from rapidfuzz import fuzz  # noqa: PLC0415

    return fuzz.ratio(typed, given) >= _LEAST_LIKENESS


def paths_made(situation: Situation, line: TypedLine) -> list[str]:
    """What "it" may mean in a plan's next step."""
    return list(filter(None, [recent.target_of(situation.read(line.command))]))
