"""Turns the words of either language into concepts: `remove`, `rm` and `删掉` are all `delete`."""

from __future__ import annotations

import re
from typing import NamedTuple

HAN = "\u3400-\u9fff"
_SHORTEST_TYPO = 4
# Below this length, one changed letter is more often another word than a slip.
_SHORTEST_CHANGED_LETTER = 6
_NOT_PLURAL = ("ss", "us", "is", "ous", "dns", "https", "less", "alias", "rails", "postgres", "jenkins", "news")
_KEPT_PLURAL = ("commits", "versions")  # "the latest commits" are not "the latest commit"
_DESCRIBING_ENDINGS = ("ed", "ing", "ly", "est", "able", "ible", "ous", "ful", "less", "ive", "ness", "n't")


def stem(word: str) -> str:
    """Lower case and singular."""
    word = word.lower().replace("’", "'").removesuffix("'s")
    if len(word) < 4 or not word.endswith("s") or word.endswith(_NOT_PLURAL + _KEPT_PLURAL):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "nches", "tches", "rches", "shes", "iases")) else word[:-1]


def key(phrase: str) -> str:
    """A phrase as it is looked up: its words and Chinese characters, a space between each."""
    return " ".join(stem(atom) for atom in re.findall(f"[{HAN}]|[^\\s{HAN}]+", phrase))


class Vocabulary(NamedTuple):
    concepts: dict[str, str]
    kinds: dict[str, list[str]]  # "python" -> its extensions
    places: dict[str, list[str]]  # "nginx log" -> where it may be
    names: dict[str, set[str]]  # "service" -> the well-known ones
    ordinary: set[str]

    def knows(self, phrase: str) -> bool:
        return phrase in self.concepts or phrase in self.kinds or phrase in self.places

    def is_ordinary(self, word: str) -> bool:
        """Whether it is plain English, which says something about a thing and so is not its name."""
        if not (word.islower() and word.replace("'", "").replace("-", "").isalpha()):
            return stem(word) in self.ordinary
        return stem(word) in self.ordinary or (len(word) > 5 and word.endswith(_DESCRIBING_ENDINGS))

    def corrected(self, word: str) -> str:
        """The known word that `word` is a slip for, or the word itself."""
        plain = stem(word)
        if len(word) < _SHORTEST_TYPO or not (word.isascii() and word.isalpha()) or self.knows(plain):
            return plain
        if plain not in self.ordinary and (doubled := self._doubling_of(plain)):
            return doubled
        if verb := self._verb_of(plain):
            return verb
        if plain in self.ordinary or any(word.lower() in names for names in self.names.values()):
            return plain
        from rapidfuzz import process  # noqa: PLC0415
        from rapidfuzz.distance import OSA  # noqa: PLC0415

        for typed in (plain, word.lower()):
            near = process.extract(typed, self.concepts.keys(), scorer=OSA.distance, score_cutoff=1, limit=None)
            slips = [known for known, _, _ in near if _is_slip(typed, known)]
            if len({self.concepts[known] for known in slips}) == 1:
                return slips[0]
        swapped = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(1, len(word) - 1))
        return next((known for known in map(stem, swapped) if known in self.concepts), plain)

    def _doubling_of(self, word: str) -> str:
        """`copy` for "coppy", and `running` for "runing"."""
        doubled = (word[:i] + word[i] + word[i:] for i in range(1, len(word)))
        single = (word[:i] + word[i + 1 :] for i in range(1, len(word)) if word[i] == word[i - 1])
        return next((form for form in (*doubled, *single) if form in self.concepts and len(form) > 3), "")

    def _verb_of(self, word: str) -> str:
        """`watch` for "watching", `hit` for "hitting" and `compare` for "comparing"."""
        root = word.removesuffix("ing")
        forms = (root, root + "e", root[:-1]) if root != word and len(root) > 2 else ()
        return next((form for form in forms if form in self.concepts and len(form) > 2), "")


def _is_slip(typed: str, known: str) -> bool:
    # "deleted" and "remover" are words of their own, not slips for "delete" and "remove".
    if typed[0] != known[0] or typed in (known + "d", known + "r") or " " in known:
        return False
    dropped_letter = len(known) > len(typed)
    return sorted(typed) == sorted(known) or dropped_letter or len(typed) >= _SHORTEST_CHANGED_LETTER
