"""Command templates: `<slot>`, `<slot:form>`, `<slot=default>`, `[[optional <slot>]]` and `[[if word: text]]`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Set

from shellhook.assistant.intents.values import Paths, Style, Value

_SLOT = re.compile(r"<([a-z]+)(?::([a-z]+))?(?:=([^<>]*))?>")
_OPTIONAL = re.compile(r"\[\[(?!:)(?:(if|unless) ([^\s:]+):)?(.*?)\]\]")

Piece = tuple[str, set[str], str]  # "always", "optional", "if" or "unless"; the condition; the text
Template = list[Piece]


def parse(text: str, meanings: Callable[[str], set[str]]) -> Template:
    pieces: Template = []
    position = 0
    for found in _OPTIONAL.finditer(text):
        pieces.append(("always", set(), text[position : found.start()]))
        pieces.append((found[1] or "optional", meanings(found[2]) if found[2] else set(), found[3]))
        position = found.end()
    return [*pieces, ("always", set(), text[position:])]


def conditions(template: Template) -> set[str]:
    return {concept for _, condition, _ in template for concept in condition}


def slots(template: Template) -> dict[str, bool]:
    """Each slot, and whether the request has to fill it."""
    needed: dict[str, bool] = {}
    for when, _, text in template:
        for slot in _SLOT.finditer(text):
            needed[slot[1]] = needed.get(slot[1], False) or (when == "always" and slot[3] is None)
    return needed


def render(template: Template, values: Mapping[str, Value], concepts: Set[str], flavour: str, cwd: str) -> str:
    text = "".join(piece[2] for piece in template if _applies(piece, values, concepts))

    def fill(slot: re.Match[str]) -> str:
        if slot[1] not in values and slot[2] not in ("absolute", "skips"):
            return slot[3]
        value = values.get(slot[1]) or Paths((slot[3],))
        in_quotes = text.count("'", 0, slot.start()) % 2 == 1
        return value.render(Style(slot[2] or "", in_quotes, flavour, cwd))

    return _SLOT.sub(fill, text)


def _applies(piece: Piece, values: Mapping[str, Value], concepts: Set[str]) -> bool:
    when, condition, text = piece
    if when in ("if", "unless") and condition.isdisjoint(concepts) == (when == "if"):
        return False
    return all(slot[1] in values or slot[3] is not None for slot in _SLOT.finditer(text))
