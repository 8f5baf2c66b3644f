"""Holds the test results against the test cases in the specs."""

import os
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from shellhook.core import jsonlite
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle import controls, layout
from shellhook.lifecycle.markdown import Outline

DEFAULT_PATH = layout.RESOURCES + "/verify/test-results.jsonl"
_CASES_FOLDER = layout.RESOURCES + "/test"
_CASE = re.compile(r"((?:UT|ST)(?:[-.][A-Z0-9_]+)+)(?![A-Z0-9_-])")
_STATUSES = {"pass": "pass", "fail": "fail", "skip": "skip", "passed": "pass", "failed": "fail", "skipped": "skip"}


@dataclass
class Tally:
    passed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # id -> its error
    unreadable: list[str] = field(default_factory=list)  # a sentence for each line that is no result

    @property
    def is_clean(self) -> bool:
        return not (self.missing or self.failed or self.unreadable)


def setting(project: layout.Project, key: str) -> str:
    table = project.config.get("verify") or {}
    value = table.get(key) or "" if isinstance(table, dict) else None
    if not isinstance(value, str):
        raise UserError(tr("{file}: `verify.{key}` must be text", file=layout.CONFIG, key=key))
    return value.strip()


def result_path(project: layout.Project) -> str:
    """From the root. `verify` deletes this file, so it must be one of the project's ordinary ones."""
    name = os.path.relpath(project.path(setting(project, "result_path") or DEFAULT_PATH), project.root)
    if is_within(name, "..") or controls.is_control(name) or name == ".":
        raise UserError(tr("{file}: `verify.result_path` must be a file inside the project", file=layout.CONFIG))
    return name


def cases(project: layout.Project) -> dict[str, bool]:
    """Each test case's id, and whether it counts: a manual one does not."""
    found: dict[str, bool] = {}
    for path in sorted(Path(project.path(_CASES_FOLDER)).glob("[!.]*.[mM][dD]")):
        lines = (layout.read_file(project.root, f"{_CASES_FOLDER}/{path.name}") or "").split("\n")
        for line in Outline(lines).prose.values():
            first, bar, rest = line.upper().strip().removeprefix("|").partition("|")
            if (bar or "|" in line) and (match := _CASE.match(first.strip(" \t*`_["))):
                is_manual = "[MANUAL]" in first.replace("\\", "") + rest.partition("|")[0]
                found[match[1]] = found.get(match[1], True) and not is_manual
    return found


def tally(project: layout.Project, wanted: dict[str, bool]) -> Tally:
    counted = Tally()
    latest = _latest(project, counted.unreadable)
    for case in (case for case, counts in wanted.items() if counts):
        status = latest[case]["status"] if case in latest else "missing"
        if status != "fail":
            {"pass": counted.passed, "skip": counted.skipped, "missing": counted.missing}[status].append(case)
    for case, result in latest.items():
        if result["status"] == "fail" and wanted.get(case, True):
            counted.failed[case] = str(result.get("error") or "")
    return counted


def _latest(project: layout.Project, unreadable: list[str]) -> dict[str, dict[str, Any]]:
    name = result_path(project)
    latest: dict[str, dict[str, Any]] = {}
    for number, line in enumerate((layout.read_file(project.root, name) or "").split("\n"), 1):
        if not line.strip():
            continue
        try:
            result = {key.lower(): value for key, value in jsonlite.loads(line).items()}
            case, result["status"] = result["id"].strip().upper(), _STATUSES[result["status"].strip().lower()]
        except (ValueError, KeyError, AttributeError):
            reason = tr("not a JSON object with an `id` and a `status` of pass, fail or skip")
            unreadable.append(tr("{file}, line {line}: {reason}", file=name, line=number, reason=reason))
            continue
        this, earlier = _time(result), _time(latest.get(case, {}))
        if this is None or earlier is None or this >= earlier:
            latest[case] = result
    return latest


def _time(result: dict[str, Any]) -> float | None:
    written = result.get("timestamp")
    if isinstance(written, int | float):
        return written
    try:
        moment = datetime.fromisoformat(str(written))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
