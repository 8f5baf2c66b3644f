"""A request's tokens, and the questions that the slots ask about a token and its neighbours."""

from __future__ import annotations

import os
import re
from typing import Literal, NamedTuple

from shellhook.assistant.intents.tokens import Kind, RequestToken, tokenize
from shellhook.assistant.intents.values import SlotValue, Text
from shellhook.assistant.intents.vocabulary import Vocabulary

# These say nothing of what is wanted. Every other word is a content word, which an answer has to account for.
FUNCTION_WORDS = frozenset(
    {"filler", "the", "that", "it", "my", "in", "within", "for", "of", "here", "be", "have", "up", "comma"}
)
# None of these is ever taken as a value.
SMALL_WORDS = FUNCTION_WORDS | {"to", "from", "with", "by", "current", "and", "or", "all"}
SKIPPED_BEFORE_A_VALUE = frozenset({"the", "that", "my", "be", "all"})
# These say what a value is: "the file a.txt", "a branch called fix".
NOUNS = frozenset({
    "file", "folder", "named", "new", "word", "branch", "container", "process", "service", "user",
    "pod", "deployment", "namespace", "context",
})  # fmt: skip

_QUESTION_WORDS = ("what", "which", "who", "why", "where", "when", "did")
_DESCRIBE_A_NAME = frozenset({"contain", "start", "prefix", "ending", "not", "except", "only", "regex"})


class Fill(NamedTuple):
    """One way to fill a slot."""

    value: SlotValue
    span: range  # the positions of the value's tokens
    introducers: frozenset[int] = frozenset()  # the positions of words that only introduce it: "a folder called"


def one_token(index: int) -> range:
    """Return the span of the token at this position."""
    return range(index, index + 1)


