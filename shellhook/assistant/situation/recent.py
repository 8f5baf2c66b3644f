"""Works out from the last commands what the person was just working on: a file, a folder or a web log."""

import os
from collections.abc import Iterator
from dataclasses import asdict

from shellhook.assistant.intents.web_logs import questions
from shellhook.assistant.intents.web_logs.questions import LogQuestion
from shellhook.assistant.situation import Situation, memory
from shellhook.assistant.situation.conversation import Topic
from shellhook.core.model import FILE_CHANGES, Call
from shellhook.core.verdict import Verdict
from shellhook.secrets import masking
from shellhook.secrets.shapes import MASK
from shellhook.store.history import RunResult

_VIEWERS = frozenset({
    "cat", "bat", "batcat", "less", "more", "most", "head", "tail", "nl", "tac", "view", "glow", "jq", "yq",
    "vi", "vim", "nvim", "nano", "emacs", "micro", "hx", "code", "subl", "open", "xdg-open",
})  # fmt: skip
_FOLDER_CHANGERS = frozenset({"cd", "pushd", "popd", "z", "j"})
_JUST_NOW = 3  # commands
# Programs that pass whole lines on, each with the options under which it still does so, and still ends.
_PASSING_ON = {"cat": "", "head": "n", "tail": "n", "grep": "EFivwem", "egrep": "ivwem"}
# If a question's own command never ran, this many commands before it mark its place in the shell's history.
_COMMANDS_OF_A_MARK = 3


def viewed_file(situation: Situation) -> str:
    """Return the file that one of the last few commands showed, or the empty string."""
    for verdict, here in _newest_verdicts(situation, _JUST_NOW):
        for call in reversed(verdict.calls):
            if call.program in _VIEWERS and (files := list(filter(os.path.isfile, _named_paths(call, here)))):
                return os.path.normpath(files[-1])
    return ""


def last_target(situation: Situation) -> str:
    """Return the last file or folder that a command worked on and that is still there, or the empty string."""
    targets = (target_of(verdict, here) for verdict, here in _newest_verdicts(situation))
    return next(filter(None, targets), "")


def target_of(verdict: Verdict, here: bool = True) -> str:
    """Return the path that a line changed last, or else read last. `here` says that it ran in this folder."""
    local = [effect for effect in verdict.effects if effect.path and not (effect.host or effect.glob or effect.bulk)]
    placed = [effect for effect in local if here or not effect.relative]
    present = [effect for effect in placed if effect.target != verdict.request.cwd and os.path.exists(effect.path)]
    changed = [effect for effect in present if effect.kind in FILE_CHANGES]
    return (changed or present)[-1].target if present else ""


def commands(situation: Situation) -> list[str]:
    """Return the shell's last commands. `shellhook ask` cannot see those, and uses what it ran in this folder."""
    return situation.state.commands or memory.commands_run_here(situation)


def _newest_verdicts(situation: Situation, count: int | None = None) -> Iterator[tuple[Verdict, bool]]:
    """Yield the last commands, newest first, each with whether it ran in this folder.

    Before a `cd`, a relative name meant another file.
    """
    here = True
    for command in commands(situation)[::-1][:count]:
        verdict = situation.read(command)
        if any(call.program in _FOLDER_CHANGERS for call in verdict.calls):
            here = False
        yield verdict, here


def make_topic(situation: Situation, question: LogQuestion, command: str) -> Topic:
    """Return what a follow-up needs to know of a question about a log."""
    after = list(map(masking.mask, situation.state.commands[-_COMMANDS_OF_A_MARK:]))
    if masking.mask(command) != command:  # a secret that was searched for
        return {}
    return {"question": asdict(question), "command": command, "after": after, "cwd": situation.cwd}


def topic_with_result(topic: Topic, command: str, result: RunResult, is_whole: bool) -> Topic:
    """Add the values that a tally printed, for "those IPs". `is_whole` says that none of its output was cut."""
    if topic.get("command") != command or not is_whole or result.errors:
        return topic
    printed = [line.split()[-1] for line in result.output.splitlines() if line.strip()]
    is_usable = not any(MASK in value or value.endswith("…") or value[0] == "!" for value in printed)
    return topic | {"question": topic["question"] | {"printed": printed if is_usable else []}}


def log_in_question(situation: Situation, topic: Topic) -> LogQuestion | None:
    """Return the log that a follow-up is about: one that the person viewed since the last question, or else its own."""
    lines = commands(situation)
    mark = [topic["command"]] if topic.get("command") in lines else topic.get("after")
    for back, (verdict, here) in enumerate(_newest_verdicts(situation)):
        if mark and lines[: len(lines) - back][-len(mark) :] == mark:
            break
        if looked_at := _viewed_logs(verdict, here):
            return looked_at
    if not topic:
        return None
    question = LogQuestion(**topic["question"])
    if topic["cwd"] != situation.cwd:  # these are commands, whose paths were spelled for another folder
        question.feed = ""
        question.among = []
    return question


def _named_paths(call: Call, here: bool) -> list[str]:
    """Return a local call's operands as paths. Unless it ran in this folder, only absolute ones count."""
    if call.host or not call.known:
        return []
    return [os.path.join(call.cwd, word) for word in call.operands if here or word.startswith("/")]


def _viewed_logs(verdict: Verdict, here: bool) -> LogQuestion | None:
    """Return a question about the web logs that the line named. If it only filtered one log, it is the feed."""
    named = [path for call in verdict.calls for path in _named_paths(call, here)]
    logs = [os.path.normpath(path) for path in named if questions.is_web_log(path)]
    if not logs:
        return None
    command = verdict.request.command
    is_pipeline = set(command).isdisjoint(";&<>#$`\n") and "||" not in command
    is_repeatable = here and len(logs) == 1 and is_pipeline and all(map(_passes_lines_on, verdict.calls))
    return LogQuestion(list(dict.fromkeys(logs)), feed=command.strip() if is_repeatable else "")


def _passes_lines_on(call: Call) -> bool:
    if call.argv[:1] != [call.program] or call.program not in _PASSING_ON or call.wrappers:
        return False
    letters = {letter for word in call.argv[1:] if word.startswith("-") for letter in word[1:]}
    if "grep" not in call.program:  # `tail -100` is a count, but `grep -3` adds lines
        letters = {letter for letter in letters if not letter.isdigit()}
    return letters <= set(_PASSING_ON[call.program])
