"""One-time passes. A denial leaves an offer; `shellhook allow-once` turns it into a pass; the same call spends it."""

from __future__ import annotations

import hashlib
from contextlib import suppress

from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Line
from shellhook.core.records import Records
from shellhook.core.verdict import Verdict
from shellhook.store.database import storable

LIFE_SECONDS = 600
_OFFER_SECONDS = 86400
_CODE_LENGTH = 8
_FORMAT = "1"
_LONGEST_INPUT = 2000
_MOST_REASONS = 4


_RECORDS = Records("passes")


def _identity(line: Line) -> str:
    """Binds a pass to the whole call, and to all that gave it its meaning. The short code only finds it."""
    request = line.request
    of_tool = (request.tool, request.content, [effect.target for effect in request.effects])
    call: tuple[object, ...] = (request.cwd, of_tool if request.content else request.command)
    if line.sources or "$" in request.command or any(effect.origin for effect in line.effects):
        call += (sorted(line.sources), [(effect.kind, effect.target) for effect in line.effects])
    return hashlib.sha256(ascii(call).encode()).hexdigest()


def _read(name: str, life_seconds: int) -> list[str]:
    """Return the identity and the description, or nothing if the record is missing, too old or of another version."""
    try:
        version, *rest = (_RECORDS.read(name, life_seconds) or "").split("\n", 2)
    except OSError:
        return []
    return rest if version == _FORMAT and len(rest) == 2 else []


def look_up(line: Line) -> tuple[str, bool]:
    """The call's code, and whether it has a pass."""
    identity = _identity(line)
    code = identity[:_CODE_LENGTH]
    return code, _read(f"{code}.pass", LIFE_SECONDS)[:1] == [identity]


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
    with suppress(OSError):  # the call stays denied
        _RECORDS.write(f"{verdict.code}.offer", content)
        _RECORDS.remove_older_than(_OFFER_SECONDS)


def latest() -> tuple[str, float, str]:
    """The code, the time and the description of the last denial that has no pass yet."""
    offers = []
    for name in _RECORDS.names():
        if name.endswith(".offer") and (offered := _read(name, _OFFER_SECONDS)):
            offers.append((name.removesuffix(".offer"), _RECORDS.written_at(name), offered[1]))
    if not offers:
        raise UserError(tr("no call was denied in the last day"))
    return max(offers, key=lambda offer: offer[1])


def grant(code: str) -> str:
    """Returns the call that may now run once."""
    offered = _read(f"{code}.offer", _OFFER_SECONDS) if code.isalnum() else []
    if not offered:
        raise UserError(tr("no call was denied with the code '{code}' in the last day", code=code))
    _RECORDS.write(f"{code}.pass", "\n".join([_FORMAT, *offered]))
    _RECORDS.remove(f"{code}.offer")
    return offered[1]


def spend(code: str) -> None:
    """Of two calls at once, only one can remove the file."""
    if not _RECORDS.remove(f"{code}.pass"):
        raise UserError("the one-time pass for this call has been used")
