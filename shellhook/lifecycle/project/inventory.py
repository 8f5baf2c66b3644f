"""Lists a project's own files: those that git tracks or would track, less caches and what the lifecycle writes."""

import os
from collections.abc import Iterable, Iterator

from shellhook.agents.hosts.notes import HostNotes
from shellhook.core import folders
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.paths import is_within
from shellhook.git import running as git
from shellhook.lifecycle.project import layout, suites
from shellhook.places import disposable

_GIT_SECONDS = 120
# These change with the lifecycle itself, or with each run of the tests.
_LEFT_OUT = (layout.CHANGES, layout.GUARD, layout.WORK_FOLDER, layout.REPORTS, ".coverage")


def project_files(project: layout.Project) -> list[str]:
    """List the project's files, relative to its root. The specs count even if git ignores them."""
    specs = [f"{layout.RESOURCES}/{name}" for name in _walk(project.path(layout.RESOURCES))]
    left_out = tuple(f"{name}/" for name in (*_LEFT_OUT, *suites.outputs(project)))
    notes = HostNotes(folders.home(), os.environ)
    return sorted(
        name
        for name in {*_files_in(project.root), *specs}
        if not (f"{name}/".startswith(left_out) or disposable.is_cache(name) or notes.holds(f"{project.root}/{name}"))
    )


def without_by_products(root: str, names: Iterable[str]) -> list[str]:
    """Leave out caches, and what git ignores outside `logos/`. The files need not exist any more."""
    kept = [name for name in names if not disposable.is_cache(name) and name != ".coverage"]
    if not kept:
        return []
    question = git.as_input((f"./{name}" for name in kept), end="\0")
    try:
        answer = git.ask(root, ["check-ignore", "-z", "--stdin"], Deadline(_GIT_SECONDS), question, allowed=1)
    except (git.GitError, OverBudget):
        return [name for name in kept if name.partition("/")[0] not in disposable.BUILD_FOLDERS]
    ignored = set(git.split_names(answer))
    return [name for name in kept if f"./{name}" not in ignored or is_within(name, "logos")]


def known_to_git(folder: str) -> list[str]:
    """List what git tracks or would track in the folder, even if it has been deleted. Outside git, that is nothing."""
    arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        return git.split_names(git.ask(folder, arguments, Deadline(_GIT_SECONDS)))
    except (git.GitError, OverBudget):
        return []


def _files_in(folder: str) -> Iterator[str]:
    """Yield the files that git knows, in nested repositories too. If it knows none, yield all but build folders."""
    for name in known_to_git(folder) or _walk(folder, disposable.BUILD_FOLDERS):
        path = f"{folder}/{name}"
        if os.path.isfile(path) or os.path.islink(path):
            yield name
        elif os.path.exists(f"{path}/.git") and name.strip("./"):
            yield from (os.path.join(name, inner) for inner in _files_in(path))


def _walk(top: str, skipped_at_top: frozenset[str] = frozenset()) -> list[str]:
    found = []
    for folder, subfolders, names in os.walk(top):
        skipped = {".git", *disposable.CACHE_FOLDERS}
        if folder == top:
            skipped |= skipped_at_top
        subfolders[:] = [name for name in subfolders if name not in skipped]
        found += [os.path.relpath(os.path.join(folder, name), top) for name in names]
    return found
