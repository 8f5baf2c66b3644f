"""Keeps the commits, stashes and staged files that a git command drops. The repository is only read."""

from __future__ import annotations

import errno
import os

from shellhook.core.deadline import OverBudget
from shellhook.core.i18n import tr
from shellhook.git import running as git
from shellhook.reach.discards import other_refs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.reach.contents import GitWork
    from shellhook.undo.writer import Writer


def add(writer: Writer, loss: GitWork) -> None:
    fields = ("head", "branch", "next_head", "moves_head", "index", "branches", "stashes")
    state = {name: getattr(loss, name) for name in fields} | {"top": loss.repository.top, "pack": ""}
    name = f"pack{len(writer.entry.git)}"
    try:
        state["pack"] = name if _pack(writer, loss, f"{writer.work}/{name}") else ""
    except (OverBudget, git.GitError, OSError) as error:
        writer.failures.append((loss.repository.common_folder, str(error) or tr("the time for keeping ran out")))
    writer.entry.git.append(state)


def _pack(writer: Writer, loss: GitWork, path: str) -> bool:
    """git's next clean-up may delete an object as soon as nothing points to it."""
    staged = set(loss.staged)
    wanted = [
        blob
        for mode, blob, _, name in loss.index
        if mode.startswith(("10", "12")) and loss.repository.path(name) in staged
    ]
    wanted += [commit for commit, _ in loss.stashes]
    going = [name for name, _ in loss.branches]
    if loss.commits:
        wanted += [commit for _, commit in loss.branches] or [loss.head]
        going.append(loss.branch.removeprefix("refs/heads/") or "HEAD")
    if not wanted:
        return False
    top = loss.repository.top
    staying = git.ask(top, ["rev-parse", *other_refs(going)], writer.deadline).split()
    feed = git.joined([*wanted, "--not", *staying, *filter(None, [loss.next_head])])
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            for chunk in git.stream(top, ["pack-objects", "--revs", "--stdout", "--quiet"], writer.deadline, feed):
                if file.tell() + len(chunk) > writer.room:
                    raise OSError(errno.ENOSPC, tr("too little free space"))
                file.write(chunk)
                writer.tick()
            writer.bytes, writer.room = writer.bytes + file.tell(), writer.room - file.tell()
    except BaseException:
        os.unlink(path)
        raise
    return True
