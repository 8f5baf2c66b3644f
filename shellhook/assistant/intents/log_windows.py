"""The stretch of time that a question about a log names. Weeks and months are the calendar's; weeks start on Monday."""

import re
from datetime import date, datetime, time, timedelta, timezone

from shellhook.assistant.intents.values import Age, Style

Window = list[str]  # its words, then its start and its end as shell words; either may be empty

_STAMP = "'%Y-%m-%d %H:%M'"
_CLOCK = r"(?:[上下]午|凌晨|早上|晚上)?\s*\d{1,2}(?::\d\d(?: ?[ap]m)?| ?[ap]m|\s*点(?:半|\d{1,2}分?)?)"
_DAY = r"\d{4}-\d\d-\d\d|\d{1,2}\s*月\s*\d{1,2}\s*[日号]|today|yesterday|今天|昨天|前天"
_WINDOW = (
    r"(?<![a-z0-9_./:-])(?:(?P<period>this (?:week|month)|[这本上]个?(?:周|星期|礼拜|月))"
    rf"|(?P<day>{_DAY})?\s*(?:(?:between|from|从)?\s*(?P<start>{_CLOCK})\s*(?:and|to|until|-|~|到|至)\s*(?P<end>{_CLOCK})"
    rf"(?:之间)?|(?:since|after)\s+(?P<since>{_CLOCK})|(?P<after>{_CLOCK})\s*[以之][后来])(?:\s+(?P<on>{_DAY}))?"
    r"|(?P<open>since\s+)?(?P<date>\d{4}-\d\d-\d\d|\d{1,2}\s*月\s*\d{1,2}\s*[日号]|前天)(?P<onward>\s*[以之][后来])?)"
    r"(?:'s)?(?![a-z0-9_/:-]|\.\w)"
)
_CUE = r"this |[周期拜月点天]|\d:\d|[ap]m\b|\d-\d"


def take(request: str) -> tuple[str, Window]:
    """The request with blanks in place of the window. Ages such as "the last hour" are left to `of_age`."""
    found = re.search(_CUE, request, re.IGNORECASE) and re.search(_WINDOW, request, re.IGNORECASE)
    if not found:
        return request, []
    try:
        bounds = _bounds(found)
    except ValueError:  # no such date or time: its words stay, and are not understood
        return request, []
    rest = request[: found.start()] + " " * len(found[0]) + request[found.end() :]
    return rest, [found[0].strip(), *(bound.strftime(_STAMP) if bound else "" for bound in bounds)]


def of_age(words: str, age: Age, flavour: str) -> Window:
    if age.relation in ("within", "older"):
        moment = age.render(Style("stamp", False, flavour, ""))
        return [words, "", moment] if age.relation == "older" else [words, moment, ""]
    start = datetime.combine(date.today(), time()) - timedelta(minutes=age.minutes)
    return [words, start.strftime(_STAMP), (start + timedelta(1)).strftime(_STAMP) if age.relation == "on" else ""]


def in_zone(bound: str, zone: timezone) -> str:
    """A window's start or end, as a clock in that zone shows it."""
    if bound.startswith("'"):
        return datetime.strptime(bound, _STAMP).astimezone(zone).strftime(_STAMP)
    # $TZ counts westwards.
    return bound.replace("$(date", f"$(TZ={timezone(-zone.utcoffset(None)).tzname(None)} date")


def _bounds(found: re.Match[str]) -> tuple[datetime, datetime | None]:
    if period := found["period"]:
        is_month = period.lower().endswith(("month", "月"))
        start = _start_of(date.today(), is_month)
        return (_start_of(start.date() - timedelta(1), is_month), start) if period[0] == "上" else (start, None)
    day = datetime.combine(_day(found["day"] or found["on"] or found["date"] or "today"), time())
    if found["date"]:
        return day, None if found["open"] or found["onward"] else day + timedelta(1)
    start = day + _clock(found["start"] or found["since"] or found["after"])
    if not found["end"]:
        return start, None
    end = day + _clock(found["end"])
    # In 下午2点到4点 the afternoon goes for both, and "23:00 to 01:00" ends on the next day.
    if end <= start and re.match("下午|晚上", found["start"].strip()) and end + timedelta(hours=12) > start:
        return start, end + timedelta(hours=12)
    return start, end if end > start else end + timedelta(1)


def _start_of(day: date, is_month: bool) -> datetime:
    return datetime.combine(day.replace(day=1) if is_month else day - timedelta(day.weekday()), time())


def _day(words: str) -> date:
    today, numbers = date.today(), [int(number) for number in re.findall(r"\d+", words)]
    if not numbers:
        return today - timedelta({"yesterday": 1, "昨天": 1, "前天": 2}.get(words.lower(), 0))
    if len(numbers) == 3:
        return date(*numbers)
    day = date(today.year, *numbers)
    return day if day <= today else day.replace(year=today.year - 1)


def _clock(words: str) -> timedelta:
    hour, minute, *_ = *map(int, re.findall(r"\d+", words)), 30 * ("半" in words)
    if hour > 24 or minute > 59:
        raise ValueError(words)
    if re.search("pm|下午|晚上", words, re.IGNORECASE):
        hour = hour % 12 + 12
    elif words.lower().endswith("am"):
        hour %= 12
    return timedelta(hours=hour, minutes=minute)
