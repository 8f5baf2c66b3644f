"""Which examples fit a request, best first.

An example scores by how much of the request it covers, rare words counting for more, and by how little else its
description says. Programs that are installed or widely used come first. One that changes something also has to pass
the rule in `changing.py`.
"""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from shellhook.assistant.examples import terms
from shellhook.assistant.examples.changing import ChangeRule, Fit, Programs
from shellhook.assistant.examples.filling import Filled, Filler
from shellhook.assistant.examples.glossary import Glossary
from shellhook.assistant.examples.index import Index, IndexedExample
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
_SHORTEST_SLIP = 5


class Ranked(NamedTuple):
    score: float
    entry: IndexedExample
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
        endings = dict.fromkeys(value.ending for value in query.values)
        self._file_terms = list(filter(None, map(self._terms_of_format, endings)))
        corrected = query._replace(words=self._words)
        subjects = corrected.subjects(glossary)
        self._usual = {
            name for name in glossary.programs_for(subjects) if name in self._common or name in self._installed
        }
        self._usual |= {word.text for word in self._words} & (self._common | self._installed)
        programs = Programs(self._usual, self._common, self._installed)
        self._rule = ChangeRule(glossary, corrected, programs, set().union(*self._file_terms))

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
        follows_its_noun = any(
            each.thing and not each.is_plural and each.start < word.start for each in self._query.beside(word.start)
        )
        is_last = not any(each.start > word.start and not each.is_action for each in self._query.words)
        return len(word.terms) > 1 or (follows_its_noun and is_last) or not self._index.is_plain_word(word.own)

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

    def _ranked(self, entry: IndexedExample) -> Ranked | None:
        said = entry.said.split()
        places = dict.fromkeys(entry.summary.split(), _IN_SUMMARY)
        places |= dict.fromkeys([*entry.typed.split(), *entry.aside.split()], _IN_COMMAND)
        places |= dict.fromkeys(entry.title.split(), _IN_TITLE) | dict.fromkeys(said, _IN_DESCRIPTION)
        filled = self._filler.fill(entry, may_guess=not self._rule.destroying(entry))
        matches = [_AS_VALUE if word.start in filled.used else _match(word, places) for word in self._words]
        covered = self._covered(matches, places, filled)
        if covered < _LEAST_COVERED:
            return None
        focus, changes = self._focus(said), self._rule.changes(entry, filled)
        unmatched = [word for word, match in zip(self._words, matches, strict=True) if not match]
        says_the_verb = bool(self._rule.verb and _match(self._rule.verb, places) > _IN_SUMMARY)
        fit = Fit(entry, filled, unmatched, focus, says_the_verb)
        if changes and (covered < _LEAST_FOR_A_CHANGE or not self._rule.allows(fit)):
            return None
        is_installed = entry.program in self._installed
        score = covered + _FOCUS * focus + (_USUAL if entry.program in self._usual else 0)
        score += _COMMON if entry.program in self._common or entry.program in self._usual else 0
        score += _SPELLED_OUT if self._rule.is_spelled_out(entry, filled) else 0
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
