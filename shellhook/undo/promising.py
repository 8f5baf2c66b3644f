"""Says, before a line runs, whether all of it could be undone."""

from __future__ import annotations

import os

from shellhook import undo
from shellhook.core.deadline import Deadline
from shellhook.core.model import ELEVATING
from shellhook.core.paths import is_within
from shellhook.core.verdict import Promise
from shellhook.reach import spelling
from shellhook.undo import git_files, keeping, looking, store
from shellhook.undo.aims import OPAQUE, Aims, is_beyond_files, is_told_by_files
from shellhook.undo.node import Node
from shellhook.undo.workspace import Rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from shellhook.core.model import Effect, Line, Settings
    from shellhook.evidence.survey import Survey
    from shellhook.reach.line import Reach
    from shellhook.undo.workspace import Workspace

# What one second of keeping manages on a slow disk. A promise must not count on more.
_COPIED_A_SECOND = 100_000_000
_FILES_A_SECOND = 5000
_LOOKING_SECONDS = 0.05
_MOST_WEIGHED = 3000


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
    if line.settings["undo.enabled"] and (
        is_cut_short or sum(len(loss.files) for loss in survey.losses) > _MOST_WEIGHED
    ):
        return _of_very_many(survey)
    rules = Rules(line.settings)
    aims, nodes = Aims(line, reach, rules), _taken(survey, rules)
    taken = {path: node for path, node in nodes.items() if node.gap != "rebuildable"}
    is_counted = _is_counted(survey) and all(node.gap != "too many" for node in taken.values())
    if is_counted and not (taken or any(loss.moves or loss.git or "preceded" in loss.doubts for loss in survey.losses)):
        return None
    if not (line.settings["undo.enabled"] and store.is_usable() and all(effect.takes for effect in risky)):
        return Promise("no")
    if any(effect.takes for effect in aims.unseen) or _has_gap(taken, aims, rules, survey):
        return Promise("no")
    found = _refusal(taken, survey, is_counted) or _for_the_rest(line, aims, rules, is_counted)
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


def _for_the_rest(line: Line, aims: Aims, rules: Rules, is_counted: bool) -> Promise:
    """What could not be counted, and what other programs in the line do, only a whole checkpoint covers."""
    counted = {effect.call for effect in line.taking if effect.kind == "discard"}
    others = [each for each in line.effects if each.kind in OPAQUE and not (each.host or each.spares_files)]
    others = [each for each in others if not (each.kind == "change" and each.call in counted)]
    if is_counted and not others:
        return Promise("yes")
    is_inside = aims.walked and all(map(aims.is_seen, others)) and (is_counted or not aims.named)
    if not (is_inside and all(_is_whole(each, rules, line.settings) for each in aims.walked)):
        return Promise("unseen" if is_counted else "uncounted")
    is_routine = all(effect.kind == "change" for effect in others) and all(map(_is_located, line.taking))
    return Promise("yes" if is_routine else "within the workspace")


def _refusal_of_size(size: int, is_counted: bool, settings: Settings) -> Promise | None:
    if size > keeping.room(settings):
        return Promise("too large", size, not is_counted)
    return Promise("no space", store.free_space()) if size and size > keeping.spare_space(settings) else None


def _taken(survey: Survey, rules: Rules) -> dict[str, Node]:
    """What would need a copy, and the folders. Undo enters more folders than the evidence does."""
    losses = [loss for loss in survey.losses if not loss.moves]
    unentered = [path for loss in losses for path in (*(cache.path for cache in loss.caches), *loss.git_folders)]
    nodes = looking.look(dict.fromkeys(unentered, True), rules, Deadline(_LOOKING_SECONDS))
    for loss in losses:
        for item in (*loss.files, *loss.folders):
            node = nodes[item.path] = Node.of(item.status)
            node.size *= loss.fate(item) != "in git" and loss.destroys and not rules.is_ignored(item.path)
    return nodes


def _has_gap(taken: Mapping[str, Node], aims: Aims, rules: Rules, survey: Survey) -> bool:
    roots = [root for loss in survey.losses for root in loss.roots if loss.effect.kind != "discard"]
    if not all(map(aims.keeps, roots)) or any(loss.mounts for loss in survey.losses):
        return True
    user = os.geteuid()
    calls = (effect.call for effect in survey.line.taking if effect.kind == "permissions" and effect.call)
    if user and any(ELEVATING.intersection(call.wrappers) for call in calls):
        return True  # it may give the files away, and only root could take them back
    for path, node in taken.items():
        is_foreign = user and (node.user != user or (node.is_file and not node.mode & 0o400))  # as under `sudo rm`
        is_left_out = node.is_folder and aims.covers(os.path.dirname(path)) and not aims.keeps(path)
        if is_foreign or is_left_out or node.gap == "unreadable" or rules.is_excluded(path):
            return True
    parents = {os.path.dirname(path) for path in roots if path in taken}
    return not all(os.access(folder, os.W_OK) for folder in parents)


def _refusal(taken: Mapping[str, Node], survey: Survey, is_counted: bool) -> Promise | None:
    settings, kept = survey.line.settings, os.path.realpath(undo.store_path())
    if any(is_within(kept, root) for loss in survey.losses if loss.effect.kind == "delete" for root in loss.roots):
        return Promise("store goes too")
    size, files = sum(node.size for node in taken.values()), sum(node.size > 0 for node in taken.values())
    is_slow = size / _COPIED_A_SECOND + files / _FILES_A_SECOND >= settings["undo.deadline_seconds"]
    return _refusal_of_size(size, is_counted, settings) or (Promise("slow") if is_slow else None)


def _is_whole(workspace: Workspace, rules: Rules, settings: Settings) -> bool:
    """Whether a checkpoint of it would leave out nothing but what tools make again."""
    size = 0
    for path, node in looking.look(dict.fromkeys(workspace.tops(), True), rules, Deadline(_LOOKING_SECONDS)).items():
        size += node.size * (not git_files.is_object(path))  # these are copied last
        if (node.is_folder and node.gap not in (None, "rebuildable")) or rules.is_excluded(path):
            return False
    return (
        _refusal_of_size(size, True, settings) is None and size / _COPIED_A_SECOND < settings["undo.deadline_seconds"]
    )
