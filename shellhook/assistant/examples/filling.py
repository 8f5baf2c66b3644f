"""Fill an example's placeholders from the request and the folder. A placeholder that nothing plainly fits is left."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from shellhook.assistant import placeholders
from shellhook.assistant.examples import pages, terms
from shellhook.assistant.examples.index import IndexedExample
from shellhook.assistant.examples.query import Query, QueryValue, QueryWord, extension_of
from shellhook.assistant.examples.terms import Glossary
from shellhook.assistant.intents.values import Paths, Style, Text

# Patterns for the names of placeholders.
_PATH = r"^(?!/dev/|\w+://)(?:.*path/|.*\b(?:file|filename|directory|folder)\d?\b|.*_(?:file|directory))"
_INPUT = r"file|image|video|audio|input|dir|folder|source"
_OUTPUT = r"out(?:put)?(?![a-z])|target|dest|new|result|compressed|merged|converted|symlink"
_FOLDER = r"dir|folder"
_AMOUNT = r"\d+|n|count|number\w*|amount"
_PLACEHOLDERS_BY_KIND = {
    "url": r"url|^https?://|uri\b|^repository$|remote_repository",
    "host": r"host|domain|^(?:www\.)?example\.(?:com|org)$|^server|^ip(?:_address)?$|^address$|^url$|^https?://example",
    "login": r"@",
    "commit": r"commit|revision|hash",
    "dimensions": r"^\d+x\d+$|size|dimensions|resolution|geometry",
    "text": r"pattern|text|string|message|keyword|query|regex|term\b",
}

_ENDS_BEFORE_AN_OUTPUT = r"(?:>|\s-[oO]|\s--?out(?:put|file)?)[ =]?$"
# If a description opens with one of these, the example's only file is its output.
_MAKING_VERBS = ("creat", "generat", "mak", "captur", "record", "sav", "export", "writ")
_ABOUT_TEXT = frozenset({"lin", "character", "word", "column"})
_NAMED_AFTER_PROGRAMS = ("package", "process", "service", "group")
_NUMBERED_THINGS = ("port", "line")
_MEDIA = ("image", "video", "audio")


class FillContext(NamedTuple):
    """What one request offers for filling in examples."""

    query: Query
    glossary: Glossary
    things: set[str]  # the kinds of object that the request is about
    names: list[QueryWord]  # the request's words that could be names
    files_here: list[str]


@dataclass
class FilledExample:
    command: str = ""
    placeholders: list[str] = field(default_factory=list)  # those that are left
    used: set[int] = field(default_factory=set)  # the offsets in the request of the words and values that went in
    has_output: bool = False
    misfits: int = 0  # how many placeholders are for another sort of file than the request names


def fill(example: IndexedExample, context: FillContext, may_guess: bool) -> FilledExample:
    """Fill in an example. With `may_guess`, an unnamed file is taken if it is the only one of its kind here."""
    return _Filler(example, context, may_guess).run()


class _Filler:
    """Builds one example's command from left to right."""

    def __init__(self, example: IndexedExample, context: FillContext, may_guess: bool) -> None:
        self.example = example
        self.context = context
        self.query = context.query
        self.glossary = context.glossary
        self.may_guess = may_guess
        self.filled = FilledExample()
        self.input_path = ""  # the first one that was filled in; an output is named after it

    def run(self) -> FilledExample:
        filled = self.filled
        values: dict[str, Paths | Text | None] = {}  # a placeholder that comes again gets the same value
        for piece in pages.split_command(self.example.command):
            if isinstance(piece, str):
                filled.command += piece
                continue
            if piece.name not in values or self._output_comes_next():
                values[piece.name] = self._value_for(piece.name)
            if value := values[piece.name]:
                filled.command += self._render(value)
                continue
            placeholder = placeholders.for_name(_short_name(piece.name))
            filled.command += placeholder
            if placeholder not in filled.placeholders:
                filled.placeholders.append(placeholder)
        return filled

    def _output_comes_next(self) -> bool:
        return bool(re.search(_ENDS_BEFORE_AN_OUTPUT, self.filled.command))

    def _render(self, value: Paths | Text) -> str:
        if quote := placeholders.open_quote(self.filled.command):
            plain = value.text if isinstance(value, Text) else " ".join(map(os.path.expanduser, value.paths))
            return placeholders.escape_in_quote(plain, quote)
        return value.render(Style(cwd=self.query.cwd))

    def _value_for(self, placeholder: str) -> Paths | Text | None:
        name = placeholder.lower()
        is_path = re.match(_PATH, name)
        if "|" in name and not is_path:
            return self._choice_for(placeholder) or self._name_for(name)
        if is_path or extension_of(name) in self.glossary.formats:
            is_part_of_a_word = re.search("[:%*]", name) or self.filled.command.endswith(("/", ":"))
            return None if is_part_of_a_word else self._path_for(name)
        for value in self._unused_values():
            if value.kind in _PLACEHOLDERS_BY_KIND and re.search(_PLACEHOLDERS_BY_KIND[value.kind], name):
                return self._use(value)
            if value.kind == "number" and self._takes_number(name, value):
                return self._use(value._replace(text=re.sub(r"\D+$", "", value.text)))  # without a unit such as px
        return self._name_for(name)

    def _unused_values(self, *kinds: str) -> list[QueryValue]:
        unused = [value for value in self.query.values if value.start not in self.filled.used]
        return [value for value in unused if value.kind in kinds] if kinds else unused

    def _use(self, part: QueryValue | QueryWord) -> Text:
        self.filled.used.add(part.start)
        return Text(part.text)

    def _choice_for(self, placeholder: str) -> Text | None:
        """Pick from `start|stop`, which lists words to type. `tag|commit` and `name|id` only say what may go there."""
        said = {word.text.lower() for word in self.query.words if word.is_plural or not word.thing} - {"name"}
        chosen = [choice for choice in placeholder.split("|") if choice.lower() in said]
        return Text(chosen[0]) if len(chosen) == 1 else None

    def _takes_number(self, name: str, number: QueryValue) -> bool:
        """Return whether what the number counts is in the placeholder's name or, for a bare amount, the description."""
        counted = {term for word in self.query.beside(number.start) if not word.is_action for term in word.terms}
        if re.fullmatch(_AMOUNT, name):
            is_the_only_amount = len(re.findall(rf"\{{\{{(?:{_AMOUNT})\}}\}}", self.example.command)) == 1
            return is_the_only_amount and not counted.isdisjoint(self.example.description_terms)
        name_terms = terms.from_english(name)
        things = [self.glossary.things[term] for term in name_terms if term in self.glossary.things]
        return not counted.isdisjoint(name_terms) and all(thing in _NUMBERED_THINGS for thing in things)

    def _name_for(self, name: str) -> Text | None:
        """Return a name from the request, if the placeholder is for the kind of object that the request calls it."""
        own_terms = self.example.all_terms()
        words = [
            word for word in self.context.names if word.start not in self.filled.used and word.stem not in own_terms
        ]
        is_a_search = self.example.first_term.startswith("search") and "search" in self.query.all_terms()
        if is_a_search and len(words) == 1 and re.search("keyword|query|term|package", name):
            return self._use(words[0])

        thing = self._thing_named_by(name)
        if thing not in self.context.things or thing in _NUMBERED_THINGS:
            return None
        if thing not in _NAMED_AFTER_PROGRAMS:  # in "helm repo", helm is not the repo's name
            words = [word for word in words if word.text not in self.glossary.common_programs]
        candidates: list[QueryValue | QueryWord] = [*words]
        if thing != "package":
            candidates = [*self._unused_values("name"), *words]
        return next((self._use(part) for part in candidates if self._is_name_of(part, thing)), None)

    def _thing_named_by(self, name: str) -> str:
        """Return "branch" for `branch_name`. For a bare `name` or `id`, the description tells."""
        name_terms = terms.from_english(name)
        clues = self.example.description_terms if name_terms in (["nam"], ["id"]) else reversed(name_terms)
        return next((self.glossary.things[term] for term in clues if term in self.glossary.things), "")

    def _is_name_of(self, part: QueryValue | QueryWord, thing: str) -> bool:
        neighbours = self.query.beside(part.start)
        if nouns := [word for word in neighbours if word.thing]:
            return any(word.thing == thing and not word.is_plural for word in nouns)
        follows_the_verb = any(word.is_action and word.start < part.start for word in neighbours)
        return follows_the_verb or isinstance(part, QueryValue)

    def _path_for(self, name: str) -> Paths | None:
        first = name.split()[0]  # of `path/to/file1 path/to/file2 ...`
        last_part = first.rpartition("/")[2]
        extension = "" if extension_of(first) == "ext" else extension_of(first)
        if self._is_output(last_part, extension):
            return self._output_for(last_part, extension)
        if not extension and not re.search(_INPUT, last_part):
            return None

        if "_or_" in name:
            named = self._unused_values("file", "folder")
        else:
            named = self._unused_values("folder" if re.search(_FOLDER, last_part) else "file")
        if not self.input_path and not self._unused_values("file", "folder"):
            named = self._unused_values("new")
        fitting = [value for value in named if self._fits(value.text, last_part, extension)]
        if not fitting:
            if named:
                self.filled.misfits += 1
            return self._guess_input(extension)
        if "..." not in name:
            fitting = fitting[:1]
        self.filled.used.update(value.start for value in fitting)
        self.input_path = self.input_path or fitting[0].text
        return Paths(tuple(value.text for value in fitting))

    def _is_output(self, name: str, extension: str) -> bool:
        command = self.example.command
        if self._output_comes_next():
            return True
        if re.search(_OUTPUT, name) and "path/to/old" not in command:  # "old" and "new" are two inputs
            return True
        is_second_format = bool(self.input_path) and extension != extension_of(self.input_path)
        is_what_it_makes = self.example.first_term.startswith(_MAKING_VERBS) and command.count("path/to") == 1
        return bool(extension) and (is_second_format or is_what_it_makes)

    def _guess_input(self, extension: str) -> Paths | None:
        """Return the only file here with this extension, if the request speaks of such a file and names none."""
        names_a_path = any(value.is_path for value in self.query.values)
        if not self.may_guess or names_a_path or self.input_path or extension in ("", self.query.wanted_format):
            return None
        kind = self.glossary.formats.get(extension)
        is_spoken_of = any(extension in word.terms or word.thing == kind for word in self.query.words)
        files = [name for name in self.context.files_here if extension_of(name) == extension]
        if not is_spoken_of or len(files) != 1:
            return None
        self.input_path = files[0]
        return Paths((files[0],))

    def _fits(self, path: str, name: str, extension: str) -> bool:
        """Return whether a file suits a placeholder. A program for videos takes any, unless its page names a format."""
        kind = self.glossary.formats.get(extension_of(path))
        if not extension:
            if wanted := next((media for media in _MEDIA if media in name), None):
                return kind == wanted
            is_for_text = not _ABOUT_TEXT.isdisjoint(self.example.description_terms)
            return not (is_for_text and kind in (*_MEDIA, "archive"))
        if extension_of(path) == extension:
            return True
        about_the_page = " ".join(self.example.summary_terms + self.example.title_terms).replace("jpeg", "jpg")
        return kind in _MEDIA and kind == self.glossary.formats.get(extension) and extension not in about_the_page

    def _output_for(self, name: str, extension: str) -> Paths | None:
        """Return the request's new path or folder, or else a free name like the input's. Never an existing file."""
        self.filled.has_output = True
        wants_a_folder = bool(re.search(_FOLDER, name))
        if named := self._unused_values("new", "folder"):
            last = named[-1]
            is_folder = not last.extension
            if is_folder == wants_a_folder and (is_folder or self._fits(last.text, name, extension)):
                self.filled.used.add(last.start)
                return Paths((last.text,))

        wanted = self.query.wanted_format
        if wanted and self._can_write(wanted, name, extension):
            extension = wanted
            self.filled.used.update(word.start for word in self.query.words if word.text.lower() == wanted)
        elif wanted and extension in self.glossary.formats:
            self.filled.misfits += 1
        if wants_a_folder or not self.input_path or extension not in self.glossary.formats:
            return None
        stem = os.path.splitext(self.input_path.rstrip("/"))[0]
        for path in (f"{stem}.{extension}", f"{stem}-new.{extension}"):
            if not os.path.lexists(os.path.join(self.query.cwd, os.path.expanduser(path))):
                return Paths((path,))
        return None

    def _can_write(self, wanted: str, name: str, extension: str) -> bool:
        """Return whether the example can make this format. One that chooses a codec makes only its own."""
        if not extension:
            return wanted in " ".join(self.example.title_terms) or wanted in self.example.description_terms
        if wanted in name:
            return True
        return not re.search("codec|-c:", self.example.command) and self._fits(f"a.{wanted}", name, extension)


def _short_name(name: str) -> str:
    """Shorten `path/to/file1 path/to/file2 ...` to `file...`."""
    name = name.replace("path/to/", "")
    return re.sub(r"1(?=\.|$)", "", name.split()[0]) + "..." if name.endswith(" ...") else name
