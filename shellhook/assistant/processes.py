"""Finds the processes that a command would signal by name, so that they can be shown before it runs."""

import os
import re
import subprocess

from shellhook.assistant import privacy
from shellhook.core.model import Call
from shellhook.core.verdict import Verdict

_SECONDS = 2
_LONGEST_ROW = 110
_SIGNAL = re.compile(r"-(?:\d+|(?:SIG)?[A-Z]{3,}\d?|e|-echo|-signal=.*)")


def signalled(verdict: Verdict) -> list[str] | None:
    """Return a row for each process, with its id, user and command.

    Return None if the line signals none by name, or if there is no telling which.
    """
    searches = [_search(call) for call in verdict.calls if call.program in ("pkill", "killall") and not call.nested]
    if not searches or not all(searches):
        return None
    try:
        found = {number for search in searches for words in search for number in _output(["pgrep", *words]).split()}
        found.discard(str(os.getpid()))  # our own command line holds the request
        rows = _output(["ps", "-o", "pid=,user=,args=", "-p", ",".join(found)]) if found else ""
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return [privacy.mask_and_shorten(" ".join(row.split()), _LONGEST_ROW) for row in rows.splitlines()]


def _search(call: Call) -> list[list[str]]:
    """Return the argument lists with which pgrep finds the same processes. Return none if that cannot be told."""
    if call.host or not call.known or "xargs" in call.wrappers:
        return []
    words = [word for word in call.argv[1:] if not _SIGNAL.fullmatch(word)]
    if call.program == "pkill":
        return [] if "--signal" in words else [words]
    return [] if any(word.startswith("-") for word in words) else [["-x", re.escape(name)] for name in words]


def _output(arguments: list[str]) -> str:
    done = subprocess.run(arguments, capture_output=True, stdin=subprocess.DEVNULL, timeout=_SECONDS, check=False)
    if done.returncode > 1:  # 1 is for no match
        raise subprocess.CalledProcessError(done.returncode, arguments)
    return done.stdout.decode(errors="replace")
