"""Slots that hold a number, a name or a piece of text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from shellhook.assistant.intents.sentence import CERTAIN, CUED, DOUBTFUL, GLUE, LIKELY, Fill, Sentence
from shellhook.assistant.intents.values import Text

_TEXT_CUES = frozenset({"contain", "word", "for", "search", "grep", "replace", "prefix", "ending"})
_ABOUT_TEXT = ("contain", "search", "grep", "line", "word", "code", "replace", "change", "use", "where", "log")
_ABOUT_NAMES = frozenset({"file", "folder", "named", "extension", "space", "whitespace", "prefix"})
_BEFORE_A_PART = ("replace", "change", "rename", "word", "within", "of", "delete", "add", "the", "prefix", "named")
_LONGEST_TEXT = 4
_OWN_RESOURCES = {"svc": "services", "节点": "nodes", "ingress": "ingresses", "pvc": "pvc", "hpa": "hpa"} | {
    word: word + "s" for word in ("pod", "deployment", "configmap", "statefulset", "daemonset", "replicaset")
}
_SHARED_RESOURCES = {word: word + "s" for word in ("service", "node", "secret", "job", "cronjob")}


@dataclass
class NumberSlot:
    lowest: int = 1
    highest: int = 10**9
    nouns: tuple[str, ...] = ()
    never: tuple[str, ...] = ("port", "pid")  # neighbours that make it some other number
    follows: str = ""

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            span = range(index, index + 1)
            if not isinstance(token.quantity, int) or not self.lowest <= token.quantity <= self.highest:
                continue
            nouns = sentence.around(span, set(self.nouns))
            if (not nouns and sentence.around(span, set(self.never))) or (
                self.follows and self.follows not in (sentence.concept(index - 1), sentence.concept(index - 2))
            ):
                continue
            yield Fill(Text(str(token.quantity)), span, CERTAIN if nouns else CUED, nouns)


def port(sentence: Sentence) -> Iterator[Fill]:
    yield from NumberSlot(highest=65535, nouns=("port",), never=("pid", "process"))(sentence)
    for index, token in enumerate(sentence.tokens):
        if found := re.fullmatch(r"(?:localhost|127\.0\.0\.1):(\d{1,5})", token.text):
            yield Fill(Text(found[1]), range(index, index + 1), CUED)


def line_number(sentence: Sentence) -> Iterator[Fill]:
    """Reads "line 5", "第5行" and "the 5th line", but not "5 lines"."""
    for fill in NumberSlot()(sentence):
        index = fill.span.start
        if sentence.is_ordinal(index) or sentence.concept(index - 1) in ("line", "linenumber"):
            yield fill


def lines(sentence: Sentence) -> Iterator[Fill]:
    """How many lines, where "the last line" is one."""
    yield from NumberSlot(never=("port", "pid", "nth"))(sentence)
    for index, token in enumerate(sentence.tokens):
        if token.text.lower() in ("line", "row", "一行") and sentence.concept(index - 1) in ("first", "last"):
            yield Fill(Text("1"), range(index, index + 1), CERTAIN)


def column(sentence: Sentence) -> Iterator[Fill]:
    yield from NumberSlot(highest=999)(sentence)
    for index, token in enumerate(sentence.tokens):
        if token.concept == "first" and sentence.concept(index + 1) == "column":
            yield Fill(Text("1"), range(index, index + 1), CERTAIN)


@dataclass
class ShapeSlot:
    """A value that is known by its look: an address, a mode, a status code."""

    pattern: str

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            if re.fullmatch(self.pattern, token.text) and not sentence.on_disk(token.text):
                yield Fill(Text(token.text), range(index, index + 1), CERTAIN)


def resources(sentence: Sentence) -> Iterator[Fill]:
    """A kind of Kubernetes object. Some kinds are everyday words, and need Kubernetes to be named."""
    is_named = sentence.says("kubernetes", "namespace")
    for index, token in enumerate(sentence.tokens):
        word = token.concept or token.key
        kind = _OWN_RESOURCES.get(word) or (_SHARED_RESOURCES.get(word) if is_named or token.text == "nodes" else "")
        if kind := kind or (_SHARED_RESOURCES.get(token.key) if is_named else ""):
            yield Fill(Text(kind), range(index, index + 1), CERTAIN)


@dataclass
class NameSlot:
    """The name of a process, branch, container and so on."""

    noun: str
    known: tuple[str, ...] = ()  # lists of well-known names in the vocabulary
    pattern: str = r"[A-Za-z][\w.-]*"
    needs_cue: bool = False
    follows: str = ""
    never: str = "except"

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            span, before = range(index, index + 1), sentence.before(index)
            text = token.text.removesuffix("'s")
            if not re.fullmatch(self.pattern, text, re.ASCII) or (self.follows and self.follows not in before):
                continue
            if not before.keys() & {"except", self.never} and (credit := self._credit(sentence, index)):
                yield Fill(Text(text), span, credit, sentence.around(span, {self.noun, "named"}))
        if self.follows and (fill := sentence.last_word_after(self.follows)) and sentence.says("rename"):
            yield fill

    def _credit(self, sentence: Sentence, index: int) -> float:
        token = sentence.tokens[index]
        nouns = sentence.around(range(index, index + 1), {self.noun})
        if sentence.is_named(index) and (sentence.concept(index + 1), sentence.concept(index + 2)) == ("of", self.noun):
            return CUED  # 名为 X 的容器
        if token.key == "docker" and self.noun in ("container", "image"):
            return 0
        if any(token.text.lower().removesuffix("'s") in sentence.vocabulary.names[names] for names in self.known):
            return DOUBTFUL if token.concept and not nouns else CUED
        if token.kind not in ("quoted", "literal") and not sentence.is_named(index):
            # In "unhealthy containers" the word picks some out. Only processes share a name.
            describes = sentence.concept(index + 1) == self.noun and sentence.tokens[index + 1].is_plural
            is_free = sentence.is_free(index) and token.key not in sentence.vocabulary.kinds
            if not is_free or (describes and self.noun != "process"):
                return 0
        if nouns:
            return LIKELY if token.is_typo else CUED
        if self.noun == "branch" and not _could_be_branch(sentence, token.text):
            return 0
        return 0 if self.needs_cue or token.is_typo or sentence.on_disk(token.text) == "file" else LIKELY


def _could_be_branch(sentence: Sentence, name: str) -> bool:
    """Tells `switch to fix/login` from `switch to vim`."""
    is_there = sentence.on_disk(f".git/refs/heads/{name}")
    return bool(is_there) or not name.isalnum() or sentence.says("git", "this branch")


def text(sentence: Sentence) -> Iterator[Fill]:
    """What to search for."""
    for index, token in enumerate(sentence.tokens):
        span, before = range(index, index + 1), sentence.before(index)
        if token.kind != "quoted" and before.keys() & {"in", "to", "named", "except"}:
            continue
        cues = sentence.around(span, {"word"})
        if credit := _text_credit(sentence, index):
            yield Fill(Text(token.text), span, credit, cues)
        if token.concept not in GLUE and before.keys() & {*_TEXT_CUES, "find"} and (phrase := _phrase(sentence, index)):
            yield Fill(Text(sentence.text(phrase)), phrase, DOUBTFUL, cues)


def _text_credit(sentence: Sentence, index: int) -> float:
    token, before = sentence.tokens[index], sentence.before(index)
    is_a_folder = (
        index and sentence.concept(index - 1) in ("folder", "tree") and not sentence.tokens[index - 1].is_plural
    )
    if (is_a_folder and token.text.isascii() and sentence.tokens[index - 1].text.isascii()) or (
        token.kind == "literal" and token.text[0] == "$"
    ):
        return 0
    if token.kind in ("quoted", "literal") and _names_a_file(sentence, index):
        return 0
    if token.kind == "quoted":
        return 0 if "in" in before and (sentence.on_disk(token.text) or "/" in token.text) else CERTAIN
    if token.kind == "word" and " " in token.text:
        return 0  # a phrase of the vocabulary
    if token.concept in GLUE or token.kind in ("size", "age") or "within" in sentence.after(index):
        return 0
    if sentence.concept(index + 1) in ("file", "folder", "code") and "contain" not in before:
        return 0
    is_cued = bool(before.keys() & _TEXT_CUES) or ("with" in before and "replace" not in before)
    if token.text.isupper() and len(token.text) > 2 and token.kind == "word":
        return CUED
    if token.kind == "number" and sentence.concept(index + 1) in ("change", "replace"):
        return CUED  # 把 8080 改成 9090
    if token.kind != "word":
        is_file = sentence.on_disk(token.text) or token.text.startswith(("*.", "~", "."))
        if (
            not is_file
            and sentence.concept(index - 1) == "for"
            and sentence.concept(index - 2) not in ("search", "find")
        ):
            return CERTAIN  # "search src for a.b" looks inside, and "search for a.b" looks for a name
        return 0 if is_file else LIKELY if is_cued else DOUBTFUL * (token.kind == "literal")
    if token.text.isascii() and sentence.concept(index + 1) == "that" and "word" in sentence.after(index):
        return CUED  # X 这个词
    if index == 0 and sentence.request.isascii():
        return 0  # an English request opens with its verb
    if sentence.is_free(index) or (token.concept == "error" and token.text.istitle()):
        # Alone, "find all screenshots" is about files. Something else has to show that text is meant.
        in_file = any(sentence.on_disk(other.text) == "file" for other in sentence.tokens)
        is_text = in_file or not token.text.isalpha() or not token.text.islower() or sentence.says(*_ABOUT_TEXT)
        return CUED if is_cued else LIKELY * is_text
    if sentence.concept(0) in ("grep", "search") and index == len(sentence.tokens) - 1 and sentence.says("within"):
        return DOUBTFUL * (token.text.isascii() and not token.concept)  # 搜 a.log 里的 refused
    is_plain_cue = bool(before.keys() & (_TEXT_CUES - {"for", "search"})) or sentence.concept(index + 1) == "in"
    if token.concept in ("file", "folder", "line", "word", "contain") or not is_cued:
        return 0
    return DOUBTFUL if is_plain_cue or (not token.text.isascii() and not token.concept) else 0


def _names_a_file(sentence: Sentence, index: int) -> bool:
    """As in the file "abc", or all "abc" files."""
    if index and sentence.concept(index - 1) == "file" and not sentence.tokens[index - 1].is_plural:
        return True
    is_cued = bool(sentence.before(index).keys() & {"contain", "word"})
    return not is_cued and sentence.concept(index + 1) in ("file", "folder", "files and folders")


def _phrase(sentence: Sentence, start: int) -> range | None:
    """Several unquoted words: "connection refused" in "search for connection refused in app.log"."""
    stop = start
    while stop < len(sentence.tokens) and sentence.concept(stop) not in GLUE | {"except", "then"}:
        token = sentence.tokens[stop]
        if token.kind != "word" or not token.text.isascii() or token.concept in ("file", "folder", "line", "regex"):
            break
        stop += 1
    is_closed = sentence.concept(stop) in ("in", "of") or (
        stop == len(sentence.tokens) and ("contain" in sentence.before(start) or sentence.says("within"))
    )
    if "find" in sentence.before(start) and not sentence.says("within"):
        return None
    return range(start, stop) if is_closed and 1 < stop - start <= _LONGEST_TEXT else None


def replacement(sentence: Sentence) -> Iterator[Fill]:
    for index, token in enumerate(sentence.tokens):
        is_word = token.concept not in GLUE and (token.text.isascii() or not token.concept)
        if sentence.concept(index - 1) in ("to", "with", "by") and is_word and token.concept not in ("space", "tab"):
            yield Fill(Text(token.text), range(index, index + 1), DOUBTFUL if token.concept else CUED)


def name_part(sentence: Sentence) -> Iterator[Fill]:
    """What is to be replaced in file names. Any word will do, even "old", but not a whole name or a kind of file."""
    for index, token in enumerate(sentence.tokens):
        if not index or token.concept in GLUE | _ABOUT_NAMES or (token.concept and not token.text.isascii()):
            continue
        before, after = sentence.tokens[index - 1], sentence.concept(index + 1)
        follows_files = after == "to" and (before.concept == "and" or before.is_plural or before.key == "so")
        is_placed = before.concept in _BEFORE_A_PART or after in ("prefix", "replace", "change") or follows_files
        is_whole = before.text == "of" or "/" in token.text or sentence.on_disk(token.text) == "file"
        if is_placed and not (is_whole or after == "file" or token.text.startswith("*.")):
            yield Fill(Text(token.text), range(index, index + 1), CUED)


def quoted(sentence: Sentence) -> Iterator[Fill]:
    for index, token in enumerate(sentence.tokens):
        if token.kind == "quoted":
            yield Fill(Text(token.text), range(index, index + 1), CERTAIN)


def message(sentence: Sentence) -> Iterator[Fill]:
    """Quoted text, or all that follows the word "message"."""
    yield from quoted(sentence)
    for index, token in enumerate(sentence.tokens):
        start = index + 1 + (sentence.concept(index + 1) in ("be", "to"))
        rest = range(start, len(sentence.tokens))
        if token.concept == "message" and rest and not any(_ends_message(sentence, place) for place in rest):
            yield Fill(Text(sentence.text(rest)), rest, LIKELY)


def _ends_message(sentence: Sentence, index: int) -> bool:
    return sentence.tokens[index].kind == "quoted" or sentence.concept(index) in ("then", "push", "for", "from", "of")
