"""Answer everyday requests with no model: from the table in `config/intents/`, or as a question about a web log.

A request passes through these modules:

    tokens       cuts it into words and values, with the help of `vocabulary` and `quantities`
    slots/       offers each way in which its tokens could fill a slot such as `<file>`
    readings     keeps the intents that account for every word; if none does, `missing` asks for a value
    table        writes the intent's command, in which `values` quotes each value

Importing this package must stay cheap, so its regular expressions are compiled on first use.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shellhook.assistant.intents import missing, readings, table
from shellhook.assistant.intents.readings import Reading
from shellhook.assistant.intents.sentence import Sentence
from shellhook.assistant.intents.vocabulary import language_of
from shellhook.assistant.intents.web_logs.questions import LogQuestion
from shellhook.assistant.intents.web_logs.reading import read_log_question
from shellhook.core import i18n
from shellhook.core.i18n import tr

LONGEST_REQUEST = 400
_MOST_CANDIDATES = 3


class Match(NamedTuple):
    """A command that answers the request, described in the request's language."""

    id: str
    intent: str
    command: str
    reason: str
    topic: LogQuestion | None = None  # the question that a follow-up may build on


class Matches(NamedTuple):
    """The table's response to a request. At most one field is set."""

    best: Match | None = None  # the sure answer
    candidates: Sequence[Match] = ()  # set when several intents account for every word
    question: str = ""  # set when a value is missing and the person did not give it


def clean_request(request: str) -> str:
    """Return the request on one line, or "" if it is too long or holds control characters."""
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
    """Find the command that a request asks for.

    `flavour` is "gnu" or "bsd". `resolve` turns a phrase such as "that file" into a path. `ask` gets a missing value
    from the person. `earlier` returns the log question that the conversation is about.
    """
    request = clean_request(request)
    if not request:
        return Matches()
    intents, vocabulary = table.load()
    sentence = Sentence.read(request, vocabulary, cwd)
    found = readings.best(sentence, intents)

    table_is_sure = len(_distinct_matches(found, sentence, flavour)) == 1 and not found[0].reference
    if log_question := read_log_question(sentence, flavour, earlier, table_is_sure):
        return _answer_log_question(log_question, sentence, ask)

    while reference := next((reading.reference for reading in found if reading.reference), None):
        path = resolve(reference.phrase) if resolve else None
        if not path:
            return Matches()
        # The path may change the intent: what "extract it" means depends on the kind of archive.
        sentence = sentence.with_path(reference.span, path)
        found = readings.best(sentence, intents)

    matches = _distinct_matches(found, sentence, flavour)
    if len(matches) == 1:
        return Matches(matches[0])
    if matches:
        return Matches(candidates=matches[:_MOST_CANDIDATES])
    if incomplete := missing.incomplete_reading(sentence, intents):
        return _ask_for_missing_values(incomplete, sentence, flavour, ask)
    return Matches()


def _to_match(reading: Reading, sentence: Sentence, flavour: str) -> Match:
    intent = reading.intent
    language = language_of(sentence.request)
    command = table.write_command(intent, reading.values, reading.concepts, flavour, sentence.cwd)
    return Match(intent["id"], intent["summary"][language], command, intent["reason"][language])


def _distinct_matches(found: list[Reading], sentence: Sentence, flavour: str) -> list[Match]:
    """Return one match for each different command."""
    by_command: dict[str, Match] = {}
    for reading in reversed(found):  # of two with the same command, the earlier intent describes it
        each = _to_match(reading, sentence, flavour)
        by_command[each.command] = each
    return list(reversed(by_command.values()))


def _answer_log_question(topic: LogQuestion, sentence: Sentence, ask: Callable[[str], str]) -> Matches:
    cwd = sentence.cwd
    language = language_of(sentence.request)
    if not topic.files:
        with i18n.using_language(language):
            question = tr("Which access log? Give its path:")
        topic = topic.with_file(missing.unquote(ask(question)), cwd)
        if not topic.files:
            return Matches(question=question)
    with i18n.using_language(language):
        reason = tr("awk reads each request's IP (field 1), time (4), URL (7) and status (9).")
        return Matches(Match("logs.web", topic.describe(cwd), topic.command(cwd), reason, topic))


def _ask_for_missing_values(reading: Reading, sentence: Sentence, flavour: str, ask: Callable[[str], str]) -> Matches:
    for slot in missing.missing_slots(reading):
        with i18n.using_language(language_of(sentence.request)):
            question = missing.question_for(reading, slot)
        value = missing.parse_answer(slot, ask(question))
        if value is None:
            return Matches(question=question)
        reading = reading._replace(values={**reading.values, slot: value})
    return Matches(_to_match(reading, sentence, flavour))
