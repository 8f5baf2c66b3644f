"""Files of code that a line runs: where in one an effect stands, and how much reading it may cost."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

from shellhook.core.errors import LimitError
from shellhook.core.paths import short_path
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Scope
from shellhook.effects.texts import text_of

_WORK_PER_CHARACTER = 20
_GIVEN_UP = "reading files"


class Source:
    def __init__(self, run: Invocation, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.name = short_path(path, run.walker.request.cwd)
        self._line_ends: list[int] = []

    def line(self, number: int) -> str:
        """An effect's `origin`."""
        return f"{self.name}:{number}"

    def at(self, position: int) -> str:
        ends = self._line_ends
        if not ends:
            for line in self.text.split("\n"):
                ends.append((ends[-1] + 1 if ends else 0) + len(line))
        return self.line(bisect_left(ends, position) + 1)


def read(run: Invocation, *words: str) -> Source | None:
    """The first of the files whose text is known, from the disk or from the line itself."""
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
    """For the commands that such a file holds. We piece them together, so one that does not parse is no finding."""
    scope = run.inner_scope()
    scope.nested, scope.pieced, scope.origin = True, True, origin or run.origin
    return scope


def follow(run: Invocation, key: str, reader: Callable[[], object]) -> None:
    """Run a reader, unless it is at work on `key` already.

    A project's file that is too much to follow leaves its program unknown, and the rest of the line is still judged.
    """
    walker = run.walker
    if key in walker.active or _GIVEN_UP in walker.active:
        return
    work, active = walker.work_left, set(walker.active)
    walker.active.add(key)
    try:
        reader()
    except (LimitError, RecursionError):
        walker.work_left, walker.active = work, active | {_GIVEN_UP}
    walker.active.discard(key)
