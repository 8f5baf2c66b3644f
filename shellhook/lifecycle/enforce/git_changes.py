"""Asks git which guarded files a command such as `git switch` or `git stash` would change in the work tree."""

import os
from collections.abc import Iterator

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.effects.queries.git_work import GitWork
from shellhook.git import running as git
from shellhook.git.repository import Repository, has_content
from shellhook.lifecycle.project.layout import Project
from shellhook.settings import PROJECT_FILE
from shellhook.system import spellings

_GIT_SECONDS = 5
_NAMES_ONLY = ("--name-only", "--no-renames", "-z")


def guarded_files_changed(work: GitWork, cwd: str, top: str, project: Project) -> list[str] | None:
    """List the guarded files that the work would change, relative to the root. Return None if git cannot tell.

    Before the merge every project file is guarded. After it, only `logos/` and the project's settings are.
    """
    names = ("logos", PROJECT_FILE) if project.is_merged else (".",)
    guarded = [os.path.relpath(spellings.real_path(project.path(name)), top) for name in names]
    query = _GitQuery(Repository(top), [name for name in guarded if not name.startswith("../")])
    try:
        changed = set(query.changed_by(work))
        if changed and work.paths:
            changed &= query.matched_by_pathspecs(work, cwd)
    except (git.GitError, OverBudget):
        return None
    return [os.path.relpath(os.path.join(top, name), project.root) for name in sorted(changed)]


class _GitQuery:
    """Questions about the guarded paths, which share one deadline. Names are relative to the top of the work tree."""

    def __init__(self, repository: Repository, guarded: list[str]) -> None:
        self._repository = repository
        self._guarded = guarded
        self._deadline = Deadline(_GIT_SECONDS)

    def changed_by(self, work: GitWork) -> Iterator[str]:
        """Yield what the work would change if it had no pathspecs."""
        if work.resets:
            yield from self._uncommitted()
        if work.cleans_ignored and work.cleans:
            yield from self._list("ls-files", "-z", "--others")
        elif work.cleans:
            yield from self._list("ls-files", "-z", "--others", "--exclude-standard")
        if work.moves_to:
            yield from self._list("diff-tree", "-r", *_NAMES_ONLY, "--end-of-options", "HEAD", work.moves_to)
        if work.joins:
            base = git.ask(self._repository.top, ["merge-base", "--", "HEAD", work.joins], self._deadline).strip()
            yield from self._list("diff-tree", "-r", *_NAMES_ONLY, "--end-of-options", base, work.joins)
        if work.replays:
            options = ("--no-walk", "--format=", "-m", "--first-parent", "--full-history", *_NAMES_ONLY)
            yield from self._list("log", *options, "--end-of-options", *work.replays)

    def matched_by_pathspecs(self, work: GitWork, cwd: str) -> set[str]:
        arguments = ["ls-files", "-z", "--full-name", "--cached", f"--with-tree={work.moves_to or 'HEAD'}"]
        if work.cleans:
            arguments.append("--others")
        return set(git.split_names(git.ask(cwd, [*arguments, "--", *work.paths], self._deadline)))

    def _list(self, *arguments: str) -> list[str]:
        command = ["--literal-pathspecs", *arguments, "--", *self._guarded]
        return git.split_names(git.ask(self._repository.top, command, self._deadline))

    def _uncommitted(self) -> Iterator[str]:
        """Yield the tracked files that differ from HEAD, in the index or on disk."""
        repository = self._repository
        paths = [os.path.normpath(repository.path(name)) for name in self._guarded]
        committed = repository.committed(paths, self._deadline)
        index = repository.index_below(paths, self._deadline)
        yield from committed.keys() ^ index.keys()
        for name in committed.keys() & index.keys():
            path = repository.path(name)
            staged = index[name][0]
            if staged.blob != committed[name][0] or not os.path.lexists(path):
                yield name
                continue
            status = os.lstat(path)
            if not (repository.is_untouched(staged, status) or has_content(path, status, staged.blob, self._deadline)):
                yield name
