"""Stages every delta of a change onto the specs. Fragments, which take judgement, are left to an agent."""

import os
import string
from dataclasses import dataclass, field

from shellhook.core import files, installation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.merge import blocks, deltas, merged_deltas, whole_files
from shellhook.lifecycle.project import baseline, controls, layout
from shellhook.lifecycle.project.text_files import SavedText, SpecEdit
from shellhook.lifecycle.project.transaction import Transaction


@dataclass(frozen=True)
class Merge:
    edits: list[SpecEdit] = field(default_factory=list)
    fragments: dict[str, str] = field(default_factory=dict)  # delta -> spec, both from the root
    unmerged: list[str] = field(default_factory=list)  # reference material
    strays: list[str] = field(default_factory=list)  # specs that the agent changed with no fragment to ask for it
    still_merged: list[str] = field(default_factory=list)  # blocks and deltas that an amendment has taken away


def stage(tx: Transaction, project: layout.Project) -> Merge:
    """Raises one error that names the fault of each bad delta."""
    merge, faults, targets = Merge(), [], layout.delta_targets(project)
    applied = merged_deltas.read(project) or {}
    merge.still_merged.extend(f"deltas/{name}" for name in applied if name not in targets)
    for name in layout.delta_files(project):
        shown = f"deltas/{name}"
        if name not in targets:
            merge.unmerged.append(shown)
            continue
        try:
            target = targets[name]
            _require_plain(project, shown, target)
            before, delta = tx.read(target), tx.read(f"{project.folder}/{shown}") or b""
            earlier = applied.get(name)
            if earlier and earlier.digest == baseline.digest(delta):
                continue
            if layout.is_markdown(name):
                after: bytes | None = _merged(delta, shown, target, before, earlier, merge)
            else:
                after = whole_files.content(delta, shown, target, before, is_amended=earlier is not None)
        except UserError as error:
            faults.append(str(error))
            continue
        if after is None:
            merge.fragments[f"{project.folder}/{shown}"] = target
        elif after != (before or b""):
            tx.write(target, after)
            merge.edits.append(SpecEdit(target, before, after))
    if faults:
        raise UserError("\n  ".join([tr("the deltas do not apply, so nothing was changed:"), *faults]))
    return merge


def prompt(project: layout.Project, merge: Merge) -> str:
    """`MERGE_PROMPT.md`, which tells the agent what is left."""
    template = files.read_text(f"{installation.CONFIG}/templates/{project.locale}/MERGE_PROMPT.md")
    rows = "\n".join(f"| `{delta}` | `{target}` |" for delta, target in merge.fragments.items())
    return string.Template(template).substitute(slug=project.change, rows=rows)


def by_agent(tx: Transaction, project: layout.Project) -> Merge:
    """What the agent has made of the fragments that it was left. Raises if that is not a finished merge."""
    drift, handed, faults = baseline.drift(project), baseline.fragments(project), []
    for target in handed:
        try:
            if target not in drift.names:
                raise UserError(tr("{path} has not changed yet", path=target))
            if (content := tx.read(target)) is not None:
                whole_files.require_merged(content, target)
        except UserError as error:
            faults.append(str(error))
    if faults:
        heading = tr(
            "the fragments are not merged; have the agent follow {file}:", file=f"{project.folder}/{layout.PROMPT}"
        )
        raise UserError("\n  ".join([heading, *faults]))
    edits = [*drift.edits, *(SpecEdit(name, None, tx.read(name)) for name in drift.unshown)]
    return Merge(edits, strays=[name for name in drift.names if name not in handed])


def _require_plain(project: layout.Project, shown: str, target: str) -> None:
    source = os.path.join(os.path.realpath(project.path(project.folder)), shown)
    if os.path.realpath(source) != source or not os.path.isfile(source):
        raise UserError(tr("{file} is a link or a special file", file=shown))
    if shown.count("/") < 2:
        raise UserError(tr("{file} has no category; move it into a folder such as deltas/prd/", file=shown))
    top = layout.RESOURCES if is_within(target, layout.RESOURCES) else target.partition("/")[0]
    if not is_within(os.path.realpath(project.path(target)), os.path.realpath(project.path(top))):
        raise UserError(tr("{file} is a link that leads out of the specs", file=target))
    if controls.is_control(os.path.relpath(os.path.realpath(project.path(target)), project.root)):
        raise UserError(tr("{file} would change one of the gate's own controls", file=shown))


def _merged(
    delta: bytes, shown: str, target: str, before: bytes | None, earlier: merged_deltas.Applied | None, merge: Merge
) -> bytes:
    text = SavedText(delta, shown).text
    parsed = blocks.parse(text, shown)
    if not parsed:
        is_as_merged = earlier is not None and earlier.digest == baseline.digest(before or b"")
        if (before in (None, delta) or is_as_merged) and text.strip():
            return delta  # a whole new document, by which nothing can be lost
        raise UserError(tr("{file} has no `## ADDED —`, `## MODIFIED —` or `## REMOVED —` block", file=shown))
    if before is None and parsed[0].action in ("MODIFIED", "REMOVED"):
        raise UserError(tr("{file} changes a section of {target}, which does not exist", file=shown, target=target))
    if earlier:
        merge.still_merged.extend(f"{shown}: {title}" for title in earlier.missing_from(parsed))
        parsed = earlier.new_among(parsed)
    spec = SavedText(before, target)
    merged = deltas.apply(parsed, spec.text, shown)
    return (before or b"") if merged == spec.text else spec.encode(merged)
