"""`shellhook examples`: search the tldr pages, download them, or remove the download."""

import contextlib
import os
import shutil
import sys

import click

from shellhook.assistant import examples
from shellhook.assistant.answers import from_examples
from shellhook.assistant.dialogue import display
from shellhook.assistant.examples import index, sources
from shellhook.assistant.screen import Screen
from shellhook.cli.common import current_settings, say, with_tilde, working_folder
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr


@click.command("examples")
@click.argument("words", nargs=-1)
@click.option("--update", is_flag=True, help="Download the tldr pages, or download them again.")
@click.option("--remove", is_flag=True, help="Delete the download and its index. A tldr client's cache stays.")
def examples_command(words: tuple[str, ...], update: bool, remove: bool) -> None:
    """Search the tldr pages for examples of commands.

    With no words, says which pages are in use. The pages are the work of the tldr-pages contributors
    (https://tldr.sh), under CC BY 4.0.
    """
    settings = current_settings()
    screen = Screen(sys.stderr, may_ask=False)
    if remove:
        if update or words:
            raise UsageError(tr("--remove goes with nothing else"))
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(sources.own_folder())
        with contextlib.suppress(FileNotFoundError):
            os.unlink(index.path())
        say(tr("The downloaded pages and their index are gone."))
        return
    if update:
        from_examples.download(screen, settings["examples.address"])
    source = sources.find(settings)
    if not source:
        raise UserError(tr("there are no tldr pages here; `shellhook examples --update` downloads them"))
    if not words:
        count = examples.count(source, lambda: screen.progress(tr("indexing the tldr pages")))
        say(tr("{count:,} examples, in {place}", count=count, place=with_tilde(source.folder)))
        say(display.credit())
    elif found := from_examples.search(screen, " ".join(words), source, working_folder()):
        say(display.choices(found))
    else:
        raise UserError(tr("no example fits that"))
