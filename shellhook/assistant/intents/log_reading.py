"""Reads a request as a question about a web log. Each word adds a filter, a window, a grouping or a limit.

As in the table, one word that is not accounted for means no answer.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace

from shellhook.assistant.intents import log_windows, tokens
from shellhook.assistant.intents.log_files import is_web_log
from shellhook.assistant.intents.log_questions import FILTERS, PERIODS, LogQuestion
from shellhook.assistant.intents.path_slots import PathSlot
from shellhook.assistant.intents.sentence import GLUE, Sentence
from shellhook.assistant.intents.values import Age, Paths, Reference

_GROUPINGS = {"ip": "ip", "client": "ip", "who": "ip", "url": "url", "path": "url", "interface": "url"} | {
    "statuscode": "status",
    "status": "status",
    "method": "method",
    "daily": "day",
    "hourly": "hour",
    "minutely": "minute",
}
_ALLOWED = frozenset(
    {"show", "find", "search", "grep", "whether", "log", "line", "request", "response", "http", "nginx", "count"}
    | {"total", "each", "most", "common", "first", "sort", "reverse", "distribution", "group", "unique", "only"}
    | {"back", "contain", "address", "time", "file", "create", "created", "cause", "recent", "last"}
)
_SEARCHING = ("search", "grep", "contain")
_RANKING = ("most", "common", "first")
_POINTS_BACK = re.compile(r"those|these|them|they|their|刚才|刚刚|[这那][些堆批几]|它们|他们|其中|上面", re.IGNORECASE)
_CARRIES_ON = re.compile(r"(?:what|how) about|and\b|now\b|only\b|just\b|same\b|那|只|再|换|.*呢[?？]?$", re.IGNORECASE)
_DRILLS_DOWN = re.compile(r"\b(?:which|by|per|top)\b|哪些|按|最多", re.IGNORECASE)
_STATUS = re.compile(r"([1-5](?:xx|\d[\dx]))'?s?")
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}")
_LOG_NAME = re.compile(r"(?:[._/]|^)log(?:[.*-][^/]*)?$")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_USUAL_TOP = 10


def read(
    sentence: Sentence, flavour: str, earlier: Callable[[], LogQuestion | None], is_answered: bool
) -> LogQuestion | None:
    """Its `files` are empty if nothing says which log. `is_answered`: the table has a sure answer for these words."""
    rest, window = log_windows.take(sentence.request)
    if window:
        sentence = sentence._replace(request=rest, tokens=tokens.read(rest, sentence.vocabulary, sentence.cwd))
    reader = _Reader(sentence, LogQuestion(window=window), flavour)
    if not reader.accounts_for_all():
        return None
    question, is_plain = reader.question, reader.is_plainly_web()
    kinds = set(map(is_web_log, question.files))
    if False in kinds or not reader.asks_something():
        return None
    # In a file that is a web log, "errors" and "IPs" are fields, unless the person wants to search its text.
    is_about_fields = True in kinds and (question.groups or question.filters) and not sentence.says(*_SEARCHING)
    is_drilling = question.groups and not question.files and _DRILLS_DOWN.search(sentence.request)
    if is_answered and not (is_plain or is_about_fields or is_drilling):
        return None
    before = None if question.files and not reader.pointed_at else earlier()
    if not (is_plain or True in kinds or (before and reader.follows_up())):
        return None
    if reader.pointed_at and not (before and before.groups == [reader.pointed_at]):
        return None
    reader.settle_measure(before)
    question = _inheriting(reader, before) if before else question
    if not question.files:
        usual = sentence.vocabulary.places["access log"]
        question = question.about(next(filter(sentence.on_disk, usual), ""), sentence.cwd)
    if reader.slice and question.files:
        question.feed = f"{reader.slice} {question.paths(sentence.cwd)}"
    return question


def _inheriting(reader: _Reader, before: LogQuestion) -> LogQuestion:
    """The earlier file, and each earlier filter that this request does not replace."""
    question = replace(reader.question)
    if not question.files:
        question.files, question.is_glob = before.files, before.is_glob
        # "Those" are the lines that were on the screen. Without such a word, a look at the log only says which log.
        is_narrowed = before.filters or before.groups or before.measure != "lines"
        if reader.points_back or (is_narrowed and not question.window and not reader.stands_alone()):
            question.feed = before.feed
    if reader.stands_alone():
        return question
    question.window = question.window or before.window
    if not reader.pointed_at:
        question.filters, question.among = before.filters | question.filters, before.among
    elif before.printed:  # the filters that chose them have done their work
        question.filters = question.filters | {reader.pointed_at: before.printed}
    else:
        question.among = [reader.pointed_at, before.command(reader.sentence.cwd)]
    return question


class _Reader:
    def __init__(self, sentence: Sentence, question: LogQuestion, flavour: str) -> None:
        self.sentence, self.question, self.flavour = sentence, question, flavour
        self.points_back = bool(_POINTS_BACK.search(sentence.request))
        self.pointed_at = ""  # "ip" for "those IPs"
        self.slice = ""  # `tail -n 100` for "in the last 100 lines"
        self.names_status = False
        self._taken: set[int] = set()

    def accounts_for_all(self) -> bool:
        self._take_files()
        if not all(place in self._taken or self._take(place) for place in range(len(self.sentence.tokens))):
            return False
        question, says = self.question, self.sentence.says
        if not self.names_status and says("error", "failed", "server error", "client error"):
            question.filters["status"] = ["4xx"] * (not says("server error")) + ["5xx"] * (not says("client error"))
        if not set(question.groups) & set(PERIODS) and self._asks_when():
            question.groups.append("hour")
        question.groups.sort(key=lambda group: group not in PERIODS)
        question.filters = {name: question.filters[name] for name in FILTERS if name in question.filters}
        is_consistent = all(len({value[0] == "!" for value in values}) == 1 for values in question.filters.values())
        # "The first request" and "the last IP" are about order in time, which a tally would not answer.
        is_about_order = says("first", "last") and not (question.limit or self.slice)
        return is_consistent and not is_about_order and self._accounts_for_time() and self._is_one_question()

    def _accounts_for_time(self) -> bool:
        """As "how many times" or "over time". A response's time is not in the log's format."""
        sentence = self.sentence
        for place in sentence.places("time"):
            is_a_count = sentence.tokens[place].text.lower() in ("times", "次数")
            if sentence.concept(place - 1) == "response" and sentence.tokens[place].text != "次数":
                return False
            if not (is_a_count or self._asks_when()):
                return False
        return True

    def _is_one_question(self) -> bool:
        """An "and" may list the values of a filter or the groupings of one tally, or open a follow-up."""
        sentence = self.sentence
        for place in sentence.places("and", "or") - {0} - self._taken:
            left, right = self._value(place - 1), self._value(place + 1)
            lists_values = left and right and (left[0] == right[0] or sentence.concept(place) == "and")
            lists_groups = sentence.says("by", "each") and len(self.question.groups) > 1
            if not (lists_values or lists_groups):
                return False
        return True

    def is_plainly_web(self) -> bool:
        """Whether the words can only be about requests to a web server."""
        question, says = self.question, self.sentence.says
        has_log = bool(question.files) or says("log")
        if self.names_status:
            has_class = any("x" in value for value in question.filters["status"])
            return has_log or has_class or bool(question.groups) or says("count", "request", "error", "response")
        if says("request"):
            return has_log or bool(question.groups or question.window) or says("count")
        is_tallied = says(*_RANKING, "each", "by", "sort", "distribution") or "status" in question.filters
        is_web_field = not set(question.groups).isdisjoint(("ip", "url", "status"))
        return is_web_field and (has_log or "status" in question.filters) and (is_tallied or says("statuscode"))

    def asks_something(self) -> bool:
        question = self.question
        return bool(question.filters or question.groups or question.window or self.pointed_at) or self._counts()

    def follows_up(self) -> bool:
        is_tally = self.question.groups and self.sentence.says(*_RANKING, "by", "each", "count", "show")
        return bool(self._is_marked() or is_tally or set(self.question.groups) & set(PERIODS))

    def stands_alone(self) -> bool:
        """A question with its own filter and its own grouping, or about "all requests", starts afresh."""
        is_whole = bool(self.question.filters and self.question.groups) and not self._is_marked()
        return is_whole or (self.sentence.says("all") and self.sentence.says("request", "log") and not self.points_back)

    def _is_marked(self) -> bool:
        return self.points_back or bool(_CARRIES_ON.match(self.sentence.request.strip()))

    def settle_measure(self, before: LogQuestion | None) -> None:
        question, says = self.question, self.sentence.says
        if before and not (question.groups or says("count", "show", "find") or self.pointed_at):  # "what about 404?"
            question.groups, question.measure, question.by_count = before.groups, before.measure, before.by_count
            question.limit = question.limit or before.limit
        elif not question.groups:
            question.measure = "count" if self._counts() else "lines"
            if question.measure == "lines" and says("recent") and not question.window:
                question.limit = question.limit or 20
        elif self._counts_values():
            question.measure = "distinct-count"
        elif says("unique") and not says(*_RANKING, "each", "by", "count"):
            question.measure = "distinct"
        else:
            question.measure = "tally"
            sorts_by_count = any(self.sentence.concept(place + 1) == "count" for place in self.sentence.places("by"))
            question.by_count = question.groups[0] not in PERIODS or says(*_RANKING) or sorts_by_count
            question.limit = question.limit or _USUAL_TOP * says(*_RANKING)

    def _counts(self) -> bool:
        return self.sentence.says("count", "total") or "次数" in self.sentence.request

    def _counts_values(self) -> bool:
        """Tells what is counted: "how many IPs" counts addresses, and "how many requests by IP" does not."""
        sentence = self.sentence
        if len(self.question.groups) > 1 or sentence.says(*_RANKING, "each", "by", "sort", "distribution"):
            return False
        counted = [place + 1 for place in sentence.places("count") if sentence.tokens[place].text != "统计"]
        return (sentence.says("unique") and self._counts()) or any(
            _GROUPINGS.get(sentence.concept(place)) in ("ip", "url") for place in counted
        )

    def _asks_when(self) -> bool:
        sentence = self.sentence
        is_spread = sentence.says("distribution") or re.search(r"over time|by time|按时间", sentence.request)
        return sentence.says("when") or bool(sentence.says("time") and is_spread and "次数" not in sentence.request)

    def _take_files(self) -> None:
        sentence = self.sentence
        for fill in sorted(PathSlot("file", many=True)(sentence), key=lambda fill: -len(fill.span)):
            if isinstance(fill.value, Paths) and all(
                sentence.on_disk(path) == "file" or _LOG_NAME.search(path) for path in fill.value.paths
            ):
                self.question.files = [os.path.join(sentence.cwd, os.path.expanduser(p)) for p in fill.value.paths]
                self.question.is_glob = fill.value.is_glob
                self._taken.update(fill.span)
                return
            if isinstance(fill.value, Reference) and fill.value.phrase.lower() in ("it", "它"):
                self.points_back = True

    def _take(self, place: int) -> bool:
        sentence, question = self.sentence, self.question
        token, concept = sentence.tokens[place], sentence.concept(place)
        if isinstance(token.quantity, Age):
            if question.window or token.quantity.relation == "unclear":
                return False
            question.window = log_windows.of_age(token.text, token.quantity, self.flavour)
            return True
        if isinstance(token.quantity, int) and self._take_amount(place, token.quantity):
            return True
        if found := self._value(place):
            name, value = found
            is_excluded = token.text.lower().startswith("non-") or any(
                sentence.concept(place - back) in ("not", "except") for back in (1, 2)
            )
            is_listed = (
                sentence.concept(place - 1) in ("and", "or", "comma")
                and question.filters.get(name, [""])[-1][:1] == "!"
            )
            question.filters.setdefault(name, []).append("!" * (is_excluded or is_listed) + value)
            self.names_status |= name == "status"
            return True
        if concept in ("not", "except"):
            return any(self._value(place + ahead) for ahead in (1, 2))
        if group := _GROUPINGS.get(concept) or {"hour": "hour", "day": "day", "date": "day", "日期": "day"}.get(
            token.text.lower().removesuffix("s")
        ):
            return self._take_group(place, group)
        if concept == "where" and sentence.says("from"):  # "where did they come from"
            return self._take_group(place, "ip")
        if token.key in ("nginx", "apache", "send"):
            return True
        if concept == "file" and token.is_plural:  # "files accessed today" are not requests
            return sentence.concept(place - 1) == "log"
        if concept == "my":
            return place + 1 in self._taken or sentence.concept(place + 1) == "log"
        return (
            concept in GLUE
            or concept in _ALLOWED
            or concept in ("error", "failed", "server error", "client error", "when")
        )

    def _take_amount(self, place: int, number: int) -> bool:
        sentence = self.sentence
        before, after = sentence.concept(place - 1), sentence.concept(place + 1)
        if before in ("last", "first") and after == "line":
            self.slice = f"{'tail' if before == 'last' else 'head'} -n {number}"
            return True
        is_limit = before in (*_RANKING, "last", "recent") or (before == "of" and sentence.concept(place - 2) == "most")
        is_status = _STATUS.fullmatch(str(number)) and after not in ("ip", "url", "line") and number % 50 != 0
        if (is_limit and not (is_status and before != "first")) or not _STATUS.fullmatch(str(number)):
            is_ranked = sentence.says(*_RANKING) and any(token.concept in _GROUPINGS for token in sentence.tokens)
            is_latest = before in ("last", "recent") and not any(t.concept in _GROUPINGS for t in sentence.tokens)
            if self.question.limit or not number or not (is_ranked or is_latest or before == "most"):
                return False
            self.question.limit = number
            return True
        return False

    def _value(self, place: int) -> tuple[str, str] | None:
        """The filter that this token is a value of."""
        if not 0 <= place < len(self.sentence.tokens) or place in self._taken:
            return None
        text = self.sentence.tokens[place].text
        if found := _STATUS.fullmatch(text.lower().removeprefix("non-")):
            return None if self.sentence.concept(place - 1) == "line" else ("status", found[1])
        if _ADDRESS.fullmatch(text):
            return "ip", text
        if text in _METHODS:
            return "method", text
        is_url = re.fullmatch(r"/[\w./%~-]*", text) and not self.sentence.on_disk(text)
        return ("url", text.rstrip("/")) if is_url else None

    def _take_group(self, place: int, group: str) -> bool:
        sentence = self.sentence
        neighbours = (place - 1, place + 1, *([place + 2] * (sentence.concept(place + 1) in ("be", "to"))))
        is_grouping = sentence.concept(place - 1) in ("by", "each")
        if not is_grouping and any((self._value(near) or ("",))[0] == group for near in neighbours):
            return True  # in "status 502" the noun only introduces the value
        if group in ("ip", "url") and place and _POINTS_BACK.search(sentence.tokens[place - 1].text):
            self.pointed_at = group
        elif group not in self.question.groups:
            self.question.groups.append(group)
        return True
