"""Globs over a project's paths. `*` stays inside one name, `**` crosses folders, and a folder takes in all below it."""

from __future__ import annotations

from shellhook.reach import patterns


def covers(pattern: str, path: str) -> bool:
    return _walk(pattern, path)[0]


def may_reach_below(pattern: str, folder: str) -> bool:
    """Whether the pattern covers the folder, or could cover something in it."""
    return any(_walk(pattern, folder))


def escape(path: str) -> str:
    return "".join(f"[{char}]" if char in "*?[{" else char for char in path)


def _name_matches(name: str, pattern: str) -> bool:
    return pattern in (name, "*") or patterns.matches(name, pattern)


def _walk(pattern: str, path: str) -> tuple[bool, bool]:
    """Whether the path uses up the pattern, and whether a longer path still could."""
    undecided = False
    for alternative in _alternatives(pattern):
        parts = [part for part in alternative.split("/") if part not in ("", ".")]
        reached = _past_double_stars({0}, parts)
        for name in path.split("/") if path else ():
            if len(parts) in reached:
                break
            moved = {at + (parts[at] != "**") for at in reached if parts[at] == "**" or _name_matches(name, parts[at])}
            reached = _past_double_stars(moved, parts)
        if len(parts) in reached:
            return True, True
        undecided |= bool(reached)
    return False, undecided


def _past_double_stars(reached: set[int], parts: list[str]) -> set[int]:
    for at, part in enumerate(parts):
        if part == "**" and at in reached:
            reached.add(at + 1)
    return reached


def _alternatives(pattern: str) -> list[str]:
    """`src/{api,web}` is two patterns."""
    head, _, rest = pattern.partition("{")
    choices, closed, tail = rest.partition("}")
    if not closed or head.endswith("["):
        return [pattern]
    return [head + choice + ending for choice in choices.split(",") for ending in _alternatives(tail)]
