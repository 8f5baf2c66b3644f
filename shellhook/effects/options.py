"""The shell's own options, as `set`, `shopt`, `setopt` and its command line turn them on and off."""

from __future__ import annotations

from collections.abc import Sequence

from shellhook.effects import globbing
from shellhook.effects.state import Scope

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


def follow(scope: Scope, words: Sequence[str]) -> list[str] | None:
    """Follow words such as `-eux`, `+x` and `-o xtrace`. Gives the arguments after them; None if they set none."""
    position = 0
    while position < len(words):
        word = words[position]
        if word in ("--", "-"):
            return list(words[position + 1 :])
        if word[:1] not in ("-", "+"):
            return list(words[position:])
        position += 1
        names = [word[2:]] if word.startswith("--") else [_LETTERS[letter] for letter in word if letter in _LETTERS]
        if not word.startswith("--") and "o" in word.lower():
            names += words[position : position + 1]
            position += 1
        switch(scope, names, is_on=word[0] == "-")
    return None


def switch(scope: Scope, names: Sequence[str], is_on: bool) -> None:
    globbing.switch(scope, names, is_on)
    followed = _FOLLOWED.intersection(name.lower().replace("_", "") for name in names)
    scope.options = scope.options | followed if is_on else scope.options - followed
