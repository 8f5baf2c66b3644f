"""Explains and repairs the last line that the person ran, from what was kept of it. The line is never run again."""

import re
from typing import Any

import rapidfuzz

from shellhook.assistant import repairs, results
from shellhook.assistant.answers import context
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.model.client import ModelError
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation, changed_files, memory
from shellhook.assistant.situation.shell_state import TypedLine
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
_THAT = (
    r"(?:that|this|it|(?:that|this|these|those|the)(?: last| previous)? (?:results?|output|errors?|numbers?|command))"
)
_ENGLISH_QUESTION = (
    rf"what (?:does|did|do) {_THAT} (?:mean|say|show|indicate|suggest|imply|tell (?:me|us))(?: about the \w+)?"
    rf"|what {_THAT} means?|(?:explain|interpret|summari[sz]e) {_THAT}"
    rf"|why (?:did|does|has|is) {_THAT} (?:fail(?:ed|ing)?|not work|break)|why (?:didn'?t|doesn'?t) {_THAT} work"
    rf"|what (?:was|is) {_THAT}|what (?:just )?happened|what went wrong|what(?:'?s| is| was) wrong(?: with {_THAT})?"
    rf"|what (?:problems?|issues?) (?:does|did|do) {_THAT} (?:show|indicate|suggest|reveal|point to)"
    rf"|analy[sz]e {_THAT}|is there (?:a problem|anything wrong) (?:in|with) {_THAT}"
)
_CHINESE_QUESTION = (
    r"(?:刚才|刚刚|上面|上次|这个|那个|这些|这|那)+的?(?:那个)?(?:命令)?的?(?:结果|输出|报错|错误)?"
    r"(?:是什么意思|什么意思|啥意思|是啥意思|能?(?:说明|反映|代表|意味|看出)[了着]?(?:什么|啥)(?:问题)?"
    r"|有(?:什么|啥)问题|怎么回事|怎么看|为(?:什么|啥)(?:失败|报错|出错)了?)"
    r"|(?:解释|分析|总结)(?:一下|下)?(?:刚才|刚刚|上面|上次|这个|那个)*的?(?:结果|输出|报错|错误)"
    r"|(?:结果|输出|报错)(?:是什么意思|什么意思)|为(?:什么|啥)(?:刚才|刚刚)?会?(?:失败|报错|出错)了?"
)
_LEAST_LIKENESS = 70


def asks_for_repair(request: str) -> bool:
    """Return whether the request is such as "fix that"."""
    if not re.search("fix|repair|correct|[修纠改]", request, re.IGNORECASE):
        return False  # most requests need not wait for the long pattern to compile
    return bool(re.fullmatch(rf"(?:{_ASKS_FOR_REPAIR})[\s?？.。!！吧]*", request, re.IGNORECASE))


def asks_for_explanation(request: str) -> bool:
    """Return whether the request is such as "what does that result mean?" or "why did that fail?"."""
    if not re.search("wh|explain|interpret|summari|analy|is there|[么啥看释析结]", request, re.IGNORECASE):
        return False  # most requests need not wait for the long pattern to compile
    question = _ENGLISH_QUESTION if request[:1].isascii() else _CHINESE_QUESTION
    return bool(re.fullmatch(rf"(?:{question})[\s?？.。!！呢啊吗]*", request, re.IGNORECASE))


def explain(situation: Situation, question: str) -> Proposal:
    """Return a proposal with no command, whose reason answers the question about the last line."""
    entry, result = _last_run(situation)
    known = [results.describe(entry.command, entry.intent, result), _describe_tally(entry.command, result.output)]
    known.append(changed_files.describe_unlisted(changed_files.find([entry]).get(entry.id, {}), result))
    if results.failed(entry.command, result) and (fix := repairs.find(situation, entry.command, result)):
        known.append(
            tr("Likely cause: {reason}. `os fix that` offers: {command}", reason=fix.reason, command=fix.command)
        )
    elif entry.source == "typed":
        known.append(tr("Its output was not kept; `os` keeps that of what it runs."))
    facts: dict[str, Any] = {"question": question, "request": entry.request}
    facts |= results.for_model(situation, entry.command, result)
    meaning = consult.for_prose(situation, prompts.QUESTION, facts)
    words = "\n\n".join(filter(None, ["\n".join(filter(None, known)), meaning]))
    return Proposal("", tr("explain the last result"), words, "history")


