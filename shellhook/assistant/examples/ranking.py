"""Score the examples that may fit a request.

An example scores by how much of the request it covers, with rare words counting for more, and by how little else its
description says. Programs that are installed or widely used come first. An example that changes something must also
pass the rule in `changing.py`.
"""

import contextlib
import math
import os
import re
from collections import Counter
from functools import cache
from typing import NamedTuple

import rapidfuzz

from shellhook.assistant.examples import filling, terms
from shellhook.assistant.examples.changing import ChangeRule, Comparison
from shellhook.assistant.examples.filling import FillContext, FilledExample
from shellhook.assistant.examples.index import Index, IndexedExample
from shellhook.assistant.examples.query import Query, QueryWord
from shellhook.assistant.examples.terms import Glossary
from shellhook.assistant.intents import table
from shellhook.assistant.intents.tokens import folder_names

# Of the full-text hits, only the best are scored: some for any program, and more for installed or common ones.
_MOST_HITS = 3000
_SCORED_FOR_ANY_PROGRAM = 100
_SCORED_FOR_FAMILIAR_PROGRAMS = 250

# How much of its weight a word earns, by where the example has it.
_IN_DESCRIPTION = 1.0
_IN_TITLE = 0.95
_AS_VALUE = 0.9
_IN_COMMAND = 0.7
_IN_SUMMARY = 0.65
_AS_SYNONYM = 0.9  # multiplies any of those

# A score starts as the share of the request that is covered. These are added to it, or taken from it.
_BONUS_FOR_FOCUS = 0.3
_BONUS_IF_USUAL = 0.14
_BONUS_IF_COMMON = 0.1
_BONUS_IF_SPELLED_OUT = 0.1
_BONUS_IF_INSTALLED = 0.08
_COST_PER_MISFIT = 0.2
_COST_PER_PLACEHOLDER = 0.01
_COST_PER_POSITION = 0.008

# What an example needs in order to be shown.
_LEAST_COVERAGE = 0.33
_LEAST_COVERAGE_OF_A_CHANGE = 0.45
_LARGEST_LAG = 0.35  # behind the best score
_LARGEST_LAG_OF_A_CHANGE = 0.22
_MOST_OF_ONE_PAGE = 3

_LARGEST_RARITY = 6.0
_SHORTEST_TYPO = 5


class RankedExample(NamedTuple):
    score: float
    example: IndexedExample
    filled: FilledExample
    is_installed: bool
    changes: bool


