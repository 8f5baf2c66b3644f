"""The folders for the user's settings, data and cache.

platformdirs chooses them, and its answer is recorded at one fixed path. A desktop agent starts without the shell's
`XDG_*` variables, and the record lets it find the same settings and data as the terminal.
"""

import functools
import os
from contextlib import suppress
from typing import NamedTuple

import platformdirs

from shellhook.core import writing

_RECORD_FORMAT = "1"
_RECORD_LINES = 7  # after the format: three folders, then the four inputs
_serves_a_shell = False

_Inputs = tuple[str, ...]  # the home, and then the XDG variable for each of the three folders


class _Folders(NamedTuple):
    config: str
    data: str
    cache: str


def home() -> str:
    return os.environ.get("HOME", "").rstrip("/") or os.path.expanduser("~")


def config() -> str:
    return _current().config


def data() -> str:
    return _current().data


def cache() -> str:
    return _current().cache


def record_file() -> str:
    """Return the record's path. Its lines are the format, the three folders, the home and the three variables."""
    return home() + "/.local/state/shellhook/folders"


def serve_a_shell() -> None:
    """Declare that this process has a person's own environment, so that the record may be updated from it."""
    global _serves_a_shell
    _serves_a_shell = True


def clear_cache() -> None:
    """Drop the remembered folders, so that the next call chooses them as a new process would."""
    _choose.cache_clear()


def record() -> None:
    """Record the folders in use. Commands that set shellhook up or change a setting call this."""
    if os.environ.get("SHELLHOOK_HOME") or _current() != _ask_platformdirs():
        return
    _, recorded_inputs = _read_record()
    if recorded_inputs != _inputs():
        _write_record(_current(), _inputs())


def _inputs() -> _Inputs:
    get = os.environ.get
    return home(), get("XDG_CONFIG_HOME", ""), get("XDG_DATA_HOME", ""), get("XDG_CACHE_HOME", "")


def _current() -> _Folders:
    if root := os.environ.get("SHELLHOOK_HOME"):
        root = os.path.abspath(root)
        return _Folders(root, root + "/data", root + "/cache")
    return _choose(_inputs())


@functools.cache
def _choose(inputs: _Inputs) -> _Folders:
    """Choose between the recorded folders and those that this process's environment gives."""
    recorded, recorded_inputs = _read_record()
    if recorded and recorded_inputs == inputs:
        return recorded
    own = _ask_platformdirs()
    if recorded is None or recorded_inputs[0] != inputs[0]:  # a record of another home is of no use
        _write_record(own, inputs)
        return own
    if _serves_a_shell and _hides_nothing(own, recorded):
        _write_record(own, inputs)
    if _serves_a_shell or "SHELLHOOK_SESSION" in os.environ or not any(map(os.path.isdir, recorded)):
        return own
    # Outside a guarded shell the record wins, unless this process has set a folder's variable to something else.
    choices = zip(own, recorded, inputs[1:], recorded_inputs[1:], strict=True)
    return _Folders(*(old if variable in ("", old_variable) else new for new, old, variable, old_variable in choices))


def _hides_nothing(own: _Folders, recorded: _Folders) -> bool:
    """Return whether the record may move. A variable set for a moment must not lead agents from the real settings."""
    pairs = ((own.config, recorded.config), (own.data, recorded.data))
    return all(os.path.isdir(new) or not os.path.isdir(old) for new, old in pairs)


def _ask_platformdirs() -> _Folders:
    found = platformdirs.PlatformDirs("shellhook")
    return _Folders(found.user_config_dir, found.user_data_dir, found.user_cache_dir)


def _read_record() -> tuple[_Folders | None, _Inputs]:
    try:
        with open(record_file(), "rb", buffering=0) as file:
            version, *lines = os.fsdecode(file.read()).split("\n")
    except OSError:
        return None, ()
    if version != _RECORD_FORMAT or len(lines) != _RECORD_LINES + 1:  # the last newline leaves an empty piece
        return None, ()
    return _Folders(*lines[:3]), tuple(lines[3:_RECORD_LINES])


def _write_record(folders: _Folders, inputs: _Inputs) -> None:
    content = "".join(line + "\n" for line in (_RECORD_FORMAT, *folders, *inputs))
    with suppress(OSError):  # without a record, each process asks platformdirs
        writing.write_atomically(record_file(), os.fsencode(content), durable=False)
