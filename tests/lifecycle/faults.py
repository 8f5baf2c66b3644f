"""Breaks the Nth write to the disk, wherever in the code it is made."""

import errno
import os
import signal
import sys
import traceback
import warnings
from pathlib import Path

from shellhook.core.errors import UserError

_WRITING_EVENTS = {"os.rename", "os.mkdir", "os.remove", "os.rmdir", "os.chmod", "os.utime", "os.link", "os.symlink"}
_FINISHED, _REFUSED, _SURVIVED, _CRASHED = range(4)


def interrupted(action, number, how):
    """Run `action` in a child whose write `number` (from 1) meets a full disk (`fail`) or SIGKILL (`kill`).

    Returns whether it made that many writes.
    """
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        os._exit(_run(action, number, how))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status != _CRASHED
    return status != _FINISHED


def snapshot(root):
    """Every name below the root, with its content and mode."""
    return {
        str(path.relative_to(root)): (path.read_bytes() if path.is_file() else None, path.lstat().st_mode)
        for path in Path(root).rglob("*")
    }


def _run(action, number, how):
    writes = 0

    def watch(event, arguments):
        nonlocal writes
        if event in _WRITING_EVENTS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            writes += 1
            if writes == number and how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if writes == number:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    sys.dont_write_bytecode = True
    sys.addaudithook(watch)
    try:
        action()
    except BaseException as error:
        if writes >= number and isinstance(error, UserError | OSError):
            return _REFUSED
        traceback.print_exc()
        return _CRASHED
    return _SURVIVED if writes >= number else _FINISHED
