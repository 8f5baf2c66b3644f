"""Asks a repository for blobs by their ids."""

from collections.abc import Iterable, Iterator

from shellhook.core.deadline import Deadline
from shellhook.git import running as git

# These make git use the folder that it is started in, whatever that is called and wherever its work tree is.
IN_GIT_FOLDER = ("--git-dir=.", "--work-tree=.")


def present_ids(git_folder: str, ids: Iterable[str], deadline: Deadline) -> set[str]:
    """Return the ids that the repository has an object for, of those given."""
    arguments = [*IN_GIT_FOLDER, "cat-file", "--batch-check=%(objectname)"]
    try:
        output = git.ask(git_folder, arguments, deadline, git.as_input(ids))
    except git.GitError:
        return set()
    return {line for line in output.split("\n") if line.isalnum()}  # the line of any other ends in " missing"


class BlobReader:
    """Streams some blobs of one repository, in the order given. Raises GitError if the repository cannot be read."""

    def __init__(self, git_folder: str, ids: Iterable[str], deadline: Deadline) -> None:
        self._chunks = git.stream(git_folder, [*IN_GIT_FOLDER, "cat-file", "--batch"], deadline, git.as_input(ids))
        self._buffer = bytearray()

    def next_size(self) -> int | None:
        """Move on to the next blob and return its size, or None if git does not have it."""
        while b"\n" not in self._buffer:
            self._fill()
        heading = self._take(self._buffer.index(b"\n") + 1).split()
        return int(heading[2]) if heading[1] == b"blob" else None

    def content(self, size: int) -> Iterator[bytes]:
        """Yield the blob that `next_size` announced."""
        while size:
            piece = self._take(size)
            size -= len(piece)
            yield piece
        self._take(1)  # the newline after it

    def _take(self, most: int) -> bytes:
        if not self._buffer:
            self._fill()
        taken = bytes(self._buffer[:most])
        del self._buffer[:most]
        return taken

    def _fill(self) -> None:
        chunk = next(self._chunks, None)
        if chunk is None:
            raise git.GitError("git cat-file ended early")
        self._buffer += chunk
