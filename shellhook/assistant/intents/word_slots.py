"""Slots that hold a number, a name or a piece of text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from shellhook.assistant.intents.sentence import GLUE, Fill, Sentence
from shellhook.assistant.intents.values import Text

_TEXT_CUES = frozenset({"contain", "word", "grep", "replace", "import"})
_OTHER_SYNTAX = re.compile(r"^\$\{?\w+\}?$|\\\w|\w\*$")  # a variable, or a pattern that grep would misread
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
            yield Fill(Text(str(token.quantity)), span, nouns)


def port(sentence: Sentence) -> Iterator[Fill]:
    yield from NumberSlot(highest=65535, nouns=("port",), never=("pid", "process"))(sentence)
    for index, token in enumerate(sentence.tokens):
        if found := re.fullmatch(r"(?:localhost|127\.0\.0\.1):(\d{1,5})", token.text):
            yield Fill(Text(found[1]), range(index, index + 1))


def line_number(sentence: Sentence) -> Iterator[Fill]:
    """Reads "line 5", "第5行" and "the 5th line", but not "5 lines"."""
    for fill in NumberSlot()(sentence):
        index = fill.span.start
        if sentence.is_ordinal(index) or sentence.concept(index - 1) in ("line", "linenumber"):
            yield fill


def count(sentence: Sentence) -> Iterator[Fill]:
    """How many. Neither "the third commit" nor "commit 3" is three commits."""
    for fill in NumberSlot()(sentence):
        index = fill.span.start
        follows_its_noun = index > 0 and sentence.tokens[index - 1].text.lower() in ("commit", "line")
        if not (sentence.is_ordinal(index) or follows_its_noun):
            yield fill


def lines(sentence: Sentence) -> Iterator[Fill]:
    """How many lines, where "the last line" is one."""
    yield from count(sentence)
    for index, token in enumerate(sentence.tokens):
        if token.text.lower() in ("line", "row", "一行") and sentence.concept(index - 1) in ("first", "last"):
            yield Fill(Text("1"), range(index, index + 1))


def column(sentence: Sentence) -> Iterator[Fill]:
    yield from NumberSlot(highest=999)(sentence)
    for index, token in enumerate(sentence.tokens):
        if token.concept == "first" and sentence.concept(index + 1) == "column":
            yield Fill(Text("1"), range(index, index + 1))


@dataclass
class ShapeSlot:
    """A value that is known by its look: an address, a mode, a status code."""

    pattern: str

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            if re.fullmatch(self.pattern, token.text) and not sentence.on_disk(token.text):
                yield Fill(Text(token.text), range(index, index + 1))


def resources(sentence: Sentence) -> Iterator[Fill]:
    """A kind of Kubernetes object. Some kinds are everyday words, and need Kubernetes to be named."""
    is_named = sentence.says("kubernetes", "namespace")
    for index, token in enumerate(sentence.tokens):
        word = token.concept or token.key
        kind = _OWN_RESOURCES.get(word) or (_SHARED_RESOURCES.get(word) if is_named or token.text == "nodes" else "")
        if kind := kind or (_SHARED_RESOURCES.get(token.key) if is_named else ""):
            yield Fill(Text(kind), range(index, index + 1))


@dataclass
class NameSlot:
    """The name of a process, branch, container and so on: one that is well known, or stands beside its noun."""

    noun: str
    known: tuple[str, ...] = ()  # lists of well-known names in the vocabulary
    pattern: str = r"[A-Za-z][\w.-]*"
    follows: str = ""
    verbs: tuple[str, ...] = ()  # words that imply the noun

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            span, before = range(index, index + 1), sentence.before(index)
            text = token.text.removesuffix("'s")
            if not re.fullmatch(self.pattern, text, re.ASCII) or (self.follows and self.follows not in before):
                continue
            if "except" not in before and self._is_a_name(sentence, index):
                yield Fill(Text(text), span, sentence.around(span, {self.noun, "named"}))
        if self.follows and (fill := sentence.last_word_after(self.follows)) and sentence.says("rename"):
            yield fill

    def _is_a_name(self, sentence: Sentence, index: int) -> bool:
        token = sentence.tokens[index]
        if sentence.is_named(index) and (sentence.concept(index + 1), sentence.concept(index + 2)) == ("of", self.noun):
            return True  # 名为 X 的容器
        if token.key == "docker" and self.noun in ("container", "image"):
            return False
        if any(token.text.lower().removesuffix("'s") in sentence.vocabulary.names[names] for names in self.known):
            return True
        follows_its_noun = index > 0 and sentence.tokens[index - 1].text.lower() == self.noun == "process"
        if follows_its_noun and not token.concept:
            return True  # programs have plain words for names: "kill process sleep"
        if token.kind not in ("quoted", "literal") and not sentence.is_named(index):
            # In "unhealthy containers" the word picks some out.
            describes = sentence.concept(index + 1) == self.noun and sentence.tokens[index + 1].is_plural
            if describes or not sentence.is_free(index) or token.key in sentence.vocabulary.kinds:
                return False
        if sentence.around(range(index, index + 1), {self.noun}):
            return True
        if token.is_typo or sentence.on_disk(token.text) == "file":
            return False
        if self.noun == "branch":
            return _could_be_branch(sentence, token.text)
        # Its noun may stand elsewhere, if the name is plainly no word: "tag this as v1.2".
        is_coined = token.kind != "word" or not token.text.isalpha()
        return (is_coined or sentence.is_named(index) or bool(self.follows)) and sentence.says(self.noun, *self.verbs)


def _could_be_branch(sentence: Sentence, name: str) -> bool:
    """Tells `switch to fix/login` from `switch to vim`."""
    is_there = sentence.on_disk(f".git/refs/heads/{name}")
    if not is_there and re.fullmatch(r"v\d[\d.]*", name):
        return False  # a tag
    return bool(is_there) or not name.isalnum() or sentence.says("git", "this branch")


def text(sentence: Sentence) -> Iterator[Fill]:
    """What to search for. The request has to mark it as text: by quotes, by a word such as "containing" before it, or
    by saying where to look for it.
    """
    for index, token in enumerate(sentence.tokens):
        span, before = range(index, index + 1), sentence.before(index)
        if _OTHER_SYNTAX.search(token.text) or (token.kind != "quoted" and before.keys() & {"in", "named", "except"}):
            continue
        cues = sentence.around(span, {"word"})
        if _is_text(sentence, index):
            yield Fill(Text(token.text), span, cues)
        is_introduced = _is_cued(sentence, index) or "find" in before
        if token.concept not in GLUE and is_introduced and (phrase := _phrase(sentence, index)):
            yield Fill(Text(sentence.text(phrase)), phrase, cues)


def _is_text(sentence: Sentence, index: int) -> bool:
    token, before, following = sentence.tokens[index], sentence.before(index), sentence.concept(index + 1)
    if token.kind in ("quoted", "literal") and _names_a_file(sentence, index):
        return False
    if token.kind == "quoted":
        return not ("in" in before and (sentence.on_disk(token.text) or "/" in token.text))
    if token.concept in GLUE or token.kind in ("size", "age") or " " in token.text or "within" in sentence.after(index):
        return False
    if following in ("file", "folder", "code") and "contain" not in before:
        return False
    if token.kind != "word" and (sentence.on_disk(token.text) or token.text.startswith(("*.", "~", ".", "$"))):
        return False
    is_cued = _is_cued(sentence, index)
    if token.kind == "number":
        return is_cued or following in ("change", "replace")  # 把 8080 改成 9090
    if token.text.isascii() and following == "that" and "word" in sentence.after(index):
        return True  # X 这个词
    if index == 0 and sentence.request.isascii():
        return False  # an English request opens with its verb
    is_capitalised = token.text[0].isupper() and len(token.text) > 2
    if token.kind != "word" or is_capitalised or sentence.is_free(index):
        is_code = token.text[0].islower() and not token.text.islower()  # localStorage
        return is_cued or is_code or _says_where_to_look(sentence, index)
    # A word that means something here needs both: "search for timeout in app.log".
    is_own_word = token.concept in ("file", "folder", "line", "word", "contain", "hidden")
    is_known_chinese = token.concept and not token.text.isascii()
    if is_own_word or is_known_chinese:
        return False
    if sentence.concept(0) in ("grep", "search") and index == len(sentence.tokens) - 1 and sentence.says("within"):
        return not token.concept  # 搜 a.log 里的 refused
    return is_cued and (not _TEXT_CUES.isdisjoint(before) or _says_where_to_look(sentence, index))


def _is_cued(sentence: Sentence, index: int) -> bool:
    before = sentence.before(index)
    if "for" in before:  # "search for a.b" looks for a name, and "search src for a.b" looks inside
        is_name = sentence.concept(before["for"] - 1) in ("search", "find") and "." in sentence.tokens[index].text
        return sentence.says("search", "grep") and not is_name
    is_in_lines = "with" in before and sentence.says("line")
    return is_in_lines or not _TEXT_CUES.isdisjoint(before) or ("search" in before and not sentence.request.isascii())


def _says_where_to_look(sentence: Sentence, index: int) -> bool:
    """As "in src", "in the code" and "app.log 里" do."""
    for place, token in enumerate(sentence.tokens):
        is_inside = sentence.before(place).keys() & {"in", "grep", "search"} or "within" in sentence.after(place)
        is_path = token.kind == "literal" or sentence.on_disk(token.text)
        is_files = token.concept in ("code", "here", "file", "repo", "commit") or token.key in sentence.vocabulary.kinds
        if place != index and is_inside and (is_path or is_files):
            return True
    return False


def _names_a_file(sentence: Sentence, index: int) -> bool:
    """As in the file "abc", or all "abc" files."""
    if index and sentence.concept(index - 1) == "file" and not sentence.tokens[index - 1].is_plural:
        return True
    is_cued = bool(sentence.before(index).keys() & {"contain", "word"})
    return not is_cued and sentence.concept(index + 1) in ("file", "folder", "files and folders")


def _phrase(sentence: Sentence, start: int) -> range | None:
    """Several unquoted words: "connection refused" in "search for connection refused in app.log"."""
    if sentence.concept(start) in ("word", "regex"):
        return None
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
            yield Fill(Text(token.text), range(index, index + 1))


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
            yield Fill(Text(token.text), range(index, index + 1))


def quoted(sentence: Sentence) -> Iterator[Fill]:
    for index, token in enumerate(sentence.tokens):
        if token.kind == "quoted":
            yield Fill(Text(token.text), range(index, index + 1))


def message(sentence: Sentence) -> Iterator[Fill]:
    """Quoted text, or all that follows the word "message"."""
    yield from quoted(sentence)
    for index, token in enumerate(sentence.tokens):
        start = index + 1 + (sentence.concept(index + 1) in ("be", "to"))
        rest = range(start, len(sentence.tokens))
        if token.concept == "message" and rest and not any(_ends_message(sentence, place) for place in rest):
            yield Fill(Text(sentence.text(rest)), rest)


def _ends_message(sentence: Sentence, index: int) -> bool:
    return sentence.tokens[index].kind == "quoted" or sentence.concept(index) in ("then", "push", "for", "from", "of")
