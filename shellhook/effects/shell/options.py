"""Follows the shell's own options, as `set`, `shopt`, `setopt` and the shell's command line turn them on and off."""

from collections.abc import Iterable, Sequence

from shellhook.core.model import Request
from shellhook.core.vocabulary import GlobOption
from shellhook.effects.shell.state import Scope

_LETTERS = {
    "e": "errexit",
    "u": "nounset",
    "a": "allexport",
    "x": "xtrace",
    "v": "verbose",
    "f": "noglob",
    "E": "errtrace",
}
_FOLLOWED = frozenset({"errexit", "nounset", "allexport", "xtrace", "verbose", "lastpipe", "errtrace"})
# Each shell's name for an option that changes what globs match, in lower case and without underscores.
_GLOB_OPTIONS: dict[str, tuple[GlobOption, ...]] = {
    "dotglob": ("dotglob",),
    "globdots": ("dotglob",),
    "nocaseglob": ("nocaseglob",),
    "globstar": ("globstar", "finalstars"),
    "globstarshort": ("globstarshort", "finalstars"),
    "extendedglob": ("extendedglob",),
    "noglob": ("noglob",),
}


def follow(scope: Scope, words: Sequence[str]) -> list[str] | None:
    """Apply words such as `-eux`, `+x` and `-o xtrace`.

    Return the positional arguments that follow them, or None if the words leave those as they are.
    """
    position = 0
    while position < len(words):
        word = words[position]
        if word in ("--", "-"):
            return list(words[position + 1 :])
        if not word.startswith(("-", "+")):
            return list(words[position:])
        position += 1
        if word.startswith("--"):
            names = [word[2:]]
        else:
            names = [_LETTERS[letter] for letter in word if letter in _LETTERS]
            if "o" in word.lower():
                names += words[position : position + 1]
                position += 1
        switch(scope, names, is_on=word.startswith("-"))
    return None


def switch(scope: Scope, names: Sequence[str], is_on: bool) -> None:
    """Turn the named options on or off.

    The command may stand in a branch that is not taken, so for globs only a change that matches more is followed.
    """
    scope.glob_options |= _glob_options_turned_on(names, is_on) - {"noglob"}
    if "noglob" in _glob_options_turned_on(names, not is_on):
        scope.globs = True
    followed = _FOLLOWED.intersection(map(_normalise, names))
    scope.options = scope.options | followed if is_on else scope.options - followed


def glob_options(scope: Scope, request: Request) -> frozenset[GlobOption]:
    """Return the options in force for globs.

    The person's shell is asked for its own only here, so a line with no glob costs no query.
    """
    found = set(scope.glob_options)
    if scope.is_persons_shell:
        inherited = _glob_options_turned_on(request.env.get("_shellhook_globbing", "").split(), is_on=True)
        found |= inherited - {"noglob"} if scope.globs else inherited
    if scope.shell == "zsh":
        found.add("globstar")
        if "nocaseglob" in found:
            found.add("nocasepaths")
    return frozenset(found)


def _glob_options_turned_on(words: Iterable[str], is_on: bool) -> set[GlobOption]:
    """Return what is in force once each `name` or `name=off` is set or unset. Unsetting `glob` sets `noglob`."""
    found: set[GlobOption] = set()
    for word in words:
        name, _, state = _normalise(word).partition("=")
        if is_on == (state == "off"):
            name = name[2:] if name.startswith("no") else "no" + name
        found.update(_GLOB_OPTIONS.get(name, ()))
    return found


def _normalise(name: str) -> str:
    return name.lower().replace("_", "")
