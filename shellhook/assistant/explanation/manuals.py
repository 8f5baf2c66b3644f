"""Look up a program's options in the manual pages on this machine. The pages' files are read, and no program is run."""

import bz2
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from shellhook.assistant.explanation import roff
from shellhook.assistant.explanation.roff import ManualPage
from shellhook.core.model import Call

_USUAL_FOLDERS = ("/usr/local/share/man", "/usr/share/man", "/opt/homebrew/share/man")
_SECTIONS = ("1", "8", "1ssl", "6")
_OPENERS: dict[str, Callable[[str, str], Any]] = {"": open, ".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_REDIRECT = r'(?:\.\\".*\n)*\.so (?:(?P<folder>man\w+)/)?(?P<file>[\w.+-]+)\s*\Z'  # a page that only names another
_MOST_REDIRECTS = 3
_LARGEST_PAGE = 2 << 20


class ExplainedOption(NamedTuple):
    """An option of a command, with what its manual page says. All but `written` is empty if the page lacks it."""

    written: str  # with its value: `-f a.tgz`
    spellings: tuple[str, ...] = ()
    meaning: str = ""
    is_mode: bool = False


def page_for(call: Call) -> ManualPage | None:
    """Return the program's page. A subcommand's own page, such as `git-commit`, is laid over it."""
    names = [call.program]
    for word in call.operands[:2]:
        names.append(f"{names[-1]}-{word}")
    pages = [roff.parse(source) for source in map(_find_source, names) if source]
    if not pages:
        return None
    options = {spelling: option for page in pages for spelling, option in page.options.items()}
    return ManualPage(pages[-1].summary, options, is_of_subcommand=len(pages) > 1)


def explain_options(arguments: list[str], page: ManualPage) -> list[ExplainedOption]:
    """Explain each option among a program's arguments, in their order."""
    explained = []
    for spelling, written in _split_options(arguments, page):
        if option := page.options.get(spelling):
            explained.append(ExplainedOption(written.rstrip(), option.spellings, option.meaning, option.is_mode))
        else:
            explained.append(ExplainedOption(written))
    return list(dict.fromkeys(explained))


def _split_options(arguments: list[str], page: ManualPage) -> Iterator[tuple[str, str]]:
    """Yield each option's spelling, and the option with its value. `-zf a.tgz` is two options."""
    rest = iter(arguments)
    for word in rest:
        if word == "--":
            return
        if not word.startswith("-") or word == "-":
            continue
        name, equals, _ = word.partition("=")
        is_number = word[1:].isdigit() and len(word) > 2  # head -20
        if page.takes_value(name) and not equals:
            yield name, f"{word} {next(rest, '')}"
        elif name in page.options or word.startswith("--") or word[:2] not in page.options or is_number:
            yield name, word
        else:
            for end, letter in enumerate(word[1:], 2):
                if page.takes_value(f"-{letter}"):
                    yield f"-{letter}", f"-{letter} {word[end:] or next(rest, '')}"
                    break
                yield f"-{letter}", f"-{letter}"


def _find_source(name: str) -> str:
    """Return the roff source of a page, found as `man` would find it, or ""."""
    if not re.fullmatch(r"\w[\w.+-]{0,80}", name):
        return ""
    for root in _man_path():
        for section in _SECTIONS:
            if content := _read_following_redirects(root, f"man{section[0]}", f"{name}.{section}"):
                return content
    return ""


def _man_path() -> list[str]:
    """Return the folders to search. An empty entry in MANPATH stands for the usual ones, and those beside PATH's."""
    program_folders = [folder for folder in os.environ.get("PATH", "").split(":") if folder.startswith("/")]
    usual = [os.path.dirname(folder.rstrip("/")) + "/share/man" for folder in program_folders] + list(_USUAL_FOLDERS)
    folders: list[str] = []
    for entry in os.environ.get("MANPATH", "").split(":"):
        folders += [entry] if entry else usual
    return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]


def _read_following_redirects(root: str, folder: str, file: str) -> str:
    path = f"{root}/{folder}/{file}"
    for _ in range(_MOST_REDIRECTS):
        content = _read(path)
        redirect = re.match(_REDIRECT, content)
        if not redirect:
            break
        path = f"{root}/{redirect['folder'] or folder}/{redirect['file']}"
    return content


def _read(path: str) -> str:
    """Read a page, which may be compressed. A damaged one counts as missing."""
    for ending, opener in _OPENERS.items():
        if os.path.isfile(path + ending):
            try:
                with opener(path + ending, "rb") as file:
                    return str(file.read(_LARGEST_PAGE).decode(errors="replace"))
            except (OSError, EOFError, lzma.LZMAError, zlib.error):
                continue
    return ""
