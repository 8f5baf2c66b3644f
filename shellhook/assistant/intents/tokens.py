"""Cuts a request into words and literal values. Chinese is segmented by the vocabulary."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from shellhook.assistant.intents import quantities
from shellhook.assistant.intents.values import Age, Size
from shellhook.assistant.intents.vocabulary import HAN, Vocabulary, stem

_MOST_NAMES = 2000
_LONGEST_PHRASE = 8
_BEFORE_A_NAME = ("to", "for", "in", "with", "named", "word", "contain", "search", "grep", "replace", "folder")
_COMPOUNDS = ("-hungry", "-intensive", "-consuming", "-hogging")  # "CPU-hungry" is two words
_STOPS = "，。？！、；：（）"
_QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])(?:"[^"]+"|'[^']+'(?![A-Za-z])|`[^`]+`|`[^`' ]+')|“[^”]+”|‘[^’]+’|「[^」]+」|《[^》]+》"""
)
_URL = re.compile(r"[a-z]+://[!-~]*[!-~](?<![.,?!])")
_ANY_HAN = "字"  # stands for each Chinese character, since a pattern with their whole range is slow to compile
_ATOM = re.compile(f"[{_ANY_HAN},;，；、]|[^\\s{_ANY_HAN}{_STOPS},;]+")
_CHOICE = re.compile(r"(?![有是能通可装])(\w)[不没]\1")  # 高不高 asks 高吗
_RANGE = re.compile(r"(\d+)[-~](\d+)")
_WORD = re.compile(r"[^\W\d_][\w'’+-]*|\d+[a-z][\w-]*", re.IGNORECASE)


class Token(NamedTuple):
    start: int
    end: int
    text: str
    kind: str  # word, quoted, url, number, size, age, or literal: a path, glob, address and the like
    key: str = ""
    concept: str = ""
    quantity: Size | Age | int | None = None

    @property
    def is_plural(self) -> bool:
        return self.text.lower().endswith("s") and not stem(self.text).endswith("s") and "'" not in self.text

    @property
    def is_typo(self) -> bool:
        return self.kind == "word" and self.text.isascii() and " " not in self.key and self.key != stem(self.text)


def is_chinese(text: str) -> bool:
    return any(HAN[0] <= char <= HAN[-1] for char in text)


def read(request: str, vocabulary: Vocabulary, cwd: str) -> list[Token]:
    tokens: list[Token] = []
    for token in _values(request, cwd):
        if not any(token.start < other.end and other.start < token.end for other in tokens):
            tokens.append(token)
    rest = _CHOICE.sub(lambda found: found[1] + "吗".ljust(len(found[0]) - 1), request)
    rest = re.sub(r"""(?<=["'`”’)])\.$""", "", rest)  # a full stop, and not this folder
    for token in tokens:
        rest = rest[: token.start] + " " * (token.end - token.start) + rest[token.end :]
    for found in _ATOM.finditer("".join(_ANY_HAN if is_chinese(char) else char for char in rest)):
        tokens += _atoms(rest[found.start() : found.end()], found.start(), vocabulary)
    tokens.sort(key=lambda token: token.start)
    return _settle_greetings(_join_names(_segment(tokens, request, vocabulary), request, vocabulary))


