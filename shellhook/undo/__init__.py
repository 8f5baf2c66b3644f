"""Keeps what a command is about to destroy, and brings it back."""

from __future__ import annotations

import os

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.evidence import glance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Verdict


def promise(verdict: Verdict) -> str:
    """Whether the line could be undone, in words; empty if nothing is lost. Changes nothing."""
    from shellhook.undo import promising

    try:
        return promising.promise(verdict)
    except Exception:  # whatever stops the promise would stop the keeping too, and is said then
        return tr("cannot be undone")


def keep(verdict: Verdict, progress: Callable[[str], None] | None = None) -> list[str]:
    """Call just before the line runs. Returns what to tell the person, a failure included."""
    if all(glance.is_one_name(effect) and not os.path.lexists(effect.path) for effect in glance.taking(verdict)):
        return []
    from shellhook.undo import keeping

    try:
        return keeping.keep(verdict, progress)
    except Exception as error:
        reason = str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"
        return [keeping.not_kept(reason)]
