"""Read a request for the search: its words, each with the pages' terms for it, and its values."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from shellhook.assistant.examples import terms
from shellhook.assistant.examples.terms import Glossary
from shellhook.assistant.intents import table
from shellhook.assistant.intents.slots import HOST
from shellhook.assistant.intents.tokens import Kind, RequestToken, tokenize
from shellhook.assistant.intents.values import Age, Size

_LONGEST_PHRASE = 6  # atoms
_ATOM = r"[A-Za-z0-9][A-Za-z0-9_+'’-]*|[^\W\x00-\x7f]"  # an English word, or one Chinese character
_BETWEEN_NEIGHBOURS = r"(?i)(?:the|my|called|named|一下|一个|叫|[\s'\"`的个下掉])*"
_QUESTION = r"(?i)^(?:is|are|was|did|does|when|who|why|which|how (?:many|much|long|big))\b|哪些|是不是|有没有|了吗"
_BEFORE_A_WANTED_FORMAT = r"(?i)(?:\b(?:to|into|as)(?: an?)?|\b(?:make|create|generate) an?|[成为转到])\s*\.?$"
# What each kind of value looks like, in the order in which to try them.
_VALUE_PATTERNS = {
    "url": r"[a-z]+://\S+",
    "login": r"\w[\w.-]*@\w[\w.-]*",
    "host": rf"(?:{HOST})(?:/\d+)?",
    "commit": r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}",
    "name": r"v?\d+(?:\.\d+)+|[\w.-]+:[\w.-]+",
    "dimensions": r"\d+x\d+",
    "new": r"[~.]*/.*|.*[^.]\.[A-Za-z]\w{0,6}|\.\w[\w.-]*",  # a path that does not exist
    "number": r"\d+(?:px|%|s|k|p|fps)?",
}


class QueryWord(NamedTuple):
    """A word of the request, or a phrase from the glossary."""

    start: int  # its offset in the request, which also identifies it
    text: str
    stem: str  # its own term, if it is one English word
    terms: tuple[str, ...]  # an example has the word if it has any of these
    is_action: bool = False
    is_in_glossary: bool = True  # any other word may be a name
    thing: str = ""  # the kind of object that it names
    idea: str = ""  # the first term of its entry in the glossary: "list" for "what"

    @property
    def main_term(self) -> str:
        return self.stem or self.terms[0]

    @property
    def is_plural(self) -> bool:
        return self.text.endswith("s") and not self.text.endswith("ss")


class QueryValue(NamedTuple):
    """A part of the request that may go into a placeholder."""

    start: int
    text: str
    kind: str  # "file", "folder", "text", "size", or a key of `_VALUE_PATTERNS`

    @property
    def is_path(self) -> bool:
        return self.kind in ("file", "folder", "new")

    @property
    def extension(self) -> str:
        return extension_of(self.text) if self.kind in ("file", "new") else ""


class Query(NamedTuple):
    request: str
    words: list[QueryWord]
    values: list[QueryValue]
    cwd: str
    wanted_format: str  # "gif", for "to a gif"

    def all_terms(self) -> set[str]:
        return {term for word in self.words for term in word.terms}

    def subjects(self, glossary: Glossary) -> set[str]:
        """Return the request's terms, with those that its words and values imply."""
        subjects = self.all_terms()
        if not any(word.terms[0] == "imag" for word in self.words):
            subjects.discard("imag")  # it came in as a synonym of "photo", and would also mean a container's image
        return subjects | {terms.stem(thing) for thing in self._implied_things(glossary)}

    def things(self, glossary: Glossary) -> set[str]:
        """Return the kinds of object that the request is about."""
        return {glossary.things[term] for term in self.subjects(glossary) if term in glossary.things}

    def _implied_things(self, glossary: Glossary) -> Iterator[str]:
        extensions = [value.extension for value in self.values]
        extensions += [word.text.lower().removesuffix("s") for word in self.words]
        for kind in filter(None, map(glossary.formats.get, extensions)):
            yield "picture" if kind == "image" else kind  # a PNG is not a container's image
        # "pip" implies a package, but not in "the pip cache", which names its own object.
        other_words = [word for word in self.words if word.main_term not in glossary.implied]
        if all(word.thing in ("", "file") for word in other_words):
            yield from filter(None, (glossary.implied.get(word.main_term) for word in self.words))
        if any(value.is_path for value in self.values):
            yield "file"
        if any(value.kind in ("url", "host", "login") for value in self.values):
            yield "url"

    def verb(self, glossary: Glossary) -> QueryWord | None:
        """Return the word that asks for a change: the first action, or else the opening word.

        A question has none, and neither has a request that only asks to look.
        """
        if not self.words or re.search(_QUESTION, self.request):
            return None
        verb = next((word for word in self.words if word.is_action), self.words[0])
        if not verb.is_action and (verb.is_plural or not verb.text.isascii()):
            return None
        only_looks = (verb.idea or verb.stem) in glossary.looking and not self.wanted_format
        return None if only_looks else verb

    def beside(self, start: int) -> list[QueryWord]:
        """Return the words on either side of the word or value at this offset, unless a preposition is between."""
        parts: list[QueryWord | QueryValue] = sorted([*self.words, *self.values], key=lambda part: part.start)
        place = next(index for index, part in enumerate(parts) if part.start == start)
        neighbours = []
        for first, second in pairwise(parts[max(place - 1, 0) : place + 2]):
            if re.fullmatch(_BETWEEN_NEIGHBOURS, self.request[first.start + len(first.text) : second.start]):
                neighbours += [part for part in (first, second) if isinstance(part, QueryWord) and part.start != start]
        return neighbours


