"""Answers everyday requests from the table in `config/intents/`, and questions about a web log, with no model.

An answer is sure only when one intent accounts for every word of the request. `readings.py` has the rule.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shellhook.assistant.intents import log_reading, missing, readings, table, templates, tokens
from shellhook.assistant.intents.log_questions import LogQuestion
from shellhook.assistant.intents.readings import Reading
from shellhook.assistant.intents.sentence import Sentence
from shellhook.core import i18n

LONGEST_REQUEST = 400
_MOST_CANDIDATES = 3


class Match(NamedTuple):
    id: str
    intent: str
    command: str
    reason: str
    topic: LogQuestion | None = None  # what a follow-up may build on


class Matches(NamedTuple):
    best: Match | None = None
    candidates: Sequence[Match] = ()  # where several intents account for every word
    question: str = ""  # about a value that is missing, if it got no answer


def readable(request: str) -> str:
    """On one line; or nothing, if it is too long or holds control characters."""
    request = " ".join(request.splitlines()).replace("\t", " ").strip("\ufeff ")
    is_printable = request.replace("\u3000", " ").replace("\xa0", " ").isprintable()
    return request if is_printable and len(request) <= LONGEST_REQUEST else ""


def match(
    request: str,
    *,
    cwd: str,
    flavour: str,
    resolve: Callable[[str], str | None] | None = None,
    ask: Callable[[str], str] = lambda question: "",
    earlier: Callable[[], LogQuestion | None] = lambda: None,
) -> Matches:
    """`flavour` is "gnu" or "bsd". `resolve` turns a phrase such as "that file" into a path, `ask` gets a missing
    value from the person, and `earlier` gives the log that the conversation is about.
    """
    if not (request := readable(request)):
        return Matches()
    intents, vocabulary = table.load()
    sentence = Sentence(request, tokens.read(request, vocabulary, cwd), vocabulary, cwd)
    language = 1 if i18n.language() == "zh" or tokens.is_chinese(request) else 0

    def answer(reading: Reading) -> Match:
        intent = reading.intent
        command = templates.render(intent[flavour], reading.values, reading.concepts, flavour, cwd)
        return Match(intent["id"], intent["intent"][language], command, intent["reason"][language])

    def answers(found: list[Reading]) -> list[Match]:
        """One for each command."""
        return list({each.command: each for each in map(answer, reversed(found))}.values())[::-1]

    found = readings.best(sentence, intents)
    is_answered = len(answers(found)) == 1 and not found[0].reference
    if topic := log_reading.read(sentence, flavour, earlier, is_answered):
        question = missing.WHICH_LOG[language]
        if not topic.files and not (topic := topic.about(missing.unquoted(ask(question)), cwd)).files:
            return Matches(question=question)
        words = topic.in_words(language, cwd)
        return Matches(Match("logs.web", words, topic.command(cwd), topic.reason(language), topic))
    while reference := next(filter(None, (reading.reference for reading in found)), None):
        if not (path := resolve(reference.phrase) if resolve else None):
            return Matches()
        # What the phrase stands for may change the intent: "extract it" depends on the kind of archive.
        sentence = sentence.with_path(reference.span, path)
        found = readings.best(sentence, intents)
    if found:
        offers = answers(found)
        return Matches(offers[0]) if len(offers) == 1 else Matches(candidates=offers[:_MOST_CANDIDATES])
    reading = missing.find(sentence, intents)
    while reading and (gaps := missing.gaps(reading)):
        question = gaps[0].question(language)
        if not (reading := gaps[0].filled(ask(question))):
            return Matches(question=question)
    return Matches(answer(reading) if reading else None)
