"""Holds the test results against the test cases in the specs."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from shellhook.core import files
from shellhook.core.i18n import tr
from shellhook.lifecycle.cases import Cases

_STATUSES = {"pass": "pass", "fail": "fail", "skip": "skip", "passed": "pass", "failed": "fail", "skipped": "skip"}


@dataclass
class Tally:
    passed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    manual: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # id -> its error
    strays: list[str] = field(default_factory=list)  # results of no automated case
    unreadable: list[str] = field(default_factory=list)  # a sentence for each line that is no result


@dataclass(frozen=True)
class CommandRun:
    command: str
    status: int
    output: str  # its end, not yet masked


@dataclass(frozen=True)
class Outcome:
    runs: list[CommandRun] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    gaps: list[str] = field(default_factory=list)
    changed_specs: list[str] = field(default_factory=list)
    outside_scope: list[str] = field(default_factory=list)  # these are named, and fail nothing
    output: str = ""  # the file that holds the end of a failed run's output

    @property
    def passed(self) -> bool:
        return not self.problems()

    def problems(self) -> list[str]:
        tally = self.tally
        return [
            *(tr("{path} has changed since the merge", path=name) for name in self.changed_specs),
            *(
                tr("`{command}` ended with status {status}", command=run.command, status=run.status)
                for run in self.runs
                if run.status
            ),
            *tally.unreadable,
            *(tr("{case} failed", case=case) + (f": {error}" if error else "") for case, error in tally.failed.items()),
            *(tr("{case} has no result", case=case) for case in tally.missing),
            *(tr("{case} has a result, but is no automated case of the specs", case=case) for case in tally.strays),
            *self.gaps,
        ]


def tally(content: str, name: str, wanted: Cases, only_known: bool = False) -> Tally:
    """`content` is that of the results file `name`. With `only_known`, a result that has no case is a fault."""
    counted = Tally(manual=[case for case, counts in wanted.items() if not counts])
    latest = _latest(content, name, counted.unreadable)
    for case in (case for case, counts in wanted.items() if counts):
        status = latest[case]["status"] if case in latest else "missing"
        if status != "fail":
            {"pass": counted.passed, "skip": counted.skipped, "missing": counted.missing}[status].append(case)
    for case, result in latest.items():
        if result["status"] == "fail":
            counted.failed[case] = str(result.get("error") or "")
        elif only_known and wanted and not wanted.get(case):
            counted.strays.append(case)
    return counted


def oldest(content: str, written: float) -> float:
    """When the oldest result that counts was made. A run of a few tests renews the file, but not the other rows."""
    moments = [written]
    for result in _latest(content, "", []).values():
        with suppress(ValueError):
            moment = datetime.fromisoformat(str(result.get("timestamp")))
            if moment.tzinfo:
                moments.append(moment.timestamp() + 1)  # it may be cut to the second
    return min(moments)


def _latest(content: str, name: str, unreadable: list[str]) -> dict[str, dict[str, Any]]:
    by_case: dict[str, list[dict[str, Any]]] = {}
    for number, line in enumerate(content.split("\n"), 1):
        if not line.strip():
            continue
        try:
            result = {key.lower(): value for key, value in files.parse_json(line).items()}
            case, result["status"] = result["id"].strip().upper(), _STATUSES[result["status"].strip().lower()]
        except (ValueError, KeyError, AttributeError):
            reason = tr("not a JSON object with an `id` and a `status` of pass, fail or skip")
            unreadable.append(tr("{file}, line {line}: {reason}", file=name, line=number, reason=reason))
            continue
        by_case.setdefault(case, []).append(result)
    return {case: _last(rows) for case, rows in by_case.items()}


def _last(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """By time if each row has one, and otherwise by its place in the file."""
    timed = [(moment, number) for number, row in enumerate(rows) if (moment := _time(row)) is not None]
    return rows[max(timed)[1] if len(timed) == len(rows) else -1]


def _time(result: dict[str, Any]) -> float | None:
    written = result.get("timestamp")
    if isinstance(written, int | float):
        return written
    try:
        moment = datetime.fromisoformat(str(written))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
