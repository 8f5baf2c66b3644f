"""Where an effect falls, as far as its text tells. Nothing here reads the disk."""

from __future__ import annotations

import os

from shellhook import places
from shellhook.core.model import Effect
from shellhook.reach import patterns

_EVERYTHING = ("*", "**", ".*", "*.*", ".[!.]*", ".??*")
# find's words that leave the choice as wide as the folder.
_WIDE_TESTS = frozenset({"-type", "f", "d", "l", "-depth", "-xdev", "-mount", "-mindepth", "1", "2", "-name", "*"})


def written_paths(effect: Effect, home: str) -> list[str]:
    """Normalised, with globs and unknown parts left in. `cp hosts /etc` lands on /etc/hosts."""
    path = effect.target
    if effect.host:
        path = os.path.normpath(effect.path) if effect.path else path.removeprefix(effect.host + ":")
    is_folder = (
        effect.path.endswith(("/", "/.", "/..")) or len({os.path.basename(each.target) for each in effect.sources}) > 1
    )
    if effect.sources and (is_folder or places.is_well_known_folder(path, home)):
        names = {os.path.basename(source.target) if not source.bulk else "…" for source in effect.sources}
        return [os.path.join(path, name) for name in sorted(names)]
    return [path]


def holder(effect: Effect) -> str:
    """The folder or file that holds all that the effect touches."""
    return without_patterns(effect.target) if effect.glob else effect.target


def known_part(effect: Effect) -> str:
    """The same for an effect whose path may have unknown parts, which its target spells as they were typed."""
    return without_patterns(os.path.normpath(effect.path)) if effect.glob else effect.target


def without_patterns(path: str) -> str:
    """The start of a path, up to the first name that is a pattern or is not known."""
    while patterns.is_pattern(path):
        path = os.path.dirname(path)
    return path


def without_wildcards(pattern: str) -> str:
    """`notes` for `notes/*`: the pattern, less the last names that stand for all of a folder."""
    while pattern != "/" and os.path.basename(pattern) in _EVERYTHING:
        pattern = os.path.dirname(pattern)
    return pattern


def takes_whole_folder(effect: Effect) -> bool:
    """Whether nothing at or below the path is spared."""
    if not effect.bulk:
        return effect.recursive and effect.kind != "overwrite"  # a copy merges into what is there
    is_unknown_list = effect.recursive and not effect.path and effect.kind == "delete"
    return is_unknown_list or (effect.search is not None and _WIDE_TESTS.issuperset(effect.search.tests))


def takes_in_below(effect: Effect) -> bool:
    """Whether all that is below the effect's path may change with it."""
    return effect.recursive and not effect.bulk and effect.kind != "create"


def may_match(glob: str, path: str, effect: Effect) -> bool:
    """Whether the effect's glob could name the path, something in it, or a folder that takes it along."""
    parts, names = glob.split("/"), path.split("/")
    if len(parts) < len(names) and not (takes_in_below(effect) or effect.bulk):
        return False
    hides = "dotglob" not in effect.globbing
    return all(
        patterns.matches(name, part) and not (hides and name[:1] == "." and part[:1] != ".")
        for part, name in zip(parts, names, strict=False)
    )


def words_sought(effect: Effect) -> list[str]:
    """The words of the find that chooses the files, among which are the names that it looks for."""
    return effect.search.tests if effect.search else []


def seeks_only(effect: Effect, name: str) -> bool:
    return words_sought(effect)[:2] == ["-name", name]


def is_locatable(effect: Effect) -> bool:
    """On this machine, and with every part of its path known. `**` counts as unresolved, since shells differ on it."""
    is_known = effect.resolved or (effect.call is not None and effect.call.known and "**" in effect.path)
    return bool(effect.path) and is_known and not effect.host and "\0" not in effect.path
