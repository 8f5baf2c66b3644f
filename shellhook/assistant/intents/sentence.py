"""A request's tokens, with what stands around each and what the disk says about it."""

from __future__ import annotations

import os
import re
from collections.abc import Set
from typing import NamedTuple

from shellhook.assistant.intents.tokens import Token
from shellhook.assistant.intents.values import Text, Value
from shellhook.assistant.intents.vocabulary import Vocabulary

# Words that say nothing of what is wanted. Every other word is a content word, which an answer has to account for.
FUNCTION_WORDS = frozenset(
    {"filler", "the", "that", "it", "my", "in", "within", "for", "of", "here", "be", "have", "up", "comma"}
)
# None of these is ever a value.
GLUE = FUNCTION_WORDS | {"to", "from", "with", "by", "current", "and", "or", "all"}
_ASKS = ("what", "which", "who", "why", "where", "when", "did")
_DESCRIBE_A_NAME = frozenset({"contain", "start", "prefix", "ending", "not", "except", "only", "regex"})
SEE_THROUGH = frozenset({"the", "that", "my", "be", "all"})
NOUNS = frozenset(
    {"file", "folder", "named", "new", "word", "branch", "container", "process", "service", "user"}
    | {"pod", "deployment", "namespace", "context"}
)


class Fill(NamedTuple):
    """One way to fill a slot."""

    value: Value
    span: range
    absorbs: frozenset[int] = frozenset()  # neighbours that only introduce the value: "a folder called"


class Sentence(NamedTuple):
    request: str
    tokens: list[Token]
    vocabulary: Vocabulary
    cwd: str

    def with_path(self, span: range, path: str) -> Sentence:
        """The same request with a path in the place of some words."""
        token = Token(self.tokens[span.start].start, self.tokens[span.stop - 1].end, path, "quoted")
        return self._replace(tokens=[*self.tokens[: span.start], token, *self.tokens[span.stop :]])

    def concept(self, index: int) -> str:
        return self.tokens[index].concept if 0 <= index < len(self.tokens) else ""

    def places(self, *concepts: str) -> frozenset[int]:
        return frozenset(place for place, token in enumerate(self.tokens) if token.concept in concepts)

    def says(self, *concepts: str) -> bool:
        return bool(self.places(*concepts))

    def text(self, span: range) -> str:
        return self.request[self.tokens[span.start].start : self.tokens[span.stop - 1].end]

    def meaningful_words(self) -> list[str]:
        return [token.text for token in self.tokens if token.concept not in GLUE and token.concept != "show"]

    def before(self, index: int) -> dict[str, int]:
        """The concepts before a token, with their places: `to`, `folder` and `named` in "to a folder named X"."""
        found: dict[str, int] = {}
        for place in range(index - 1, -1, -1):
            concept = self.concept(place)
            found.setdefault(concept, place)
            is_noun = concept in NOUNS and not self.tokens[place].is_plural
            if not is_noun and concept not in SEE_THROUGH:
                break
        return found

    def after(self, index: int) -> dict[str, int]:
        """The concepts that trail a token: `folder` and `within` in "X 目录下"."""
        found: dict[str, int] = {}
        for place in range(index + 1, len(self.tokens)):
            concept = self.concept(place)
            found.setdefault(concept, place)
            if concept not in NOUNS and concept != "that":
                break
        return found

    def around(self, span: range, concepts: Set[str]) -> frozenset[int]:
        """The places of these concepts next to a span."""
        sides = (self.before(span.start), self.after(span.stop - 1))
        return frozenset(place for side in sides for concept, place in side.items() if concept in concepts)

    def is_an_order(self) -> bool:
        """Neither a question ("is port 80 free") nor a report: 我不小心把 a 删了 tells what 把 a 删了 asks for."""
        request = self.request
        if self.concept(0) in ("be", "have") or any(token.key in _ASKS for token in self.tokens[:1]):
            return False
        if "了" not in request or self.says("and", "comma") or re.search("[帮给请想要吧]", request):
            return True
        done = [place for place, token in enumerate(self.tokens) if token.text.endswith("了") and token.text != "除了"]
        opens_with_it = self.concept(0) != "filler" and all(
            place == (self.tokens[place].text == "了") for place in done
        )
        return not done or (
            not re.search("[我谁被]|不小心", request) and (opens_with_it or bool(re.search("[把将]", request)))
        )

    def is_free(self, index: int) -> bool:
        """Whether a word could be the name of something: it is neither in the vocabulary nor plain English."""
        token = self.tokens[index]
        if token.kind != "word" or not token.text.isascii() or (token.concept and not token.is_typo):
            return False
        return not self.vocabulary.is_ordinary(token.text)

    def is_garbled(self, index: int) -> bool:
        """Half of a quotation or a bracket, or a brace expansion: taken as it stands, it would be another value."""
        token = self.tokens[index]
        if token.kind not in ("literal", "word", "quoted") or self.on_disk(token.text):
            return False
        if token.kind == "quoted":
            return "/" in token.text and bool(re.search(r"\{[^{}]*(?:,|\.\.)[^{}]*\}", token.text))
        return bool(re.search(r"""^['"`]|['"`]$|[(){}]""", token.text))

    def is_ordinal(self, index: int) -> bool:
        """Of a number: "third", "3rd" or 第3."""
        written = self.text(range(index, index + 1)).lower()
        return written.endswith(("st", "nd", "rd", "th")) or self.concept(index - 1) == "nth"

    def is_named(self, index: int) -> bool:
        """Whether the request says outright that this token is a name."""
        previous = index - 1 - (self.concept(index - 1) == "be")
        if self.concept(previous) != "named" or self.concept(index) in GLUE | _DESCRIBE_A_NAME:
            return False
        if self.tokens[index].kind == "word" and " " in self.tokens[index].text:
            return False  # a phrase of the vocabulary
        return self.tokens[index].text.isascii() or not self.concept(index)

    def last_word_after(self, concept: str) -> Fill | None:
        """In "rename it to public" even a word of the vocabulary is the new name."""
        end = len(self.tokens)
        last = self.tokens[-1] if end > 2 and self.concept(end - 2) == concept else None
        is_name = last and last.kind == "word" and last.text.isascii() and last.text.isalpha()
        if (
            not (last and is_name)
            or last.concept in GLUE | {"lowercase", "uppercase"}
            or last.key in self.vocabulary.kinds
        ):
            return None
        return Fill(Text(last.text), range(end - 1, end))

    def on_disk(self, path: str) -> str:
        """`folder`, `file`, or nothing."""
        whole = os.path.join(self.cwd, os.path.expanduser(path))
        return "folder" if os.path.isdir(whole) else "file" if os.path.lexists(whole) else ""
