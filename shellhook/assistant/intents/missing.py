"""Ask for the values that a request lacks, when all its words are understood: "change permission" lacks a file."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from shellhook.assistant.intents import readings
from shellhook.assistant.intents.readings import Reading
from shellhook.assistant.intents.sentence import Fill, Sentence
from shellhook.assistant.intents.slots import MODE, SLOTS
from shellhook.assistant.intents.slots.paths import PathSlot
from shellhook.assistant.intents.table import Intent
from shellhook.assistant.intents.tokens import Kind
from shellhook.assistant.intents.values import Missing, Paths, SlotValue, Text
from shellhook.core import i18n
from shellhook.core.i18n import tr


class _Question(NamedTuple):
    answer_pattern: str
    text: Callable[[], str]


_ANY = ".+"
_NAME = r"\w[\w./:@-]*"
_NUMBER = r"\d{1,5}"
# In the order in which to ask: what is worked on comes before how.
_QUESTIONS_BY_SLOTS = {
    "file files anyfile anyfiles wholefiles plain csv json": _Question(_ANY, lambda: tr("Which file?")),
    "item items path paths packed": _Question(_ANY, lambda: tr("Which file or folder?")),
    "tree": _Question(_ANY, lambda: tr("Which folder?")),
    "into target": _Question(_ANY, lambda: tr("Where to? Give the path:")),
    "new newname": _Question(_ANY, lambda: tr("Under what name?")),
    "branch source": _Question(_NAME, lambda: tr("Which branch?")),
    "freshbranch newbranch tag": _Question(_NAME, lambda: tr("Under what name?")),
    "container pod deployment service process": _Question(_NAME, lambda: tr("Which one? Give its name:")),
    "host login": _Question(_NAME, lambda: tr("Which host?")),
    "port": _Question(_NUMBER, lambda: tr("Which port?")),
    "mode": _Question(MODE, lambda: tr("Which permissions? Such as 644, 755 or u+x:")),
    "replicas": _Question(_NUMBER, lambda: tr("How many replicas?")),
    "message": _Question(_ANY, lambda: tr("With what message?")),
}
_QUESTIONS = {slot: question for slots, question in _QUESTIONS_BY_SLOTS.items() for slot in slots.split()}

_LONGEST_DESTINATION = 5  # words
# If one of these follows "to", the rest of the request says more than where something should go.
_NOT_IN_A_DESTINATION = frozenset(
    {"not", "except", "then", "and", "or", "comma", "delete", "clipboard", "whether", "only", "remote", "server"}
)


def incomplete_reading(sentence: Sentence, intents: list[Intent]) -> Reading | None:
    """Return the one reading that would account for every word if its `Missing` values were given."""
    if not sentence.has_content():
        return None
    found = readings.best(sentence, intents, partial(_stand_ins, sentence))
    fewest = min((len(missing_slots(reading)) for reading in found), default=0)
    nearest = [reading for reading in found if len(missing_slots(reading)) == fewest and not reading.reference]
    is_one_intent = len({reading.intent["id"] for reading in nearest}) == 1
    return nearest[0] if fewest and is_one_intent else None


def missing_slots(reading: Reading) -> list[str]:
    """Return the slots that have no value yet, in the order in which to ask for them."""
    return [slot for slot in _QUESTIONS if isinstance(reading.values.get(slot), Missing)]


def question_for(reading: Reading, slot: str) -> str:
    value = reading.values[slot]
    if isinstance(value, Missing) and value.phrase:
        return tr("Where is “{phrase}”? Give its path:", phrase=value.phrase)
    summary = reading.intent["summary"][i18n.language()]
    return tr("{intent}. {question}", intent=summary, question=_QUESTIONS[slot].text())


def parse_answer(slot: str, answer: str) -> SlotValue | None:
    """Return the person's answer as the slot's value, or None if it is not that sort of value."""
    answer = unquote(answer)
    if not re.fullmatch(_QUESTIONS[slot].answer_pattern, answer):
        return None
    if isinstance(SLOTS[slot], PathSlot) or slot == "newname":
        return Paths((answer,))
    return Text(answer)


def unquote(answer: str) -> str:
    """Remove the quotes or escaped spaces that a path has when it is pasted or dragged into a terminal."""
    answer = answer.strip()
    if len(answer) > 1 and answer[0] + answer[-1] in ("''", '""', "“”"):
        answer = answer[1:-1]
    return answer.replace("\\ ", " ") if answer.isprintable() else ""


def _stand_ins(sentence: Sentence, slot: str) -> Iterator[Fill]:
    """Yield the ways to fill a slot with a `Missing` value."""
    if slot not in _QUESTIONS:
        return
    if _QUESTIONS[slot].answer_pattern == _NAME and sentence.says("all"):
        return  # no single name answers "all branches"
    end = len(sentence.tokens)
    yield Fill(Missing(""), range(end, end))
    if slot in ("into", "target") and sentence.says("to"):  # "move it to cold storage"
        span = range(max(sentence.positions("to")) + 1, end)
        words = sentence.tokens[span.start :]
        are_plain = all(word.kind is Kind.WORD and word.concept not in _NOT_IN_A_DESTINATION for word in words)
        if are_plain and 0 < len(words) <= _LONGEST_DESTINATION:
            yield Fill(Missing(sentence.text(span)), span)
