"""The user's folders, as platformdirs gives them.

Its answer is recorded at one fixed path. That spares the fast paths its import, and lets a desktop host, which starts
without the shell's `XDG_*` variables, find the same settings and data as the terminal.
"""

from __future__ import annotations

import os

import platformdirs

from shellhook.core import writing

_FORMAT = "1"
_CONFIG, _DATA, _CACHE = range(3)
_answers: dict[tuple[str, ...], list[str]] = {}
_serves_a_shell = False


def home() -> str:
    return os.environ.get("HOME", "").rstrip("/") or os.path.expanduser("~")


def config() -> str:
    return _folders()[_CONFIG]


def data() -> str:
    return _folders()[_DATA]


def cache() -> str:
    return _folders()[_CACHE]


def record_file() -> str:
    """A line each: the format, the three folders, then the home and the variables that they follow from."""
    return home() + "/.local/state/shellhook/folders"


def serve_a_shell() -> None:
    """Say that this process has a person's own environment, so the record should follow it."""
    global _serves_a_shell
    _serves_a_shell = True


def forget() -> None:
    """Decide anew at the next question, as a fresh process would."""
    _answers.clear()


def record() -> None:
    """Record the folders in use, for a command that sets shellhook up or changes a setting."""
    if not os.environ.get("SHELLHOOK_HOME") and _folders() == _from_platformdirs() and _read()[1] != _inputs():
        _write(_folders(), _inputs())


def _inputs() -> tuple[str, ...]:
    get = os.environ.get
    return home(), get("XDG_CONFIG_HOME", ""), get("XDG_DATA_HOME", ""), get("XDG_CACHE_HOME", "")


def _folders() -> list[str]:
    if moved := os.environ.get("SHELLHOOK_HOME"):
        moved = os.path.abspath(moved)
        return [moved, moved + "/data", moved + "/cache"]
    inputs = _inputs()
    if inputs not in _answers:
        _answers[inputs] = _decide(inputs)
    return _answers[inputs]


def _decide(inputs: tuple[str, ...]) -> list[str]:
    recorded, its_inputs = _read()
    if its_inputs == inputs:
        return recorded
    if its_inputs[:1] != inputs[:1]:
        _write(own := _from_platformdirs(), inputs)
        return own
    if _serves_a_shell or "SHELLHOOK_SESSION" in os.environ:
        own = _from_platformdirs()
        # A variable that is set for a moment must not lead agents away from the real settings.
        if _serves_a_shell and all(os.path.isdir(own[i]) or not os.path.isdir(recorded[i]) for i in (_CONFIG, _DATA)):
            _write(own, inputs)
        return own
    follows = [given in ("", theirs) for given, theirs in zip(inputs[1:], its_inputs[1:], strict=True)]
    if not any(map(os.path.isdir, recorded)):
        return _from_platformdirs()
    own = recorded if all(follows) else _from_platformdirs()
    return [(recorded if is_followed else own)[index] for index, is_followed in enumerate(follows)]


def _from_platformdirs() -> list[str]:
    found = platformdirs.PlatformDirs("shellhook")
    return [found.user_config_dir, found.user_data_dir, found.user_cache_dir]


def _read() -> tuple[list[str], tuple[str, ...]]:
    try:
        with open(record_file(), "rb", buffering=0) as file:
            version, *lines = os.fsdecode(file.read()).split("\n")
    except OSError:
        return [], ()
    return (lines[:3], tuple(lines[3:7])) if version == _FORMAT and len(lines) == 8 else ([], ())


def _write(folders: list[str], inputs: tuple[str, ...]) -> None:
    try:
        content = "".join(line + "\n" for line in (_FORMAT, *folders, *inputs))
        writing.write_atomically(record_file(), os.fsencode(content), durable=False)
    except OSError:
        pass  # each process then asks platformdirs
