"""Records the specs as a person last saw them, at the merge or on accepting them, and finds how they differ now.

Code is verified against the specs, so whoever writes the code must not be able to change them unseen. The digests lie
in the change's folder, where no agent may write them. The copies, which serve only to show a diff, lie in the cache.
"""

import contextlib
import hashlib
import io
import json
import os
import zipfile
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from shellhook.core import folders, writing
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.paths import is_within
from shellhook.git import running as git
from shellhook.lifecycle.edit.transaction import Transaction
from shellhook.lifecycle.project import layout, suites
from shellhook.lifecycle.project.layout import Project

_FORMAT_VERSION = 1
_GIT_SECONDS = 60
# Reports, notes on the code and borrowed material are written along with the code.
_NOT_SPECS = tuple(f"{layout.RESOURCES}/{name}" for name in ("verify", "implementation", "reference"))


class SpecEdit(NamedTuple):
    """One spec before and after a change. None stands for no file."""

    path: str  # relative to the root
    before: bytes | None
    after: bytes | None


@dataclass
class SpecChanges:
    """How the specs differ from the baseline."""

    edits: list[SpecEdit] = field(default_factory=list)
    without_copy: list[str] = field(default_factory=list)  # changed, but with no earlier copy to compare with

    @property
    def names(self) -> list[str]:
        return sorted([edit.path for edit in self.edits] + self.without_copy)


class _Baseline(NamedTuple):
    digests: dict[str, str]  # by spec
    fragment_targets: list[str]


def stage(tx: Transaction, project: Project, awaiting_fragments: Sequence[str] = ()) -> None:
    """Record the specs as they will be after the commit, and those that an agent has yet to work a fragment into."""
    digests = {}
    copies = {}
    for name in sorted(_spec_names(project)):
        content = tx.read(name) if tx.changes(name) else _read_spec(project, name)
        if content is not None:
            digests[name] = digest(content)
            copies[digests[name]] = content
    record = {"version": _FORMAT_VERSION, "fragments": list(awaiting_fragments), "specs": digests}
    tx.write(f"{project.folder}/{layout.BASELINE}", json.dumps(record, indent=2) + "\n")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for key, content in copies.items():
            archive.writestr(key, content)
    with contextlib.suppress(OSError):
        writing.write_atomically(_copies_path(project), packed.getvalue(), durable=False)


def fragment_targets(project: Project) -> list[str]:
    """List the specs that `shellhook merge` left to an agent, because their deltas are fragments."""
    baseline = _read_baseline(project)
    return baseline.fragment_targets if baseline else []


def spec_changes(project: Project) -> SpecChanges:
    """Compare the specs on disk with the baseline."""
    baseline = _read_baseline(project)
    if baseline is None:
        return _changes_by_time(project)
    changes = SpecChanges()
    present = _spec_names(project)
    # A baseline can arrive with a clone, so a file that it names is read only if that is a spec now.
    recorded = set(filter(_spec_filter(project), baseline.digests))
    for name in sorted(recorded | present):
        now = _read_spec(project, name) if name in present else None
        old_digest = baseline.digests.get(name)
        if old_digest == (None if now is None else digest(now)):
            continue
        try:
            changes.edits.append(SpecEdit(name, None if old_digest is None else _read_copy(project, old_digest), now))
        except (OSError, KeyError, zipfile.BadZipFile):
            changes.without_copy.append(name)
    return changes


def digest(content: bytes) -> str:
    """Return a digest that stays the same if an editor or a checkout adds a BOM or changes the line ends."""
    lines = content.removeprefix(BOM_UTF8).rstrip().splitlines()
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:32]


def _read_baseline(project: Project) -> _Baseline | None:
    def convert(fields: dict[str, Any]) -> _Baseline:
        return _Baseline({name: str(key) for name, key in fields["specs"].items()}, list(map(str, fields["fragments"])))

    return layout.read_record(project, layout.BASELINE, _FORMAT_VERSION, convert)


