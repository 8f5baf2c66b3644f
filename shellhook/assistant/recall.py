"""Answering "what does that result mean?" and "why did that fail?" from what was kept. Nothing runs again."""

import re
from typing import Any

from shellhook.assistant import last_line, repairs
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.running import results
from shellhook.assistant.situation import Situation
from shellhook.core.i18n import tr

_THAT = (
    r"(?:that|this|it|(?:that|this|these|those|the)(?: last| previous)? (?:results?|output|errors?|numbers?|command))"
)
_ENGLISH = (
    rf"what (?:does|did|do) {_THAT} (?:mean|say|show|indicate|suggest|imply|tell (?:me|us))(?: about the \w+)?"
    rf"|what {_THAT} means?|(?:explain|interpret|summari[sz]e) {_THAT}"
    rf"|why (?:did|does|has|is) {_THAT} (?:fail(?:ed|ing)?|not work|break)|why (?:didn'?t|doesn'?t) {_THAT} work"
    rf"|what (?:was|is) {_THAT}|what (?:just )?happened|what went wrong|what(?:'?s| is| was) wrong(?: with {_THAT})?"
    rf"|what (?:problems?|issues?) (?:does|did|do) {_THAT} (?:show|indicate|suggest|reveal|point to)"
    rf"|analy[sz]e {_THAT}|is there (?:a problem|anything wrong) (?:in|with) {_THAT}"
)
_CHINESE = (
    r"(?:刚才|刚刚|上面|上次|这个|那个|这些|这|那)+的?(?:那个)?(?:命令)?的?(?:结果|输出|报错|错误)?"
    r"(?:是什么意思|什么意思|啥意思|是啥意思|能?(?:说明|反映|代表|意味|看出)[了着]?(?:什么|啥)(?:问题)?"
    r"|有(?:什么|啥)问题|怎么回事|怎么看|为(?:什么|啥)(?:失败|报错|出错)了?)"
    r"|(?:解释|分析|总结)(?:一下|下)?(?:刚才|刚刚|上面|上次|这个|那个)*的?(?:结果|输出|报错|错误)"
    r"|(?:结果|输出|报错)(?:是什么意思|什么意思)|为(?:什么|啥)(?:刚才|刚刚)?会?(?:失败|报错|出错)了?"
)


def is_asked_for(request: str) -> bool:
    if not re.search("wh|explain|interpret|summari|analy|is there|[么啥看释析结]", request, re.IGNORECASE):
        return False  # spares compiling the pattern
    question = _ENGLISH if request[:1].isascii() else _CHINESE
    return bool(re.fullmatch(rf"(?:{question})[\s?？.。!！呢啊吗]*", request, re.IGNORECASE))


def answer(situation: Situation, question: str) -> Proposal:
    entry, result = last_line.find(situation)
    known = [results.describe(entry.command, entry.intent, result), _of_tally(entry.command, result.output)]
    from shellhook.assistant import changed_files  # noqa: PLC0415

    known.append(changed_files.unsaid(changed_files.of([entry]).get(entry.id, {}), result))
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


def _of_tally(command: str, output: str) -> str:
    """What stands out in the output of `uniq -c`."""
    rows = [re.fullmatch(r"\s*(\d+)\s+(\S.*)", line) for line in output.splitlines()]
    counts = {row[2]: int(row[1]) for row in rows if row}
    if "uniq -c" not in command or len(counts) < 2 or not all(rows) or not (total := sum(counts.values())):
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
