"""Letting the person choose one of a few: with fzf if it is there, or else by number."""

import os
import shutil
import subprocess
from collections.abc import Sequence

from shellhook.assistant.screen import Screen
from shellhook.core import text
from shellhook.core.i18n import tr


def pick(screen: Screen, question: str, options: Sequence[str]) -> int | None:
    """The index of one of at most nine options; None if none was chosen, or if nobody is there to choose."""
    if not screen.interactive:
        return None
    lines = [f"{number}  {text.printable(option)}" for number, option in enumerate(options, 1)]
    if shutil.which("fzf") and os.environ.get("TERM", "dumb") != "dumb":
        return _index(_with_fzf(text.printable(question), lines), len(lines))
    return by_number(screen, "\n".join([question, *(f"  {line}" for line in lines)]), len(lines))


def by_number(screen: Screen, listing: str, count: int) -> int | None:
    """Nothing is selected beforehand, so Enter alone chooses none."""
    screen.say(listing)
    return _index(screen.line(tr("Which one? [1-{count}, or Enter for none]", count=count)), count)


def _index(answer: str, count: int) -> int | None:
    numbers = [str(number) for number in range(1, count + 1)]
    return numbers.index(answer) if answer in numbers else None


def _with_fzf(question: str, lines: list[str]) -> str:
    # The person's own defaults could choose without asking, or change what is printed.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FZF_DEFAULT_OPTS")}
    chosen = subprocess.run(
        ["fzf", f"--height={len(lines) + 3}", "--reverse", "--no-sort", f"--header={question}"],
        input="\n".join(lines).encode(),
        stdout=subprocess.PIPE,
        env=environment,
        check=False,
    )
    return chosen.stdout[:1].decode()
