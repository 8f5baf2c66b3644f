"""What a program's options do, from the manual pages on this machine. Their files are read; no program is run."""

import os
from typing import NamedTuple

from shellhook.assistant.manuals import pages, roff
from shellhook.assistant.manuals.roff import Option, Page
from shellhook.core.model import Call


class Explained(NamedTuple):
    written: str  # `-f a.tgz`
    spellings: tuple[str, ...]  # all that the page gives; none if it lacks the option
    meaning: str
    is_mode: bool = False


def page_of(call: Call) -> Page | None:
    """That of the subcommand where it has its own (`git-commit`), with the program's own options behind it."""
    names = [call.program]
    for word in call.operands[:2]:
        names.append(f"{names[-1]}-{word}")
    found = [roff.read(source) for name in names if (source := pages.source(name, os.environ))]
    if not found:
        return None
    return Page(
        found[-1].summary, {name: option for page in found for name, option in page.options.items()}, len(found) > 1
    )


def explain(words: list[str], page: Page) -> list[Explained]:
    """Each option among a program's arguments, in their order."""
    explained: list[Explained] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            break
        if not word.startswith("-") or word == "-":
            continue
        name, has_value, value = word.partition("=")
        if name in page.options or word.startswith("--"):
            option = page.options.get(name)
            takes_next = option is not None and name in option.takes_value and not has_value
            explained.append(_explained(word + (" " + next(rest, "") if takes_next else ""), option))
            continue
        if "-" + word[1] not in page.options or (word[1:].isdigit() and len(word) > 2):
            explained.append(_explained(word, None))
            continue
        for place, letter in enumerate(word[1:], 2):
            option = page.options.get("-" + letter)
            if option and "-" + letter in option.takes_value:
                value = word[place:] or next(rest, "")
                explained.append(_explained(f"-{letter} {value}", option))
                break
            explained.append(_explained("-" + letter, option))
    return list(dict.fromkeys(explained))


def _explained(written: str, option: Option | None) -> Explained:
    if option is None:
        return Explained(written, (), "")
    return Explained(written.rstrip(), option.spellings, option.meaning, option.is_mode)
