"""One-time passes. A denial leaves an offer; `shellhook allow-once` turns it into a pass; the same call spends it."""

from __future__ import annotations

import hashlib
import os
import time

from shellhook.core import files, folders, text, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Line
from shellhook.core.verdict import Verdict
from shellhook.store.database import storable

LIFE_SECONDS = 600
_OFFER_SECONDS = 86400
_CODE_LENGTH = 8
_FORMAT = "1"
_LONGEST_INPUT = 2000
_MOST_REASONS = 4


def _folder() -> str:
    return folders.data() + "/passes"


def _identity(line: Line) -> str:
    """Binds a pass to the whole call, and to all that gave it its meaning. The short code only finds it."""
    request = line.request
    of_tool = (request.tool, request.content, [effect.target for effect in request.effects])
    call: tuple[object, ...] = (request.cwd, of_tool if request.content else request.command)
    if line.sources or "$" in request.command or any(effect.origin for effect in line.effects):
        call += (sorted(line.sources), [(effect.kind, effect.target) for effect in line.effects])
    return hashlib.sha256(ascii(call).encode()).hexdigest()


def _read(path: str, life_seconds: int) -> list[str]:
    """The identity and the description, if the file is there, is ours and is young enough."""
    try:
        if not 0 <= time.time() - os.path.getmtime(path) + 1 <= life_seconds:
            return []
        version, *rest = files.read_text(path).split("\n", 2)
    except (OSError, UserError):
        return []
    return rest if version == _FORMAT and len(rest) == 2 else []


def look_up(line: Line) -> tuple[str, bool]:
    """The call's code, and whether it has a pass."""
    identity = _identity(line)
    code = identity[:_CODE_LENGTH]
    return code, _read(f"{_folder()}/{code}.pass", LIFE_SECONDS)[:1] == [identity]


def offer(verdict: Verdict) -> None:
    request = verdict.request
    subjects = [effect.target for effect in request.effects]
    if any(effect.kind == "tool" for effect in request.effects):
        subjects = [text.shorten(request.content, _LONGEST_INPUT)]
    call = request.command or " ".join([request.tool, *subjects])
    reasons = [f"{finding.rule}: {finding.message}" for finding in verdict.findings if finding.is_serious]
    impact = [verdict.impact.summary] if verdict.impact and verdict.impact.summary else []
    described = "\n".join([call, f"in {request.cwd}", *reasons[:_MOST_REASONS], *impact])
    content = "\n".join([_FORMAT, _identity(verdict.line), storable(described)])
    try:
        writing.write_atomically(f"{_folder()}/{verdict.code}.offer", content.encode(), durable=False)
        for entry in os.scandir(_folder()):
            if time.time() - entry.stat().st_mtime > _OFFER_SECONDS:
                os.unlink(entry.path)
    except OSError:
        pass  # the call stays denied


def latest() -> tuple[str, float, str]:
    """The code, the time and the description of the last denial that has no pass yet."""
    offers = []
    for name in os.listdir(_folder()) if os.path.isdir(_folder()) else ():
        path = f"{_folder()}/{name}"
        if name.endswith(".offer") and (offered := _read(path, _OFFER_SECONDS)):
            offers.append((name.removesuffix(".offer"), os.path.getmtime(path), offered[1]))
    if not offers:
        raise UserError(tr("no call was denied in the last day"))
    return max(offers, key=lambda offer: offer[1])


def grant(code: str) -> str:
    """Returns the call that may now run once."""
    offered = _read(f"{_folder()}/{code}.offer", _OFFER_SECONDS) if code.isalnum() else []
    if not offered:
        raise UserError(tr("no call was denied with the code '{code}' in the last day", code=code))
    writing.write_atomically(f"{_folder()}/{code}.pass", "\n".join([_FORMAT, *offered]).encode())
    os.unlink(f"{_folder()}/{code}.offer")
    return offered[1]


def spend(code: str) -> None:
    """Of two calls at once, only one can remove the file."""
    try:
        os.unlink(f"{_folder()}/{code}.pass")
    except OSError:
        raise UserError("the one-time pass for this call has been used") from None
