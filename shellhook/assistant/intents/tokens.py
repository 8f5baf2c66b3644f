"""Cut a request into words and literal values. Chinese has no spaces, so the vocabulary decides where its words end."""

import os
import re
from collections.abc import Iterator
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple

from shellhook.assistant.intents.quantities import find_quantities
from shellhook.assistant.intents.values import Age, Size
from shellhook.assistant.intents.vocabulary import Vocabulary, has_chinese, stem

_MOST_NAMES = 2000  # that are read from a folder
_LONGEST_PHRASE = 8  # atoms
_COST_OF_AN_UNKNOWN_ATOM = 3  # where a known phrase costs 1
_BEFORE_A_NAME = ("to", "for", "in", "with", "named", "word", "contain", "search", "grep", "replace", "folder")
_COMPOUND_ENDINGS = ("-hungry", "-intensive", "-consuming", "-hogging")  # "CPU-hungry" is two words

_QUOTED = r"""(?<![A-Za-z0-9])(?:"[^"]+"|'[^']+'(?![A-Za-z])|`[^`]+`|`[^`' ]+')|“[^”]+”|‘[^’]+’|「[^」]+」|《[^》]+》"""
_URL = r"[a-z]+://[!-~]*[!-~](?<![.,?!])"
# A pattern with the whole range of Chinese characters is slow to compile, so this one stands in for each of them.
_ANY_CHINESE = "字"
# An atom is one Chinese character, one separator, or a run of other characters.
_ATOM = rf"[{_ANY_CHINESE},;，；、]|[^\s{_ANY_CHINESE}，。？！、；：（）,;]+"
_YES_OR_NO_QUESTION = r"(?![有是能通可装])(\w)[不没]\1"  # 高不高 means the same as 高吗
_WORD = r"(?i)[^\W\d_][\w'’+-]*|\d+[a-z][\w-]*"


class Kind(StrEnum):
    WORD = auto()
    QUOTED = auto()
    URL = auto()
    NUMBER = auto()
    SIZE = auto()
    AGE = auto()
    LITERAL = auto()  # a path, a glob, an address and the like


class RequestToken(NamedTuple):
    """A word, a phrase from the vocabulary, or a value."""

    start: int
    end: int
    text: str
    kind: Kind
    key: str = ""  # a word as it is looked up in the vocabulary, with any typo corrected
    concept: str = ""  # what a known word means: `delete` for "remove"
    quantity: Size | Age | int | None = None

    @property
    def is_plural(self) -> bool:
        return self.text.lower().endswith("s") and not stem(self.text).endswith("s") and "'" not in self.text

    @property
    def is_typo(self) -> bool:
        return self.kind is Kind.WORD and self.text.isascii() and " " not in self.key and self.key != stem(self.text)


def tokenize(request: str, vocabulary: Vocabulary, cwd: str) -> list[RequestToken]:
    tokens: list[RequestToken] = []
    for token in _whole_values(request, cwd):
        if not any(token.start < other.end and other.start < token.end for other in tokens):
            tokens.append(token)

    # Every edit here keeps the offsets of the request.
    rest = re.sub(_YES_OR_NO_QUESTION, r"\1吗 ", request)
    rest = re.sub(r"""(?<=["'`”’)])\.$""", "", rest)  # a full stop, not the current folder
    for token in tokens:
        rest = rest[: token.start] + " " * (token.end - token.start) + rest[token.end :]
    for atom in re.finditer(_ATOM, "".join(_ANY_CHINESE if has_chinese(char) else char for char in rest)):
        tokens += _read_atom(rest[atom.start() : atom.end()], atom.start(), vocabulary)

    tokens.sort(key=lambda token: token.start)
    tokens = _join_phrases(tokens, request, vocabulary)
    tokens = _join_names(tokens, request, vocabulary)
    return _interpret_greetings(tokens)


def folder_names(folder: str) -> list[str]:
    """Return the names in a folder, or the first 2,000 of them."""
    try:
        with os.scandir(folder) as entries:
            return [entry.name for entry in islice(entries, _MOST_NAMES)]
    except OSError:
        return []


def _whole_values(request: str, cwd: str) -> Iterator[RequestToken]:
    """Yield the values that must not be cut apart. Of two that overlap, the first is meant."""
    for found in re.finditer(_QUOTED, request):
        yield RequestToken(*found.span(), found[0][1:-1], Kind.QUOTED)
    for found in re.finditer(_URL, request):
        yield RequestToken(*found.span(), found[0], Kind.URL)
    for name in _awkward_names(request, cwd):
        for found in re.finditer(rf"(?<![A-Za-z0-9_./-]){re.escape(name)}(?![A-Za-z0-9_/-]|\.\w)", request):
            yield RequestToken(*found.span(), name, Kind.LITERAL)
    for start, end, quantity in find_quantities(request):
        if isinstance(quantity, int):
            yield RequestToken(start, end, str(quantity), Kind.NUMBER, quantity=quantity)
        else:
            kind = Kind.SIZE if isinstance(quantity, Size) else Kind.AGE
            yield RequestToken(start, end, request[start:end], kind, quantity=quantity)


