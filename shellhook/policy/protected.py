"""The paths that the settings protect."""

from __future__ import annotations

import os

from shellhook.core.model import FILE_CHANGES
from shellhook.core.paths import is_within, short_path
from shellhook.policy.concern import Concern
from shellhook.reach import patterns, spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Effect, Line
    from shellhook.reach.line import Reach


def concerns(line: Line, reach: Reach | None) -> Iterator[Concern]:
    guarded = [_spelled_out(pattern, line.request.home) for pattern in line.settings["protect.paths"]]
    guarded += [os.path.realpath(pattern) for pattern in guarded if pattern.startswith("/")]
    for effect in line.effects:
        if effect.kind not in FILE_CHANGES or effect.host or effect.empty:
            continue
        for path in reached_paths(effect, line, reach):
            if any(_reaches(effect, path, pattern) for pattern in guarded):
                yield Concern("fs.protected", short_path(path, line.request.cwd), effect)
                break


def reached_paths(effect: Effect, line: Line, reach: Reach | None) -> list[str]:
    """The effect's places as they are written and, where the disk may be read, as they resolve."""
    paths = spelling.written_paths(effect, line.request.home)
    if reach:
        targets = reach.targets(effect)
        paths += targets.starts if effect.bulk and not effect.sources else [*targets.paths, *targets.unnamed]
    return list(dict.fromkeys(paths))


def _spelled_out(pattern: str, home: str) -> str:
    """A relative pattern in the user's own settings holds in any folder."""
    pattern = home + pattern[1:] if pattern[:2] in ("~", "~/") else pattern
    return os.path.normpath(pattern if pattern.startswith("/") else "*/" + pattern)


def _reaches(effect: Effect, path: str, pattern: str) -> bool:
    if is_within(path, pattern) or patterns.matches(path, pattern) or patterns.matches(path, pattern + "/*"):
        return True
    if effect.glob and patterns.matches(pattern, path) and pattern.count("/") == path.count("/"):
        return True
    return (spelling.takes_in_below(effect) or effect.bulk) and is_within(pattern, path)
