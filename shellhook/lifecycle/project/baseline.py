"""The specs as a person last saw them, at the merge or on accepting them, and how they differ now.

Code is held to the specs, so whoever writes the code must not be able to move them unseen. The digests lie in the
change's folder, where no agent may write them. The copies, which serve only to show a diff, lie in the cache.
"""

import contextlib
import hashlib
import io
import json
import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from shellhook.core import folders, writing
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.git import running as git
from shellhook.lifecycle.project import delivery, layout, suites
from shellhook.lifecycle.project.text_files import SpecEdit
from shellhook.lifecycle.project.transaction import Transaction

_FORMAT_VERSION = 1
_GIT_SECONDS = 60
# Reports, notes on the code and borrowed material are written along with the code.
_NOT_SPECS = tuple(f"{layout.RESOURCES}/{name}" for name in ("verify", "implementation", "reference"))


@dataclass(frozen=True)
class Drift:
    edits: list[SpecEdit] = field(default_factory=list)
    unshown: list[str] = field(default_factory=list)  # changed, but there is no earlier copy to compare with

    @property
    def names(self) -> list[str]:
        return sorted([*(edit.path for edit in self.edits), *self.unshown])


def stage(tx: Transaction, project: layout.Project, fragments: list[str] | None = None) -> None:
    """Record the specs as they will be after the commit. `fragments` are the specs that an agent has yet to merge."""
    names = sorted(_names(project))
    contents = {name: content for name in names if (content := _staged(tx, project, name)) is not None}
    digests = {name: digest(content) for name, content in contents.items()}
    record = {"version": _FORMAT_VERSION, "fragments": fragments or [], "specs": digests}
    tx.write(f"{project.folder}/{layout.BASELINE}", json.dumps(record, indent=2) + "\n")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for key, name in {key: name for name, key in digests.items()}.items():
            archive.writestr(key, contents[name])
    with contextlib.suppress(OSError):
        writing.write_atomically(_copies_path(project), packed.getvalue(), durable=False)


def stage_deployment(tx: Transaction, project: layout.Project, anew: bool = False) -> None:
    """Call when a person has read the plan. Unless `anew`, what was approved before stays."""
    name = f"{project.folder}/{layout.DEPLOY_PLAN}"
    if record := delivery.record(project, anew):
        tx.write(name, record)
    else:
        tx.remove(name)


def fragments(project: layout.Project) -> list[str]:
    """The specs that our merge left to an agent."""
    record = _read(project)
    return record[1] if record else []


def drift(project: layout.Project) -> Drift:
    record = _read(project)
    if record is None:
        return _by_time(project)
    found, digests, names = Drift(), record[0], _names(project)
    # What the record names is read only if it is a spec now: a record can arrive with a clone.
    for name in sorted({*filter(_spec_test(project), digests), *names}):
        now = _content(project, name) if name in names else None
        if digests.get(name) == (None if now is None else digest(now)):
            continue
        try:
            found.edits.append(SpecEdit(name, _copy(project, digests[name]) if name in digests else None, now))
        except (OSError, KeyError, zipfile.BadZipFile):
            found.unshown.append(name)
    return found


def _by_time(project: layout.Project) -> Drift:
    """OpenLogos leaves only an empty marker. What is newer than that is compared with the last commit before it."""
    markers = (Path(project.path(project.folder), name) for name in ("SPEC_MERGED", "MERGED"))
    since = max((marker.stat().st_mtime_ns for marker in markers if marker.exists()), default=None)
    if since is None:
        return Drift()

    def is_newer(name: str) -> bool:
        path = Path(project.path(name))
        return next(each for each in (path, *path.parents) if each.exists()).stat().st_mtime_ns > since

    found, present = Drift(), {name for name in _names(project) if os.path.isfile(project.path(name))}
    committed = _committed(project, since)
    for name in filter(is_newer, sorted({*present, *committed})):
        now = _content(project, name)
        if not committed:
            found.unshown.append(name)
            continue
        before = _blob(project, committed[name]) if name in committed else None
        if before is None or now is None or digest(before) != digest(now):
            found.edits.append(SpecEdit(name, before, now))
    found.unshown.extend(sorted(_names(project) - present - committed.keys()))  # a delta made it, and it is gone
    if not committed and not found.unshown:  # a deleted file of cases leaves only its folder's time
        below = (os.path.relpath(folder, project.root) for folder, _, _ in os.walk(project.path(layout.CASES)))
        found.unshown.extend(name + "/" for name in below if is_newer(name))
    return found


def _committed(project: layout.Project, since: int) -> dict[str, str]:
    """Each spec's blob in the last commit before that time. Empty outside git."""
    deadline = Deadline(_GIT_SECONDS)
    try:
        commit = git.ask(project.root, ["rev-list", "-1", f"--min-age={since // 10**9}", "HEAD"], deadline).strip()
        rows = git.names(git.ask(project.root, ["ls-tree", "-rz", commit], deadline)) if commit else []
    except (git.GitError, OverBudget):
        return {}
    is_spec, entries = _spec_test(project), (row.split("\t", 1) for row in rows)
    return {name: about.split()[2] for about, name in entries if about.startswith("100") and is_spec(name)}


def _blob(project: layout.Project, blob: str) -> bytes | None:
    try:
        return b"".join(git.stream(project.root, ["cat-file", "blob", blob], Deadline(_GIT_SECONDS)))
    except (git.GitError, OverBudget):
        return None


def _read(project: layout.Project) -> tuple[dict[str, str], list[str]] | None:
    name = f"{project.folder}/{layout.BASELINE}"
    text = layout.read_file(project.root, name)
    if text is None:
        return None
    try:
        record = json.loads(text)
        if record["version"] != _FORMAT_VERSION:
            raise UserError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=name))
        return {spec: str(key) for spec, key in record["specs"].items()}, list(map(str, record["fragments"]))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(tr("{path} is damaged; delete it and try again", path=name)) from None


def _spec_test(project: layout.Project) -> Callable[[str], bool]:
    """At the root, `spec/` may hold a project's tests, so only what this change merged there is a spec."""
    merged, outputs = set(layout.delta_targets(project).values()), (*_NOT_SPECS, *suites.outputs(project))

    def is_spec(name: str) -> bool:
        is_inside = name in merged or is_within(name, layout.RESOURCES)
        return is_inside and "/." not in name and not any(is_within(name, place) for place in outputs)

    return is_spec


def _names(project: layout.Project) -> set[str]:
    """The specs on disk, and those that the deltas are to make."""
    found = [*layout.files_below(project, layout.RESOURCES), *layout.delta_targets(project).values()]
    return set(filter(_spec_test(project), found))


def _staged(tx: Transaction, project: layout.Project, name: str) -> bytes | None:
    return tx.read(name) if tx.writes(name) else _content(project, name)


def _content(project: layout.Project, name: str) -> bytes | None:
    path = Path(project.path(name))
    return path.read_bytes() if path.is_file() else None


def digest(content: bytes) -> str:
    """The same for a file that an editor or a checkout has given a BOM or other line ends."""
    return hashlib.sha256(b"\n".join(content.removeprefix(b"\xef\xbb\xbf").rstrip().splitlines())).hexdigest()[:32]


def _copy(project: layout.Project, key: str) -> bytes:
    with zipfile.ZipFile(_copies_path(project)) as archive:
        return archive.read(key)


def _copies_path(project: layout.Project) -> str:
    return f"{folders.cache()}/specs-{hashlib.sha256(os.fsencode(project.root)).hexdigest()[:16]}.zip"
