"""Compile the intents in `config/intents/*.toml`, and write a command from an intent's template.

docs/intents.md describes the format. The compiled table is cached with `marshal`, so it holds only built-in types.
"""

import os
import re
from collections.abc import Callable, Mapping, Set
from typing import Any, TypedDict

from shellhook.assistant.intents import vocabulary
from shellhook.assistant.intents.values import Paths, SlotValue, Style
from shellhook.assistant.intents.vocabulary import LANGUAGES, Vocabulary, lookup_key
from shellhook.core import cache, files, installation

FOLDER = installation.CONFIG + "/intents"
VOCABULARY_FILE = FOLDER + "/vocabulary.toml"

_SHARED_PART = r"<<(\w+)>>"
_SLOT = r"<(?P<name>[a-z]+)(?::(?P<form>[a-z]+))?(?:=(?P<default>[^<>]*))?>"
_OPTIONAL_PIECE = r"\[\[(?!:)(?:(?P<when>if|unless) (?P<condition>[^\s:]+):)?(?P<text>.*?)\]\]"
_FORMS_THAT_RENDER_A_DEFAULT = ("absolute", "skips")  # every other form takes its default as it is written

# A request needs one concept or `<slot>` from each set.
Phrasing = list[set[str]]
# When the piece is used ("always", "optional", "if" or "unless"), the concepts of its condition, and its text.
Piece = tuple[str, set[str], str]


class WrittenIntent(TypedDict, total=False):
    """An intent as its TOML file has it."""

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


class Intent(TypedDict):
    """An intent that is ready for matching."""

    id: str
    summary: dict[str, str]  # by language
    reason: dict[str, str]  # by language
    changes: bool
    phrasings: list[Phrasing]
    switches: set[str]  # the concepts that turn a piece of the command on or off
    allowed: set[str]  # every concept that the intent accounts for
    slots: dict[str, bool]  # each slot, and whether the request has to fill it
    templates: dict[str, list[Piece]]  # for "gnu" and "bsd"


def load() -> tuple[list[Intent], Vocabulary]:
    intents, words = cache.cached("intents", [*_toml_files(), __file__, vocabulary.__file__], _compile)
    return intents, Vocabulary(**words)


def written_intents() -> dict[str, WrittenIntent]:
    """Return every intent by its id, with its file's `also` words and the shared `<<parts>>` worked in."""
    documents = [files.read_toml(path) for path in _toml_files() if path != VOCABULARY_FILE]
    parts = {name: text for document in documents for name, text in document.pop("parts", {}).items()}
    found: dict[str, WrittenIntent] = {}
    for document in documents:
        shared_words = document.pop("also", "")
        for area, members in document.items():
            for name, entry in members.items():
                entry["also"] = f"{shared_words} {entry.get('also', '')}"
                for field in entry.keys() & {"command", "bsd"}:
                    entry[field] = re.sub(_SHARED_PART, lambda part: parts[part[1]], entry[field])
                found[f"{area}.{name}"] = entry
    return found


def write_command(intent: Intent, values: Mapping[str, SlotValue], concepts: Set[str], flavour: str, cwd: str) -> str:
    """Fill in the intent's template. `concepts` are those of the request, and decide the `if` and `unless` pieces."""
    template = "".join(
        text
        for when, condition, text in intent["templates"][flavour]
        if _condition_holds(when, condition, concepts) and _can_fill(text, values)
    )

    def fill(slot: re.Match[str]) -> str:
        if slot["name"] in values:
            value = values[slot["name"]]
        elif slot["form"] in _FORMS_THAT_RENDER_A_DEFAULT:
            value = Paths((slot["default"],))
        else:
            return slot["default"]
        in_quotes = template.count("'", 0, slot.start()) % 2 == 1
        return value.render(Style(slot["form"] or "", in_quotes, flavour, cwd))

    return re.sub(_SLOT, fill, template)


