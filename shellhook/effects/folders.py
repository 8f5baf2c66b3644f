"""Where `cd` leads, and whether it gets there."""

from __future__ import annotations

import glob
import os
from collections.abc import Sequence
from typing import Literal

from shellhook import places
from shellhook.core.model import FILE_CHANGES, Effect
from shellhook.core.paths import is_within
from shellhook.effects import paths
from shellhook.effects.state import Folder, Somewhere
from shellhook.effects.walk import Walk
from shellhook.syntax import marks

Presence = Literal["there", "missing", "unsure"]

_MOST_FOLDERS = 4
_MOST_EFFECTS = 200  # that are searched for one that makes a folder
_MOST_NAMES = 8
_MOST_WORDS = 40
_LONGEST_PATH = 1024


def of(cwd: str, is_inherited: bool) -> Sequence[Folder]:
    """Each folder that a scope's `cwd` may stand for."""
    return cwd.folders if isinstance(cwd, Somewhere) else [Folder(cwd, is_inherited)]


def one_of(folders: Sequence[Folder]) -> str:
    """The `cwd` of a shell that stands in one of these."""
    distinct: dict[str, Folder] = {}
    for folder in sorted(folders, key=lambda folder: bool(folder.empty)):
        distinct.setdefault(folder.path, folder)
    listed = list(distinct.values())
    if len(listed) == 1 and marks.is_plain(listed[0].path) and not listed[0].empty:
        return listed[0].path
    return Somewhere.among(listed if len(listed) <= _MOST_FOLDERS else [*listed[:_MOST_FOLDERS], Folder("", True)])


def entered(walker: Walk, word: str, cwd: str, is_inherited: bool) -> str:
    """The `cwd` after a change to the folder that a word names."""
    found = []
    for choice in walker.choices(word):
        if choice[:1] == "/" or choice[:1] >= marks.FIRST_UNKNOWN:
            found.append(Folder(paths.normalised(choice) if choice[0] == "/" else choice, choice[0] != "/"))
            continue
        for folder in of(cwd, is_inherited):
            path = os.path.join(folder.path, choice) if folder.path else ""
            path = paths.normalised(path) if path[:1] == "/" else path
            found.append(Folder(path, folder.is_inherited, folder.empty, folder.is_likely))
    return one_of([folder if len(folder.path) < _LONGEST_PATH else Folder("", True) for folder in found])


def presence(walker: Walk, cwd: str) -> Presence:
    """Whether the folder will be there. Where nothing can be told, it is taken to be."""
    answers = {_presence(walker, folder.path) for folder in of(cwd, True) if not folder.empty}
    return answers.pop() if len(answers) == 1 else "unsure"


def _presence(walker: Walk, path: str) -> Presence:
    if not path.startswith("/") or "\0" in path:
        return "there"
    if marks.is_plain(path):
        return after_effects(walker, path)
    root = paths.known_start(path)
    if (found := after_effects(walker, root)) != "there":
        return found
    if marks.is_known(path):
        return "there" if next(glob.iglob(marks.without_globs(path)), None) else "unsure"
    # Any other folder with an unknown name is judged as harshly as the one that the shell would stay in.
    return "unsure" if places.is_scratch(root + "/name", walker.home) else "there"


def after_effects(walker: Walk, folder: str, count: int | None = None) -> Presence:
    """Whether a folder exists once the line's effects so far have happened, or the first `count` of them."""
    count = len(walker.effects) if count is None else count
    is_there, is_unsure = os.path.isdir(folder), count > _MOST_EFFECTS
    names = {os.path.basename(folder)} if is_there else _missing_names(folder)
    walker.work_left -= len(folder) // 8
    for effect in reversed(walker.effects[max(0, count - _MOST_EFFECTS) : count]):
        walker.work_left -= 1
        if effect.kind in ("read", "reveal") or effect.assumed or effect.host:
            continue
        if effect.kind in ("delete", "move"):
            if effect.recursive and not effect.bulk and is_within(folder, effect.target):
                return "unsure"
        elif _makes(effect, folder, names):
            return "there"
        elif effect.kind not in FILE_CHANGES or effect.glob or not effect.resolved:
            is_unsure = True
    return "there" if is_there else "unsure" if is_unsure else "missing"


def is_left_over(walker: Walk, folder: str, count: int) -> bool:
    """Whether a folder is there from before the line, so that a plain `mkdir` fails."""
    return os.path.isdir(folder) and after_effects(walker, folder, count) == "there"


def _missing_names(folder: str) -> set[str]:
    """The last names of the path, as far up as they do not exist."""
    names: set[str] = set()
    while len(names) < _MOST_NAMES and not (os.path.lexists(folder) or places.MKTEMP_MARK in os.path.basename(folder)):
        folder, name = os.path.split(folder)
        names.add(name)
    return names


def _makes(effect: Effect, folder: str, missing: set[str]) -> bool:
    """Whether it makes the folder, or is that of a program which is given the name of a missing part of it."""
    if effect.kind in FILE_CHANGES:
        return is_within(effect.target, folder) or (bool(effect.sources) and is_within(folder, effect.target))
    if effect.call is None or effect.unpacks or not missing:
        return bool(effect.unpacks)
    words = (word.removesuffix(".git").replace("=", "/").split("/") for word in effect.call.argv[1:_MOST_WORDS])
    return not all(map(missing.isdisjoint, words))
