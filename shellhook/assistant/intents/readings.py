"""Try a request against each intent. An intent fits only if it accounts for every content word.

A word is accounted for if the intent lists it, if it is a value in one of the intent's slots, or if it introduces
such a value ("a folder called", "to"). Where several readings remain, one that needs more of the words beats one
that only allows them. The answer is sure if a single command is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache
from itertools import islice
from typing import NamedTuple

from shellhook.assistant.intents.sentence import FUNCTION_WORDS, NOUNS, SKIPPED_BEFORE_A_VALUE, Fill, Sentence
from shellhook.assistant.intents.slots import FILTER_SLOTS, INTRODUCED_BY, LOCATION_SLOTS, ORDERED_PAIRS, SLOTS
from shellhook.assistant.intents.table import Intent, Phrasing
from shellhook.assistant.intents.tokens import RequestToken
from shellhook.assistant.intents.values import Reference, SlotValue

_MOST_TOKENS = 60
_MOST_ASSIGNMENTS = 300  # for each intent

# Every intent that changes nothing accounts for these.
_LOOKING_VERBS = frozenset({"show", "find", "whether"})
# These may stand between a preposition and its value: "to a folder called x", "from line 2".
_LEADING_TO_A_VALUE = (
    SKIPPED_BEFORE_A_VALUE | NOUNS | {"of", "filler", "line", "nth", "port", "commit", "tag", "extension"}
)
# After "a" or "an", these stand for something that the request has not named: "restart a container".
_NEED_A_NAME = (NOUNS - {"new", "named", "file", "folder"}) | {
    "system",
    "server",
    "command",
    "commit",
    "port",
    "remote",
}
_JOINING_WORDS = ("the", "my", "of", "and", "or", "comma")


class Reading(NamedTuple):
    """One way to understand a request: an intent, and a value for each of its slots."""

    intent: Intent
    values: dict[str, SlotValue]
    concepts: frozenset[str]  # of the words that are not values, and `<slot>` for each filled slot
    needed: frozenset[int]  # the positions of the words that choose the intent or shape its command
    keywords: frozenset[int]  # the positions of the needed words that the intent lists, rather than takes as values

    @property
    def reference(self) -> Reference | None:
        """The first phrase, such as "that file", that has yet to be turned into a path."""
        return next((value for value in self.values.values() if isinstance(value, Reference)), None)

    def beats(self, other: Reading) -> bool:
        """Prefer more needed words; then a path to a reference; then words taken as keywords and not as values."""
        if self.needed != other.needed:
            return self.needed > other.needed
        if bool(self.reference) != bool(other.reference):
            return not self.reference
        return self.keywords > other.keywords


def best(
    sentence: Sentence, intents: list[Intent], stand_ins: Callable[[str], Iterable[Fill]] = lambda slot: ()
) -> list[Reading]:
    """Return the readings that no other beats. `stand_ins` offers more ways to fill a required slot."""
    if len(sentence.tokens) > _MOST_TOKENS:
        return []
    found = list(_all_readings(sentence, intents, stand_ins))
    return [reading for reading in found if not any(other.beats(reading) for other in found)]


def _all_readings(
    sentence: Sentence, intents: list[Intent], stand_ins: Callable[[str], Iterable[Fill]]
) -> Iterator[Reading]:
    @cache
    def written_fills(slot: str) -> list[Fill]:
        fills = [fill for fill in SLOTS[slot](sentence) if not any(map(sentence.is_garbled, fill.span))]
        return sorted(fills, key=lambda fill: -len(fill.span))

    def fills_for(slot: str, is_required: bool) -> list[Fill]:
        return [*written_fills(slot), *stand_ins(slot)] if is_required else written_fills(slot)

    said = _concepts_of(sentence.tokens)
    is_an_order = sentence.is_an_order()
    for intent in intents:
        if intent["changes"] and not is_an_order:
            continue
        possible = said | {f"<{slot}>" for slot in intent["slots"]}
        phrasings = [phrasing for phrasing in intent["phrasings"] if _is_said(phrasing, possible)]
        if not phrasings:
            continue
        for chosen in islice(_assignments(list(intent["slots"].items()), fills_for, {}), _MOST_ASSIGNMENTS):
            if reading := _read(sentence, intent, phrasings, chosen):
                yield reading


def _concepts_of(tokens: Iterable[RequestToken]) -> set[str]:
    """Return all that a phrasing may call these tokens: the concept, `=folder` for the word, `=folder(s)` if plural."""
    concepts = set()
    for token in tokens:
        concepts |= {token.concept, f"={token.key}"}
        if token.is_plural:
            concepts.add(f"={token.key}(s)")
    return concepts


def _is_said(phrasing: Phrasing, concepts: Set[str]) -> bool:
    return not any(map(concepts.isdisjoint, phrasing))


def _assignments(
    slots: list[tuple[str, bool]], fills_for: Callable[[str, bool], list[Fill]], chosen: dict[str, Fill]
) -> Iterator[dict[str, Fill]]:
    """Yield every way to fill the remaining slots without using a token twice."""
    if not slots:
        pairs = [(chosen[a], chosen[b]) for a, b in ORDERED_PAIRS if a in chosen and b in chosen]
        if all(first.span.start <= second.span.start for first, second in pairs):
            yield chosen
        return
    (slot, is_required), *rest = slots
    taken = {position for fill in chosen.values() for position in fill.span}
    for fill in fills_for(slot, is_required):
        if taken.isdisjoint(fill.span):
            yield from _assignments(rest, fills_for, {**chosen, slot: fill})
    if not is_required:
        yield from _assignments(rest, fills_for, chosen)


def _read(sentence: Sentence, intent: Intent, phrasings: list[Phrasing], chosen: dict[str, Fill]) -> Reading | None:
    """Return the reading that these fills give, or None if they leave a word unaccounted for."""
    slot_at = {position: slot for slot, fill in chosen.items() for position in fill.span}
    introducers = {position for fill in chosen.values() for position in fill.introducers}
    # In "count the files in the src folder", "folder" belongs to the path and does not ask for folders.
    part_of_a_path = {at for slot, fill in chosen.items() if slot in LOCATION_SLOTS for at in fill.introducers}
    rest = {at: token for at, token in enumerate(sentence.tokens) if at not in slot_at and at not in part_of_a_path}

    concepts = _concepts_of(rest.values()) | {f"<{slot}>" for slot in chosen}
    matched = [phrasing for phrasing in phrasings if _is_said(phrasing, concepts)]
    if not matched:
        return None
    allowed = intent["allowed"] if intent["changes"] else intent["allowed"] | _LOOKING_VERBS
    if not all(at in introducers or _is_accounted_for(sentence, at, allowed, slot_at) for at in rest):
        return None

    wanted = intent["switches"].union(*(choices for phrasing in matched for choices in phrasing)) - _LOOKING_VERBS
    listed = {at for at, token in rest.items() if _concepts_of([token]) & wanted}
    after_an_article = {at + 1 for at, token in rest.items() if token.key in ("a", "an")}
    if any(sentence.concept(at) in _NEED_A_NAME for at in after_an_article - listed - introducers - slot_at.keys()):
        return None

    # A capital letter marks a word as text: "how often does Exception appear".
    keywords = {at for at in listed if at == 0 or not rest[at].text.istitle()}
    in_values = {at for at in (*slot_at, *introducers) if sentence.concept(at) not in _JOINING_WORDS}
    values = {slot: fill.value for slot, fill in chosen.items()}
    return Reading(intent, values, frozenset(concepts), frozenset(listed | in_values), frozenset(keywords))


def _is_accounted_for(sentence: Sentence, index: int, allowed: Set[str], slot_at: dict[int, str]) -> bool:
    token = sentence.tokens[index]
    if token.concept in FUNCTION_WORDS or not allowed.isdisjoint(_concepts_of([token])):
        return True
    if token.concept in INTRODUCED_BY:
        if slot := _slot_after(sentence, index, slot_at):
            return slot in INTRODUCED_BY[token.concept]
        return token.concept in ("with", "by")  # they only attach a listed word, as in "sorted by size"
    if token.concept == "and":
        return slot_at.get(index - 1) in FILTER_SLOTS and _slot_after(sentence, index, slot_at) in FILTER_SLOTS
    return False


def _slot_after(sentence: Sentence, index: int, slot_at: dict[int, str]) -> str:
    """Return the slot of the value that a word leads to, past any articles and nouns, or ""."""
    position = index + 1
    while position not in slot_at and sentence.concept(position) in _LEADING_TO_A_VALUE:
        position += 1
    return slot_at.get(position, "")