def _changes_by_time(project: Project) -> SpecChanges:
    """Find the changes after a merge by OpenLogos, which leaves only an empty marker.

    Each spec that is newer than the marker is compared with the last commit before it.
    """
    changes = SpecChanges()
    markers = [Path(project.path(project.folder), name) for name in ("SPEC_MERGED", "MERGED")]
    merged_at = max((marker.stat().st_mtime_ns for marker in markers if marker.exists()), default=None)
    if merged_at is None:
        return changes

    def is_newer(name: str) -> bool:
        path = Path(project.path(name))
        nearest = next(each for each in (path, *path.parents) if each.exists())  # a deletion shows in the folder's time
        return nearest.stat().st_mtime_ns > merged_at

    expected = _spec_names(project)
    present = {name for name in expected if os.path.isfile(project.path(name))}
    blobs = _committed_blobs(project, merged_at)
    for name in filter(is_newer, sorted(present | blobs.keys())):
        if not blobs:
            changes.without_copy.append(name)
            continue
        before = _read_blob(project, blobs[name]) if name in blobs else None
        now = _read_spec(project, name)
        if before is None or now is None or digest(before) != digest(now):
            changes.edits.append(SpecEdit(name, before, now))
    changes.without_copy += sorted(expected - present - blobs.keys())  # a delta made these, and they are gone
    if not blobs and not changes.without_copy:  # a deleted file of test cases leaves only its folder's time
        case_folders = (os.path.relpath(folder, project.root) for folder, _, _ in os.walk(project.path(layout.CASES)))
        changes.without_copy += [name + "/" for name in case_folders if is_newer(name)]
    return changes


def _committed_blobs(project: Project, before_ns: int) -> dict[str, str]:
    """Map each spec to its blob in the last commit before that time. The map is empty outside git."""
    deadline = Deadline(_GIT_SECONDS)
    try:
        commit = git.ask(project.root, ["rev-list", "-1", f"--min-age={before_ns // 10**9}", "HEAD"], deadline).strip()
        rows = git.split_names(git.ask(project.root, ["ls-tree", "-rz", commit], deadline)) if commit else []
    except (git.GitError, OverBudget):
        return {}
    is_spec = _spec_filter(project)
    blobs = {}
    for row in rows:
        details, name = row.split("\t", 1)
        mode, _, blob = details.split()
        if mode.startswith("100") and is_spec(name):  # a regular file
            blobs[name] = blob
    return blobs


def _read_blob(project: Project, blob: str) -> bytes | None:
    try:
        return b"".join(git.stream(project.root, ["cat-file", "blob", blob], Deadline(_GIT_SECONDS)))
    except (git.GitError, OverBudget):
        return None


def _spec_filter(project: Project) -> Callable[[str], bool]:
    """Return a test for whether a file is a spec.

    The root's `spec/` may hold a project's tests, so outside the resources only what this change merged counts.
    """
    merged = set(layout.delta_targets(project).values())
    left_out = (*_NOT_SPECS, *suites.outputs(project))

    def is_spec(name: str) -> bool:
        is_candidate = name in merged or is_within(name, layout.RESOURCES)
        is_hidden = "/." in name
        return is_candidate and not is_hidden and not any(is_within(name, place) for place in left_out)

    return is_spec


def _spec_names(project: Project) -> set[str]:
    """Return the specs on disk, and those that the deltas are to make."""
    names = [*layout.files_below(project, layout.RESOURCES), *layout.delta_targets(project).values()]
    return set(filter(_spec_filter(project), names))


def _read_spec(project: Project, name: str) -> bytes | None:
    path = Path(project.path(name))
    return path.read_bytes() if path.is_file() else None


def _read_copy(project: Project, key: str) -> bytes:
    with zipfile.ZipFile(_copies_path(project)) as archive:
        return archive.read(key)


def _copies_path(project: Project) -> str:
    return f"{folders.cache()}/specs-{hashlib.sha256(os.fsencode(project.root)).hexdigest()[:16]}.zip"
