"""Numbers, sizes and ages, in digits, English words and Chinese numerals."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shellhook.assistant.intents.values import MINUTES_A_DAY, Age, Size

_ENGLISH = {
    word: number
    for words, first, step in (
        ("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen", 1, 1),
        ("twenty thirty forty fifty sixty seventy eighty ninety hundred", 20, 10),
    )
    for word, number in zip(words.split(), range(first, 101, step), strict=False)
}
_ORDINALS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "tenth": 10}
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10000}
_NUMERAL = "[零一二两三四五六七八九十百千万]{1,9}"
_WORD = rf"(?:{'|'.join(_ENGLISH)})(?:[ -](?:{'|'.join(list(_ENGLISH)[:9])}|hundred))?\b"
_AMOUNT = rf"\d{{1,9}}(?:\.\d+)?|{_NUMERAL}|{_WORD}|半|half(?: an?)?\b|(?:a )?couple(?: of)?\b|an?\b"
# A quantity is not part of a longer word or name. Chinese needs no space for that: nginx最近1小时.
_START = r"(?:(?=[^ -~])|(?<![a-z0-9_./-]))"
_END = r"(?:(?<=[^ -~])|(?![a-z0-9_/-]|\.\w))"
_MINUTES = {
    "minutes?|mins?|分钟": 1,
    "hours?|hrs?|h|小时|钟头": 60,
    "days?|d|天": MINUTES_A_DAY,
    "weeks?|wks?|周|星期|礼拜": 7 * MINUTES_A_DAY,
    "months?|月": 30 * MINUTES_A_DAY,
    "years?|yrs?|年": 365 * MINUTES_A_DAY,
}
_TOUCHED = "modified|changed|touched|updated|edited"

_SIZE_UNIT = "[kmgt](?:i?b)?|(?:kilo|mega|giga|tera)?bytes?|megs?|gigs?|兆|字节"
_SIZE = (
    rf"{_START}(?:(?:(?P<more>(?:bigger|larger|greater|more|heavier) th[ae]n|over|above|exceed(?:s|ing)?|at least"
    rf"|>=?|大于|超过|超出|高于)"
    r"|(?P<less>(?:smaller|less) th[ae]n|under|below|at most|<=?|小于|不到|不足|不超过|低于))\s*)?"
    rf"(?:比\s*)?(?P<amount>{_AMOUNT})\s*个?(?P<unit>{_SIZE_UNIT}){_END}"
    r"(?:\s*(?:(?P<up>\+|or (?:more|bigger|larger)|and up|以上|还?大(?!小))"
    r"|(?P<down>or (?:less|smaller)|以下|以内|还?小)))?"
)
_AGE = (
    rf"{_START}(?:(?:(?P<stale>(?:not|(?:have|has)(?:n['’]?t| not)) (?:been )?(?:{_TOUCHED})|untouched|unchanged)"
    r" (?:in|for|within)(?: over| more than)?(?: the)?(?: last| past)?"
    r"|(?P<older>older th[ae]n|more than|over|at least|超过|早于|大于)"
    r"|(?P<within>(?:(?:in|within|over|during|from|for) )?(?:the )?(?:last|past)|within|newer than|less than|since|this"
    r"|最近|过去|近|这|本))\s*)?"
    rf"(?P<amount>{_AMOUNT})?\s*个?(?P<unit>{'|'.join(_MINUTES)}){_END}"
    r"(?:\s*(?P<tail>ago\b|old\b|[以之]?前|[以之]?内|以来|以上))?(?P<idle>\s*都?(?:没有?|未)被?(?:修改|更新|改动|动|改)过?)?"
)
_DAY = (
    rf"{_START}(?:(?P<since>since yesterday|昨天以来|从昨天(?:开始|到现在)?)|(?P<on>yesterday|昨天)"
    rf"|(?:since )?(?:today|this morning|midnight)|今天|今日)(?:['’]?s)?{_END}"
)
_COUNT = rf"{_START}(?:(?P<plain>(?!one\b){_WORD}|{'|'.join(_ORDINALS)})|(?P<nth>\d{{1,9}})(?:st|nd|rd|th)){_END}"
_CHINESE_COUNT = rf"(?:(?<=[第前])|(?!一[^十百千万])){_NUMERAL}(?:(?=\s*[个行条次列份层位名到至])|(?<!一)$|(?<=前.))"


def find(request: str) -> Iterator[tuple[int, int, Size | Age | int]]:
    """Every quantity with its place in the request. Of two that overlap, the one yielded first is meant."""
    for found in _matches(_SIZE, request, rf"(?<![a-z])(?:{_SIZE_UNIT})"):
        sign = "+" if found["more"] or found["up"] else "-" if found["less"] or found["down"] else ""
        scale = 1024 ** ("kmgt".find(found["unit"].lower().replace("兆", "m")[0]) + 1)
        if found["amount"][-1].isdigit() or len(found["unit"]) > 2 or not found["amount"].isascii():
            yield *found.span(), Size(sign, round(number(found["amount"]) * scale))
    for found in _matches(_AGE, request, "|".join(_MINUTES)):
        if age := _age(found):
            yield *found.span(), age
    for found in _matches(_DAY, request, "day|morning|midnight|昨天|今天|今日"):
        yield *found.span(), Age("on" if found["on"] else "since", MINUTES_A_DAY * bool(found["on"] or found["since"]))
    for found in _matches(_COUNT, request, "|".join([*_ENGLISH, *_ORDINALS, r"\d[snrt]"])):
        yield *found.span(), int(number(found["plain"] or found["nth"]))
    for found in _matches(_CHINESE_COUNT, request, _NUMERAL):
        yield *found.span(), int(number(found[0]))


def _matches(pattern: str, request: str, cue: str) -> Iterator[re.Match[str]]:
    """Every match holds `cue`, which most requests lack, and which is far quicker to compile than the pattern."""
    if re.search(cue, request, re.IGNORECASE):
        yield from re.finditer(pattern, request, re.IGNORECASE)


def _age(found: re.Match[str]) -> Age | None:
    amount, unit, tail = found["amount"], found["unit"], (found["tail"] or "").lower()
    if unit.isascii() and len(unit) == 1 and not (amount and amount[-1].isdigit()):
        return None
    if not amount and not (found["within"] or found["stale"]):
        return None
    scale = next(minutes for units, minutes in _MINUTES.items() if re.fullmatch(units, unit, re.IGNORECASE))
    minutes = max(1, round(number(amount or "1") * scale))
    if found["stale"] or found["idle"] or found["older"]:
        return Age("older", minutes)
    if found["within"] or tail.endswith(("内", "以来")):
        return Age("within", minutes)
    # "3 days ago" and a bare "3 days" could be either side of that moment, so no slot takes them.
    return Age("older" if tail.endswith(("前", "以上", "old")) else "unclear", minutes)


def number(text: str) -> float:
    text = text.lower()
    if text[0].isdecimal():
        return float(text)
    if text.startswith(("半", "half")):
        return 0.5
    if not text.isascii():
        return _chinese(text)
    total = 0
    for word in re.split("[ -]", text):
        value = (_ENGLISH | _ORDINALS | {"couple": 2}).get(word, 0)
        total = total * value if value == 100 and total else total + value
    return total or 1


def _chinese(numeral: str) -> int:
    total = digit = 0
    for char in numeral:
        if char in _DIGITS:
            digit = digit * 10 + _DIGITS[char]
        else:
            total = (total + digit or 1) * 10000 if char == "万" else total + (digit or 1) * _POWERS[char]
            digit = 0
    # 一百五 is short for 一百五十.
    return total + digit * (_POWERS[numeral[-2]] // 10 if len(numeral) > 1 and numeral[-2] in _POWERS else 1)
