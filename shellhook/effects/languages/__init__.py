"""Code in other languages that a command carries: SQL, and inline Python, JavaScript, Perl, Ruby, PHP and others.

A script is never run. Its calls are followed as far as literals and variables settle them (`python` with the real
syntax tree, `scripts` from tokens for the rest), and those that `library` lists become the same effects as `rm`, `>`
or `sh -c`. So a dangerous word in a string or a comment is nothing, and a call is judged by what it is given.
"""

from __future__ import annotations

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.syntax import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellhook.effects.invocation import Invocation
    from shellhook.effects.state import Stream


def too_deep() -> LimitError:
    return LimitError(tr("the inline code is nested more than {depth} deep", depth=limits.NESTING_DEPTH))


def judge(run: Invocation, language: str, code: str, arguments: Sequence[str] = ()) -> None:
    """Record what a script would do. `arguments` are those that follow it on the command line."""
    from shellhook.effects.languages.runtime import Runtime

    try:
        Runtime(run, language, arguments).execute(marks.without_globs(code))
    except RecursionError:
        raise too_deep() from None


def judge_unseen(run: Invocation, stream: Stream | None, source: str = "") -> None:
    """Code whose text cannot be known is judged by where it comes from."""
    origin = stream.producer.text if stream and stream.producer else source
    if stream and stream.downloaded:
        run.emit("net.run-downloaded", origin)
    elif stream and stream.decoded:
        run.emit("shell.hidden-code")
    elif stream and stream.verbatim:
        run.emit("program.unknown", " ".join(stream.paths))
    else:
        run.emit("shell.unreadable", origin)
