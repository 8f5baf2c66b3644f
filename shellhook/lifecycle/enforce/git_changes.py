"""Asks git whether a piece of git work would change `logos/`, the project's settings or, before the merge, any file."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.effects.git_work import GitWork
from shellhook.git import running as git
from shellhook.git.repository import Repository, has_content
from shellhook.lifecycle.project.layout import MERGED_STEPS, Project
from shellhook.settings import PROJECT_FILE
from shellhook.system import spellings

_SECONDS = 5
_NAMES = ("--name-only", "--no-renames", "-z")


def first_changed(work: GitWork, cwd: str, top: str, project: Project) -> str | None:
    """One such file, from the project's root. Empty if there is none, and None if git cannot tell."""
    names = ("logos", PROJECT_FILE) if project.step in MERGED_STEPS else (".",)
    guarded = [os.path.relpath(spellings.real_path(project.path(name)), top) for name in names]
    questions = _Questions(Repository(top), [name for name in guarded if not name.startswith("../")])
    try:
        changed = set(questions.changed_by(work))
        if changed and work.paths:
            changed &= questions.chosen_by(work, cwd)
    except (git.GitError, OverBudget):
        return None
    return os.path.relpath(os.path.join(top, min(changed)), project.root) if changed else ""


class _Questions:
    """Names are given from the top of the work tree."""

    def __init__(self, repository: Repository, guarded: list[str]) -> None:
        self._repository, self._guarded, self._deadline = repository, guarded, Deadline(_SECONDS)

    def changed_by(self, work: GitWork) -> Iterator[str]:
        if work.resets:
            yield from self._edited()
        if work.cleans:
            yield from self._names("ls-files", "-z", "--others", *["--exclude-standard"] * (not work.cleans_ignored))
        if work.moves_to:
            yield from self._names("diff-tree", "-r", *_NAMES, "--end-of-options", "HEAD", work.moves_to)
        if work.joins:
            base = git.ask(self._repository.top, ["merge-base", "--", "HEAD", work.joins], self._deadline).strip()
            yield from self._names("diff-tree", "-r", *_NAMES, "--end-of-options", base, work.joins)
        if work.replays:
            options = ("--no-walk", "--format=", "-m", "--first-parent", "--full-history", *_NAMES)
            yield from self._names("log", *options, "--end-of-options", *work.replays)

    def chosen_by(self, work: GitWork, cwd: str) -> set[str]:
        """The files that its pathspecs take in."""
        options = ["--cached", f"--with-tree={work.moves_to or 'HEAD'}", *["--others"] * work.cleans]
        return set(
            git.names(git.ask(cwd, ["ls-files", "-z", "--full-name", *options, "--", *work.paths], self._deadline))
        )

    def _names(self, *arguments: str) -> list[str]:
        asked = ["--literal-pathspecs", *arguments, "--", *self._guarded]
        return git.names(git.ask(self._repository.top, asked, self._deadline))

    def _edited(self) -> Iterator[str]:
        repository, deadline = self._repository, self._deadline
        paths = [os.path.normpath(repository.path(name)) for name in self._guarded]
        committed, index = repository.committed(paths, deadline), repository.index_below(paths, deadline)
        yield from committed.keys() ^ index.keys()
        for name in committed.keys() & index.keys():
            path, staged = repository.path(name), index[name][0]
            if staged.blob != committed[name][0] or not os.path.lexists(path):
                yield name
            elif not repository.is_untouched(staged, status := os.lstat(path)):
                yield from [name] * (not has_content(path, status, staged.blob, deadline))
