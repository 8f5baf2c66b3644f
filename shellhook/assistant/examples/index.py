"""Keep the pages' examples in SQLite's full-text search. The index is a cache, built again when the pages change."""

import contextlib
import json
import os
import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import AbstractContextManager
from typing import NamedTuple

from shellhook.assistant import subcommands
from shellhook.assistant.examples import pages, terms
from shellhook.assistant.examples.pages import TldrPage
from shellhook.assistant.examples.sources import PageSource
from shellhook.core import cache, folders, writing

Progress = Callable[[], AbstractContextManager[None]]  # shown while the index is built, which takes seconds

_PROGRAMS_FOR_A_PLAIN_WORD = 4
_EXAMPLES_FOR_A_FREQUENT_TERM = 10
_IN_BRACKETS = r"\(.*?\)"
_SCHEMA = """
CREATE TABLE about (stamp TEXT, examples INTEGER);
CREATE TABLE examples (program TEXT, json TEXT);
-- For each term: how many examples have it, and how many programs use it in a description without being named for it.
CREATE TABLE frequencies (term TEXT PRIMARY KEY, examples INTEGER, programs INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(description, title, rest, content='');
"""


class IndexedExample(NamedTuple):
    page: str
    program: str  # what has to be installed
    position: int  # on its page, where the most usual example comes first
    description: str
    chinese_description: str
    command: str
    description_terms: list[str]  # without what is in brackets
    aside_terms: list[str]  # of what is in brackets, and of the Chinese description
    title_terms: list[str]
    command_terms: list[str]
    summary_terms: list[str]  # of what the page says about the program

    @property
    def first_term(self) -> str:
        return self.description_terms[0] if self.description_terms else ""

    def all_terms(self) -> set[str]:
        return {*self.description_terms, *self.aside_terms, *self.title_terms, *self.command_terms, *self.summary_terms}

    def described_in(self, language: str) -> str:
        return self.chinese_description if language == "zh" and self.chinese_description else self.description


