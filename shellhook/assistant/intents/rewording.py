"""Works a change such as "20 instead" into the request that it follows."""

import os
import re

from shellhook.assistant.intents import table, tokens
from shellhook.assistant.intents.sentence import GLUE
from shellhook.assistant.intents.tokens import Token

_VALUE = r"[A-Za-z0-9_./][A-Za-z0-9_./:@%+=-]*"  # needs no quoting
_SWAPS = (
    rf"(?P<new>{_VALUE}),? (?:instead of|rather than|not) (?P<old>{_VALUE})",
    rf"(?:change|replace|swap) (?P<old>{_VALUE}) (?:to|with|for) (?P<new>{_VALUE})",
    rf"把?\s*(?P<old>{_VALUE})\s*[改换][成为]\s*(?P<new>{_VALUE})",
)
_FRAME = (
    r"\b(?:actually|instead|but|also|same|only|use|please|make (?:it|that|them)|change (?:it|that) to)\b|^no\b"
    r"|还是|不对|只要|再加上?|[改换][成为用]|吧|[,，。!！]"
)
_AMOUNT = r"\d[\d.]*\s*个?(?:[A-Za-z]+|分钟|小时|[天周月年兆])"


def swapped(text: str, change: str) -> str:
    """With the one value that the change names replaced; or nothing."""
    plain = _without_frame(change.replace("instead of", "rather than"), keep=r"[改换][成为]")
    for pattern in _SWAPS:
        if swap := re.fullmatch(pattern, plain, re.IGNORECASE):
            edge = r"\d" if swap["old"].isdigit() else "[A-Za-z0-9_]"  # 640 is a part of 640x480
            result, count = re.subn(f"(?<!{edge}){re.escape(swap['old'])}(?!{edge})", swap["new"], text)
            return result if count == 1 else ""
    return ""


def merged(request: str, change: str, cwd: str) -> str:
    """Each value takes the place of the request's one value of its kind. The other words are added at the end."""
    if result := swapped(request, change):
        return result
    vocabulary, change = table.load()[1], _without_frame(change)
    new = tokens.read(change, vocabulary, cwd)
    added: list[str] = []
    for index, token in enumerate(new):
        old = tokens.read(request, vocabulary, cwd)
        kind = _kind(token, cwd)
        alike = [place for place, each in enumerate(old) if kind and _kind(each, cwd) == kind]
        if len(alike) > 1 and index:  # "to docs" is for the value that follows "to"
            alike = [place for place in alike if place and old[place - 1].concept == new[index - 1].concept]
        if len(alike) == 1:
            before = old[alike[0]]
            written = _with_amount(request[before.start : before.end], token, change[token.start : token.end])
            request = request[: before.start] + written + request[before.end :]
            if index and new[index - 1].concept in GLUE:
                del added[-1:]
        elif token.concept in GLUE or token.kind != "word" or token.key not in {each.key for each in old}:
            added.append(change[token.start : token.end])
    return " ".join([request, *added])


def _without_frame(change: str, keep: str = "$^") -> str:
    bare = re.sub(_FRAME, lambda found: found[0] if re.match(keep, found[0]) else " ", change, flags=re.IGNORECASE)
    return " ".join(bare.split())


def _kind(token: Token, cwd: str) -> str:
    path = os.path.join(cwd, os.path.expanduser(token.text))
    if token.kind in ("word", "literal") and os.path.lexists(path):
        return "folder" if os.path.isdir(path) else "file"
    if token.kind == "word":
        return "kind" if token.key in table.load()[1].kinds else ""
    return token.kind


def _with_amount(old: str, token: Token, new: str) -> str:
    """A bare "50 MB" keeps the "bigger than" of the size that it replaces."""
    if token.kind in ("size", "age") and re.fullmatch(_AMOUNT, new):
        return re.sub(_AMOUNT, new, old) if re.search(_AMOUNT, old) else f"{old} {new}"
    return new
