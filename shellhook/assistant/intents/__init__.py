"""Answers everyday requests from the table in `config/intents/`, with no model.

An answer is sure only when one intent accounts for every word of the request. Anything less is a candidate.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shellhook.assistant.intents import ranking, table, templates, tokens
from shellhook.assistant.intents.ranking import Reading
from shellhook.assistant.intents.sentence import Sentence
from shellhook.core import i18n

LONGEST_REQUEST = 400
_MOST_CANDIDATES = 3


class Match(NamedTuple):
    id: str
    intent: str
    command: str
    reason: str
    score: float


class Matches(NamedTuple):
    best: Match | None = None
    candidates: Sequence[Match] = ()
    unused: Sequence[str] = ()


def match(request: str, *, cwd: str, flavour: str, resolve: Callable[[str], str | None] | None = None) -> Matches:
    """`flavour` is "gnu" or "bsd". `resolve` turns a phrase such as "that file" into a path."""
    request = " ".join(request.splitlines()).replace("\t", " ").strip("\ufeff ")
    if len(request) > LONGEST_REQUEST or not request.replace("\u3000", " ").replace("\xa0", " ").isprintable():
        return Matches()
    intents, vocabulary = table.load()
    sentence = Sentence(request, tokens.read(request, vocabulary, cwd), vocabulary, cwd)
    language = 1 if i18n.language() == "zh" or tokens.is_chinese(request) else 0

    def answer(reading: Reading) -> Match:
        intent = reading.intent
        command = templates.render(intent[flavour], reading.values, reading.concepts, flavour, cwd)
        return Match(intent["id"], intent["intent"][language], command, intent["reason"][language], reading.score)

    readings = ranking.rank(sentence, intents)
    while readings and not readings[0].unused and (reference := readings[0].reference):
        path = resolve(reference.phrase) if resolve else None
        if not path:
            return Matches(unused=[reference.phrase])
        # What the phrase stands for may change the intent: "extract it" depends on the kind of archive.
        sentence = sentence.with_path(reference.span, path)
        readings = ranking.rank(sentence, intents)
    if ranking.is_sure(readings):
        return Matches(answer(readings[0]))
    offers = [answer(reading) for reading in readings if ranking.is_worth_offering(reading)]
    return Matches(None, offers[:_MOST_CANDIDATES], readings[0].unused if readings else sentence.meaningful_words())
