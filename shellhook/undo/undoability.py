"""Says, before a line runs, whether all of it could be undone.

"Can be undone" is a promise, so it takes three things: the line destroys nothing but files on this machine; each of
those files can be copied, within the caps and the deadline; and whatever else the line runs stays where a checkpoint
sees it.
"""

import os
from collections.abc import Collection, Mapping

from shellhook import undo
from shellhook.core.deadline import Deadline
from shellhook.core.model import Effect, Line, Settings
from shellhook.core.paths import is_within, with_parents
from shellhook.core.verdict import Promise
from shellhook.effects import surroundings
from shellhook.evidence.survey import Survey
from shellhook.reach import path_text
from shellhook.reach.line import Reach
from shellhook.system import spellings
from shellhook.system.files import is_in_the_cloud
from shellhook.undo import store, workspace
from shellhook.undo.journal_records import PathAction
from shellhook.undo.node import Node
from shellhook.undo.record import copying_files, snapshots
from shellhook.undo.record.line_footprint import OPAQUE, Footprint, is_beyond_files, only_describes_a_file_change
from shellhook.undo.workspace import Exclusions

# What one second of copying manages on a slow disk. A promise must not count on more.
_BYTES_A_SECOND = 100_000_000
_FILES_A_SECOND = 5000

_LOOKING_SECONDS = 0.05
_MOST_FILES_EXAMINED = 3000
_DELETED = int(PathAction.REMOVES | PathAction.WATCHED_BELOW)
_WALKED = int(PathAction.WRITES_BELOW | PathAction.WATCHED_BELOW)


def promise(line: Line, risky: Collection[Effect], reach: Reach | None, survey: Survey | None) -> Promise | None:
    """Return what to say about undoing the line, or None if the line loses nothing.

    `risky` are the effects that the person is warned of. `survey` must be a full one if the line takes any file.
    """
    if any(effect.empty for effect in risky):
        return Promise("no")
    risky = [effect for effect in risky if not only_describes_a_file_change(effect, line)]
    if any(effect.kind == "destroy" for effect in risky):
        return Promise("no")
    if not line.taking:
        return None
    if not survey or any(effect.shreds or is_beyond_files(effect, line) for effect in line.taking):
        return Promise("no")
    is_usable = line.settings["undo.enabled"] and store.is_usable()
    if is_usable and _is_too_much_to_examine(survey):
        return _promise_by_size_alone(survey)
    may_promise = is_usable and all(effect.takes for effect in risky)
    return _promise_for_files(line, reach, survey, may_promise)


def _is_too_much_to_examine(survey: Survey) -> bool:
    is_cut_short = not survey.deadline.left() and not _is_counted(survey)
    return is_cut_short or sum(len(loss.files) for loss in survey.losses) > _MOST_FILES_EXAMINED


def _is_counted(survey: Survey) -> bool:
    """Return whether the survey lists exactly the files that the line takes."""
    taking = survey.line.taking
    if len(survey.losses) != len(taking) or not all(map(_is_located, taking)):
        return False
    return not any(loss.doubts & {"incomplete", "superset"} for loss in survey.losses if not loss.moves)


def _is_located(effect: Effect) -> bool:
    return effect.resolved or path_text.is_locatable(effect)


def _promise_by_size_alone(survey: Survey) -> Promise:
    """Answer for so many files that counting them has used the time which a closer look would need."""
    losses = [loss for loss in survey.losses if loss.destroys and loss.effect in survey.decided]
    size = sum(item.size for loss in losses for item in loss.gone_for_good())
    is_counted = _is_counted(survey)
    return _refusal_for_size(size, is_counted, survey.line.settings) or Promise("slow" if is_counted else "uncounted")


def _promise_for_files(line: Line, reach: Reach | None, survey: Survey, may_promise: bool) -> Promise | None:
    exclusions = Exclusions(line.settings)
    footprint = Footprint(line, reach, exclusions)
    with_caches = _taken_nodes(survey, footprint, exclusions)
    taken = {path: node for path, node in with_caches.items() if node.gap != "rebuildable"}
    is_counted = _is_counted(survey) and all(node.gap != "too many" for node in taken.values())
    has_other_losses = any(loss.moves or loss.git or "preceded" in loss.doubts for loss in survey.losses)
    if is_counted and not (taken or has_other_losses):
        return None
    is_uncovered = footprint.uncovered or any(effect.takes for effect in footprint.unseen)
    if not may_promise or is_uncovered or _leaves_something_out(taken, footprint, exclusions, survey):
        return Promise("no")
    if refusal := _refusal_to_copy(taken, survey, is_counted):
        return refusal
    answer = _promise_for_the_rest(line, footprint, exclusions, is_counted)
    return Promise("but caches") if answer.state == "yes" and len(taken) < len(with_caches) else answer


