"""Slots that hold a path. A bare word is a path only if it is on the disk, or the request says that it is one."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from shellhook.assistant.intents.sentence import SMALL_WORDS, Fill, Sentence, one_token
from shellhook.assistant.intents.slots.filters import is_extension
from shellhook.assistant.intents.tokens import Kind, folder_names
from shellhook.assistant.intents.values import Paths, Reference
from shellhook.assistant.intents.vocabulary import stem

TARBALLS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
MEDIA = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".flv", ".mp3", ".wav", ".flac", ".m4a", ".gif")
_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".heic", ".avif", ".bmp", ".tif", ".tiff", ".ico")
_DOCUMENTS = (".pdf", ".epub", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt")
_WITH_OWN_COMPRESSION = (*MEDIA, ".ogg", *_PICTURES, *_DOCUMENTS)
_ARCHIVES = (*TARBALLS, ".zip", ".gz", ".bz2", ".xz", ".zst", ".7z", ".rar", ".jar", ".whl", ".deb", ".rpm", ".iso")
_BINARIES = (".db", ".sqlite", ".sqlite3", ".parquet", ".pcap", ".so", ".o", ".exe", ".pyc")
NOT_TEXT = (*_WITH_OWN_COMPRESSION, *_ARCHIVES, *_BINARIES)

_LOOKS_LIKE_A_PATH = r"(?!-)(?:.*/.*|~\w*|\.\.?|\.\w[\w.-]*|.*[^.]\.\w*[A-Za-z]\w*(?:\.\d+)?)"
_ADDRESS_OR_SHELL_SYNTAX = r"[^/]*@[^/]*|[^/]*:.*|[\w.-]+\.(?:com|org|net|io|cn|edu|gov)(?:/.*)?|.*[$`|<>].*"
_VARIABLE_OR_REMOTE_PATH = r"\$[\w{(]|<.*>|^[^/]*@|^[\w.-]+:[/~:]"
_FILE_NOUNS = ("file", "config", "log", "script", "archive", "tar", "zip")  # "that log", "the nginx config"
_COMMON_FOLDERS = ("log", "backup", "image", "config", "script", "download", "test", "build", "archive")
_LONGEST_PLACE = 4  # tokens
_MOST_ADJECTIVES = 3  # in a reference


class Role(Enum):
    """What the command does with a path."""

    SOURCE = auto()  # reads it, or looks inside it
    WHOLE = auto()  # acts on the path itself, so "what is in X" does not fill the slot
    TARGET = auto()  # puts something there
    NEW = auto()  # creates it


@dataclass
class PathSlot:
    """A slot for a path that is written out, is a well-known place, or is referred to as "that file"."""

    holds: str = ""  # "file" or "folder", or "" for either
    endings: tuple[str, ...] = ()  # if given, the path must have one of them
    other_than: tuple[str, ...] = ()  # endings that it must not have
    many: bool = False
    may_be_here: bool = True  # whether the current folder will do
    role: Role = Role.SOURCE

    def __call__(self, sentence: Sentence) -> Iterator[Fill]:
        fills = [fill for index in range(len(sentence.tokens)) if (fill := self._written_path(sentence, index))]
        if self.many:
            fills += _lists(sentence, fills)
        if self.role is not Role.NEW and not self.endings:
            fills += self._well_known_places(sentence)
        if self.role in (Role.SOURCE, Role.WHOLE):
            fills += self._references(sentence)
        elif self.role is Role.TARGET and self.holds != "file":
            fills += _into_it(sentence)
        return (fill for fill in fills if self._prepositions_fit(sentence, fill.span))

    def _prepositions_fit(self, sentence: Sentence, span: range) -> bool:
        before = sentence.before(span.start)
        if self.role is Role.TARGET:
            is_put_in = "in" in before and sentence.says("put") and not sentence.says("to")
            is_like_a_command = span.stop == len(sentence.tokens) == 3 and sentence.tokens[1].kind is not Kind.WORD
            is_introduced = not before.keys().isdisjoint({"to", "point", "named"})
            return is_put_in or is_like_a_command or is_introduced or sentence.concept(span.start) == "here"
        if self.role is not Role.SOURCE and ("in" in before or "within" in sentence.after(span.stop - 1)):
            return False
        return "except" not in before

    def _written_path(self, sentence: Sentence, index: int) -> Fill | None:
        token = sentence.tokens[index]
        if token.concept == "here":
            fits = self.may_be_here and self.holds != "file" and self.role in (Role.SOURCE, Role.TARGET)
            return Fill(Paths((".",)), one_token(index)) if fits else None
        path = token.text
        if not self.may_be_here and _is_current_folder(sentence, path):
            return None
        if self.role is not Role.NEW and sentence.could_be_name(index) and not sentence.on_disk(path):
            path = _as_spelled_on_disk(sentence, path)

        found = sentence.on_disk(path)
        file_or_folder = found or _guess_file_or_folder(path)
        is_glob = token.kind in (Kind.LITERAL, Kind.QUOTED) and not found and bool(set(path) & set("*?"))
        if not self._accepts(path, file_or_folder) or (is_glob and not self.many):
            return None
        expected_noun = file_or_folder or self.holds
        nouns = sentence.beside(index, expected_noun) if expected_noun else sentence.beside(index, "file", "folder")
        nouns = frozenset(position for position in nouns if not sentence.tokens[position].is_plural)
        if not self._is_a_path(sentence, index, exists=bool(found), has_noun=bool(nouns)):
            return None
        return Fill(Paths((path,), is_glob), one_token(index), nouns | sentence.beside(index, "named"))

    def _accepts(self, path: str, file_or_folder: str) -> bool:
        if self.holds and file_or_folder and file_or_folder != self.holds:
            return False
        path = path.lower()
        return (not self.endings or path.endswith(self.endings)) and not path.endswith(self.other_than)

    def _is_a_path(self, sentence: Sentence, index: int, exists: bool, has_noun: bool) -> bool:
        """Return whether a token is meant as a path. `has_noun` says that "file" or "folder" stands beside it."""
        token = sentence.tokens[index]
        if not exists and _only_resembles_a_path(sentence, index, self.role):
            return False
        is_place_to_look = self.holds == "folder" and self.role is Role.SOURCE
        if is_place_to_look and not has_noun and not _is_place_to_look(sentence, index, exists):
            return False
        if token.kind in (Kind.WORD, Kind.NUMBER):
            return self._word_is_a_path(sentence, index, exists, has_noun)
        is_evident = exists or has_noun or bool(re.fullmatch(_LOOKS_LIKE_A_PATH, token.text))
        if token.kind is Kind.QUOTED:
            return is_evident or self.role is not Role.SOURCE  # a quoted source is otherwise more likely to be text
        if token.kind is not Kind.LITERAL:
            return False
        if not exists and (re.fullmatch(_ADDRESS_OR_SHELL_SYNTAX, token.text) or is_extension(sentence, index)):
            return False
        return is_evident or (self.role in (Role.NEW, Role.TARGET) and sentence.is_named(index))

    def _word_is_a_path(self, sentence: Sentence, index: int, exists: bool, has_noun: bool) -> bool:
        token = sentence.tokens[index]
        if token.concept in SMALL_WORDS or token.concept == "temporary":
            return False
        is_called_a_folder = bool(sentence.beside(index, "folder"))
        if sentence.is_named(index):
            return self.holds != "folder" or (has_noun and is_called_a_folder)
        if exists:
            return True
        is_to_be_created = self.role is Role.NEW and not sentence.follows(index, "my", "to")
        if token.key in sentence.vocabulary.places and not is_to_be_created:
            return False  # "downloads" means the well-known place
        if self.role is Role.NEW and token.concept in _COMMON_FOLDERS:
            return is_called_a_folder
        if sentence.could_be_name(index) and (is_called_a_folder or token.key not in sentence.vocabulary.kinds):
            return self._unknown_word_is_a_path(sentence, index, has_noun)
        is_backup_target = self.role is Role.TARGET and token.key == "backup"
        return token.concept in _COMMON_FOLDERS and (is_called_a_folder or is_backup_target)

    def _unknown_word_is_a_path(self, sentence: Sentence, index: int, has_noun: bool) -> bool:
        """Return whether a word that is neither in the vocabulary nor on the disk is a path."""
        describes_a_file = sentence.concept(index + 1) == "file"  # in "a swap file", "swap" says what sort of file
        if has_noun and (self.holds == "folder" or not describes_a_file):
            return True
        if self.role is Role.TARGET:  # "to src_old" is a new name, but "to production" could be anything
            return "_" in sentence.tokens[index].text or sentence.says("extract")
        return self.role is Role.NEW and not describes_a_file

    def _well_known_places(self, sentence: Sentence) -> Iterator[Fill]:
        """Yield the vocabulary's files and folders: "the hosts file", "nginx 日志", "my downloads"."""
        for span, choices in _named_places(sentence):
            path = next((path for path in choices if sentence.on_disk(path)), choices[-1])
            file_or_folder = "folder" if path.endswith("/") else "file"
            is_whole_folder = file_or_folder == "folder" and self.role is Role.WHOLE
            if self.holds in ("", file_or_folder) and not is_whole_folder:
                yield Fill(Paths((path.rstrip("/") or "/",)), span, sentence.around(span, file_or_folder))

    def _references(self, sentence: Sentence) -> Iterator[Fill]:
        """Yield phrases such as "it", "that file" and "the nginx config"."""
        for index, token in enumerate(sentence.tokens):
            if token.concept == "it" and self.holds != "folder":
                yield Fill(Reference(token.text, one_token(index)), one_token(index))
            if token.concept == "folder":
                noun_fits = self.holds != "file"
            else:
                is_file_noun = token.concept in _FILE_NOUNS or token.key in sentence.vocabulary.kinds
                noun_fits = is_file_noun and self.holds != "folder"
            if noun_fits and (span := _referring_phrase(sentence, index)):
                yield Fill(Reference(sentence.text(span), span), span)


