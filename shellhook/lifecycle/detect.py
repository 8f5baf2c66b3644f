"""Works out a project's test and build commands from the files at its root. It runs nothing."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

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
class Commands:
    test: str  # empty if none was found
    all: list[str]  # tests and builds


def commands(root: str | Path) -> Commands:
    top = Path(root)
    found = [*_make(top), *_node(top), *_python(top), *_by_file(top)]
    test = next((command for command, is_test in found if is_test), "")
    return Commands(test, list(dict.fromkeys(command for command, _ in found)))


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _make(top: Path) -> _Found:
    for program, names in (("make", ("GNUmakefile", "Makefile", "makefile")), ("just", ("justfile", "Justfile"))):
        targets = re.findall(r"(?m)^([\w-]+) *:(?!=)", "\n".join(_text(top / name) for name in names))
        yield from ((f"{program} {task}", task == "test") for task in ("test", *_OTHER_TASKS) if task in targets)


def _node(top: Path) -> _Found:
    try:
        scripts = dict(json.loads(_text(top / "package.json"))["scripts"])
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
    if any("pytest" in _text(top / name) for name in _PYTHON_SETTINGS) or any(any(top.glob(p)) for p in places):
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
