"""Allows for the order of a line's commands.

The disk is read before the line runs, so it proves nothing about a place that an earlier command may change.
"""

import os
from collections.abc import Sequence

from shellhook.core.deadline import Deadline
from shellhook.core.model import FILE_CHANGES, Effect, Line
from shellhook.core.paths import is_within, with_parents
from shellhook.core.vocabulary import Kind
from shellhook.effects.queries import roles
from shellhook.reach.contents import Contents
from shellhook.reach.links import real_holder
from shellhook.reach.path_text import holder

_AWAY_FROM_FILES: frozenset[Kind] = frozenset({"read", "reveal", "send", "destroy", "control"})


def preceded_effects(line: Line, taken: Sequence[Contents], deadline: Deadline) -> set[Effect]:
    """Return the effects whose place an earlier command of the line may change."""
    contents_of = {contents.effect: contents for contents in taken}
    earlier: list[tuple[Effect, Contents | None]] = []  # each change so far, with its contents if they can be trusted
    preceded: set[Effect] = set()
    for effect in line.effects:
        contents = contents_of.get(effect)
        if contents and (not deadline.left() or any(_disturbs(other, its, contents) for other, its in earlier)):
            preceded.add(effect)
        if effect.kind not in _AWAY_FROM_FILES and not effect.host and not effect.empty:
            earlier.append((effect, None if effect in preceded else contents))
    return preceded


def effects_meeting_unlisted_files(line: Line, taken: Sequence[Contents]) -> set[Effect]:
    """Return the effects that may meet files which are older than the line, but are not among their contents.

    For any other effect, whatever is new at its place by then was made by the line itself.
    """
    contents_of = {contents.effect: contents for contents in taken}
    effects: set[Effect] = set()
    links: set[str] = set()
    has_lost_track = False
    for effect in line.effects:
        if effect.takes and (has_lost_track or _may_run_elsewhere(effect, line) or _is_behind_link(effect, links)):
            effects.add(effect)
        if effect.host or effect.empty:
            continue
        if effect.makes_links:
            links.add(effect.target)
            links.update(f"{effect.target}/{os.path.basename(source.target)}" for source in effect.sources)
        if _may_put_files_anywhere(effect, contents_of.get(effect)):
            has_lost_track = True
    return effects


def _may_put_files_anywhere(effect: Effect, contents: Contents | None) -> bool:
    if effect.makes_links and (effect.glob or effect.bulk or not effect.resolved):
        return True
    if effect.kind == "unreadable" or (effect.call is not None and roles.brings_files(effect.call)):
        return True
    if effect.kind != "move":
        return False
    knows_landings = contents is not None and not contents.doubts and (contents.moves or contents.is_empty)
    return not knows_landings


def _is_behind_link(effect: Effect, links: set[str]) -> bool:
    return not links.isdisjoint(with_parents(holder(effect))) if effect.path else bool(links)


def _may_run_elsewhere(effect: Effect, line: Line) -> bool:
    """Return whether the command may run after a failed `cd`, as in `cd missing; rm -r *`."""
    call = effect.call
    if call is None or not call.cwd or os.path.isdir(call.cwd):
        return False
    if any(each.kind == "create" and is_within(each.target, call.cwd) for each in line.effects):
        return False
    calls_elsewhere = (each for each in line.calls if each.cwd != call.cwd and each.span < call.span)
    end_of_cd = max((each.span[1] for each in calls_elsewhere), default=-1)
    between = line.request.command[end_of_cd : call.span[0]].replace("&&\n", "").replace("\\\n", "")
    if between.lstrip().startswith(("|| exit", "|| return")):
        return False
    return end_of_cd < 0 or call.nested or any(mark in between for mark in (";", "\n", "||"))


def _disturbs(earlier: Effect, its_contents: Contents | None, contents: Contents) -> bool:
    """Return whether an earlier effect may change what `contents` lists, or what would become of it."""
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
    ours = [contents.git.repository.top] if contents.git else _written_and_real(effect)
    return any(is_within(one, other) or is_within(other, one) for one in ours for other in _written_and_real(earlier))


def _written_and_real(effect: Effect) -> list[str]:
    return [holder(effect), real_holder(effect)]
