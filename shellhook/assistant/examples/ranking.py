"""Which examples fit a request, best first.

An example scores by how much of the request it covers, rare words counting for more, and by how little else its
description says. Programs that are installed or widely used come first. One that changes something has to be about
what the request names, or it is not shown at all.
"""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from functools import cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from shellhook.assistant.examples import pages, terms
from shellhook.assistant.examples.filling import Filled, Filler
from shellhook.assistant.examples.glossary import Glossary
from shellhook.assistant.examples.index import Entry, Index
from shellhook.assistant.examples.query import Query, Word
from shellhook.assistant.intents import table, tokens

_LOOKED_AT, _OF_ANY_PROGRAM, _OF_KNOWN_PROGRAMS = 3000, 100, 250
_MOST_OF_ONE_PAGE = 3
# How much a word counts, by where the example has it.
_IN_DESCRIPTION, _IN_TITLE, _AS_VALUE, _IN_COMMAND, _IN_SUMMARY = 1.0, 0.95, 0.9, 0.7, 0.65
_AS_SYNONYM = 0.9
_LEAST_COVERED, _LEAST_FOR_A_CHANGE = 0.33, 0.45
# What is added to the share of the request that an example covers, and what is taken from it.
_FOCUS, _COMMON, _USUAL, _INSTALLED, _SPELLED_OUT = 0.3, 0.1, 0.14, 0.08, 0.1
_PER_POSITION, _PER_MISFIT, _PER_PLACEHOLDER = 0.008, 0.2, 0.01
_LARGEST_LAG, _LARGEST_LAG_OF_A_CHANGE = 0.35, 0.22  # behind the best
_LEAST_FOCUS, _LEAST_FOCUS_AT_HAND = 0.55, 0.3
_SHORTEST_SLIP = 5
_ANYTHING = frozenset({"", "file", "directory"})  # nearly every command works on these, whether or not it says so
_MEDIA = {"video", "audio", "image"}  # one is made from another
_VAGUE_ACTIONS = ("creat", "add", "chang")  # pages say these in too many ways
_ENDS_AN_OBJECT = frozenset(
    terms.english("from in on of for with without to into as by at that which using if when and after before while")
)


class Ranked(NamedTuple):
    score: float
    entry: Entry
    filled: Filled
    is_installed: bool
    changes: bool


