"""What restoring would change, as a unified diff from the files as they are now."""

from __future__ import annotations

import difflib
import io
import os
from collections.abc import Callable, Iterator

from shellhook.core.i18n import tr
from shellhook.git.running import GitError
from shellhook.undo import contents
from shellhook.undo.entry import BLOB, COPY, HARD_LINK, SYMLINK, Record
from shellhook.undo.plan import Plan

_LARGEST = 1_000_000


def lines(plan: Plan, shown: Callable[[str], str]) -> Iterator[str]:
    for record in plan.writes:
        name = shown(record.path)
        if record.kind == SYMLINK:
            yield f"{name} -> {record.content}"
        elif record.kind in (COPY, HARD_LINK, BLOB):
            yield from _of_file(plan, record, name)


def _of_file(plan: Plan, record: Record, name: str) -> Iterator[str]:
    try:
        now = _text(_read(record.path)) if os.path.isfile(record.path) else []
        kept = _text(_from_git(record) if record.kind == BLOB else _read(contents.kept_path(plan.slot, record)))
    except (OSError, GitError, ValueError):
        yield tr("{name} differs, and is binary, large or unreadable", name=name)
        return
    for line in difflib.unified_diff(now, kept, tr("{name} (now)", name=name), tr("{name} (kept)", name=name)):
        yield line.removesuffix("\n")


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(_LARGEST + 1)


def _from_git(record: Record) -> bytes:
    if record.size > _LARGEST:
        raise ValueError("too large")
    content = io.BytesIO()
    contents.Blobs([record]).write_next(content)
    return content.getvalue()


def _text(content: bytes) -> list[str]:
    if len(content) > _LARGEST or b"\0" in content:
        raise ValueError("not text")
    return content.decode().splitlines(keepends=True)
