"""Builds the preview that is shown before files are moved."""

from dataclasses import dataclass
from typing import Any

from shellhook.assistant.situation import Situation
from shellhook.core.i18n import tr
from shellhook.core.verdict import Verdict
from shellhook.reach.renames import Rename, foresee


@dataclass
class Preview:
    """The old and new name of each file, unless they cannot be `foreseen`."""

    moves: list[Rename]  # with paths as they would be typed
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


def preview(situation: Situation, verdict: Verdict) -> Preview | None:
    """Return the line's preview, or None where the command itself says it all: one file, to a free name."""
    moving = [effect for effect in verdict.effects if effect.kind == "move" and not effect.assumed]
    is_batch = len(moving) > 1 or any(effect.glob or effect.bulk or not effect.resolved for effect in moving)
    moves = foresee(verdict.line)
    if moves is None:
        return Preview([], foreseen=False) if is_batch else None
    for move in moves:
        move.old = situation.spelled(move.old)
        move.new = situation.spelled(move.new)
    return Preview(moves) if len(moves) > 1 or any(is_batch or move.collides for move in moves) else None
