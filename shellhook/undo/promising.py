"""Says, before a line runs, whether all of it could be undone."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping

from shellhook import undo
from shellhook.core.deadline import Deadline
from shellhook.core.model import ELEVATING, Effect, Line, Settings
from shellhook.core.paths import is_within
from shellhook.core.verdict import Promise
from shellhook.evidence.survey import Survey
from shellhook.reach import spelling
from shellhook.reach.line import Reach
from shellhook.system import spellings
from shellhook.system.files import is_in_the_cloud
from shellhook.undo import store
from shellhook.undo.facts import Naming
from shellhook.undo.node import Node
from shellhook.undo.record import keeping, snapshots
from shellhook.undo.record.foresight import OPAQUE, Foresight, is_beyond_files, is_told_by_files
from shellhook.undo.workspace import Exclusions, Workspace

# What one second of keeping manages on a slow disk. A promise must not count on more.
_COPIED_A_SECOND = 100_000_000
_FILES_A_SECOND = 5000
_LOOKING_SECONDS = 0.05
_MOST_WEIGHED = 3000
_DELETED, _WALKED = int(Naming.REMOVES | Naming.WATCHED_BELOW), int(Naming.WRITES_BELOW | Naming.WATCHED_BELOW)


def promise(line: Line, risky: Collection[Effect], reach: Reach | None, survey: Survey | None) -> Promise | None:
    """None if nothing is lost. `survey` is the one in full, if the line takes any file."""
    if any(effect.empty for effect in risky):
        return Promise("no")
    risky = [effect for effect in risky if not is_told_by_files(effect, line)]
    if any(effect.kind == "destroy" for effect in risky):
        return Promise("no")
    if not line.taking:
        return None
    if not survey or any(effect.shreds or is_beyond_files(effect, line) for effect in line.taking):
        return Promise("no")
    is_cut_short = not survey.deadline.left() and not _is_counted(survey)
    is_usable = line.settings["undo.enabled"] and store.is_usable()
    if is_usable and (is_cut_short or sum(len(loss.files) for loss in survey.losses) > _MOST_WEIGHED):
        return _of_very_many(survey)
    rules = Exclusions(line.settings)
    foresight, nodes = Foresight(line, reach, rules), _taken(survey, rules)
    taken = {path: node for path, node in nodes.items() if node.gap != "rebuildable"}
    is_counted = _is_counted(survey) and all(node.gap != "too many" for node in taken.values())
    if is_counted and not (taken or any(loss.moves or loss.git or "preceded" in loss.doubts for loss in survey.losses)):
        return None
    if not (is_usable and all(effect.takes for effect in risky)):
        return Promise("no")
    if (
        any(effect.takes for effect in foresight.unseen)
        or foresight.uncovered
        or _has_gap(taken, foresight, rules, survey)
    ):
        return Promise("no")
    found = _refusal(taken, survey, is_counted) or _for_the_rest(line, foresight, rules, is_counted)
    return Promise("but caches") if found.state == "yes" and len(taken) < len(nodes) else found


def _of_very_many(survey: Survey) -> Promise:
    """The count has used the time that a closer look would need."""
    losses = [loss for loss in survey.losses if loss.destroys and loss.effect in survey.decided]
    size, is_counted = sum(item.size for loss in losses for item in loss.gone_for_good()), _is_counted(survey)
    return _refusal_of_size(size, is_counted, survey.line.settings) or Promise("slow" if is_counted else "uncounted")


def _is_counted(survey: Survey) -> bool:
    taking = survey.line.taking
    is_located = len(survey.losses) == len(taking) and all(map(_is_located, taking))
    return is_located and not any(loss.doubts & {"incomplete", "superset"} for loss in survey.losses if not loss.moves)


def _is_located(effect: Effect) -> bool:
    return effect.resolved or spelling.is_locatable(effect)


def _for_the_rest(line: Line, foresight: Foresight, rules: Exclusions, is_counted: bool) -> Promise:
    """What could not be counted, and what other programs in the line do, only a whole checkpoint covers."""
    counted = {effect.call for effect in line.taking if effect.kind == "discard"}
    others = [each for each in line.effects if each.kind in OPAQUE and not (each.host or each.spares_files)]
    others = [each for each in others if not (each.kind == "change" and each.call in counted)]
    if is_counted and not others:
        return Promise("yes")
    is_inside = (
        foresight.projects
        and all(map(foresight.is_seen, others))
        and (is_counted or not any(each & Naming.WATCHED for each in foresight.names.values()))
    )
    if not (is_inside and all(_is_whole(each, rules, line.settings) for each in foresight.projects)):
        return Promise("unseen" if is_counted else "uncounted")
    is_routine = all(effect.kind == "change" for effect in others) and all(map(_is_located, line.taking))
    return Promise("yes" if is_routine else "within the workspace")


def _refusal_of_size(size: int, is_counted: bool, settings: Settings) -> Promise | None:
    if size > keeping.room(settings):
        return Promise("too large", size, not is_counted)
    if size and size > (left := keeping.room_for_promises(settings)):
        return Promise("store full", max(0, left))
    return Promise("no space", store.free_space()) if size and size > keeping.spare_space(settings) else None


def _taken(survey: Survey, rules: Exclusions) -> dict[str, Node]:
    """What would need a copy, and the folders. Undo enters more folders than the evidence does."""
    losses = [loss for loss in survey.losses if not loss.moves]
    unentered = [path for loss in losses for path in (*(cache.path for cache in loss.caches), *loss.git_folders)]
    nodes = snapshots.look(dict.fromkeys(unentered, _DELETED), rules, Deadline(_LOOKING_SECONDS))
    for loss in losses:
        for item in (*loss.files, *loss.folders):
            needs_copy = loss.fate(item) != "in git" and loss.destroys and not rules.is_ignored(item.path)
            nodes[item.path] = Node(item.status.st_mode, item.size if needs_copy else 0, user=item.status.st_uid)
    return nodes


def _has_gap(taken: Mapping[str, Node], foresight: Foresight, rules: Exclusions, survey: Survey) -> bool:
    roots = [root for loss in survey.losses for root in loss.roots if loss.effect.kind != "discard"]
    if not all(map(foresight.keeps, roots)) or any(loss.mounts for loss in survey.losses):
        return True
    user = os.geteuid()
    calls = (effect.call for effect in survey.line.taking if effect.kind == "permissions" and effect.call)
    if user and any(ELEVATING.intersection(call.wrappers) for call in calls):
        return True  # it may give the files away, and only root could take them back
    for path, node in taken.items():
        is_foreign = user and (node.user != user or (node.is_file and not node.mode & 0o400))  # as under `sudo rm`
        is_left_out = node.is_folder and foresight.covers(os.path.dirname(path)) and not foresight.keeps(path)
        if is_foreign or is_left_out or node.gap == "unreadable" or rules.is_excluded(path) or is_in_the_cloud(path):
            return True
    parents = {os.path.dirname(path) for path in roots if path in taken}
    return not all(os.access(folder, os.W_OK) for folder in parents)


def _refusal(taken: Mapping[str, Node], survey: Survey, is_counted: bool) -> Promise | None:
    settings, kept = survey.line.settings, spellings.real_path(undo.store_path())
    if any(is_within(kept, root) for loss in survey.losses if loss.effect.kind == "delete" for root in loss.roots):
        return Promise("store goes too")
    size, files = sum(node.size for node in taken.values()), sum(node.size > 0 for node in taken.values())
    is_slow = size / _COPIED_A_SECOND + files / _FILES_A_SECOND >= settings["undo.deadline_seconds"]
    return _refusal_of_size(size, is_counted, settings) or (Promise("slow") if is_slow else None)


def _is_whole(workspace: Workspace, rules: Exclusions, settings: Settings) -> bool:
    """Whether a checkpoint of it would leave out nothing but what tools make again."""
    size = 0
    for path, node in snapshots.look(
        dict.fromkeys(workspace.tops(), _WALKED), rules, Deadline(_LOOKING_SECONDS)
    ).items():
        size += 0 if "/.git/objects/" in path else node.size  # these are copied last
        if (node.is_folder and node.gap not in (None, "rebuildable")) or rules.is_excluded(path):
            return False
    return (
        _refusal_of_size(int(size / keeping.BULK_SHARE), True, settings) is None
        and size / _COPIED_A_SECOND < settings["undo.deadline_seconds"]
    )
