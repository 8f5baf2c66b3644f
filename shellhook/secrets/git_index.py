"""Asks git which files that may hold secrets it tracks, ignores, or would take into a commit."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from shellhook import places
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Call, Effect, Line
from shellhook.git import running as git
from shellhook.git.repository import Repositories, Repository, has_content
from shellhook.places import disposable
from shellhook.reach.line import Reach
from shellhook.secrets import screening
from shellhook.system import spellings

_MOST_FILES = 200


class Staging(NamedTuple):
    """A `git add` or a `git commit`, and which kinds of file it takes."""

    effect: Effect
    pathspecs: list[str]
    takes_staged: bool
    takes_edited: bool
    takes_untracked: bool
    takes_ignored: bool


def stagings(line: Line) -> list[Staging]:
    """Return the line's commands that really add or commit files on this machine."""
    found = []
    for call in filter(screening.is_staging, line.calls):
        is_dry_run = "--dry-run" in call.flags or ("-n" in call.flags and call.operands[0] != "commit")
        if not (is_dry_run or "--help" in call.flags or call.host):
            found.append(_read_staging(call))
    return found


def _read_staging(call: Call) -> Staging:
    subcommand, *paths = call.operands
    is_commit = subcommand == "commit"
    takes_edited = bool(paths) or not {"-a", "--all", "-A", "-u", "--update"}.isdisjoint(call.flags)
    takes_untracked = takes_edited and not is_commit and {"-u", "--update", "-p", "--patch"}.isdisjoint(call.flags)
    return Staging(
        Effect("change", call.program, call),
        pathspecs=paths if call.known and paths else [":/"],
        takes_staged=is_commit,
        takes_edited=takes_edited,
        takes_untracked=takes_untracked,
        takes_ignored=takes_untracked and ("-f" in call.flags or "--force" in call.flags),
    )


def is_ignored(path: str, reach: Reach) -> bool:
    repository = Repositories().at(path)
    try:
        return repository is not None and path != repository.top and bool(repository.ignored([path], reach.deadline))
    except (OverBudget, git.GitError):
        return False


def is_committed(path: str, reach: Reach) -> bool:
    """Return whether HEAD has the file just as it is."""
    repository = Repositories().at(os.path.dirname(path))
    try:
        committed = repository.committed([path], reach.deadline) if repository else {}
        return any(has_content(path, os.lstat(path), blob, reach.deadline) for blob, _ in committed.values())
    except (OverBudget, OSError, git.GitError):
        return False


def is_bound_for_git(path: str, reach: Reach) -> bool:
    """Return whether git tracks the file, or would take it in under a name that raises no suspicion."""
    repository = Repositories().at(os.path.dirname(path))
    if repository is None or path.startswith(repository.git_folder + "/"):
        return False
    try:
        if repository.index_below([path], reach.deadline):
            return True
        return not places.may_hold_secret(path) and not repository.ignored([path], reach.deadline)
    except (OverBudget, git.GitError):
        return False


def suspects_taken(staging: Staging, reach: Reach | None) -> list[str]:
    """Return the files that may hold secrets, among those that the command would add or change in a commit.

    If git cannot be asked, these are the secrets files that the command names.
    """
    cwd = staging.effect.call.cwd if staging.effect.call else ""
    named = [path for word in staging.pathspecs if places.is_secret(path := os.path.join(cwd, word))]
    if reach is None or not cwd:
        return named
    try:
        return _ask_which_are_taken(staging, spellings.real_path(cwd), reach.deadline)
    except (OverBudget, OSError, git.GitError):
        return named


def repository_at(cwd: str) -> Repository:
    """Return the repository that a folder lies in. Raises GitError if there is none."""
    repository = Repositories().at(cwd)
    if repository is None:
        raise git.GitError("there is no repository, or the line has yet to make it")
    return repository


def suspects(cwd: str, options: list[str], pathspecs: Sequence[str], deadline: Deadline) -> list[str]:
    """Return the names that `git ls-files` lists with these options, and that may be of secrets files."""
    found: list[str] = []
    for name in git.split_names(git.ask(cwd, ["ls-files", "-z", "--full-name", *options, "--", *pathspecs], deadline)):
        deadline.check()
        if places.may_hold_secret("/" + name) and not disposable.is_cache(name) and len(found) < _MOST_FILES:
            found.append(name)
    return found


def untracked_options(with_ignored: bool) -> list[str]:
    """Return the options that make `git ls-files` list untracked files."""
    return ["--others"] if with_ignored else ["--others", "--exclude-standard"]


def _ask_which_are_taken(staging: Staging, cwd: str, deadline: Deadline) -> list[str]:
    repository = repository_at(cwd)

    def listed(options: list[str]) -> list[str]:
        return list(map(repository.path, suspects(cwd, options, staging.pathspecs, deadline)))

    found = listed(untracked_options(staging.takes_ignored)) if staging.takes_untracked else []
    try:
        indexed = listed(["--cached"])
    except OverBudget:  # the untracked files are known all the same
        return found
    if not indexed:
        return found
    committed = {name: blob for name, (blob, _) in repository.committed(indexed, deadline).items()}
    for name, entries in repository.index_below(indexed, deadline).items():
        path = repository.path(name)
        blob = entries[0].blob
        if path not in indexed or not os.path.isfile(path):
            continue
        is_staged = staging.takes_staged and committed.get(name) != blob
        is_edited = staging.takes_edited and not repository.is_untouched(entries[0], os.lstat(path))
        if is_staged or (is_edited and not has_content(path, os.lstat(path), blob, deadline)):
            found.append(path)
    return found
