"""Records what the project's files held when they were verified, so that `archive` can tell whether they still do."""

import contextlib
import hashlib
import json
import os
import stat
from pathlib import Path

from shellhook.core import folders, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.project import inventory, layout
from shellhook.lifecycle.project.layout import Project


def take(project: Project) -> str:
    """Return one digest of all the files. The digest of each file goes to the cache, only to name what has changed."""
    listing = _listing(project)
    with contextlib.suppress(OSError):
        writing.write_atomically(_listing_path(project), listing, durable=False)
    return hashlib.sha256(listing).hexdigest()


def changes_since_verify(project: Project) -> list[str] | None:
    """Return None if nothing has changed. Otherwise list the changed files, or none if they cannot be named."""
    verified = _verified_fingerprint(project)
    if not verified:  # OpenLogos leaves an empty marker, so there is only its time to go by
        since = os.stat(project.path(f"{project.folder}/VERIFY_PASS")).st_mtime_ns
        newer = [name for name in inventory.project_files(project) if os.lstat(project.path(name)).st_mtime_ns > since]
        return newer or None
    listing = _listing(project)
    if hashlib.sha256(listing).hexdigest() == verified:
        return None
    with contextlib.suppress(OSError):
        earlier = Path(_listing_path(project)).read_bytes()
        if hashlib.sha256(earlier).hexdigest() == verified:
            return sorted({name for name, _ in json.loads(earlier).items() ^ json.loads(listing).items()})
    return []


def code_newer_than(project: Project, moment: float) -> list[str]:
    """List the files outside `logos/` that were written, moved or deleted after that time."""

    def is_newer(name: str) -> bool:
        # A deletion shows in its folder's time. The root's says nothing, since each of our commands writes there.
        while name and not os.path.lexists(project.path(name)):
            name = os.path.dirname(name)
        return bool(name) and os.lstat(project.path(name)).st_ctime > moment

    deleted = [name for name in inventory.known_to_git(project.root) if not os.path.lexists(project.path(name))]
    names = inventory.project_files(project) + deleted
    return [name for name in names if not is_within(name, "logos") and is_newer(name)]


def _verified_fingerprint(project: Project) -> str:
    fields = layout.marker_fields(project, "VERIFY_PASS")
    if "fingerprint" in fields and fields.get("version") != layout.MARKER_VERSION:
        marker = f"{project.folder}/VERIFY_PASS"
        raise UserError(tr("{file} was written by a newer shellhook; upgrade, or run `shellhook verify`", file=marker))
    return str(fields.get("fingerprint") or "")


def _listing(project: Project) -> bytes:
    return json.dumps({name: _digest(f"{project.root}/{name}") for name in inventory.project_files(project)}).encode()


def _listing_path(project: Project) -> str:
    return f"{folders.cache()}/verified-{hashlib.sha256(os.fsencode(project.root)).hexdigest()[:16]}"


def _digest(path: str) -> str:
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        return "link " + os.readlink(path)
    if not stat.S_ISREG(status.st_mode) or not os.access(path, os.R_OK):
        return f"unread {status.st_size} {status.st_mtime_ns}"
    with open(path, "rb", buffering=0) as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    is_executable = status.st_mode & stat.S_IXUSR
    return digest + "x" if is_executable else digest
