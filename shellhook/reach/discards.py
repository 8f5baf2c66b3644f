"""Works out what a git command would throw away: edits, untracked files, commits and stashes."""

import os
import stat
from collections.abc import Callable, Container

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Call, Effect, Line
from shellhook.core.vocabulary import GitDiscard
from shellhook.effects.queries import roles
from shellhook.git import running as git
from shellhook.git.folders import is_work_tree_top
from shellhook.git.repository import SKIP_WORKTREE, SUBMODULE, Repositories, Repository, Staged, has_content
from shellhook.reach.contents import Contents, DiscardedWork, Item, item_at
from shellhook.system import spellings

_WHOLE_TREE = [":/"]


def discarded_by(effect: Effect, line: Line, deadline: Deadline, unentered: Container[str]) -> Contents:
    """Return what an effect of the kind `discard` would take, as its repository stands now."""
    contents = Contents(effect)
    call = effect.call
    how = effect.rule.get("discards") if effect.rule else None
    repository = Repositories().at(spellings.real_path(call.cwd)) if call and call.cwd else None
    if not (how and call and repository) or roles.redirects_git(line):
        contents.doubts.add("incomplete")
        return contents
    discard = _Discard(contents, call, repository, unentered, deadline)
    git_options = call.argv[: call.argv.index(call.operands[0])]
    discard.doubt_unless(call.known and "-c" not in git_options)
    try:
        _COMMANDS[how](discard)
    except (OverBudget, OSError, git.GitError):
        contents.doubts.add("incomplete")
    return contents


def _is_repository(item: Item) -> bool:
    return item.is_folder and is_work_tree_top(item.path)


