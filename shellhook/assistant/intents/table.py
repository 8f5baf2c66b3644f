"""Compiles `config/intents/*.toml`. The format is described in docs/intents.md."""

from __future__ import annotations

import os
import re
from typing import Any, TypedDict

from shellhook.assistant.intents import templates, vocabulary
from shellhook.assistant.intents.vocabulary import Vocabulary, key
from shellhook.core import cache, files, installation

FOLDER = installation.CONFIG + "/intents"
VOCABULARY = FOLDER + "/vocabulary.toml"
_PART = re.compile(r"<<(\w+)>>")

Phrasing = list[set[str]]  # the request needs one concept or `<slot>` from each set
Intent = dict[str, Any]


class WrittenIntent(TypedDict, total=False):
    """An intent as it is written."""

    intent: list[str]
    reason: list[str]
    say: str
    also: str
    command: str
    bsd: str
    changes: bool
    examples: list[str]
    shows: str
    leaves: str
    before: str


def load() -> tuple[list[Intent], Vocabulary]:
    sources = [*_files(), __file__, templates.__file__, vocabulary.__file__]
    intents, words = cache.cached("intents", sources, _compile)
    return intents, Vocabulary(**words)


def entries() -> dict[str, WrittenIntent]:
    """Every intent by its id, with its file's shared words and parts worked in."""
    documents = [files.read_toml(path) for path in _files() if path != VOCABULARY]
    parts = {name: text for document in documents for name, text in document.pop("parts", {}).items()}
    found: dict[str, WrittenIntent] = {}
    for document in documents:
        shared = document.pop("also", "")
        for area, members in document.items():
            for name, entry in members.items():
                entry["also"] = f"{shared} {entry.get('also', '')}"
                for form in entry.keys() & {"command", "bsd"}:
                    entry[form] = _PART.sub(lambda part: parts[part[1]], entry[form])
                found[f"{area}.{name}"] = entry
    return found


def _files() -> list[str]:
    return [f"{FOLDER}/{name}" for name in sorted(os.listdir(FOLDER)) if name.endswith(".toml")]


def _compile() -> tuple[list[Intent], dict[str, Any]]:
    written = files.read_toml(VOCABULARY)
    concepts = {word: concept for concept, words in written["concepts"].items() for word in _keys(words)}
    concepts.update({key(concept): concept for concept in written["concepts"]})
    intents = [_compile_intent(name, entry, concepts) for name, entry in entries().items()]
    return intents, {
        "concepts": concepts,
        "kinds": {word: kind.split() for kind, words in written["kinds"].items() for word in _keys(words)},
        "places": {word: paths.split() for paths, words in written["places"].items() for word in _keys(words)},
        "names": {slot: {word.strip() for word in words.split(",")} for slot, words in written["names"].items()},
        "ordinary": {key(word) for word in written["ordinary"].split()},
    }


def _keys(words: str) -> list[str]:
    return [key(word) for word in words.split(",") if word.strip()]


def _compile_intent(name: str, entry: WrittenIntent, concepts: dict[str, str]) -> Intent:
    def meaning(word: str) -> str:
        """A word that the vocabulary lacks joins it, as a concept of its own. `=word` is that very word."""
        if word.startswith("<"):
            return word
        plain = key(word.removeprefix("=").replace("_", " "))
        return "=" + plain if word.startswith("=") else concepts.setdefault(plain, plain)

    def meanings(choice: str) -> set[str]:
        return set(map(meaning, choice.split("/")))

    phrasings = [[meanings(choice) for choice in phrasing.split()] for phrasing in entry["say"].split("|")]
    gnu = templates.parse(entry["command"], meanings)
    switches = templates.conditions(gnu)
    return {
        "id": name,
        "intent": entry["intent"],
        "reason": entry["reason"],
        "changes": entry.get("changes", False),
        "phrasings": phrasings,
        "switches": switches,
        "words": switches.union(*map(meanings, entry["also"].split()), *(c for p in phrasings for c in p)),
        "slots": templates.slots(gnu),
        "gnu": gnu,
        "bsd": templates.parse(entry["bsd"], meanings) if "bsd" in entry else gnu,
    }
