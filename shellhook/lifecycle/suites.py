"""What `verify` and `smoke` are to run, by `logos.config.json`. A setting that has no effect is said."""

import os
from dataclasses import dataclass
from typing import Any

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle import controls, detect, layout

_SANDBOX = ("sandbox_mode", "sandbox_root", "sandbox_deny_workspace_write")
_STAGES = ("regression", "incremental")
_KEYS = {
    "verify": (
        *("result_path", "pre_run_command", "test_command", "merge_results", *_SANDBOX),
        *(f"{stage}_{key}" for stage in _STAGES for key in ("command", "result_path")),
    ),
    "smoke": ("command", "result_path", "report_path", *_SANDBOX),
}
RESULTS = {"verify": layout.REPORTS + "/test-results.jsonl", "smoke": layout.REPORTS + "/smoke-results.jsonl"}


@dataclass(frozen=True)
class Stage:
    command: str
    results: str  # from the root


@dataclass(frozen=True)
class Suite:
    stages: list[Stage]  # with none, the results come from a run by hand
    results: str
    report: str
    output: str  # where the end of a failed run's output is kept
    notes: list[str]
    detected: str = ""  # the command, if the settings name none and the project's files suggest one


def verify(project: layout.Project) -> Suite:
    results, notes = _path(project, "verify", "result_path", RESULTS["verify"]), _notes(project, "verify")
    stages = [
        Stage(command, _path(project, "verify", f"{stage}_result_path", results))
        for stage in _STAGES
        if (command := _text(project, "verify", f"{stage}_command"))
    ]
    for key in ("pre_run_command", "test_command"):
        if (command := _text(project, "verify", key)) and stages:
            notes.append(tr("`verify.{key}` is not run, since another command takes its place", key=key))
        elif command:
            stages.append(Stage(command, results))
    if _text(project, "verify", "merge_results") not in ("", "last-write-wins"):
        notes.append(tr("`verify.merge_results` can only be last-write-wins, which is used"))
    if detected := "" if stages else detect.commands(project.root).test:
        stages.append(Stage(detected, results))
    notes += _sandbox(project, "verify", stages)
    return Suite(stages, results, layout.ACCEPTANCE_REPORT, layout.TEST_OUTPUT, notes, detected)


def smoke(project: layout.Project) -> Suite:
    results = _path(project, "smoke", "result_path", RESULTS["smoke"])
    stages = [Stage(command, results)] if (command := _text(project, "smoke", "command")) else []
    report = _path(project, "smoke", "report_path", layout.SMOKE_REPORT)
    return Suite(
        stages, results, report, layout.SMOKE_OUTPUT, [*_notes(project, "smoke"), *_sandbox(project, "smoke", stages)]
    )


def described(verify_table: dict[str, Any]) -> str:
    """What such a `verify` table runs; empty if nothing."""
    staged = ", ".join(str(verify_table[key]) for stage in _STAGES if verify_table.get(key := f"{stage}_command"))
    return staged or str(verify_table.get("pre_run_command") or verify_table.get("test_command") or "")


def has_smoke_command(project: layout.Project) -> bool:
    return bool(_text(project, "smoke", "command"))


def outputs(project: layout.Project) -> list[str]:
    """The files that a run writes, where the settings move them."""
    return [
        name
        for section, keys in _KEYS.items()
        for key in keys
        if key.endswith("_path") and (name := _path(project, section, key, ""))
    ]


def _table(project: layout.Project, section: str) -> dict[str, Any]:
    table = project.config.get(section) or {}
    if not isinstance(table, dict):
        raise UserError(tr("{file}: `{key}` must be an object", file=layout.CONFIG, key=section))
    return table


def _text(project: layout.Project, section: str, key: str) -> str:
    value = _table(project, section).get(key) or ""
    if not isinstance(value, str):
        raise UserError(tr("{file}: `{key}` must be text", file=layout.CONFIG, key=f"{section}.{key}"))
    return value.strip()


def _path(project: layout.Project, section: str, key: str, default: str) -> str:
    """From the root. A run replaces this file, so it must be one of the project's ordinary ones."""
    if not (written := _text(project, section, key)):
        return default
    name = os.path.relpath(project.path(written), project.root)
    if is_within(name, "..") or controls.is_control(name) or name == "." or os.path.isdir(project.path(name)):
        raise UserError(
            tr("{file}: `{key}` must be a file inside the project", file=layout.CONFIG, key=f"{section}.{key}")
        )
    return name


def _notes(project: layout.Project, section: str) -> list[str]:
    unknown = [f"{section}.{key}" for key in _table(project, section) if key not in _KEYS[section]]
    overlays = layout.files_below(project, "logos/flow")
    return [tr("`{name}` is not supported, and has no effect", name=name) for name in (*unknown, *overlays)]


def _sandbox(project: layout.Project, section: str, stages: list[Stage]) -> list[str]:
    mode, key = _text(project, section, "sandbox_mode").lower(), f"{section}.sandbox_mode"
    if not stages or mode == "off" or _table(project, section).keys().isdisjoint(_SANDBOX):
        return []
    if mode == "always":
        raise UserError(
            tr("`{key}` is always, and shellhook has no sandbox; set it to auto or off, or use OpenLogos", key=key)
        )
    return [tr("`{key}` is not supported: the tests run in the project itself, with no sandbox", key=key)]
