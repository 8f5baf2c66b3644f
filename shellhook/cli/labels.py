"""The words that the log, the history and JSON hold, as a person reads them."""

import functools
import sys

from shellhook.core import i18n
from shellhook.core.i18n import tr


def of(value: str) -> str:
    """A script that reads a pipe gets the value itself. So does a person, for one that a newer shellhook has stored."""
    return _labels(i18n.language()).get(value, value) if sys.stdout.isatty() else value


@functools.cache
def _labels(language: str) -> dict[str, str]:
    """Made once for each language, since a table may have many thousands of rows."""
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