class Ranker:
    def __init__(self, index: Index, glossary: Glossary, query: Query) -> None:
        self._index, self._glossary, self._query = index, glossary, query
        self._frequency = cache(index.frequency)
        self._common = {program for programs in glossary.common.values() for program in programs}
        self._installed = installed_programs()
        names = [word for word in query.words if self._may_be_a_name(word)]
        self._words = [self._corrected(word) for word in query.words if word.text.isascii() or self._is_known(word)]
        self._filler = Filler(query, glossary, names, tokens.folder_names(query.cwd))
        self._weights = [self._weight(word) for word in self._words]
        self._wanted = {term for word in self._words for term in word.terms}
        self._verb = query._replace(words=self._words).verb(glossary)
        endings = dict.fromkeys(value.ending for value in query.values)
        self._file_terms = list(filter(None, map(self._terms_of_format, endings)))
        subjects = query._replace(words=self._words).subjects(glossary)
        self._things = {glossary.things[term] for term in subjects & glossary.things.keys()}
        self._usual = {
            name for name in glossary.programs_for(subjects) if name in self._common or name in self._installed
        }
        self._usual |= {word.text for word in self._words} & (self._common | self._installed)

    def best(self, count: int) -> list[Ranked]:
        wanted = sorted(self._wanted.union(*self._file_terms))
        numbers = self._index.matching(wanted, _LOOKED_AT) if self._words else []
        known = self._index.of_programs(numbers, lambda name: name in self._common or name in self._installed)
        entries = self._index.entries([*numbers[:_OF_ANY_PROGRAM], *known[:_OF_KNOWN_PROGRAMS]])
        ranked = sorted(filter(None, map(self._ranked, entries)), key=lambda each: -each.score)
        chosen: dict[str, Ranked] = {}
        shown: Counter[str] = Counter()
        for each in ranked:
            is_close = ranked[0].score - each.score <= (_LARGEST_LAG_OF_A_CHANGE if each.changes else _LARGEST_LAG)
            # After the usual program for the subject, what another would change is most likely something else.
            follows_usual = any(earlier.entry.program in self._usual for earlier in chosen.values())
            if each.changes and follows_usual and each.entry.program not in self._usual:
                continue
            if is_close and each.filled.command not in chosen and shown[each.entry.page] < _MOST_OF_ONE_PAGE:
                chosen[each.filled.command] = each
                shown[each.entry.page] += 1
        return list(chosen.values())[:count]

    def _is_known(self, word: Word) -> bool:
        return word.is_listed or any(map(self._frequency, word.terms))

    def _may_be_a_name(self, word: Word) -> bool:
        """A well-known name, or a word that the pages do not describe things with."""
        if not word.text.isascii() or word.text.lower() in self._glossary.formats or word.is_action or word.thing:
            return False
        if re.search(r"\ban? $", self._query.request[: word.start]):
            return False
        vocabulary = table.load()[1]
        if word.text in self._common or any(word.text in names for names in vocabulary.names.values()):
            return True
        if word.is_listed or word.start == 0 or word.text.isupper() or vocabulary.is_ordinary(word.text):
            return False
        return len(word.terms) > 1 or not self._index.is_plain_word(word.own)

    def _corrected(self, word: Word) -> Word:
        if self._is_known(word) or len(word.own) < _SHORTEST_SLIP:
            return word
        from rapidfuzz import process  # noqa: PLC0415
        from rapidfuzz.distance import OSA  # noqa: PLC0415

        near = process.extractOne(word.own, self._index.usual_terms(word.own[0]), scorer=OSA.distance, score_cutoff=1)
        if not near:
            return word
        meant = (near[0], *self._glossary.meanings.get(near[0], ()))
        thing = self._glossary.things.get(near[0], "")
        return word._replace(own=near[0], terms=meant, is_action=near[0] in self._glossary.actions, thing=thing)

    def _rarity(self, examples: int) -> float:
        return min(6.0, math.log((self._index.size + 10) / (examples + 1)))

    def _weight(self, word: Word) -> float:
        """A word that the glossary lacks is often only a turn of speech, and two Chinese characters may be no word."""
        weight = self._rarity(max(map(self._frequency, word.terms)))
        if word.is_listed or word.text in self._common:
            return max(weight, self._rarity(self._index.size // 30)) if word.thing else weight
        if not word.text.isascii() or not self._is_known(word):
            return weight / 3
        return weight / 2 if table.load()[1].is_ordinary(word.text) else weight

    def _terms_of_format(self, ending: str) -> set[str]:
        kind = self._glossary.formats.get(ending)
        return {terms.stem(ending), *terms.english(kind), *(["jpeg"] if ending == "jpg" else [])} if kind else set()

    def _ranked(self, entry: Entry) -> Ranked | None:
        said = entry.said.split()
        places = dict.fromkeys(entry.summary.split(), _IN_SUMMARY)
        places |= dict.fromkeys([*entry.typed.split(), *entry.aside.split()], _IN_COMMAND)
        places |= dict.fromkeys(entry.title.split(), _IN_TITLE) | dict.fromkeys(said, _IN_DESCRIPTION)
        destroys = not self._glossary.destroying.isdisjoint(said)
        filled = self._filler.fill(entry, may_guess=not destroys)
        matches = [_AS_VALUE if word.start in filled.used else _match(word, places) for word in self._words]
        covered = self._covered(matches, places, filled)
        if covered < _LEAST_COVERED:
            return None
        changes = destroys or " > " in entry.command or self._glossary.looking.isdisjoint(_verbs(said))
        unmatched = [word for word, match in zip(self._words, matches, strict=True) if not match]
        if changes and (
            covered < _LEAST_FOR_A_CHANGE or not said or not self._may_change(entry, places, unmatched, filled)
        ):
            return None
        is_installed = entry.program in self._installed
        score = covered + _FOCUS * self._focus(said) + (_USUAL if entry.program in self._usual else 0)
        score += _COMMON if entry.program in self._common or entry.program in self._usual else 0
        score += _SPELLED_OUT if self._is_spelled_out(entry, filled) else 0
        score += _INSTALLED * is_installed - _PER_POSITION * entry.position
        score -= _PER_MISFIT * filled.misfits + _PER_PLACEHOLDER * len(filled.left)
        return Ranked(score, entry, filled, is_installed, changes)

    def _covered(self, matches: list[float], places: dict[str, float], filled: Filled) -> float:
        """A value counts once it has a placeholder, and a file again if the example is about its sort of file."""
        parts = list(zip(self._weights, matches, strict=True))
        usual = self._rarity(self._index.size // 20)
        parts += [(usual / 2, value.start in filled.used) for value in self._query.values]
        parts += [(usual * 1.5, min(1, 0.85 * len(each & places.keys()))) for each in self._file_terms]
        return sum(weight * match for weight, match in parts) / sum(weight for weight, _ in parts)

    def _focus(self, said: list[str]) -> float:
        """How much of the description the request asked for."""
        asked = self._wanted.union(*self._file_terms)
        telling = {term for term in said if self._glossary.meanings.get(term) != []}
        weights = {term: self._rarity(self._frequency(term)) for term in telling}
        return sum(weight for term, weight in weights.items() if term in asked) / (sum(weights.values()) or 1)

    def _may_change(self, entry: Entry, places: dict[str, float], unmatched: list[Word], filled: Filled) -> bool:
        """Whether an example that changes something does what is asked, to what is named, with a fitting program."""
        said = entry.said.split()
        destroying = self._glossary.destroying.intersection(said)
        if not self._verb or filled.misfits or (destroying and destroying.isdisjoint(self._verb.terms)):
            return False
        if self._is_spelled_out(entry, filled) and (not destroying or all(word.is_listed for word in unmatched)):
            return True
        is_fitting = self._is_a_fitting_program(entry, unmatched) and self._makes_wanted_format(said, filled)
        does_it = self._has_the_verb(self._verb, entry, places, unmatched)
        return is_fitting and does_it and self._is_about_the_same(entry, unmatched, bool(destroying))

    def _is_a_fitting_program(self, entry: Entry, unmatched: list[Word]) -> bool:
        """An unusual one has objects of its own. It has to work on the kind that is named, or say little else."""
        if entry.program in self._usual:
            return True
        said = entry.said.split()
        if not (self._things - _ANYTHING).isdisjoint(map(self._glossary.things.get, _direct_object(said))):
            return True
        is_at_hand = entry.program in self._installed or entry.program in self._common
        is_focused = self._focus(said) >= (_LEAST_FOCUS_AT_HAND if is_at_hand else _LEAST_FOCUS)
        return is_focused and len(self._words) > 1 and not any(word.is_listed for word in unmatched)

    def _makes_wanted_format(self, said: list[str], filled: Filled) -> bool:
        wanted = self._query.wanted_format
        is_its_output = any(word.text.lower() == wanted and word.start in filled.used for word in self._words)
        made = said if said[0] == "creat" else dropwhile(lambda term: term not in ("to", "into", "as"), said)
        return not wanted or is_its_output or terms.stem(wanted) in made

    def _has_the_verb(self, verb: Word, entry: Entry, places: dict[str, float], unmatched: list[Word]) -> bool:
        said = entry.said.split()
        if self._query.wanted_format:
            return True
        if not verb.is_action:  # it only opens the request, so it has to be the very verb, or the command's name
            return verb.own in (*_verbs(said), *entry.title.split()[-1:])
        if verb.terms[0] in _VAGUE_ACTIONS:  # then the other words say what is to be done
            is_all_there = not any(word.is_listed and not word.is_action for word in unmatched)
            return is_all_there and (not set(verb.terms).isdisjoint(_verbs(said)) or set(unmatched) <= {verb})
        return not set(verb.terms).isdisjoint(_verbs(said)) or (_match(verb, places) > _IN_SUMMARY and not unmatched)

    def _is_spelled_out(self, entry: Entry, filled: Filled) -> bool:
        """Whether the command's own words are the request's verb, program and objects: `git submodule add`."""
        typed = set(terms.english(" ".join(takewhile(str.isalpha, pages.skeleton(entry.command).split()))))
        if not self._verb or typed.isdisjoint(self._verb.terms[:2]):
            return False
        words = [word for word in self._words if word.start not in filled.used and word is not self._verb]
        named = [word for word in words if word.thing or word.text in self._common or word.text == entry.program]
        extra = typed - self._wanted - set(terms.english(entry.program))
        has_no_other = all(self._glossary.things.get(term) in self._things for term in extra)
        return bool(named) and has_no_other and all(not typed.isdisjoint(word.terms) for word in named)

    def _is_about_the_same(self, entry: Entry, unmatched: list[Word], destroys: bool) -> bool:
        """It has every kind of object that the request names, and works on no other."""
        if any(word.thing not in _ANYTHING or word.text in self._common for word in unmatched):
            return False
        if destroys and not all(word.is_listed for word in unmatched):
            return False  # such a word may be the object itself, as in "delete old lambdas"
        said = entry.said.split()
        target = _direct_object(said)
        own = [thing for thing in map(self._glossary.things.get, target) if thing]
        named = self._things | (_MEDIA if self._things & _MEDIA and not destroys else set())
        if own and named and (destroys or not _ANYTHING.issuperset(own)):
            return own[-1] in (named - _ANYTHING or named) or (own[-1] in _ANYTHING and not destroys)
        nouns = {term for word in self._words if not word.is_action for term in word.terms} - {"all", "every"}
        if destroys:
            nouns = {term for word in self._words if word.thing for term in word.terms} or nouns
            return not nouns.isdisjoint(target) or not (target or unmatched)
        return not nouns.union(*self._file_terms).isdisjoint([*said, *entry.title.split()]) or not unmatched


def _verbs(said: list[str]) -> list[str]:
    """Those that open a description: "Stop and remove", "Recursively copy"."""
    has_adverb = bool(said) and (said[0].endswith("ly") or said[0] == "forc") and said[0] != "apply"
    length = 1 + has_adverb
    while said[length : length + 1] in (["and"], ["or"]):
        length += 2
    return said[:length]


def _direct_object(said: list[str]) -> list[str]:
    """What follows the verb, up to a preposition: "the label" in "Remove the label from a pod"."""
    return list(takewhile(lambda term: term not in _ENDS_AN_OBJECT, said[len(_verbs(said)) :]))


def _match(word: Word, places: dict[str, float]) -> float:
    if not word.is_listed and len(word.terms) > 1:  # a word with hyphens
        return min(places.get(term, 0) for term in word.terms)
    return max(places.get(term, 0) * (1 if term == (word.own or word.terms[0]) else _AS_SYNONYM) for term in word.terms)


def installed_programs() -> set[str]:
    names: set[str] = set()
    for folder in {*os.get_exec_path(), "/usr/sbin", "/sbin"}:
        try:
            names.update(os.listdir(folder))
        except OSError:
            continue
    return names
