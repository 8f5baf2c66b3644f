"""Words that a reading seems to account for, and does not.

An intent takes its words in any order, and passes over those that only relate others. That is how a sure answer can be
for another question: "print the list to a file named x" has the same words as "list the file named x".
"""

import re
from collections.abc import Iterator

from shellhook.assistant.intents.sentence import CUED, Fill, Sentence
from shellhook.assistant.intents.table import Intent
from shellhook.assistant.intents.values import Missing, Paths, Reference

_OR = ("or", "或", "或 者")
_FILTERS = frozenset({"kind", "junk", "size", "age", "name", "exact"})
# A slot -> the words after which a value has another role.
_NEVER_AFTER = {
    "wholefiles": ("from",),  # delete something from a file
    "tree": ("from",),
    "remote": ("from",),  # a download
    "branch": ("from",),  # the one to leave
    "line": ("from", "to", "all", "each"),  # more lines than that one
    "newname": ("from",),
    "mode": ("from",),
    "folder": ("with",),
    "replicas": ("from", "by"),
}
_MOST_WORDS_FOR_A_GUESS = 6
_SOURCES = ("folder", "paths")
_GUESSED_SLOTS = ("text", "name", "exact", "paths", "path", "folder", "file", "files", "texts")


def find(sentence: Sentence, intent: Intent, chosen: dict[str, Fill]) -> Iterator[int]:
    """Their places in the sentence."""
    taken = {place for fill in chosen.values() for place in fill.span}
    for place, token in enumerate(sentence.tokens):
        if token.key in _OR:
            if not _is_among_values(place, intent, chosen):
                yield place  # the command would do both, or want both
        elif place in taken:
            if sentence.is_garbled(place):
                yield place
        elif token.concept == "and" and not _FILTERS.isdisjoint(chosen) and _joins_two_sets(sentence, place, chosen):
            yield place
        elif token.concept == "to" and not intent["changes"] and _leads_to_a_file(sentence, place):
            yield place  # looking writes to no file
    if intent["changes"]:
        yield from tells_of_the_past(sentence)
    yield from _in_values(sentence, intent, chosen, taken)


def _in_values(sentence: Sentence, intent: Intent, chosen: dict[str, Fill], taken: set[int]) -> Iterator[int]:
    paths = {place for fill in chosen.values() if isinstance(fill.value, Paths) for place in fill.span}
    for slot, fill in chosen.items():
        if isinstance(fill.value, Missing):
            continue
        if "lastline" not in chosen:
            yield from _giving_another_role(sentence, slot, fill)
        if slot in ("count", "lines") and _picks_one(sentence, fill.span.start):
            yield fill.span.start
        if isinstance(fill.value, Paths):
            # In "here and in /srv" this folder is a second place, and no mere turn of speech.
            yield from (
                place
                for place in _beyond_and(sentence, fill)
                if place not in taken and sentence.concept(place) == "here"
            )
        if slot == "joined" and "parts" in chosen and sentence.on_disk(sentence.tokens[fill.span.start].text):
            yield fill.span.start  # it is to be added to, and the command would empty it first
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


def _is_among_values(place: int, intent: Intent, chosen: dict[str, Fill]) -> bool:
    """In "jpg or png files" it lists kinds. Looking at both of two paths does no harm, and changing both does."""
    return any(place in fill.span and (slot in _FILTERS or not intent["changes"]) for slot, fill in chosen.items())


def _joins_two_sets(sentence: Sentence, place: int, chosen: dict[str, Fill]) -> bool:
    """For "empty files and log files", the command would take only the empty logs."""
    sets = sentence.places("file") | {chosen[slot].span.start for slot in chosen.keys() & {"kind", "junk"}}
    return bool(sets) and min(sets) < place < max(sets)


def _giving_another_role(sentence: Sentence, slot: str, fill: Fill) -> Iterator[int]:
    start = fill.span.start - (sentence.concept(fill.span.start - 1) in ("line", "linenumber", "nth"))
    return (place for concept, place in sentence.before(start).items() if concept in _NEVER_AFTER.get(slot, ()))


def _picks_one(sentence: Sentence, place: int) -> bool:
    """Neither "the third commit" nor "commit 3" is three commits."""
    return sentence.is_ordinal(place) or (place > 0 and sentence.tokens[place - 1].text.lower() in ("commit", "line"))


def tells_of_the_past(sentence: Sentence) -> Iterator[int]:
    """我不小心把 a 删了 and "nginx 停止了" say what happened, where 把 a 删了 and 删了 a say what to do."""
    request = sentence.request
    if "了" not in request or sentence.says("and") or re.search("[帮给请想要吧]", request):
        return
    for place, token in enumerate(sentence.tokens):
        is_first_word = place == (token.text == "了") and sentence.tokens[0].concept != "filler"
        is_order = not re.search("[我谁被]|不小心", request) and (is_first_word or re.search("[把将]", request))
        if token.kind == "word" and token.text.endswith("了") and token.text != "除了" and not is_order:
            yield place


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
