"""A line that moves, packs or stashes a file puts its content elsewhere. If the file cannot go back, that must stay."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from shellhook.undo import git_files
from shellhook.undo.entry import Entry
from shellhook.undo.node import Node
from shellhook.undo.wishes import Wish


def of(stuck: Collection[str], entries: Sequence[Entry], due: Mapping[str, Wish]) -> dict[str, str]:
    """Those of the due paths that may hold the earlier content of a stuck file, each with that file."""
    holding = {key: path for path, wish in due.items() if wish.left and wish.left.is_file for key in _keys(wish.left)}
    found: dict[str, str] = {}
    for entry in entries:
        packed, stashed = "", ""
        for path in sorted(path for path in stuck if path in entry.changes and not git_files.split(path)[0]):
            before, after = entry.changes[path]
            if not (before and before.is_file and before.size) or before.git:
                continue
            if moved := next(filter(None, map(holding.get, _keys(before))), ""):
                found |= {moved: path} if moved != path else {}
            else:
                packed, stashed = packed or path * (after is None), stashed or path
        for path, (before, after) in entry.changes.items() if stashed else ():
            if path in due and after and after.is_file:
                if git_files.split(path)[1] == "refs/stash":
                    found[path] = stashed
                elif packed and not (before or git_files.split(path)[0]):
                    found[path] = packed
    return found


def _keys(node: Node) -> list[object]:
    return [node.identity, *filter(None, [node.content])]
