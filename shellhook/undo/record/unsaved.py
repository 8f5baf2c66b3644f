"""The paths of a work tree that git is likely not to have. A first checkpoint that may be cut short starts there."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.git import running as git
from shellhook.undo.node import SMALL

_FEW_FILES = 3000  # so many tracked files are soon walked
_NEWEST = 200


def in_turn(top: str, deadline: Deadline) -> Iterator[list[str]]:
    """In batches, so that one large folder does not keep the others waiting. Ends early with the time."""
    try:
        others = _listed(top, ["--others", "--directory"], deadline)
        yield [path for path in others if not path.endswith("/")]
        yield _last_edited(_listed(top, [], deadline), deadline)
        untracked = set(_listed(top, ["--others", "--directory", "--exclude-standard"], deadline))
        for is_ignored in (False, True):
            yield [path[:-1] for path in others if path.endswith("/") and (path not in untracked) == is_ignored]
    except (OverBudget, git.GitError):
        return


def _listed(top: str, options: list[str], deadline: Deadline) -> list[str]:
    return [f"{top}/{name}" for name in git.names(git.ask(top, ["ls-files", "-z", *options], deadline))]


def _last_edited(tracked: list[str], deadline: Deadline) -> list[str]:
    """Times stand in for git's own comparison, which could run the repository's filters."""
    found, soon = [], deadline.share(0.6)
    for path in tracked if len(tracked) > _FEW_FILES else ():
        try:
            status = os.lstat(path)
        except OSError:
            continue
        if status.st_size <= SMALL and stat.S_ISREG(status.st_mode):
            found.append((status.st_mtime_ns, path))
        if not soon.left():
            break
    return [path for _, path in sorted(found)[-_NEWEST:]]
