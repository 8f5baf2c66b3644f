"""Reads a file of test results, one JSON object a line, and decides whether a suite has passed."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from shellhook.core import files
from shellhook.core.i18n import tr
from shellhook.lifecycle.verify.cases import Cases

_STATUSES = {"pass": "pass", "fail": "fail", "skip": "skip", "passed": "pass", "failed": "fail", "skipped": "skip"}


class _Row(NamedTuple):
    status: str  # pass, fail or skip
    error: str
    timestamp: Any  # as it was written


class CommandRun(NamedTuple):
    command: str
    status: int
    output: str  # the end of it, with secrets not yet masked


@dataclass
class CaseResults:
    """The ids of the test cases, sorted by how each went."""

    passed: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # with the error of each
    skipped: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # these have no result
    manual: list[str] = field(default_factory=list)
    unexpected: list[str] = field(default_factory=list)  # these have a result, but are no automated case
    unreadable: list[str] = field(default_factory=list)  # a message for each line that is no result


@dataclass
class SuiteOutcome:
    """All that one `verify` or `smoke` has found."""

    runs: list[CommandRun] = field(default_factory=list)
    cases: CaseResults = field(default_factory=CaseResults)
    other_problems: list[str] = field(default_factory=list)
    changed_specs: list[str] = field(default_factory=list)
    outside_scope: list[str] = field(default_factory=list)  # these are only named, and fail nothing
    output_file: str = ""  # where the end of a failed run's output is kept

    @property
    def passed(self) -> bool:
        return not self.problems()

    def problems(self) -> list[str]:
        found = [tr("{path} has changed since the merge", path=name) for name in self.changed_specs]
        for run in self.runs:
            if run.status:
                found.append(tr("`{command}` ended with status {status}", command=run.command, status=run.status))
        found += self.cases.unreadable
        for case, error in self.cases.failed.items():
            failure = tr("{case} failed", case=case)
            found.append(f"{failure}: {error}" if error else failure)
        found += [tr("{case} has no result", case=case) for case in self.cases.missing]
        for case in self.cases.unexpected:
            found.append(tr("{case} has a result, but is no automated case of the specs", case=case))
        return found + self.other_problems


def match_to_cases(content: str, name: str, cases: Cases, *, only_known: bool) -> CaseResults:
    """Sort the cases by their results in the file `name`. With `only_known`, a result with no case is a problem."""
    latest, bad_lines = _latest_rows(content)
    reason = tr("not a JSON object with an `id` and a `status` of pass, fail or skip")
    found = CaseResults(
        unreadable=[tr("{file}, line {line}: {reason}", file=name, line=line, reason=reason) for line in bad_lines]
    )
    for case, is_automated in cases.items():
        if not is_automated:
            found.manual.append(case)
        elif case not in latest:
            found.missing.append(case)
        elif latest[case].status == "pass":
            found.passed.append(case)
        elif latest[case].status == "skip":
            found.skipped.append(case)
    for case, row in latest.items():
        if row.status == "fail":
            found.failed[case] = row.error
        elif only_known and cases and not cases.get(case):
            found.unexpected.append(case)
    return found


def oldest_result_time(content: str, file_time: float) -> float:
    """Return when the oldest result that counts was made. A run of a few tests renews the file, but not every row."""
    moments = [file_time]
    latest, _ = _latest_rows(content)
    for row in latest.values():
        with suppress(ValueError):
            moment = datetime.fromisoformat(str(row.timestamp))
            if moment.tzinfo:
                moments.append(moment.timestamp() + 1)  # it may have been cut to the second
    return min(moments)


def _latest_rows(content: str) -> tuple[dict[str, _Row], list[int]]:
    """Return the latest row of each case, and the numbers of the lines that cannot be read."""
    rows: dict[str, list[_Row]] = {}
    bad_lines = []
    for number, line in enumerate(content.split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = {key.lower(): value for key, value in files.parse_json(line).items()}
            case = fields["id"].strip().upper()
            status = _STATUSES[fields["status"].strip().lower()]
        except (ValueError, KeyError, AttributeError):
            bad_lines.append(number)
        else:
            rows.setdefault(case, []).append(_Row(status, str(fields.get("error") or ""), fields.get("timestamp")))
    return {case: _latest(listed) for case, listed in rows.items()}, bad_lines


def _latest(rows: list[_Row]) -> _Row:
    """Go by time if every row has one, and otherwise by the order in the file."""
    timed = [(moment, index) for index, row in enumerate(rows) if (moment := _seconds(row.timestamp)) is not None]
    if len(timed) < len(rows):
        return rows[-1]
    _, index = max(timed)
    return rows[index]


def _seconds(timestamp: Any) -> float | None:
    if isinstance(timestamp, int | float):
        return timestamp
    try:
        moment = datetime.fromisoformat(str(timestamp))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
