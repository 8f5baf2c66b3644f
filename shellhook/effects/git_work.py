"""Which calls of git are local work, and where each takes the content of the work tree from."""

from __future__ import annotations

import os
from collections.abc import Sequence

from shellhook.core.model import Call

# These change git's own records. The files that `rm` and `mv` take are effects of their own.
_BOOKKEEPING = frozenset(
    {"add", "stage", "commit", "branch", "tag", "notes", "fetch", "rm", "mv", "update-index", "gc", "worktree"}
)
_FROM_ELSEWHERE = frozenset({"apply", "am", "bisect", "submodule", "sparse-checkout", "format-patch", "archive"})
_RESUMING = frozenset({"--continue", "--abort", "--skip", "--quit"})


class GitWork:
    """With nothing set, it leaves the work tree alone."""

    paths: Sequence[str] = ()  # the pathspecs that it keeps to; none for the whole work tree
    resets = False  # takes uncommitted edits away
    cleans = False  # and untracked files
    cleans_ignored = False
    moves_to = ""  # the files become this commit's
    joins = ""  # what this commit has gained since it parted from HEAD arrives
    replays: Sequence[str] = ()  # what these commits changed is done again, or taken back
    is_open_ended = False  # its words do not tell what it changes


def of(call: Call, calls: Sequence[Call]) -> GitWork | None:
    """None for anything but local git work. `calls` are all those of its line."""
    if call.name != "git" or call.host or not call.cwd or not call.operands:
        return None
    (verb, *words), flags, work = call.operands, call.flags, GitWork()
    words = ["@{-1}" if word == "-" else word for word in words]
    if verb in _BOOKKEEPING or (verb == "config" and "".join(words[:1]).startswith("user.") and not flags):
        return work
    if verb in _FROM_ELSEWHERE or not _RESUMING.isdisjoint(flags):
        work.is_open_ended = True
    elif verb in ("checkout", "switch"):
        _check_out(work, call, words)
    elif verb == "restore":
        if "-S" not in flags:  # gone from the flags if --worktree is there too
            work.paths, work.resets, work.moves_to = words, True, "".join(flags.get("-s", ())[-1:])
    elif verb == "reset":
        if not {"--hard", "--merge", "--keep"}.isdisjoint(flags):
            work.resets, work.moves_to = "--keep" not in flags, "".join(words[:1])
    elif verb == "clean":
        work.paths, work.cleans, work.cleans_ignored = words or ["."], True, "-x" in flags or "-X" in flags
    elif verb == "stash":
        _stash(work, call, words, calls)
    elif verb in ("merge", "rebase"):
        work.joins = "".join(flags.get("--onto") or words[:1]) or "@{upstream}"
        work.moves_to = "".join(words[1:2]) if verb == "rebase" else ""
    elif verb in ("cherry-pick", "revert"):
        work.replays = words
    else:
        return None
    return work


def work_tree_made(call: Call) -> str:
    """Where `git worktree add` or `move` puts one; empty for any other call."""
    position = {"add": 2, "move": 3}.get("".join(call.operands[1:2]), 0) if manages_work_trees(call) else 0
    if not (position and call.operands[position:]):
        return ""
    return os.path.realpath(os.path.join(call.cwd, call.operands[position]))


def manages_work_trees(call: Call) -> bool:
    return call.name == "git" and call.operands[:1] == ["worktree"] and bool(call.cwd) and not call.host


def _check_out(work: GitWork, call: Call, words: list[str]) -> None:
    named = call.flags.get("--") or []
    if not named and call.operands[0] == "checkout" and {"-b", "-B"}.isdisjoint(call.flags):
        is_file = bool(words) and ("*" in words[0] or os.path.lexists(os.path.join(call.cwd, words[0])))
        named = words if is_file else words[1:]
    work.paths, work.resets = named, bool(named) or not {"-f", "--force"}.isdisjoint(call.flags)
    work.moves_to = "".join(words[: len(words) - len(named)][:1])
    work.is_open_ended = "--orphan" in call.flags


def _stash(work: GitWork, call: Call, words: list[str], calls: Sequence[Call]) -> None:
    named = call.flags.get("--") or []
    action, *rest = words[: len(words) - len(named)] or ["push"]
    if action in ("push", "save"):
        work.paths, work.resets = [*rest, *named] if action == "push" else [], True
        work.cleans_ignored = not {"-a", "--all"}.isdisjoint(call.flags)
        work.cleans = work.cleans_ignored or not {"-u", "--include-untracked"}.isdisjoint(call.flags)
    elif action in ("pop", "apply"):
        # What the line has stashed itself was judged then.
        if next((each for each in calls if each.name == "git" and each.operands[:1] == ["stash"]), call) is call:
            name = "".join(rest[:1]) or "0"
            work.replays = [f"stash@{{{name}}}" if name.isdecimal() else name]
    else:
        work.is_open_ended = action == "branch"
