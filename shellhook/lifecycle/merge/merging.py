"""Stages every delta of a change onto the specs. Fragments take judgement, so they are left to an agent."""

import os
import string
from dataclasses import dataclass, field

from shellhook.core import files, installation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle.edit.saved_text import SavedText
from shellhook.lifecycle.edit.transaction import Transaction
from shellhook.lifecycle.merge import baseline, blocks, deltas, merged_deltas, whole_files
from shellhook.lifecycle.merge.baseline import SpecEdit
from shellhook.lifecycle.merge.blocks import BlockAction
from shellhook.lifecycle.merge.merged_deltas import MergedDelta
from shellhook.lifecycle.merge.whole_files import Delta
from shellhook.lifecycle.project import controls, layout
from shellhook.lifecycle.project.layout import Project


@dataclass
class MergeResult:
    edits: list[SpecEdit] = field(default_factory=list)
    fragments: dict[str, str] = field(default_factory=dict)  # each delta that is left to the agent, and its spec
    reference_files: list[str] = field(default_factory=list)  # these are never merged
    withdrawn: list[str] = field(default_factory=list)  # deltas and blocks that were merged earlier, and are now gone
    unrequested: list[str] = field(default_factory=list)  # specs that the agent changed, though they had no fragment


def stage(tx: Transaction, project: Project) -> MergeResult:
    """Apply all the deltas. If any does not apply, raise one UserError that names the problem of each."""
    targets = layout.delta_targets(project)
    merged_before = merged_deltas.read(project) or {}
    result = MergeResult(
        reference_files=[f"deltas/{name}" for name in layout.delta_files(project) if name not in targets],
        withdrawn=[f"deltas/{name}" for name in merged_before if name not in targets],
    )
    problems = []
    for name, target in targets.items():
        try:
            delta = _read_delta(tx, project, f"deltas/{name}", target)
            _stage_delta(tx, project, delta, merged_before.get(name), result)
        except UserError as error:
            problems.append(str(error))
    if problems:
        raise UserError("\n  ".join([tr("the deltas do not apply, so nothing was changed:"), *problems]))
    return result


def prompt_for_agent(project: Project, result: MergeResult) -> str:
    """Return the text of `MERGE_PROMPT.md`, which tells the agent which fragments to work in."""
    template = files.read_text(f"{installation.CONFIG}/templates/{project.locale}/{layout.PROMPT}")
    rows = "\n".join(f"| `{delta}` | `{target}` |" for delta, target in result.fragments.items())
    return string.Template(template).substitute(slug=project.change, rows=rows)


def check_agents_work(tx: Transaction, project: Project) -> MergeResult:
    """Return what the agent has made of the fragments. Raise UserError if it has not merged them all properly."""
    changes = baseline.spec_changes(project)
    targets = baseline.fragment_targets(project)
    problems = []
    for target in targets:
        try:
            if target not in changes.names:
                raise UserError(tr("{path} has not changed yet", path=target))
            if (content := tx.read(target)) is not None:
                whole_files.require_clean_merge(content, target)
        except UserError as error:
            problems.append(str(error))
    if problems:
        heading = tr(
            "the fragments are not merged; have the agent follow {file}:", file=f"{project.folder}/{layout.PROMPT}"
        )
        raise UserError("\n  ".join([heading, *problems]))
    edits = changes.edits + [SpecEdit(name, None, tx.read(name)) for name in changes.without_copy]
    return MergeResult(edits, unrequested=[name for name in changes.names if name not in targets])


def _read_delta(tx: Transaction, project: Project, name: str, target: str) -> Delta:
    """Read a delta and its spec. Both must be ordinary files in their proper places."""
    source = os.path.join(os.path.realpath(project.path(project.folder)), name)
    if os.path.realpath(source) != source or not os.path.isfile(source):
        raise UserError(tr("{file} is a link or a special file", file=name))
    if os.path.dirname(name) == "deltas":
        raise UserError(tr("{file} has no category; move it into a folder such as deltas/prd/", file=name))
    specs = layout.RESOURCES if is_within(target, layout.RESOURCES) else target.partition("/")[0]
    real_target = os.path.realpath(project.path(target))
    if not is_within(real_target, os.path.realpath(project.path(specs))):
        raise UserError(tr("{file} is a link that leads out of the specs", file=target))
    if controls.is_control(os.path.relpath(real_target, project.root)):
        raise UserError(tr("{file} would change one of the gate's own controls", file=name))
    return Delta(name, tx.read(f"{project.folder}/{name}") or b"", target, tx.read(target))


def _stage_delta(
    tx: Transaction, project: Project, delta: Delta, earlier: MergedDelta | None, result: MergeResult
) -> None:
    """Apply one delta, and note in `result` what came of it. `earlier` is the same delta at the last merge."""
    if earlier and earlier.digest == baseline.digest(delta.content):
        return
    if layout.is_markdown(delta.name):
        after = _merge_markdown(delta, earlier, result)
    elif whole_files.is_fragment(delta):
        result.fragments[f"{project.folder}/{delta.name}"] = delta.target
        return
    else:
        after = whole_files.new_content(delta, is_amended=earlier is not None)
    if after != (delta.before or b""):
        tx.write(delta.target, after)
        result.edits.append(SpecEdit(delta.target, delta.before, after))


def _merge_markdown(delta: Delta, earlier: MergedDelta | None, result: MergeResult) -> bytes:
    text = SavedText(delta.content, delta.name).text
    parsed = blocks.parse(text, delta.name)
    if not parsed:
        # It is a whole document. That may only replace what it wrote itself, so that nothing can be lost.
        is_as_merged = earlier is not None and earlier.digest == baseline.digest(delta.before or b"")
        if text.strip() and (delta.before in (None, delta.content) or is_as_merged):
            return delta.content
        raise UserError(tr("{file} has no `## ADDED —`, `## MODIFIED —` or `## REMOVED —` block", file=delta.name))
    if delta.before is None and parsed[0].action in (BlockAction.MODIFIED, BlockAction.REMOVED):
        raise UserError(
            tr("{file} changes a section of {target}, which does not exist", file=delta.name, target=delta.target)
        )
    if earlier:
        result.withdrawn += [f"{delta.name}: {title}" for title in earlier.titles_missing_from(parsed)]
        parsed = earlier.blocks_to_apply(parsed)
    spec = SavedText(delta.before, delta.target)
    merged = deltas.apply(parsed, spec.text, delta.name)
    if merged == spec.text:
        return delta.before or b""
    return spec.encode(merged)
