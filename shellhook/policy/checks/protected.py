"""The paths that the settings protect."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook.core.model import FILE_CHANGES, Effect, Line
from shellhook.core.paths import is_within, short_path
from shellhook.places import disposable
from shellhook.policy.concern import Concern
from shellhook.reach import links, patterns, spelling
from shellhook.reach.line import Reach
from shellhook.system.spellings import ignores_case


def concerns(line: Line, reach: Reach | None) -> Iterator[Concern]:
    guarded = [_spelled_out(pattern, line.request.home) for pattern in line.settings["protect.paths"]]
    guarded += [links.real_path(pattern, follow=True) for pattern in guarded if pattern.startswith("/")]
    for effect in line.effects:
        if effect.kind not in FILE_CHANGES or effect.host or effect.empty:
            continue
        paths = reached_paths(effect, line, reach)
        folds = reach is not None and ignores_case(spelling.holder(effect) if effect.path else line.request.cwd)
        spelled = str.casefold if folds else str
        hits = (path for path in paths if any(_reaches(effect, spelled(path), spelled(each)) for each in guarded))
        if path := next(hits, "") or (reach and _file_below(effect, reach, guarded, folds)):
            yield Concern("fs.protected", short_path(path, line.request.cwd), effect)


def reached_paths(effect: Effect, line: Line, reach: Reach | None) -> list[str]:
    """The effect's places as they are written and, where the disk may be read, as they resolve."""
    paths = spelling.written_paths(effect, line.request.home)
    if reach:
        targets = reach.targets(effect)
        paths += [*targets.starts, *targets.paths, *targets.unnamed]
    return list(dict.fromkeys(paths))


def _file_below(effect: Effect, reach: Reach, guarded: list[str], folds: bool) -> str:
    """A protected file in a folder that goes whole. Only a pattern needs the look: a plain path tells where it lies."""
    matchers = [
        patterns.matcher(each, ignore_case=folds)
        for pattern in filter(patterns.is_pattern, guarded)
        for each in (pattern, pattern + "/*")
    ]
    if not (matchers and effect.recursive and effect.takes and spelling.is_locatable(effect)):
        return ""
    files = reach.contents(effect, unentered=disposable.CACHE_FOLDERS).files
    return next((item.path for item in files if any(matches(item.path) for matches in matchers)), "")


def _spelled_out(pattern: str, home: str) -> str:
    """A relative pattern in the user's own settings holds in any folder."""
    pattern = home + pattern[1:] if pattern[:2] in ("~", "~/") else pattern
    return os.path.normpath(pattern if pattern.startswith("/") else "*/" + pattern)


def _reaches(effect: Effect, path: str, pattern: str) -> bool:
    if is_within(path, pattern) or patterns.matches(path, pattern) or patterns.matches(path, pattern + "/*"):
        return True
    if effect.glob and spelling.may_match(path, pattern, effect):
        return True
    return (spelling.takes_in_below(effect) or effect.bulk) and is_within(pattern, path)
