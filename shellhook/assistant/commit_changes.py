"""What a commit would take, and the state of the repository, as git tells them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.git import running as git

_MOST_SCANNED = 2_000_000  # characters of new text
_MOST_READ = 500  # files
_SECONDS = 20
_SECONDS_FOR_STATE = 1
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase or am",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass
class Change:
    status: str  # git's two letters: the index, then the working tree
    path: str


@dataclass
class Addition:
    root: str
    path: str  # below the root
    size: int
    lines: list[str] | None  # the new ones; None if there was too much to read


def listed(folder: str) -> list[Change]:
    entries = iter(_git(folder, "status", "--porcelain", "-z", "--ignore-submodules=dirty").split("\0")[:-1])
    changes = []
    for entry in entries:
        changes.append(Change(entry[:2], entry[3:].rstrip("/")))
        if "R" in entry[:2] or "C" in entry[:2]:
            next(entries)  # the old name
    return changes


def state(folder: str) -> dict[str, str | int]:
    """The branch, the counts of changed files, and what is under way. Empty outside a repository, or if git is slow."""
    try:
        own = _git(folder, "rev-parse", "--absolute-git-dir", seconds=_SECONDS_FOR_STATE).removesuffix("\n")
        status = _git(folder, "status", "--porcelain", "-b", "--ignore-submodules=dirty", seconds=_SECONDS_FOR_STATE)
    except UserError:
        return {}
    heading, *entries = status.removesuffix("\n").split("\n")
    codes = [entry[:2] for entry in entries]
    conflicts = [code for code in codes if "U" in code or code in ("AA", "DD")]
    found: dict[str, str | int] = {
        "branch": heading.removeprefix("## "),  # "main...origin/main [ahead 1]"
        "staged": sum(code[0] not in " ?" for code in codes) - len(conflicts),
        "modified": sum(code[1] not in " ?" for code in codes) - len(conflicts),
        "untracked": codes.count("??"),
        "conflicts": len(conflicts),
        "in_progress": next((name for mark, name in _UNDER_WAY.items() if os.path.exists(f"{own}/{mark}")), ""),
    }
    return {name: value for name, value in found.items() if value}


def summary(folder: str, is_staged: bool) -> list[str]:
    return _git(folder, *_diff(is_staged), "--stat=120").splitlines()


def additions(folder: str, is_staged: bool) -> Iterator[Addition]:
    """Smallest first."""
    root = _git(folder, "rev-parse", "--show-toplevel").removesuffix("\n")
    diff = (*_diff(is_staged), "--no-renames", "--diff-filter=d")
    tracked = git.names(_git(root, *diff, "--name-only", "-z"))
    new = [] if is_staged else git.names(_git(root, "ls-files", "--others", "--exclude-standard", "-z"))
    sizes = _staged_sizes(root, tracked) if is_staged else {path: _size(f"{root}/{path}") for path in (*tracked, *new)}
    room = _MOST_SCANNED
    for number, path in enumerate(sorted(sizes, key=sizes.__getitem__)):
        if sizes[path] > room or number >= _MOST_READ:
            lines = None
        elif path in new:
            lines = _text_of(f"{root}/{path}").splitlines() if sizes[path] else []
        else:
            patch = _git(root, "--literal-pathspecs", *diff, "--no-color", "-U0", "--", path).partition("\n@@")[2]
            lines = [line[1:] for line in patch.splitlines() if line.startswith("+")]
        room -= sum(map(len, lines or ()))
        yield Addition(root, path, sizes[path], lines)


def _diff(is_staged: bool) -> tuple[str, ...]:
    return "diff", "--no-ext-diff", "--no-textconv", *["--cached"] * is_staged


def _staged_sizes(root: str, paths: list[str]) -> dict[str, int]:
    """Of what is in the index, which the file on the disk may no longer be."""
    plain = [path for path in paths if "\n" not in path]
    feed = git.joined(":0:" + path for path in plain)
    sizes = git.ask(root, ["cat-file", "--batch-check=%(objectsize)"], Deadline(_SECONDS), feed).splitlines()
    return {path: int(size) for path, size in zip(plain, sizes, strict=True) if size.isdigit()}


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) and not os.path.islink(path) else 0


def _text_of(path: str) -> str:
    try:
        content = Path(path).read_bytes()
    except OSError:
        return ""
    return "" if b"\0" in content else content.decode(errors="replace")


def _git(folder: str, *arguments: str, seconds: float = _SECONDS) -> str:
    """Comparing files would run the filters that the repository itself configures, so those are switched off."""
    deadline = Deadline(seconds)
    try:
        own = git.ask(
            folder, ["config", "--local", "-z", "--name-only", "--get-regexp", r"^filter\."], deadline, allowed=1
        )
        switches = [word for name in git.names(own) for word in ("-c", name + "=")]
        return git.ask(folder, [*switches, "-c", "core.quotepath=false", *arguments], deadline)
    except git.GitError:
        raise UserError(tr("git cannot read a repository here")) from None
    except OverBudget:
        raise UserError(tr("git gave no answer within {seconds} s", seconds=seconds)) from None
