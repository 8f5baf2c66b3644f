"""Slots that hold a path. A bare word is one only if it is on the disk, or the request says that it is."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from shellhook.assistant.intents import filter_slots
from shellhook.assistant.intents.sentence import GLUE, Fill, Sentence
from shellhook.assistant.intents.tokens import folder_names
from shellhook.assistant.intents.values import Paths, Reference
from shellhook.assistant.intents.vocabulary import stem

_PATH = re.compile(r"(?!-)(?:.*/.*|~\w*|\.\.?|\.\w[\w.-]*|.*[^.]\.\w*[A-Za-z]\w*(?:\.\d+)?)")
_NOT_A_PATH = re.compile(r"[^/]*@[^/]*|[^/]*:.*|[\w.-]+\.(?:com|org|net|io|cn|edu|gov)(?:/.*)?|.*[$`|<>].*")
_REFERRING_NOUNS = {"file": "file", "config": "file", "log": "file", "script": "file", "archive": "file"} | {
    "folder": "folder",
    "tar": "file",
    "zip": "file",
}
_COMMON_FOLDERS = ("log", "backup", "image", "config", "script", "download", "test", "build", "archive")
_LONGEST_PLACE = 4
_INSIDE = frozenset({"in", "within", "from"})


@dataclass
class PathSlot:
    holds: str = ""  # "file" or "folder"; either if empty
    endings: tuple[str, ...] = ()
    other_than: tuple[str, ...] = ()  # endings
    many: bool = False
    may_be_here: bool = True
    # "source"; "whole" is a source that is acted on itself, so not "what is in X"; "target" follows "to"; "new" is made
    role: str = "source"

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        fills = [fill for index in range(len(sentence.tokens)) if (fill := self._written(sentence, index))]
        if self.many:
            fills += _lists(sentence, fills)
        if self.role != "new":
            fills += self._places(sentence)
        if self.role in ("source", "whole"):
            fills += self._references(sentence)
        elif self.role == "target" and self.holds != "file":
            fills += _into_it(sentence)
        return (fill for fill in fills if self._stands_rightly(sentence, fill.span))

    def _stands_rightly(self, sentence: Sentence, span: range) -> bool:
        before, after = sentence.before(span.start), sentence.after(span.stop - 1)
        if self.role == "target":
            if "in" in before and sentence.says("put") and not sentence.says("to"):
                return True
            follows_source = span.stop == len(sentence.tokens) == 3 and sentence.tokens[1].kind != "word"
            return (
                bool(before.keys() & {"to", "point", "named"})
                or follows_source
                or sentence.concept(span.start) == "here"
            )
        if self.role in ("whole", "new") and ("in" in before or "within" in after):
            return False
        return "except" not in before

    def _written(self, sentence: Sentence, index: int) -> Fill | None:
        token, span = sentence.tokens[index], range(index, index + 1)
        path, found = token.text, sentence.on_disk(token.text)
        if token.concept == "here":
            fits = self.may_be_here and self.holds != "file" and self.role in ("source", "target")
            return Fill(Paths((".",)), span) if fits else None
        if not self.may_be_here and _is_here(sentence, path):
            return None
        if not found and self.role != "new" and sentence.is_free(index):
            path = _spelled_on_disk(sentence, path)
            found = sentence.on_disk(path)
        is_glob = token.kind in ("literal", "quoted") and not found and bool(set(path) & set("*?"))
        shape = found or ("file" if re.search(r"[^/.]\.\w+$", path) else "folder" if path.endswith("/") else "")
        if (self.holds and shape not in ("", self.holds)) or not path.lower().endswith(self.endings or ""):
            return None
        if path.lower().endswith(self.other_than):
            return None
        nouns = sentence.around(span, {shape or self.holds} if shape or self.holds else {"file", "folder"})
        nouns = frozenset(place for place in nouns if not sentence.tokens[place].is_plural)
        if not self._is_a_path(sentence, index, bool(found), bool(nouns)) or (is_glob and not self.many):
            return None
        return Fill(Paths((path,), is_glob), span, nouns | sentence.around(span, {"named"}))

    def _is_a_path(self, sentence: Sentence, index: int, exists: bool, has_noun: bool) -> bool:
        token = sentence.tokens[index]
        if not exists and _is_no_path(sentence, index, self.role):
            return False
        is_placed = has_noun or not _INSIDE.isdisjoint(sentence.before(index)) or "within" in sentence.after(index)
        is_place = self.holds == "folder" and self.role == "source"
        if is_place and not (exists or is_placed or set(token.text) & set("/~")):
            return False
        if is_place and token.concept and not (is_placed or sentence.before(index).keys() & {"to", "go", "of"}):
            return False  # "images older than a week" are not what is in ./images
        is_plain = exists or has_noun or bool(_PATH.fullmatch(token.text))
        if token.kind == "quoted":  # other quoted words are more likely text than a place to look in
            return is_plain or self.role != "source"
        if token.kind == "literal":
            if not exists and (_NOT_A_PATH.fullmatch(token.text) or filter_slots.is_extension(sentence, index)):
                return False
            return is_plain or self._is_new_name(sentence, index)
        if token.kind not in ("word", "number") or token.concept in GLUE | {"temporary"}:
            return False
        if sentence.is_named(index):
            return self.holds != "folder" or (has_noun and self._is_folder(sentence, index))
        is_to_be_made = self.role == "new" and not sentence.before(index).keys() & {"my", "to"}
        if exists or (token.key in sentence.vocabulary.places and not is_to_be_made):
            return exists
        if self.role == "new" and token.concept in _COMMON_FOLDERS:
            return self._is_folder(sentence, index)
        if sentence.is_free(index) and (token.key not in sentence.vocabulary.kinds or self._is_folder(sentence, index)):
            # "To src_old" is a new name, but "to production" could be anything.
            is_coined = self.role == "target" and ("_" in token.text or sentence.says("extract"))
            # A word before "file" that names nothing on the disk tells what sort of file: "a swap file".
            is_introduced = has_noun and (self.holds == "folder" or sentence.concept(index + 1) != "file")
            return is_introduced or is_coined or (self.role == "new" and sentence.concept(index + 1) != "file")
        is_a_folder = self._is_folder(sentence, index) or (self.role == "target" and token.key == "backup")
        return is_a_folder and token.concept in _COMMON_FOLDERS

    def _is_new_name(self, sentence: Sentence, index: int) -> bool:
        return self.role in ("new", "target") and sentence.is_named(index)

    @staticmethod
    def _is_folder(sentence: Sentence, index: int) -> bool:
        return bool(sentence.around(range(index, index + 1), {"folder"}))

    def _places(self, sentence: Sentence) -> Iterator[Fill]:
        """Well-known files and folders: "the hosts file", "nginx 日志", "my downloads"."""
        tokens = sentence.tokens
        for start in range(len(tokens)):
            for stop in range(start + 1, min(start + _LONGEST_PLACE, len(tokens)) + 1):
                words = [token.key or "?" for token in tokens[start:stop] if token.text != "的"]
                choices = sentence.vocabulary.places.get(" ".join(words))
                if not choices or self.endings or (sentence.on_disk(tokens[start].text) and stop == start + 1):
                    continue
                is_a_verb = stop == start + 1 and tokens[start].concept == "download" and not tokens[start].is_plural
                if is_a_verb and sentence.concept(stop) != "folder":
                    continue
                path = next((path for path in choices if sentence.on_disk(path)), choices[-1])
                shape, span = "folder" if path.endswith("/") else "file", range(start, stop)
                if self.holds in ("", shape) and not (shape == "folder" and self.role == "whole"):
                    yield Fill(Paths((path.rstrip("/") or "/",)), span, sentence.around(span, {shape}))

    def _references(self, sentence: Sentence) -> Iterator[Fill]:
        """Phrases such as "it", "that file" and "the nginx config"."""
        for index, token in enumerate(sentence.tokens):
            if token.concept == "it" and self.holds != "folder":
                span = range(index, index + 1)
                yield Fill(Reference(token.text, span), span)
            shape = _REFERRING_NOUNS.get(token.concept) or "file" * (token.key in sentence.vocabulary.kinds)
            is_many = token.is_plural or any(other.is_plural for other in sentence.tokens[index + 1 : index + 2])
            if not shape or is_many or self.holds not in ("", shape):
                continue
            start = index
            while start and index - start < 3 and _describes(sentence, start - 1):
                start -= 1
            is_described = start < index or token.concept not in ("file", "folder")
            if sentence.concept(start - 1) == "that" or (is_described and sentence.concept(start - 1) in ("the", "my")):
                span = range(start - 1, index + 1)
                yield Fill(Reference(sentence.text(span), span), span)


def _into_it(sentence: Sentence) -> Iterator[Fill]:
    """Only a folder takes things in, whatever file was last worked on."""
    for index in sorted(sentence.places("it")):
        if index and sentence.tokens[index - 1].key == "into":
            span = range(index, index + 1)
            yield Fill(Reference("that folder", span), span)


def _is_no_path(sentence: Sentence, index: int, role: str) -> bool:
    """A variable, an extension, a place on another machine, or words with a slash for "or": "users/groups"."""
    token = sentence.tokens[index]
    if re.search(r"\$[\w{(]|<.*>|^[^/]*@|^[\w.-]+:[/~:]", token.text):
        return True
    if token.kind == "quoted" and token.text.startswith(".") and token.text[1:] in sentence.vocabulary.kinds:
        return True
    words = token.text.split("/")
    is_prose = len(words) > 1 and token.kind == "literal" and not sentence.on_disk(words[0]) and role != "new"
    return is_prose and all(
        word.isalpha()
        and word.isascii()
        and (sentence.vocabulary.knows(stem(word)) or sentence.vocabulary.is_ordinary(word))
        for word in words
    )


def _describes(sentence: Sentence, index: int) -> bool:
    is_program = sentence.tokens[index].key in sentence.vocabulary.names["service"]
    return is_program or sentence.is_free(index) or sentence.concept(index) in ("config", "log", "error", "zip", "tar")


def _spelled_on_disk(sentence: Sentence, word: str) -> str:
    """The one name in this folder that differs from the word only by case or extension: `readme`."""
    names = [name for name in folder_names(sentence.cwd) if word.lower() == name.lower().partition(".")[0]]
    return names[0] if len(names) == 1 and (word.lower() == names[0].lower() or names[0][0].isupper()) else word


def _lists(sentence: Sentence, fills: list[Fill]) -> list[Fill]:
    """Paths in a row, such as "a.txt, b.txt and c.txt", as one value."""
    runs: list[list[Fill]] = []
    for fill in fills:
        gap = range(runs[-1][-1].span.stop, fill.span.start) if runs else range(0)
        if runs and all(sentence.concept(place) in ("and", "comma") for place in gap):
            runs[-1].append(fill)
        else:
            runs.append([fill])
    return [_as_one(sentence, run) for run in runs if len(run) > 1]


def _as_one(sentence: Sentence, run: list[Fill]) -> Fill:
    values = [fill.value for fill in run if isinstance(fill.value, Paths)]
    paths = Paths(tuple(path for value in values for path in value.paths), any(value.is_glob for value in values))
    span = range(run[0].span.start, run[-1].span.stop)
    return Fill(paths, span, sentence.around(span, {"file", "folder", "named"}))


def emptied(sentence: Sentence) -> Iterator[Fill]:
    """A folder whose content is to go. It has to be written out and to exist: never "here" or "home"."""
    for fill in PathSlot("folder")(sentence):
        written = sentence.tokens[fill.span.start].text
        is_inside = "in" in sentence.before(fill.span.start) or "within" in sentence.after(fill.span.start)
        if (is_inside or sentence.says("clear", "content")) and (sentence.on_disk(written) or "/" in written):
            yield fill


def here(sentence: Sentence) -> Iterator[Fill]:
    """This folder as a whole, however it is called."""
    for index, token in enumerate(sentence.tokens):
        if token.concept == "here" or _is_here(sentence, token.text):
            yield Fill(Paths((".",)), range(index, index + 1), sentence.around(range(index, index + 1), {"folder"}))


def _is_here(sentence: Sentence, path: str) -> bool:
    return os.path.normpath(os.path.join(sentence.cwd, os.path.expanduser(path))) == os.path.normpath(sentence.cwd)


def output_file(sentence: Sentence) -> Iterator[Fill]:
    """A file to write from scratch. To merge into one that exists is to add to it, and the command would empty it."""
    fills = PathSlot("file", role="target")(sentence)
    return (fill for fill in fills if not sentence.on_disk(sentence.text(fill.span)))


def link_name(sentence: Sentence) -> Iterator[Fill]:
    """The side of a link that is made. It is not there yet, which tells it from the side that is pointed to."""
    for fill in PathSlot(role="new")(sentence):
        is_verb = sentence.concept(0) in ("symlink", "link")  # "link a to b" makes b
        is_pointed_to = not is_verb and sentence.before(fill.span.start).keys() & {"to", "point"}
        if not sentence.on_disk(sentence.text(fill.span)) and not is_pointed_to:
            yield fill


def new_name(sentence: Sentence) -> Iterator[Fill]:
    """What a thing is renamed to: any word will do, and it need not exist."""
    for fill in PathSlot(role="new")(sentence):
        if "to" in sentence.before(fill.span.start) or fill.span.stop == len(sentence.tokens):
            yield fill
    if word := sentence.last_word_after("to"):
        yield word._replace(value=Paths((sentence.text(word.span),)))
