"""Runs git against a deadline, and in such a way that no command which a repository configures can run."""

from __future__ import annotations

import os
import selectors
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from shellhook.core.deadline import Deadline
from shellhook.system import programs

# No option turns filters off. Only `diff-files` may read a file of the work tree, and its caller empties each filter.
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "-c", "log.showSignature=false")
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # a partial clone would fetch, through a command of the repository's choosing
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
_INHERITED = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "SUDO_UID")
_CHUNK_BYTES = 1 << 16
_LONGEST_WAIT = 3600  # seconds; a selector refuses a timeout as long as that of `unlimited()`


class GitError(Exception):
    """git is missing, or it failed."""


def ask(
    folder: str, arguments: Sequence[str], deadline: Deadline, feed: bytes = b"", allowed: int = 0, index: str = ""
) -> str:
    """Run git in a folder, and return what it prints.

    `feed` is its standard input, `allowed` an exit status besides 0 that is no failure, and `index` a file to use as
    the index. Raises GitError if git fails, and OverBudget if the deadline passes.
    """
    return os.fsdecode(b"".join(stream(folder, arguments, deadline, feed, allowed, index)))


def stream(
    folder: str, arguments: Sequence[str], deadline: Deadline, feed: bytes = b"", allowed: int = 0, index: str = ""
) -> Iterator[bytes]:
    """Run git as `ask` does, but yield its output as it arrives. git is killed if the caller stops reading."""
    deadline.check()
    with _start(["-C", folder, *_OPTIONS, *arguments], index) as process:
        assert process.stdin and process.stdout
        try:
            yield from _exchange(process.stdin, process.stdout, feed, deadline)
        except BaseException:
            process.kill()
            raise
    if process.returncode not in (0, allowed):
        raise GitError(f"git {arguments[0]} failed in {folder}")


def split_names(output: str) -> list[str]:
    """Split the output of a command that was given `-z`."""
    return output.split("\0")[:-1]


def as_input(words: Iterable[str], end: str = "\n") -> bytes:
    """Encode words as git's standard input, with `end` after each."""
    return os.fsencode("".join(word + end for word in words))


def _start(arguments: list[str], index: str) -> subprocess.Popen[bytes]:
    # A relative entry of PATH could find a `git` in the folder that is being judged.
    folders = [folder for folder in os.environ.get("PATH", os.defpath).split(":") if folder.startswith("/")]
    program = programs.find_git(folders)
    if program is None:
        raise GitError("git is not installed")
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment.update(_ENVIRONMENT, PATH=":".join(folders))
    if index:
        environment["GIT_INDEX_FILE"] = index
    try:
        return subprocess.Popen(
            [program, *arguments],
            env=environment,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except (OSError, ValueError) as error:
        raise GitError(f"git could not be started: {error}") from None


def _exchange(to_git: IO[bytes], from_git: IO[bytes], feed: bytes, deadline: Deadline) -> Iterator[bytes]:
    """Write the input while yielding the output. `Popen.communicate` would hold all the output in memory."""
    os.set_blocking(to_git.fileno(), False)
    unsent = memoryview(feed)
    with selectors.DefaultSelector() as selector:
        selector.register(to_git, selectors.EVENT_WRITE)
        selector.register(from_git, selectors.EVENT_READ)
        while True:
            ready = [key.fileobj for key, _ in selector.select(min(deadline.left(), _LONGEST_WAIT))]
            deadline.check()
            if to_git in ready:
                try:
                    written = os.write(to_git.fileno(), unsent[:_CHUNK_BYTES])
                except BrokenPipeError:
                    written = len(unsent)
                unsent = unsent[written:]
                if not unsent:
                    selector.unregister(to_git)
                    to_git.close()
            if from_git in ready:
                chunk = from_git.read(_CHUNK_BYTES)
                if not chunk:
                    return
                yield chunk
