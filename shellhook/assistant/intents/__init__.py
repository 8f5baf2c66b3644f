"""Answers everyday requests from the table in `config/intents/`, and questions about a web log, with no model.

An answer is sure only when one intent accounts for every word of the request. Anything less is a candidate.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shellhook.assistant.intents import log_reading, missing, ranking, table, templates, tokens
from shellhook.assistant.intents.log_questions import LogQuestion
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
    topic: LogQuestion | None = None  # what a follow-up may build on


class Matches(NamedTuple):
    best: Match | None = None
    candidates: Sequence[Match] = ()
    unused: Sequence[str] = ()
    question: str = ""  # about the one value that is missing, if it got no answer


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
    is_answered = ranking.is_sure(readings) and not readings[0].reference
    if topic := log_reading.read(sentence, flavour, earlier, is_answered):
        question = missing.WHICH_LOG[language]
        if not topic.files and not (topic := topic.about(missing.unquoted(ask(question)), cwd)).files:
            return Matches(question=question)
        words = topic.in_words(language, cwd)
        return Matches(Match("logs.web", words, topic.command(cwd), topic.reason(language), 1, topic))
    while readings and not readings[0].unused and (reference := readings[0].reference):
        path = resolve(reference.phrase) if resolve else None
        if not path:
            return Matches(unused=[reference.phrase])
        # What the phrase stands for may change the intent: "extract it" depends on the kind of archive.
        sentence = sentence.with_path(reference.span, path)
        readings = ranking.rank(sentence, intents)
    if ranking.is_sure(readings):
        return Matches(answer(readings[0]))
    if (not readings or readings[0].unused) and (gap := missing.find(sentence, intents)):
        question = gap.question(language)
        completed = gap.filled(ask(question))
        return Matches(answer(completed)) if completed else Matches(question=question)
    offers = [answer(reading) for reading in readings if ranking.is_worth_offering(reading)]
    return Matches(None, offers[:_MOST_CANDIDATES], readings[0].unused if readings else sentence.meaningful_words())
