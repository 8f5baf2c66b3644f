"""Slots that hold a number, a name or a piece of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from shellhook.assistant.intents.sentence import SMALL_WORDS, Fill, Sentence, one_token
from shellhook.assistant.intents.tokens import Kind, RequestToken
from shellhook.assistant.intents.values import Text

_TEXT_CUES = ("contain", "word", "grep", "replace", "import")
_VARIABLE_OR_PATTERN = r"^\$\{?\w+\}?$|\\\w|\w\*$"  # grep would misread either
_LONGEST_TEXT = 4  # words, without quotes
_ENDS_TEXT = SMALL_WORDS | {"except", "then", "file", "folder", "line", "regex"}
_ENDS_A_MESSAGE = ("then", "push", "for", "from", "of")
_NEVER_A_NAME_PART = SMALL_WORDS | {"file", "folder", "named", "extension", "space", "whitespace", "prefix"}
_BEFORE_A_NAME_PART = ("replace", "change", "rename", "word", "within", "of", "delete", "add", "the", "prefix", "named")
_KUBERNETES_KINDS = {
    "pod": "pods", "deployment": "deployments", "configmap": "configmaps", "statefulset": "statefulsets",
    "daemonset": "daemonsets", "replicaset": "replicasets", "ingress": "ingresses",
    "svc": "services", "节点": "nodes", "pvc": "pvc", "hpa": "hpa",
}  # fmt: skip
# These are everyday words too, so they count only if the request mentions Kubernetes.
_EVERYDAY_KUBERNETES_KINDS = {word: word + "s" for word in ("service", "node", "secret", "job", "cronjob")}


@dataclass
class NumberSlot:
    """A slot for a whole number."""

    lowest: int = 1
    highest: int = 10**9
    nouns: tuple[str, ...] = ()  # neighbours that introduce it: "port 80"
    never: tuple[str, ...] = ("port", "pid")  # neighbours that make it some other number
    follows: str = ""  # a concept that must stand at most two words before it

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            if not isinstance(token.quantity, int) or not self.lowest <= token.quantity <= self.highest:
                continue
            if self.follows and self.follows not in (sentence.concept(index - 1), sentence.concept(index - 2)):
                continue
            nouns = sentence.beside(index, *self.nouns)
            if nouns or not sentence.beside(index, *self.never):
                yield Fill(Text(str(token.quantity)), one_token(index), nouns)


@dataclass
class PatternSlot:
    """A slot for a value that is known by its look, such as an address or a file mode."""

    pattern: str

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            if re.fullmatch(self.pattern, token.text) and not sentence.on_disk(token.text):
                yield Fill(Text(token.text), one_token(index))


@dataclass
class NameSlot:
    """A slot for the name of a process, branch, container and so on. It must be well known, or stand with its noun."""

    noun: str
    known: tuple[str, ...] = ()  # the vocabulary's lists of well-known names
    pattern: str = r"[A-Za-z][\w.-]*"
    follows: str = ""  # a concept that must lead up to it
    verbs: tuple[str, ...] = ()  # concepts that imply the noun

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            name = token.text.removesuffix("'s")
            if not re.fullmatch(self.pattern, name, re.ASCII) or sentence.follows(index, "except"):
                continue
            if (not self.follows or sentence.follows(index, self.follows)) and self._is_a_name(sentence, index):
                yield Fill(Text(name), one_token(index), sentence.beside(index, self.noun, "named"))
        if self.follows and sentence.says("rename") and (fill := sentence.last_word_after(self.follows)):
            yield fill

    def _is_a_name(self, sentence: Sentence, index: int) -> bool:
        token = sentence.tokens[index]
        if sentence.is_named(index) and (sentence.concept(index + 1), sentence.concept(index + 2)) == ("of", self.noun):
            return True  # 名为 X 的容器
        if token.key == "docker" and self.noun in ("container", "image"):
            return False
        if any(token.text.lower().removesuffix("'s") in sentence.vocabulary.names[names] for names in self.known):
            return True
        follows_process = self.noun == "process" and index > 0 and sentence.tokens[index - 1].text.lower() == "process"
        if follows_process and not token.concept:
            return True  # programs have plain words for names: "kill process sleep"
        if self._is_plain_word(sentence, index):
            return False
        return bool(sentence.beside(index, self.noun)) or self._is_a_name_without_its_noun(sentence, index)

    def _is_plain_word(self, sentence: Sentence, index: int) -> bool:
        token = sentence.tokens[index]
        if token.kind in (Kind.QUOTED, Kind.LITERAL) or sentence.is_named(index):
            return False
        if sentence.concept(index + 1) == self.noun and sentence.tokens[index + 1].is_plural:
            return True  # an adjective, as in "unhealthy containers"
        return not sentence.could_be_name(index) or token.key in sentence.vocabulary.kinds

    def _is_a_name_without_its_noun(self, sentence: Sentence, index: int) -> bool:
        token = sentence.tokens[index]
        if token.is_typo or sentence.on_disk(token.text) == "file":
            return False
        if self.noun == "branch":
            return _could_be_branch(sentence, token.text)
        # The noun may stand elsewhere, if the name is plainly not a word: "tag this as v1.2".
        is_no_word = token.kind is not Kind.WORD or not token.text.isalpha()
        is_marked = is_no_word or sentence.is_named(index) or bool(self.follows)
        return is_marked and sentence.says(self.noun, *self.verbs)


def _could_be_branch(sentence: Sentence, name: str) -> bool:
    """Tell "switch to fix/login" from "switch to vim"."""
    if sentence.on_disk(f".git/refs/heads/{name}"):
        return True
    if re.fullmatch(r"v\d[\d.]*", name):
        return False  # a tag
    return not name.isalnum() or sentence.says("git", "this branch")


def port(sentence: Sentence) -> Iterator[Fill]:
    yield from NumberSlot(highest=65535, nouns=("port",), never=("pid", "process"))(sentence)
    for index, token in enumerate(sentence.tokens):
        if found := re.fullmatch(r"(?:localhost|127\.0\.0\.1):(\d{1,5})", token.text):
            yield Fill(Text(found[1]), one_token(index))


def line_number(sentence: Sentence) -> Iterator[Fill]:
    """Yield the number in "line 5", "第5行" and "the 5th line", but not in "5 lines"."""
    for fill in NumberSlot()(sentence):
        index = fill.span.start
        if sentence.is_ordinal(index) or sentence.concept(index - 1) in ("line", "linenumber"):
            yield fill


def count(sentence: Sentence) -> Iterator[Fill]:
    """Yield a number that says how many. Neither "the third commit" nor "commit 3" means three commits."""
    for fill in NumberSlot()(sentence):
        index = fill.span.start
        follows_its_noun = index > 0 and sentence.tokens[index - 1].text.lower() in ("commit", "line")
        if not (sentence.is_ordinal(index) or follows_its_noun):
            yield fill


def line_count(sentence: Sentence) -> Iterator[Fill]:
    """Yield a number of lines. "The last line" is one."""
    yield from count(sentence)
    for index, token in enumerate(sentence.tokens):
        if token.text.lower() in ("line", "row", "一行") and sentence.concept(index - 1) in ("first", "last"):
            yield Fill(Text("1"), one_token(index))


def column(sentence: Sentence) -> Iterator[Fill]:
    yield from NumberSlot(highest=999)(sentence)
    for index, token in enumerate(sentence.tokens):
        if token.concept == "first" and sentence.concept(index + 1) == "column":
            yield Fill(Text("1"), one_token(index))


def kubernetes_kind(sentence: Sentence) -> Iterator[Fill]:
    mentions_kubernetes = sentence.says("kubernetes", "namespace")
    for index, token in enumerate(sentence.tokens):
        word = token.concept or token.key
        kind = _KUBERNETES_KINDS.get(word)
        if not kind and (mentions_kubernetes or token.text == "nodes"):
            kind = _EVERYDAY_KUBERNETES_KINDS.get(word)
        if not kind and mentions_kubernetes:
            kind = _EVERYDAY_KUBERNETES_KINDS.get(token.key)
        if kind:
            yield Fill(Text(kind), one_token(index))


def quoted_text(sentence: Sentence) -> Iterator[Fill]:
    for index, token in enumerate(sentence.tokens):
        if token.kind is Kind.QUOTED:
            yield Fill(Text(token.text), one_token(index))


def message(sentence: Sentence) -> Iterator[Fill]:
    """Yield quoted text, and all that follows the word "message"."""
    yield from quoted_text(sentence)
    for index in sorted(sentence.positions("message")):
        start = index + 2 if sentence.concept(index + 1) in ("be", "to") else index + 1
        rest = sentence.tokens[start:]
        if rest and not any(token.kind is Kind.QUOTED or token.concept in _ENDS_A_MESSAGE for token in rest):
            span = range(start, len(sentence.tokens))
            yield Fill(Text(sentence.text(span)), span)


def replacement(sentence: Sentence) -> Iterator[Fill]:
    """Yield the new text in "replace a with b"."""
    for index, token in enumerate(sentence.tokens):
        is_keyword = token.concept in SMALL_WORDS or token.concept in ("space", "tab") or _is_known_chinese(token)
        if sentence.concept(index - 1) in ("to", "with", "by") and not is_keyword:
            yield Fill(Text(token.text), one_token(index))


def name_part(sentence: Sentence) -> Iterator[Fill]:
    """Yield what is to be replaced in file names: any word, even "old", but not a whole name or a kind of file."""
    for index, token in enumerate(sentence.tokens):
        if index == 0 or token.concept in _NEVER_A_NAME_PART or _is_known_chinese(token):
            continue
        previous = sentence.tokens[index - 1]
        following = sentence.concept(index + 1)
        is_whole_name = previous.text == "of" or "/" in token.text or sentence.on_disk(token.text) == "file"
        if is_whole_name or following == "file" or token.text.startswith("*."):
            continue
        follows_the_files = following == "to" and (
            previous.concept == "and" or previous.is_plural or previous.key == "so"
        )
        if previous.concept in _BEFORE_A_NAME_PART or following in ("prefix", "replace", "change") or follows_the_files:
            yield Fill(Text(token.text), one_token(index))


def search_text(sentence: Sentence) -> Iterator[Fill]:
    """Yield text to search for.

    The request has to mark it as text: with quotes, with a word such as "containing", or by saying where to look.
    """
    for index, token in enumerate(sentence.tokens):
        if re.search(_VARIABLE_OR_PATTERN, token.text):
            continue
        if token.kind is not Kind.QUOTED and sentence.follows(index, "in", "named", "except"):
            continue
        introducers = sentence.beside(index, "word")
        if _is_text(sentence, index):
            yield Fill(Text(token.text), one_token(index), introducers)
        is_introduced = _has_text_cue(sentence, index) or sentence.follows(index, "find")
        if is_introduced and (span := _unquoted_phrase(sentence, index)):
            yield Fill(Text(sentence.text(span)), span, introducers)


def _is_text(sentence: Sentence, index: int) -> bool:
    token = sentence.tokens[index]
    following = sentence.concept(index + 1)
    if token.kind in (Kind.QUOTED, Kind.LITERAL) and _names_a_file(sentence, index):
        return False
    if token.kind is Kind.QUOTED:
        is_path = sentence.on_disk(token.text) or "/" in token.text
        return not (is_path and sentence.follows(index, "in"))
    if _cannot_be_text(sentence, index):
        return False
    if token.kind is Kind.NUMBER:
        return _has_text_cue(sentence, index) or following in ("change", "replace")  # 把 8080 改成 9090
    if token.text.isascii() and following == "that" and "word" in sentence.after(index):
        return True  # X 这个词
    if index == 0 and sentence.request.isascii():
        return False  # an English request opens with its verb
    is_capitalised = token.text[0].isupper() and len(token.text) > 2
    if token.kind is not Kind.WORD or is_capitalised or sentence.could_be_name(index):
        is_camel_case = token.text[0].islower() and not token.text.islower()
        return is_camel_case or _has_text_cue(sentence, index) or _says_where_to_look(sentence, index)
    return _known_word_is_text(sentence, index)


def _cannot_be_text(sentence: Sentence, index: int) -> bool:
    """Return whether an unquoted token is a small word, a quantity, a phrase, a path or a kind of file."""
    token = sentence.tokens[index]
    if token.concept in SMALL_WORDS or token.kind in (Kind.SIZE, Kind.AGE) or " " in token.text:
        return True
    if "within" in sentence.after(index):
        return True
    if sentence.concept(index + 1) in ("file", "folder", "code") and not sentence.follows(index, "contain"):
        return True
    if token.kind is Kind.WORD:
        return False
    return token.text.startswith(("*.", "~", ".", "$")) or bool(sentence.on_disk(token.text))


def _known_word_is_text(sentence: Sentence, index: int) -> bool:
    """Return whether a word with a meaning of its own is marked twice: "search for timeout in app.log"."""
    token = sentence.tokens[index]
    if token.concept in ("file", "folder", "line", "word", "contain", "hidden") or _is_known_chinese(token):
        return False
    if sentence.concept(0) in ("grep", "search") and index == len(sentence.tokens) - 1 and sentence.says("within"):
        return not token.concept  # 搜 a.log 里的 refused
    if not _has_text_cue(sentence, index):
        return False
    return sentence.follows(index, *_TEXT_CUES) or _says_where_to_look(sentence, index)


def _is_known_chinese(token: RequestToken) -> bool:
    return bool(token.concept) and not token.text.isascii()


def _has_text_cue(sentence: Sentence, index: int) -> bool:
    """Return whether a word before the token marks it as text."""
    before = sentence.before(index)
    if "for" in before:  # "search for a.b" looks for a file's name, and "search src for a.b" looks inside files
        is_name = sentence.concept(before["for"] - 1) in ("search", "find") and "." in sentence.tokens[index].text
        return sentence.says("search", "grep") and not is_name
    if "with" in before and sentence.says("line"):
        return True
    return not before.keys().isdisjoint(_TEXT_CUES) or ("search" in before and not sentence.request.isascii())


def _says_where_to_look(sentence: Sentence, text_index: int) -> bool:
    """Return whether another token is a place to search: "in src", "in the code", "app.log 里"."""
    for index, token in enumerate(sentence.tokens):
        if index == text_index or not sentence.is_location(index, "grep", "search"):
            continue
        is_files = token.concept in ("code", "here", "file", "repo", "commit") or token.key in sentence.vocabulary.kinds
        if is_files or token.kind is Kind.LITERAL or sentence.on_disk(token.text):
            return True
    return False


def _names_a_file(sentence: Sentence, index: int) -> bool:
    """Return whether the token stands as it does in `the file "abc"` or `all "abc" files`."""
    if sentence.concept(index - 1) == "file" and not sentence.tokens[index - 1].is_plural:
        return True
    describes_files = sentence.concept(index + 1) in ("file", "folder", "files and folders")
    return describes_files and not sentence.follows(index, "contain", "word")


def _unquoted_phrase(sentence: Sentence, start: int) -> range | None:
    """Return the span of several words of text, such as "connection refused" before "in app.log"."""
    if sentence.concept(start) == "word" or (sentence.follows(start, "find") and not sentence.says("within")):
        return None
    stop = start
    for token in sentence.tokens[start:]:
        if token.kind is not Kind.WORD or not token.text.isascii() or token.concept in _ENDS_TEXT:
            break
        stop += 1
    if stop == len(sentence.tokens):
        has_clear_end = sentence.follows(start, "contain") or sentence.says("within")
    else:
        has_clear_end = sentence.concept(stop) in ("in", "of")
    return range(start, stop) if has_clear_end and 1 < stop - start <= _LONGEST_TEXT else None
