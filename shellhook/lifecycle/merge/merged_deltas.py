"""Records which deltas a change has merged, so that the merge after `reopen` applies only what is new."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from shellhook.core.errors import UserError
from shellhook.lifecycle.edit.saved_text import SavedText
from shellhook.lifecycle.edit.transaction import Transaction
from shellhook.lifecycle.merge import baseline, blocks
from shellhook.lifecycle.merge.blocks import Block, BlockAction
from shellhook.lifecycle.project import layout

_FORMAT_VERSION = 1


class _BlockKey(NamedTuple):
    action: str
    title: str
    body_digest: str


class MergedDelta(NamedTuple):
    """One delta file, as it was merged."""

    digest: str
    blocks: list[_BlockKey]

    def blocks_to_apply(self, current: list[Block]) -> list[Block]:
        """Return the new and the edited blocks, and the later ones whose work those would overwrite."""
        unmatched = Counter(self.blocks)
        added_before = {key.title for key in self.blocks if key.action == BlockAction.ADDED}
        rewritten: list[str] = []
        due = []
        for block in current:
            key = _key(block)
            is_new = unmatched[key] <= 0
            unmatched[key] -= 1
            is_overwritten = block.action != BlockAction.REMOVED and any(
                block.title == title or block.title.startswith(f"{title} > ") for title in rewritten
            )
            if is_new or is_overwritten or block.action == BlockAction.REMOVED_ITEMS:
                due.append(replace(block, revises=block.action == BlockAction.ADDED and block.title in added_before))
            if is_new and block.action in (BlockAction.ADDED, BlockAction.MODIFIED):
                rewritten.append(block.title)
        return due

    def titles_missing_from(self, current: list[Block]) -> list[str]:
        """Return the titles that the delta no longer has. What was merged under them stays in the spec."""
        titles = {block.title for block in current}
        return [key.title for key in self.blocks if key.title not in titles and key.action != BlockAction.REMOVED_ITEMS]


def read(project: layout.Project) -> dict[str, MergedDelta] | None:
    """Return the merged deltas by their names. Return None before the first merge, and after one by another tool."""

    def convert(fields: dict[str, Any]) -> dict[str, MergedDelta]:
        return {
            name: MergedDelta(str(delta["digest"]), [_BlockKey(*map(str, key)) for key in delta["blocks"]])
            for name, delta in fields["deltas"].items()
        }

    return layout.read_record(project, layout.MERGED_DELTAS, _FORMAT_VERSION, convert)


def stage(tx: Transaction, project: layout.Project) -> None:
    """Record the deltas, as they are now, as merged."""
    deltas = {}
    for name in layout.delta_targets(project):
        path = Path(project.path(f"{project.folder}/deltas/{name}"))
        content = path.read_bytes() if path.is_file() else b""
        keys = []
        if layout.is_markdown(name):
            with suppress(UserError):  # OpenLogos merges deltas that we would refuse
                keys = [_key(block) for block in blocks.parse(SavedText(content, name).text, name)]
        deltas[name] = MergedDelta(baseline.digest(content), keys)._asdict()
    record = {"version": _FORMAT_VERSION, "deltas": deltas}
    tx.write(f"{project.folder}/{layout.MERGED_DELTAS}", json.dumps(record, ensure_ascii=False) + "\n")


def _key(block: Block) -> _BlockKey:
    return _BlockKey(block.action, block.title, baseline.digest("\n".join(block.body).encode()))