class Ranker:
    """Scores examples for one request."""

    def __init__(self, index: Index, glossary: Glossary, query: Query) -> None:
        self._index = index
        self._glossary = glossary
        _, self._vocabulary = table.load()
        self._frequency = cache(index.frequency)
        self._installed = installed_programs()
        self._familiar = glossary.common_programs | self._installed

        # Placeholders are filled from the words as they were typed.
        names = [word for word in query.words if self._may_be_a_name(word, query)]
        self._fill_context = FillContext(query, glossary, query.things(glossary), names, folder_names(query.cwd))

        # The search uses them with typos corrected, and without the Chinese that no page has.
        words = [self._correct_typo(word) for word in query.words if word.text.isascii() or self._is_known(word)]
        self._query = query._replace(words=words)
        self._weights = [self._weight(word) for word in words]
        extensions = dict.fromkeys(value.extension for value in query.values if value.extension in glossary.formats)
        self._terms_by_format = [self._terms_for_format(extension) for extension in extensions]
        format_terms = set().union(*self._terms_by_format)
        self._wanted = self._query.all_terms() | format_terms

        programs = {*glossary.programs_for(self._query.subjects(glossary)), *(word.text for word in words)}
        self._usual = programs & self._familiar
        self._rule = ChangeRule(glossary, self._query, self._usual, self._installed, format_terms)

    def best(self, count: int) -> list[RankedExample]:
        ranked = sorted(filter(None, map(self._rank, self._candidates())), key=lambda each: -each.score)
        chosen: dict[str, RankedExample] = {}
        from_page: Counter[str] = Counter()
        for each in ranked:
            if ranked[0].score - each.score > (_LARGEST_LAG_OF_A_CHANGE if each.changes else _LARGEST_LAG):
                continue
            # Once the usual program for the subject is shown, what another program changes is probably something else.
            usual_is_shown = any(earlier.example.program in self._usual for earlier in chosen.values())
            if each.changes and usual_is_shown and each.example.program not in self._usual:
                continue
            if each.filled.command not in chosen and from_page[each.example.page] < _MOST_OF_ONE_PAGE:
                chosen[each.filled.command] = each
                from_page[each.example.page] += 1
        return list(chosen.values())[:count]

    def _candidates(self) -> list[IndexedExample]:
        if not self._query.words:
            return []
        hits = self._index.search(sorted(self._wanted), _MOST_HITS)
        familiar_hits = self._index.keep_programs(hits, self._familiar)
        return self._index.fetch(hits[:_SCORED_FOR_ANY_PROGRAM] + familiar_hits[:_SCORED_FOR_FAMILIAR_PROGRAMS])

    def _is_known(self, word: QueryWord) -> bool:
        return word.is_in_glossary or any(map(self._frequency, word.terms))

    def _may_be_a_name(self, word: QueryWord, query: Query) -> bool:
        """Return whether the word is a well-known name, or one that the pages do not describe things with."""
        if not word.text.isascii() or word.text.lower() in self._glossary.formats or word.is_action or word.thing:
            return False
        if re.search(r"\ban? $", query.request[: word.start]):
            return False
        if word.text in self._glossary.common_programs or self._vocabulary.is_well_known_name(word.text):
            return True
        if word.is_in_glossary or word.start == 0 or word.text.isupper() or self._vocabulary.is_ordinary(word.text):
            return False
        words_before = [each for each in query.beside(word.start) if each.start < word.start]
        follows_its_noun = any(each.thing and not each.is_plural for each in words_before)
        is_last = all(each.is_action for each in query.words if each.start > word.start)
        has_hyphens = len(word.terms) > 1
        return has_hyphens or (follows_its_noun and is_last) or not self._index.is_plain_word(word.stem)

    def _correct_typo(self, word: QueryWord) -> QueryWord:
        if self._is_known(word) or len(word.stem) < _SHORTEST_TYPO:
            return word
        choices = self._index.frequent_terms(word.stem[0])
        edits = rapidfuzz.distance.OSA.distance
        nearest = rapidfuzz.process.extractOne(word.stem, choices, scorer=edits, score_cutoff=1)
        if not nearest:
            return word
        term = nearest[0]
        return word._replace(
            stem=term,
            terms=(term, *self._glossary.meanings.get(term, ())),
            is_action=term in self._glossary.actions,
            thing=self._glossary.things.get(term, ""),
        )

    def _rarity(self, examples: int) -> float:
        """Return the inverse document frequency of a term that this many examples have."""
        return min(_LARGEST_RARITY, math.log((self._index.size + 10) / (examples + 1)))

    def _weight(self, word: QueryWord) -> float:
        weight = self._rarity(max(map(self._frequency, word.terms)))
        if word.is_in_glossary or word.text in self._glossary.common_programs:
            # A kind of object matters even if many pages mention it.
            return max(weight, self._rarity(self._index.size // 30)) if word.thing else weight
        # A word that the glossary lacks is often a turn of speech, and two Chinese characters may be no word at all.
        if not word.text.isascii() or not self._is_known(word):
            return weight / 3
        return weight / 2 if self._vocabulary.is_ordinary(word.text) else weight

    def _terms_for_format(self, extension: str) -> set[str]:
        found = {terms.stem(extension), *terms.from_english(self._glossary.formats[extension])}
        if extension == "jpg":
            found.add("jpeg")
        return found

    def _rank(self, example: IndexedExample) -> RankedExample | None:
        """Score an example, or return None if it must not be shown."""
        credits = _credit_by_term(example)
        filled = filling.fill(example, self._fill_context, may_guess=not self._rule.destroying_terms(example))
        words = self._query.words
        earned = [_AS_VALUE if word.start in filled.used else _credit(word, credits) for word in words]
        coverage = self._coverage(earned, credits, filled)
        if coverage < _LEAST_COVERAGE:
            return None

        comparison = Comparison(
            example,
            filled,
            unmatched=[word for word, credit in zip(words, earned, strict=True) if not credit],
            focus=self._focus(example),
            mentions_the_verb=bool(self._rule.verb and _credit(self._rule.verb, credits) > _IN_SUMMARY),
        )
        changes = self._rule.changes(example, filled)
        if changes and (coverage < _LEAST_COVERAGE_OF_A_CHANGE or not self._rule.allows(comparison)):
            return None
        score = self._score(coverage, comparison)
        return RankedExample(score, example, filled, example.program in self._installed, changes)

    def _score(self, coverage: float, comparison: Comparison) -> float:
        example, filled = comparison.example, comparison.filled
        score = coverage + _BONUS_FOR_FOCUS * comparison.focus
        if example.program in self._usual:
            score += _BONUS_IF_USUAL
        if example.program in self._usual or example.program in self._glossary.common_programs:
            score += _BONUS_IF_COMMON
        if self._rule.is_spelled_out(example, filled):
            score += _BONUS_IF_SPELLED_OUT
        if example.program in self._installed:
            score += _BONUS_IF_INSTALLED
        score -= _COST_PER_POSITION * example.position
        return score - (_COST_PER_MISFIT * filled.misfits + _COST_PER_PLACEHOLDER * len(filled.placeholders))

    def _coverage(self, earned: list[float], credits: dict[str, float], filled: FilledExample) -> float:
        """Return the weighted share of the request that the example covers.

        A value is covered if it went into a placeholder. A file counts again if the example is about its format.
        """
        parts = list(zip(self._weights, earned, strict=True))
        typical_weight = self._rarity(self._index.size // 20)
        for value in self._query.values:
            parts.append((typical_weight / 2, 1 if value.start in filled.used else 0))
        for format_terms in self._terms_by_format:
            parts.append((typical_weight * 1.5, min(1, 0.85 * len(format_terms & credits.keys()))))
        return sum(weight * credit for weight, credit in parts) / sum(weight for weight, _ in parts)

    def _focus(self, example: IndexedExample) -> float:
        """Return the weighted share of the description that the request asked for."""
        meaningful = {term for term in example.description_terms if self._glossary.meanings.get(term) != []}
        weights = {term: self._rarity(self._frequency(term)) for term in meaningful}
        return sum(weight for term, weight in weights.items() if term in self._wanted) / (sum(weights.values()) or 1)


def installed_programs() -> set[str]:
    names: set[str] = set()
    for folder in {*os.get_exec_path(), "/usr/sbin", "/sbin"}:
        with contextlib.suppress(OSError):
            names.update(os.listdir(folder))
    return names


def _credit_by_term(example: IndexedExample) -> dict[str, float]:
    return {
        **dict.fromkeys(example.summary_terms, _IN_SUMMARY),
        **dict.fromkeys(example.command_terms + example.aside_terms, _IN_COMMAND),
        **dict.fromkeys(example.title_terms, _IN_TITLE),
        **dict.fromkeys(example.description_terms, _IN_DESCRIPTION),
    }


def _credit(word: QueryWord, credits: dict[str, float]) -> float:
    """Return how much of its weight the word earns in an example."""
    if not word.is_in_glossary and len(word.terms) > 1:  # a word with hyphens needs all its parts
        return min(credits.get(term, 0) for term in word.terms)
    return max(credits.get(term, 0) * (1 if term == word.main_term else _AS_SYNONYM) for term in word.terms)
