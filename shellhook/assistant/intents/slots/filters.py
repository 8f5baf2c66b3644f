"""Slots that narrow a set of files: by kind, name, size or age, or by a folder to leave out."""

import re
from collections.abc import Iterator

from shellhook.assistant.intents.sentence import SMALL_WORDS, Fill, Sentence, one_token
from shellhook.assistant.intents.tokens import Kind
from shellhook.assistant.intents.values import Age, Globs, Size, Text

_EXTENSION = r"\*?\.(\w{1,10}(?:\.gz)?)"
_VARIABLE_OR_REGEX = r"^[$^]|\\\w|]\+"  # find would take either for a glob
# These go with an age, and are no filter without one: "old logs" does not say how old.
_ABOUT_AGE = ("modified", "change", "created", "new", "recent", "old")
_JUNK = frozenset({"*.tmp", "*.pyc", "*.bak", "*.swp", "*.orig", "*.o", "*.class"})
_FILE_NAME_KEYS = ("file name", "filename", "文 件 名")
_KIND_NOUNS = ("file", "extension", "ending", "script", "code", "doc")  # "python files", "the .md extension"


def kinds(sentence: Sentence) -> Iterator[Fill]:
    """Yield the kinds of file: "Python files", "jpgs and pngs", "*.log", "图片"."""
    start = 0
    while start < len(sentence.tokens):
        extensions, span = _list_of_kinds(sentence, start)
        if extensions and _selects_files(sentence, span):
            globs = Globs(tuple(f"*.{extension}" for extension in dict.fromkeys(extensions)))
            named = {position for position in sentence.around(span, "named") if position < start}  # "files named *.txt"
            yield Fill(globs, span, sentence.around(span, *_KIND_NOUNS) | named)
        start = span.stop


def junk_kinds(sentence: Sentence) -> Iterator[Fill]:
    """Yield the kinds that "clean up" may delete. Someone who cleans up Python files does not want to lose them."""
    return (fill for fill in kinds(sentence) if isinstance(fill.value, Globs) and _JUNK.issuperset(fill.value.globs))


def png_kind(sentence: Sentence) -> Iterator[Fill]:
    return (fill for fill in kinds(sentence) if fill.value == Globs(("*.png",)))


def extension(sentence: Sentence, is_new: bool) -> Iterator[Fill]:
    """Yield one side of "rename .txt to .md"."""
    for index, token in enumerate(sentence.tokens):
        written = re.fullmatch(_EXTENSION, token.text)
        choices = [written[1]] if written else _extensions_at(sentence, index)
        if choices and sentence.follows(index, "to") == is_new:
            yield Fill(Text(token.key if token.key in choices else choices[0]), one_token(index))


def file_name(sentence: Sentence, is_loose: bool) -> Iterator[Fill]:
    """Yield a file's name, or part of it. A loose search finds `Report-2.txt` for "named report"."""
    if not is_loose and any(token.key in ("prefix", "前 缀", "suffix") for token in sentence.tokens):
        return  # "remove the prefix x" renames files, and must not delete those that have it
    for index, token in enumerate(sentence.tokens):
        if "/" in token.text or (re.fullmatch(_EXTENSION, token.text) and _extensions_at(sentence, index)):
            continue
        if glob := _name_glob(sentence, index, is_loose):
            introducers = sentence.beside(index, "contain", "prefix", "ending", "word") | sentence.positions("named")
            yield Fill(Globs((glob,), ignore_case=is_loose and glob != token.text), one_token(index), introducers)


def folder_name(sentence: Sentence) -> Iterator[Fill]:
    """Yield a name that many folders may have: "all __pycache__ folders"."""
    for index, token in enumerate(sentence.tokens):
        is_well_known = token.text.lower() in sentence.vocabulary.names["folder"]
        is_introduced = sentence.is_named(index) and _is_called_a_folder(sentence, index)
        if (is_well_known or is_introduced) and not sentence.is_location(index, "from", "except"):
            yield Fill(Globs((token.text,)), one_token(index), sentence.beside(index, "folder", "named"))


