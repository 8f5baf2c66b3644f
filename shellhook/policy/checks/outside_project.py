"""Finds losses outside the project, which no checkpoint covers. There a script is judged as if it had been typed."""

import os

from shellhook import places
from shellhook.core.model import Effect, Line
from shellhook.core.paths import is_within, short_path
from shellhook.evidence.survey import Survey
from shellhook.places import disposable
from shellhook.policy.concern import Concern
from shellhook.reach import path_text
from shellhook.system import spellings
from shellhook.undo import workspace

_DESTROYING = ("delete", "overwrite")
_TOOL_FOLDER_DEPTHS = {".local": 3, ".config": 2}  # ~/.local/share/TOOL and ~/.config/TOOL, besides ~/.TOOL


def counts_as_typed(effect: Effect, line: Line) -> bool:
    """Return whether a script's effect lands outside the project. An installed tool may tidy its own hidden folder."""
    if not effect.origin or effect.kind not in (*_DESTROYING, "move") or not (path := _outside_path(effect, line)):
        return False
    home = spellings.real_path(line.request.home)
    script = spellings.real_path(os.path.join(line.request.cwd, effect.origin_file))
    names = script.removeprefix(home + "/").split("/")[:-1]
    depth = _TOOL_FOLDER_DEPTHS.get(names[0], 1) if names else 1
    is_installed = is_within(script, home) and len(names) >= depth and names[0].startswith(".")
    return not (is_installed and is_within(path, "/".join([home, *names[:depth]])))


def concerns(survey: Survey) -> list[Concern]:
    """Return concerns for files outside the project that have no other copy, and that a pattern or list takes."""
    line = survey.line
    found = []
    for loss in survey.losses:
        effect = loss.effect
        if _takes_unnamed_files(effect) and effect in survey.decided and _is_outside(effect, line):
            projects = _project_folders(line)
            lost = (item.path for item in loss.gone_for_good() if item.size)
            if path := next((path for path in lost if not any(is_within(path, each) for each in projects)), ""):
                is_sure = "superset" not in loss.doubts
                found.append((effect, path if is_sure else _outside_path(effect, line)))
    for effect in line.taking:
        if effect.is_listed and _takes_unnamed_files(effect) and _is_outside(effect, line):
            path = _outside_path(effect, line)
            if not disposable.user_cache(path, line.request.home):
                found.append((effect, path))
    cwd, actor = line.request.cwd, line.request.actor
    named = (Concern.from_rule("evidence.outside-project", short_path(path, cwd), effect) for effect, path in found)
    return [concern.for_actor(actor) for concern in named]


def _project_folders(line: Line) -> list[str]:
    """Return the project that the line runs in, or else its folder, and the one that an agent's host was opened in."""
    request = line.request
    home = spellings.real_path(line.request.home)
    folders = filter(None, (request.cwd, request.project))
    roots = (workspace.find(folder, line.settings, request.project).root for folder in folders)
    return [each for each in roots if not (is_within(home, each) or places.is_vital(each))]


def _outside_path(effect: Effect, line: Line) -> str:
    """Return an existing path outside the project, at or below which the effect falls, or "" if none is known."""
    if effect.host or not line.request.reads_disk or "\0" in effect.path:
        return ""
    projects = _project_folders(line)
    home = spellings.real_path(line.request.home)
    starts = [path_text.known_part(effect)] if effect.path else effect.roots
    for start in starts:
        path = spellings.real_path(start) if "\0" not in start else ""
        is_temporary = not effect.relative and places.is_scratch(path + "/name", home)
        if os.path.exists(path) and not (is_temporary or any(is_within(path, folder) for folder in projects)):
            return path
    return ""


def _takes_unnamed_files(effect: Effect) -> bool:
    return effect.kind in _DESTROYING and (effect.glob or effect.bulk) and not effect.sources


def _is_outside(effect: Effect, line: Line) -> bool:
    return counts_as_typed(effect, line) if effect.is_nested else bool(_outside_path(effect, line))