class Sentence(NamedTuple):
    """A request that has been cut into tokens, with the folder in which it was made."""

    request: str
    tokens: list[RequestToken]
    vocabulary: Vocabulary
    cwd: str

    @classmethod
    def read(cls, request: str, vocabulary: Vocabulary, cwd: str) -> Sentence:
        return cls(request, tokenize(request, vocabulary, cwd), vocabulary, cwd)

    def with_path(self, span: range, path: str) -> Sentence:
        """Return the same sentence with a path in place of some tokens."""
        token = RequestToken(self.tokens[span.start].start, self.tokens[span.stop - 1].end, path, Kind.QUOTED)
        return self._replace(tokens=[*self.tokens[: span.start], token, *self.tokens[span.stop :]])

    def text(self, span: range) -> str:
        return self.request[self.tokens[span.start].start : self.tokens[span.stop - 1].end]

    def concept(self, index: int) -> str:
        """Return a token's concept, or "" if it has none or the position is outside the sentence."""
        return self.tokens[index].concept if 0 <= index < len(self.tokens) else ""

    def positions(self, *concepts: str) -> frozenset[int]:
        return frozenset(index for index, token in enumerate(self.tokens) if token.concept in concepts)

    def says(self, *concepts: str) -> bool:
        """Return whether any of the concepts occurs anywhere."""
        return any(token.concept in concepts for token in self.tokens)

    def has_content(self) -> bool:
        return any(token.concept not in SMALL_WORDS and token.concept != "show" for token in self.tokens)

    def before(self, index: int) -> dict[str, int]:
        """Map the concepts that lead up to a token to their positions: all three words in "to folder named X"."""
        found: dict[str, int] = {}
        for position in reversed(range(index)):
            concept = self.concept(position)
            found.setdefault(concept, position)
            is_noun = concept in NOUNS and not self.tokens[position].is_plural
            if not is_noun and concept not in SKIPPED_BEFORE_A_VALUE:
                break
        return found

    def after(self, index: int) -> dict[str, int]:
        """Map the concepts that trail a token to their positions: `folder` and `within` in "X 目录下"."""
        found: dict[str, int] = {}
        for position in range(index + 1, len(self.tokens)):
            concept = self.concept(position)
            found.setdefault(concept, position)
            if concept not in NOUNS and concept != "that":
                break
        return found

    def follows(self, index: int, *concepts: str) -> bool:
        """Return whether any of the concepts leads up to the token."""
        return not self.before(index).keys().isdisjoint(concepts)

    def around(self, span: range, *concepts: str) -> frozenset[int]:
        """Return the positions at which these concepts lead up to the span or trail it."""
        sides = (self.before(span.start), self.after(span.stop - 1))
        return frozenset(position for side in sides for concept, position in side.items() if concept in concepts)

    def beside(self, index: int, *concepts: str) -> frozenset[int]:
        """Return the positions at which these concepts lead up to one token or trail it."""
        return self.around(one_token(index), *concepts)

    def is_location(self, index: int, *prepositions: str) -> bool:
        """Return whether the token says where: "in X", "X 里", or X after one of the other prepositions."""
        return self.follows(index, "in", *prepositions) or "within" in self.after(index)

    def is_an_order(self) -> bool:
        """Return whether the request tells us to act, rather than asking ("is port 80 free") or reporting."""
        if self.concept(0) in ("be", "have") or (self.tokens and self.tokens[0].key in _QUESTION_WORDS):
            return False
        return not self._is_a_chinese_report()

    def _is_a_chinese_report(self) -> bool:
        """Tell 我不小心把 a 删了 ("I deleted a by mistake") from the order 把 a 删了 ("delete a"). Both have 了."""
        completed = [at for at, token in enumerate(self.tokens) if token.text.endswith("了") and token.text != "除了"]
        is_polite_request = re.search("[帮给请想要吧]", self.request)
        if not completed or "了" not in self.request or is_polite_request or self.says("and", "comma"):
            return False
        if re.search("[我谁被]|不小心", self.request):
            return True
        # 删了 a is an order: its verb comes first, with 了 as a part of it or right after it.
        verb_is_first = all(at == (1 if self.tokens[at].text == "了" else 0) for at in completed)
        opens_with_verb = verb_is_first and self.concept(0) != "filler"
        return not (opens_with_verb or re.search("[把将]", self.request))

    def could_be_name(self, index: int) -> bool:
        """Return whether a word is neither in the vocabulary nor plain English, and so may name something."""
        token = self.tokens[index]
        if token.kind is not Kind.WORD or not token.text.isascii() or (token.concept and not token.is_typo):
            return False
        return not self.vocabulary.is_ordinary(token.text)

    def is_named(self, index: int) -> bool:
        """Return whether the request says outright that the token is a name: "called X", "whose name is X"."""
        token = self.tokens[index]
        previous = index - 2 if self.concept(index - 1) == "be" else index - 1
        if self.concept(previous) != "named" or token.concept in SMALL_WORDS or token.concept in _DESCRIBE_A_NAME:
            return False
        if token.kind is Kind.WORD and " " in token.text:
            return False  # a phrase from the vocabulary
        return token.text.isascii() or not token.concept

    def is_garbled(self, index: int) -> bool:
        """Return whether the token is half of a quotation or bracket, or a brace expansion.

        Taken as it stands, such a token would be a different value from the one that the person meant.
        """
        token = self.tokens[index]
        if token.kind not in (Kind.LITERAL, Kind.WORD, Kind.QUOTED) or self.on_disk(token.text):
            return False
        if token.kind is Kind.QUOTED:
            return "/" in token.text and bool(re.search(r"\{[^{}]*(?:,|\.\.)[^{}]*\}", token.text))
        return bool(re.search(r"""^['"`]|['"`]$|[(){}]""", token.text))

    def is_ordinal(self, index: int) -> bool:
        """Return whether a number was written like "third", "3rd" or 第3."""
        written = self.text(one_token(index)).lower()
        return written.endswith(("st", "nd", "rd", "th")) or self.concept(index - 1) == "nth"

    def last_word_after(self, concept: str) -> Fill | None:
        """Take the last word as a name if it follows the concept, even a known word as in "rename it to public"."""
        index = len(self.tokens) - 1
        if index < 2 or self.concept(index - 1) != concept:
            return None
        last = self.tokens[index]
        if last.kind is not Kind.WORD or not (last.text.isascii() and last.text.isalpha()):
            return None
        if last.concept in SMALL_WORDS | {"lowercase", "uppercase"} or last.key in self.vocabulary.kinds:
            return None
        return Fill(Text(last.text), one_token(index))

    def on_disk(self, path: str) -> Literal["folder", "file", ""]:
        """Return what is at the path, or "" if nothing is."""
        absolute = os.path.join(self.cwd, os.path.expanduser(path))
        if not os.path.lexists(absolute):
            return ""
        return "folder" if os.path.isdir(absolute) else "file"