def extension_of(path: str) -> str:
    return os.path.splitext(path)[1].removeprefix(".").lower().replace("jpeg", "jpg")


def read_query(request: str, glossary: Glossary, cwd: str) -> Query:
    _, vocabulary = table.load()
    values = []
    rest = request  # with each value blanked out, and every offset kept
    for token in tokenize(request, vocabulary, cwd):
        kind = _kind_of_value(token, glossary, cwd)
        if not kind:
            continue
        width = token.end - token.start
        rest = rest[: token.start] + _word_for_comparison(token).ljust(width)[:width] + rest[token.end :]
        if kind != "age":  # no placeholder takes an age
            values.append(QueryValue(token.start, token.text, kind))

    words = list(_read_words(rest, glossary))
    formats = [word for word in words if word.text.lower() in glossary.formats]
    wanted = [word for word in formats if re.search(_BEFORE_A_WANTED_FORMAT, request[: word.start])]
    if wanted and not any(word.is_action for word in words):  # "a.wav to mp3"
        words.append(QueryWord(len(request), "convert", "", tuple(glossary.meanings["convert"]), is_action=True))
    return Query(request, words, values, cwd, wanted[0].text.lower() if wanted else "")


def _kind_of_value(token: RequestToken, glossary: Glossary, cwd: str) -> str:
    """Return the kind of value that a token is, or "" if it is a word."""
    path = os.path.join(cwd, os.path.expanduser(token.text))
    is_known_word = token.kind is Kind.WORD and terms.stem(token.text.lower()) in glossary.meanings
    if token.kind in (Kind.WORD, Kind.LITERAL, Kind.QUOTED) and not is_known_word and os.path.lexists(path):
        return "folder" if os.path.isdir(path) else "file"
    if token.kind in (Kind.NUMBER, Kind.SIZE, Kind.AGE):
        return token.kind.value
    if token.kind is Kind.LITERAL and token.text.lstrip("*.").lower() in glossary.formats:
        return ""
    for kind, pattern in _VALUE_PATTERNS.items():
        if re.fullmatch(pattern, token.text):
            return kind
    return "text" if token.kind is Kind.QUOTED else ""


def _word_for_comparison(token: RequestToken) -> str:
    """Return the word to search for in place of a comparison: "old" for "older than 30 days"."""
    quantity = token.quantity
    if isinstance(quantity, Age) and quantity.relation != "unclear":
        return "old" if quantity.relation == "older" else "date"
    return "size" if isinstance(quantity, Size) and quantity.sign else ""


def _read_words(request: str, glossary: Glossary) -> Iterator[QueryWord]:
    """Yield the longest phrases that the glossary has, and any other words.

    Unknown Chinese is yielded as pairs of characters, to be compared with the pages' own Chinese.
    """
    atoms = list(re.finditer(_ATOM, request))
    previous_character = ""  # if it was unknown Chinese
    while atoms:
        length, phrase = _longest_phrase([atom[0] for atom in atoms[:_LONGEST_PHRASE]], glossary)
        start = atoms[0].start()
        text = request[start : atoms[length - 1].end()]
        del atoms[:length]
        is_unknown_chinese = not phrase and not text.isascii()
        if is_unknown_chinese:
            pair = (previous_character + text)[-2:]
            if len(pair) == 2:
                yield QueryWord(start, pair, "", (pair,), is_in_glossary=False)
        elif not phrase:
            own_terms = tuple(terms.from_english(_without_apostrophes(text)))
            yield QueryWord(start, text, own_terms[-1], own_terms, is_in_glossary=False)
        elif glossary.meanings[phrase]:
            yield _known_word(start, text, phrase, glossary)
        previous_character = text[-1] if is_unknown_chinese else ""


def _known_word(start: int, text: str, phrase: str, glossary: Glossary) -> QueryWord:
    meanings = glossary.meanings[phrase]
    own_terms = terms.from_english(_without_apostrophes(text))
    stem = own_terms[0] if len(own_terms) == 1 and text.isascii() else ""
    thing = glossary.things.get(stem, "")
    if not thing and phrase not in glossary.actions:
        thing = glossary.things.get(meanings[0], "")
    is_participle = stem and re.search(r"\w{3}(?:ed|ing)$", text)  # "running" and "deleted" describe a thing
    return QueryWord(
        start,
        text,
        stem,
        terms=tuple(dict.fromkeys([stem, *meanings] if stem else meanings)),
        is_action=phrase in glossary.actions and not is_participle,
        thing=thing,
        idea=meanings[0],
    )


def _longest_phrase(atoms: list[str], glossary: Glossary) -> tuple[int, str]:
    """Return how many of the leading atoms make a phrase of the glossary, and its key; or 1 and ""."""
    atoms = [_without_apostrophes(atom.lower()) for atom in atoms]
    for length in range(len(atoms), 0, -1):
        joined = " ".join(atoms[:length])
        phrase = " ".join(terms.from_english(joined)) if joined.isascii() else "".join(atoms[:length])
        if phrase in glossary.meanings:
            return length, phrase
    return 1, ""


def _without_apostrophes(text: str) -> str:
    return text.replace("'", "").replace("’", "")
