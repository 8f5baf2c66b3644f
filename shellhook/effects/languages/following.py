"""Follows a script with the reader for its language."""

from collections.abc import Sequence

from shellhook.core import limits
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.sources import Source
from shellhook.effects.languages import python, scripts, unread
from shellhook.effects.languages.library import tables
from shellhook.effects.languages.runtime import Runtime
from shellhook.syntax import marks


def judge(run: Invocation, language: str, code: str, arguments: Sequence[str] = ()) -> None:
    """Record what a script would do. `arguments` are those that follow it on the command line."""
    try:
        _Follower(run, language, arguments, tables.handlers_for(language)).execute(marks.without_globs(code))
    except RecursionError:
        raise unread.too_deep() from None


def judge_file(run: Invocation, language: str, source: Source, arguments: Sequence[str]) -> None:
    """Record what a script file would do, with the line of the file that each effect comes from."""
    follower = _Follower(run, language, arguments, tables.handlers_for(language))
    follower.source = source
    run.origin = source.line(1)
    follower.execute(source.text)


class _Follower(Runtime):
    """A runtime that can read code. It is defined here because the readers themselves import `Runtime`."""

    def execute(self, code: str) -> None:
        code = self.run.walker.charged(code).removeprefix("\ufeff").replace("\r\n", "\n")
        if unknown := self.run.walker.unknown_in(code.lstrip()[:1]):
            unread.judge_by_origin(self.run, unknown.stream, unknown.source)
        if ":memory:" in code:
            self.uses_memory_database = True
        self.depth += 1
        if self.depth > limits.NESTING_DEPTH:
            raise unread.too_deep()
        if self.language != "python" or not python.follow(self, code):
            scripts.follow(self, code)
        self.depth -= 1
