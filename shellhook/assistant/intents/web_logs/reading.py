"""Read a request as a question about a web log. Each word adds a filter, a window, a grouping or a limit.

As in the table, one word that is not accounted for means that there is no answer.
"""

import os
import re
from collections.abc import Callable
from dataclasses import replace

from shellhook.assistant.intents.sentence import SMALL_WORDS, Sentence
from shellhook.assistant.intents.slots.paths import PathSlot
from shellhook.assistant.intents.values import Age, Paths, Reference
from shellhook.assistant.intents.web_logs import windows
from shellhook.assistant.intents.web_logs.questions import FILTERS, PERIODS, LogQuestion, Measure, is_web_log

_GROUP_OF_CONCEPT = {
    "ip": "ip", "client": "ip", "who": "ip",
    "url": "url", "path": "url", "interface": "url",
    "statuscode": "status", "status": "status", "method": "method",
    "daily": "day", "hourly": "hour", "minutely": "minute",
}  # fmt: skip
_GROUP_OF_WORD = {"hour": "hour", "day": "day", "date": "day", "日期": "day"}
_ERRORS = ("error", "failed", "server error", "client error")
_RANKING = ("most", "common", "first")
_TALLYING = (*_RANKING, "each", "by", "sort", "distribution")
# These need no handling one by one: they say nothing, or the question as a whole is checked for them.
_ALLOWED = SMALL_WORDS | {
    *_ERRORS, *_TALLYING, "show", "find", "search", "grep", "whether", "log", "line", "request", "response", "http",
    "nginx", "count", "total", "reverse", "group", "unique", "only", "back", "contain", "address", "time", "when",
    "file", "create", "created", "cause", "recent", "last",
}  # fmt: skip
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_DEFAULT_TOP = 10
_DEFAULT_RECENT = 20

_POINTS_BACK = r"(?i)those|these|them|they|their|刚才|刚刚|[这那][些堆批几]|它们|他们|其中|上面"
_CARRIES_ON = r"(?i)(?:what|how) about|and\b|now\b|only\b|just\b|same\b|那|只|再|换|.*呢[?？]?$"
_DRILLS_DOWN = r"(?i)\b(?:which|by|per|top)\b|哪些|按|最多"
_STATUS = r"([1-5](?:xx|\d[\dx]))'?s?"
_ADDRESS = r"\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}"
_LOG_NAME = r"(?:[._/]|^)log(?:[.*-][^/]*)?$"


def read_log_question(
    sentence: Sentence, flavour: str, earlier: Callable[[], LogQuestion | None], table_is_sure: bool
) -> LogQuestion | None:
    """Return the question that the sentence asks, if any. Its `files` are empty if nothing says which log.

    `earlier` returns the conversation's last question. `table_is_sure` says that the table has its own answer.
    """
    rest, window = windows.extract(sentence.request)
    if window:
        sentence = Sentence.read(rest, sentence.vocabulary, sentence.cwd)
    reader = _Reader(sentence, LogQuestion(window=window), flavour)
    if not reader.read_all_words() or not reader.asks_something():
        return None

    formats = {is_web_log(path) for path in reader.question.files}
    if False in formats:
        return None
    names_a_web_log = True in formats
    if table_is_sure and not reader.outranks_the_table(names_a_web_log):
        return None
    previous = earlier() if reader.pointed_at or not reader.question.files else None
    if not (reader.is_plainly_about_the_web() or names_a_web_log or (previous and reader.is_a_follow_up())):
        return None
    if reader.pointed_at and not (previous and previous.groups == [reader.pointed_at]):
        return None  # "those IPs", when the last question listed none

    reader.choose_measure(previous)
    question = reader.inherit_from(previous) if previous else reader.question
    if not question.files:
        usual_paths = sentence.vocabulary.places["access log"]
        question = question.with_file(next(filter(sentence.on_disk, usual_paths), ""), sentence.cwd)
    if reader.head_or_tail and question.files:
        question.feed = f"{reader.head_or_tail} {question.paths(sentence.cwd)}"
    return question


