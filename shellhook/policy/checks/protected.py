"""Finds changes to the paths in the `protect.paths` setting."""

import os
from collections.abc import Iterator

from shellhook.core.model import FILE_CHANGES, Effect, Line
from shellhook.core.paths import is_within, short_path
from shellhook.places import disposable
from shellhook.policy.concern import Concern
from shellhook.reach import links, path_text, patterns
from shellhook.reach.line import Reach
from shellhook.system.spellings import ignores_case


def concerns(line: Line, reach: Reach | None) -> Iterator[Concern]:
    protected = [_absolute_pattern(pattern, line.request.home) for pattern in line.settings["protect.paths"]]
    protected += [links.real_path(pattern, follow=True) for pattern in protected if pattern.startswith("/")]
    for effect in line.effects:
        if effect.kind not in FILE_CHANGES or effect.host or effect.empty:
            continue
        paths = reached_paths(effect, line, reach)
        ignore_case = reach is not None and ignores_case(path_text.holder(effect) if effect.path else line.request.cwd)
        fold = str.casefold if ignore_case else str
        hits = (path for path in paths if any(_reaches(effect, fold(path), fold(each)) for each in protected))
        if path := next(hits, "") or (reach and _protected_file_below(effect, reach, protected, ignore_case)):
            yield Concern.from_rule("fs.protected", short_path(path, line.request.cwd), effect)


def reached_paths(effect: Effect, line: Line, reach: Reach | None) -> list[str]:
    """Return the effect's paths as they are written and, if the disk may be read, as they resolve."""
    paths = path_text.written_paths(effect, line.request.home)
    if reach:
        targets = reach.targets(effect)
        paths += [*targets.starts, *targets.paths, *targets.unnamed]
    return list(dict.fromkeys(paths))


def _protected_file_below(effect: Effect, reach: Reach, protected: list[str], ignore_case: bool) -> str:
    """Return a file that a pattern protects, inside a folder that the effect takes whole.

    Only a pattern needs this look at the disk. For a plain path, comparing the two paths is enough.
    """
    matchers = [
        patterns.matcher(each, ignore_case=ignore_case)
        for pattern in filter(patterns.is_pattern, protected)
        for each in (pattern, pattern + "/*")
    ]
    if not (matchers and effect.recursive and effect.takes and path_text.is_locatable(effect)):
        return ""
    files = reach.contents(effect, unentered=disposable.CACHE_FOLDERS).files
    return next((item.path for item in files if any(matches(item.path) for matches in matchers)), "")


def _absolute_pattern(pattern: str, home: str) -> str:
    """Expand `~`, and make a relative pattern, which comes from the user's own settings, match in any folder."""
    if pattern == "~" or pattern.startswith("~/"):
        pattern = home + pattern[1:]
    return os.path.normpath(pattern if pattern.startswith("/") else "*/" + pattern)


def _reaches(effect: Effect, path: str, pattern: str) -> bool:
    if is_within(path, pattern) or patterns.matches(path, pattern) or patterns.matches(path, pattern + "/*"):
        return True
    if effect.glob and path_text.may_match(path, pattern, effect):
        return True
    return (path_text.affects_all_below(effect) or effect.bulk) and is_within(pattern, path)
