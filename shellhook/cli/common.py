"""What the commands share: the working folder and its settings, questions, and printing."""

import json
import os
import sys
from typing import Any

import click
from rich import console
from rich import table as rich_table

from shellhook import settings
from shellhook.core import folders, i18n, text
from shellhook.terminal import keyboard


def working_folder() -> str:
    """Return the working folder as the shell spells it, even if it has been deleted."""
    spelled = os.environ.get("PWD", "")
    try:
        actual = os.getcwd()
    except OSError:
        return spelled if spelled.startswith("/") else folders.home()
    return spelled if spelled.startswith("/") and os.path.realpath(spelled) == actual else actual


def ordinary_folder() -> str:
    """Return a made-up project folder, for judging a command whose real folder is not known."""
    return folders.home() + "/project"


def with_tilde(path: os.PathLike[str] | str) -> str:
    """Return the path with `~` in place of the home folder."""
    home = folders.home()
    spelled = os.fspath(path)
    return "~" + spelled.removeprefix(home) if f"{spelled}/".startswith(f"{home}/") else spelled


def choose_language() -> settings.Settings:
    """Load this folder's settings and use their language. The gate chooses it again for each command's folder."""
    return settings.load_with_language(working_folder(), os.environ)


def current_settings() -> settings.Settings:
    """Load this folder's settings, use their language, and report any problems in them."""
    loaded = choose_language()
    for problem in loaded.problems:
        complain(problem)
    return loaded


def ask_for_trust() -> None:
    file = settings.PROJECT_FILE
    complain(i18n.tr("{file} has settings that you have not trusted: read it, then run `shellhook trust`", file=file))


def has_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def confirm(question: str, default: bool = False) -> bool:
    """Ask yes or no. Ctrl-C ends the command."""
    answer = ask_key(f"{question} {'[Y/n]' if default else '[y/N]'}")
    return default if answer == keyboard.ENTER else answer in ("y", "yes")


def ask_key(question: str) -> str:
    """Return the answer in lower case. On a terminal one key is enough, and from a pipe it is one line."""
    asked = text.printable(question) + " "
    if sys.stdin and sys.stdin.isatty():
        sys.stdout.flush()
        screen = sys.stdout if sys.stdout.isatty() else sys.stderr
        answer = keyboard.ask(sys.stdin.fileno(), screen.fileno(), asked.encode(screen.encoding, "replace"), "key")
    else:
        click.echo(asked, nl=False)
        answer = sys.stdin.readline() if sys.stdin else ""
        click.echo()
    if answer == keyboard.INTERRUPT:
        raise click.Abort
    return keyboard.ENTER if answer.isspace() else answer.strip().lower()


def say(message: str = "") -> None:
    """Print a message, with its control characters escaped."""
    click.echo(text.printable(message, keep="\n\t"))


def complain(message: str) -> None:
    """Print a message to standard error, with its control characters escaped."""
    click.echo(text.printable(f"shellhook: {message}", keep="\n\t"), err=True)


def json_line(value: Any) -> str:
    """Return JSON on one line. Characters outside ASCII are escaped only if some are not printable."""
    line = json.dumps(value, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(value)


def print_json(value: Any) -> None:
    click.echo(json_line(value))


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    """Print a table on a terminal, and tab-separated rows to a pipe."""
    if not rows:
        return
    cells = [[text.printable(cell) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for row in cells:
            click.echo("\t".join(row))
        return
    columns = [rich_table.Column(heading, overflow="fold") for heading in headings]
    table = rich_table.Table(*columns, box=None, pad_edge=False)
    for row in cells:
        table.add_row(*row)
    console.Console(markup=False, emoji=False, highlight=False).print(table)
