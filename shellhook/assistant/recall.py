"""Answering "what does that result mean?" from the history. Nothing runs again."""

import re
from typing import Any

from shellhook.assistant import memory
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.running import results
from shellhook.assistant.situation import Situation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_THAT = (
    r"(?:that|this|it|(?:that|this|these|those|the)(?: last| previous)? (?:results?|output|errors?|numbers?|command))"
)
_ENGLISH = (
    rf"what (?:does|did|do) {_THAT} (?:mean|say|show)|what {_THAT} means?|(?:explain|interpret|summari[sz]e) {_THAT}"
    rf"|why did {_THAT} fail|what (?:was|is) {_THAT}|what (?:just )?happened|what went wrong"
)
_CHINESE = (
    r"(?:刚才|刚刚|上面|上次|这个|那个|这些|这|那)+的?(?:那个)?(?:命令)?的?(?:结果|输出|报错|错误)?"
    r"(?:是什么意思|什么意思|啥意思|是啥意思|说明了?什么|代表什么|怎么回事|为什么(?:失败|报错|出错)了?)"
    r"|(?:解释|分析|总结)(?:一下|下)?(?:刚才|刚刚|上面|上次|这个|那个)*的?(?:结果|输出|报错|错误)"
    r"|(?:结果|输出|报错)(?:是什么意思|什么意思)|为什么(?:失败|报错|出错)了?"
)


def is_asked_for(request: str) -> bool:
    question = _ENGLISH if request[:1].isascii() else _CHINESE
    return bool(re.fullmatch(rf"(?:{question})[\s?？.。!！呢啊]*", request, re.IGNORECASE))


def answer(situation: Situation, question: str) -> Proposal:
    entry = memory.last_run(situation)
    if entry is None:
        raise UserError(tr("no result is in the history; `os` keeps the result of what it runs"))
    if entry.result is None:
        raise UserError(
            tr("no result was kept for `{command}`; `os` keeps the result of what it runs", command=entry.command)
        )
    facts: dict[str, Any] = {"question": question, "request": entry.request}
    facts |= results.for_model(situation, entry.command, entry.result)
    known = results.describe(entry.command, entry.intent, entry.result)
    words = "\n\n".join(filter(None, [known, consult.for_prose(situation, prompts.QUESTION, facts)]))
    return Proposal("", tr("explain the last result"), words, "history")
