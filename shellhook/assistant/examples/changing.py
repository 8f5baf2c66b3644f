"""Decide whether an example that changes something may be shown.

It may only if it has the request's verb, and works on the kind of object that the request names. This goes by words,
since the gate does not know most of the programs in the pages.
"""

from itertools import dropwhile, takewhile
from typing import NamedTuple

from shellhook.assistant.examples import pages, terms
from shellhook.assistant.examples.filling import FilledExample
from shellhook.assistant.examples.index import IndexedExample
from shellhook.assistant.examples.query import Query, QueryWord
from shellhook.assistant.examples.terms import Glossary

_LEAST_FOCUS = 0.55
_LEAST_FOCUS_IF_FAMILIAR = 0.3  # for a program that is installed or widely used
_GENERIC_THINGS = frozenset(
    {"", "file", "directory"}
)  # nearly every command works on these, even if it does not say so
_MEDIA = frozenset({"video", "audio", "image"})  # one is often made from another
_VAGUE_ACTIONS = ("creat", "add", "chang")  # the pages say these in too many ways
_ENDS_AN_OBJECT = frozenset(
    terms.from_english(
        "from in on of for with without to into as by at that which using if when and after before while"
    )
)


class Comparison(NamedTuple):
    """How one example compares with the request."""

    example: IndexedExample
    filled: FilledExample
    unmatched: list[QueryWord]  # the request's words that the example lacks
    focus: float  # the share of its description that the request asked for
    mentions_the_verb: bool  # in its description, title or command


