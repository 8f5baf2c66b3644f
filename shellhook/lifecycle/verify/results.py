"""Holds the test results against the test cases in the specs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from shellhook.core import files
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout, markdown

# MERGED from lifecycle.cases: The test cases in the specs, and the gaps that their own files admit to.


Cases = dict[str, bool]  # id -> whether it counts: a manual one does not

_CASE = re.compile(r"(?:UT|ST)(?:[-.][A-Z0-9_]+)+(?![A-Z0-9_-])")
_SMOKE_CASE = re.compile(r"(?<![A-Z0-9-])SMOKE(?:[-.][A-Z0-9_]+)*-\d+[A-Z]?(?![A-Z0-9_-])")
_CRITERION = re.compile(r"S\d+-AC-\d+")
_COVERAGE = ("三、覆盖度校验", "coverage check")
_TRACE = ("四、验收条件追溯", "acceptance trace")


def verify_cases(project: layout.Project) -> Cases:
    found: Cases = {}
    for name, lines in _files(project, layout.CASES):
        # OpenLogos reads every row of a file that is named so, even inside a code fence.
        _add_rows(found, _CASE, lines if name.endswith("-test-cases.md") else _prose(lines))
    return found


def smoke_cases(project: layout.Project, folder: str = layout.SMOKE_CASES) -> Cases:
    found: Cases = {}
    for _, lines in _files(project, folder):
        if not _add_rows(found, _SMOKE_CASE, lines):  # cases may be written as headings or as a list
            found.update({case: True for case in _SMOKE_CASE.findall("\n".join(lines).upper()) if case not in found})
    return found


def gaps(project: layout.Project) -> list[str]:
    """Unticked items of a coverage check, and acceptance criteria that are traced to no case."""
    found = []
    for name, lines in _files(project, layout.CASES):
        for line in _sections(lines, _COVERAGE):
            if (box := markdown.checkbox(line)) and not box[0]:
                found.append(tr("{file}: the coverage check is not ticked: {item}", file=name, item=box[1]))
        for line in _sections(lines, _TRACE):
            if (criterion := _CRITERION.match(markdown.first_cell(line))) and not _CASE.search(line.upper()):
                found.append(tr("{file}: {criterion} is traced to no test case", file=name, criterion=criterion[0]))
    return found


def _add_rows(found: Cases, pattern: re.Pattern[str], lines: list[str]) -> bool:
    rows = [(match[0], line) for line in map(str.upper, lines) if (match := pattern.match(markdown.first_cell(line)))]
    for case, line in rows:
        found[case] = found.get(case, True) and "[MANUAL]" not in line.replace("\\", "")
    return bool(rows)


def _files(project: layout.Project, folder: str) -> Iterator[tuple[str, list[str]]]:
    for name in layout.files_below(project, folder):
        if layout.is_markdown(name):
            yield name, (layout.read_file(project.root, name) or "").split("\n")


def _prose(lines: list[str]) -> list[str]:
    """A fence that is never closed must not hide the cases after it."""
    outline = markdown.Outline(lines)
    return [*outline.prose.values(), *(lines[outline.unclosed :] if outline.unclosed is not None else ())]


def _sections(lines: list[str], titles: tuple[str, ...]) -> Iterator[str]:
    """The lines under the first heading that has one of the titles."""
    outline = markdown.Outline(lines)
    if start := next((heading for heading in outline.headings if heading.title.lower().startswith(titles)), None):
        end = outline.section_end(start)
        yield from (line for number, line in outline.prose.items() if start.body <= number < end)


# MERGED from lifecycle.results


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
class CaseOutcome:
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