class _Discard:
    """Fills in the contents of one git command. Its methods are the steps that the commands have in common."""

    def __init__(
        self, contents: Contents, call: Call, repository: Repository, unentered: Container[str], deadline: Deadline
    ) -> None:
        self.contents = contents
        self.call = call
        self.repository = repository
        self.unentered = unentered
        self.deadline = deadline
        self.work = contents.git = DiscardedWork(repository)
        self.operands = call.operands[1:]  # without the subcommand
        self.branch = ""  # the full name of the branch that is checked out, or HEAD if none is

    def doubt_unless(self, is_sure: bool) -> None:
        if not is_sure:
            self.contents.doubts.add("unconfirmed")

    def ask(self, *arguments: str, allowed: int = 0) -> str:
        return git.ask(self.call.cwd, arguments, self.deadline, allowed=allowed)

    def read_head(self) -> None:
        output = self.ask("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--show-toplevel")
        self.work.head, self.branch, top = output[:-1].split("\n", 2)
        self.work.next_head = self.work.head
        if top != self.repository.top:
            raise git.GitError("the work tree is elsewhere")

    def find_commit(self, name: str) -> str:
        """Return the id of the commit with this name, or "" if there is none."""
        if name == "-":
            name = "@{-1}"
        if name.startswith("-"):
            return ""
        return self.ask("rev-parse", "--quiet", "--verify", name + "^{commit}", allowed=1).strip()

    def commit_to_check_out(self, name: str) -> str:
        """Return the commit with this name. HEAD stands in for an unknown one, since the edits are lost either way."""
        commit = self.work.head if name in ("", "HEAD") else self.find_commit(name)
        self.doubt_unless(bool(commit))
        return commit or self.work.head

    def pathspecs(self, words: list[str]) -> list[str]:
        """Return the words as pathspecs, or the whole tree if the command may have others that are not known."""
        if self.call.known and "--pathspec-from-file" not in self.call.flags:
            return words
        self.contents.doubts.add("superset")
        return _WHOLE_TREE

    def move_head(self, name: str, keeps_branch: bool) -> None:
        """Note the files and the commits that are lost when HEAD is forced to another commit."""
        self.read_head()
        work = self.work
        work.next_head = self.commit_to_check_out(name)
        self.check_out(work.next_head, _WHOLE_TREE)
        stays_reachable = keeps_branch and self.branch != "HEAD"
        if work.next_head != work.head and not stays_reachable:
            others = _all_refs_but([self.branch.removeprefix("refs/heads/")])
            work.commits = self.repository.commits([work.head, "--not", work.next_head, *others], self.deadline)

    def check_out(self, commit: str, pathspecs: list[str], changes_index: bool = True) -> None:
        """Note the files that change when they are put back as the commit has them, or as the index does for ""."""
        differing = self._staged_differently(commit, pathspecs) if commit else set()
        index = self.repository.index_of_changed(pathspecs, self.call.cwd, differing, self.deadline)
        for name in sorted(differing):
            self.add(name)
        for name, entries in index.items():
            if name not in differing and self._is_edited(name, entries[0]):
                self.add(name)
        if differing and changes_index:
            self.note_staged(differing, index, pathspecs)
        if any(entries[0].mode == SUBMODULE for entries in index.values()) and self._enters_submodules():
            self.contents.doubts.add("incomplete")

    def add(self, name: str, is_spared: Callable[[Item], bool] | None = _is_repository) -> None:
        """Add what the work tree has under this name, or the file that is in the way of one of its folders."""
        path = self.repository.path(name.rstrip("/"))
        item = item_at(path)
        if item is None:
            while (item := item_at(path)) is None:
                path = os.path.dirname(path)
            if item.is_folder:
                return
        self.contents.roots.append(path)
        self.contents.add_tree(item, self.deadline, self.unentered, is_spared)

    def note_staged(self, names: set[str], index: dict[str, list[Staged]], pathspecs: list[str]) -> None:
        """Note which of the names have staged content that HEAD lacks."""
        staged = self._staged_differently(self.work.head, pathspecs) & names
        self.work.staged = [self.repository.path(name) for name in sorted(staged) if name in index]

    def _staged_differently(self, commit: str, pathspecs: list[str]) -> set[str]:
        options = ("--cached", "--name-only", "--no-renames", "--ignore-submodules=none", "-z")
        return set(git.split_names(self.ask("diff-index", *options, commit, "--", *pathspecs)))

    def _is_edited(self, name: str, entry: Staged) -> bool:
        self.deadline.check()
        if entry.mode == SUBMODULE:
            return False
        item = item_at(self.repository.path(name))
        if item is None:
            return not entry.flags & SKIP_WORKTREE
        if self.repository.is_untouched(entry, item.status):
            return False
        mode = item.status.st_mode
        has_same_mode = stat.S_ISLNK(mode) or mode & stat.S_IXUSR == int(entry.mode, 8) & stat.S_IXUSR
        return not (has_same_mode and has_content(item.path, item.status, entry.blob, self.deadline))

    def _enters_submodules(self) -> bool:
        if "--recurse-submodules" in self.call.flags:
            return True
        return self.ask("config", "--bool", "submodule.recurse", allowed=1).strip() == "true"


def _all_refs_but(branches: list[str]) -> list[str]:
    return [*(f"--exclude={name}" for name in branches), "--branches", "--tags", "--remotes"]


def _reset(discard: _Discard) -> None:
    discard.move_head(discard.operands[0] if discard.operands else "", keeps_branch=False)


def _checkout_force(discard: _Discard) -> None:
    flags, operands = discard.call.flags, discard.operands
    first = operands[0] if operands else ""
    if flags.get("--") or len(operands) > 1 or (operands and os.path.lexists(f"{discard.call.cwd}/{first}")):
        _checkout_paths(discard)
    else:
        discard.move_head(first, keeps_branch=True)
        discard.doubt_unless({"-B", "-C", "--orphan"}.isdisjoint(flags))


def _checkout_paths(discard: _Discard) -> None:
    discard.read_head()
    operands = discard.operands
    if "--" in discard.call.flags:
        paths = discard.call.flags["--"]
        commit = discard.commit_to_check_out(operands[0]) if len(operands) > len(paths) else ""
    else:
        commit = discard.find_commit(operands[0]) if operands and operands[0] != "." else ""
        paths = operands[1:] if commit else operands
    discard.check_out(commit, discard.pathspecs(paths or _WHOLE_TREE))


def _restore(discard: _Discard) -> None:
    discard.read_head()
    changes_index = "--staged" in discard.call.flags
    source = discard.call.flags.get("--source", [""])[-1]
    commit = discard.commit_to_check_out(source) if source or changes_index else ""
    discard.check_out(commit, discard.pathspecs(discard.operands), changes_index)


