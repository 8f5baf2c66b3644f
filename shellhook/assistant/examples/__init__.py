"""Search the tldr pages (https://tldr.sh, CC BY 4.0) for examples. An example is never a sure answer.

`sources` finds the pages, `pages` parses them and `index` keeps them in SQLite. `query` reads the request, and
`ranking` scores each example, after `filling` has filled it in and `changing` has judged whether it is safe to show.
"""

import contextlib
import os
import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from shellhook.assistant import intents
from shellhook.assistant.examples import index, ranking, terms
from shellhook.assistant.examples.index import Index, Progress
from shellhook.assistant.examples.query import read_query
from shellhook.assistant.examples.sources import PageSource
from shellhook.assistant.intents.vocabulary import language_of
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_MOST_SHOWN = 5


class FoundExample(NamedTuple):
    """An example that is ready to show."""

    page: str
    description: str
    command: str
    placeholders: list[str]  # those that are still in the command
    missing: str  # the example's program, if that is not installed


def search(
    request: str, source: PageSource, cwd: str, while_indexing: Progress = contextlib.nullcontext
) -> list[FoundExample]:
    """Return the examples that best fit the request, best first."""
    request = intents.clean_request(request)
    if not request:
        return []
    glossary = terms.load_glossary()
    with _open_index(source, while_indexing) as opened:
        best = ranking.Ranker(opened, glossary, read_query(request, glossary, cwd)).best(_MOST_SHOWN)
    language = language_of(request)
    return [
        FoundExample(
            page=each.example.page,
            description=each.example.described_in(language),
            command=_drop_needless_sudo(each.filled.command),
            placeholders=each.filled.placeholders,
            missing="" if each.is_installed else each.example.program,
        )
        for each in best
    ]


def count(source: PageSource, while_indexing: Progress = contextlib.nullcontext) -> int:
    """Return how many examples the pages have."""
    with _open_index(source, while_indexing) as opened:
        return opened.size


def usual_programs(request: str, cwd: str) -> dict[str, list[str]]:
    """Return the programs that people use for the request's subject, as "installed" and "missing"."""
    glossary = terms.load_glossary()
    query = read_query(intents.clean_request(request[: intents.LONGEST_REQUEST]), glossary, cwd)
    named = [word.text for word in query.words if word.text in glossary.common_programs]
    installed = ranking.installed_programs()
    found: dict[str, list[str]] = {"installed": [], "missing": []}
    for name in dict.fromkeys([*named, *glossary.programs_for(query.subjects(glossary))]):
        found["installed" if name in installed else "missing"].append(name)
    return {state: names for state, names in found.items() if names}


@contextlib.contextmanager
def _open_index(source: PageSource, while_indexing: Progress) -> Iterator[Index]:
    try:
        with contextlib.closing(index.load(source, while_indexing)) as opened:
            yield opened
    except (OSError, sqlite3.Error) as error:
        with contextlib.suppress(OSError):
            os.unlink(index.path())  # if the index is what is damaged, the next search builds it again
        raise UserError(tr("the tldr pages cannot be searched: {reason}", reason=error)) from None


def _drop_needless_sudo(command: str) -> str:
    return re.sub(r"^sudo (?!-)", "", command) if os.geteuid() == 0 else command
