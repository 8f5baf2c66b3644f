"""Which log a follow-up is about: that of the last question, or one that the person has looked at since."""

import os
from dataclasses import asdict
from typing import Any

from shellhook.assistant import recent
from shellhook.assistant.intents import log_files
from shellhook.assistant.intents.log_questions import LogQuestion
from shellhook.assistant.situation import Situation
from shellhook.core.model import Call
from shellhook.core.verdict import Verdict
from shellhook.secrets import masking
from shellhook.secrets.shapes import MASK
from shellhook.store.history import RunResult

# Programs that pass whole lines on, and the options with which they still do, and end.
_PASSING_ON = {"cat": "", "head": "n", "tail": "n", "grep": "EFivwem", "egrep": "ivwem"}
_LINES_OF_A_MARK = 3  # the commands before a question tell its place among them, if its own command never ran


def note(situation: Situation, question: LogQuestion, command: str) -> dict[str, Any]:
    after = list(map(masking.mask, situation.state.commands[-_LINES_OF_A_MARK:]))
    if masking.mask(command) != command:  # a secret that was searched for
        return {}
    return {"question": asdict(question), "command": command, "after": after, "cwd": situation.cwd}


def with_result(topic: dict[str, Any], command: str, result: RunResult, is_whole: bool) -> dict[str, Any]:
    """Adds the values that a tally printed, for "those IPs". `is_whole`: none of its output was cut."""
    if topic.get("command") != command or not is_whole or result.errors:
        return topic
    printed = [line.split()[-1] for line in result.output.splitlines() if line.strip()]
    is_usable = not any(MASK in value or value.endswith("…") or value[0] == "!" for value in printed)
    return topic | {"question": topic["question"] | {"printed": printed * is_usable}}


def earlier(situation: Situation, topic: dict[str, Any]) -> LogQuestion | None:
    commands = recent.commands(situation)
    mark = [topic["command"]] if topic.get("command") in commands else topic.get("after")
    for back, (verdict, here) in enumerate(recent.latest(situation)):
        if mark and commands[: len(commands) - back][-len(mark) :] == mark:
            break
        if looked_at := _looked_at(verdict, here):
            return looked_at
    if not topic:
        return None
    question = LogQuestion(**topic["question"])
    if topic["cwd"] != situation.cwd:  # these are commands, whose paths were spelled for another folder
        question.feed, question.among = "", []
    return question


def _looked_at(verdict: Verdict, here: bool) -> LogQuestion | None:
    calls = [call for call in verdict.calls if call.known and not call.host]
    named = (os.path.join(call.cwd, word) for call in calls for word in call.operands if here or word[:1] == "/")
    logs = [os.path.normpath(path) for path in named if log_files.is_web_log(path)]
    if not logs:
        return None
    is_pipeline = here and len(logs) == 1 and not set(verdict.request.command) & set(";&<>#$`\n")
    is_repeatable = is_pipeline and all(map(_passes_lines_on, verdict.calls)) and "||" not in verdict.request.command
    return LogQuestion(list(dict.fromkeys(logs)), feed=verdict.request.command.strip() * is_repeatable)


def _passes_lines_on(call: Call) -> bool:
    if call.argv[:1] != [call.program] or call.program not in _PASSING_ON or call.wrappers:
        return False
    letters = {letter for word in call.argv[1:] if word.startswith("-") for letter in word[1:]}
    return all(
        (letter.isdigit() and "grep" not in call.program) or letter in _PASSING_ON[call.program] for letter in letters
    )
