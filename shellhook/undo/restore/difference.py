"""What a plan would change, as a unified diff from the files as they are now."""

import difflib
import os
import stat
from collections.abc import Callable, Iterator

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.secrets import masking
from shellhook.undo.contents import KeptContents
from shellhook.undo.node import Node
from shellhook.undo.restore.plan import Plan

_LARGEST = 1_000_000


def lines(plan: Plan, contents: KeptContents, shown: Callable[[str], str], hides_secrets: bool) -> Iterator[str]:
    for path in sorted({*plan.writes, *plan.removals}):
        name = shown(path)
        node = plan.writes.get(path)
        present = plan.present.get(path, "")
        is_file_now = os.path.isfile(present) and not os.path.islink(present)
        if plan.git_folder(path) or not (is_file_now or (node and not node.is_folder)):
            continue
        if node and stat.S_ISLNK(node.mode):
            yield f"{name} -> {node.content}"
        elif hides_secrets and places.may_hold_secret(path):
            yield tr("{name} differs; it holds secrets, which are shown only on a terminal", name=name)
        else:
            try:
                now = _text(_read(present)) if is_file_now else []
                kept = _text(_kept(node, plan.sources.get(path, ""), contents)) if node and node.is_file else []
            except (OSError, ValueError):
                yield tr("{name} differs, and is binary, large or unreadable", name=name)
                continue
            for line in difflib.unified_diff(now, kept, tr("{name} (now)", name=name), tr("{name} (kept)", name=name)):
                yield (masking.mask(line) if hides_secrets else line).removesuffix("\n")


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(_LARGEST + 1)


def _kept(node: Node, source: str, contents: KeptContents) -> bytes:
    if node.size > _LARGEST:
        raise ValueError("too large")
    return _read(source) if source else contents.read(node)


def _text(content: bytes) -> list[str]:
    if len(content) > _LARGEST or b"\0" in content:
        raise ValueError("not text")
    return content.decode().splitlines(keepends=True)
