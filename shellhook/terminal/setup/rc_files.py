"""Planning and making the changes to rc files. Every file is read and checked before any is written."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from shellhook.core import writing
from shellhook.terminal.setup import block


@dataclass(frozen=True)
class Edit:
    path: Path
    content: bytes | None  # None removes the file

    @property
    def is_possible(self) -> bool:
        """A file that is read-only is so on purpose, as when Nix or another tool writes it."""
        real = self.path.resolve()
        places = [place for place in (real, real.parent) if place.exists()]
        return all(os.access(place, os.W_OK) and place.stat().st_mode & 0o222 for place in places)  # root too

    def apply(self) -> None:
        if self.content is None:
            self.path.resolve().unlink()
        else:
            writing.write_atomically(str(self.path), self.content, 0o644)


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def has_block(path: Path) -> bool:
    return block.is_in(read(path) or b"", str(path))


def plan_adding(paths: Iterable[Path]) -> list[Edit]:
    contents = _contents(paths)
    edits = [Edit(path, block.added(content, str(path))) for path, content in contents.items()]
    return [edit for edit in edits if edit.content != contents[edit.path]]


def plan_removing(paths: Iterable[Path]) -> list[Edit]:
    contents = _contents(paths)
    edits = [Edit(path, block.removed(content, str(path))) for path, content in contents.items() if content]
    return [edit for edit in edits if edit.content != contents[edit.path]]


def _contents(paths: Iterable[Path]) -> dict[Path, bytes | None]:
    """Two names for one file count once."""
    distinct: dict[str, Path] = {}
    for path in paths:
        distinct.setdefault(os.path.realpath(path), path)
    return {path: read(path) for path in distinct.values()}
