"""A request that is understood but for a value or two becomes a question for each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from shellhook.assistant.intents import readings
from shellhook.assistant.intents.path_slots import PathSlot
from shellhook.assistant.intents.readings import Reading
from shellhook.assistant.intents.sentence import Fill, Sentence
from shellhook.assistant.intents.slots import MODE, SLOTS
from shellhook.assistant.intents.table import Intent
from shellhook.assistant.intents.values import Missing, Paths, Text

WHICH_LOG = ("Which access log? Give its path:", "哪个访问日志？请给出路径：")
_NAME = r"\w[\w./:@-]*"
# Slots -> what an answer looks like, and the question in both languages.
_QUESTIONS = {
    "file files anyfile anyfiles wholefiles plain csv json": (".+", "Which file?", "哪个文件？"),
    "item items path paths packed": (".+", "Which file or folder?", "哪个文件或目录？"),
    "tree": (".+", "Which folder?", "哪个目录？"),
    "into target": (".+", "Where to? Give the path:", "放到哪里？请给出路径："),
    "new newname": (".+", "Under what name?", "叫什么名字？"),
    "branch source": (_NAME, "Which branch?", "哪个分支？"),
    "freshbranch newbranch tag": (_NAME, "Under what name?", "叫什么名字？"),
    "container pod deployment service process": (_NAME, "Which one? Give its name:", "哪一个？请给出名字："),
    "host login": (_NAME, "Which host?", "哪台主机？"),
    "port": (r"\d{1,5}", "Which port?", "哪个端口？"),
    "mode": (MODE, "Which permissions? Such as 644, 755 or u+x:", "改成什么权限？例如 644、755 或 u+x："),
    "replicas": (r"\d{1,5}", "How many replicas?", "多少个副本？"),
    "message": (".+", "With what message?", "提交信息写什么？"),
}
_ASKABLE = {slot: question for slots, question in _QUESTIONS.items() for slot in slots.split()}
_LONGEST_DESCRIPTION = 5
# With one of these, the words after "to" say more than where to.
_GOES_ON = frozenset(
    {"not", "except", "then", "and", "or", "comma", "delete", "clipboard", "whether", "only", "remote", "server"}
)


class Gap(NamedTuple):
    reading: Reading
    slot: str
    phrase: str  # the words that stood for the value, if any: "cold storage"

    def question(self, language: int) -> str:
        if self.phrase:
            return ("Where is “{}”? Give its path:", "“{}”在哪里？请给出路径：")[language].format(self.phrase)
        return str(self.reading.intent["intent"][language]) + (". ", "。")[language] + _ASKABLE[self.slot][1 + language]

    def filled(self, answer: str) -> Reading | None:
        answer = unquoted(answer)
        if not re.fullmatch(_ASKABLE[self.slot][0], answer):
            return None
        is_path = isinstance(SLOTS[self.slot], PathSlot) or self.slot == "newname"
        value = Paths((answer,)) if is_path else Text(answer)
        return self.reading._replace(values={**self.reading.values, self.slot: value})


def find(sentence: Sentence, intents: list[Intent]) -> Reading | None:
    """The one intent that would account for every word, if it were given the values that it lacks."""
    if not sentence.meaningful_words():
        return None
    found = readings.best(sentence, intents, lambda slot: _absences(sentence, slot))
    fewest = min((len(gaps(reading)) for reading in found), default=0)
    nearest = [reading for reading in found if len(gaps(reading)) == fewest and not reading.reference]
    return nearest[0] if fewest and len({reading.intent["id"] for reading in nearest}) == 1 else None


def gaps(reading: Reading) -> list[Gap]:
    """In the order in which to ask: what is worked on comes before how."""
    found = [Gap(reading, slot, value.phrase) for slot, value in reading.values.items() if isinstance(value, Missing)]
    return sorted(found, key=lambda gap: list(_ASKABLE).index(gap.slot))


def unquoted(answer: str) -> str:
    """A path that is pasted or dragged into a terminal comes with quotes, or with its spaces escaped."""
    answer = answer.strip()
    if len(answer) > 1 and answer[0] + answer[-1] in ("''", '""', "“”"):
        answer = answer[1:-1]
    return answer.replace("\\ ", " ") if answer.isprintable() else ""


def _absences(sentence: Sentence, slot: str) -> Iterator[Fill]:
    if slot not in _ASKABLE or (_ASKABLE[slot][0] == _NAME and sentence.says("all")):  # no one name is "all branches"
        return
    end = len(sentence.tokens)
    yield Fill(Missing(""), range(end, end))
    if slot in ("into", "target") and sentence.says("to"):
        span = range(max(sentence.places("to")) + 1, end)
        words = sentence.tokens[span.start :]
        if 0 < len(words) <= _LONGEST_DESCRIPTION and all(
            w.kind == "word" and w.concept not in _GOES_ON for w in words
        ):
            yield Fill(Missing(sentence.text(span)), span)
