"""The server profile's locks, and the unlocks that lift them for a while."""

from __future__ import annotations

import os
import stat
import time

from shellhook.core import folders, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Risk
from shellhook.core.records import name_for
from shellhook.policy.concern import Concern


def locked(concerns: list[Concern], line: Line) -> list[Concern]:
    """The concerns with the worst ones refused, and one more for each locked program."""
    is_person, listed = line.request.actor == "human", line.settings["server.locked"]
    found = []
    for concern in concerns:
        call = concern.effect.call if concern.effect else None
        if call and (concern.risk == Risk.CRITICAL or "refused_on_servers" in concern.rule):
            unlocked = is_person and unlocked_until(call.family) > 0
            concern = concern.but(unlocked=unlocked, action=None if unlocked else "deny")
        found.append(concern)
    for call in line.calls:
        for program in dict.fromkeys([*call.wrappers, call.listed_as(listed)]):
            if program in listed and not (is_person and unlocked_until(program)):
                concern = Concern("server.locked", program, Effect("control", program, call), action="deny")
                found.append(concern.but(locks=program))
    return found


def _marks(program: str) -> list[str]:
    """An unlock is an empty file whose time is its end, so it needs no disk space. Memory serves if even that fails."""
    name = f"shellhook-unlock-1-{name_for(os.fsencode(folders.data()), 61)}-{program}"
    return [f"{folder}/{name}" for folder in (folders.data(), f"/run/user/{os.getuid()}", "/dev/shm", "/tmp")]


def unlocked_until(program: str) -> float:
    """When the unlock ends; 0 if there is none."""
    for path in _marks(program):
        try:
            status = os.lstat(path)
        except (OSError, ValueError):
            continue
        is_ours = stat.S_ISREG(status.st_mode) and status.st_uid == os.getuid() and status.st_nlink == 1
        if is_ours and status.st_mtime > time.time():
            return status.st_mtime
    return 0


def unlock(program: str, until: float) -> None:
    relock(program)
    for path in _marks(program):
        try:
            if os.path.dirname(path) == folders.data():
                writing.make_private_folder(folders.data())
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            os.utime(path, (until, until))
        except OSError:
            continue
        return
    raise UserError(tr("cannot record the unlock in {path} or in any temporary folder", path=folders.data()))


def relock(program: str) -> None:
    for path in _marks(program):
        if os.path.lexists(path) and os.lstat(path).st_uid == os.getuid():
            os.unlink(path)
