"""Find the numbers, sizes and ages in a request, whether in digits, English words or Chinese numerals."""

import re
from collections.abc import Iterator

from shellhook.assistant.intents.values import MINUTES_A_DAY, Age, Size

_ONES = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
_ENGLISH = _ONES | {
    "ten": 10, "eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16,
    "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90,
    "hundred": 100,
}  # fmt: skip
_ORDINALS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "tenth": 10}
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10000}
_BYTES = {"k": 1 << 10, "m": 1 << 20, "兆": 1 << 20, "g": 1 << 30, "t": 1 << 40}  # by the first letter of the unit

_NUMERAL = "[零一二两三四五六七八九十百千万]{1,9}"
_WORD = rf"(?:{'|'.join(_ENGLISH)})(?:[ -](?:{'|'.join(_ONES)}|hundred))?\b"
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


def find_quantities(request: str) -> Iterator[tuple[int, int, Size | Age | int]]:
    """Yield the start, end and value of every quantity. Of two that overlap, the first is meant."""
    for found in _find_all(_SIZE, request, cue=rf"(?<![a-z])(?:{_SIZE_UNIT})"):
        if size := _size(found):
            yield *found.span(), size
    for found in _find_all(_AGE, request, cue="|".join(_MINUTES)):
        if age := _age(found):
            yield *found.span(), age
    for found in _find_all(_DAY, request, cue="day|morning|midnight|昨天|今天|今日"):
        is_yesterday = found["on"] or found["since"]
        yield *found.span(), Age("on" if found["on"] else "since", MINUTES_A_DAY if is_yesterday else 0)
    for found in _find_all(_COUNT, request, cue="|".join([*_ENGLISH, *_ORDINALS, r"\d[snrt]"])):
        yield *found.span(), int(_number(found["plain"] or found["nth"]))
    for found in _find_all(_CHINESE_COUNT, request, cue=_NUMERAL):
        yield *found.span(), int(_number(found[0]))


def _find_all(pattern: str, request: str, cue: str) -> Iterator[re.Match[str]]:
    """Search only if the request has `cue`, a small part of every match. The whole pattern is slow to compile."""
    if re.search(cue, request, re.IGNORECASE):
        yield from re.finditer(pattern, request, re.IGNORECASE)


def _size(found: re.Match[str]) -> Size | None:
    amount, unit = found["amount"], found["unit"].lower()
    if amount.isascii() and not amount[-1].isdigit() and len(unit) <= 2:
        return None  # "am" is not "a" megabyte
    sign = ""
    if found["more"] or found["up"]:
        sign = "+"
    elif found["less"] or found["down"]:
        sign = "-"
    return Size(sign, round(_number(amount) * _BYTES.get(unit[0], 1)))


def _age(found: re.Match[str]) -> Age | None:
    amount, unit = found["amount"], found["unit"]
    if unit.isascii() and len(unit) == 1 and not (amount and amount[-1].isdigit()):
        return None  # "ad" is not "a" day
    if not amount and not (found["within"] or found["stale"]):
        return None
    scale = next(minutes for units, minutes in _MINUTES.items() if re.fullmatch(units, unit, re.IGNORECASE))
    minutes = max(1, round(_number(amount or "1") * scale))
    tail = (found["tail"] or "").lower()
    if found["stale"] or found["idle"] or found["older"]:
        return Age("older", minutes)
    if found["within"] or tail.endswith(("内", "以来")):
        return Age("within", minutes)
    # "3 days ago" and a bare "3 days" could mean either side of that moment, so no slot takes them.
    return Age("older" if tail.endswith(("前", "以上", "old")) else "unclear", minutes)


def _number(text: str) -> float:
    text = text.lower()
    if text[0].isdecimal():
        return float(text)
    if text.startswith(("半", "half")):
        return 0.5
    return _english_number(text) if text.isascii() else _chinese_number(text)


def _english_number(text: str) -> int:
    values = _ENGLISH | _ORDINALS | {"couple": 2}
    total = 0
    for word in re.split("[ -]", text):
        if word == "hundred" and total:
            total *= 100
        else:
            total += values.get(word, 0)
    return total or 1  # "a" and "an"


def _chinese_number(numeral: str) -> int:
    total = digits = 0
    for char in numeral:
        if char in _DIGITS:
            digits = digits * 10 + _DIGITS[char]
            continue
        if char == "万":  # it multiplies all that came before it
            total = (total + digits or 1) * _POWERS[char]
        else:
            total += (digits or 1) * _POWERS[char]
        digits = 0
    if len(numeral) > 1 and numeral[-2] in _POWERS:  # 一百五 is short for 一百五十
        digits *= _POWERS[numeral[-2]] // 10
    return total + digits
