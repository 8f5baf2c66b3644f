"""Stages every delta of a change onto the specs, and describes the result as a diff."""

import difflib
import os
from dataclasses import dataclass

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.lifecycle import deltas, layout
from shellhook.lifecycle.saved import SavedText
from shellhook.lifecycle.transaction import Transaction

_MARKDOWN = (".md", ".markdown")


@dataclass(frozen=True)
class Edit:
    path: str  # from the root
    before: bytes | None
    after: bytes

    def diff(self) -> list[str]:
        try:
            old, new = (SavedText(content, self.path).text for content in (self.before, self.after))
        except UserError:
            old = new = "\0"
        if "\0" in old + new:
            return [tr("Binary file {path}: {size} bytes", path=self.path, size=len(self.after))]
        source = "/dev/null" if self.before is None else "a/" + self.path
        return list(difflib.unified_diff(old.splitlines(), new.splitlines(), source, "b/" + self.path, lineterm=""))


def stage(tx: Transaction, project: layout.Project) -> list[Edit]:
    """Raises one error that names the fault of each bad delta."""
    edits, faults = [], []
    for name in layout.delta_files(project):
        try:
            if edit := _edit(tx, project, name):
                tx.write(edit.path, edit.after)
                edits.append(edit)
        except UserError as error:
            faults.append(str(error))
    if faults:
        raise UserError("\n  ".join([tr("the deltas do not apply, so nothing was changed:"), *faults]))
    return edits


def _edit(tx: Transaction, project: layout.Project, name: str) -> Edit | None:
    shown, target = f"deltas/{name}", f"{layout.RESOURCES}/{name}"
    source = os.path.join(os.path.realpath(project.path(project.folder)), shown)
    if os.path.realpath(source) != source or not os.path.isfile(source):
        raise UserError(tr("{file} is a link or a special file", file=shown))
    if "/" not in name:
        raise UserError(tr("{file} has no category; move it into a folder such as deltas/prd/", file=shown))
    if not is_within(os.path.realpath(project.path(target)), os.path.realpath(project.path(layout.RESOURCES))):
        raise UserError(tr("{file} is a link that leads out of the specs", file=target))
    before, after = tx.read(target), tx.read(f"{project.folder}/{shown}") or b""
    if name.lower().endswith(_MARKDOWN):
        after = _merged(after, shown, before, target)
    return None if after == before or (before is None and not after) else Edit(target, before, after)


def _merged(delta: bytes, shown: str, before: bytes | None, target: str) -> bytes:
    text = SavedText(delta, shown).text
    blocks = deltas.parse(text, shown)
    if not blocks:
        if before is None and text.strip():
            return delta  # a whole new document, by which nothing can be lost
        raise UserError(tr("{file} has no `## ADDED —`, `## MODIFIED —` or `## REMOVED —` block", file=shown))
    if before is None and blocks[0].action in ("MODIFIED", "REMOVED"):
        raise UserError(tr("{file} changes a section of {target}, which does not exist", file=shown, target=target))
    spec = SavedText(before, target)
    merged = deltas.apply(blocks, spec.text, shown)
    return (before or b"") if merged == spec.text else spec.encode(merged)
