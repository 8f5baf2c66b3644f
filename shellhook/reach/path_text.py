"""Says where an effect falls from the text of its path alone. Nothing here reads the disk."""

import os

from shellhook import places
from shellhook.core.model import Effect
from shellhook.reach import patterns

_EVERYTHING = ("*", "**", ".*", "*.*", ".[!.]*", ".??*")
# find's words that leave the choice as wide as the folder.
_WIDE_TESTS = frozenset({"-type", "f", "d", "l", "-depth", "-xdev", "-mount", "-mindepth", "1", "2", "-name", "*"})


def written_paths(effect: Effect, home: str) -> list[str]:
    """Return the effect's paths, normalised but with globs and unknown parts left in.

    For a copy these are where its sources land: `cp hosts /etc` gives /etc/hosts.
    """
    path = effect.target
    if effect.host:
        path = os.path.normpath(effect.path) if effect.path else path.removeprefix(effect.host + ":")
    has_several_sources = len({os.path.basename(source.target) for source in effect.sources}) > 1
    is_folder = effect.path.endswith(("/", "/.", "/..")) or has_several_sources
    if effect.sources and (is_folder or places.is_well_known_folder(path, home)):
        names = {"…" if source.bulk else os.path.basename(source.target) for source in effect.sources}
        return [os.path.join(path, name) for name in sorted(names)]
    return [path]


def holder(effect: Effect) -> str:
    """Return the file or folder that holds all that the effect touches."""
    return without_patterns(effect.target) if effect.glob else effect.target


def known_part(effect: Effect) -> str:
    """Return what `holder` does, but also stop at an unknown part, which the effect's target spells as typed."""
    return without_patterns(os.path.normpath(effect.path)) if effect.glob else effect.target


def without_patterns(path: str) -> str:
    """Return the start of a path, up to the first name that is a pattern or is not known."""
    while patterns.is_pattern(path):
        path = os.path.dirname(path)
    return path


def without_wildcards(pattern: str) -> str:
    """Drop the last names of a pattern if they stand for all of a folder: `notes/*` gives `notes`."""
    while pattern != "/" and os.path.basename(pattern) in _EVERYTHING:
        pattern = os.path.dirname(pattern)
    return pattern


def takes_whole_folder(effect: Effect) -> bool:
    """Return whether the effect spares nothing at or below its path."""
    if not effect.bulk:
        return effect.recursive and effect.kind != "overwrite"  # a copy merges into what is there
    is_unknown_list = effect.recursive and not effect.path and effect.kind == "delete"
    return is_unknown_list or (effect.search is not None and _WIDE_TESTS.issuperset(effect.search.tests))


def affects_all_below(effect: Effect) -> bool:
    """Return whether all that is below the effect's path may change with it."""
    return effect.recursive and not effect.bulk and effect.kind != "create"


def may_match(glob: str, path: str, effect: Effect) -> bool:
    """Return whether the effect's glob could name the path, something in it, or a folder that takes it along."""
    parts, names = glob.split("/"), path.split("/")
    if len(parts) < len(names) and not (affects_all_below(effect) or effect.bulk):
        return False
    for part, name in zip(parts, names, strict=False):
        is_hidden = name.startswith(".") and not part.startswith(".") and "dotglob" not in effect.globbing
        if is_hidden or not patterns.matches(name, part):
            return False
    return True


def find_tests(effect: Effect) -> list[str]:
    """Return the tests of the `find` that chooses the effect's files, which include the names that it looks for."""
    return effect.search.tests if effect.search else []


def seeks_only(effect: Effect, name: str) -> bool:
    """Return whether the effect's files are chosen by a `find` whose first test is for this name."""
    return find_tests(effect)[:2] == ["-name", name]


def is_locatable(effect: Effect) -> bool:
    """Return whether the effect is on this machine, and every part of its path is known.

    A `**` makes an effect unresolved, since shells differ on it, but such a path can still be looked up.
    """
    is_known = effect.resolved or (effect.call is not None and effect.call.known and "**" in effect.path)
    return bool(effect.path) and is_known and not effect.host and "\0" not in effect.path
