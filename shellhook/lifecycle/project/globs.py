"""Matches globs against a project's paths.

`*` stays inside one name, `**` crosses folders, `{a,b}` gives alternatives, and a folder takes in all that is below it.
"""

from shellhook.reach import patterns


def covers(pattern: str, path: str) -> bool:
    return any(len(parts) in _progress(parts, path) for parts in _split(pattern))


def may_reach_below(pattern: str, folder: str) -> bool:
    """Return whether the pattern covers the folder, or could cover something in it."""
    return any(_progress(parts, folder) for parts in _split(pattern))


def escape(path: str) -> str:
    return "".join(f"[{char}]" if char in "*?[{" else char for char in path)


def _split(pattern: str) -> list[list[str]]:
    """Return the parts between the slashes, for each of the pattern's alternatives."""
    return [[part for part in each.split("/") if part not in ("", ".")] for each in _expand_braces(pattern)]


def _expand_braces(pattern: str) -> list[str]:
    head, _, rest = pattern.partition("{")
    choices, closing, tail = rest.partition("}")
    if not closing or head.endswith("["):
        return [pattern]
    return [head + choice + ending for choice in choices.split(",") for ending in _expand_braces(tail)]


def _progress(parts: list[str], path: str) -> set[int]:
    """Return how many of the parts the path can use up. With `**` there are several answers, and on a mismatch none."""
    counts = _skip_double_stars({0}, parts)
    for name in filter(None, path.split("/")):
        if len(parts) in counts:
            break
        staying = {count for count in counts if parts[count] == "**"}
        moving = {count + 1 for count in counts - staying if _name_matches(name, parts[count])}
        counts = _skip_double_stars(staying | moving, parts)
    return counts


def _skip_double_stars(counts: set[int], parts: list[str]) -> set[int]:
    """Add the counts that follow if a `**` matches no folder at all."""
    for index, part in enumerate(parts):
        if part == "**" and index in counts:
            counts.add(index + 1)
    return counts


def _name_matches(name: str, pattern: str) -> bool:
    return pattern in (name, "*") or patterns.matches(name, pattern)
