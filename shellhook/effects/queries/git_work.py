"""Says which calls of git are local work, and where each takes the content of the work tree from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from shellhook.core.model import Call

# These change git's own records. The files that `rm` and `mv` take are effects of their own.
_BOOKKEEPING = frozenset(
    {"add", "stage", "commit", "branch", "tag", "notes", "fetch", "rm", "mv", "update-index", "gc", "worktree"}
)
_FROM_ELSEWHERE = frozenset({"apply", "am", "bisect", "submodule", "sparse-checkout", "format-patch", "archive"})
_RESUMING = frozenset({"--continue", "--abort", "--skip", "--quit"})


@dataclass
class GitWork:
    """What a call of git does to the work tree. With nothing set, it leaves the work tree alone."""

    paths: Sequence[str] = ()  # the pathspecs that it keeps to; none for the whole work tree
    resets: bool = False  # takes uncommitted edits away
    cleans: bool = False  # and untracked files
    cleans_ignored: bool = False
    moves_to: str = ""  # the files become this commit's
    joins: str = ""  # what this commit has gained since it parted from HEAD arrives
    replays: Sequence[str] = ()  # what these commits changed is done again, or taken back
    is_open_ended: bool = False  # its words do not tell what it changes


def describe(call: Call, calls: Sequence[Call]) -> GitWork | None:
    """Describe the call, or return None if it is not local git work. `calls` are all those of its line."""
    if call.name != "git" or call.host or not call.cwd or not call.operands:
        return None
    verb, *words = call.operands
    words = ["@{-1}" if word == "-" else word for word in words]
    flags = call.flags
    if verb in _BOOKKEEPING or (verb == "config" and _first(words).startswith("user.") and not flags):
        return GitWork()
    if verb in _FROM_ELSEWHERE or not _RESUMING.isdisjoint(flags):
        return GitWork(is_open_ended=True)
    if verb in ("checkout", "switch"):
        return _check_out(call, words)
    if verb in ("restore", "reset"):
        return _restore(call, words) if verb == "restore" else _reset(call, words)
    if verb == "clean":
        return GitWork(paths=words or ["."], cleans=True, cleans_ignored="-x" in flags or "-X" in flags)
    if verb == "stash":
        return _stash(call, words, calls)
    if verb in ("merge", "rebase"):
        joins = "".join(flags.get("--onto") or words[:1]) or "@{upstream}"
        return GitWork(joins=joins, moves_to=_first(words[1:]) if verb == "rebase" else "")
    return GitWork(replays=words) if verb in ("cherry-pick", "revert") else None


def work_tree_made(call: Call) -> str:
    """Return where `git worktree add` or `move` puts a work tree, or the empty string for any other call."""
    position = {"add": 2, "move": 3}.get("".join(call.operands[1:2]), 0) if manages_work_trees(call) else 0
    if not (position and call.operands[position:]):
        return ""
    return os.path.realpath(os.path.join(call.cwd, call.operands[position]))


def manages_work_trees(call: Call) -> bool:
    return call.name == "git" and call.operands[:1] == ["worktree"] and bool(call.cwd) and not call.host


def _first(words: Sequence[str]) -> str:
    return words[0] if words else ""


def _restore(call: Call, words: list[str]) -> GitWork:
    if "-S" in call.flags:  # git's handler takes this flag away if --worktree is there too
        return GitWork()
    return GitWork(paths=words, resets=True, moves_to=call.flags.get("-s", [""])[-1])


def _reset(call: Call, words: list[str]) -> GitWork:
    if {"--hard", "--merge", "--keep"}.isdisjoint(call.flags):
        return GitWork()
    return GitWork(resets="--keep" not in call.flags, moves_to=_first(words))


def _check_out(call: Call, words: list[str]) -> GitWork:
    named = call.flags.get("--") or []
    if not named and call.operands[0] == "checkout" and {"-b", "-B"}.isdisjoint(call.flags):
        is_file = bool(words) and ("*" in words[0] or os.path.lexists(os.path.join(call.cwd, words[0])))
        named = words if is_file else words[1:]
    return GitWork(
        paths=named,
        resets=bool(named) or not {"-f", "--force"}.isdisjoint(call.flags),
        moves_to=_first(words[: len(words) - len(named)]),
        is_open_ended="--orphan" in call.flags,
    )


def _stash(call: Call, words: list[str], calls: Sequence[Call]) -> GitWork:
    named = call.flags.get("--") or []
    action, *rest = words[: len(words) - len(named)] or ["push"]
    if action in ("push", "save"):
        takes_ignored = not {"-a", "--all"}.isdisjoint(call.flags)
        takes_untracked = takes_ignored or not {"-u", "--include-untracked"}.isdisjoint(call.flags)
        paths = [*rest, *named] if action == "push" else []
        return GitWork(paths=paths, resets=True, cleans=takes_untracked, cleans_ignored=takes_ignored)
    if action not in ("pop", "apply"):
        return GitWork(is_open_ended=action == "branch")
    first_stash = next((each for each in calls if each.name == "git" and each.operands[:1] == ["stash"]), call)
    if first_stash is not call:  # what the line has stashed itself was judged then
        return GitWork()
    name = _first(rest) or "0"
    return GitWork(replays=[f"stash@{{{name}}}" if name.isdecimal() else name])
