"""Builds the previews that are shown before a command runs: the files that it renames, and the processes it signals."""

from __future__ import annotations

import os
import re
import subprocess
from dataclasses import dataclass
from typing import Any

from shellhook.assistant import privacy
from shellhook.assistant.situation import Situation
from shellhook.core.i18n import tr
from shellhook.core.model import Call
from shellhook.core.verdict import Verdict
from shellhook.reach import renames

_SECONDS = 2
_LONGEST_ROW = 110
_SIGNAL = re.compile(r"-(?:\d+|(?:SIG)?[A-Z]{3,}\d?|e|-echo|-signal=.*)")


@dataclass
class RenamePreview:
    """The old and new name of each file, unless they cannot be `foreseen`."""

    moves: list[renames.Rename]  # with paths as they would be typed
    foreseen: bool = True

    @property
    def is_safe(self) -> bool:
        return self.foreseen and not any(move.collides for move in self.moves)

    def lines(self) -> list[str]:
        return [
            f"{move.old} → {move.new}" + (f"   ({tr('collision')})" if move.collides else "") for move in self.moves
        ]

    def warnings(self) -> list[str]:
        if not self.foreseen:
            return [tr("the new names cannot be worked out without running it")]
        return [
            tr("collision: {new} is taken, so {old} stays where it is", old=move.old, new=move.new)
            if move.gives_way
            else tr("collision: {old} would replace {new}", old=move.old, new=move.new)
            for move in self.moves
            if move.collides
        ]

    def to_json(self) -> list[dict[str, Any]]:
        return [{"old": move.old, "new": move.new, "collision": move.collides} for move in self.moves]


def renamed(situation: Situation, verdict: Verdict) -> RenamePreview | None:
    """Return the line's preview, or None where the command itself says it all: one file, to a free name."""
    moving = [effect for effect in verdict.effects if effect.kind == "move" and not effect.assumed]
    if not moving:
        return None
    is_batch = len(moving) > 1 or any(effect.glob or effect.bulk or not effect.resolved for effect in moving)
    moves = renames.foresee(verdict.line)
    if moves is None:
        return RenamePreview([], foreseen=False) if is_batch else None
    for move in moves:
        move.old = situation.spelled(move.old)
        move.new = situation.spelled(move.new)
    return RenamePreview(moves) if len(moves) > 1 or any(is_batch or move.collides for move in moves) else None


def signalled(verdict: Verdict) -> list[str] | None:
    """Return a row for each process, with its id, user and command.

    Return None if the line signals none by name, or if there is no telling which.
    """
    searches = [_search(call) for call in verdict.calls if call.program in ("pkill", "killall") and not call.nested]
    if not searches or not all(searches):
        return None
    try:
        found = {number for search in searches for words in search for number in _output(["pgrep", *words]).split()}
        found.discard(str(os.getpid()))  # our own command line holds the request
        rows = _output(["ps", "-o", "pid=,user=,args=", "-p", ",".join(found)]) if found else ""
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return [privacy.mask_and_shorten(" ".join(row.split()), _LONGEST_ROW) for row in rows.splitlines()]


def _search(call: Call) -> list[list[str]]:
    """Return the argument lists with which pgrep finds the same processes. Return none if that cannot be told."""
    if call.host or not call.known or "xargs" in call.wrappers:
        return []
    words = [word for word in call.argv[1:] if not _SIGNAL.fullmatch(word)]
    if call.program == "pkill":
        return [] if "--signal" in words else [words]
    return [] if any(word.startswith("-") for word in words) else [["-x", re.escape(name)] for name in words]


def _output(arguments: list[str]) -> str:
    done = subprocess.run(arguments, capture_output=True, stdin=subprocess.DEVNULL, timeout=_SECONDS, check=False)
    if done.returncode > 1:  # 1 is for no match
        raise subprocess.CalledProcessError(done.returncode, arguments)
    return done.stdout.decode(errors="replace")
