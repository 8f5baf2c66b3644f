"""Masks the secrets in a text. Every text goes through `mask` before it is stored or sent to a model."""

import io
import re

from shellhook import settings
from shellhook.core.vocabulary import Span
from shellhook.effects.rules import catalog
from shellhook.secrets import options, shapes

_SHORTEST_REPEATED = 4  # a shorter secret would turn up in another text by chance
_WITHIN_A_LINE = re.compile(r"[^\n]+")


def mask(text: str, beside: str = "") -> str:
    """Hide the arguments that a program's rule declares secret, and whatever has a secret's shape or name.

    `beside` is the command that the text is about. Its secrets are hidden in the text too, where nothing may mark them.
    """
    spans = _secret_spans(text)
    for secret in {beside[start:end] for start, end in _secret_spans(beside) if end - start >= _SHORTEST_REPEATED}:
        position = text.find(secret)
        while position >= 0:
            spans.append((position, position + len(secret)))
            position = text.find(secret, position + len(secret))
    return shapes.hide(text, spans)


def mask_lines(lines: list[str]) -> list[str]:
    """Mask the lines of one text, each with its newline, so that every line keeps its place."""
    text = "".join(lines)
    spans = [part.span() for start, end in _secret_spans(text) for part in _WITHIN_A_LINE.finditer(text, start, end)]
    return io.StringIO(shapes.hide(text, spans), newline="\n").readlines()


def _secret_spans(text: str) -> list[Span]:
    if not text:
        return []
    # The user's own rules count, but no project's, since what is stored is not tied to a folder.
    programs = catalog.load(settings.load("/"))
    return options.secret_arguments(text, programs) + shapes.spans(text)
