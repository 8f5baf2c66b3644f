"""Looks at entered text apart from the gate: which part of it runs now, and whether it is a command at all."""

import re
from collections.abc import Callable

from shellhook.core.errors import LimitError
from shellhook.syntax import parse

_MOST_CUTS = 200
_SHELL_SYNTAX = frozenset("|&;<>$`(){}=\\\n")
_GRAMMAR = frozenset({
    "the", "a", "an", "all", "my", "me", "i", "is", "are", "in", "of", "to", "on", "for", "from", "with", "under",
    "that", "this", "these", "than", "here", "by", "much", "many", "do", "does", "using", "into",
})  # fmt: skip
_CHINESE = re.compile("[\u4e00-\u9fff]")
_OPENERS = frozenset({"how", "what", "what's", "whats", "why", "where", "show", "list", "please", "delete", "count"})
# Programs whose names also start a sentence.
_EVERYDAY_VERBS = frozenset({"find", "which", "who", "what", "where", "make", "kill", "sort", "open", "free", "watch"})


def is_prose(line: str, can_run: Callable[[str], bool]) -> bool:
    """Return whether the line is a request in words that was entered as if it were a command."""
    words = line.split()
    if not words or not _SHELL_SYNTAX.isdisjoint(line) or "/" in words[0] or words[0][0] in "#!%^\"'":
        return False
    if _CHINESE.search(words[0]):
        return not can_run(words[0])
    if len(words) < 3 or any(word.startswith("-") for word in words):
        return False
    first, *rest = (word.lower() for word in words)
    grammar = sum(word in _GRAMMAR for word in rest)
    if first in _EVERYDAY_VERBS and grammar > 1:
        return True
    reads_like_a_sentence = grammar > 0 or first in _OPENERS or bool(_CHINESE.search(line))
    return reads_like_a_sentence and not can_run(words[0])


def runnable_part(text: str, shell: str, comments: bool) -> str:
    """Return what the shell would run now. Of unfinished text, that is the whole lines before the open command."""
    part = text + "\n"
    for _ in range(_MOST_CUTS):
        try:
            script = parse(part, shell, comments)
        except LimitError:
            break
        if not script.incomplete:
            return part[: len(text)]
        opened_at = min(script.problem_at if script.problem else len(part), len(part) - 1)
        part = part[: part.rfind("\n", 0, opened_at) + 1]
    return text
