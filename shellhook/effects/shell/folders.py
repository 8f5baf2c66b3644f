"""Works out where `cd` leads, and whether it gets there.

A `cwd` here is a scope's: a path, the empty string if nothing is known, or an `UncertainFolder`.
"""

import glob
import os
from collections.abc import Sequence
from enum import Enum, auto

from shellhook import places
from shellhook.core.model import FILE_CHANGES, Effect
from shellhook.core.paths import is_within
from shellhook.effects.shell import paths
from shellhook.effects.shell.state import ANY_FOLDER, PossibleFolder, Scope, UncertainFolder
from shellhook.effects.shell.walk import Walk
from shellhook.syntax import marks

_MOST_FOLDERS = 4  # that a `cwd` keeps apart
_MOST_EFFECTS = 200  # that are searched for one that makes a folder
_MOST_MISSING_NAMES = 8
_MOST_WORDS = 40  # of one call that are searched for a folder's name
_LONGEST_PATH = 1024


class Presence(Enum):
    """Whether a folder will exist when a command runs."""

    THERE = auto()
    MISSING = auto()
    UNSURE = auto()


def possible(cwd: str, is_inherited: bool) -> Sequence[PossibleFolder]:
    """Return each folder that a `cwd` may stand for."""
    return cwd.folders if isinstance(cwd, UncertainFolder) else [PossibleFolder(cwd, is_inherited)]


def one_of(folders: Sequence[PossibleFolder]) -> str:
    """Return the `cwd` of a shell that stands in one of these folders."""
    distinct: dict[str, PossibleFolder] = {}
    for folder in sorted(folders, key=lambda folder: bool(folder.empty)):
        distinct.setdefault(folder.path, folder)
    listed = list(distinct.values())
    if len(listed) == 1 and marks.is_plain(listed[0].path) and not listed[0].empty:
        return listed[0].path
    if len(listed) > _MOST_FOLDERS:
        listed = [*listed[:_MOST_FOLDERS], ANY_FOLDER]
    return UncertainFolder.among(listed)


def here_or(scope: Scope, others: Sequence[PossibleFolder]) -> str:
    """Return the `cwd` of a shell that stands either where the scope does or in one of the other folders."""
    return one_of([*possible(scope.cwd, scope.inherited_cwd), *others])


def after_cd(walker: Walk, word: str, cwd: str, is_inherited: bool) -> str:
    """Return the `cwd` after a change to the folder that a word names."""
    found = []
    for choice in walker.choices(word):
        if choice.startswith("/"):
            found.append(PossibleFolder(paths.normalise(choice), False))
        elif marks.is_unknown(choice[:1]):
            found.append(PossibleFolder(choice, True))
        else:
            for folder in possible(cwd, is_inherited):
                path = os.path.join(folder.path, choice) if folder.path else ""
                found.append(folder._replace(path=paths.normalise(path) if path.startswith("/") else path))
    return one_of([folder if len(folder.path) < _LONGEST_PATH else ANY_FOLDER for folder in found])


def presence(walker: Walk, cwd: str) -> Presence:
    """Return whether the folder will be there. Where nothing can be told, it is taken to be."""
    answers = {_presence_of_path(walker, folder.path) for folder in possible(cwd, True) if not folder.empty}
    return answers.pop() if len(answers) == 1 else Presence.UNSURE


def _presence_of_path(walker: Walk, path: str) -> Presence:
    if not path.startswith("/") or "\0" in path:
        return Presence.THERE
    root = paths.known_start(path)
    found = presence_after_effects(walker, root)
    if root == path or found is not Presence.THERE:
        return found
    if marks.is_known(path):
        return Presence.THERE if next(glob.iglob(marks.without_globs(path)), None) else Presence.UNSURE
    # Outside scratch folders, one with an unknown name is judged as harshly as the one that the shell would stay in.
    return Presence.UNSURE if places.is_scratch(root + "/name", walker.home) else Presence.THERE


def presence_after_effects(walker: Walk, folder: str, count: int | None = None) -> Presence:
    """Return whether a folder exists once the line's effects so far, or the first `count` of them, have happened."""
    if count is None:
        count = len(walker.effects)
    exists_now = os.path.isdir(folder)
    may_be_made = count > _MOST_EFFECTS
    names = {os.path.basename(folder)} if exists_now else _missing_names(folder)
    walker.work_left -= len(folder) // 8
    for effect in reversed(walker.effects[max(0, count - _MOST_EFFECTS) : count]):
        walker.work_left -= 1
        if effect.kind in ("read", "reveal") or effect.assumed or effect.host:
            continue
        if effect.kind in ("delete", "move"):
            if effect.recursive and not effect.bulk and is_within(folder, effect.target):
                return Presence.UNSURE
        elif _makes(effect, folder, names):
            return Presence.THERE
        elif effect.kind not in FILE_CHANGES or effect.glob or not effect.resolved:
            may_be_made = True
    if exists_now:
        return Presence.THERE
    return Presence.UNSURE if may_be_made else Presence.MISSING


def is_left_over(walker: Walk, folder: str, count: int) -> bool:
    """Return whether a folder from before the line is still there after `count` effects, so that `mkdir` fails."""
    return os.path.isdir(folder) and presence_after_effects(walker, folder, count) is Presence.THERE


def _missing_names(folder: str) -> set[str]:
    """Return the last names of the path, as far up as they do not exist."""
    names: set[str] = set()
    while len(names) < _MOST_MISSING_NAMES:
        if os.path.lexists(folder) or places.MKTEMP_MARK in os.path.basename(folder):
            break
        folder, name = os.path.split(folder)
        names.add(name)
    return names


def _makes(effect: Effect, folder: str, missing_names: set[str]) -> bool:
    """Return whether the effect makes the folder. A program that is given one of the missing names is taken to."""
    if effect.kind in FILE_CHANGES:
        return is_within(effect.target, folder) or (bool(effect.sources) and is_within(folder, effect.target))
    if effect.unpacks:
        return True
    words = effect.call.argv[1:_MOST_WORDS] if effect.call else []
    given = (name for word in words for name in word.removesuffix(".git").replace("=", "/").split("/"))
    return not missing_names.isdisjoint(given)