def _taken_nodes(survey: Survey, footprint: Footprint, exclusions: Exclusions) -> dict[str, Node]:
    """Return the files and folders that the line takes, each as undo would record it.

    A node's size is what its copy would take. Its gap is "rebuildable" where undo passes over it.
    """
    losses = [loss for loss in survey.losses if not loss.moves]
    # Undo enters more folders than the survey does.
    unentered = [path for loss in losses for path in (*(cache.path for cache in loss.caches), *loss.git_folders)]
    nodes = snapshots.look(dict.fromkeys(unentered, _DELETED), exclusions, Deadline(_LOOKING_SECONDS))
    for loss in losses:
        skipped = {item.path for item in loss.folders if exclusions.why_not_entered(item.path) == "rebuildable"}
        for item in (*loss.files, *loss.folders):
            needs_copy = loss.fate(item) != "in git" and loss.destroys
            node = nodes[item.path] = Node(item.status.st_mode, item.size if needs_copy else 0, user=item.status.st_uid)
            is_ignored = not item.is_folder and exclusions.is_ignored(item.path)
            if is_ignored or footprint.passes_over(item.path) or not skipped.isdisjoint(with_parents(item.path)):
                # Work that git shows to be somebody's own is not "what tools make again".
                node.gap = "excluded" if loss.fate(item) == "edited" else "rebuildable"
    return nodes


def _leaves_something_out(
    taken: Mapping[str, Node], footprint: Footprint, exclusions: Exclusions, survey: Survey
) -> bool:
    """Return whether something that the line takes would get no copy, or could not be put back."""
    roots = [root for loss in survey.losses for root in loss.roots if loss.effect.kind != "discard"]
    if not all(map(footprint.keeps, roots)) or any(loss.mounts for loss in survey.losses):
        return True
    user = os.geteuid()
    if user != 0 and _may_give_files_away(survey.line):
        return True
    for path, node in taken.items():
        is_foreign = user != 0 and (node.user != user or (node.is_file and not node.mode & 0o400))  # as in `sudo rm`
        is_unentered = node.is_folder and footprint.covers(os.path.dirname(path)) and not footprint.keeps(path)
        cannot_be_read = node.gap in ("unreadable", "excluded") or is_in_the_cloud(path)
        if is_foreign or is_unentered or cannot_be_read or exclusions.is_excluded(path):
            return True
    parents = {os.path.dirname(path) for path in roots if path in taken}
    return not all(os.access(folder, os.W_OK) for folder in parents)


def _may_give_files_away(line: Line) -> bool:
    """Return whether the line sets owners or modes as root, which only root could take back."""
    calls = (effect.call for effect in line.taking if effect.kind == "permissions" and effect.call)
    return any(map(surroundings.elevations, calls))


def _refusal_to_copy(taken: Mapping[str, Node], survey: Survey, is_counted: bool) -> Promise | None:
    """Return why the copies could not be made or would not last, or None if nothing stands in their way."""
    settings = survey.line.settings
    store_path = spellings.real_path(undo.store_path())
    deleted = (root for loss in survey.losses if loss.effect.kind == "delete" for root in loss.roots)
    if any(is_within(store_path, root) for root in deleted):
        return Promise("store goes too")
    sizes = [node.size for node in taken.values() if node.size]
    if refusal := _refusal_for_size(sum(sizes), is_counted, settings):
        return refusal
    seconds = sum(sizes) / _BYTES_A_SECOND + len(sizes) / _FILES_A_SECOND
    return Promise("slow") if seconds >= settings["undo.deadline_seconds"] else None


def _refusal_for_size(size: int, is_counted: bool, settings: Settings) -> Promise | None:
    if size > copying_files.checkpoint_cap(settings):
        return Promise("too large", size, at_least=not is_counted)
    if not size:
        return None
    if size > (left := copying_files.room_for_promises(settings)):
        return Promise("store full", max(0, left))
    if size > copying_files.spare_space(settings):
        return Promise("no space", store.free_space())
    return None


def _promise_for_the_rest(line: Line, footprint: Footprint, exclusions: Exclusions, is_counted: bool) -> Promise:
    """Answer for files that could not be counted and for the line's other programs. Those need a whole checkpoint."""
    discarding = {effect.call for effect in line.taking if effect.kind == "discard"}
    opaque = [each for each in line.effects if each.kind in OPAQUE and not (each.host or each.spares_files)]
    others = [each for each in opaque if not (each.kind == "change" and each.call in discarding)]
    if is_counted and not others:
        return Promise("yes")
    watches_outside = any(action & PathAction.WATCHED for action in footprint.actions.values())
    is_inside = footprint.projects and all(map(footprint.runs_inside, others)) and (is_counted or not watches_outside)
    if not (is_inside and all(_is_covered_whole(root, exclusions, line.settings) for root in footprint.projects)):
        return Promise("unseen" if is_counted else "uncounted")
    is_routine = all(effect.kind == "change" for effect in others) and all(map(_is_located, line.taking))
    return Promise("yes" if is_routine else "within the workspace")


def _is_covered_whole(root: str, exclusions: Exclusions, settings: Settings) -> bool:
    """Return whether a checkpoint of the project would leave out nothing but what tools make again."""
    tops = dict.fromkeys(workspace.folders_to_walk(root), _WALKED)
    size = 0
    for path, node in snapshots.look(tops, exclusions, Deadline(_LOOKING_SECONDS)).items():
        if (node.is_folder and node.gap not in (None, "rebuildable")) or exclusions.is_excluded(path):
            return False
        if "/.git/objects/" not in path:  # those are copied last, so they take no other file's room
            size += node.size
    fits = _refusal_for_size(int(size / copying_files.BULK_SHARE), is_counted=True, settings=settings) is None
    return fits and size / _BYTES_A_SECOND < settings["undo.deadline_seconds"]
