"""What a change's merges have applied so far, so that the merge after an amendment applies only what is new."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.merge import blocks
from shellhook.lifecycle.merge.blocks import Block
from shellhook.lifecycle.project import baseline, layout
from shellhook.lifecycle.project.text_files import SavedText
from shellhook.lifecycle.project.transaction import Transaction

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Applied:
    """One delta file, as it was merged."""

    digest: str
    blocks: list[list[str]]  # the action, the title and the body's digest of each

    def new_among(self, parsed: list[Block]) -> list[Block]:
        """Return the blocks to apply: the new and the edited ones, and the later ones that those would overwrite."""
        unchanged = Counter(map(tuple, self.blocks))
        added = {title for action, title, _ in self.blocks if action == "ADDED"}
        due: list[Block] = []
        rewritten: list[str] = []
        for block in parsed:
            key = _key(block)
            title, is_old = key[1], unchanged[key] > 0
            unchanged[key] -= 1
            is_overwritten = any(f"{title} > ".startswith(f"{earlier} > ") for earlier in rewritten)
            if not is_old or block.action == "REMOVED-ITEMS" or (is_overwritten and block.action != "REMOVED"):
                due.append(replace(block, revises=block.action == "ADDED" and title in added))
            if not is_old and block.action in ("ADDED", "MODIFIED"):
                rewritten.append(title)
        return due

    def missing_from(self, parsed: list[Block]) -> list[str]:
        """Return the titles that the delta no longer speaks of. What was merged under them stays."""
        present = {_key(block)[1] for block in parsed}
        return [title for action, title, _ in self.blocks if title not in present and action != "REMOVED-ITEMS"]


def read(project: layout.Project) -> dict[str, Applied] | None:
    """By the name in `deltas/`. None before the first merge, and after one that another tool made."""
    name = f"{project.folder}/{layout.MERGED_DELTAS}"
    content = layout.read_file(project.root, name)
    if content is None:
        return None
    try:
        record = json.loads(content)
        if record["version"] != _FORMAT_VERSION:
            raise UserError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=name))
        return {
            delta: Applied(str(each["digest"]), [[str(a), str(b), str(c)] for a, b, c in each["blocks"]])
            for delta, each in record["deltas"].items()
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(tr("{path} is damaged; delete it and try again", path=name)) from None


def stage(tx: Transaction, project: layout.Project) -> None:
    """Record the deltas, as they are now, as merged."""
    applied = {}
    for name in layout.delta_targets(project):
        path = Path(project.path(f"{project.folder}/deltas/{name}"))
        content, parsed = path.read_bytes() if path.is_file() else b"", []
        if layout.is_markdown(name):
            with suppress(UserError):  # OpenLogos merges deltas that we would refuse
                parsed = blocks.parse(SavedText(content, name).text, name)
        applied[name] = asdict(Applied(baseline.digest(content), [list(_key(block)) for block in parsed]))
    record = {"version": _FORMAT_VERSION, "deltas": applied}
    tx.write(f"{project.folder}/{layout.MERGED_DELTAS}", json.dumps(record, ensure_ascii=False) + "\n")


def _key(block: Block) -> tuple[str, ...]:
    return block.action, block.title, baseline.digest("\n".join(block.body).encode())
