"""The paths that an effect names."""

from __future__ import annotations

import os

from shellhook.core.deadline import unlimited
from shellhook.core.locate import real_path
from shellhook.reach import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Effect


def named_paths(effect: Effect) -> Iterator[str]:
    """The effect's path with its glob expanded."""
    if effect.glob:
        yield from globs.expand(effect.path, unlimited()) if effect.path else ()
    elif effect.path:
        yield effect.path


def landings(effect: Effect) -> Iterator[tuple[str, str]]:
    """For cp, mv and ln: each source, and where it lands."""
    for destination in named_paths(effect):
        into_folder = os.path.isdir(destination) or destination.endswith("/")
        for source in effect.sources:
            for origin in list(named_paths(source)) or [source.target]:
                name = os.path.basename(origin.rstrip("/"))
                yield origin, os.path.join(destination, name) if into_folder else destination


def real_paths(effect: Effect) -> Iterator[str]:
    """What a local file effect would touch, with links resolved as its program would resolve them."""
    paths = (landing for _, landing in landings(effect)) if effect.sources else named_paths(effect)
    for path in paths:
        yield real_path(path, follow=effect.follows_link)
