"""A question about a web log, and the awk command that answers it. The log must be in the common or combined format."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from enum import StrEnum

from shellhook.assistant.intents.values import Paths, Style
from shellhook.assistant.intents.web_logs import windows
from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.core.paths import short_path
from shellhook.reach import globs

PERIODS = frozenset({"day", "hour", "minute"})
FILTERS = ("status", "ip", "url", "method")

_AWK_EXPRESSIONS = {
    "day": "substr(at, 1, 10)",
    "hour": 'substr(at, 1, 13) ":00"',
    "minute": "substr(at, 1, 16)",
    "ip": "$1",
    "url": "$7",
    "status": "$9",
    "method": "substr($6, 2)",
}
# Sets `at`: "[25/Dec/2026:10:00:00" becomes "2026-12-25 10:00:00", which sorts and compares as text.
_AWK_READ_TIME = (
    '{ split(substr($4, 2), t, "[/:]"); at = sprintf("%s-%02d-%s %s:%s:%s", t[3], '
    '(index("JanFebMarAprMayJunJulAugSepOctNovDec", t[2]) + 2) / 3, t[1], t[4], t[5], t[6]) }'
)
_REQUEST_LINE = rb'(?m)^\S+ \S+ \S+ \[(?P<time>\d\d/\w{3}/\d{4}:[^]]*)\] "'
_SAMPLE_BYTES = 8192
_MOST_DESCRIBED_VALUES = 3


class Measure(StrEnum):
    """What is printed about the requests that pass the filters."""

    LINES = "lines"
    COUNT = "count"
    TALLY = "tally"  # a count for each group
    DISTINCT = "distinct"  # each group, once
    DISTINCT_COUNT = "distinct-count"


@dataclass
class LogQuestion:
    """Which requests are meant, and what to print about them. It is kept as JSON until the next request."""

    files: list[str] = field(default_factory=list)  # absolute paths
    is_glob: bool = False
    feed: str = ""  # a command that prints the part of the log that is meant: `tail -100 access.log`
    filters: dict[str, list[str]] = field(default_factory=dict)  # {"status": ["5xx"]}; a leading "!" excludes
    among: list[str] = field(default_factory=list)  # a field, and the earlier command whose tally gives its values
    window: windows.Window = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    measure: str = Measure.LINES  # a plain string after a trip through JSON
    by_count: bool = False  # whether a tally is sorted with the largest first
    limit: int = 0
    printed: list[str] = field(default_factory=list)  # the values that its command printed, if all of them are known

    def with_file(self, path: str, cwd: str) -> LogQuestion:
        return replace(self, files=[os.path.join(cwd, os.path.expanduser(path))] if path else [])

    def paths(self, cwd: str) -> str:
        """Return the files as shell words."""
        return Paths(tuple(short_path(path, cwd) for path in self.files), self.is_glob).render(Style(cwd=cwd))

    def command(self, cwd: str) -> str:
        paths = self.paths(cwd)
        feed = self.feed
        if not feed and any(path.endswith(".gz") for path in self.files):
            feed = f"gzip -dcf {paths}"
        if self.among:  # awk reads the earlier tally from its standard input, and then the log
            log = f"<({feed})" if feed else paths
            stages = [self.among[1], f"{self._awk()} - reading=1 {log}"]
        elif feed:
            stages = [feed, self._awk()]
        else:
            stages = [f"{self._awk()} {paths}"]
        return " | ".join(stages + self._stages_after_awk())

    def describe(self, cwd: str) -> str:
        """Say what the command does. Every filter is named, since a follow-up inherits some without saying them."""
        parts = [f"{_field_name(name).strip()} {_describe_values(values)}" for name, values in self.filters.items()]
        if self.among:
            parts.append(tr("each {field} of the step before", field=_field_name(self.among[0])).strip())
        if self.window:
            parts.append(self.window[0])
        if self.limit and self.measure == Measure.TALLY:
            parts.append(tr("top {count}", count=self.limit))
        elif self.limit:
            parts.append(tr("the last {count}", count=self.limit))
        parts.append(tr("in {log}", log=f"`{self.feed}`" if self.feed else self.paths(cwd)))
        if zone := self._foreign_zone():
            parts.append(tr("whose times are printed in {zone}", zone=zone))
        return tr("{measure}: {filters}", measure=self._describe_measure().strip(), filters=tr(", ").join(parts))

    def _describe_measure(self) -> str:
        groups = tr(" and ").join(map(_field_name, self.groups))
        return {
            Measure.LINES: tr("Show the requests"),
            Measure.COUNT: tr("Count the requests"),
            Measure.TALLY: tr("Count the requests by {groups}", groups=groups),
            Measure.DISTINCT: tr("List each different {groups}", groups=groups),
            Measure.DISTINCT_COUNT: tr("Count the different values of {groups}", groups=groups),
        }[Measure(self.measure)]

    def _awk(self) -> str:
        """Return the call of awk, without its input."""
        words = ["awk"]
        tests = [_awk_test(name, values) for name, values in self.filters.items()]
        since, until = self._bounds()
        if since:
            words.append(f"-v since={since}")
            tests.append("at >= since")
        if until:
            words.append(f"-v until={until}")
            tests.append("at < until")
        program = []
        if self.among:
            program.append("!reading { chosen[$NF]; next }")
            tests.append(f"{_AWK_EXPRESSIONS[self.among[0]]} in chosen")
        if self._needs_time():
            program.append(_AWK_READ_TIME)
        if tests:
            program.append(" && ".join(tests))
        program.append(self._awk_action())
        return f"{' '.join(words)} '{' '.join(program)}'"

    def _awk_action(self) -> str:
        if self.measure == Measure.COUNT:
            return "{ n++ } END { print n + 0 }"
        if self.groups:
            return f"{{ print {', '.join(_AWK_EXPRESSIONS[group] for group in self.groups)} }}"
        return "{ print }"

    def _stages_after_awk(self) -> list[str]:
        if self.measure == Measure.TALLY:
            stages = ["sort", "uniq -c"]
            if self.by_count:
                stages.append("sort -rn")
            if self.limit:
                stages.append(f"head -n {self.limit}")
            return stages
        if self.measure == Measure.DISTINCT:
            return ["sort -u"]
        if self.measure == Measure.DISTINCT_COUNT:
            return ["sort -u", "wc -l"]
        if self.measure == Measure.LINES and self.limit:
            return [f"tail -n {self.limit}"]
        return []

    def _needs_time(self) -> bool:
        return bool(self.window) or not PERIODS.isdisjoint(self.groups)

    def _bounds(self) -> tuple[str, str]:
        """Return the window's start and end by the log's own clock."""
        if not self.window:
            return "", ""
        _, since, until = self.window
        if zone := self._foreign_zone():
            return windows.in_zone(since, zone), windows.in_zone(until, zone)
        return since, until

    def _foreign_zone(self) -> timezone | None:
        """Return the zone of the log's times, if times matter to the question and the zone is not this machine's."""
        if not (self.files and self._needs_time()):
            return None
        path = min(globs.expand(self.files[0], unlimited()), default="") if self.is_glob else self.files[0]
        found = re.search(_REQUEST_LINE, _read_sample(path))
        if not found:
            return None
        try:
            logged = datetime.strptime(found["time"].decode(), "%d/%b/%Y:%H:%M:%S %z")
            is_local = logged.utcoffset() == logged.astimezone().utcoffset()
        except (ValueError, OverflowError):
            return None
        return logged.tzinfo if isinstance(logged.tzinfo, timezone) and not is_local else None


def is_web_log(path: str) -> bool | None:
    """Return whether a file is in the common or combined format, or None if it is empty or cannot be read."""
    sample = _read_sample(path)
    return bool(re.search(_REQUEST_LINE, sample)) if sample.strip() else None


def _read_sample(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as file:
            return file.read(_SAMPLE_BYTES)
    except (OSError, EOFError, zlib.error):
        return b""


def _awk_test(name: str, values: list[str]) -> str:
    """Return the test for one filter. A value may come from the log itself, so it is escaped for awk and the shell."""
    operator = "!~" if values[0].startswith("!") else "~"
    values = [value.removeprefix("!") for value in values]
    if name == "status":
        patterns = [value.replace("x", ".") for value in values]
    else:
        patterns = [re.sub(r"[][\\/.*+?(){}|^$]", r"\\\g<0>", value) for value in values]
    choice = patterns[0] if len(patterns) == 1 else f"({'|'.join(patterns)})"
    ending = r"(\/|\?|$)" if name == "url" else "$"
    return f"{_AWK_EXPRESSIONS[name]} {operator} /^{choice}{ending}/".replace("'", "'\\''")


def _field_name(name: str) -> str:
    return {
        "day": tr("day"),
        "hour": tr("hour"),
        "minute": tr("minute"),
        "ip": tr("IP"),
        "url": tr("URL"),
        "status": tr("status"),
        "method": tr("method"),
    }[name]


def _describe_values(values: list[str]) -> str:
    described = " / ".join(value.removeprefix("!") for value in values[:_MOST_DESCRIBED_VALUES])
    if len(values) > _MOST_DESCRIBED_VALUES:
        described += f" +{len(values) - _MOST_DESCRIBED_VALUES}"
    return f"≠ {described}" if values[0].startswith("!") else described