def here(sentence: Sentence) -> Iterator[Fill]:
    """Yield the current folder, however the request calls it."""
    for index, token in enumerate(sentence.tokens):
        if token.concept == "here" or _is_current_folder(sentence, token.text):
            yield Fill(Paths((".",)), one_token(index), sentence.beside(index, "folder"))


def to_pack(sentence: Sentence) -> Iterator[Fill]:
    """Yield paths to put in an archive. To "compress" a video or a PDF is to shrink it, unless an archive is named."""
    names_an_archive = re.search("zip|tar|tgz|archive|pack|bundle|[包档]", sentence.request, re.IGNORECASE)
    left_out = (*TARBALLS, ".zip") if names_an_archive else (*_ARCHIVES, *_WITH_OWN_COMPRESSION)
    return PathSlot(many=True, may_be_here=False, other_than=left_out)(sentence)


def folder_to_empty(sentence: Sentence) -> Iterator[Fill]:
    """Yield a folder whose content is to be deleted. Its path must be written out: "here" or "home" will not do."""
    for fill in PathSlot("folder")(sentence):
        written = sentence.tokens[fill.span.start].text
        means_content = sentence.is_location(fill.span.start) or sentence.says("clear", "content")
        if means_content and (sentence.on_disk(written) or "/" in written):
            yield fill


