"""git guards a folder's edits and new files before it removes the folder, but takes the ignored ones unasked."""

from __future__ import annotations

import os

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.effects.invocation import Invocation
from shellhook.git import folders, running
from shellhook.syntax import marks

_PATIENCE = 1.0  # seconds
_MOST_PATHS = 200


def record(run: Invocation) -> None:
    deadline = Deadline(_PATIENCE)
    try:
        ignored = [path for folder in _removed_folders(run, deadline) for path in _ignored(folder, deadline)]
    except (running.GitError, OverBudget):
        return
    for path in sorted(ignored, key=lambda path: path.count("/"))[:_MOST_PATHS]:
        run.file("delete", marks.without_marks(os.path.relpath(path, run.cwd)), recursive=os.path.isdir(path))


def _removed_folders(run: Invocation, deadline: Deadline) -> list[str]:
    command, named = run.operands[0], run.operands[1 if run.operands[0] == "rm" else 2 :]
    paths = [run.absolute(word) for word in named]
    if command == "sparse-checkout":  # it drops the tracked folders that are outside the new cone
        top, kept = run.top_folder(), {word.strip("/").partition("/")[0] for word in named}
        tracked = running.names(running.ask(top, ["ls-tree", "-dz", "--name-only", "HEAD"], deadline))
        return [f"{top}/{name}" for name in tracked if name not in kept]
    if command == "worktree" and paths and not folders.is_top(paths[0]):  # the end of its path is enough
        listed = running.ask(run.cwd, ["worktree", "list", "--porcelain"], deadline).splitlines()
        paths = [line[9:] for line in listed if line.startswith("worktree ") and line.endswith("/" + named[0])]
    if command == "submodule" and "--all" in run.flags:
        entries = running.names(running.ask(run.cwd, ["ls-files", "-sz"], deadline))
        paths = [os.path.join(run.cwd, entry.partition("\t")[2]) for entry in entries if entry.startswith("160000")]
    return [path for path in paths if path and os.path.isfile(path + "/.git")]


def _ignored(folder: str, deadline: Deadline) -> list[str]:
    if not os.path.isdir(folder):
        return []
    question = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    return [f"{folder}/{name.rstrip('/')}" for name in running.names(running.ask(folder, question, deadline))]
