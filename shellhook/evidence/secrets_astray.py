"""Secrets in a file whose name raises no suspicion. Only sure ones count: a guess would stop honest work."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from shellhook.core import masking, secrets
from shellhook.effects import secrets as quick_test
from shellhook.evidence import secrets_in_git

if TYPE_CHECKING:
    from shellhook.reach.line import Reach

_PIECE = re.compile(r"[A-Za-z0-9+/]{20,}")
_MADE_UP = re.compile(r"(?i)example|abcdef|123456")
_SHORTEST_PRIVATE_KEY = 60


def spans(text: str, path: str, reach: Reach) -> list[tuple[int, int]]:
    """A private key, a provider's live token, or a copy of a secret from the project's `.env` or the environment."""
    found = [(at, end) for at, end in masking.spans(text) if _is_key(text[max(0, at - 40) : at], text[at:end])]
    copies = [
        match.span(1)
        for name, value in quick_test.known_values(reach.line.request)
        if secrets.is_secret(name, value)
        for match in re.finditer(_as_copied(name, value), text, re.MULTILINE)
    ]
    # What is committed, and in `.env` too, is the project's default.
    return found + copies if copies and not secrets_in_git.is_committed(path, reach) else found


def _is_key(before: str, value: str) -> bool:
    is_private = before.endswith("PRIVATE KEY-----") and len(value) >= _SHORTEST_PRIVATE_KEY
    has_shape = is_private or value.startswith(secrets.LIVE_STARTS) or "secret_access_key" in before.lower()
    is_random = any(map(secrets.looks_random, (value, *_PIECE.findall(value))))
    return has_shape and is_random and not _MADE_UP.search(value)


def _as_copied(name: str, value: str) -> str:
    """A password that a person chose may be a word of any text, so it counts only on its own line."""
    start = "" if secrets.looks_random(value) else rf"^(?:export |declare -x )?{re.escape(name)}=['\"]?"
    return f"{start}({re.escape(value)})"
