"""`shellhook redact`, which prints a file with its secrets masked."""

import click

from shellhook.cli import common
from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.secrets import redaction


@click.command("redact")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
def redact_command(file: str) -> None:
    """Print a file of secrets with its values masked.

    Names, sections, comments, switches and small numbers stay, so it shows which settings are there.
    An agent may run it.
    """
    common.choose_language()
    content = files.read_text(file)
    if "\0" in content:
        raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=file))
    if content:
        common.say(redaction.redact(content).removesuffix("\n"))
