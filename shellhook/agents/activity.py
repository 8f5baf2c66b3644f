"""What the hook remembers between calls. A disk that cannot be written costs the memory, and never the answer."""

from __future__ import annotations

import os
import time

from shellhook.agents import payload
from shellhook.core import files, folders
from shellhook.core.errors import UserError
from shellhook.core.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Request

_CLAIM_SECONDS = 30


def _name(key: str) -> str:
    return files.short_name(key.encode(errors="backslashreplace"), 127)


def last_call(host_name: str, within: str = "/") -> float | None:
    """When the host last called from a folder at or below `within`."""
    folder = payload.calls_folder(host_name)
    times = []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        try:
            if is_within(os.path.realpath(files.read_text(f"{folder}/{name}")), os.path.realpath(within)):
                times.append(os.path.getmtime(f"{folder}/{name}"))
        except (OSError, ValueError, UserError):
            continue
    return max(times, default=None)


def earlier_answer(call: payload.Payload, request: Request, passes: bool) -> bool | None:
    """Whether another hook of ours has passed this very call, or None if this one is first.

    A host runs every hook that it finds: the user's, the project's, and maybe those of another host. Only the first
    may log the call, keep copies and spend a one-time pass.
    """
    launcher = os.environ.get("SHELLHOOK_LAUNCHER")
    if not launcher or not call.call_id:
        return None
    from shellhook.core import writing

    folder = f"{folders.data()}/hooks-1/claims"
    claim = f"{folder}/{_name(' '.join([call.session, call.call_id, call.tool, request.command, request.content]))}"
    try:
        writing.make_private_folder(folder)
        _drop_old_claims(folder)
        try:
            os.symlink(launcher, f"{claim}.{_name(launcher)}")
        except FileExistsError:  # this hook has been here, so the host has used the id again
            for name in os.listdir(folder):
                if name.startswith(os.path.basename(claim)) and not name.endswith(_name(launcher)):
                    os.unlink(f"{folder}/{name}")
        try:
            os.symlink(str(passes), claim)  # made with its content in one step, by one caller only
        except FileExistsError:
            return os.readlink(claim) == "True"
    except OSError:
        pass
    return None


def _drop_old_claims(folder: str) -> None:
    for entry in os.scandir(folder):
        try:
            if time.time() - entry.stat(follow_symlinks=False).st_mtime > _CLAIM_SECONDS:
                os.unlink(entry.path)
        except FileNotFoundError:
            continue
