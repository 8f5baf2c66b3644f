"""Starts git so that nothing a repository configures can run."""

from __future__ import annotations

import os
import select
from collections.abc import Iterable, Iterator, Sequence

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.system import programs

# Filters have no switch. Only `diff-files` may read a file of the work tree, and its caller empties each of them.
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "-c", "log.showSignature=false")
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # a partial clone would fetch, through a command of the repository's choosing
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
_INHERITED = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "SUDO_UID")
_SIGKILL = 9
_CHUNK = 1 << 16


class GitError(Exception):
    """git is missing, or it refused."""


def ask(
    folder: str, arguments: Sequence[str], deadline: Deadline, feed: bytes = b"", allowed: int = 0, index: str = ""
) -> str:
    """What git prints. `allowed` is an exit status that is an answer too, and `index` a file to use as the index."""
    return os.fsdecode(b"".join(stream(folder, arguments, deadline, feed, allowed, index)))


def names(output: str) -> list[str]:
    return output.split("\0")[:-1]


def joined(words: Iterable[str], end: str = "\n") -> bytes:
    return os.fsencode("".join(word + end for word in words))


def stream(
    folder: str, arguments: Sequence[str], deadline: Deadline, feed: bytes = b"", allowed: int = 0, index: str = ""
) -> Iterator[bytes]:
    deadline.check()
    process, to_git, from_git = _start(["-C", folder, *_OPTIONS, *arguments], index)
    try:
        yield from _exchange(to_git, from_git, feed, deadline)
    except BaseException:
        os.kill(process, _SIGKILL)
        raise
    finally:
        os.close(from_git)
        status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    if status not in (0, allowed):
        raise GitError(f"git {arguments[0]} failed in {folder}")


def _start(arguments: list[str], index: str) -> tuple[int, int, int]:
    # A relative entry of PATH could find a `git` in the folder that is being judged.
    folders = [folder for folder in os.environ.get("PATH", os.defpath).split(":") if folder.startswith("/")]
    program = programs.find_git(folders)
    if program is None:
        raise GitError("git is not installed")
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment.update(_ENVIRONMENT, PATH=":".join(folders), **({"GIT_INDEX_FILE": index} if index else {}))
    (its_input, to_git), (from_git, its_output) = os.pipe(), os.pipe()
    actions = [
        (os.POSIX_SPAWN_DUP2, its_input, 0),
        (os.POSIX_SPAWN_DUP2, its_output, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    try:
        return os.posix_spawn(program, ["git", *arguments], environment, file_actions=actions), to_git, from_git
    except (OSError, ValueError) as error:
        os.close(to_git)
        os.close(from_git)
        raise GitError(f"git could not be started: {error}") from None
    finally:
        os.close(its_input)
        os.close(its_output)


def _exchange(to_git: int, from_git: int, feed: bytes, deadline: Deadline) -> Iterator[bytes]:
    os.set_blocking(to_git, False)
    unsent, writers = memoryview(feed), [to_git]
    try:
        while True:
            readable, writable, _ = select.select([from_git], writers, [], deadline.left())
            if not deadline.left():
                raise OverBudget
            if writable:
                try:
                    unsent = unsent[os.write(to_git, unsent[:_CHUNK]) :]
                except BrokenPipeError:
                    unsent = unsent[:0]
                if not unsent:
                    os.close(writers.pop())
            if readable:
                if not (chunk := os.read(from_git, _CHUNK)):
                    return
                yield chunk
    finally:
        if writers:
            os.close(to_git)
