"""Compiles `config/examples.toml`: how people's words, in either language, relate to those of the pages."""

from __future__ import annotations

from collections.abc import Set
from typing import Any, NamedTuple

from shellhook.assistant.examples import terms
from shellhook.assistant.intents import table, tokens
from shellhook.assistant.intents.sentence import GLUE
from shellhook.core import cache, files, installation

_FILE = installation.CONFIG + "/examples.toml"


class Glossary(NamedTuple):
    meanings: dict[str, list[str]]  # a word or phrase of a request -> the pages' terms for it; none if it says nothing
    actions: set[str]  # the words and phrases that say what to do
    things: dict[str, str]  # a term -> the kind of object that it names
    implied: dict[str, str]  # "uninstall" -> "package"
    looking: set[str]  # the terms with which a description that changes nothing opens
    destroying: set[str]
    formats: dict[str, str]  # "mp4" -> "video"
    common: dict[str, list[str]]  # the terms of a subject -> the programs that most people use for it
    system: list[str]  # package managers, of which a machine has one

    def programs_for(self, said: Set[str]) -> list[str]:
        """The usual programs for a request with these terms."""
        found = [name for words, names in self.common.items() if not said.isdisjoint(words.split()) for name in names]
        return list(dict.fromkeys(found + (self.system if "packag" in said else [])))


def load() -> Glossary:
    return Glossary(**cache.cached("examples-glossary", [_FILE, table.VOCABULARY, __file__, terms.__file__], _compile))


def key(phrase: str) -> str:
    phrase = phrase.strip()
    return phrase.lower() if tokens.is_chinese(phrase) else " ".join(terms.english(phrase.replace("'", "")))


def _compile() -> dict[str, Any]:
    written = files.read_toml(_FILE)
    meanings: dict[str, list[str]] = {}
    actions = set()
    for section in ("actions", "things", "words"):
        for own, others in written[section].items():
            for phrase in filter(None, map(key, [own.split()[0], *others.split(",")])):
                meanings[phrase] = list(dict.fromkeys([*meanings.get(phrase, []), *terms.english(own)]))
                if section == "actions":
                    actions.add(phrase)
    # A key's later words stand for it too, unless they have an entry of their own.
    for section in ("things", "actions", "words"):
        for own in written[section]:
            for term in set(terms.english(own)) - meanings.keys():
                meanings[term] = terms.english(own)
                if section == "actions":
                    actions.add(term)
    meanings |= {key(phrase): [] for phrase in written["nothing"].split(",")}
    # The table's idle words serve too, and so does its Chinese, by the English name of what a word stands for.
    concepts = files.read_toml(table.VOCABULARY)["concepts"]
    for word in concepts["filler"].split(","):
        meanings.setdefault(key(word), [])
    for concept, words in concepts.items():
        for word in map(key, filter(tokens.is_chinese, words.split(","))):
            if word not in meanings:
                meanings[word] = [] if concept in GLUE else meanings.get(key(concept), terms.english(concept))
                if key(concept) in actions:
                    actions.add(word)
    return {
        "meanings": meanings,
        "actions": actions,
        "things": {term: own.split()[0] for own in written["things"] for term in terms.english(own)},
        "implied": {key(word): thing for thing, words in written["implied"].items() for word in words.split(",")},
        "looking": set(terms.english(written["looking"])),
        "destroying": set(terms.english(written["destroying"])),
        "formats": {ending: kind for kind, endings in written["formats"].items() for ending in endings.split()},
        "common": {" ".join(terms.english(words)): names.split() for words, names in written["common"].items()},
        "system": written["system"].split(),
    }
