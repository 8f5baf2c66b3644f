"""A question about a web server's log: which requests, in what time, grouped by what. It is answered by one awk."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from datetime import timezone

from shellhook.assistant.intents import log_files, log_windows
from shellhook.assistant.intents.values import Paths, Style
from shellhook.core.paths import short_path

# "[25/Dec/2026:10:00:00" becomes "2026-12-25 10:00:00", which sorts and compares as text.
_TIME = (
    '{ split(substr($4, 2), t, "[/:]"); at = sprintf("%s-%02d-%s %s:%s:%s", t[3], '
    '(index("JanFebMarAprMayJunJulAugSepOctNovDec", t[2]) + 2) / 3, t[1], t[4], t[5], t[6]) }'
)
# A grouping -> its awk expression, and its name in both languages.
_GROUPS = {
    "day": ("substr(at, 1, 10)", "day", "天"),
    "hour": ('substr(at, 1, 13) ":00"', "hour", "小时"),
    "minute": ("substr(at, 1, 16)", "minute", "分钟"),
    "ip": ("$1", "IP", " IP "),
    "url": ("$7", "URL", " URL "),
    "status": ("$9", "status", "状态码"),
    "method": ("substr($6, 2)", "method", "请求方法"),
}
PERIODS = ("day", "hour", "minute")
FILTERS = ("status", "ip", "url", "method")
_FIELDS = {"status": "$9", "ip": "$1", "url": "$7", "method": "substr($6, 2)"}
_MOST_NAMED = 3


@dataclass
class LogQuestion:
    """Plain values only, since it is kept as JSON until the next request."""

    files: list[str] = field(default_factory=list)  # absolute
    is_glob: bool = False
    feed: str = ""  # a command that prints the part of the log that is meant: `tail -100 access.log`
    filters: dict[str, list[str]] = field(default_factory=dict)  # {"status": ["5xx"]}; a leading "!" excludes
    among: list[str] = field(default_factory=list)  # a grouping, and the command whose tally chooses its values
    window: list[str] = field(default_factory=list)  # its words, then its start and end as shell words
    groups: list[str] = field(default_factory=list)
    measure: str = "lines"  # lines | count | tally | distinct | distinct-count
    by_count: bool = False
    limit: int = 0
    printed: list[str] = field(default_factory=list)  # the values that its command printed, if all of them are known

    def about(self, path: str, cwd: str) -> LogQuestion:
        return replace(self, files=[os.path.join(cwd, os.path.expanduser(path))] if path else [])

    def command(self, cwd: str) -> str:
        _, since, until = self.window or ("", "", "")
        if zone := self._zone():
            since, until = log_windows.in_zone(since, zone), log_windows.in_zone(until, zone)
        tests = [_test(name, values) for name, values in self.filters.items()]
        tests += ["at >= since"] * bool(since) + ["at < until"] * bool(until)
        options = f" -v since={since}" * bool(since) + f" -v until={until}" * bool(until)
        program = [_TIME] * self._reads_time()
        paths, feed = self.paths(cwd), self.feed
        if not feed and any(path.endswith(".gz") for path in self.files):
            feed = f"gzip -dcf {paths}"
        if self.among:
            program.insert(0, "!reading { chosen[$NF]; next }")
            tests.append(f"{_FIELDS[self.among[0]]} in chosen")
        awk = f"awk{options} '{' '.join(filter(None, [*program, ' && '.join(tests), self._action()]))}'"
        if self.among:
            return f"{self.among[1]} | {awk} - reading=1 {f'<({feed})' if feed else paths}{self._summing()}"
        return (f"{feed} | {awk}" if feed else f"{awk} {paths}") + self._summing()

    def paths(self, cwd: str) -> str:
        spelled = tuple(short_path(path, cwd) for path in self.files)
        return Paths(spelled, self.is_glob).render(Style("", False, "", cwd))

    def _reads_time(self) -> bool:
        return bool(self.window or set(self.groups) & set(PERIODS))

    def _zone(self) -> timezone | None:
        return log_files.foreign_zone(self.files[0], self.is_glob) if self.files and self._reads_time() else None

    def _action(self) -> str:
        if self.measure == "count":
            return "{ n++ } END { print n + 0 }"
        return f"{{ print {', '.join(_GROUPS[group][0] for group in self.groups)} }}" if self.groups else "{ print }"

    def _summing(self) -> str:
        if self.measure == "tally":
            return " | sort | uniq -c" + " | sort -rn" * self.by_count + f" | head -n {self.limit}" * bool(self.limit)
        if self.measure == "lines":
            return f" | tail -n {self.limit}" * bool(self.limit)
        return {"count": "", "distinct": " | sort -u", "distinct-count": " | sort -u | wc -l"}[self.measure]

    def in_words(self, language: int, cwd: str) -> str:
        """Names every filter, since a follow-up inherits some that it does not say."""
        groups = (" and ", "和")[language].join(_GROUPS[group][1 + language] for group in self.groups)
        doing = {
            "lines": ("Show the requests", "显示请求"),
            "count": ("Count the requests", "统计请求数"),
            "tally": (f"Count the requests by {groups}", f"按{groups}统计请求数"),
            "distinct": (f"List each different {groups}", f"列出不重复的{groups}"),
            "distinct-count": (f"Count the different values of {groups}", f"统计不重复的{groups}个数"),
        }[self.measure][language].strip()
        parts = [f"{_GROUPS[name][1 + language].strip()} {_some(values)}" for name, values in self.filters.items()]
        if self.among:
            name = _GROUPS[self.among[0]][1 + language]
            parts.append((f"each {name} of the step before", f"上一步得到的{name}")[language].strip())
        parts += self.window[:1]
        if self.limit:
            limits = ("top {}", "前 {} 个") if self.measure == "tally" else ("the last {}", "最后 {} 条")
            parts.append(limits[language].format(self.limit))
        parts.append(("in {}", "范围是 {}")[language].format(f"`{self.feed}`" if self.feed else self.paths(cwd)))
        if zone := self._zone():
            parts.append(("whose times are printed in {}", "输出的时间按 {}")[language].format(zone))
        return doing + (": ", "：")[language] + (", ", "，")[language].join(parts)

    @staticmethod
    def reason(language: int) -> str:
        return (
            "awk reads each request's IP (field 1), time (4), URL (7) and status (9).",
            "awk 读取每条请求的 IP（第 1 列）、时间（第 4 列）、URL（第 7 列）和状态码（第 9 列）。",
        )[language]


def _test(name: str, values: list[str]) -> str:
    """A value may come from the log itself, so it is escaped for the pattern and for the shell."""
    plain = [value.removeprefix("!") for value in values]
    patterns = [
        v.replace("x", ".") if name == "status" else re.sub(r"[][\\/.*+?(){}|^$]", r"\\\g<0>", v) for v in plain
    ]
    choice = (patterns[0] if len(patterns) == 1 else f"({'|'.join(patterns)})").replace("'", "'\\''")
    ending = r"(\/|\?|$)" if name == "url" else "$"
    return f"{_FIELDS[name]} {'!~' if values[0].startswith('!') else '~'} /^{choice}{ending}/"


def _some(values: list[str]) -> str:
    more = f" +{len(values) - _MOST_NAMED}" if len(values) > _MOST_NAMED else ""
    return "≠ " * values[0].startswith("!") + " / ".join(v.removeprefix("!") for v in values[:_MOST_NAMED]) + more
