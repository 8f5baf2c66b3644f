"""One-time passes for an agent's denied call.

A denial leaves an offer. `shellhook allow-once` turns the offer into a pass, and repeating the call spends it.
"""

import hashlib
from contextlib import suppress

from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Line
from shellhook.core.records import Records
from shellhook.core.verdict import Verdict
from shellhook.store.database import storable

_PASS_SECONDS = 600
_OFFER_SECONDS = 86400
_CODE_LENGTH = 8
_FORMAT = "1"
_LONGEST_INPUT = 2000
_MOST_REASONS = 4
_RECORDS = Records("passes")


def look_up(line: Line) -> tuple[str, bool]:
    """Return the call's code, and whether it has a pass."""
    identity = _identity(line)
    code = identity[:_CODE_LENGTH]
    return code, _read(f"{code}.pass", _PASS_SECONDS)[:1] == [identity]


def offer(verdict: Verdict) -> None:
    """Record a denied call, so that a person can grant it a pass."""
    request = verdict.request
    subjects = [effect.target for effect in request.effects]
    if any(effect.kind == "tool" for effect in request.effects):
        subjects = [text.shorten(request.content, _LONGEST_INPUT)]
    call = request.command or " ".join([request.tool, *subjects])
    reasons = [f"{finding.rule}: {finding.message}" for finding in verdict.findings if finding.is_serious]
    lines = [call, f"in {request.cwd}", *reasons[:_MOST_REASONS]]
    if verdict.impact and verdict.impact.summary:
        lines.append(verdict.impact.summary)
    content = "\n".join([_FORMAT, _identity(verdict.line), storable("\n".join(lines))])
    with suppress(OSError):  # the call stays denied
        _RECORDS.write(f"{verdict.code}.offer", content)
        _RECORDS.remove_older_than(_OFFER_SECONDS)


def latest() -> tuple[str, float, str]:
    """Return the code, the time and the description of the last denial that has no pass yet."""
    offers = []
    for name in _RECORDS.names():
        if name.endswith(".offer") and (offered := _read(name, _OFFER_SECONDS)):
            offers.append((name.removesuffix(".offer"), _RECORDS.written_at(name), offered[1]))
    if not offers:
        raise UserError(tr("no call was denied in the last day"))
    return max(offers, key=lambda offer: offer[1])


def grant(code: str) -> str:
    """Turn an offer into a pass, and return the description of the call that may now run once."""
    offered = _read(f"{code}.offer", _OFFER_SECONDS) if code.isalnum() else []
    if not offered:
        raise UserError(tr("no call was denied with the code '{code}' in the last day", code=code))
    _RECORDS.write(f"{code}.pass", "\n".join([_FORMAT, *offered]))
    _RECORDS.remove(f"{code}.offer")
    return offered[1]


def spend(code: str) -> None:
    """Use a pass up. If two calls try at once, one of them gets a UserError."""
    if not _RECORDS.remove(f"{code}.pass"):
        raise UserError("the one-time pass for this call has been used")


def _identity(line: Line) -> str:
    """Return a hash of the call and of the scripts and variables that decide what it does, to which a pass is bound.

    The short code that a person types is the start of this hash, and only serves to find the record.
    """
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
