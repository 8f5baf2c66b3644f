"""Undo's store holds secrets from every workspace, so an agent may not read it."""

from __future__ import annotations

import os

from shellhook import undo
from shellhook.core.model import Line
from shellhook.core.paths import is_within
from shellhook.policy.concern import Concern
from shellhook.reach import patterns
from shellhook.system import spellings

_MOST_PATHS = 200


def concerns(line: Line) -> list[Concern]:
    """On the path of every call of an agent, so it loads nothing until it has found something."""
    reading = (each for effect in line.effects for each in (effect, *effect.sources) if each.kind == "read")
    paths = [effect.path for effect in reading if effect.path and not effect.host]
    for call in (call for call in line.calls if call.cwd and not call.host):
        paths += [os.path.join(call.cwd, word) for word in call.argv[1:] if "undo" in word or "/shellhook" in word]
    if not any(is_in_store(path) for path in paths[:_MOST_PATHS] if "\0" not in path):
        return []
    return [Concern("undo.read-store", "", line.effects[0] if line.effects else None, action="deny")]


def is_in_store(path: str) -> bool:
    """The folder that holds the store counts too. The path may be a shell pattern."""
    real, store = spellings.real_path(path), spellings.real_path(undo.store_path())
    start = "/".join(real.split("/")[: store.count("/") + 1])
    if any(mark in start for mark in "*?[") and real.count("/") >= store.count("/"):
        names = zip(store.split("/"), start.split("/"), strict=True)
        return all(
            patterns.matches(name, pattern) and (name[:1] != "." or pattern[:1] == ".") for name, pattern in names
        )
    return is_within(real, store) or real == os.path.dirname(store)
