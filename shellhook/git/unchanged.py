"""Which files of a whole work tree git has byte for byte, told from their times alone."""

from __future__ import annotations

import os

from shellhook.git import running as git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.deadline import Deadline
    from shellhook.git.repository import Repository

_SHA1_DIGITS = 40


class Unchanged:
    """Holds only numbers and ids, so that 100,000 files take little memory. Raises GitError and OverBudget."""

    def __init__(self, repository: Repository, deadline: Deadline) -> None:
        self._start = repository.start
        self._blobs: dict[int, int] = {}
        try:
            written = os.stat(repository.git_folder + "/index").st_mtime_ns
        except OSError:
            return
        # A filter, or a change of line ends, gives the blob another size than the file.
        listing = git.stream(repository.top, ["ls-tree", "-r", "-l", "-z", "HEAD"], deadline, allowed=128)
        committed = {hash(tuple(record.partition(b"\t")[0].split()[2:])) for record in _records(listing)}
        heading = b""
        for record in _records(git.stream(repository.top, ["ls-files", "-z", "--stage", "--debug"], deadline), True):
            if heading:
                changed, modified, _, _, size, record = record.split(b"\n", 5)
                facts, _, name = heading.partition(b"\t")
                blob, size, time = facts[7:-2], size[8:].partition(b"\t")[0], _nanoseconds(modified)
                if len(blob) == _SHA1_DIGITS and time < written and hash((blob, size)) in committed:
                    self._blobs[hash((name, _nanoseconds(changed) + time + int(size)))] = int(blob, 16)
            heading = record

    def blob(self, path: str, mark: int) -> str:
        """`mark` is the sum of the file's two times and its size. Empty if git may not have this content."""
        found = self._blobs.get(hash((os.fsencode(path[self._start :]), mark)))
        return "" if found is None else f"{found:040x}"


def _records(chunks: Iterator[bytes], with_last: bool = False) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole
    if with_last:
        yield rest


def _nanoseconds(line: bytes) -> int:
    seconds, _, part = line[9:].partition(b":")
    return int(seconds) * 1_000_000_000 + int(part)


def present(git_folder: str, blobs: set[str], deadline: Deadline) -> set[str]:
    """Those of the blobs that a repository has."""
    try:
        lines = git.ask(git_folder, ["--git-dir=.", "cat-file", "--batch-check"], deadline, git.joined(blobs))
    except git.GitError:
        return set()
    return {line.split()[0] for line in lines.splitlines() if " blob " in line}
