"""The options that change what a shell's globs match."""

from __future__ import annotations

from collections.abc import Iterable

from shellhook.core.kinds import GlobOption
from shellhook.core.model import Request
from shellhook.effects.state import Scope
from shellhook.syntax.nodes import Literal, Word

# Each shell's name for an option that is on, in lower case and without underscores.
_NAMES: dict[str, tuple[GlobOption, ...]] = {
    "dotglob": ("dotglob",),
    "globdots": ("dotglob",),
    "nocaseglob": ("nocaseglob",),
    "globstar": ("globstar", "finalstars"),
    "globstarshort": ("globstarshort", "finalstars"),
    "extendedglob": ("extendedglob",),
    "noglob": ("noglob",),
}


def _named(words: Iterable[str], is_on: bool = True) -> set[GlobOption]:
    found: set[GlobOption] = set()
    for word in words:
        name, _, state = word.lower().replace("_", "").partition("=")
        if is_on == (state == "off"):
            name = name[2:] if name.startswith("no") else "no" + name
        found.update(_NAMES.get(name, ()))
    return found


def options(scope: Scope, request: Request) -> frozenset[GlobOption]:
    """Those in force. The person's shell is asked for its own only now, so a line with no glob costs no query."""
    found = set(scope.glob_options)
    if scope.is_persons_shell:
        found |= _named(request.env.get("_shellhook_globbing", "").split()) - ({"noglob"} if scope.globs else set())
    if scope.shell == "zsh":
        found |= {"globstar", "nocasepaths"} if "nocaseglob" in found else {"globstar"}
    return frozenset(found)


def switch(scope: Scope, words: Iterable[str], is_on: bool) -> None:
    """Follow `shopt` or `setopt`. It may stand in a branch that is not taken, so only what matches more is followed."""
    words = list(words)
    scope.glob_options = frozenset(_named(words, is_on) - {"noglob"}).union(scope.glob_options)
    scope.globs |= "noglob" in _named(words, not is_on)


def widened(word: Word) -> tuple[str, str, str] | None:
    """For a pattern of zsh's EXTENDED_GLOB: the text before its first operator, the rest, and the most it may match."""
    if not all(isinstance(part, Literal) and not part.quoted for part in word.parts):
        return None
    text = "".join(part.text for part in word.parts if isinstance(part, Literal))
    for position, char in enumerate(text):
        if char == "^" or (char == "#" and position):
            start = position - (char == "#")
            return text[:start], text[start:], "*"
        if char == "~" and position and any(each in text[:position] for each in "*?["):
            return text[:position], text[position:], ""
    return None