def _settle_greetings(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        if token.concept == "greeting":
            is_name = index > 0 and tokens[index - 1].concept in _BEFORE_A_NAME
            tokens[index] = token._replace(concept="" if is_name else "filler")
    return tokens


def _values(request: str, cwd: str) -> Iterator[Token]:
    for found in _QUOTED.finditer(request):
        yield Token(*found.span(), found[0][1:-1], "quoted")
    for found in _URL.finditer(request):
        yield Token(*found.span(), found[0], "url")
    for name in _awkward_names(request, cwd):
        for found in re.finditer(rf"(?<![A-Za-z0-9_./-]){re.escape(name)}(?![A-Za-z0-9_/-]|\.\w)", request):
            yield Token(*found.span(), name, "literal")
    for start, end, quantity in quantities.find(request):
        if isinstance(quantity, int):
            yield Token(start, end, str(quantity), "number", quantity=quantity)
        else:
            yield Token(start, end, request[start:end], type(quantity).__name__.lower(), quantity=quantity)


def _awkward_names(request: str, cwd: str) -> list[str]:
    """Names in this folder that the request mentions and that would otherwise be cut apart, longest first."""
    names = [name for name in folder_names(cwd) if name in request and (" " in name or not name.isascii())]
    return sorted((name for name in names if len(name) > 1), key=len, reverse=True)


def folder_names(cwd: str) -> list[str]:
    try:
        with os.scandir(cwd) as entries:
            return [entry.name for entry in islice(entries, _MOST_NAMES)]
    except OSError:
        return []


def _atoms(written: str, start: int, vocabulary: Vocabulary) -> Iterator[Token]:
    text = written
    if text in ",;，；、":
        yield Token(start, start + 1, text, "word", "and" if text == "、" else "comma")
        return
    if text.count("(") != text.count(")") or (text[0], text[-1]) == ("(", ")"):
        text = text.strip("()")
    if not re.fullmatch(r"(.*/)?\.\.?", text):
        text = text.rstrip(".?!:")
    if re.fullmatch(r"[A-Za-z]+s['’]", text):  # "those IPs' requests"
        text = text[:-1]
    start += written.find(text)
    end = start + len(text)
    if span := _RANGE.fullmatch(text):
        yield Token(start, start + span.end(1), span[1], "number", quantity=int(span[1]))
        yield Token(start + span.end(1), start + span.start(2), "-", "word", "to")
        yield Token(start + span.start(2), end, span[2], "number", quantity=int(span[2]))
    elif text.isascii() and text.lstrip(":#").isdigit():
        yield Token(start, end, text.lstrip(":#"), "number", quantity=int(text.lstrip(":#")))
    elif text.lower().endswith(_COMPOUNDS):
        for part in re.finditer("[^-]+", text):
            yield Token(start + part.start(), start + part.end(), part[0], "word", stem(part[0]))
    elif _WORD.fullmatch(text) or vocabulary.knows(stem(text)):
        yield Token(start, end, text, "word", vocabulary.corrected(text))
    elif text.strip("-—…"):
        yield Token(start, end, text, "literal")


def _segment(atoms: list[Token], request: str, vocabulary: Vocabulary) -> list[Token]:
    """The cut into known phrases that leaves the fewest atoms unknown, and then has the fewest pieces."""
    best: list[tuple[int, list[Token]]] = [(0, [])]
    for end, last in enumerate(atoms, 1):
        options = [(best[end - 1][0] + 3, [*best[end - 1][1], last])]
        for start in range(end - 1, max(end - _LONGEST_PHRASE, 0) - 1, -1):
            if atoms[start].kind != "word":
                break
            phrase = " ".join(stem(atom.text) for atom in atoms[start:end])
            if not vocabulary.knows(phrase):
                phrase = " ".join(atom.key for atom in atoms[start:end])
            # An English place stays as its words, which may turn out to mean something else.
            if phrase in vocabulary.concepts or (vocabulary.knows(phrase) and is_chinese(phrase[0])):
                begin, concept = atoms[start].start, vocabulary.concepts.get(phrase, "")
                token = Token(begin, last.end, request[begin : last.end], "word", phrase, concept)
                options.append((best[start][0] + 1, [*best[start][1], token]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def _join_names(tokens: list[Token], request: str, vocabulary: Vocabulary) -> list[Token]:
    """Unknown Chinese characters in a row are one word, and part of a file name that they touch: 报告.docx."""

    def is_unknown(token: Token) -> bool:
        return token.kind == "word" and is_chinese(token.text) and not vocabulary.knows(token.key)

    joined: list[Token] = []
    for token in tokens:
        last = joined[-1] if joined and joined[-1].end == token.start else None
        if last and is_unknown(last) and (is_unknown(token) or token.kind == "literal"):
            joined[-1] = token._replace(start=last.start, text=request[last.start : token.end], key="")
        elif last and last.kind == "literal" and (token.kind == "literal" or _continues(last, token)):
            joined[-1] = last._replace(end=token.end, text=request[last.start : token.end])
        else:
            joined.append(token)
    return joined


def _continues(path: Token, token: Token) -> bool:
    return path.text.endswith("/") and token.kind == "word" and not token.concept
