"""Whether an effect reaches a guarded path, and the paths that the settings guard."""

from __future__ import annotations

import os

from shellhook.core import locate
from shellhook.policy import findings, judge
from shellhook.reach import named, patterns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Effect, Finding, Verdict

_MOST_MATCHES = 2000


def reached_paths(effect: Effect, verdict: Verdict) -> list[str]:
    """The effect's places as they are written and, where the disk may be read, as they resolve."""
    paths = judge.named_places(effect, verdict)
    if verdict.request.reads_disk:
        paths += [path for path, _ in zip(named.real_paths(effect), range(_MOST_MATCHES), strict=False)]
    return list(dict.fromkeys(paths))


def takes_in_below(effect: Effect) -> bool:
    """Whether all that is below the effect's path is changed with it."""
    return effect.recursive and not effect.bulk and effect.kind != "create"


def by_settings(changes: list[Effect], verdict: Verdict) -> list[Finding]:
    guarded = [_spelled_out(pattern, verdict.request.home) for pattern in verdict.settings["protect.paths"]]
    guarded += [os.path.realpath(pattern) for pattern in guarded if pattern.startswith("/")]
    found = []
    for effect in changes:
        for path in () if effect.host or effect.empty else reached_paths(effect, verdict):
            if any(_reaches(effect, path, pattern) for pattern in guarded):
                found.append(findings.named("fs.protected", findings.place_name(path, verdict), effect))
                break
    return found


def _spelled_out(pattern: str, home: str) -> str:
    """A relative pattern in the user's own settings holds in any folder."""
    pattern = home + pattern[1:] if pattern[:2] in ("~", "~/") else pattern
    return os.path.normpath(pattern if pattern.startswith("/") else "*/" + pattern)


def _reaches(effect: Effect, path: str, pattern: str) -> bool:
    if locate.is_within(path, pattern) or patterns.matches(path, pattern) or patterns.matches(path, pattern + "/*"):
        return True
    if effect.glob and patterns.matches(pattern, path) and pattern.count("/") == path.count("/"):
        return True
    return (takes_in_below(effect) or effect.bulk) and locate.is_within(pattern, path)
