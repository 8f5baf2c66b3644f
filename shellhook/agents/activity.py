"""What the hook remembers between calls. A disk that cannot be written costs the memory, and never the answer."""

from __future__ import annotations

import os
import time

from shellhook import gate
from shellhook.agents import payload
from shellhook.core import files, folders, writing
from shellhook.core.errors import UserError
from shellhook.core.model import Request
from shellhook.core.paths import is_within

_CLAIM_SECONDS = 30


def _name(key: str) -> str:
    return files.short_name(key.encode(errors="backslashreplace"), 127)


def last_calls(host_name: str) -> dict[str, float]:
    """When the host last called from each folder that it was opened in."""
    folder, times = payload.calls_folder(host_name), dict[str, float]()
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        try:
            opened_in = os.path.realpath(files.read_text(f"{folder}/{name}"))
            times[opened_in] = max(times.get(opened_in, 0), os.path.getmtime(f"{folder}/{name}"))
        except (OSError, ValueError, UserError):
            continue
    return times


def last_call(host_name: str, within: str = "/") -> float | None:
    """When the host last called from a folder at or below `within`."""
    top, calls = os.path.realpath(within), last_calls(host_name)
    return max((when for folder, when in calls.items() if is_within(folder, top)), default=None)


def earlier_answer(call: payload.Payload, request: Request, passes: bool) -> bool | None:
    """Whether a hook of ours has passed this very call, or None if this one is first.

    A host runs every hook that it finds: the user's, the project's, and maybe those of another host. One runs them all
    again after its own prompt. Only the first may log the call, keep copies and spend a one-time pass.
    """
    launcher = os.environ.get("SHELLHOOK_LAUNCHER")
    if not launcher or not call.call_id:
        return None
    folder = f"{folders.data()}/hooks-1/claims/{call.host.name}"
    claim = f"{folder}/{_name(' '.join([call.session, call.call_id, call.tool, request.command, request.content]))}"
    visit = f"{claim}.{_name(launcher)}"
    try:
        writing.make_private_folder(folder)
        _drop_old_claims(folder, payload.LONGEST_CALL_SECONDS if call.host.calls_again else _CLAIM_SECONDS)
        if not _is_first(visit):
            is_passed = call.host.calls_again and os.readlink(claim) == "True"
            if is_passed and _is_first(f"{visit}.again") and _resume(call):
                return True
            for name in os.listdir(folder):  # the host has used the id again
                if name.startswith(os.path.basename(claim)) and name != os.path.basename(visit):
                    os.unlink(f"{folder}/{name}")
        if not _is_first(claim, str(passes)):
            return os.readlink(claim) == "True"
    except OSError:
        pass
    return None


def _is_first(path: str, content: str = "-") -> bool:
    """A link is made with its content in one step, and by one caller only."""
    try:
        os.symlink(content, path)
    except FileExistsError:
        return False
    return True


def _resume(call: payload.Payload) -> bool:
    """Returns whether the call is back from the host's question, as it is if it has not ended."""
    return gate.Run(call.caller()).keep_waiting(starts_now=True)


def _drop_old_claims(folder: str, seconds: int) -> None:
    for entry in os.scandir(folder):
        try:
            if time.time() - entry.stat(follow_symlinks=False).st_mtime > seconds:
                os.unlink(entry.path)
        except FileNotFoundError:
            continue
