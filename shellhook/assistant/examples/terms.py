"""Turn text into terms, the stemmed words that the search compares, and relate people's words to the pages' terms.

A stem need not be a word: code in this package writes "creat" for "create", and "packag" for "package".
"""

import re
from collections.abc import Set
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from shellhook.assistant.intents import table
from shellhook.assistant.intents.sentence import SMALL_WORDS
from shellhook.assistant.intents.vocabulary import has_chinese
from shellhook.core import cache as disk_cache
from shellhook.core import files, installation

_GLOSSARY_FILE = installation.CONFIG + "/examples.toml"
# An ending, what replaces it, and how many letters must stand before it. The first that fits is used.
_ENDINGS = (
    ("ies", "y", 2), ("ied", "y", 2), ("sses", "ss", 3), ("ing", "", 3), ("ed", "", 3),
    ("ss", "ss", 3), ("us", "us", 3), ("s", "", 3),
)  # fmt: skip


class Glossary(NamedTuple):
    """The compiled form of `config/examples.toml`."""

    meanings: dict[str, list[str]]  # a word or phrase of a request -> the pages' terms for it; none for an idle word
    actions: set[str]  # the words and phrases that say what to do
    things: dict[str, str]  # a term -> the kind of object that it names
    implied: dict[str, str]  # "uninstall" -> "package"
    looking: set[str]  # the verbs that open a description which changes nothing
    destroying: set[str]
    formats: dict[str, str]  # "mp4" -> "video"
    programs_by_subject: dict[str, list[str]]  # a subject's terms -> the programs that most people use for it
    common_programs: set[str]  # all of those programs
    package_managers: list[str]

    def programs_for(self, subjects: Set[str]) -> list[str]:
        """Return the usual programs for a request with these terms."""
        found = []
        for subject, programs in self.programs_by_subject.items():
            if not subjects.isdisjoint(subject.split()):
                found += programs
        if "packag" in subjects:
            found += self.package_managers
        return list(dict.fromkeys(found))


@cache
def stem(word: str) -> str:
    """Return the same term for "remove", "removes", "removed" and "removing"."""
    for ending, replacement, shortest_root in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= shortest_root:
            word = word.removesuffix(ending) + replacement
            if ending in ("ing", "ed") and word[-1] == word[-2] and word[-1] not in "lsdf":  # "stopped"
                word = word[:-1]
            break
    return word.removesuffix("e") if len(word) > 3 else word


def from_english(text: str) -> list[str]:
    text = re.sub(r"\blog in(?:to)?\b", "login", text.lower())  # logging in has nothing to do with logs
    return [stem(word) for word in re.findall("[a-z0-9]+", text)]


def from_chinese(text: str) -> list[str]:
    """Return every pair of adjacent characters, since Chinese has no spaces to cut at."""
    return [first + second for first, second in pairwise(text) if has_chinese(first) and has_chinese(second)]


def load_glossary() -> Glossary:
    sources = [_GLOSSARY_FILE, table.VOCABULARY_FILE, __file__]
    return Glossary(**disk_cache.cached("examples-glossary", sources, _compile_glossary))


def _glossary_key(phrase: str) -> str:
    phrase = phrase.strip()
    return phrase.lower() if has_chinese(phrase) else " ".join(from_english(phrase.replace("'", "")))


def _compile_glossary() -> dict[str, Any]:
    """Return the fields of the `Glossary`."""
    written = files.read_toml(_GLOSSARY_FILE)
    meanings, actions = _compile_meanings(written)
    meanings |= {_glossary_key(phrase): [] for phrase in written["nothing"].split(",")}
    _borrow_from_the_table(meanings, actions)
    programs = {" ".join(from_english(subject)): names.split() for subject, names in written["common"].items()}
    return {
        "meanings": meanings,
        "actions": actions,
        "things": {term: idea.split()[0] for idea in written["things"] for term in from_english(idea)},
        "implied": {
            _glossary_key(word): thing for thing, words in written["implied"].items() for word in words.split(",")
        },
        "looking": set(from_english(written["looking"])),
        "destroying": set(from_english(written["destroying"])),
        "formats": {ending: kind for kind, endings in written["formats"].items() for ending in endings.split()},
        "programs_by_subject": programs,
        "common_programs": {name for names in programs.values() for name in names},
        "package_managers": written["system"].split(),
    }


def _compile_meanings(written: dict[str, Any]) -> tuple[dict[str, list[str]], set[str]]:
    """Return the meanings and the actions. In the file, a key lists the pages' words for one idea."""
    meanings: dict[str, list[str]] = {}
    actions = set()
    for section in ("actions", "things", "words"):
        for idea, synonyms in written[section].items():
            phrases = [key for key in map(_glossary_key, [idea.split()[0], *synonyms.split(",")]) if key]
            for phrase in phrases:
                meanings[phrase] = list(dict.fromkeys([*meanings.get(phrase, []), *from_english(idea)]))
            if section == "actions":
                actions.update(phrases)
    # A key's later words stand for the idea too, unless they have an entry of their own.
    for section in ("things", "actions", "words"):
        for idea in written[section]:
            unlisted = set(from_english(idea)) - meanings.keys()
            meanings |= dict.fromkeys(unlisted, from_english(idea))
            if section == "actions":
                actions.update(unlisted)
    return meanings, actions


def _borrow_from_the_table(meanings: dict[str, list[str]], actions: set[str]) -> None:
    """Add the table's filler words, and its Chinese words, which mean what the English name of their concept means."""
    concepts = files.read_toml(table.VOCABULARY_FILE)["concepts"]
    for word in concepts["filler"].split(","):
        meanings.setdefault(_glossary_key(word), [])
    for concept, words in concepts.items():
        english = _glossary_key(concept)
        for word in map(_glossary_key, filter(has_chinese, words.split(","))):
            if word in meanings:
                continue
            meanings[word] = [] if concept in SMALL_WORDS else meanings.get(english, from_english(concept))
            if english in actions:
                actions.add(word)
