"""Which effects of a line act on a place that an earlier command of it may change. The disk proves nothing of those."""

from __future__ import annotations

import os

from shellhook.core.model import FILE_CHANGES
from shellhook.core.paths import is_within
from shellhook.reach.spelling import holder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellhook.core.deadline import Deadline
    from shellhook.core.kinds import Kind
    from shellhook.core.model import Effect, Line
    from shellhook.reach.contents import Contents

_AWAY_FROM_FILES: frozenset[Kind] = frozenset({"read", "send", "destroy", "control"})


def preceded(line: Line, found: Sequence[Contents], deadline: Deadline) -> set[Effect]:
    of_effect = {contents.effect: contents for contents in found}
    earlier: list[Effect] = []
    disturbed: set[Effect] = set()
    for effect in line.effects:
        if contents := of_effect.get(effect):
            settled = (of_effect.get(other) if other not in disturbed else None for other in earlier)
            if not deadline.left() or any(map(_disturbs, earlier, settled, [contents] * len(earlier))):
                disturbed.add(effect)
        if effect.kind not in _AWAY_FROM_FILES and not effect.host and not effect.empty:
            earlier.append(effect)
    return disturbed


def _disturbs(earlier: Effect, its_contents: Contents | None, contents: Contents) -> bool:
    effect = contents.effect
    if earlier.call is effect.call:
        return False
    if earlier.kind == "discard" and its_contents and its_contents.git and not its_contents.doubts:
        work = its_contents.git
        changes_refs = work.branches or work.next_head != work.head
        return bool(changes_refs or any(item.path.endswith("/.gitignore") for item in its_contents.files))
    if earlier.kind not in FILE_CHANGES:
        # A file that is not there now can only come to hold what the line itself makes.
        is_new_file = effect.kind in ("overwrite", "write") and not contents.files
        return not (is_new_file or earlier.spares_files)
    if not earlier.path or not earlier.resolved:
        return True
    if earlier.kind == "delete" and not contents.git:
        return False  # it leaves less to lose
    ours = [contents.git.repository.top] if contents.git else _both_spellings(effect)
    return any(is_within(one, other) or is_within(other, one) for one in ours for other in _both_spellings(earlier))


def _both_spellings(effect: Effect) -> list[str]:
    return [holder(effect), os.path.realpath(holder(effect))]
