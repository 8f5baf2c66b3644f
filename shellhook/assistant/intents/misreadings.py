"""Words that a reading seems to account for, and does not.

An intent takes its words in any order, and passes over those that only relate others. That is how a sure answer can be
for another question: "print the list to a file named x" has the same words as "list the file named x".
"""

import re
from collections.abc import Iterator

from shellhook.assistant.intents.sentence import CUED, Fill, Sentence
from shellhook.assistant.intents.table import Intent
from shellhook.assistant.intents.values import Missing, Paths, Reference

_ASKING = ("show", "find", "whether")
_MOST_WORDS_FOR_A_GUESS = 6
_SOURCES = ("folder", "paths")
_GUESSED_SLOTS = ("text", "name", "exact", "paths", "path", "folder", "file", "files", "texts")


def find(sentence: Sentence, intent: Intent, chosen: dict[str, Fill]) -> Iterator[int]:
    """Their places in the sentence."""
    taken = {place for fill in chosen.values() for place in fill.span}
    paths = {place for fill in chosen.values() if isinstance(fill.value, Paths) for place in fill.span}
    for place, token in enumerate(sentence.tokens):
        if place in taken:
            if sentence.is_garbled(place):
                yield place
        elif token.key == "or" and sentence.concept(place + 1) in _ASKING:
            yield place  # a second request
        elif token.concept == "to" and not intent["changes"] and _leads_to_a_file(sentence, place):
            yield place  # looking writes to no file
    for slot, fill in chosen.items():
        if isinstance(fill.value, Missing):
            continue
        if isinstance(fill.value, Paths):
            # In "here and in /srv" this folder is a second place, and no mere turn of speech.
            yield from (
                place
                for place in _beyond_and(sentence, fill)
                if place not in taken and sentence.concept(place) == "here"
            )
        if slot == "exact" and sentence.concept(fill.span.stop) == "from" and sentence.says("named"):
            yield fill.span.start  # taken out of the names, and not a file to delete
        if slot == "text" and any(place in paths for place in _beyond_and(sentence, fill)):
            yield fill.span.start  # one of two files
        if slot in _SOURCES and not intent["changes"] and _is_destination(sentence, fill):
            yield fill.span.start
        if slot in ("text", "name") and not intent["changes"] and _may_be_more_than_text(sentence, slot, fill):
            yield fill.span.start
        if slot in _GUESSED_SLOTS and _is_wild_guess(sentence, fill):
            yield fill.span.start
    if "kind" in chosen and "name" in chosen and chosen["name"].span.stop + 1 == chosen["kind"].span.start:
        yield from (
            place for place in [chosen["name"].span.stop] if sentence.concept(place) == "and"
        )  # either, not both


def _leads_to_a_file(sentence: Sentence, place: int) -> bool:
    following = place + 1 + (sentence.concept(place + 1) == "the")
    is_output = sentence.concept(place - 1) in ("show", "it", "filler") and "path" not in sentence.before(place)
    return sentence.tokens[place].key in ("to", "into") and is_output and sentence.concept(following) == "file"


def _is_destination(sentence: Sentence, fill: Fill) -> bool:
    """Where a thing is to go is not where to look for it."""
    return "to" in sentence.before(fill.span.start) and sentence.says("find", "search") and not sentence.says("go")


def _may_be_more_than_text(sentence: Sentence, slot: str, fill: Fill) -> bool:
    """A variable, or a pattern of another syntax than the command would read it in."""
    other_syntax = r"\\\w|\w\*$" if slot == "text" else r"^\^|\\\w|/"
    return bool(re.search(rf"^\$\{{?\w+\}}?$|{other_syntax}", sentence.tokens[fill.span.start].text))


def _is_wild_guess(sentence: Sentence, fill: Fill) -> bool:
    """In a short request, the one strange word must be the value. In a long one it could be anything."""
    if fill.credit >= CUED or isinstance(fill.value, Reference):
        return False
    token = sentence.tokens[fill.span.start]
    is_vouched_for = token.concept == "here" or token.kind == "quoted" or sentence.on_disk(token.text)
    return not is_vouched_for and len(sentence.meaningful_words()) > _MOST_WORDS_FOR_A_GUESS


def _beyond_and(sentence: Sentence, fill: Fill) -> Iterator[int]:
    """The places that "and" joins to a value."""
    start = fill.span.start - (sentence.concept(fill.span.start - 1) == "in")
    if sentence.concept(start - 1) == "and":
        yield start - 2
    if sentence.concept(fill.span.stop) == "and":
        yield fill.span.stop + 1