def excluded_folder(sentence: Sentence) -> Iterator[Fill]:
    for index, token in enumerate(sentence.tokens):
        name = token.text.removeprefix("./").rstrip("/")
        if not name or "/" in name or not sentence.follows(index, "except"):
            continue
        if sentence.on_disk(name) == "folder" or name.lower() in sentence.vocabulary.names["folder"]:
            yield Fill(Text(name), one_token(index), sentence.beside(index, "except", "folder"))


def size(sentence: Sentence, is_limit: bool) -> Iterator[Fill]:
    """Yield either the limits, which say "more than" or "less than", or the bare amounts."""
    for index, token in enumerate(sentence.tokens):
        if isinstance(token.quantity, Size) and bool(token.quantity.sign) == is_limit:
            yield Fill(token.quantity, one_token(index), sentence.positions("size", "big"))


def age(sentence: Sentence, relations: tuple[str, ...]) -> Iterator[Fill]:
    for index, token in enumerate(sentence.tokens):
        if isinstance(token.quantity, Age) and token.quantity.relation in relations:
            yield Fill(token.quantity, one_token(index), sentence.positions(*_ABOUT_AGE))


def is_extension(sentence: Sentence, index: int) -> bool:
    """Return whether `.abc` stands for a kind of file, rather than for a hidden file such as `.env`."""
    token = sentence.tokens[index]
    if not (token.text.startswith(".") and token.text.islower() and re.fullmatch(_EXTENSION, token.text)):
        return False
    nouns = sentence.beside(index, *_KIND_NOUNS)
    touches_previous = index > 0 and sentence.tokens[index - 1].end == token.start
    if touches_previous and nouns <= {index - 1}:
        return sentence.concept(index - 1) in SMALL_WORDS  # in 旧文件.txt, the characters before the dot are a name
    if sentence.on_disk(token.text):
        return any(sentence.tokens[position].is_plural for position in nouns)
    is_known = token.text.removeprefix(".") in sentence.vocabulary.kinds
    return is_known or any(sentence.concept(position) != "file" for position in nouns)


def _extensions_at(sentence: Sentence, index: int) -> list[str]:
    """Return the extensions that a token stands for. There are none past the end of the sentence."""
    if index >= len(sentence.tokens):
        return []
    token = sentence.tokens[index]
    written = re.fullmatch(_EXTENSION, token.text)
    if written and (token.text.startswith("*") or is_extension(sentence, index)):
        return [written[1]]
    if written and sentence.concept(index + 1) == "file" and sentence.tokens[index + 1].is_plural:
        return [written[1]] if written[1].islower() and written[1] != "env" else []
    if token.kind is not Kind.WORD:
        return []
    if token.key in sentence.vocabulary.kinds:
        return sentence.vocabulary.kinds[token.key]
    return [token.text] if sentence.could_be_name(index) and sentence.beside(index, "extension") else []


def _list_of_kinds(sentence: Sentence, start: int) -> tuple[list[str], range]:
    """Read a list such as "jpg and png images". Return its extensions, if any, and the span that was read."""
    extensions = _extensions_at(sentence, start)
    stop = start + 1
    if not extensions:
        return [], range(start, stop)
    while sentence.concept(stop) in ("and", "or", "comma") and (more := _extensions_at(sentence, stop + 1)):
        extensions = extensions + more
        stop += 2
    if set(extensions) < set(_extensions_at(sentence, stop)):  # in "png images", "images" only says what a png is
        stop += 1
    return extensions, range(start, stop)


