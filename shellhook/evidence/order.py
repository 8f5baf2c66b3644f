"""Which effects of a line act on a place that an earlier command of it may change. The disk proves nothing of those."""

from __future__ import annotations

import os
from collections.abc import Sequence

from shellhook.core.deadline import Deadline
from shellhook.core.kinds import Kind
from shellhook.core.model import FILE_CHANGES, Effect, Line
from shellhook.core.paths import is_within, with_parents
from shellhook.effects import roles
from shellhook.reach.contents import Contents
from shellhook.reach.links import real_holder
from shellhook.reach.spelling import holder

_AWAY_FROM_FILES: frozenset[Kind] = frozenset({"read", "reveal", "send", "destroy", "control"})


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


def fed(line: Line, found: Sequence[Contents]) -> set[Effect]:
    """The effects that may meet files from before the line which are not among their contents.

    Anything else that is new at the place by then was made by the line itself.
    """
    of_effect = {contents.effect: contents for contents in found}
    doubtful: set[Effect] = set()
    links: set[str] = set()
    is_unsure = False
    for effect in line.effects:
        if effect.takes and (is_unsure or _may_stand_elsewhere(effect, line) or _is_behind(effect, links)):
            doubtful.add(effect)
        if effect.host or effect.empty:
            continue
        if effect.makes_links:
            links.update(
                [effect.target, *(f"{effect.target}/{os.path.basename(each.target)}" for each in effect.sources)]
            )
        is_unsure |= effect.makes_links and (effect.glob or effect.bulk or not effect.resolved)
        is_unsure |= effect.kind == "unreadable" or (effect.call is not None and roles.brings_files(effect.call))
        is_unsure |= effect.kind == "move" and not _is_followed(of_effect.get(effect))
    return doubtful


def _is_followed(move: Contents | None) -> bool:
    """Whether `reach` knows where all that it takes will land."""
    return (
        move is not None and not move.doubts and bool(move.moves or not (move.files or move.folders or move.unentered))
    )


def _is_behind(effect: Effect, links: set[str]) -> bool:
    return not links.isdisjoint(with_parents(holder(effect))) if effect.path else bool(links)


def _may_stand_elsewhere(effect: Effect, line: Line) -> bool:
    """After `cd missing; …` the command runs where it stood, unless the line has made that folder."""
    call = effect.call
    if call is None or not call.cwd or os.path.isdir(call.cwd):
        return False
    if any(each.kind == "create" and is_within(each.target, call.cwd) for each in line.effects):
        return False
    entered = max((each.span[1] for each in line.calls if each.cwd != call.cwd and each.span < call.span), default=-1)
    between = line.request.command[entered : call.span[0]].replace("&&\n", "").replace("\\\n", "")
    if between.lstrip().startswith(("|| exit", "|| return")):
        return False
    return entered < 0 or call.nested or any(mark in between for mark in (";", "\n", "||"))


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
    return [holder(effect), real_holder(effect)]
