"""Reads the files of code that a line runs, and limits how much work following them may cost."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property

from shellhook.core.errors import LimitError
from shellhook.core.paths import short_path
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell.state import Scope
from shellhook.effects.shell.texts import text_of

_WORK_PER_CHARACTER = 20
_GIVEN_UP = "reading files"  # in `Walk.active`, once one file has been too much


class Source:
    """A file of code and its text."""

    def __init__(self, run: Invocation, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.name = short_path(path, run.walker.request.cwd)

    def line(self, number: int) -> str:
        """Return the `origin` of an effect that was found on this line."""
        return f"{self.name}:{number}"

    def at(self, position: int) -> str:
        """Return the `origin` of an effect that was found at this position in the text."""
        return self.line(bisect_left(self._line_ends, position) + 1)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("$", self.text, re.MULTILINE)]


def read(run: Invocation, *words: str) -> Source | None:
    """Return the first of the files whose text is known, from the disk or from the line itself."""
    for word in words:
        stream = run.contents(word)
        text = text_of(run, stream)
        if text is not None:
            source = Source(run, run.absolute(word), text)
            if (key := "paid " + source.path) not in run.walker.active:  # only its first reading earns work
                run.walker.active.add(key)
                run.walker.work_left += _WORK_PER_CHARACTER * len(text)
            return source
    return None


def scope_in(run: Invocation, origin: str = "") -> Scope:
    """Return a scope for the commands in such a file. We piece them together, so bad syntax is no finding."""
    scope = run.inner_scope()
    scope.nested = True
    scope.pieced = True
    scope.origin = origin or run.origin
    return scope


def follow(run: Invocation, key: str, reader: Callable[[], object]) -> None:
    """Call `reader`, unless a reader for the same `key` is at work already.

    A project's file that is too much to follow leaves its program unknown, and the rest of the line is still judged.
    """
    walker = run.walker
    if key in walker.active or _GIVEN_UP in walker.active:
        return
    work = walker.work_left
    active = set(walker.active)
    walker.active.add(key)
    try:
        reader()
    except (LimitError, RecursionError):
        walker.work_left = work
        walker.active = active | {_GIVEN_UP}
    walker.active.discard(key)
