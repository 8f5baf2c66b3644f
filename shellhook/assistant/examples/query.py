"""A request as the search sees it: its words, each with the pages' terms for it, and its values."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from shellhook.assistant.examples import terms
from shellhook.assistant.examples.glossary import Glossary
from shellhook.assistant.intents import table, tokens
from shellhook.assistant.intents.slots import HOST
from shellhook.assistant.intents.values import Age, Size

_LONGEST_PHRASE = 6
_ATOM = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+'’-]*|[^\W\x00-\x7f]")
_CLOSE = re.compile(r"(?:the|my|called|named|一下|一个|叫|[\s'\"`的个下掉])*", re.IGNORECASE)
_ASKS = re.compile(
    r"^(?:is|are|was|did|does|when|who|why|which|how (?:many|much|long|big))\b|哪些|是不是|有没有|了吗", re.I
)
_BEFORE_A_FORMAT = r"(?i)(?:\b(?:to|into|as)(?: an?)?|\b(?:make|create|generate) an?|[成为转到])\s*\.?$"
# What a value looks like, in the order in which to try.
_SHAPES = {
    "url": r"[a-z]+://\S+",
    "login": r"\w[\w.-]*@\w[\w.-]*",
    "host": rf"(?:{HOST})(?:/\d+)?",
    "commit": r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}",
    "name": r"v?\d+(?:\.\d+)+|[\w.-]+:[\w.-]+",
    "dimensions": r"\d+x\d+",
    "path": r"[~.]*/.*|.*[^.]\.[A-Za-z]\w{0,6}|\.\w[\w.-]*",
    "number": r"\d+(?:px|%|s|k|p|fps)?",
}


class Word(NamedTuple):
    start: int
    text: str
    own: str  # its own term, if it is one English word
    terms: tuple[str, ...]  # any of these says it
    is_action: bool = False
    is_listed: bool = True  # in the glossary; any other word may be a name
    thing: str = ""
    idea: str = ""  # the first term of its entry in the glossary: "list" for "what"

    @property
    def is_plural(self) -> bool:
        return self.text.endswith("s") and not self.text.endswith("ss")


class Value(NamedTuple):
    start: int
    text: str
    kind: str  # file, folder, new (a path that is not there), text, size, or one of the shapes

    @property
    def ending(self) -> str:
        return ending_of(self.text) if self.kind in ("file", "new") else ""


class Query(NamedTuple):
    request: str
    words: list[Word]
    values: list[Value]
    cwd: str
    wanted_format: str  # "gif", for "to a gif"

    def subjects(self, glossary: Glossary) -> set[str]:
        """Its terms, with those that they imply and those for the sorts of file that it names."""
        said = {term for word in self.words for term in word.terms}
        endings = [
            *(value.ending for value in self.values),
            *(word.text.lower().removesuffix("s") for word in self.words),
        ]
        hints = [(word.thing, glossary.implied.get(word.own or word.terms[0])) for word in self.words]
        kinds = map(glossary.formats.get, endings)
        implied = ["picture" if kind == "image" else kind for kind in kinds]  # a PNG is no container's image
        if not any(thing not in ("", "file") and not hint for thing, hint in hints):  # "the pip cache" is no package
            implied += [hint for _, hint in hints]
        implied += ["file" for value in self.values if value.kind in ("file", "folder", "new")]
        implied += ["url" for value in self.values if value.kind in ("url", "host", "login")]
        if not any(word.terms[0] == "imag" for word in self.words):
            said.discard("imag")  # the pages' word for a photo, which the request did not use
        return said | {terms.stem(name) for name in implied if name}

    def verb(self, glossary: Glossary) -> Word | None:
        """What the request says to do: its first action, or else the word that opens it. A question has none."""
        if _ASKS.search(self.request):
            return None
        opening = [word for word in self.words[:1] if word.text.isascii() and not word.is_plural]
        verb = next((word for word in self.words if word.is_action), next(iter(opening), None))
        return None if verb and (verb.idea or verb.own) in glossary.looking and not self.wanted_format else verb

    def beside(self, start: int) -> list[Word]:
        """The words on either side of the word or value that starts there, with no preposition between."""
        parts: list[Word | Value] = sorted([*self.words, *self.values], key=lambda part: part.start)
        place = next(index for index, part in enumerate(parts) if part.start == start)
        pairs = [parts[max(place - 1, 0) : place + 1], parts[place : place + 2]]
        close = [pair for pair in pairs if pair[1:] and self._are_close(*pair)]
        return [part for pair in close for part in pair if isinstance(part, Word) and part.start != start]

    def _are_close(self, first: Word | Value, second: Word | Value) -> bool:
        return bool(_CLOSE.fullmatch(self.request[first.start + len(first.text) : second.start]))


def ending_of(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower().replace("jpeg", "jpg")


def read(request: str, glossary: Glossary, cwd: str) -> Query:
    values, rest = [], request
    for token in tokens.read(request, table.load()[1], cwd):
        if (kind := _kind(token, glossary, cwd)) is not None:
            said = " ".join(_about(token))
            rest = (
                rest[: token.start] + said.ljust(token.end - token.start)[: token.end - token.start] + rest[token.end :]
            )
            if kind:
                values.append(Value(token.start, token.text, kind))
    words = list(_words(rest, glossary))
    formats = [word for word in words if word.text.lower() in glossary.formats]
    wanted = next((w for w in formats if re.search(_BEFORE_A_FORMAT, request[: w.start])), None)
    if wanted and not any(word.is_action for word in words):  # "a.wav to mp3"
        words.append(Word(len(request), "convert", "", tuple(glossary.meanings["convert"]), is_action=True))
    return Query(request, words, values, cwd, wanted.text.lower() if wanted else "")


def _kind(token: tokens.Token, glossary: Glossary, cwd: str) -> str | None:
    """None for a word, and empty for a value that no placeholder takes."""
    path = os.path.join(cwd, os.path.expanduser(token.text))
    is_a_plain_word = token.kind == "word" and terms.stem(token.text.lower()) in glossary.meanings
    if token.kind in ("word", "literal", "quoted") and not is_a_plain_word and os.path.lexists(path):
        return "folder" if os.path.isdir(path) else "file"
    if token.kind in ("number", "size"):
        return token.kind
    if token.kind == "age":
        return ""
    if token.kind == "literal" and token.text.lstrip("*.").lower() in glossary.formats:
        return None
    shape = next((name for name, shape in _SHAPES.items() if re.fullmatch(shape, token.text)), None)
    return "new" if shape == "path" else shape or ("text" if token.kind == "quoted" else None)


def _about(token: tokens.Token) -> list[str]:
    """What an age says besides its amount."""
    if isinstance(token.quantity, Age):
        return {"older": ["old"], "unclear": []}.get(token.quantity.relation, ["date"])
    return ["size"] if isinstance(token.quantity, Size) and token.quantity.sign else []


def _words(request: str, glossary: Glossary) -> Iterator[Word]:
    """The longest phrase of the glossary wins. Chinese that is not in it is compared with the pages' own Chinese."""
    atoms = list(_ATOM.finditer(request))
    index, unknown = 0, ""
    while index < len(atoms):
        start, length, phrase = atoms[index].start(), *_phrase(atoms[index : index + _LONGEST_PHRASE], glossary)
        text = request[start : atoms[index + length - 1].end()]
        index += length
        if not phrase and not text.isascii():
            unknown += text
            if len(unknown) > 1:
                yield Word(start, unknown[-2:], "", (unknown[-2:],), is_listed=False)
            continue
        unknown = ""
        own = tuple(terms.english(text.replace("'", "").replace("’", "")))
        if not phrase:
            yield Word(start, text, own[-1], own, is_listed=False)
        elif meanings := glossary.meanings[phrase]:
            single = own[0] if len(own) == 1 and text.isascii() else ""
            thing = glossary.things.get(single) or (
                "" if phrase in glossary.actions else glossary.things.get(meanings[0], "")
            )
            # "Running" and "deleted" describe a thing.
            is_action = phrase in glossary.actions and not (single and re.search(r"\w{3}(?:ed|ing)$", text))
            said = tuple(dict.fromkeys(filter(None, [single, *meanings])))
            yield Word(start, text, single, said, is_action, True, thing, meanings[0])


def _phrase(atoms: list[re.Match[str]], glossary: Glossary) -> tuple[int, str]:
    for length in range(len(atoms), 0, -1):
        texts = [atom[0].lower().replace("'", "").replace("’", "") for atom in atoms[:length]]
        is_english = all(text.isascii() for text in texts)
        phrase = " ".join(terms.english(" ".join(texts))) if is_english else "".join(texts)
        if phrase in glossary.meanings:
            return length, phrase
    return 1, ""
