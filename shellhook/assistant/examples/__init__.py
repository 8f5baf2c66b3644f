"""Searches the tldr pages (https://tldr.sh, CC BY 4.0) for examples. An example is never a sure answer."""

from __future__ import annotations

import contextlib
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from shellhook.assistant import intents
from shellhook.assistant.examples import glossary, index, query, ranking
from shellhook.assistant.examples.sources import Source
from shellhook.core import i18n
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

SHOWN = 5
Progress = Callable[[], AbstractContextManager[None]]  # shown while the index is made, which takes seconds


class Found(NamedTuple):
    page: str
    description: str
    command: str
    placeholders: list[str]
    missing: str  # its program, if that is not installed


def search(request: str, source: Source, cwd: str, while_indexing: Progress = contextlib.nullcontext) -> list[Found]:
    if not (request := intents.readable(request)):
        return []
    words = glossary.load()
    with _opened(source, while_indexing) as pages:
        best = ranking.Ranker(pages, words, query.read(request, words, cwd)).best(SHOWN)
    in_chinese = i18n.language() == "zh" or intents.tokens.is_chinese(request)
    return [
        Found(
            entry.page,
            entry.chinese if in_chinese and entry.chinese else entry.description,
            _without_needless_sudo(filled.command),
            filled.left,
            "" if is_installed else entry.program,
        )
        for _, entry, filled, is_installed, _ in best
    ]


def count(source: Source, while_indexing: Progress = contextlib.nullcontext) -> int:
    with _opened(source, while_indexing) as pages:
        return pages.size


def usual_programs(request: str, cwd: str) -> dict[str, list[str]]:
    """The programs that people use for what the request is about, by whether they are installed. It needs no pages."""
    words, present = glossary.load(), ranking.installed_programs()
    asked = query.read(intents.readable(request[: intents.LONGEST_REQUEST]), words, cwd)
    named = [word.text for word in asked.words if any(word.text in names for names in words.common.values())]
    usual = dict.fromkeys([*named, *words.programs_for(asked.subjects(words))])
    found = {
        "installed": [name for name in usual if name in present],
        "missing": [name for name in usual if name not in present],
    }
    return {state: names for state, names in found.items() if names}


@contextlib.contextmanager
def _opened(source: Source, while_indexing: Progress) -> Iterator[index.Index]:
    try:
        with contextlib.closing(index.load(source, while_indexing)) as pages:
            yield pages
    except (OSError, sqlite3.Error) as error:
        with contextlib.suppress(OSError):
            os.unlink(index.path())  # if it is the index that is damaged, the next search makes it again
        raise UserError(tr("the tldr pages cannot be searched: {reason}", reason=error)) from None


def _without_needless_sudo(command: str) -> str:
    return re.sub(r"^sudo (?!-)", "", command) if os.geteuid() == 0 else command
