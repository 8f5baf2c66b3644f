"""The server profile's locks, and the unlocks that lift them for a while."""

import os
import stat
import time
from dataclasses import replace

from shellhook.core import folders, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Risk
from shellhook.core.records import name_for
from shellhook.policy.concern import Concern


def apply_locks(concerns: list[Concern], line: Line) -> list[Concern]:
    """Deny what a server refuses, unless a person has unlocked it, and add a concern for each locked program."""
    is_person = line.request.actor == "human"
    locked_programs = line.settings["server.locked"]
    found = []
    for concern in concerns:
        if concern.call and (concern.risk == Risk.CRITICAL or "refused_on_servers" in concern.rule):
            is_unlocked = is_person and _is_unlocked(concern.call.family)
            concern = replace(concern, is_unlocked=is_unlocked, action=None if is_unlocked else "deny")
        found.append(concern)
    for call in line.calls:
        for program in dict.fromkeys([*call.wrappers, call.listed_as(locked_programs)]):
            if program in locked_programs and not (is_person and _is_unlocked(program)):
                lock = Concern.from_rule("server.locked", program, Effect("control", program, call), action="deny")
                found.append(replace(lock, locked_program=program))
    return found


def unlock(program: str, until: float) -> None:
    relock(program)
    for path in _marker_files(program):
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
    for path in _marker_files(program):
        if os.path.lexists(path) and os.lstat(path).st_uid == os.getuid():
            os.unlink(path)


def _marker_files(program: str) -> list[str]:
    """Return the paths at which a program's unlock may be recorded, in order of preference.

    An unlock is an empty file whose modification time is its end, so it needs no disk space. If even that cannot be
    created in the data folder, a temporary folder serves.
    """
    name = f"shellhook-unlock-1-{name_for(os.fsencode(folders.data()), 61)}-{program}"
    return [f"{folder}/{name}" for folder in (folders.data(), f"/run/user/{os.getuid()}", "/dev/shm", "/tmp")]


def _is_unlocked(program: str) -> bool:
    for path in _marker_files(program):
        try:
            status = os.lstat(path)
        except (OSError, ValueError):
            continue
        is_ours = stat.S_ISREG(status.st_mode) and status.st_uid == os.getuid() and status.st_nlink == 1
        if is_ours and status.st_mtime > time.time():
            return True
    return False
