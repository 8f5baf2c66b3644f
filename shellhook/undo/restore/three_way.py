"""Takes an edit out of a text file whose other lines have been edited since."""

from dataclasses import dataclass, replace

from shellhook.undo.contents import KeptContents
from shellhook.undo.node import Node, hash_bytes, read_part
from shellhook.undo.restore import line_diff
from shellhook.undo.restore.targets import RestoreTarget


@dataclass(frozen=True, order=True)
class _Hunk:
    """These lines take the place of the base's, from `start` up to `stop`."""

    start: int
    stop: int
    lines: tuple[bytes, ...]

    @property
    def adds_lines(self) -> bool:
        return len(self.lines) > self.stop - self.start


def without_edits(target: RestoreTarget, name: str, now: Node, contents: KeptContents) -> RestoreTarget | None:
    """Return a target that keeps the later edits of the file at `name`, or None if none of its own can be taken out.

    The merged content is added to the store, from where it is shown and restored like any copy.
    """
    if not _is_small_file(now):
        return None
    try:
        present = read_part(name, 0, line_diff.LARGEST_TEXT + 1)
    except OSError:
        return None
    edits = [(target.wanted, target.left), *target.earlier]
    content = present
    mode = now.mode
    taken = 0
    for before, after in edits:
        if not (before and after and _is_small_file(before) and _is_small_file(after)):
            break
        try:
            merged = merge(contents.read(after), content, contents.read(before))
        except OSError:
            break
        if merged is None:
            break
        content = merged
        mode = before.mode if mode == after.mode else mode
        taken = taken + 1
    now.content = now.content or hash_bytes(present)
    if not taken or now.content != hash_bytes(present):
        return None
    stored = contents.copies.put_bytes(content)
    contents.copies.save()
    wanted = replace(now, mode=mode, size=len(content), content=stored, gap=None)
    return replace(target, wanted=wanted, left=now, is_cut_short=taken < len(edits))


def _is_small_file(node: Node) -> bool:
    return node.is_file and node.size <= line_diff.LARGEST_TEXT


def merge(base: bytes, later: bytes, wanted: bytes) -> bytes | None:
    """Return `later` with the changes from `base` to `wanted`, or None if the two overlap or one is no text."""
    if b"\0" in base + later + wanted:
        return None
    lines = base.splitlines(keepends=True)
    theirs = _hunks(lines, later)
    ours = _hunks(lines, wanted)
    merged: list[bytes] = []
    previous = None
    for hunk in sorted(theirs | ours):
        if previous and hunk.start <= previous.stop:
            # Lines that were added right beside the edit, such as the end of a new function, may belong to it.
            is_built_on = any(each.adds_lines and each in theirs for each in (previous, hunk))
            if hunk.start < previous.stop or is_built_on:
                return None
        merged += [*lines[previous.stop if previous else 0 : hunk.start], *hunk.lines]
        previous = hunk
    merged += lines[previous.stop if previous else 0 :]
    return b"".join(merged) if all(line.endswith((b"\n", b"\r")) for line in merged[:-1]) else None


def _hunks(base: list[bytes], version: bytes) -> set[_Hunk]:
    lines = version.splitlines(keepends=True)
    opcodes = line_diff.Matcher(base, lines).get_opcodes()
    return {
        _Hunk(start, stop, tuple(lines[first:last])) for kind, start, stop, first, last in opcodes if kind != "equal"
    }
