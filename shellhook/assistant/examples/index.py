"""The pages' examples in SQLite's full-text search. It is a cache, made again whenever the pages change."""

from __future__ import annotations

import contextlib
import os
import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from shellhook.assistant import subcommands
from shellhook.assistant.examples import pages, sources, terms
from shellhook.core import cache, folders, writing

_PAGES_FOR_A_PLAIN_WORD = 4
_SCHEMA = """
CREATE TABLE about (stamp TEXT, examples INTEGER);
CREATE TABLE examples (
    page, program, position, description, chinese, command, said, aside, title, typed, summary
);
CREATE TABLE frequencies (term TEXT PRIMARY KEY, examples INTEGER, descriptions INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(said, title, rest, content='');
"""


class IndexedExample(NamedTuple):
    page: str
    program: str  # what has to be installed
    position: int  # on its page, where the most usual comes first
    description: str
    chinese: str
    command: str
    # The rest are terms, with a space between them.
    said: str  # of the description
    aside: str  # of what it has in brackets, and of its Chinese
    title: str
    typed: str  # of the command
    summary: str  # of what the page says about the program


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.size: int = connection.execute("SELECT examples FROM about").fetchone()[0]

    def close(self) -> None:
        self._connection.close()

    def frequency(self, term: str) -> int:
        """How many examples have it."""
        row = self._connection.execute("SELECT examples FROM frequencies WHERE term = ?", (term,)).fetchone()
        return int(row[0]) if row else 0

    def is_plain_word(self, term: str) -> bool:
        """Whether pages use it to describe other things, as they do "upstream" and do not "lodash"."""
        query = "SELECT 1 FROM frequencies WHERE term = ? AND descriptions >= ?"
        return bool(self._connection.execute(query, (term, _PAGES_FOR_A_PLAIN_WORD)).fetchone())

    def usual_terms(self, first_letter: str) -> list[str]:
        query = "SELECT term FROM frequencies WHERE term >= ?1 AND term < ?1 || '{' AND examples >= 10"
        return [term for (term,) in self._connection.execute(query, (first_letter,))]

    def matching(self, wanted: Iterable[str], limit: int) -> list[int]:
        """The examples that have most of these terms, by BM25."""
        query = " OR ".join(f'"{term}"' for term in wanted)  # a term holds only letters and digits
        ranked = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY bm25(search, 3, 2, 1) LIMIT ?"
        return [number for (number,) in self._connection.execute(ranked, (query, limit))] if query else []

    def entries(self, numbers: list[int]) -> list[IndexedExample]:
        query = "SELECT * FROM examples WHERE rowid IN (SELECT value FROM json_each(?))"
        return [IndexedExample(*row) for row in self._connection.execute(query, (str(numbers),))]

    def of_programs(self, numbers: list[int], is_wanted: Callable[[str], bool]) -> list[int]:
        query = "SELECT rowid, program FROM examples WHERE rowid IN (SELECT value FROM json_each(?))"
        wanted = {number for number, name in self._connection.execute(query, (str(numbers),)) if is_wanted(name)}
        return [number for number in numbers if number in wanted]


def load(source: sources.Source, while_building: Callable[[], AbstractContextManager[None]]) -> Index:
    stamp = ascii(cache.stamp([*source.stamped(), __file__, pages.__file__, terms.__file__]))
    with contextlib.suppress(sqlite3.Error):  # it is missing or damaged
        connection = sqlite3.connect(path())
        if connection.execute("SELECT stamp FROM about").fetchall() == [(stamp,)]:
            return Index(connection)
        connection.close()
    with while_building():
        connection = _build(source, stamp)
    with contextlib.suppress(OSError, sqlite3.Error):  # a cache that cannot be written only costs time
        _save(connection)
    return Index(connection)


def path() -> str:
    return folders.cache() + "/examples.sqlite"


def _save(connection: sqlite3.Connection) -> None:
    writing.make_private_folder(folders.cache())
    with tempfile.TemporaryDirectory(dir=folders.cache()) as staging:
        with contextlib.closing(sqlite3.connect(staging + "/index")) as copy:
            connection.backup(copy)
        os.replace(staging + "/index", path())


def _build(source: sources.Source, stamp: str) -> sqlite3.Connection:
    translated, own_to_git = source.pages("zh"), subcommands.of("git")
    entries = [
        entry
        for name, content in sorted(source.pages("en").items())
        for entry in _entries(pages.parse(content), pages.parse(translated.get(name, "")), own_to_git)
    ]
    frequencies = Counter(term for entry in entries for term in set(" ".join(entry[6:]).split()))
    uses = {(term, each.program) for each in entries for term in each.said.split() if term not in each.title.split()}
    describing = Counter(term for term, _ in uses)
    counts = ((term, count, describing[term]) for term, count in frequencies.items())
    searched = (
        (number, each.said, each.title, f"{each.aside} {each.typed} {each.summary}")
        for number, each in enumerate(entries, 1)
    )
    connection = sqlite3.connect(":memory:")
    with connection:
        connection.executescript(_SCHEMA)
        connection.execute("INSERT INTO about VALUES (?, ?)", (stamp, len(entries)))
        connection.executemany(f"INSERT INTO examples VALUES ({', '.join('?' * len(IndexedExample._fields))})", entries)
        connection.executemany("INSERT INTO frequencies VALUES (?, ?, ?)", counts)
        connection.executemany("INSERT INTO search (rowid, said, title, rest) VALUES (?, ?, ?, ?)", searched)
    return connection


def _entries(page: pages.Page, translation: pages.Page, own_to_git: list[str]) -> Iterator[IndexedExample]:
    """A translation may lag behind, so it only lends its words to the English example with the same command."""
    skeletons = Counter(pages.skeleton(each.command) for each in page.examples) if translation.examples else Counter()
    in_chinese = {pages.skeleton(each.command): each.description for each in translation.examples}
    title, summary = " ".join(terms.english(page.title)), " ".join(terms.english(page.summary))
    name, subcommand, *_ = *page.title.split(), "", ""
    is_an_add_on = name == "git" and subcommand not in ("", *own_to_git)  # `git undo` needs more than git
    for position, (description, command) in enumerate(page.examples):
        skeleton = pages.skeleton(command)
        chinese = in_chinese.get(skeleton, "") if skeletons[skeleton] == 1 else ""
        said = terms.english(re.sub(r"\(.*?\)", " ", description))
        aside = [*terms.english(" ".join(re.findall(r"\(.*?\)", description))), *terms.chinese(chinese)]
        typed = terms.english(command.replace("path/to/", "").replace("example.com", ""))
        program = (
            f"{name}-{subcommand}" if is_an_add_on else name if name in command.split() else pages.program(command)
        )
        texts = (" ".join(said), " ".join(aside), title, " ".join(typed), summary)
        yield IndexedExample(page.title, program, position, description, chinese, command, *texts)
