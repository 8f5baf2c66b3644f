"""Slots that narrow a set of files: by kind, name, size, age, or a folder to leave out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from shellhook.assistant.intents.sentence import GLUE, Fill, Sentence
from shellhook.assistant.intents.values import Age, Globs, Size, Text

_EXTENSION = re.compile(r"\*?\.(\w{1,10}(?:\.gz)?)")
# These words are no filter by themselves: "old logs" does not say how old.
_ABOUT_AGE = ("modified", "change", "created", "new", "recent", "old")
_JUNK = frozenset({"*.tmp", "*.pyc", "*.bak", "*.swp", "*.orig", "*.o", "*.class"})
_FILE_NAMES = ("file name", "filename", "文 件 名")
_KIND_NOUNS = frozenset({"file", "extension", "ending", "script", "code", "doc"})


def is_extension(sentence: Sentence, index: int) -> bool:
    """Whether `.abc` stands for a kind of file rather than for a hidden one such as `.env`."""
    text = sentence.tokens[index].text
    if not text.startswith(".") or not _EXTENSION.fullmatch(text) or not text[1:].islower():
        return False
    nouns = sentence.around(range(index, index + 1), _KIND_NOUNS)
    if index and sentence.tokens[index - 1].end == sentence.tokens[index].start and not nouns - {index - 1}:
        # In 旧文件.txt the characters before the dot are part of a name.
        return sentence.concept(index - 1) in GLUE
    if sentence.on_disk(text):
        return any(sentence.tokens[place].is_plural for place in nouns)
    return text[1:] in sentence.vocabulary.kinds or any(sentence.concept(place) != "file" for place in nouns)


def _extensions(sentence: Sentence, index: int) -> list[str]:
    token = sentence.tokens[index]
    found = _EXTENSION.fullmatch(token.text)
    if found and (token.text.startswith("*") or is_extension(sentence, index)):
        return [found[1]]
    if found and sentence.concept(index + 1) == "file" and sentence.tokens[index + 1].is_plural:
        return [found[1]] if found[1].islower() and found[1] != "env" else []
    if token.kind != "word":
        return []
    if token.key not in sentence.vocabulary.kinds:
        return (
            [token.text] if sentence.is_free(index) and sentence.around(range(index, index + 1), {"extension"}) else []
        )
    return sentence.vocabulary.kinds[token.key]


def kinds(sentence: Sentence) -> Iterator[Fill]:
    """Kinds of file: "Python files", "jpgs and pngs", "*.log", "图片"."""
    index = 0
    while index < len(sentence.tokens):
        start, extensions = index, list(_extensions(sentence, index))
        while extensions and sentence.concept(index + 1) in ("and", "or", "comma") and index + 2 < len(sentence.tokens):
            if not (more := _extensions(sentence, index + 2)):
                break
            index, extensions = index + 2, extensions + more
        # In "png images" the second word only says what a png is.
        broader = _extensions(sentence, index + 1) if extensions and index + 1 < len(sentence.tokens) else []
        index += 1 + (set(extensions) < set(broader))
        span = range(start, index)
        if extensions and _is_a_kind(sentence, span):
            globs = Globs(tuple(f"*.{extension}" for extension in dict.fromkeys(extensions)))
            named = {place for place in sentence.around(span, {"named"}) if place < start}  # "files named *.txt"
            yield Fill(globs, span, sentence.around(span, _KIND_NOUNS) | named)


def junk(sentence: Sentence) -> Iterator[Fill]:
    """The kinds that "clean up" may delete. To clean up Python files is not to lose them."""
    return (fill for fill in kinds(sentence) if isinstance(fill.value, Globs) and _JUNK.issuperset(fill.value.globs))


def png(sentence: Sentence) -> Iterator[Fill]:
    return (fill for fill in kinds(sentence) if fill.value == Globs(("*.png",)))


def _is_a_kind(sentence: Sentence, span: range) -> bool:
    last, before = sentence.tokens[span.stop - 1], sentence.before(span.start)
    is_in_names = span.stop < len(sentence.tokens) and sentence.tokens[span.stop].key in _FILE_NAMES
    has_noun = sentence.concept(span.stop) in _KIND_NOUNS or is_in_names
    # "The log file" is one file, and "to png" is what they become.
    is_one = last.text.isascii() and not sentence.tokens[span.stop - 1 + has_noun].is_plural
    if (
        "except" in before
        or ("to" in before and not (has_noun and sentence.says("add")))
        or (is_one and before.keys() & {"the", "that"} and not sentence.says("all", "extension"))
    ):
        return False
    if "that" in before and not sentence.tokens[before["that"]].text.isascii():
        return False
    if last.key == "text" and span.stop < len(sentence.tokens) and sentence.tokens[span.stop].kind == "quoted":
        return False  # the text "abc"
    if has_noun or last.kind != "word":
        return True
    if last.concept == "image" and sentence.says("delete", "clean") and not sentence.says("in", "from"):
        return False  # docker's, as likely as pictures
    is_a_place = "in" in before or "within" in sentence.after(span.stop - 1)
    if sentence.concept(span.stop) == "folder" or (is_a_place and sentence.on_disk(last.text)):
        return False
    return last.is_plural or not last.text.isascii() or not last.concept


def extension(is_new: bool) -> Callable[[Sentence], Iterator[Fill]]:
    """The two sides of "rename .txt to .md"."""

    def fills(sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            found, span = _EXTENSION.fullmatch(token.text), range(index, index + 1)
            choices = [found[1]] if found else _extensions(sentence, index)
            if choices and ("to" in sentence.before(index)) == is_new:
                yield Fill(Text(token.key if token.key in choices else choices[0]), span)

    return fills


def name(is_loose: bool) -> Callable[[Sentence], Iterator[Fill]]:
    """A file's name, or part of it. A loose search finds `Report-2.txt` for "named report"."""

    def fills(sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            span = range(index, index + 1)
            if "/" in token.text or (_EXTENSION.fullmatch(token.text) and _extensions(sentence, index)):
                continue
            if glob := _name_glob(sentence, index, is_loose):
                cues = sentence.around(span, {"contain", "prefix", "ending", "word"})
                cues |= sentence.places("named")
                yield Fill(Globs((glob,), is_loose and glob != token.text), span, cues)

    return fills


def _name_glob(sentence: Sentence, index: int, is_loose: bool) -> str | None:
    token, before = sentence.tokens[index], sentence.before(index)
    text, near = token.text, before.keys() | sentence.after(index).keys()
    is_written = token.kind in ("literal", "quoted")
    if token.concept in GLUE or token.kind in ("size", "age", "url") or "except" in before:
        return None
    if re.search(r"^[$^]|\\\w|]\+", text):  # a variable or a regular expression, which find would take for a glob
        return None
    is_plain = is_written or not token.concept or (text.isascii() and token.concept not in ("file", "folder", "named"))
    # English says "ending in X", and Chinese "X 结尾".
    trailing = {
        concept for concept, place in sentence.after(index).items() if not sentence.tokens[place].text.isascii()
    }
    if not is_loose and any(token.key in ("prefix", "前 缀", "suffix") for token in sentence.tokens):
        return None  # to remove a prefix is to rename, and not to delete the files that have it
    if (
        is_plain
        and (cues := (before.keys() | trailing) & {"prefix", "ending"})
        and token.concept not in ("prefix", "ending")
    ):
        return f"{text}*" if "prefix" in cues else f"*{text}"
    if is_plain and sentence.says("named") and before.keys() & {"contain", "with", "have"}:
        text = " " if token.concept in ("space", "whitespace") else text
        return text if "*" in text else f"*{text}*"
    if sentence.is_named(index):
        return f"*{text}*" if is_loose and token.kind != "quoted" and not set(text) & set(".*?") else text
    if sentence.concept(index + 1) == "from" and sentence.says("named"):
        return None  # it is to be taken out of the names
    if token.kind == "quoted" and sentence.concept(index - 1) == "file" and not before.keys() & {"in", "to", "from"}:
        return text
    is_text = "for" in before and sentence.concept(before["for"] - 1) not in ("search", "find")  # search src for a.b
    if is_text or before.keys() & {"in", "to", "from", "contain"} or "within" in near:
        return None
    if text in sentence.vocabulary.names["folder"] and not is_loose:
        return None
    if is_written and set(text) & set(".*?_") and text.strip(".*"):
        return text
    is_well_known = token.key in sentence.vocabulary.names["file"]
    return text if is_well_known else None


def folder_name(sentence: Sentence) -> Iterator[Fill]:
    """A name that many folders may have: "all __pycache__ folders"."""
    for index, token in enumerate(sentence.tokens):
        span = range(index, index + 1)
        nouns = sentence.around(span, {"folder", "named"})
        is_well_known = token.text.lower() in sentence.vocabulary.names["folder"]
        is_introduced = sentence.is_named(index) and _is_called_a_folder(sentence, index)
        is_a_place = sentence.before(index).keys() & {"in", "from", "except"} or "within" in sentence.after(index)
        if (is_well_known or is_introduced) and not is_a_place:
            yield Fill(Globs((token.text,)), span, nouns)


def _is_called_a_folder(sentence: Sentence, index: int) -> bool:
    """In "the file named x in the src folder" the folder is another thing."""
    nouns = [place for place in sentence.places("file", "folder") if place < index or not sentence.request.isascii()]
    return bool(nouns) and sentence.concept(min(nouns, key=lambda place: abs(place - index))) == "folder"


def excluded(sentence: Sentence) -> Iterator[Fill]:
    for index, token in enumerate(sentence.tokens):
        text, span = token.text.removeprefix("./").rstrip("/"), range(index, index + 1)
        is_folder = sentence.on_disk(text) == "folder" or text.lower() in sentence.vocabulary.names["folder"]
        if "except" in sentence.before(index) and is_folder and "/" not in text and text:
            yield Fill(Text(text), span, sentence.around(span, {"except", "folder"}))


def size(is_limit: bool) -> Callable[[Sentence], Iterator[Fill]]:
    """A limit says "more than" or "less than"; otherwise it is an amount."""

    def fills(sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            if isinstance(token.quantity, Size) and bool(token.quantity.sign) == is_limit:
                yield Fill(token.quantity, range(index, index + 1), sentence.places("size", "big"))

    return fills


def age(*relations: str) -> Callable[[Sentence], Iterator[Fill]]:
    def fills(sentence: Sentence) -> Iterator[Fill]:
        for index, token in enumerate(sentence.tokens):
            if isinstance(token.quantity, Age) and token.quantity.relation in relations:
                yield Fill(token.quantity, range(index, index + 1), sentence.places(*_ABOUT_AGE))

    return fills
