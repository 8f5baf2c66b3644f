"""Keeps what a command is about to destroy, and brings it back."""

from __future__ import annotations

import os

from shellhook.core.errors import UserError
from shellhook.core.verdict import Promise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Effect, Line
    from shellhook.evidence.survey import Survey


def promise(line: Line, risky: set[Effect], survey: Survey | None) -> Promise | None:
    """Whether the line could be undone; None if nothing is lost. Changes nothing."""
    from shellhook.undo import promising

    try:
        return promising.promise(line, risky, survey)
    except Exception:  # whatever stops the promise would stop the keeping too, and is said then
        return Promise("no")


def keep(line: Line, progress: Callable[[str], None] | None = None) -> list[str]:
    """Call just before the line runs. Returns what to tell the person, a failure included."""
    if not any(e.glob or e.bulk or e.sources or e.kind == "discard" or os.path.lexists(e.path) for e in line.taking):
        return []
    from shellhook.undo import keeping

    try:
        return keeping.keep(line, progress)
    except Exception as error:
        reason = str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"
        return [keeping.not_kept(reason)]
