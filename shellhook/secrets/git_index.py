"""Which files git would take in, where that matters for a secret."""

from __future__ import annotations

import os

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


class Staging:
    """A git command that takes files into a commit."""

    def __init__(self, call: Call) -> None:
        flags, is_commit = call.flags, call.operands[0] == "commit"
        self.effect = Effect("change", call.program, call)
        self.pathspecs = call.operands[1:] if call.known and call.operands[1:] else [":/"]
        self.staged = is_commit
        is_wide = not {"-a", "--all", "-A", "-u", "--update"}.isdisjoint(flags)
        self.edited = is_wide or bool(call.operands[1:])
        self.new = self.edited and not is_commit and {"-u", "--update", "-p", "--patch"}.isdisjoint(flags)
        self.ignored = self.new and ("-f" in flags or "--force" in flags)


def stagings(line: Line) -> list[Staging]:
    found = []
    for call in filter(screening.is_staging, line.calls):
        is_dry_run = "--dry-run" in call.flags or ("-n" in call.flags and call.operands[0] != "commit")
        if not (is_dry_run or "--help" in call.flags or call.host):
            found.append(Staging(call))
    return found


def is_ignored(path: str, reach: Reach) -> bool:
    repository = Repositories().at(path)
    try:
        return repository is not None and path != repository.top and bool(repository.ignored([path], reach.deadline))
    except (OverBudget, git.GitError):
        return False


def is_committed(path: str, reach: Reach) -> bool:
    """Whether HEAD has the file just as it is."""
    repository = Repositories().at(os.path.dirname(path))
    try:
        committed = repository.committed([path], reach.deadline) if repository else {}
        return any(has_content(path, os.lstat(path), blob, reach.deadline) for blob, _ in committed.values())
    except (OverBudget, OSError, git.GitError):
        return False


def is_bound_for_git(path: str, reach: Reach) -> bool:
    """Whether git tracks the file, or would take it in under a name that raises no suspicion."""
    repository = Repositories().at(os.path.dirname(path))
    if repository is None or path.startswith(repository.git_folder + "/"):
        return False
    try:
        if repository.index_below([path], reach.deadline):
            return True
        return not places.may_hold_secret(path) and not repository.ignored([path], reach.deadline)
    except (OverBudget, git.GitError):
        return False


def taken(staging: Staging, reach: Reach | None) -> list[str]:
    """The files that may hold secrets, of those that it would add to a commit or change in one."""
    cwd = staging.effect.call.cwd if staging.effect.call else ""
    named = [path for word in staging.pathspecs if places.is_secret(path := os.path.join(cwd, word))]
    if reach is None or not cwd:
        return named
    try:
        return _listed(staging, spellings.real_path(cwd), reach.deadline)
    except (OverBudget, OSError, git.GitError):
        return named


def repository_at(cwd: str) -> Repository:
    repository = Repositories().at(cwd)
    if repository is None:
        raise git.GitError("there is no repository, or the line has yet to make it")
    return repository


def suspects(cwd: str, options: list[str], pathspecs: list[str], deadline: Deadline) -> list[str]:
    found: list[str] = []
    for name in git.names(git.ask(cwd, ["ls-files", "-z", "--full-name", *options, "--", *pathspecs], deadline)):
        deadline.check()
        if places.may_hold_secret("/" + name) and not disposable.is_cache(name) and len(found) < _MOST_FILES:
            found.append(name)
    return found


def untracked(with_ignored: bool) -> list[str]:
    return ["--others"] if with_ignored else ["--others", "--exclude-standard"]


def _listed(staging: Staging, cwd: str, deadline: Deadline) -> list[str]:
    repository = repository_at(cwd)

    def listed(options: list[str]) -> list[str]:
        return list(map(repository.path, suspects(cwd, options, staging.pathspecs, deadline)))

    found = listed(untracked(staging.ignored)) if staging.new else []
    try:
        indexed = listed(["--cached"])
    except OverBudget:  # what is new is known all the same
        return found
    committed = repository.committed(indexed, deadline) if indexed else {}
    for name, entries in (repository.index_below(indexed, deadline) if indexed else {}).items():
        path, blob = repository.path(name), entries[0].blob
        if path not in indexed or not os.path.isfile(path):
            continue
        is_staged = staging.staged and committed.get(name, ("", 0))[0] != blob
        is_edited = staging.edited and not repository.is_untouched(entries[0], os.lstat(path))
        if is_staged or (is_edited and not has_content(path, os.lstat(path), blob, deadline)):
            found.append(path)
    return found
