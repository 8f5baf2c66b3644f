"""How bad a command is, going by its text."""

from shellhook.core.model import Risk
from tests.support import check

CWD = "/work/project"


def risk(command):
    """The risk's name, with `quiet` for none and low."""
    found = check(command, CWD, static=True).risk
    return "quiet" if found <= Risk.LOW else found.label


def changes(command):
    effects = check(command, CWD, static=True).effects
    kinds = ("create", "write", "overwrite", "delete", "move", "permissions")
    return [(effect.kind, effect.target.removeprefix(CWD + "/")) for effect in effects if effect.kind in kinds]


def rows(table):
    """(risk, command) for each line of a table. `⏎` stands for a newline."""
    return [tuple(line.replace("⏎", "\n").split(None, 1)) for line in table.strip().splitlines()]
