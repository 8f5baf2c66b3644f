"""Reads the `verify` and `smoke` tables of `logos.config.json`, which say how a project's two suites are run."""

import os
from typing import Any, NamedTuple

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.project import controls, layout
from shellhook.lifecycle.project.layout import Project

RESULTS = {"verify": layout.REPORTS + "/test-results.jsonl", "smoke": layout.REPORTS + "/smoke-results.jsonl"}
_STAGES = ("regression", "incremental")
_SANDBOX_KEYS = ("sandbox_mode", "sandbox_root", "sandbox_deny_workspace_write")
_KEYS = {
    "verify": (
        "result_path", "pre_run_command", "test_command", "merge_results", *_SANDBOX_KEYS,
        "regression_command", "regression_result_path", "incremental_command", "incremental_result_path",
    ),
    "smoke": ("command", "result_path", "report_path", *_SANDBOX_KEYS),
}  # fmt: skip


class SuiteCommand(NamedTuple):
    text: str
    results: str  # the file that it writes its results to


class Suite(NamedTuple):
    commands: list[SuiteCommand]  # with none, the results come from a run by hand
    results: str  # the file in which the results of all the commands end up
    report: str
    output: str  # the file that keeps the end of a failed run's output
    notices: list[str]  # about settings that have no effect


def verify_suite(project: Project, fallback_command: str = "") -> Suite:
    """Return the suite of `shellhook verify`. It runs `fallback_command` if the settings name no command."""
    table = _Table(project, "verify")
    results = table.file("result_path") or RESULTS["verify"]
    notices = table.unsupported_settings()
    commands = [
        SuiteCommand(command, table.file(f"{stage}_result_path") or results)
        for stage in _STAGES
        if (command := table.text(f"{stage}_command"))
    ]
    for key in ("pre_run_command", "test_command"):
        if table.text(key) and commands:
            notices.append(tr("`verify.{key}` is not run, since another command takes its place", key=key))
        elif table.text(key):
            commands.append(SuiteCommand(table.text(key), results))
    if table.text("merge_results") not in ("", "last-write-wins"):
        notices.append(tr("`verify.merge_results` can only be last-write-wins, which is used"))
    if fallback_command and not commands:
        commands.append(SuiteCommand(fallback_command, results))
    if commands:
        notices += table.check_sandbox()
    return Suite(commands, results, layout.ACCEPTANCE_REPORT, layout.TEST_OUTPUT, notices)


def smoke_suite(project: Project) -> Suite:
    table = _Table(project, "smoke")
    results = table.file("result_path") or RESULTS["smoke"]
    notices = table.unsupported_settings()
    commands = []
    if command := table.text("command"):
        commands.append(SuiteCommand(command, results))
        notices += table.check_sandbox()
    return Suite(commands, results, table.file("report_path") or layout.SMOKE_REPORT, layout.SMOKE_OUTPUT, notices)


def describe_commands(verify_table: dict[str, Any]) -> str:
    """Return the commands that a `verify` table names, as one line. It is empty if there are none."""
    staged = ", ".join(str(command) for stage in _STAGES if (command := verify_table.get(f"{stage}_command")))
    return staged or str(verify_table.get("pre_run_command") or verify_table.get("test_command") or "")


def has_smoke_command(project: Project) -> bool:
    return bool(_Table(project, "smoke").text("command"))


def outputs(project: Project) -> list[str]:
    """Return the result and report files that the settings name."""
    return [
        name
        for section, keys in _KEYS.items()
        for key in keys
        if key.endswith("_path") and (name := _Table(project, section).file(key))
    ]


class _Table:
    """The `verify` or the `smoke` table. A value of the wrong kind is a UserError."""

    def __init__(self, project: Project, section: str) -> None:
        self._project = project
        self._section = section
        self._values = project.config.get(section) or {}
        if not isinstance(self._values, dict):
            raise UserError(tr("{file}: `{key}` must be an object", file=layout.CONFIG, key=section))

    def text(self, key: str) -> str:
        value = self._values.get(key) or ""
        if not isinstance(value, str):
            raise UserError(tr("{file}: `{key}` must be text", file=layout.CONFIG, key=self._full(key)))
        return value.strip()

    def file(self, key: str) -> str:
        """Return a path relative to the root, or "". A run replaces this file, so it must be an ordinary one."""
        if not self.text(key):
            return ""
        path = self._project.path(self.text(key))
        name = os.path.relpath(path, self._project.root)
        if is_within(name, "..") or controls.is_control(name) or os.path.isdir(self._project.path(name)):
            raise UserError(
                tr("{file}: `{key}` must be a file inside the project", file=layout.CONFIG, key=self._full(key))
            )
        return name

    def unsupported_settings(self) -> list[str]:
        """Return a notice for each unknown key, and for each of OpenLogos's flow overlays."""
        names = [self._full(key) for key in self._values if key not in _KEYS[self._section]]
        names += layout.files_below(self._project, "logos/flow")
        return [tr("`{name}` is not supported, and has no effect", name=name) for name in names]

    def check_sandbox(self) -> list[str]:
        """Return a notice if the table asks for a sandbox. Raise UserError if it insists on one."""
        mode = self.text("sandbox_mode").lower()
        key = self._full("sandbox_mode")
        if mode == "off" or self._values.keys().isdisjoint(_SANDBOX_KEYS):
            return []
        if mode == "always":
            raise UserError(
                tr("`{key}` is always, and shellhook has no sandbox; set it to auto or off, or use OpenLogos", key=key)
            )
        return [tr("`{key}` is not supported: the tests run in the project itself, with no sandbox", key=key)]

    def _full(self, key: str) -> str:
        return f"{self._section}.{key}"
