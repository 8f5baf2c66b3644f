"""The files that a read reaches, as far as their names say that they may hold a secret."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.reach import patterns, spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from shellhook.effects.secrets_sources import Secret
    from shellhook.reach.line import Reach

_MOST_NAMES = 5000  # of a search below a folder; the shallow ones come first, and secrets lie near the top
_PASSED_OVER = places.CACHE_FOLDERS | {".git", "site-packages"}


def is_forced(path: str, secret: Secret) -> bool:
    return _is_among(os.path.basename(path), secret.forced)


def reached(secret: Secret, reach: Reach) -> Iterator[tuple[str, bool]]:
    """Each by the path whose name tells, with whether only a search below a folder leads to it."""
    effect = secret.effect
    if not spelling.is_locatable(effect):
        return
    targets = reach.targets(effect)
    for handed, path in zip(targets.handed, targets.paths, strict=True):
        named = next(filter(places.may_hold_secret, (path, os.path.normpath(handed))), "")
        if effect.recursive and os.path.isdir(path):
            yield from ((each, not named) for each in _below(path, secret))
        elif named:
            yield named, False


def _below(top: str, secret: Secret) -> Iterator[str]:
    folders, seen = [top], 0
    for folder in folders:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    name = entry.name
                    if (seen := seen + 1) > _MOST_NAMES:
                        return
                    if entry.is_dir(follow_symlinks=False):
                        if name not in _PASSED_OVER and not _is_left_out(name, secret):
                            folders.append(entry.path)
                    elif places.may_hold_secret(entry.path) and not _is_left_out(name, secret):
                        yield from [entry.path] if not secret.only or _is_among(name, secret.only) else []
        except OSError:
            continue


def _is_left_out(name: str, secret: Secret) -> bool:
    return (secret.skips_hidden and name[0] == "." and not _is_among(name, secret.forced)) or _is_among(
        name, secret.never
    )


def _is_among(name: str, globs: Sequence[str]) -> bool:
    return any(patterns.matches(name, glob.rstrip("/").rpartition("/")[2]) for glob in globs)