def _remove(discard: _Discard) -> None:
    discard.read_head()
    pathspecs = discard.pathspecs(discard.operands)
    index = discard.repository.index(pathspecs, discard.call.cwd, discard.deadline)
    for name in index:
        discard.add(name, is_spared=None)
    discard.note_staged(set(index), index, pathspecs)


def _clean(discard: _Discard) -> None:
    _add_untracked(discard, discard.call.flags, discard.pathspecs(discard.operands))


def _stash_and_drop(discard: _Discard) -> None:
    discard.read_head()
    flags, operands = discard.call.flags, discard.operands
    paths = flags.get("--") or (operands[1:] if operands[:1] == ["push"] else [])
    pathspecs = discard.pathspecs(paths or _WHOLE_TREE)
    discard.check_out(discard.work.head, pathspecs)
    if "-a" in flags:
        _add_untracked(discard, {"-d": [], "-x": []}, pathspecs)
    elif "-u" in flags:
        _add_untracked(discard, {"-d": []}, pathspecs)


def _add_untracked(discard: _Discard, flags: dict[str, list[str]], pathspecs: list[str]) -> None:
    """Add what `git clean` would delete with these flags."""
    repository = discard.repository
    exclusions = [f"--exclude={pattern}" for pattern in flags.get("-e", ())]
    if "-x" not in flags:
        exclusions.append("--exclude-standard")

    def untracked(*options: str) -> list[str]:
        listing = ("ls-files", "-z", "--others", "--directory", "--full-name")
        return git.split_names(discard.ask(*listing, *options, *exclusions, "--", *pathspecs))

    ignored = untracked("--ignored") if exclusions else []
    names = ignored if "-X" in flags else untracked()
    spared = set() if "-X" in flags else {repository.path(name.rstrip("/")) for name in ignored}
    takes_repositories = len(flags.get("-f", ())) > 1

    def is_spared(item: Item) -> bool:
        return item.path in spared or (not takes_repositories and _is_repository(item))

    here = spellings.real_path(discard.call.cwd)
    last_folder = None  # what is in a folder is taken or left along with it
    for name in sorted(names):
        if last_folder and name.startswith(last_folder):
            continue
        is_folder = name.endswith("/")
        if is_folder:
            last_folder = name
        if not is_folder or "-d" in flags or pathspecs or repository.path(name[:-1]) == here:
            discard.add(name, is_spared)


def _drop_stash(discard: _Discard) -> None:
    name = discard.operands[1] if len(discard.operands) > 1 else ""
    position = name.removeprefix("refs/").removeprefix("stash@{").removesuffix("}") or "0"
    stashes = discard.repository.stashes(discard.deadline)
    if position.isdecimal():
        stashes = stashes[int(position) : int(position) + 1]
    else:
        discard.contents.doubts.add("superset")
    discard.work.stashes = stashes
    discard.doubt_unless(bool(stashes))


def _clear_stashes(discard: _Discard) -> None:
    discard.work.stashes = discard.repository.stashes(discard.deadline)


def _delete_branches(discard: _Discard) -> None:
    lines = discard.ask("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads").split("\n")
    tips = dict(line.split(" ") for line in lines if line)
    branches = discard.work.branches = [name for name in discard.operands if name in tips]
    discard.doubt_unless(0 < len(branches) == len(discard.operands))
    if branches:
        selection = [*(tips[name] for name in branches), "--not", *_all_refs_but(branches)]
        discard.work.commits = discard.repository.commits(selection, discard.deadline)


def _remove_work_tree(discard: _Discard) -> None:
    top = spellings.real_path(os.path.join(discard.call.cwd, discard.operands[-1]))
    linked = Repositories().at(top)
    item = item_at(top)
    if not linked or not item or linked.top != top or linked.git_folder == linked.common_folder:
        discard.contents.doubts.add("incomplete")  # git also accepts just the last part of a work tree's path
        return
    discard.contents.roots.append(top)
    discard.contents.add_tree(item, discard.deadline, discard.unentered)
    discard.work.commits = linked.commits(["HEAD", "--not", *_all_refs_but([])], discard.deadline)


# The keys are the values of `discards` in the rule files.
_COMMANDS: dict[GitDiscard, Callable[[_Discard], None]] = {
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
    "work tree": _remove_work_tree,
}
