"""A failed line, and the edits that every repair makes to it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Call
from shellhook.core.verdict import Verdict
from shellhook.store.history import RunResult

Repair = tuple[str, str] | None  # the mended line, and why

_LEAST_LIKENESS = 0.66


@dataclass
class Failure:
    situation: Situation
    verdict: Verdict
    result: RunResult

    @property
    def command(self) -> str:
        return self.verdict.request.command

    def with_call(self, call: Call, written: str) -> str:
        start = self.command.find(call.text, call.span[0])
        return self.command if start < 0 else self.command[:start] + written + self.command[start + len(call.text) :]

    def respelled(self, call: Call, wrong: str, right: str) -> Repair:
        """None if the new name would need quotes, since the old one's are not known here."""
        if not right or text.quoted(right) != right or right.startswith("-"):
            return None
        written = re.sub(rf"(?<![\w.-]){re.escape(wrong)}(?![\w.-])", right, call.text, count=1)
        return self.with_call(call, written), tr("there is no {wrong}, but there is {right}", wrong=wrong, right=right)


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that `word` is a slip for. Of two as near, the one with the same letters, and then the earlier."""
    from rapidfuzz.distance import OSA  # noqa: PLC0415

    def is_slip(choice: str) -> bool:
        if (numbers := re.findall(r"\d+", word)) and numbers != re.findall(r"\d+", choice):
            return False  # v1.2.4 and step2.sh are other things than v1.2.3 and step1.sh
        edits = OSA.distance(word.lower(), choice.lower(), score_cutoff=2)
        is_swap = edits == 1 and sorted(word) == sorted(choice)
        return is_swap or (edits <= 2 and OSA.normalized_similarity(word.lower(), choice.lower()) >= _LEAST_LIKENESS)

    slips = [choice for choice in choices if choice != word and is_slip(choice)]
    return min(slips, key=lambda c: (OSA.distance(word.lower(), c.lower()), sorted(c) != sorted(word)), default="")


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