class Index:
    """An open index. Examples are known by their row numbers."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.size: int = connection.execute("SELECT examples FROM about").fetchone()[0]

    def close(self) -> None:
        self._connection.close()

    def frequency(self, term: str) -> int:
        """Return how many examples have the term."""
        row = self._connection.execute("SELECT examples FROM frequencies WHERE term = ?", (term,)).fetchone()
        return int(row[0]) if row else 0

    def is_plain_word(self, term: str) -> bool:
        """Return whether pages use the term to describe other things, as they use "upstream" but not "lodash"."""
        sql = "SELECT 1 FROM frequencies WHERE term = ? AND programs >= ?"
        return bool(self._connection.execute(sql, (term, _PROGRAMS_FOR_A_PLAIN_WORD)).fetchone())

    def frequent_terms(self, first_letter: str) -> list[str]:
        sql = "SELECT term FROM frequencies WHERE term >= ?1 AND term < ?1 || '{' AND examples >= ?2"  # { follows z
        return [term for (term,) in self._connection.execute(sql, (first_letter, _EXAMPLES_FOR_A_FREQUENT_TERM))]

    def search(self, wanted: Iterable[str], limit: int) -> list[int]:
        """Return the examples that have most of these terms, best first by BM25."""
        expression = " OR ".join(f'"{term}"' for term in wanted)  # a term holds only letters and digits
        if not expression:
            return []
        sql = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY bm25(search, 3, 2, 1) LIMIT ?"
        return [number for (number,) in self._connection.execute(sql, (expression, limit))]

    def keep_programs(self, numbers: list[int], programs: Set[str]) -> list[int]:
        """Return the examples that are for one of these programs, in the same order."""
        sql = "SELECT rowid, program FROM examples WHERE rowid IN (SELECT value FROM json_each(?))"
        program_of = dict(self._connection.execute(sql, (json.dumps(numbers),)))
        return [number for number in numbers if program_of.get(number) in programs]

    def fetch(self, numbers: list[int]) -> list[IndexedExample]:
        sql = "SELECT json FROM examples WHERE rowid IN (SELECT value FROM json_each(?))"
        return [IndexedExample(*json.loads(row)) for (row,) in self._connection.execute(sql, (json.dumps(numbers),))]


def path() -> str:
    return folders.cache() + "/examples.sqlite"


def load(source: PageSource, while_building: Progress) -> Index:
    """Open the index of these pages, building it first if it is missing, damaged or out of date."""
    stamp = ascii(cache.stamp([*source.watched_paths(), __file__, pages.__file__, terms.__file__]))
    with contextlib.suppress(sqlite3.Error):
        connection = sqlite3.connect(path())
        if connection.execute("SELECT stamp FROM about").fetchall() == [(stamp,)]:
            return Index(connection)
        connection.close()
    with while_building():
        connection = _build(source, stamp)
    with contextlib.suppress(OSError, sqlite3.Error):  # a cache that cannot be written only costs time
        _save(connection)
    return Index(connection)


def _save(connection: sqlite3.Connection) -> None:
    writing.make_private_folder(folders.cache())
    with tempfile.TemporaryDirectory(dir=folders.cache()) as staging:
        with contextlib.closing(sqlite3.connect(staging + "/index")) as copy:
            connection.backup(copy)
        os.replace(staging + "/index", path())


def _build(source: PageSource, stamp: str) -> sqlite3.Connection:
    """Build the index in memory."""
    translations = source.read_pages("zh")
    examples: list[IndexedExample] = []
    for name, content in sorted(source.read_pages("en").items()):
        examples += _index_page(pages.parse(content), pages.parse(translations.get(name, "")))

    examples_with = Counter(term for example in examples for term in example.all_terms())
    uses = {
        (term, each.program) for each in examples for term in each.description_terms if term not in each.title_terms
    }
    programs_using = Counter(term for term, _ in uses)

    connection = sqlite3.connect(":memory:")
    with connection:
        connection.executescript(_SCHEMA)
        connection.execute("INSERT INTO about VALUES (?, ?)", (stamp, len(examples)))
        connection.executemany(
            "INSERT INTO frequencies VALUES (?, ?, ?)",
            ((term, count, programs_using[term]) for term, count in examples_with.items()),
        )
        for number, example in enumerate(examples, 1):
            rest = example.aside_terms + example.command_terms + example.summary_terms
            connection.execute("INSERT INTO examples VALUES (?, ?)", (example.program, json.dumps(example)))
            connection.execute(
                "INSERT INTO search (rowid, description, title, rest) VALUES (?, ?, ?, ?)",
                (number, " ".join(example.description_terms), " ".join(example.title_terms), " ".join(rest)),
            )
    return connection


def _index_page(page: TldrPage, translation: TldrPage) -> Iterator[IndexedExample]:
    title_terms = terms.from_english(page.title)
    summary_terms = terms.from_english(page.summary)
    chinese_descriptions = _match_translation(page, translation)
    for position, (description, command) in enumerate(page.examples):
        chinese = chinese_descriptions.get(command, "")
        asides = " ".join(re.findall(_IN_BRACKETS, description))
        yield IndexedExample(
            page=page.title,
            program=_required_program(page, command),
            position=position,
            description=description,
            chinese_description=chinese,
            command=command,
            description_terms=terms.from_english(re.sub(_IN_BRACKETS, " ", description)),
            aside_terms=terms.from_english(asides) + terms.from_chinese(chinese),
            title_terms=title_terms,
            command_terms=terms.from_english(command.replace("path/to/", "").replace("example.com", "")),
            summary_terms=summary_terms,
        )


def _match_translation(page: TldrPage, translation: TldrPage) -> dict[str, str]:
    """Map English commands to Chinese descriptions. A translation may be out of date, so the commands must agree."""
    if not translation.examples:
        return {}
    translated = {pages.skeleton(example.command): example.description for example in translation.examples}
    skeletons = [pages.skeleton(example.command) for example in page.examples]
    return {
        example.command: translated.get(skeleton, "")
        for example, skeleton in zip(page.examples, skeletons, strict=True)
        if skeletons.count(skeleton) == 1
    }


def _required_program(page: TldrPage, command: str) -> str:
    title = page.title.split()
    if len(title) > 1 and title[0] == "git" and title[1] not in subcommands.listed_for("git"):
        return f"git-{title[1]}"  # `git undo` needs more than git
    if title and title[0] in command.split():
        return title[0]
    return next((word for word in pages.skeleton(command).split() if word != "sudo" and "=" not in word), "")