def repair(situation: Situation) -> Proposal:
    """Return a command that may put the last line right, or raise UserError with why there is none."""
    entry, result = _last_run(situation)
    if entry.session != situation.session:  # it ran in another shell, and perhaps in another folder
        raise UserError(tr("no earlier command is known here"))
    if not results.failed(entry.command, result) or results.was_stopped(result):
        state = results.plain_summary(entry.command, result)
        raise UserError(tr("nothing to fix in `{command}`: {state}", command=entry.command, state=state))
    fix = propose_fix(situation, entry.request or entry.command, entry.command, result, is_asked_for=True)
    if fix is None or "\n" in fix.command:  # Ctrl-X can give one line only
        state = results.plain_summary(entry.command, result)
        raise UserError(tr("no fix is known for `{command}`: {state}", command=entry.command, state=state))
    return fix


def propose_fix(
    situation: Situation, request: str, command: str, result: RunResult, is_asked_for: bool = False
) -> Proposal | None:
    """Return one of the common repairs for a failed command, or the model's, or None.

    The model goes first only if it can be shown the errors. Without them it knows less than the disk does.
    """
    local = repairs.find(situation, command, result)
    if (local and not result.errors) or not _may_ask_model(situation, is_asked_for):
        return local
    fix = _fix_from_model(situation, request, command, result)
    if fix is None or fix.command in ("", command):
        return local
    fix.repairs = command
    return fix


def note_filled(situation: Situation, line: TypedLine) -> None:
    """Add the line that ran after Ctrl-X to the history, if it is the command that Ctrl-X gave or an edit of it."""
    entry = memory.last_run(situation)
    if not entry or entry.outcome != "inserted" or entry.session != situation.session:
        return
    if is_edit_of(line.command, entry.command):
        result = RunResult(line.exit_code)
        result.summary = results.plain_summary(line.command, result)
        memory.note_typed(situation, entry.id, line.command, result)


def is_edit_of(typed: str, given: str) -> bool:
    """Return whether the typed line is the given command, perhaps with additions or small changes."""
    if not given or typed.split()[:1] != given.split()[:1] or typed.startswith(" "):
        return False
    if typed.startswith(given):
        return True
    return rapidfuzz.fuzz.ratio(typed, given) >= _LEAST_LIKENESS


def _last_run(situation: Situation) -> tuple[HistoryEntry, RunResult]:
    """Return the last line, with what was kept of it if it came from a request.

    If the shell does not report its last line, this is the last command that `os` ran.
    """
    line = situation.state.last_line
    entry = memory.last_run(situation)
    if line is None:
        if entry is None or entry.result is None:
            raise UserError(tr("no earlier command is known here"))
        return entry, entry.result
    if line.command.startswith(" "):
        raise UserError(tr("the last line began with a space, so it is left alone"))
    if entry and entry.result and memory.is_entry_of(entry, line) and entry.result.exit_code == line.exit_code:
        entry.command = line.command  # as it was before masking
        return entry, entry.result
    typed = HistoryEntry(situation.session, situation.cwd, "", "", line.command, "typed", "", "typed")
    return typed, RunResult(line.exit_code)


def _may_ask_model(situation: Situation, is_asked_for: bool) -> bool:
    """Return whether the failure may be sent to the model. With summaries off, that takes the person's yes."""
    if not situation.model_writes_commands:
        return False
    if is_asked_for or situation.settings["ask.summary"]:
        return True
    return situation.screen.key(tr("Ask the model for a fix? [y/N]")) == "y"


def _fix_from_model(situation: Situation, request: str, command: str, result: RunResult) -> Proposal | None:
    situation.screen.require_terminal()
    facts = context.gather(situation, f"{request} {command}")
    facts["failed"] = results.for_model(situation, command, result)
    task = f'The command under "failed" did not work. Write a corrected one for: {request}'
    try:
        return consult.for_command(situation, prompts.for_command(task, situation.shell, facts))
    except ModelError as error:
        situation.screen.notice(str(error))
        return None


def _describe_tally(command: str, output: str) -> str:
    """Say what stands out in the output of `uniq -c`. Return the empty string for any other output."""
    rows = [re.fullmatch(r"\s*(\d+)\s+(\S.*)", line) for line in output.splitlines()]
    counts = {row[2]: int(row[1]) for row in rows if row}
    total = sum(counts.values())
    if "uniq -c" not in command or not all(rows) or len(counts) < 2 or total == 0:
        return ""
    top = max(counts, key=counts.__getitem__)
    if len(set(counts.values())) == 1:
        return tr("The {rows} rows that were kept are even, at {count} each.", rows=len(counts), count=counts[top])
    return tr(
        "The {rows} rows that were kept add up to {total}. The largest is {top}, with {count} ({share:.0%}).",
        rows=len(counts),
        total=total,
        top=top,
        count=counts[top],
        share=counts[top] / total,
    )
