"""Guesses a project's test and build commands from the files at its root. It runs nothing."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_OTHER_TASKS = ("build", "lint", "typecheck", "check")
_TASK_FILES = {"make": ("GNUmakefile", "Makefile", "makefile"), "just": ("justfile", "Justfile")}
_NODE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run "}
_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
_PYTEST_FILES = ("test_*.py", "test*/test_*.py", "test*/*/test_*.py", "test*/*_test.py", "conftest.py", "pytest.ini")
# Each maps a file at the root to its test command, followed by other commands. In each, the first file found counts.
_OTHER_TOOLS = (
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


class _Guess(NamedTuple):
    command: str
    runs_tests: bool


def test_command(root: str | Path) -> str:
    """Return the likeliest command to run the tests, or "" if none is found."""
    return next((guess.command for guess in _guesses(Path(root)) if guess.runs_tests), "")


def all_commands(root: str | Path) -> list[str]:
    """Return every command that is found, for tests and for builds."""
    return list(dict.fromkeys(guess.command for guess in _guesses(Path(root))))


def _guesses(root: Path) -> list[_Guess]:
    return [*_for_task_runners(root), *_for_node(root), *_for_python(root), *_for_other_tools(root)]


def _for_task_runners(root: Path) -> Iterator[_Guess]:
    for program, names in _TASK_FILES.items():
        targets = re.findall(r"(?m)^([\w-]+) *:(?!=)", "\n".join(_read(root / name) for name in names))
        yield from (_Guess(f"{program} {task}", task == "test") for task in ("test", *_OTHER_TASKS) if task in targets)


def _for_node(root: Path) -> Iterator[_Guess]:
    try:
        scripts = dict(json.loads(_read(root / "package.json"))["scripts"])
    except (ValueError, KeyError, TypeError):
        return
    manager = next((name for lock, name in _NODE_MANAGERS.items() if (root / lock).exists()), "npm")
    if "test" in scripts and "no test specified" not in str(scripts["test"]):
        if manager != "bun":  # `bun test` is its own runner, not the script
            yield _Guess(f"{manager} test", runs_tests=True)
        yield _Guess(f"{manager} run test", runs_tests=True)
    yield from (_Guess(f"{manager} run {task}", runs_tests=False) for task in _OTHER_TASKS if task in scripts)


def _for_python(root: Path) -> Iterator[_Guess]:
    prefix = next((runner for lock, runner in _PYTHON_RUNNERS.items() if (root / lock).exists()), "")
    names_pytest = any("pytest" in _read(root / name) for name in _PYTHON_SETTINGS)
    if names_pytest or any(_has_file(root, pattern) for pattern in _PYTEST_FILES):
        if not prefix and (root / ".venv/bin/pytest").exists():
            prefix = ".venv/bin/"
        for command in (prefix + "pytest", "pytest", "python -m pytest", "python3 -m pytest"):
            yield _Guess(command, runs_tests=True)
    elif (root / "manage.py").exists():
        yield _Guess(prefix + "python manage.py test", runs_tests=True)


def _for_other_tools(root: Path) -> Iterator[_Guess]:
    for choices in _OTHER_TOOLS:
        commands = next((listed for pattern, listed in choices.items() if _has_file(root, pattern)), ())
        yield from (_Guess(command, runs_tests=index == 0) for index, command in enumerate(commands))


def _has_file(root: Path, pattern: str) -> bool:
    return any(root.glob(pattern))


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