def _selects_files(sentence: Sentence, span: range) -> bool:
    """Return whether words such as "log" or "images" pick out files by their kind here."""
    last = sentence.tokens[span.stop - 1]
    following = sentence.tokens[span.stop] if span.stop < len(sentence.tokens) else None
    noun = following if following and (following.concept in _KIND_NOUNS or following.key in _FILE_NAME_KEYS) else None
    before = sentence.before(span.start)

    is_result = "to" in before and not (noun and sentence.says("add"))  # "convert it to png"
    is_singular = last.text.isascii() and not (noun or last).is_plural
    is_one_file = is_singular and before.keys() & {"the", "that"} and not sentence.says("all", "extension")
    is_pointed_at = "that" in before and not sentence.tokens[before["that"]].text.isascii()  # 那个日志
    introduces_a_quotation = last.key == "text" and following and following.kind is Kind.QUOTED  # the text "abc"
    if "except" in before or is_result or is_one_file or is_pointed_at or introduces_a_quotation:
        return False
    if noun or last.kind is not Kind.WORD:
        return True

    if last.concept == "image" and sentence.says("delete", "clean") and not sentence.says("in", "from"):
        return False  # docker's images are as likely as pictures
    is_location = "in" in before or "within" in sentence.after(span.stop - 1)
    if sentence.concept(span.stop) == "folder" or (is_location and sentence.on_disk(last.text)):
        return False  # "the logs folder", "in logs"
    return last.is_plural or not last.text.isascii() or not last.concept


def _name_glob(sentence: Sentence, index: int, is_loose: bool) -> str | None:
    """Return the glob for the file names that a token describes, or None if it describes none."""
    token = sentence.tokens[index]
    text = token.text
    if token.concept in SMALL_WORDS or token.kind in (Kind.SIZE, Kind.AGE, Kind.URL):
        return None
    if sentence.follows(index, "except") or re.search(_VARIABLE_OR_REGEX, text):
        return None
    if glob := _partial_name_glob(sentence, index):
        return glob
    if sentence.is_named(index):
        is_exact = not is_loose or token.kind is Kind.QUOTED or set(text) & set(".*?")
        return text if is_exact else f"*{text}*"
    return text if _is_bare_file_name(sentence, index, is_loose) else None


def _partial_name_glob(sentence: Sentence, index: int) -> str | None:
    """Return the glob for "starting with X", "ending in X" or "with X in the name"."""
    token = sentence.tokens[index]
    text = token.text
    is_english_keyword = text.isascii() and token.concept not in ("file", "folder", "named")
    if token.concept and not is_english_keyword:
        return None
    # English says "ending in X", and Chinese says "X 结尾".
    trailing = {concept for concept, at in sentence.after(index).items() if not sentence.tokens[at].text.isascii()}
    cues = (sentence.before(index).keys() | trailing) & {"prefix", "ending"}
    if cues and token.concept not in ("prefix", "ending"):
        return f"{text}*" if "prefix" in cues else f"*{text}"
    if sentence.says("named") and sentence.follows(index, "contain", "with", "have"):
        if token.concept in ("space", "whitespace"):
            return "* *"
        return text if "*" in text else f"*{text}*"
    return None


def _is_bare_file_name(sentence: Sentence, index: int, is_loose: bool) -> bool:
    """Return whether a token is a file's name although no word such as "named" says so."""
    token = sentence.tokens[index]
    before = sentence.before(index)
    if sentence.concept(index + 1) == "from" and sentence.says("named"):
        return False  # "remove X from the names"
    if token.kind is Kind.QUOTED and sentence.concept(index - 1) == "file" and not before.keys() & {"in", "to", "from"}:
        return True
    if "for" in before and sentence.concept(before["for"] - 1) not in ("search", "find"):
        return False  # "search src for a.b" looks for text
    if sentence.is_location(index, "to", "from", "contain", "within"):
        return False
    if token.text in sentence.vocabulary.names["folder"] and not is_loose:
        return False
    if token.kind in (Kind.LITERAL, Kind.QUOTED) and set(token.text) & set(".*?_") and token.text.strip(".*"):
        return True
    return token.key in sentence.vocabulary.names["file"]


def _is_called_a_folder(sentence: Sentence, index: int) -> bool:
    """Return whether the nearest noun is "folder". For x in "the file named x in the src folder", it is not."""
    noun_may_follow = not sentence.request.isascii()
    nouns = [position for position in sentence.positions("file", "folder") if position < index or noun_may_follow]
    return bool(nouns) and sentence.concept(min(nouns, key=lambda position: abs(position - index))) == "folder"
