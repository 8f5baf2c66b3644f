"""Reads a request as each intent in turn, and ranks the readings by how much of it they account for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache
from itertools import islice
from typing import NamedTuple

from shellhook.assistant.intents import misreadings
from shellhook.assistant.intents.sentence import GLUE, Fill, Sentence
from shellhook.assistant.intents.slots import ORDERED, PLACES, SLOTS
from shellhook.assistant.intents.table import Intent, Phrasing
from shellhook.assistant.intents.tokens import Token
from shellhook.assistant.intents.values import Reference, Value

_MOST_TOKENS = 60
_MOST_ASSIGNMENTS = 300
_ALLOWED_WORD = 0.5
_CLEAR_LEAD = 0.15
_TIE = 0.005
_WORTH_OFFERING = 0.5
_ASKING = frozenset({"show", "find", "whether"})
_NEGATIONS = frozenset({"not", "except"})


class Reading(NamedTuple):
    intent: Intent
    values: dict[str, Value]
    concepts: frozenset[str]  # with a `<slot>` for each one that is filled
    credit: float
    score: float
    unused: list[str]
    is_unwanted: bool  # the request rules it out, or only says that it happened

    @property
    def reference(self) -> Reference | None:
        return next((value for value in self.values.values() if isinstance(value, Reference)), None)

    @property
    def order(self) -> tuple[bool, float]:
        return not self.unused, round(self.credit - len(self.unused), 3)


def rank(
    sentence: Sentence, intents: list[Intent], stand_ins: Callable[[str], Iterable[Fill]] = lambda slot: ()
) -> list[Reading]:
    """The best reading of each intent that the request could mean, best first. `stand_ins` may fill a needed slot."""
    if len(sentence.tokens) > _MOST_TOKENS:
        return []
    fills = cache(lambda slot: sorted(SLOTS[slot](sentence), key=lambda fill: -fill.credit * len(fill.span)))
    said = {word for token in sentence.tokens for word in (token.concept, *_very_words(token))}

    def choices(slot: str, is_needed: bool) -> list[Fill]:
        return [*fills(slot), *(stand_ins(slot) if is_needed else ())]

    readings = []
    for intent in intents:
        possible = said | {f"<{slot}>" for slot in intent["slots"]}
        if phrasings := [phrasing for phrasing in intent["phrasings"] if _is_said(phrasing, possible)]:
            ways = islice(_assignments(list(intent["slots"].items()), choices, {}), _MOST_ASSIGNMENTS)
            found = [reading for way in ways if (reading := _read(sentence, intent, phrasings, way))]
            readings += sorted(found, key=lambda reading: reading.order, reverse=True)[:1]
    return sorted(readings, key=lambda reading: reading.order, reverse=True)


def is_sure(readings: list[Reading]) -> bool:
    """Nothing went unused, no rival is as good, and no close one would change something."""
    if not readings or readings[0].unused:
        return False
    best = readings[0]
    rivals = [other for other in readings[1:] if not other.unused and best.credit - other.credit < _CLEAR_LEAD]
    return not any(
        other.intent["changes"] or best.intent["changes"] or best.credit - other.credit < _TIE for other in rivals
    )


def is_worth_offering(reading: Reading) -> bool:
    """A change that overlooks a "not" or an "except" would do what the person ruled out."""
    if reading.reference:
        return False
    return reading.score >= _WORTH_OFFERING and not (reading.is_unwanted and reading.intent["changes"])


def _very_words(token: Token) -> tuple[str, ...]:
    """`=folder` for "folder" and "folders" alike, and `=folder(s)` only for the plural."""
    return ("=" + token.key, f"={token.key}(s)") if token.is_plural else ("=" + token.key,)


def _is_said(phrasing: Phrasing, concepts: Set[str]) -> bool:
    return all(not choices.isdisjoint(concepts) for choices in phrasing)


def _assignments(
    slots: list[tuple[str, bool]], fills: Callable[[str, bool], list[Fill]], chosen: dict[str, Fill]
) -> Iterator[dict[str, Fill]]:
    """Every way to fill the slots with no token used twice."""
    if not slots:
        if all(chosen[a].span.start < chosen[b].span.start for a, b in ORDERED if a in chosen and b in chosen):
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
    taken = {place for fill in chosen.values() for place in fill.span}
    rest = {place: token for place, token in enumerate(sentence.tokens) if place not in taken}
    # In "count the files in the src folder", "folder" belongs to the path and does not ask for folders.
    owned = {place for slot, fill in chosen.items() if slot in PLACES for place in fill.absorbs}
    concepts = frozenset(rest[place].concept for place in rest.keys() - owned) | {f"<{slot}>" for slot in chosen}
    concepts |= {word for token in rest.values() for word in _very_words(token)}
    matched = [phrasing for phrasing in phrasings if _is_said(phrasing, concepts)]
    if not matched or not intent["never"].isdisjoint(concepts):
        return None
    key_words = max(({min(choices & concepts) for choices in phrasing} for phrasing in matched), key=_concept_count)
    key_words |= intent["switches"] & concepts
    absorbed = {place for fill in chosen.values() for place in fill.absorbs}
    # "Show deleted files" asks to look, so an intent that changes things has to list such a word to accept it.
    allowed = intent["words"] | (frozenset() if intent["changes"] else _ASKING)
    others = {place: token for place, token in rest.items() if token.concept not in GLUE | key_words}
    unused = [token for place, token in others.items() if token.concept not in allowed and place not in absorbed]
    if intent["changes"] and sentence.concept(0) in ("be", "have"):
        unused.append(sentence.tokens[0])  # "is port 80 free" is a question
    unused += [sentence.tokens[place] for place in sorted(set(misreadings.find(sentence, intent, chosen)))]
    credit = _concept_count(key_words) + _ALLOWED_WORD * (len(others) - len(unused))
    credit += sum(fill.credit * _weight(sentence, fill) for fill in chosen.values())
    return Reading(
        intent,
        {slot: fill.value for slot, fill in chosen.items()},
        concepts,
        credit,
        round(1 - len(unused) / max(len(sentence.meaningful_words()), len(unused), 1), 2),
        [token.text for token in unused],
        any(token.concept in _NEGATIONS for token in unused) or bool(list(misreadings.tells_of_the_past(sentence))),
    )


def _concept_count(words: Set[str]) -> float:
    """Nearly every request says "show", so it is worth hardly more to the intent that needs it than to others."""
    worth = {"<": 0.01, "=": 0.2}
    return sum(
        0.3 if word in GLUE else _ALLOWED_WORD + 0.01 if word == "show" else worth.get(word[0], 1) for word in words
    )


def _weight(sentence: Sentence, fill: Fill) -> float:
    return sum(sentence.concept(place) not in GLUE for place in fill.span) or -0.01
