"""Keeps a change to many files out of folders that are not the person's own work, such as .git and node_modules."""

import os
import re
import time
from collections import deque

from shellhook.core.model import Call
from shellhook.core.verdict import Verdict
from shellhook.places import disposable
from shellhook.system.files import is_off_limits

# __pycache__ is not spared: people do mean to delete compiled Python, and no text edit matches it.
_NAMES = (disposable.CACHE_FOLDERS - {"__pycache__"}) | disposable.FOREIGN_FOLDERS
_SECONDS = 0.1
_WORD = r"""(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+"""
# A `find` up to where its expression begins: the options and paths, and the options that precede any test.
_FIND_START = re.compile(
    rf"g?find(?:\s+-[EHLPX])*(?:\s+(?![-!(]|\\[(!]|['\"]\(){_WORD})*(?:\s+-(?:(?:max|min)depth\s+\d+|xdev|mount))*"
)
_ACTIONS = frozenset({"-exec", "-execdir", "-ok", "-okdir", "-print", "-print0", "-printf"})


def names_below(roots: list[str]) -> list[str]:
    """Return the names of the folders to leave out: .git, and the others that are found below the roots.

    If the tree is too large to search, the usual names are added. A person who starts inside such a folder means to
    change it, so its name is not returned.
    """
    found = {".git"}
    waiting = deque(roots)
    deadline = time.monotonic() + _SECONDS
    while waiting and time.monotonic() < deadline:
        try:
            with os.scandir(waiting.popleft()) as entries:
                folders = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
        except OSError:
            continue
        found.update(entry.name for entry in folders if entry.name in _NAMES)
        waiting.extend(entry.path for entry in folders if entry.name not in found and not is_off_limits(entry.path))
    entered = {name for root in roots for name in root.split("/")} - {".git"}
    if waiting:
        found |= disposable.USUALLY_FOREIGN
    return sorted(found - entered)


def exclude_from(verdict: Verdict) -> str:
    """Return the line, with each search that feeds an in-place edit kept out of such folders."""
    line = verdict.request.command
    if not any(map(_edits_in_place, verdict.calls)):
        return line
    for call in sorted(verdict.calls, key=lambda call: -call.span[0]):
        if line[call.span[0] : call.span[1]] == call.text:
            line = line[: call.span[0]] + _narrowed(call) + line[call.span[1] :]
    return line


def _edits_in_place(call: Call) -> bool:
    options = (word for word in call.argv[1:] if re.match(r"-[A-Za-z0]*i|--in-place", word))
    return call.program in ("sed", "gsed", "perl") and any(options)


def _narrowed(call: Call) -> str:
    """Return the text of a `find` or a recursive `grep` with the folders excluded. Other calls stay as they are."""
    if call.program in ("find", "gfind") and (start := _FIND_START.match(call.text)):
        roots = [word for word in start[0].split()[1:] if not word.startswith("-") and not word.isdigit()]
        if not (names := _not_yet_named(call, roots)):
            return call.text
        tests = " -o ".join(f"-name {name}" for name in names)
        # With no action of its own, find would print the folders that it prunes.
        ending = "" if _ACTIONS.intersection(call.argv) else " -false"
        return f"{start[0]} \\( {tests} \\) -prune{ending} -o{call.text[start.end() :] or ' -true'}"
    if call.program == "grep" and any(re.match(r"-[A-Za-z]*[rR]|--recursive", word) for word in call.argv[1:]):
        options = "".join(f" --exclude-dir={name}" for name in _not_yet_named(call, call.operands[1:]))
        return call.text.replace("grep", "grep" + options, 1)
    return call.text


def _not_yet_named(call: Call, roots: list[str]) -> list[str]:
    paths = [os.path.join(call.cwd, os.path.expanduser(root.strip("'\""))) for root in roots or ["."]]
    return [name for name in names_below(paths) if not re.search(rf"(?<![\w.]){re.escape(name)}\b", call.text)]
