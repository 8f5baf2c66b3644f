"""Which examples that change something may be shown: those with the request's verb, about the object that it names."""

from __future__ import annotations

from itertools import dropwhile, takewhile
from typing import NamedTuple

from shellhook.assistant.examples import pages, terms
from shellhook.assistant.examples.filling import Filled
from shellhook.assistant.examples.glossary import Glossary
from shellhook.assistant.examples.index import IndexedExample
from shellhook.assistant.examples.query import Query, Word

_LEAST_FOCUS, _LEAST_FOCUS_AT_HAND = 0.55, 0.3
_ANYTHING = frozenset({"", "file", "directory"})  # nearly every command works on these, whether or not it says so
_MEDIA = {"video", "audio", "image"}  # one is made from another
_VAGUE_ACTIONS = ("creat", "add", "chang")  # pages say these in too many ways
_ENDS_AN_OBJECT = frozenset(
    terms.english("from in on of for with without to into as by at that which using if when and after before while")
)


class Programs(NamedTuple):
    usual: set[str]  # for the request's subject
    common: set[str]  # for any
    installed: set[str]


class Fit(NamedTuple):
    """How one example meets the request."""

    entry: IndexedExample
    filled: Filled
    unmatched: list[Word]
    focus: float  # the share of its description that the request asked for
    says_the_verb: bool  # anywhere in its description, title or command


class ChangeRule:
    def __init__(self, glossary: Glossary, query: Query, programs: Programs, file_terms: set[str]) -> None:
        """`file_terms` are the pages' words for the sorts of file that the request names."""
        self._glossary, self._query, self._programs, self._file_terms = glossary, query, programs, file_terms
        self._words, self.verb = query.words, query.verb(glossary)
        self._wanted = {term for word in query.words for term in word.terms}
        self._things = {glossary.things[term] for term in query.subjects(glossary) & glossary.things.keys()}

    def changes(self, entry: IndexedExample, filled: Filled) -> bool:
        """Going by its words, since most of the programs are unknown to the gate. `npm prune --json` changes
        something, although its description is "Output the changes as JSON".
        """
        glossary = self._glossary
        actions = {
            glossary.meanings[term][0]
            for term in glossary.actions.intersection(_typed(entry)[1:])
            if glossary.meanings[term]
        }
        if filled.has_output or " > " in entry.command or actions - glossary.looking:
            return True
        return glossary.looking.isdisjoint(_verbs(entry.said.split())) or bool(self.destroying(entry))

    def destroying(self, entry: IndexedExample) -> set[str]:
        return self._glossary.destroying.intersection([*entry.said.split(), *_typed(entry)[1:]])

    def allows(self, fit: Fit) -> bool:
        said, destroying = fit.entry.said.split(), self.destroying(fit.entry)
        if self._is_for_something_else(fit):
            return False
        if not (self.verb and said) or fit.filled.misfits or (destroying and destroying.isdisjoint(self.verb.terms)):
            return False
        if destroying and not all(word.is_listed for word in fit.unmatched):
            return False  # such a word may be the object itself, as in "delete old lambdas"
        return self.is_spelled_out(fit.entry, fit.filled) or (
            self._is_a_fitting_program(fit)
            and self._makes_wanted_format(said, fit.filled)
            and self._has_the_verb(self.verb, fit)
            and self._is_about_the_same(fit.entry, fit.unmatched, bool(destroying))
        )

    def _is_for_something_else(self, fit: Fit) -> bool:
        """It has no place for the files that the request names, or its page is for another kind of object."""
        paths = [value for value in self._query.values if value.kind in ("file", "folder")]
        if paths and not any(value.start in fit.filled.used for value in paths):
            return True
        of_its_page = {self._glossary.things.get(term, "") for term in fit.entry.title.split()[1:]}
        implied = {self._glossary.implied.get(word.own) for word in self._words}
        return bool(of_its_page - _ANYTHING - self._things - implied)

    def _is_a_fitting_program(self, fit: Fit) -> bool:
        """An unusual one has objects of its own. It has to work on the kind that is named, or say little else."""
        program, target = fit.entry.program, _direct_object(fit.entry.said.split())
        if program in self._programs.usual or (self._things - _ANYTHING) & set(map(self._glossary.things.get, target)):
            return True
        is_at_hand = program in self._programs.installed or program in self._programs.common
        is_focused = fit.focus >= (_LEAST_FOCUS_AT_HAND if is_at_hand else _LEAST_FOCUS)
        return is_focused and len(self._words) > 1 and not any(word.is_listed for word in fit.unmatched)

    def _makes_wanted_format(self, said: list[str], filled: Filled) -> bool:
        wanted = self._query.wanted_format
        is_its_output = any(word.text.lower() == wanted and word.start in filled.used for word in self._words)
        made = said if said[0] == "creat" else dropwhile(lambda term: term not in ("to", "into", "as"), said)
        return not wanted or is_its_output or terms.stem(wanted) in made

    def _has_the_verb(self, verb: Word, fit: Fit) -> bool:
        said, unmatched = fit.entry.said.split(), fit.unmatched
        if self._query.wanted_format:
            return True
        if not verb.is_action:  # it only opens the request, so it has to be the very verb, or the command's name
            return verb.own in (*_verbs(said), *fit.entry.title.split()[-1:])
        if verb.idea in _VAGUE_ACTIONS:  # then the other words say what is to be done
            is_all_there = not any(word.is_listed and not word.is_action for word in unmatched)
            return is_all_there and (not set(verb.terms).isdisjoint(_verbs(said)) or set(unmatched) <= {verb})
        return not set(verb.terms).isdisjoint(_verbs(said)) or (fit.says_the_verb and not unmatched)

    def is_spelled_out(self, entry: IndexedExample, filled: Filled) -> bool:
        """Whether the command's own words are the request's verb, program and objects: `git submodule add`."""
        typed = set(_typed(entry))
        if not self.verb or typed.isdisjoint(self.verb.terms[:2]):
            return False
        words = [word for word in self._words if word.start not in filled.used and word is not self.verb]
        named = [
            word for word in words if word.thing or word.text in self._programs.common or word.text == entry.program
        ]
        extra = typed - self._wanted - set(terms.english(entry.program))
        has_no_other = all(self._glossary.things.get(term) in self._things for term in extra)
        return bool(named) and has_no_other and all(not typed.isdisjoint(word.terms) for word in named)

    def _is_about_the_same(self, entry: IndexedExample, unmatched: list[Word], destroys: bool) -> bool:
        """It has every kind of object that the request names, and works on no other."""
        if any(word.thing not in _ANYTHING or word.text in self._programs.common for word in unmatched):
            return False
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
        return not (nouns | self._file_terms).isdisjoint([*said, *entry.title.split()]) or not unmatched


def _typed(entry: IndexedExample) -> list[str]:
    """The program and its subcommands."""
    words = pages.skeleton(entry.command).removeprefix("sudo ").split()
    return terms.english(" ".join(takewhile(str.isalpha, words)))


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
