"""Reads a request as each intent in turn. The rule: every content word is accounted for, or there is no reading.

A word is accounted for if the intent lists it, if it is a value in one of the intent's slots, or if it introduces
such a value ("a folder called", "to"). Where several readings remain, one that needs more of the words replaces one
that only allows them. The answer is sure if a single command is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache
from itertools import islice
from typing import NamedTuple

from shellhook.assistant.intents.sentence import FUNCTION_WORDS, NOUNS, SEE_THROUGH, Fill, Sentence
from shellhook.assistant.intents.slots import FILTERS, INTRODUCED_BY, ORDERED, PLACES, SLOTS
from shellhook.assistant.intents.table import Intent, Phrasing
from shellhook.assistant.intents.tokens import Token
from shellhook.assistant.intents.values import Reference, Value

_MOST_TOKENS = 60
_MOST_ASSIGNMENTS = 300
_ASKING = frozenset({"show", "find", "whether"})  # any intent that only looks accounts for these

_LEADING_TO_A_VALUE = SEE_THROUGH | NOUNS | {"of", "filler", "line", "nth", "port", "commit", "tag", "extension"}
_NEED_A_NAME = NOUNS - {"new", "named", "file", "folder"} | {"system", "server", "command", "commit", "port", "remote"}
_JOINING = ("the", "my", "of", "and", "or", "comma")


class Reading(NamedTuple):
    intent: Intent
    values: dict[str, Value]
    concepts: frozenset[str]  # with a `<slot>` for each one that is filled
    needed: frozenset[int]  # the places of the words that choose the intent or shape its command
    named: frozenset[int]  # those of them that the intent names outright, and does not take as a value

    @property
    def reference(self) -> Reference | None:
        return next((value for value in self.values.values() if isinstance(value, Reference)), None)

    def replaces(self, other: Reading) -> bool:
        """Where both need the same words, a word is sooner itself than a value, and a path sooner than a reference."""
        if self.needed != other.needed:
            return self.needed > other.needed
        if bool(self.reference) != bool(other.reference):
            return not self.reference
        return self.named > other.named


def best(
    sentence: Sentence, intents: list[Intent], stand_ins: Callable[[str], Iterable[Fill]] = lambda slot: ()
) -> list[Reading]:
    """Those that no other replaces. `stand_ins` may fill a slot that the command cannot do without."""
    found = list(_all(sentence, intents, stand_ins)) if len(sentence.tokens) <= _MOST_TOKENS else []
    return [reading for reading in found if not any(other.replaces(reading) for other in found)]


def _all(sentence: Sentence, intents: list[Intent], stand_ins: Callable[[str], Iterable[Fill]]) -> Iterator[Reading]:
    @cache
    def fills(slot: str) -> list[Fill]:
        whole = (fill for fill in SLOTS[slot](sentence) if not any(map(sentence.is_garbled, fill.span)))
        return sorted(whole, key=lambda fill: -len(fill.span))

    def choices(slot: str, is_needed: bool) -> list[Fill]:
        return [*fills(slot), *(stand_ins(slot) if is_needed else ())]

    said, is_an_order = {word for token in sentence.tokens for word in _words(token)}, sentence.is_an_order()
    for intent in intents:
        possible = said | {f"<{slot}>" for slot in intent["slots"]}
        phrasings = [phrasing for phrasing in intent["phrasings"] if _is_said(phrasing, possible)]
        if phrasings and (is_an_order or not intent["changes"]):
            ways = islice(_assignments(list(intent["slots"].items()), choices, {}), _MOST_ASSIGNMENTS)
            yield from filter(None, (_read(sentence, intent, phrasings, way) for way in ways))


def _words(token: Token) -> set[str]:
    """Its concept, `=folder` for "folder" and "folders" alike, and `=folder(s)` only for the plural."""
    return {token.concept, "=" + token.key, *([f"={token.key}(s)"] if token.is_plural else [])}


def _is_said(phrasing: Phrasing, concepts: Set[str]) -> bool:
    return all(not choices.isdisjoint(concepts) for choices in phrasing)


def _assignments(
    slots: list[tuple[str, bool]], fills: Callable[[str, bool], list[Fill]], chosen: dict[str, Fill]
) -> Iterator[dict[str, Fill]]:
    """Every way to fill the slots with no token used twice."""
    if not slots:
        if all(chosen[a].span.start <= chosen[b].span.start for a, b in ORDERED if a in chosen and b in chosen):
            yield chosen
        return
    (slot, is_needed), rest = slots[0], slots[1:]
    taken = {place for fill in chosen.values() for place in fill.span}
    for fill in fills(slot, is_needed):
        if taken.isdisjoint(fill.span):
            yield from _assignments(rest, fills, {**chosen, slot: fill})
    if not is_needed:
        yield from _assignments(rest, fills, chosen)


def _read(sentence: Sentence, intent: Intent, phrasings: list[Phrasing], chosen: dict[str, Fill]) -> Reading | None:
    slot_at = {place: slot for slot, fill in chosen.items() for place in fill.span}
    # In "count the files in the src folder", "folder" belongs to the path and does not ask for folders.
    owned = {place for slot, fill in chosen.items() if slot in PLACES for place in fill.absorbs}
    rest = {place: token for place, token in enumerate(sentence.tokens) if place not in slot_at and place not in owned}
    concepts = frozenset({word for token in rest.values() for word in _words(token)} | {f"<{s}>" for s in chosen})
    matched = [phrasing for phrasing in phrasings if _is_said(phrasing, concepts)]
    if not matched:
        return None
    listed = intent["words"] | (frozenset() if intent["changes"] else _ASKING)
    introducing = {place for fill in chosen.values() for place in fill.absorbs}
    if not all(place in introducing or _is_accounted_for(sentence, place, listed, slot_at) for place in rest):
        return None
    wanted = intent["switches"].union(*(choices for phrasing in matched for choices in phrasing))
    listing = {place for place, token in rest.items() if (_words(token) - _ASKING) & wanted}
    # A capital marks a word as text: "how often does Exception appear".
    named = {place for place in listing if not (place and rest[place].text.istitle())}
    # "A host" is some host that the request does not name, and no word to pass over.
    unnamed = {place + 1 for place, token in rest.items() if token.key in ("a", "an")}
    if any(sentence.concept(place) in _NEED_A_NAME for place in unnamed - listing - introducing - slot_at.keys()):
        return None
    values = {place for place in (*slot_at, *introducing) if sentence.concept(place) not in _JOINING}
    filled = {slot: fill.value for slot, fill in chosen.items()}
    return Reading(intent, filled, concepts, frozenset(listing | values), frozenset(named))


def _is_accounted_for(sentence: Sentence, place: int, listed: Set[str], slot_at: dict[int, str]) -> bool:
    token = sentence.tokens[place]
    if token.concept in FUNCTION_WORDS or not listed.isdisjoint(_words(token)):
        return True
    if token.concept in INTRODUCED_BY:
        slot = _introduced_slot(sentence, place, slot_at)
        # "With" and "by" before a listed word only attach it: "sorted by size".
        return slot in INTRODUCED_BY[token.concept] if slot else token.concept in ("with", "by")
    if token.concept == "and":
        return slot_at.get(place - 1) in FILTERS and _introduced_slot(sentence, place, slot_at) in FILTERS
    return False


def _introduced_slot(sentence: Sentence, place: int, slot_at: dict[int, str]) -> str:
    """That of the value which the word leads to, past articles and nouns: "to a folder called x", "from line 2"."""
    start = place + 1
    while start not in slot_at and sentence.concept(start) in _LEADING_TO_A_VALUE:
        start += 1
    return slot_at.get(start, "")
