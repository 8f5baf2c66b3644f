"""What the person was just working on, going by the last commands."""

import os
from collections.abc import Iterator

from shellhook.assistant import memory
from shellhook.assistant.situation import Situation
from shellhook.core.model import FILE_CHANGES
from shellhook.core.verdict import Verdict

_VIEWERS = frozenset(
    {"cat", "bat", "batcat", "less", "more", "most", "head", "tail", "nl", "tac", "view", "glow", "jq", "yq"}
    | {"vi", "vim", "nvim", "nano", "emacs", "micro", "hx", "code", "subl", "open", "xdg-open"}
)
_JUST_NOW = 3  # commands


def viewed_file(situation: Situation) -> str:
    """The file that one of the last few commands showed."""
    for verdict, here in latest(situation, _JUST_NOW):
        for call in reversed(verdict.calls):
            if call.program in _VIEWERS and not call.host and call.known:
                paths = (os.path.join(call.cwd, word) for word in reversed(call.operands) if here or word[:1] == "/")
                if found := next(filter(os.path.isfile, paths), ""):
                    return os.path.normpath(found)
    return ""


def last_target(situation: Situation) -> str:
    """The last file or folder that a command worked on, and that is still there."""
    targets = (target_of(verdict, here) for verdict, here in latest(situation))
    return next(filter(None, targets), "")


def target_of(verdict: Verdict, here: bool = True) -> str:
    """What the line changed last, or else what it read last."""
    local = [effect for effect in verdict.effects if effect.path and not (effect.host or effect.glob or effect.bulk)]
    present = [
        e for e in local if (here or not e.relative) and e.target != verdict.request.cwd and os.path.exists(e.path)
    ]
    changed = [effect for effect in present if effect.kind in FILE_CHANGES]
    return (changed or present)[-1].target if present else ""


def commands(situation: Situation) -> list[str]:
    """The shell's own last commands. `shellhook ask` cannot see those, and has only what it ran in this folder."""
    return situation.state.commands or memory.commands_run_here(situation)


def latest(situation: Situation, count: int | None = None) -> Iterator[tuple[Verdict, bool]]:
    """Newest first, each with whether it ran in this folder: before a `cd`, a relative name meant another file."""
    here = True
    for command in commands(situation)[::-1][:count]:
        verdict = situation.read(command)
        here &= not any(call.program in ("cd", "pushd", "popd", "z", "j") for call in verdict.calls)
        yield verdict, here