def output_file(sentence: Sentence) -> Iterator[Fill]:
    """Yield a file to write that does not exist. "Merge into" an existing file means add to it, not overwrite it."""
    fills = PathSlot("file", role=Role.TARGET)(sentence)
    return (fill for fill in fills if not sentence.on_disk(sentence.text(fill.span)))


def link_name(sentence: Sentence) -> Iterator[Fill]:
    """Yield the name of a new link. It does not exist yet, which tells it from the path that the link points to."""
    link_is_the_verb = sentence.concept(0) in ("symlink", "link")  # "link a to b" creates b
    for fill in PathSlot(role=Role.NEW)(sentence):
        is_pointed_to = not link_is_the_verb and sentence.follows(fill.span.start, "to", "point")
        if not is_pointed_to and not sentence.on_disk(sentence.text(fill.span)):
            yield fill


def new_name(sentence: Sentence) -> Iterator[Fill]:
    """Yield what something is renamed to. Any word will do."""
    for fill in PathSlot(role=Role.NEW)(sentence):
        if sentence.follows(fill.span.start, "to") or fill.span.stop == len(sentence.tokens):
            yield fill
    if word := sentence.last_word_after("to"):
        yield Fill(Paths((sentence.text(word.span),)), word.span)


def _is_current_folder(sentence: Sentence, path: str) -> bool:
    return os.path.normpath(os.path.join(sentence.cwd, os.path.expanduser(path))) == os.path.normpath(sentence.cwd)


def _guess_file_or_folder(path: str) -> str:
    if re.search(r"[^/.]\.\w+$", path):
        return "file"
    return "folder" if path.endswith("/") else ""


