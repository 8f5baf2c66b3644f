"""What this very git command would throw away."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Container

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.kinds import GitDiscard
from shellhook.core.model import Call, Effect, Line
from shellhook.effects import roles
from shellhook.git import running as git
from shellhook.git.folders import is_top
from shellhook.git.repository import SUBMODULE, Repositories, Repository, Staged, has_content
from shellhook.reach.contents import Contents, Discarded, Item, look_at
from shellhook.system import spellings

_WHOLE_TREE = [":/"]
_SKIP_WORKTREE = 0x40000000


def read(effect: Effect, line: Line, deadline: Deadline, unentered: Container[str]) -> Contents:
    found, call = Contents(effect), effect.call
    how = effect.rule.get("discards") if effect.rule else None
    repository = Repositories().at(spellings.real_path(call.cwd)) if call and call.cwd else None
    try:
        if not (how and call and repository) or roles.redirects_git(line):
            raise git.GitError("the repository is not known")
        discard = Discard(found, call, repository, unentered, deadline)
        discard.confirm(call.known and "-c" not in call.argv[: call.argv.index(call.operands[0])])
        _READERS[how](discard)
    except (OverBudget, OSError, git.GitError):
        found.doubts.add("incomplete")
    return found


class Discard:
    def __init__(
        self, found: Contents, call: Call, repository: Repository, unentered: Container[str], deadline: Deadline
    ) -> None:
        self.found = found
        self.call = call
        self.repository = repository
        self.unentered = unentered
        self.deadline = deadline
        self.git = found.git = Discarded(repository)
        self.words = call.operands[1:]
        self.branch = ""  # the full name of the one that is checked out, or HEAD if none is

    def confirm(self, is_sure: bool) -> None:
        if not is_sure:
            self.found.doubts.add("unconfirmed")

    def ask(self, *arguments: str, allowed: int = 0) -> str:
        return git.ask(self.call.cwd, arguments, self.deadline, allowed=allowed)

    def commit(self, name: str) -> str:
        """Empty if the name is not that of a commit."""
        name = "@{-1}" if name == "-" else name
        if name.startswith("-"):
            return ""
        return self.ask("rev-parse", "--quiet", "--verify", name + "^{commit}", allowed=1).strip()

    def read_head(self) -> None:
        output = self.ask("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--show-toplevel")
        self.git.head, self.branch, top = output[:-1].split("\n", 2)
        self.git.next_head = self.git.head
        if top != self.repository.top:
            raise git.GitError("the work tree is elsewhere")

    def source(self, name: str) -> str:
        """The commit to check out. With an unknown one, the edits are lost all the same."""
        found = self.git.head if name in ("", "HEAD") else self.commit(name)
        self.confirm(bool(found))
        return found or self.git.head

    def pathspecs(self, words: list[str]) -> list[str]:
        if self.call.known and "--pathspec-from-file" not in self.call.flags:
            return words
        self.found.doubts.add("superset")
        return _WHOLE_TREE

    def move_head(self, name: str, keeps_branch: bool) -> None:
        self.read_head()
        found = self.git
        found.next_head = self.source(name)
        self.check_out(found.next_head, _WHOLE_TREE)
        if found.next_head != found.head and not (keeps_branch and self.branch != "HEAD"):
            others = _other_refs([self.branch.removeprefix("refs/heads/")])
            found.commits = self.repository.commits([found.head, "--not", found.next_head, *others], self.deadline)

    def check_out(self, commit: str, pathspecs: list[str], changes_index: bool = True) -> None:
        """Files are put back as the commit has them, or without one as the index does."""
        differing = self.differences(commit, pathspecs) if commit else set()
        index = self.repository.index_of_changed(pathspecs, self.call.cwd, differing, self.deadline)
        for name in sorted(differing):
            self.take(name)
        for name, entries in index.items():
            if name not in differing and self.is_edited(name, entries[0]):
                self.take(name)
        if differing and changes_index:
            self.note_staged(differing, index, pathspecs)
        if any(entries[0].mode == SUBMODULE for entries in index.values()) and self.enters_submodules():
            self.found.doubts.add("incomplete")

    def differences(self, commit: str, pathspecs: list[str]) -> set[str]:
        options = ("--cached", "--name-only", "--no-renames", "--ignore-submodules=none", "-z")
        return set(git.names(self.ask("diff-index", *options, commit, "--", *pathspecs)))

    def is_edited(self, name: str, entry: Staged) -> bool:
        self.deadline.check()
        item = look_at(self.repository.path(name))
        if entry.mode == SUBMODULE or item is None:
            return entry.mode != SUBMODULE and not int(entry.cached[4].rpartition(" ")[2], 16) & _SKIP_WORKTREE
        if self.repository.is_untouched(entry, item.status):
            return False
        same_mode = stat.S_ISLNK(item.status.st_mode) or not (item.status.st_mode ^ int(entry.mode, 8)) & stat.S_IXUSR
        return not (same_mode and has_content(item.path, item.status, entry.blob, self.deadline))

    def take(self, name: str, spares: Callable[[Item], bool] | None = None) -> None:
        """By default a submodule is spared."""
        path = self.repository.path(name.rstrip("/"))
        item = look_at(path)
        if item is None:
            while (item := look_at(path)) is None:
                path = os.path.dirname(path)
            if item.is_folder:  # otherwise a file is in the way of the folder
                return
        self.found.roots.append(path)
        self.found.add_tree(item, self.deadline, self.unentered, spares or _is_repository)

    def note_staged(self, names: set[str], index: dict[str, list[Staged]], pathspecs: list[str]) -> None:
        staged = self.differences(self.git.head, pathspecs) & names
        self.git.staged = [self.repository.path(name) for name in sorted(staged) if name in index]

    def enters_submodules(self) -> bool:
        if "--recurse-submodules" in self.call.flags:
            return True
        return self.ask("config", "--bool", "submodule.recurse", allowed=1).strip() == "true"


def _is_repository(item: Item) -> bool:
    return item.is_folder and is_top(item.path)


def _other_refs(branches: list[str]) -> list[str]:
    return [*(f"--exclude={name}" for name in branches), "--branches", "--tags", "--remotes"]


def _reset(discard: Discard) -> None:
    discard.move_head("".join(discard.words[:1]), keeps_branch=False)


def _checkout_force(discard: Discard) -> None:
    flags, words = discard.call.flags, discard.words
    if flags.get("--") or len(words) > 1 or (words and os.path.lexists(f"{discard.call.cwd}/{words[0]}")):
        _checkout_paths(discard)
    else:
        discard.move_head("".join(words), keeps_branch=True)
        discard.confirm({"-B", "-C", "--orphan"}.isdisjoint(flags))


def _checkout_paths(discard: Discard) -> None:
    discard.read_head()
    words, commit = discard.words, ""
    if "--" in discard.call.flags:
        paths = discard.call.flags["--"]
        commit = discard.source(words[0]) if len(words) > len(paths) else ""
    else:
        commit = discard.commit(words[0]) if words and words[0] != "." else ""
        paths = words[bool(commit) :]
    discard.check_out(commit, discard.pathspecs(paths or _WHOLE_TREE))


def _restore(discard: Discard) -> None:
    discard.read_head()
    flags = discard.call.flags
    staged, name = "--staged" in flags, flags.get("--source", [""])[-1]
    discard.check_out(discard.source(name) if name or staged else "", discard.pathspecs(discard.words), staged)


def _remove(discard: Discard) -> None:
    discard.read_head()
    pathspecs = discard.pathspecs(discard.words)
    index = discard.repository.index(pathspecs, discard.call.cwd, discard.deadline)
    for name in index:
        discard.take(name, lambda item: False)
    discard.note_staged(set(index), index, pathspecs)


def _clean(discard: Discard) -> None:
    _take_untracked(discard, discard.call.flags, discard.pathspecs(discard.words))


def _stash_and_drop(discard: Discard) -> None:
    discard.read_head()
    flags, words = discard.call.flags, discard.words
    paths = flags.get("--") or (words[1:] if words[:1] == ["push"] else [])
    pathspecs = discard.pathspecs(paths or _WHOLE_TREE)
    discard.check_out(discard.git.head, pathspecs)
    if "-u" in flags or "-a" in flags:
        _take_untracked(discard, {"-d": [], "-x": []} if "-a" in flags else {"-d": []}, pathspecs)


def _take_untracked(discard: Discard, flags: dict[str, list[str]], pathspecs: list[str]) -> None:
    """`flags` are those of `git clean`."""
    repository = discard.repository
    patterns = [f"--exclude={pattern}" for pattern in flags.get("-e", ())]
    patterns += [] if "-x" in flags else ["--exclude-standard"]

    def untracked(*options: str) -> list[str]:
        listing = ("ls-files", "-z", "--others", "--directory", "--full-name")
        return git.names(discard.ask(*listing, *options, *patterns, "--", *pathspecs))

    ignored = untracked("--ignored") if patterns else []
    names = ignored if "-X" in flags else untracked()
    spared = set() if "-X" in flags else {repository.path(name.rstrip("/")) for name in ignored}
    takes_repositories = len(flags.get("-f", ())) > 1
    here = spellings.real_path(discard.call.cwd)
    passed = "\0"  # the last folder, with which all that is in it was taken or left
    for name in sorted(names):
        is_folder = name.endswith("/")
        is_entered = "-d" in flags or pathspecs or repository.path(name[:-1]) == here
        if name.startswith(passed):
            continue
        passed = name if is_folder else passed
        if is_entered or not is_folder:
            discard.take(name, lambda item: item.path in spared or (not takes_repositories and _is_repository(item)))


def _drop_stash(discard: Discard) -> None:
    position = "".join(discard.words[1:2]).removeprefix("refs/").removeprefix("stash@{").removesuffix("}") or "0"
    stashes = discard.repository.stashes(discard.deadline)
    if position.isdecimal():
        stashes = stashes[int(position) :][:1]
    else:
        discard.found.doubts.add("superset")
    discard.git.stashes = stashes
    discard.confirm(bool(stashes))


def _clear_stashes(discard: Discard) -> None:
    discard.git.stashes = discard.repository.stashes(discard.deadline)


def _delete_branches(discard: Discard) -> None:
    lines = discard.ask("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads").split("\n")
    tips = dict(line.split(" ") for line in lines if line)
    branches = discard.git.branches = [name for name in discard.words if name in tips]
    discard.confirm(0 < len(branches) == len(discard.words))
    if branches:
        selection = [*(tips[name] for name in branches), "--not", *_other_refs(branches)]
        discard.git.commits = discard.repository.commits(selection, discard.deadline)


def _remove_worktree(discard: Discard) -> None:
    top = spellings.real_path(os.path.join(discard.call.cwd, discard.words[-1]))
    linked, item = Repositories().at(top), look_at(top)
    if not linked or not item or linked.top != top or linked.git_folder == linked.common_folder:
        discard.found.doubts.add("incomplete")  # git also takes the last part of a work tree's path
        return
    discard.found.roots.append(top)
    discard.found.add_tree(item, discard.deadline, discard.unentered)
    discard.git.commits = linked.commits(["HEAD", "--not", *_other_refs([])], discard.deadline)


_READERS: dict[GitDiscard, Callable[[Discard], None]] = {
    "reset": _reset,
    "switch": _checkout_force,
    "checkout": _checkout_paths,
    "restore": _restore,
    "remove": _remove,
    "clean": _clean,
    "stash": _drop_stash,
    "new stash": _stash_and_drop,
    "stashes": _clear_stashes,
    "branch": _delete_branches,
    "work tree": _remove_worktree,
}
