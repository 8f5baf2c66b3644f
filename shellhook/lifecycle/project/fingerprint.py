"""What the project's files held when they were verified, so that `archive` can tell whether they still do."""

import contextlib
import hashlib
import json
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from shellhook.agents.hosts.notes import HostNotes
from shellhook.core import folders, writing
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.git import running as git
from shellhook.lifecycle.project import layout, suites
from shellhook.places import disposable

FORMAT_VERSION = 1
_GIT_SECONDS = 120
# These move with the lifecycle itself, or with each run of the tests.
_LEFT_OUT = (layout.CHANGES, layout.GUARD, layout.WORK_FOLDER, layout.REPORTS, ".coverage")


def take(project: layout.Project) -> str:
    """One digest for the marker. The digest of each file goes to the cache, only to name what has changed."""
    listing = _listing(project)
    with contextlib.suppress(OSError):
        writing.write_atomically(_listing_path(project), listing, durable=False)
    return hashlib.sha256(listing).hexdigest()


def changes_since_verify(project: layout.Project) -> list[str] | None:
    """None if nothing has changed; otherwise the files, as far as they can be named."""
    marker = f"{project.folder}/VERIFY_PASS"
    verified = _recorded(project, marker)
    if not verified:  # OpenLogos leaves an empty marker, which has only its time to go by
        since = os.stat(project.path(marker)).st_mtime_ns
        return [name for name in project_files(project) if os.lstat(project.path(name)).st_mtime_ns > since] or None
    listing = _listing(project)
    if hashlib.sha256(listing).hexdigest() == verified:
        return None
    with contextlib.suppress(OSError), open(_listing_path(project), "rb") as file:
        if hashlib.sha256(earlier := file.read()).hexdigest() == verified:
            return sorted({name for name, _ in json.loads(earlier).items() ^ json.loads(listing).items()})
    return []


def code_newer_than(project: layout.Project, moment: float) -> list[str]:
    """Return the code that was written, moved or deleted after that time."""

    def is_newer(name: str) -> bool:
        # A deletion shows in its folder's time. The root's says nothing, since each of our commands writes there.
        parts = (each for each in (Path(name), *Path(name).parents[:-1]) if os.path.lexists(project.path(str(each))))
        return (part := next(parts, None)) is not None and os.lstat(project.path(str(part))).st_ctime > moment

    deleted = (name for name in _known_to_git(project.root) if not os.path.lexists(project.path(name)))
    return [name for name in (*project_files(project), *deleted) if not is_within(name, "logos") and is_newer(name)]


def _recorded(project: layout.Project, marker: str) -> str:
    try:
        record = layout.parse_object(layout.read_file(project.root, marker) or "", marker)
    except layout.BrokenStateError:
        return ""
    if "fingerprint" in record and record.get("version") != FORMAT_VERSION:
        raise UserError(tr("{file} was written by a newer shellhook; upgrade, or run `shellhook verify`", file=marker))
    return str(record.get("fingerprint") or "")


def _listing(project: layout.Project) -> bytes:
    return json.dumps({name: _digest(project.path(name)) for name in project_files(project)}).encode()


def _listing_path(project: layout.Project) -> str:
    return f"{folders.cache()}/verified-{hashlib.sha256(os.fsencode(project.root)).hexdigest()[:16]}"


def project_files(project: layout.Project) -> list[str]:
    left_out = (*_LEFT_OUT, *suites.outputs(project))
    names = {*_below(project.root), *(f"{layout.RESOURCES}/{name}" for name in _walk(project.path(layout.RESOURCES)))}
    notes = HostNotes(folders.home(), os.environ)
    names = {name for name in names if not notes.holds(project.path(name))}
    return sorted(
        name for name in names if not disposable.is_cache(name) and not any(is_within(name, part) for part in left_out)
    )


def without_by_products(root: str, names: Iterable[str]) -> list[str]:
    """Return those that are project files, or were before they were deleted."""
    kept = [name for name in names if not disposable.is_cache(name) and name != ".coverage"]
    asked = git.joined((f"./{name}" for name in kept), end="\0")
    try:
        answer = git.ask(root, ["check-ignore", "-z", "--stdin"], Deadline(_GIT_SECONDS), asked, 1) if kept else ""
    except (git.GitError, OverBudget):
        return [name for name in kept if name.partition("/")[0] not in disposable.BUILD_FOLDERS]
    ignored = set(git.names(answer))
    return [name for name in kept if f"./{name}" not in ignored or is_within(name, "logos")]


def _below(folder: str) -> Iterator[str]:
    """What git tracks or would track. Where git knows of nothing, all but the folders that builds make."""
    for name in _known_to_git(folder) or _walk(folder, disposable.BUILD_FOLDERS):
        path = os.path.join(folder, name)
        if os.path.islink(path) or os.path.isfile(path):
            yield name
        elif os.path.exists(f"{path}/.git") and name.strip("./"):
            yield from (os.path.join(name, inner) for inner in _below(path))


def _known_to_git(folder: str) -> list[str]:
    arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        return git.names(git.ask(folder, arguments, Deadline(_GIT_SECONDS)))
    except (git.GitError, OverBudget):
        return []


def _walk(top: str, skipped_at_top: frozenset[str] = frozenset()) -> list[str]:
    found = []
    for folder, below, names in os.walk(top):
        skipped = {".git", *disposable.CACHE_FOLDERS, *(skipped_at_top if folder == top else ())}
        below[:] = [name for name in below if name not in skipped]
        found += [os.path.relpath(os.path.join(folder, name), top) for name in names]
    return found


def _digest(path: str) -> str:
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        return "link " + os.readlink(path)
    if not stat.S_ISREG(status.st_mode) or not os.access(path, os.R_OK):
        return f"unread {status.st_size} {status.st_mtime_ns}"
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32] + "x" * bool(status.st_mode & stat.S_IXUSR)
