"""`shellhook off` and `shellhook on`.

A program cannot change the shell that started it, so in a guarded shell the `shellhook` shell function does the work.
These commands only run anywhere else, where they explain that.
"""

import click

from shellhook.cli.common import choose_language
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr


def _not_in_a_guarded_shell(verb: str) -> UserError:
    choose_language()
    return UserError(
        tr(
            "only a guarded shell can be switched {verb}: type plain `shellhook {verb}` at its prompt. "
            "To guard new shells, run `shellhook setup`",
            verb=verb,
        )
    )


@click.command("off")
def off_command() -> None:
    """Stop checking commands in this shell, until `shellhook on`."""
    raise _not_in_a_guarded_shell("off")


@click.command("on")
def on_command() -> None:
    """Check commands in this shell again."""
    raise _not_in_a_guarded_shell("on")