class _Reader:
    """Builds a question from a sentence, one token at a time."""

    def __init__(self, sentence: Sentence, question: LogQuestion, flavour: str) -> None:
        self.sentence = sentence
        self.question = question
        self.flavour = flavour
        self.points_back = bool(re.search(_POINTS_BACK, sentence.request))
        self.pointed_at = ""  # "ip" for "those IPs"
        self.head_or_tail = ""  # `tail -n 100` for "in the last 100 lines"
        self.names_a_status = False
        self._file_positions: set[int] = set()

    # Reading the words.

    def read_all_words(self) -> bool:
        """Fill in the question, and return whether every word is accounted for."""
        question, says = self.question, self.sentence.says
        self._read_files()
        for index in range(len(self.sentence.tokens)):
            if index not in self._file_positions and not self._read_token(index):
                return False
        if not self.names_a_status and says(*_ERRORS):
            classes = {"4xx": not says("server error"), "5xx": not says("client error")}
            question.filters["status"] = [status for status, is_meant in classes.items() if is_meant]
        if PERIODS.isdisjoint(question.groups) and self._asks_when():
            question.groups.append("hour")
        question.groups.sort(key=lambda group: group not in PERIODS)
        question.filters = {name: question.filters[name] for name in FILTERS if name in question.filters}

        for values in question.filters.values():
            if len({value.startswith("!") for value in values}) != 1:
                return False  # one filter cannot both include and exclude
        if says("first", "last") and not (question.limit or self.head_or_tail):
            return False  # "the first request" and "the last IP" are about order in time, which a tally does not show
        return self._accounts_for_time() and self._is_one_question()

    def _read_files(self) -> None:
        sentence = self.sentence
        for fill in sorted(PathSlot("file", many=True)(sentence), key=lambda fill: -len(fill.span)):
            value = fill.value
            if isinstance(value, Reference) and value.phrase.lower() in ("it", "它"):
                self.points_back = True
            elif isinstance(value, Paths) and all(map(self._could_be_a_log, value.paths)):
                self.question.files = [os.path.join(sentence.cwd, os.path.expanduser(path)) for path in value.paths]
                self.question.is_glob = value.is_glob
                self._file_positions.update(fill.span)
                return

    def _could_be_a_log(self, path: str) -> bool:
        return self.sentence.on_disk(path) == "file" or bool(re.search(_LOG_NAME, path))

    def _read_token(self, index: int) -> bool:
        """Add what one token says to the question, and return whether the token is accounted for."""
        token = self.sentence.tokens[index]
        if isinstance(token.quantity, Age):
            if self.question.window or token.quantity.relation == "unclear":
                return False
            self.question.window = windows.from_age(token.text, token.quantity, self.flavour)
            return True
        if isinstance(token.quantity, int) and self._read_amount(index, token.quantity):
            return True
        if found := self._filter_at(index):
            self._add_filter(index, *found)
            return True
        if token.concept in ("not", "except"):
            return bool(self._filter_at(index + 1) or self._filter_at(index + 2))
        if group := self._group_at(index):
            self._add_group(index, group)
            return True
        return self._is_allowed(index)

    def _is_allowed(self, index: int) -> bool:
        sentence = self.sentence
        token = sentence.tokens[index]
        if token.key in ("nginx", "apache", "send"):
            return True
        if token.concept == "file" and token.is_plural:  # "files accessed today" are not requests
            return sentence.concept(index - 1) == "log"
        if token.concept == "my":  # "my IP" is not in the log
            return index + 1 in self._file_positions or sentence.concept(index + 1) == "log"
        return token.concept in _ALLOWED

    def _read_amount(self, index: int, number: int) -> bool:
        """Take a number as a count of lines or as a limit, and return whether it is either."""
        sentence = self.sentence
        before, after = sentence.concept(index - 1), sentence.concept(index + 1)
        if before in ("last", "first") and after == "line":
            self.head_or_tail = f"{'tail' if before == 'last' else 'head'} -n {number}"
            return True
        if not number or self.question.limit or self._is_a_status(index, number):
            return False
        if sentence.says(*_GROUP_OF_CONCEPT):
            is_limit = sentence.says(*_RANKING)
        else:
            is_limit = before in ("last", "recent", "most")
        if is_limit:
            self.question.limit = number
        return is_limit

    def _is_a_status(self, index: int, number: int) -> bool:
        """Tell the status in "top 404 pages" from the limit in "top 100 pages"."""
        sentence = self.sentence
        if not re.fullmatch(_STATUS, str(number)):
            return False
        before = sentence.concept(index - 1)
        if before not in (*_RANKING, "last", "recent") and (sentence.concept(index - 2), before) != ("most", "of"):
            return True
        is_round = number % 50 == 0
        return not (is_round or before == "first" or sentence.concept(index + 1) in ("ip", "url", "line"))

    def _filter_at(self, index: int) -> tuple[str, str] | None:
        """Return the filter's name and value, if the token is a status, an address, a method or a URL's path."""
        sentence = self.sentence
        if not 0 <= index < len(sentence.tokens) or index in self._file_positions:
            return None
        text = sentence.tokens[index].text
        if status := re.fullmatch(_STATUS, text.lower().removeprefix("non-")):
            return None if sentence.concept(index - 1) == "line" else ("status", status[1])
        if re.fullmatch(_ADDRESS, text):
            return "ip", text
        if text in _METHODS:
            return "method", text
        if re.fullmatch(r"/[\w./%~-]*", text) and not sentence.on_disk(text):
            return "url", text.rstrip("/")
        return None

    def _add_filter(self, index: int, name: str, value: str) -> None:
        sentence = self.sentence
        values = self.question.filters.setdefault(name, [])
        two_before = {sentence.concept(index - 2), sentence.concept(index - 1)}
        is_negated = sentence.tokens[index].text.lower().startswith("non-") or two_before & {"not", "except"}
        # In "not 200 or 301", the "not" goes for both.
        follows_negated = (
            sentence.concept(index - 1) in ("and", "or", "comma") and values and values[-1].startswith("!")
        )
        values.append(f"!{value}" if is_negated or follows_negated else value)
        if name == "status":
            self.names_a_status = True

    def _group_at(self, index: int) -> str | None:
        token = self.sentence.tokens[index]
        group = _GROUP_OF_CONCEPT.get(token.concept) or _GROUP_OF_WORD.get(token.text.lower().removesuffix("s"))
        if not group and token.concept == "where" and self.sentence.says("from"):  # "where did they come from"
            return "ip"
        return group

    def _add_group(self, index: int, group: str) -> None:
        sentence = self.sentence
        neighbours = [index - 1, index + 1]
        if sentence.concept(index + 1) in ("be", "to"):
            neighbours.append(index + 2)
        has_value = any(found and found[0] == group for found in map(self._filter_at, neighbours))
        if has_value and sentence.concept(index - 1) not in ("by", "each"):
            return  # in "status 502", the noun only introduces the value
        if group in ("ip", "url") and index > 0 and re.search(_POINTS_BACK, sentence.tokens[index - 1].text):
            self.pointed_at = group
        elif group not in self.question.groups:
            self.question.groups.append(group)

    def _accounts_for_time(self) -> bool:
        """Accept "time" in "how many times" and "over time". The log's format has no response time."""
        sentence = self.sentence
        for index in sentence.positions("time"):
            word = sentence.tokens[index].text.lower()
            if sentence.concept(index - 1) == "response" and word != "次数":
                return False
            if word not in ("times", "次数") and not self._asks_when():
                return False
        return True

    def _is_one_question(self) -> bool:
        """Accept an "and" or "or" only where it opens a follow-up, or lists a filter's values or a tally's groups."""
        sentence = self.sentence
        if sentence.says("by", "each") and len(self.question.groups) > 1:
            return True
        for index in sentence.positions("and", "or") - {0} - self._file_positions:
            left, right = self._filter_at(index - 1), self._filter_at(index + 1)
            if not (left and right) or (sentence.concept(index) == "or" and left[0] != right[0]):
                return False
        return True

    def _asks_when(self) -> bool:
        sentence = self.sentence
        if sentence.says("when"):
            return True
        is_spread = sentence.says("distribution") or bool(re.search("over time|by time|按时间", sentence.request))
        return sentence.says("time") and is_spread and "次数" not in sentence.request

    # Deciding whether the request is about a log at all.

    def asks_something(self) -> bool:
        question = self.question
        return bool(question.filters or question.groups or question.window or self.pointed_at) or self._asks_how_many()

    def is_plainly_about_the_web(self) -> bool:
        """Return whether the words can only be about requests to a web server."""
        question, says = self.question, self.sentence.says
        has_log = bool(question.files) or says("log")
        if self.names_a_status:
            has_class = any("x" in value for value in question.filters["status"])
            return has_log or has_class or bool(question.groups) or says("count", "request", "error", "response")
        if says("request"):
            return has_log or bool(question.groups or question.window) or says("count")
        if set(question.groups).isdisjoint(("ip", "url", "status")):
            return False
        return "status" in question.filters or (has_log and says(*_TALLYING, "statuscode"))

    def outranks_the_table(self, names_a_web_log: bool) -> bool:
        """Return whether this reading should win over a sure answer from the table."""
        question = self.question
        # In a web log, "errors" and "IPs" are fields, unless the person asks to search its text.
        is_text_search = self.sentence.says("search", "grep", "contain")
        if names_a_web_log and (question.groups or question.filters) and not is_text_search:
            return True
        if question.groups and not question.files and re.search(_DRILLS_DOWN, self.sentence.request):
            return True
        return self.is_plainly_about_the_web()

    def is_a_follow_up(self) -> bool:
        groups = self.question.groups
        is_tally = bool(groups) and self.sentence.says(*_RANKING, "by", "each", "count", "show")
        return self._is_worded_as_a_follow_up() or is_tally or not PERIODS.isdisjoint(groups)

    def _is_worded_as_a_follow_up(self) -> bool:
        return self.points_back or bool(re.match(_CARRIES_ON, self.sentence.request.strip()))

    # Completing the question.

    def choose_measure(self, previous: LogQuestion | None) -> None:
        question, says = self.question, self.sentence.says
        if previous and not (question.groups or says("count", "show", "find") or self.pointed_at):  # "what about 404?"
            question.groups = previous.groups
            question.measure = previous.measure
            question.by_count = previous.by_count
            question.limit = question.limit or previous.limit
        elif not question.groups:
            if self._asks_how_many():
                question.measure = Measure.COUNT
            elif says("recent") and not (question.window or question.limit):
                question.limit = _DEFAULT_RECENT
        elif self._counts_distinct_values():
            question.measure = Measure.DISTINCT_COUNT
        elif says("unique") and not says(*_RANKING, "each", "by", "count"):
            question.measure = Measure.DISTINCT
        else:
            question.measure = Measure.TALLY
            says_by_count = any(self.sentence.concept(index + 1) == "count" for index in self.sentence.positions("by"))
            question.by_count = question.groups[0] not in PERIODS or says(*_RANKING) or says_by_count
            if says(*_RANKING) and not question.limit:
                question.limit = _DEFAULT_TOP

    def _asks_how_many(self) -> bool:
        return self.sentence.says("count", "total") or "次数" in self.sentence.request

    def _counts_distinct_values(self) -> bool:
        """Tell "how many IPs", which counts addresses, from "how many requests by IP"."""
        sentence = self.sentence
        if len(self.question.groups) > 1 or sentence.says(*_TALLYING):
            return False
        if sentence.says("unique") and self._asks_how_many():
            return True
        counted = [sentence.concept(at + 1) for at in sentence.positions("count") if sentence.tokens[at].text != "统计"]
        return any(_GROUP_OF_CONCEPT.get(concept) in ("ip", "url") for concept in counted)

    def inherit_from(self, previous: LogQuestion) -> LogQuestion:
        """Return the question with the previous one's log, and each of its filters that this one does not replace."""
        question = replace(self.question)
        starts_afresh = self._starts_afresh()
        if not question.files:
            question.files = previous.files
            question.is_glob = previous.is_glob
            # After `tail -100 access.log`, "those" means these lines. Without such a word, the whole log is meant.
            was_a_question = previous.filters or previous.groups or previous.measure != Measure.LINES
            if self.points_back or (was_a_question and not question.window and not starts_afresh):
                question.feed = previous.feed
        if starts_afresh:
            return question
        question.window = question.window or previous.window
        if not self.pointed_at:
            question.filters = previous.filters | question.filters
            question.among = previous.among
        elif previous.printed:  # the filters that chose these values are no longer needed
            question.filters = question.filters | {self.pointed_at: previous.printed}
        else:
            question.among = [self.pointed_at, previous.command(self.sentence.cwd)]
        return question

    def _starts_afresh(self) -> bool:
        """Return whether the question has both a filter and a grouping of its own, or is about "all requests"."""
        if self.question.filters and self.question.groups and not self._is_worded_as_a_follow_up():
            return True
        return self.sentence.says("all") and self.sentence.says("request", "log") and not self.points_back