def _condition_holds(when: str, condition: Set[str], concepts: Set[str]) -> bool:
    is_said = not condition.isdisjoint(concepts)
    return is_said if when == "if" else not is_said  # only "if" and "unless" have a condition


def _can_fill(text: str, values: Mapping[str, SlotValue]) -> bool:
    return all(slot["name"] in values or slot["default"] is not None for slot in re.finditer(_SLOT, text))


def _toml_files() -> list[str]:
    return [f"{FOLDER}/{name}" for name in sorted(os.listdir(FOLDER)) if name.endswith(".toml")]


def _compile() -> tuple[list[Intent], dict[str, Any]]:
    """Return the intents, and the fields of the `Vocabulary`."""
    written = files.read_toml(VOCABULARY_FILE)
    concepts = {word: concept for concept, words in written["concepts"].items() for word in _lookup_keys(words)}
    concepts.update({lookup_key(concept): concept for concept in written["concepts"]})
    intents = [_compile_intent(name, entry, concepts) for name, entry in written_intents().items()]
    return intents, {
        "concepts": concepts,
        "kinds": {word: kind.split() for kind, words in written["kinds"].items() for word in _lookup_keys(words)},
        "places": {word: paths.split() for paths, words in written["places"].items() for word in _lookup_keys(words)},
        "names": {slot: {word.strip() for word in words.split(",")} for slot, words in written["names"].items()},
        "ordinary": {lookup_key(word) for word in written["ordinary"].split()},
    }


def _lookup_keys(phrases: str) -> list[str]:
    return [lookup_key(phrase) for phrase in phrases.split(",") if phrase.strip()]


def _compile_intent(name: str, entry: WrittenIntent, concepts: dict[str, str]) -> Intent:
    """Compile one intent. A word that `concepts` lacks is added to it, as a concept of its own."""

    def concept_of(word: str) -> str:
        if word.startswith("<"):
            return word
        key = lookup_key(word.removeprefix("=").replace("_", " "))
        return f"={key}" if word.startswith("=") else concepts.setdefault(key, key)

    def alternatives(choice: str) -> set[str]:
        return {concept_of(word) for word in choice.split("/")}

    phrasings = [[alternatives(choice) for choice in phrasing.split()] for phrasing in entry["say"].split("|")]
    gnu = _parse_template(entry["command"], alternatives)
    switches = {concept for _, condition, _ in gnu for concept in condition}
    in_phrasings = {concept for phrasing in phrasings for choices in phrasing for concept in choices}
    also = {concept for choice in entry["also"].split() for concept in alternatives(choice)}
    return {
        "id": name,
        "summary": dict(zip(LANGUAGES, entry["intent"], strict=True)),
        "reason": dict(zip(LANGUAGES, entry["reason"], strict=True)),
        "changes": entry.get("changes", False),
        "phrasings": phrasings,
        "switches": switches,
        "allowed": switches | in_phrasings | also,
        "slots": _slots_of(gnu),
        "templates": {"gnu": gnu, "bsd": _parse_template(entry["bsd"], alternatives) if "bsd" in entry else gnu},
    }


def _parse_template(text: str, alternatives: Callable[[str], set[str]]) -> list[Piece]:
    pieces: list[Piece] = []
    position = 0
    for found in re.finditer(_OPTIONAL_PIECE, text):
        condition = alternatives(found["condition"]) if found["condition"] else set()
        pieces.append(("always", set(), text[position : found.start()]))
        pieces.append((found["when"] or "optional", condition, found["text"]))
        position = found.end()
    pieces.append(("always", set(), text[position:]))
    return pieces


def _slots_of(template: list[Piece]) -> dict[str, bool]:
    """Return each slot, and whether the request has to fill it."""
    required: dict[str, bool] = {}
    for when, _, text in template:
        for slot in re.finditer(_SLOT, text):
            required.setdefault(slot["name"], False)
            if when == "always" and slot["default"] is None:
                required[slot["name"]] = True
    return required
