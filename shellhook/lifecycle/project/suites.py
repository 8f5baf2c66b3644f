"""What `verify` and `smoke` are to run, by `logos.config.json`. A setting that has no effect is said."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.project import controls, layout

# MERGED from lifecycle.detect: Works out a project's test and build commands from the files at its root. It


_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
_OTHER_TASKS = ("build", "lint", "typecheck", "check")
# A file at the root -> its test command, then its build commands. In each row the first file that is there counts.
_BY_FILE = (
    {"Cargo.toml": ("cargo test", "cargo build", "cargo check")},
    {"go.mod": ("go test ./...", "go test", "go build", "go vet")},
    {"mvnw": ("./mvnw test", "./mvnw package"), "pom.xml": ("mvn test", "mvn package")},
    {"gradlew": ("./gradlew test", "./gradlew build"), "build.gradle*": ("gradle test", "gradle build")},
    {"*.sln": ("dotnet test", "dotnet build"), "*.csproj": ("dotnet test", "dotnet build")},
    {"mix.exs": ("mix test", "mix compile")},
    {"Package.swift": ("swift test", "swift build")},
    {"deno.json*": ("deno test",)},
    {".rspec": ("bundle exec rspec",), "bin/rails": ("bin/rails test",)},
    {"phpunit.xml*": ("vendor/bin/phpunit",)},
)

_Found = Iterator[tuple[str, bool]]  # a command, and whether it runs the tests


@dataclass(frozen=True)
class DetectedCommands:
    test: str  # empty if none was found
    all: list[str]  # tests and builds


def detect_commands(root: str | Path) -> DetectedCommands:
    top = Path(root)
    found = [*_make(top), *_node(top), *_python(top), *_by_file(top)]
    test = next((command for command, is_test in found if is_test), "")
    return DetectedCommands(test, list(dict.fromkeys(command for command, _ in found)))


def _file_text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _make(top: Path) -> _Found:
    for program, names in (("make", ("GNUmakefile", "Makefile", "makefile")), ("just", ("justfile", "Justfile"))):
        targets = re.findall(r"(?m)^([\w-]+) *:(?!=)", "\n".join(_file_text(top / name) for name in names))
        yield from ((f"{program} {task}", task == "test") for task in ("test", *_OTHER_TASKS) if task in targets)


def _node(top: Path) -> _Found:
    try:
        scripts = dict(json.loads(_file_text(top / "package.json"))["scripts"])
    except (ValueError, KeyError, TypeError):
        return
    manager = next((name for lock, name in _LOCK_FILES.items() if (top / lock).exists()), "npm")
    if "test" in scripts and "no test specified" not in str(scripts["test"]):
        if manager != "bun":  # `bun test` is its own runner, not the script
            yield f"{manager} test", True
        yield f"{manager} run test", True
    yield from ((f"{manager} run {task}", False) for task in _OTHER_TASKS if task in scripts)


def _python(top: Path) -> _Found:
    runner = next((prefix for lock, prefix in _PYTHON_RUNNERS.items() if (top / lock).exists()), "")
    places = ("test_*.py", "test*/test_*.py", "test*/*/test_*.py", "test*/*_test.py", "conftest.py", "pytest.ini")
    if any("pytest" in _file_text(top / name) for name in _PYTHON_SETTINGS) or any(any(top.glob(p)) for p in places):
        if not runner and (top / ".venv/bin/pytest").exists():
            runner = ".venv/bin/"
        yield from ((command, True) for command in (runner + "pytest", "pytest", "python -m pytest"))
        yield "python3 -m pytest", True
    elif (top / "manage.py").exists():
        yield runner + "python manage.py test", True


def _by_file(top: Path) -> _Found:
    for row in _BY_FILE:
        listed = next((listed for pattern, listed in row.items() if any(top.glob(pattern))), ())
        yield from ((command, index == 0) for index, command in enumerate(listed))


# MERGED from lifecycle.suites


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
    if detected := "" if stages else detect_commands(project.root).test:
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