class ChangeRule:
    """Judges examples for one request."""

    def __init__(
        self, glossary: Glossary, query: Query, usual: set[str], installed: set[str], format_terms: set[str]
    ) -> None:
        """`usual` are the programs for the request's subject; `format_terms` describe the files that it names."""
        self.verb = query.verb(glossary)
        self._glossary = glossary
        self._query = query
        self._usual = usual
        self._installed = installed
        self._format_terms = format_terms
        self._things = query.things(glossary)

    def changes(self, example: IndexedExample, filled: FilledExample) -> bool:
        """Return whether the example changes anything.

        Its command counts as well as its description: `npm prune --json` is described as "Output the changes as JSON".
        """
        glossary = self._glossary
        if filled.has_output or " > " in example.command or self.destroying_terms(example):
            return True
        for subcommand in glossary.actions.intersection(_program_and_subcommands(example)[1:]):
            meanings = glossary.meanings[subcommand]
            if meanings and meanings[0] not in glossary.looking:
                return True
        return glossary.looking.isdisjoint(_opening_verbs(example))

    def destroying_terms(self, example: IndexedExample) -> set[str]:
        subcommands = _program_and_subcommands(example)[1:]
        return self._glossary.destroying.intersection([*example.description_terms, *subcommands])

    def allows(self, comparison: Comparison) -> bool:
        """Return whether an example that changes something may be shown."""
        example, filled = comparison.example, comparison.filled
        if not (self.verb and example.description_terms) or filled.misfits or self._is_for_something_else(comparison):
            return False
        destroying = self.destroying_terms(example)
        if destroying and destroying.isdisjoint(self.verb.terms):
            return False
        if destroying and not all(word.is_in_glossary for word in comparison.unmatched):
            return False  # an unknown word may be the very object, as in "delete old lambdas"
        return self.is_spelled_out(example, filled) or (
            self._program_fits(comparison)
            and self._makes_wanted_format(comparison)
            and self._has_the_verb(self.verb, comparison)
            and self._has_the_same_object(comparison, destroys=bool(destroying))
        )

    def is_spelled_out(self, example: IndexedExample, filled: FilledExample) -> bool:
        """Return whether the command's own words are the request's verb, program and objects: `git submodule add`."""
        typed = set(_program_and_subcommands(example))
        if not self.verb or typed.isdisjoint(self.verb.terms[:2]):
            return False
        common = self._glossary.common_programs
        rest = [word for word in self._query.words if word.start not in filled.used and word is not self.verb]
        nouns = [word for word in rest if word.thing or word.text in common or word.text == example.program]
        has_every_noun = bool(nouns) and all(not typed.isdisjoint(word.terms) for word in nouns)
        unasked = typed - self._query.all_terms() - set(terms.from_english(example.program))
        return has_every_noun and all(self._glossary.things.get(term) in self._things for term in unasked)

    def _is_for_something_else(self, comparison: Comparison) -> bool:
        """Return whether the example has no place for the request's files, or its page is for another object."""
        paths = [value for value in self._query.values if value.kind in ("file", "folder")]
        if paths and not any(value.start in comparison.filled.used for value in paths):
            return True
        page_things = {self._glossary.things.get(term, "") for term in comparison.example.title_terms[1:]}
        implied = {self._glossary.implied.get(word.stem) for word in self._query.words}
        return bool(page_things - _GENERIC_THINGS - self._things - implied)

    def _program_fits(self, comparison: Comparison) -> bool:
        """Accept an unusual program only if it works on the kind of object that is named, or says little else."""
        program = comparison.example.program
        objects = {self._glossary.things.get(term) for term in _direct_object(comparison.example)}
        if program in self._usual or objects & (self._things - _GENERIC_THINGS):
            return True
        if len(self._query.words) <= 1 or any(word.is_in_glossary for word in comparison.unmatched):
            return False
        is_familiar = program in self._installed or program in self._glossary.common_programs
        return comparison.focus >= (_LEAST_FOCUS_IF_FAMILIAR if is_familiar else _LEAST_FOCUS)

    def _makes_wanted_format(self, comparison: Comparison) -> bool:
        wanted = self._query.wanted_format
        if not wanted:
            return True
        if any(word.text.lower() == wanted and word.start in comparison.filled.used for word in self._query.words):
            return True  # it became the output's extension
        description = comparison.example.description_terms
        if description[0] == "creat":
            return terms.stem(wanted) in description
        return terms.stem(wanted) in dropwhile(lambda term: term not in ("to", "into", "as"), description)

    def _has_the_verb(self, verb: QueryWord, comparison: Comparison) -> bool:
        if self._query.wanted_format:
            return True
        opening = _opening_verbs(comparison.example)
        if not verb.is_action:  # the word only opens the request, so it must be the very verb, or the command's name
            return verb.stem in (*opening, *comparison.example.title_terms[-1:])
        opens_with_it = not set(verb.terms).isdisjoint(opening)
        unmatched = comparison.unmatched
        if verb.idea in _VAGUE_ACTIONS:  # then the other words say what is to be done
            has_the_other_words = not any(word.is_in_glossary and not word.is_action for word in unmatched)
            return has_the_other_words and (opens_with_it or set(unmatched) <= {verb})
        return opens_with_it or (comparison.mentions_the_verb and not unmatched)

    def _has_the_same_object(self, comparison: Comparison, destroys: bool) -> bool:
        """Return whether the example has every kind of object that the request names, and works on no other."""
        example, unmatched = comparison.example, comparison.unmatched
        if any(word.thing not in _GENERIC_THINGS or word.text in self._glossary.common_programs for word in unmatched):
            return False

        target = _direct_object(example)
        its_things = [self._glossary.things[term] for term in target if term in self._glossary.things]
        asked = self._things | _MEDIA if self._things & _MEDIA and not destroys else self._things
        if its_things and asked and (destroys or not _GENERIC_THINGS.issuperset(its_things)):
            head_noun = its_things[-1]  # "tag" in "image tag"
            most_specific = (asked - _GENERIC_THINGS) or asked
            return head_noun in most_specific or (head_noun in _GENERIC_THINGS and not destroys)

        # One side names no kind that the glossary knows, so compare the words themselves.
        words = self._query.words
        nouns = {term for word in words if not word.is_action for term in word.terms} - {"all", "every"}
        if destroys:
            nouns = {term for word in words if word.thing for term in word.terms} or nouns
            return not nouns.isdisjoint(target) or not (target or unmatched)
        mentioned = {*example.description_terms, *example.title_terms}
        return bool(mentioned & (nouns | self._format_terms)) or not unmatched


def _program_and_subcommands(example: IndexedExample) -> list[str]:
    words = pages.skeleton(example.command).removeprefix("sudo ").split()
    return terms.from_english(" ".join(takewhile(str.isalpha, words)))


def _opening_verbs(example: IndexedExample) -> list[str]:
    """Return the terms that open the description: "Stop and remove", "Recursively copy"."""
    description = example.description_terms
    first = example.first_term
    is_adverb = first == "forc" or (first.endswith("ly") and first != "apply")
    length = 2 if is_adverb else 1
    while length < len(description) and description[length] in ("and", "or"):
        length += 2
    return description[:length]


def _direct_object(example: IndexedExample) -> list[str]:
    """Return what follows the verb, up to a preposition: "the label" in "Remove the label from a pod"."""
    after_verbs = example.description_terms[len(_opening_verbs(example)) :]
    return list(takewhile(lambda term: term not in _ENDS_AN_OBJECT, after_verbs))
