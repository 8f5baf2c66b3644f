"""The server profile's locks, and the unlocks that lift them for a while."""

from __future__ import annotations

import os
import stat
import time

from shellhook.core import files, folders, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import CRITICAL, Effect
from shellhook.policy import findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Verdict

_REFUSED_RULES = ("rsync.top-level", "rsync.top-level-delete")


def lock(verdict: Verdict) -> None:
    is_person = verdict.request.actor == "human"
    for finding in verdict.findings:
        call = finding.effect.call if finding.effect else None
        if call and (finding.risk == CRITICAL or finding.rule in _REFUSED_RULES):
            finding.unlocked = is_person and unlocked_until(call.family) > 0
            finding.action = "" if finding.unlocked else "deny"
    for call in verdict.calls:
        for program in dict.fromkeys([*call.wrappers, call.listed_as(verdict.settings["server.locked"])]):
            if program in verdict.settings["server.locked"] and not (is_person and unlocked_until(program)):
                finding = findings.named("server.locked", program, Effect("control", program, call), action="deny")
                finding.locks = program
                verdict.findings.append(finding)


def _marks(program: str) -> list[str]:
    """An unlock is an empty file whose time is its end, so it needs no disk space. Memory serves if even that fails."""
    name = f"shellhook-unlock-1-{files.short_name(os.fsencode(folders.data()), 61)}-{program}"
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
