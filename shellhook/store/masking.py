"""The one function through which every text goes before it is stored or sent to a model."""

from __future__ import annotations

from shellhook import settings
from shellhook.effects import catalog

# Each shape and each secret's name holds one of these, or a long word.
_SIGNS = (
    *("pass", "pw", "pat", "dsn", "auth", "sig", "pin", "otp", "psk", "jwt", "salt", "cred", "hook", "secret", "token"),
    *("cookie", "sessionid", "key", "@", "bearer", "code=", "identified", "/services/", "/bot", "密", "口令", "令牌"),
)
_SHORTEST_TOKEN = 10
_TOKEN_STARTS = (
    "sk-",
    "k_",
    "whsec",
    "gh",
    "xox",
    "akia",
    "asia",
    "aiza",
    "ya29",
    "hf_",
    "npm_",
    "dop_",
    "pypi-",
    "hv",
)
_SHORTEST_REPEATED = 4
_AS_BLANKS = dict.fromkeys(map(ord, "\"'`\\;|&(){}<>/="), " ")


def may_hold_secret(text: str) -> bool:
    """False only if `mask` would change nothing. It loads no `re`, which takes longer than a whole check."""
    return _has_sign(text) or bool(_named(text, _programs()))


def mask(text: str, beside: str = "") -> str:
    """Hides what a program's rule declares secret, and then what has a secret's shape or name.

    `beside` is the command that the text tells of. Its secrets are hidden here too, where nothing else may mark them.
    """
    places = _spans(text)
    for secret in {beside[start:end] for start, end in _spans(beside) if end - start >= _SHORTEST_REPEATED}:
        position = -len(secret)
        while (position := text.find(secret, position + len(secret))) >= 0:
            places.append((position, position + len(secret)))
    if not places:
        return text
    from shellhook.core import masking

    return masking.hidden(text, places)


def _spans(text: str) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    if text and (names := _named(text, programs := _programs())):
        from shellhook.effects import secrets_in_words

        found += secrets_in_words.spans(text, programs, names)
    if _has_sign(text):
        from shellhook.core import masking

        found += masking.spans(text)
    return found


def _programs() -> catalog.Catalog:
    """With the user's own rules, and no project's: what is stored is not tied to a folder."""
    return catalog.load(settings.load("/"))


def _has_sign(text: str) -> bool:
    lowered = text.lower()
    if any(sign in lowered for sign in _SIGNS):
        return True
    long_words = (word for word in lowered.translate(_AS_BLANKS).split() if len(word) >= _SHORTEST_TOKEN)
    return any(start in word for word in long_words for start in (*_TOKEN_STARTS, "sg.", "eyj"))


def _named(text: str, programs: catalog.Catalog) -> list[str]:
    return [word for word in set(text.translate(_AS_BLANKS).split()) if "secret_options" in programs.entry(word)]
