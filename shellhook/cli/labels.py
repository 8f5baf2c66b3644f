"""Translates the fixed words that the log, the history and JSON hold, for a person at a terminal."""

import functools
import sys

from shellhook.core import i18n
from shellhook.core.i18n import tr


def for_display(value: str) -> str:
    """Return the word's translation on a terminal. A pipe gets the word itself, and an unknown word stays as it is."""
    return _labels(i18n.language()).get(value, value) if sys.stdout.isatty() else value


@functools.cache
def _labels(language: str) -> dict[str, str]:
    """Return the translations. They are cached by language, since a table may have many thousands of rows."""
    return {
        # Actors.
        "human": tr("human"),
        "agent": tr("agent"),
        # Actions.
        "allow": tr("allow"),
        "warn": tr("warn"),
        "confirm": tr("confirm"),
        "deny": tr("deny"),
        # Risks.
        "none": tr("none"),
        "low": tr("low"),
        "medium": tr("medium"),
        "high": tr("high"),
        "critical": tr("critical"),
        "by place": tr("by place"),
        # A rule's origin, if that is no file.
        "built in": tr("built in"),
        # What would become of a file.
        "rebuildable": tr("rebuildable"),
        "scratch": tr("scratch"),
        "in git": tr("in git"),
        "unrecoverable": tr("unrecoverable"),
        # Outcomes in the log.
        "allowed": tr("allowed"),
        "allowed once": tr("allowed once"),
        "confirmed": tr("confirmed"),
        "overridden": tr("overridden"),
        "declined": tr("declined"),
        "denied": tr("denied"),
        "asked": tr("asked"),
        "granted": tr("granted"),
        # Outcomes in the history.
        "ran": tr("ran"),
        "inserted": tr("inserted"),
        "copied": tr("copied"),
        "shown": tr("shown"),
        "barred": tr("barred"),
    }
