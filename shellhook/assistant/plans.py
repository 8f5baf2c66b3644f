"""Cutting a request that names several steps into those steps."""

import re

from shellhook.assistant.proposal import MOST_STEPS
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr

_QUOTED = r"""(?<!\w)'[^']*'|"[^"]*"|“[^”]*”|`[^`]*`"""
_ENGLISH = r"(?:[,;.]\s*(?:and\s+)?(?:then|after that|afterwards|finally)|\s(?:and\s+)?then|\sand\s+finally),?\s+"
_CHINESE = r"[，,；;。]?\s*(?:然后再?|接着|随后)|[，,；;。]\s*(?:再|最后(?![\s\d一二三四五六七八九十几两])|之后)"
_BOUNDARY = re.compile(rf"{_QUOTED}|(?P<boundary>{_ENGLISH}|{_CHINESE})", re.IGNORECASE)
_FIRST = re.compile(
    r"^(?:first,\s*|first\s+(?=find|show|list|get|count|check|make|create)|首先[，,]?|先)", re.IGNORECASE
)
_CONDITION = re.compile(r"\b(?:if|when|unless)\b|如果|若|假如", re.IGNORECASE)
# "Sort by size, then by name" is one step, and "bigger then 5 MB" a slip for "than".
_CONTINUES = re.compile(r"(?:by|to|in|for)\b|\d|按", re.IGNORECASE)
_COMPARATIVE = re.compile(r"\b(?:more|less|older|newer|bigger|larger|smaller|greater|word|since)$", re.IGNORECASE)


def steps(request: str) -> list[str]:
    found, start = [], 0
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
