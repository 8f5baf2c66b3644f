"""What an agent's program did to a project's controls, as a person meets it."""

from shellhook import gate, undo
from shellhook.cli.common import has_terminal, working_folder
from shellhook.core.i18n import tr
from shellhook.policy import holds


def here() -> list[holds.Hold]:
    """Ends the entries that are over first, so that what this command writes is not taken for an agent's.

    Only a terminal shows that every call is over: without one, this command may be part of the very call.
    """
    folder = working_folder()
    if not holds.names_around([folder]):
        return []
    gate.catch_up(undo.Caller("nobody", folder), looks_around=True, ends_all=has_terminal())
    holds.settle()
    return holds.around([folder])


def in_words(hold: holds.Hold) -> str:
    return tr(
        "an agent's call changed {names}, so agents may write nothing. `shellhook undo {id} --diff` shows how,"
        " `shellhook undo {id}` takes it back, and `shellhook accept` keeps it",
        names=hold.shown,
        id=hold.entry,
    )
