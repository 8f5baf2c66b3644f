"""The one function through which every text goes before it is stored or sent to a model."""

from __future__ import annotations

from shellhook import settings
from shellhook.effects import catalog
from shellhook.secrets import names, options, shapes

_SHORTEST_REPEATED = 4
_AS_BLANKS = dict.fromkeys(map(ord, "\"'`\\;|&(){}<>/="), " ")


def may_hold_secret(text: str) -> bool:
    """False only if `mask` would change nothing. It loads no `re`, which takes longer than a whole check."""
    return names.has_sign(text) or bool(_named(text, _programs()))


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
    return shapes.hidden(text, places)


def _spans(text: str) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    if text and (named := _named(text, programs := _programs())):
        found += options.spans(text, programs, named)
    if names.has_sign(text):
        found += shapes.spans(text)
    return found


def _programs() -> catalog.Catalog:
    """With the user's own rules, and no project's: what is stored is not tied to a folder."""
    return catalog.load(settings.load("/"))


def _named(text: str, programs: catalog.Catalog) -> list[str]:
    return [word for word in set(text.translate(_AS_BLANKS).split()) if "secret_options" in programs.entry(word)]