def _as_spelled_on_disk(sentence: Sentence, word: str) -> str:
    """Return `README.md` for "readme": the only name here that differs just in case, or is capitalised."""
    names = [name for name in folder_names(sentence.cwd) if word.lower() == name.lower().partition(".")[0]]
    if len(names) == 1 and (word.lower() == names[0].lower() or names[0][0].isupper()):
        return names[0]
    return word


def _only_resembles_a_path(sentence: Sentence, index: int, role: Role) -> bool:
    """Return whether a token is a variable, a remote path, an extension, or prose such as "users/groups"."""
    token = sentence.tokens[index]
    vocabulary = sentence.vocabulary
    if re.search(_VARIABLE_OR_REMOTE_PATH, token.text):
        return True
    if token.kind is Kind.QUOTED:
        return token.text.startswith(".") and token.text.removeprefix(".") in vocabulary.kinds
    parts = token.text.split("/")
    if token.kind is not Kind.LITERAL or len(parts) == 1 or role is Role.NEW or sentence.on_disk(parts[0]):
        return False
    are_words = all(part.isascii() and part.isalpha() for part in parts)
    return are_words and all(vocabulary.knows(stem(part)) or vocabulary.is_ordinary(part) for part in parts)


def _is_place_to_look(sentence: Sentence, index: int, exists: bool) -> bool:
    token = sentence.tokens[index]
    if sentence.is_location(index, "within", "from"):
        return True
    if token.concept and not sentence.follows(index, "to", "go", "of"):
        return False  # "images older than a week" does not mean the files in ./images
    return exists or "/" in token.text or "~" in token.text


def _named_places(sentence: Sentence) -> Iterator[tuple[range, list[str]]]:
    """Yield each span that names one of the vocabulary's places, with the paths at which the place may be."""
    tokens = sentence.tokens
    for start, first in enumerate(tokens):
        for stop in range(start + 1, min(start + _LONGEST_PLACE, len(tokens)) + 1):
            key = " ".join(token.key or "?" for token in tokens[start:stop] if token.text != "的")
            if key not in sentence.vocabulary.places:
                continue
            is_a_verb = first.concept == "download" and not first.is_plural and sentence.concept(stop) != "folder"
            if stop - start > 1 or not (is_a_verb or sentence.on_disk(first.text)):
                yield range(start, stop), sentence.vocabulary.places[key]


def _referring_phrase(sentence: Sentence, noun: int) -> range | None:
    """Return the span of a phrase such as "that file" or "the nginx error log" that ends with this noun."""
    if any(token.is_plural for token in sentence.tokens[noun : noun + 2]):
        return None
    start = noun
    while start > 0 and noun - start < _MOST_ADJECTIVES and _describes_a_file(sentence, start - 1):
        start -= 1
    article = sentence.concept(start - 1)
    is_specific = start < noun or sentence.concept(noun) not in ("file", "folder")  # a bare "the file" is not
    if article == "that" or (is_specific and article in ("the", "my")):
        return range(start - 1, noun + 1)
    return None


def _describes_a_file(sentence: Sentence, index: int) -> bool:
    token = sentence.tokens[index]
    if token.key in sentence.vocabulary.names["service"] or token.concept in ("config", "log", "error", "zip", "tar"):
        return True
    return sentence.could_be_name(index)


def _into_it(sentence: Sentence) -> Iterator[Fill]:
    """Read "into it" as "into that folder", even if the last thing worked on was a file."""
    for index in sorted(sentence.positions("it")):
        if index > 0 and sentence.tokens[index - 1].key == "into":
            yield Fill(Reference("that folder", one_token(index)), one_token(index))


def _lists(sentence: Sentence, fills: list[Fill]) -> list[Fill]:
    """Return one more fill for each run of paths such as "a.txt, b.txt and c.txt"."""
    runs: list[list[Fill]] = []
    for fill in fills:
        between = range(runs[-1][-1].span.stop, fill.span.start) if runs else None
        if between is not None and all(sentence.concept(position) in ("and", "comma") for position in between):
            runs[-1].append(fill)
        else:
            runs.append([fill])
    return [_join(sentence, run) for run in runs if len(run) > 1]


def _join(sentence: Sentence, run: list[Fill]) -> Fill:
    values = [fill.value for fill in run if isinstance(fill.value, Paths)]
    paths = Paths(tuple(path for value in values for path in value.paths), any(value.is_glob for value in values))
    span = range(run[0].span.start, run[-1].span.stop)
    return Fill(paths, span, sentence.around(span, "file", "folder", "named"))
