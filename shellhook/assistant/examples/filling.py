"""Fills an example's placeholders from the request and the folder. One that nothing plainly fits is left."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

from shellhook.assistant import placeholders
from shellhook.assistant.examples import pages, terms
from shellhook.assistant.examples.glossary import Glossary
from shellhook.assistant.examples.index import IndexedExample
from shellhook.assistant.examples.query import Query, Value, Word, ending_of
from shellhook.assistant.intents.values import Paths, Style, Text

_IS_PATH = re.compile(r"^(?!/dev/|\w+://)(?:.*path/|.*\b(?:file|filename|directory|folder)\d?\b|.*_(?:file|directory))")
_IS_OUTPUT = re.compile(r"out(?:put)?(?![a-z])|target|dest|new|result|compressed|merged|converted|symlink")
_BEFORE_OUTPUT = re.compile(r"(?:>|\s-[oO]|\s--?out(?:put|file)?)[ =]?$")
_MAKING = ("creat", "generat", "mak", "captur", "record", "sav", "export", "writ")  # its one file is what it makes
_CODEC = re.compile("codec|-c:")
_IS_FOLDER = re.compile(r"dir|folder")
# A kind of value -> the placeholders that take it.
_TAKEN_BY = {
    "url": r"url|^https?://|uri\b|^repository$|remote_repository",
    "host": r"host|domain|^(?:www\.)?example\.(?:com|org)$|^server|^ip(?:_address)?$|^address$|^url$|^https?://example",
    "login": r"@",
    "commit": r"commit|revision|hash",
    "dimensions": r"^\d+x\d+$|size|dimensions|resolution|geometry",
    "text": r"pattern|text|string|message|keyword|query|regex|term\b",
}
_NAMED_AFTER_PROGRAMS = ("package", "process", "service", "group")
_NOT_TEXT = ("video", "audio", "image", "archive")
_IS_AMOUNT = re.compile(r"\d+|n|count|number\w*|amount")


@dataclass
class Filled:
    command: str = ""
    left: list[str] = field(default_factory=list)  # the placeholders
    used: set[int] = field(default_factory=set)  # where the words and values that went in start, in the request
    has_output: bool = False
    misfits: int = 0  # placeholders for a sort of file other than the one that the request names


class Filler:
    def __init__(self, query: Query, glossary: Glossary, names: list[Word], folder: list[str]) -> None:
        """`names` are the request's words that could be names, and `folder` lists the files here."""
        self._query, self._glossary, self._names, self._folder = query, glossary, names, folder
        self._things = {glossary.things.get(term) for term in query.subjects(glossary)}

    def fill(self, entry: IndexedExample, may_guess: bool) -> Filled:
        """`may_guess`: a file that the request does not name may be taken, if it is the only one of its kind here."""
        self._entry, self._may_guess, self._filled, self._source = entry, may_guess, Filled(), ""
        filled, known = self._filled, dict[str, Paths | Text | None]()
        for piece in pages.pieces(entry.command):
            if isinstance(piece, str):
                filled.command += piece
                continue
            if piece.name not in known or _BEFORE_OUTPUT.search(filled.command):
                known[piece.name] = self._value(piece.name.lower(), piece.name)
            if value := known[piece.name]:
                filled.command += self._written(value)
            else:
                filled.left.append(placeholders.written(_short(piece.name)))
                filled.command += filled.left[-1]
        filled.left = list(dict.fromkeys(filled.left))
        return filled

    def _written(self, value: Paths | Text) -> str:
        if quote := placeholders.open_quote(self._filled.command):
            plain = value.text if isinstance(value, Text) else " ".join(map(os.path.expanduser, value.paths))
            return placeholders.escaped(plain, quote)
        return value.render(Style("", False, "", self._query.cwd))

    def _value(self, name: str, as_written: str) -> Paths | Text | None:
        if "|" in name and not _IS_PATH.match(name):
            return self._choice(as_written) or self._name(name)
        if _IS_PATH.match(name) or ending_of(name) in self._glossary.formats:
            is_whole = not re.search("[:%*]", name) and not self._filled.command.endswith(("/", ":"))
            return self._path(name) if is_whole else None
        for value in self._unused():
            if value.kind in _TAKEN_BY and re.search(_TAKEN_BY[value.kind], name):
                return self._take(value)
            if value.kind == "number" and self._takes_number(name, value):
                return self._take(value._replace(text=re.sub(r"\D+$", "", value.text)))
        return self._name(name)

    def _unused(self, *kinds: str) -> list[Value]:
        values = (value for value in self._query.values if value.start not in self._filled.used)
        return [value for value in values if not kinds or value.kind in kinds]

    def _take(self, part: Value | Word) -> Text:
        self._filled.used.add(part.start)
        return Text(part.text)

    def _choice(self, name: str) -> Text | None:
        """`start|stop` lists words to type, and `tag|commit` or `name|id` only what may stand there."""
        said = {word.text.lower() for word in self._query.words if word.is_plural or not word.thing} - {"name"}
        chosen = [choice for choice in name.split("|") if choice.lower() in said]
        return Text(chosen[0]) if len(chosen) == 1 else None

    def _takes_number(self, name: str, value: Value) -> bool:
        """What the number counts has to be in the placeholder's name, or else in the description."""
        beside = {term for word in self._query.beside(value.start) if not word.is_action for term in word.terms}
        if _IS_AMOUNT.fullmatch(name):
            is_the_only_one = len(re.findall(rf"\{{\{{(?:{_IS_AMOUNT.pattern})\}}\}}", self._entry.command)) == 1
            return is_the_only_one and not beside.isdisjoint(self._entry.said.split())
        own = set(terms.english(name))
        names_an_object = any(self._glossary.things.get(term, "port") not in ("port", "line") for term in own)
        return not (beside.isdisjoint(own) or names_an_object)

    def _name(self, name: str) -> Text | None:
        """A name goes where the placeholder is for the kind of object that the request says it is."""
        own = terms.english(name)
        about = self._entry.said.split() if own in (["nam"], ["id"]) else own[::-1]
        thing = next(filter(None, map(self._glossary.things.get, about)), "")
        text = " ".join(self._entry[6:]).split()
        free = [word for word in self._names if word.start not in self._filled.used and word.own not in text]
        is_a_search = self._entry.said.startswith("search") and any(
            "search" in word.terms for word in self._query.words
        )
        if is_a_search and len(free) == 1 and re.search("keyword|query|term|package", name):
            return self._take(free[0])
        if thing in ("", "port", "line") or thing not in self._things:
            return None
        coined: list[Word | Value] = [value for value in self._unused("name") if thing != "package"]
        if thing not in _NAMED_AFTER_PROGRAMS:  # in "helm repo", helm is not the repo's name
            free = [word for word in free if not any(word.text in names for names in self._glossary.common.values())]
        for part in (*coined, *free):
            beside = self._query.beside(part.start)
            is_its_object = any(word.is_action and word.start < part.start for word in beside)
            nouns = [word for word in beside if word.thing]
            if any(word.thing == thing and not word.is_plural for word in nouns) or (
                not nouns and (is_its_object or isinstance(part, Value))
            ):
                return self._take(part)
        return None

    def _path(self, name: str) -> Paths | None:
        first = name.split()[0]
        last_part, ending = first.rpartition("/")[2], ending_of(first)
        ending = "" if ending == "ext" else ending
        is_second_format = bool(self._source and ending and ending != ending_of(self._source))
        is_named_an_output = _IS_OUTPUT.search(last_part) and "path/to/old" not in self._entry.command  # old and new
        is_made = self._entry.said.startswith(_MAKING) and self._entry.command.count("path/to") == 1 and bool(ending)
        if is_named_an_output or is_second_format or is_made or _BEFORE_OUTPUT.search(self._filled.command):
            return self._output(last_part, ending)
        kinds = ("file", "folder") if "_or_" in name else ("folder",) if _IS_FOLDER.search(last_part) else ("file",)
        if not ending and not re.search("file|image|video|audio|input|dir|folder|source", last_part):
            return None
        named = self._unused(*kinds) or ([] if self._unused("file", "folder") or self._source else self._unused("new"))
        fitting = [value for value in named if self._fits(value.text, last_part, ending)]
        self._filled.misfits += bool(named and not fitting)
        if fitting:
            fitting = fitting if "..." in name else fitting[:1]
            self._filled.used.update(value.start for value in fitting)
            self._source = self._source or fitting[0].text
            return Paths(tuple(value.text for value in fitting))
        here = [each for each in self._folder if ending_of(each) == ending not in ("", self._query.wanted_format)]
        names_a_path = any(value.kind in ("file", "folder", "new") for value in self._query.values)
        if self._may_guess and len(here) == 1 and not names_a_path and not self._source and self._is_spoken_of(ending):
            self._source = here[0]
            return Paths((here[0],))
        return None

    def _is_spoken_of(self, ending: str) -> bool:
        return any(
            ending in word.terms or word.thing == self._glossary.formats.get(ending) for word in self._query.words
        )

    def _fits(self, path: str, name: str, ending: str) -> bool:
        """A program for videos takes any video, unless its page says that it is for one format."""
        formats, actual = self._glossary.formats, ending_of(path)
        if not ending:
            kind = next((kind for kind in ("image", "video", "audio") if kind in name), "")
            is_for_text = not {"lin", "character", "word", "column"}.isdisjoint(self._entry.said.split())
            return formats.get(actual) == kind if kind else not (is_for_text and formats.get(actual) in _NOT_TEXT)
        about = f"{self._entry.summary} {self._entry.title}".replace("jpeg", "jpg")
        is_particular = ending in about or formats.get(ending) not in ("video", "audio", "image")
        return actual == ending or (actual in formats and formats[actual] == formats.get(ending) and not is_particular)

    def _output(self, name: str, ending: str) -> Paths | None:
        """Never a file that is there already."""
        self._filled.has_output = True
        formats, wanted = self._glossary.formats, self._query.wanted_format
        for value in self._unused("new", "folder")[-1:]:
            is_folder = value.kind == "folder" or not value.ending
            if is_folder == bool(_IS_FOLDER.search(name)) and (is_folder or self._fits(value.text, name, ending)):
                self._filled.used.add(value.start)
                return Paths((value.text,))
        if wanted and self._writes(wanted, name, ending):
            ending = wanted
            self._filled.used.update(word.start for word in self._query.words if word.text.lower() == wanted)
        elif wanted and ending in formats:
            self._filled.misfits += 1
        if not (self._source and ending in formats) or _IS_FOLDER.search(name):
            return None
        stem = os.path.splitext(self._source.rstrip("/"))[0]
        free = (path for path in (f"{stem}.{ending}", f"{stem}-new.{ending}") if not self._exists(path))
        return next((Paths((path,)) for path in free), None)

    def _writes(self, wanted: str, name: str, ending: str) -> bool:
        """An example serves for another format of the same sort, unless it chooses a codec."""
        if not ending:
            return wanted in self._entry.title or wanted in self._entry.said.split()
        return wanted in name or (not _CODEC.search(self._entry.command) and self._fits("a." + wanted, name, ending))

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._query.cwd, os.path.expanduser(path)))


def _short(name: str) -> str:
    """`file...` for `path/to/file1 path/to/file2 ...`."""
    name = name.replace("path/to/", "")
    return re.sub(r"1(?=\.|$)", "", name.split()[0]) + "..." if name.endswith(" ...") else name
