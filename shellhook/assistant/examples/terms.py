"""Words as they are indexed and compared."""

import re
from functools import cache

from shellhook.assistant.intents.vocabulary import HAN

_WORD = re.compile(r"[a-z0-9]+")
_LOG_IN = re.compile(r"\blog in(?:to)?\b")  # which has nothing to do with logs
_ENDINGS = (("ies", "y"), ("ied", "y"), ("sses", "ss"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("us", "us"), ("s", ""))


@cache
def stem(word: str) -> str:
    """One form for "remove", "removes", "removed" and "removing". It need not be a word."""
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= (2 if ending[0] == "i" and ending != "ing" else 3):
            word = word.removesuffix(ending) + replacement
            if ending in ("ing", "ed") and word[-1] == word[-2] and word[-1] not in "lsdf":  # "stopped"
                word = word[:-1]
            break
    return word.removesuffix("e") if len(word) > 3 else word


def english(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(_LOG_IN.sub("login", text.lower()))]


def chinese(text: str) -> list[str]:
    """Each two characters in a row, since Chinese has no spaces to cut at."""
    pairs = (text[index : index + 2] for index in range(len(text) - 1))
    return [pair for pair in pairs if all(HAN[0] <= char <= HAN[-1] for char in pair)]
