"""Find the stretch of time that a question about a log names. Weeks and months are the calendar's, from Monday."""

import re
from datetime import date, datetime, time, timedelta, timezone

from shellhook.assistant.intents.values import Age, Style

# The request's words, then the start and the end as shell words; either bound may be "". A list, since it is kept as
# JSON. An empty list is no window.
Window = list[str]

_ONE_DAY = timedelta(days=1)
_HALF_A_DAY = timedelta(hours=12)
_POSSIBLE_YEARS = range(1970, 9999)  # near the ends of the calendar, arithmetic on dates overflows
_DAYS_AGO = {"yesterday": 1, "昨天": 1, "前天": 2}
_QUOTED_MOMENT = "'%Y-%m-%d %H:%M'"

_CLOCK = r"(?:[上下]午|凌晨|早上|晚上)?\s*\d{1,2}(?::\d\d(?: ?[ap]m)?| ?[ap]m|\s*点(?:半|\d{1,2}分?)?)"
_DATE = r"\d{4}-\d\d-\d\d|\d{1,2}\s*月\s*\d{1,2}\s*[日号]|前天"
_DAY = rf"{_DATE}|today|yesterday|今天|昨天"
_WEEK_OR_MONTH = r"(?P<period>this (?:week|month)|[这本上]个?(?:周|星期|礼拜|月))"
_BETWEEN_TIMES = (
    rf"(?:between|from|从)?\s*(?P<start>{_CLOCK})\s*(?:and|to|until|-|~|到|至)\s*(?P<end>{_CLOCK})(?:之间)?"
)
_SINCE_A_TIME = rf"(?:since|after)\s+(?P<since>{_CLOCK})|(?P<after>{_CLOCK})\s*[以之][后来]"
_PART_OF_A_DAY = rf"(?P<day>{_DAY})?\s*(?:{_BETWEEN_TIMES}|{_SINCE_A_TIME})(?:\s+(?P<on>{_DAY}))?"
_ON_OR_SINCE_A_DATE = rf"(?P<open>since\s+)?(?P<date>{_DATE})(?P<onward>\s*[以之][后来])?"
_WINDOW = rf"(?<![a-z0-9_./:-])(?:{_WEEK_OR_MONTH}|{_PART_OF_A_DAY}|{_ON_OR_SINCE_A_DATE})(?:'s)?(?![a-z0-9_/:-]|\.\w)"
# Every window holds one of these. Most requests do not, and are spared compiling `_WINDOW`.
_CUE = r"this |[周期拜月点天]|\d:\d|[ap]m\b|\d-\d"


def extract(request: str) -> tuple[str, Window]:
    """Return the request with blanks in place of its window, and the window. "The last hour" is left to `from_age`."""
    found = re.search(_CUE, request, re.IGNORECASE) and re.search(_WINDOW, request, re.IGNORECASE)
    if not found:
        return request, []
    try:
        start, end = _bounds(found)
    except ValueError:  # there is no such date or time, so its words stay and are not understood
        return request, []
    rest = request[: found.start()] + " " * len(found[0]) + request[found.end() :]
    return rest, _window(found[0].strip(), start, end)


def from_age(words: str, age: Age, flavour: str) -> Window:
    if age.relation in ("within", "older"):
        moment = age.render(Style("stamp", flavour=flavour))
        return [words, "", moment] if age.relation == "older" else [words, moment, ""]
    start = _midnight(date.today()) - timedelta(minutes=age.minutes)
    return _window(words, start, start + _ONE_DAY if age.relation == "on" else None)


def in_zone(bound: str, zone: timezone) -> str:
    """Return a window's start or end as a clock in another zone shows it."""
    if bound.startswith("'"):
        return datetime.strptime(bound, _QUOTED_MOMENT).astimezone(zone).strftime(_QUOTED_MOMENT)
    posix_zone = timezone(-zone.utcoffset(None)).tzname(None)  # $TZ counts westwards
    return bound.replace("$(date", f"$(TZ={posix_zone} date")


def _window(words: str, start: datetime, end: datetime | None) -> Window:
    return [words, start.strftime(_QUOTED_MOMENT), end.strftime(_QUOTED_MOMENT) if end else ""]


def _bounds(found: re.Match[str]) -> tuple[datetime, datetime | None]:
    if found["period"]:
        return _bounds_of_period(found["period"])
    day = _midnight(_parse_day(found["day"] or found["on"] or found["date"] or "today"))
    if found["date"]:
        return day, None if found["open"] or found["onward"] else day + _ONE_DAY
    start = day + _parse_clock(found["start"] or found["since"] or found["after"])
    if not found["end"]:
        return start, None
    end = day + _parse_clock(found["end"])
    if end > start:
        return start, end
    if found["start"].strip().startswith(("下午", "晚上")) and end + _HALF_A_DAY > start:
        return start, end + _HALF_A_DAY  # in 下午2点到4点, "afternoon" goes for both times
    return start, end + _ONE_DAY  # "23:00 to 01:00"


def _bounds_of_period(words: str) -> tuple[datetime, datetime | None]:
    def start_of(day: date) -> datetime:
        is_month = words.lower().endswith(("month", "月"))
        return _midnight(day.replace(day=1) if is_month else day - timedelta(days=day.weekday()))

    start = start_of(date.today())
    if words.startswith("上"):  # the previous week or month
        return start_of(start.date() - _ONE_DAY), start
    return start, None


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def _parse_day(words: str) -> date:
    today = date.today()
    numbers = [int(number) for number in re.findall(r"\d+", words)]
    if not numbers:
        return today - timedelta(days=_DAYS_AGO.get(words.lower(), 0))
    if len(numbers) == 3:
        if numbers[0] not in _POSSIBLE_YEARS:
            raise ValueError(words)
        return date(*numbers)
    day = date(today.year, *numbers)
    return day if day <= today else day.replace(year=today.year - 1)


def _parse_clock(words: str) -> timedelta:
    """Return the time since midnight."""
    hour, *rest = (int(number) for number in re.findall(r"\d+", words))
    minute = rest[0] if rest else 0
    if "半" in words:
        minute = 30
    if hour > 24 or minute > 59:
        raise ValueError(words)
    if re.search("pm|下午|晚上", words, re.IGNORECASE):
        hour = hour % 12 + 12
    elif words.lower().endswith("am"):
        hour %= 12
    return timedelta(hours=hour, minutes=minute)