def _awkward_names(request: str, cwd: str) -> list[str]:
    """Return the names in this folder that the request mentions and that have spaces or Chinese, longest first."""
    mentioned = [name for name in folder_names(cwd) if len(name) > 1 and name in request]
    return sorted((name for name in mentioned if " " in name or not name.isascii()), key=len, reverse=True)


def _read_atom(written: str, start: int, vocabulary: Vocabulary) -> Iterator[RequestToken]:
    if written in ",;，；、":
        yield RequestToken(start, start + 1, written, Kind.WORD, "and" if written == "、" else "comma")
        return
    text = _strip_punctuation(written)
    start += written.find(text)
    end = start + len(text)
    digits = text.lstrip(":#")
    if span := re.fullmatch(r"(\d+)[-~](\d+)", text):
        yield RequestToken(start, start + span.end(1), span[1], Kind.NUMBER, quantity=int(span[1]))
        yield RequestToken(start + span.end(1), start + span.start(2), "-", Kind.WORD, "to")
        yield RequestToken(start + span.start(2), end, span[2], Kind.NUMBER, quantity=int(span[2]))
    elif digits.isascii() and digits.isdigit():
        yield RequestToken(start, end, digits, Kind.NUMBER, quantity=int(digits))
    elif text.lower().endswith(_COMPOUND_ENDINGS):
        for part in re.finditer("[^-]+", text):
            yield RequestToken(start + part.start(), start + part.end(), part[0], Kind.WORD, stem(part[0]))
    elif re.fullmatch(_WORD, text) or vocabulary.knows(stem(text)):
        yield RequestToken(start, end, text, Kind.WORD, vocabulary.key_for(text))
    elif text.strip("-—…"):
        yield RequestToken(start, end, text, Kind.LITERAL)


def _strip_punctuation(text: str) -> str:
    if text.count("(") != text.count(")") or (text.startswith("(") and text.endswith(")")):
        text = text.strip("()")
    if text.rpartition("/")[2] not in (".", ".."):
        text = text.rstrip(".?!:")
    if re.fullmatch(r"[A-Za-z]+s['’]", text):  # "those IPs' requests"
        text = text[:-1]
    return text


def _join_phrases(atoms: list[RequestToken], request: str, vocabulary: Vocabulary) -> list[RequestToken]:
    """Join atoms into known phrases, so that the fewest stay unknown and the result has the fewest tokens."""
    cheapest: list[tuple[int, list[RequestToken]]] = [(0, [])]  # item N is the cost and the tokens of the first N atoms
    for end, last in enumerate(atoms, 1):
        cost, tokens = cheapest[end - 1]
        options = [(cost + _COST_OF_AN_UNKNOWN_ATOM, [*tokens, last])]
        for start in reversed(range(max(end - _LONGEST_PHRASE, 0), end)):
            if atoms[start].kind is not Kind.WORD:
                break
            if phrase := _as_phrase(atoms[start:end], request, vocabulary):
                cost, tokens = cheapest[start]
                options.append((cost + 1, [*tokens, phrase]))
        cheapest.append(min(options, key=lambda option: option[0]))
    return cheapest[-1][1]


def _as_phrase(atoms: list[RequestToken], request: str, vocabulary: Vocabulary) -> RequestToken | None:
    key = " ".join(stem(atom.text) for atom in atoms)
    if not vocabulary.knows(key):
        key = " ".join(atom.key for atom in atoms)  # with typos corrected
    # An English place such as "hosts file" stays as separate words, which may turn out to mean something else.
    if key not in vocabulary.concepts and not (vocabulary.knows(key) and has_chinese(key[0])):
        return None
    start, end = atoms[0].start, atoms[-1].end
    return RequestToken(start, end, request[start:end], Kind.WORD, key, vocabulary.concepts.get(key, ""))


def _join_names(tokens: list[RequestToken], request: str, vocabulary: Vocabulary) -> list[RequestToken]:
    """Join unknown Chinese characters into one word, and to a file name that they touch: 报告.docx."""

    def is_unknown_chinese(token: RequestToken) -> bool:
        return token.kind is Kind.WORD and has_chinese(token.text) and not vocabulary.knows(token.key)

    def continues_a_path(path: RequestToken, token: RequestToken) -> bool:
        is_next_part = path.text.endswith("/") and token.kind is Kind.WORD and not token.concept
        return path.kind is Kind.LITERAL and (token.kind is Kind.LITERAL or is_next_part)

    joined: list[RequestToken] = []
    for token in tokens:
        touched = joined[-1] if joined and joined[-1].end == token.start else None
        if touched and is_unknown_chinese(touched) and (is_unknown_chinese(token) or token.kind is Kind.LITERAL):
            joined[-1] = token._replace(start=touched.start, text=request[touched.start : token.end], key="")
        elif touched and continues_a_path(touched, token):
            joined[-1] = touched._replace(end=token.end, text=request[touched.start : token.end])
        else:
            joined.append(token)
    return joined


def _interpret_greetings(tokens: list[RequestToken]) -> list[RequestToken]:
    """Treat "hello" as a name in "search for hello", and as politeness anywhere else."""
    for index, token in enumerate(tokens):
        if token.concept == "greeting":
            is_name = index > 0 and tokens[index - 1].concept in _BEFORE_A_NAME
            tokens[index] = token._replace(concept="" if is_name else "filler")
    return tokens
