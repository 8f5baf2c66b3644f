"""Turn the words of either language into concepts: `remove`, `rm` and `删掉` are all `delete`."""

import re
from typing import NamedTuple

import rapidfuzz

from shellhook.core import i18n

LANGUAGES = ("en", "zh")  # in the order in which data files list their texts
_FIRST_CHINESE = "\u3400"
_LAST_CHINESE = "\u9fff"

_SHORTEST_TYPO = 4
# In a shorter word, one changed letter more often makes another word than a typo.
_SHORTEST_CHANGED_LETTER = 6
_NOT_PLURAL = ("ss", "us", "is", "ous", "dns", "https", "less", "alias", "rails", "postgres", "jenkins", "news")
_KEPT_PLURAL = ("commits", "versions")  # "the latest commits" are not "the latest commit"
_PLURALS_IN_ES = ("sses", "xes", "nches", "tches", "rches", "shes", "iases")
_DESCRIBING_ENDINGS = ("ed", "ing", "ly", "est", "able", "ible", "ous", "ful", "less", "ive", "ness", "n't")


def has_chinese(text: str) -> bool:
    return any(_FIRST_CHINESE <= char <= _LAST_CHINESE for char in text)


def language_of(request: str) -> str:
    """Return the language to answer in: Chinese if the request has any, and otherwise the person's own."""
    return "zh" if has_chinese(request) else i18n.language()


def stem(word: str) -> str:
    """Return the word in lower case and in the singular."""
    word = word.lower().replace("’", "'").removesuffix("'s")
    if len(word) < 4 or not word.endswith("s") or word.endswith(_NOT_PLURAL) or word.endswith(_KEPT_PLURAL):
        return word
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return word.removesuffix("es" if word.endswith(_PLURALS_IN_ES) else "s")


def lookup_key(phrase: str) -> str:
    """Return a phrase as it is looked up: its stemmed words and Chinese characters, with a space between each."""
    chinese = f"{_FIRST_CHINESE}-{_LAST_CHINESE}"
    return " ".join(stem(atom) for atom in re.findall(rf"[{chinese}]|[^\s{chinese}]+", phrase))


class Vocabulary(NamedTuple):
    """The compiled form of `config/intents/vocabulary.toml`."""

    concepts: dict[str, str]  # "remove" -> "delete"
    kinds: dict[str, list[str]]  # "python" -> its extensions
    places: dict[str, list[str]]  # "nginx log" -> where it may be
    names: dict[str, set[str]]  # "service" -> the well-known ones
    ordinary: set[str]  # plain English that no intent understands

    def knows(self, key: str) -> bool:
        return key in self.concepts or key in self.kinds or key in self.places

    def is_well_known_name(self, word: str) -> bool:
        return any(word in names for names in self.names.values())

    def is_ordinary(self, word: str) -> bool:
        """Return whether the word is plain English, which describes a thing and so is not its name."""
        if stem(word) in self.ordinary:
            return True
        is_plain = word.islower() and word.replace("'", "").replace("-", "").isalpha()
        return is_plain and len(word) > 5 and word.endswith(_DESCRIBING_ENDINGS)

    def key_for(self, word: str) -> str:
        """Return the word's stem, or the known word of which it is a typo or an -ing form."""
        plain = stem(word)
        if len(word) < _SHORTEST_TYPO or not (word.isascii() and word.isalpha()) or self.knows(plain):
            return plain
        if plain not in self.ordinary and (respelled := self._fix_double_letter(plain)):
            return respelled
        if verb := self._verb_of(plain):
            return verb
        if plain in self.ordinary or self.is_well_known_name(word.lower()):
            return plain
        return self._fix_one_edit(plain) or self._fix_one_edit(word.lower()) or self._fix_swap(word) or plain

    def _fix_double_letter(self, word: str) -> str:
        """Return `copy` for "coppy", and `running` for "runing"."""
        doubled = [word[:i] + word[i] + word[i:] for i in range(1, len(word))]
        single = [word[:i] + word[i + 1 :] for i in range(1, len(word)) if word[i] == word[i - 1]]
        return next((form for form in doubled + single if form in self.concepts and len(form) > 3), "")

    def _verb_of(self, word: str) -> str:
        """Return `watch` for "watching", `hit` for "hitting" and `compare` for "comparing"."""
        root = word.removesuffix("ing")
        if root == word or len(root) <= 2:
            return ""
        return next((form for form in (root, root + "e", root[:-1]) if form in self.concepts and len(form) > 2), "")

    def _fix_one_edit(self, typed: str) -> str:
        """Return the known word that is one edit away, if all such words mean the same."""
        alike = [known for known in self.concepts if known[0] == typed[0] and _could_be_typo(typed, known)]
        near = [known for known in alike if rapidfuzz.distance.OSA.distance(typed, known, score_cutoff=1) <= 1]
        return near[0] if len({self.concepts[known] for known in near}) == 1 else ""

    def _fix_swap(self, word: str) -> str:
        """Return the known word that two swapped letters hide, even where they hide its plural: "fiels"."""
        swapped = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(1, len(word) - 1))
        return next((known for known in map(stem, swapped) if known in self.concepts), "")


def _could_be_typo(typed: str, known: str) -> bool:
    # "deleted" and "remover" are words of their own, not typos for "delete" and "remove".
    if typed in (known + "d", known + "r") or " " in known:
        return False
    has_dropped_letter = len(known) > len(typed)
    return has_dropped_letter or len(typed) >= _SHORTEST_CHANGED_LETTER or sorted(typed) == sorted(known)
