"""Deals with code that cannot be followed, because its text is not known or it is nested too deep."""

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell.state import Stream


def too_deep() -> LimitError:
    return LimitError(tr("the inline code is nested more than {depth} deep", depth=limits.NESTING_DEPTH))


def judge_by_origin(run: Invocation, stream: Stream | None, source: str = "") -> None:
    """Record the effect of running unknown code, going by where the code comes from."""
    origin = stream.producer.text if stream and stream.producer else source
    if stream and stream.downloaded:
        run.emit("net.run-downloaded", origin)
    elif stream and stream.decoded:
        run.emit("shell.hidden-code")
    elif stream and stream.verbatim:
        run.emit("program.unknown", " ".join(stream.paths))
    else:
        run.emit("shell.unreadable", origin)
