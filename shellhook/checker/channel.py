"""The wire to a checker. `shell/channel.sh` is a shell's end of it, and `hooks/shellhook.sh` that of an agent's host.

From the shell: fields that each end in NUL. `[ID KIND` opens a message, `+VALUE` is one value, and `]` closes it, so
a message cut short by Ctrl-C is simply dropped. To the shell: lines of `ID KIND TEXT`, with TEXT for `printf %b`.
"""

from __future__ import annotations

import contextlib
import os
import select
import time
from collections.abc import Callable

from shellhook.core import cache, installation

# MERGED from checker.freshness: Tells a checker that shellhook has been upgraded under it.


# pip and git replace files, which changes their folders.
_CODE = [folder for folder, _, names in os.walk(installation.PACKAGE) if "__init__.py" in names]


def code_stamp() -> object:
    return cache.stamp(_CODE)


# MERGED from checker.channel


PROTOCOL = "1"
_CHUNK_BYTES = 1 << 16
_PATIENCE_SECONDS = 5.0


class Abandoned(BaseException):
    """The shell no longer waits for this reply. Not an Exception, which the gate would take for its own failure."""


class Message:
    def __init__(self, heading: str) -> None:
        self.id, _, self.kind = heading.partition(" ")
        self.values: list[str] = []


class Channel:
    def __init__(self, requests: int, replies: int, before_use: Callable[[], None]) -> None:
        self._before_use = before_use
        self._requests, self._replies = requests, replies
        self._unfinished_field: list[bytes] = []
        self._unfinished: Message | None = None
        self._arrived: list[Message] = []

    def receive(self) -> Message:
        while not self._arrived:
            self._wait(3600)
        return self._arrived.pop(0)

    def take_arrived(self) -> list[Message]:
        """Return the messages that are there, without waiting."""
        self._wait(0)
        arrived, self._arrived = self._arrived, []
        return arrived

    def keep_waiting(self, request: Message) -> None:
        """A heartbeat. Any thread may send it, and it never blocks."""
        with contextlib.suppress(BlockingIOError):
            os.write(self._replies, f"{request.id} wait \n".encode())

    def send(self, request: Message, *replies: tuple[str, str]) -> None:
        self._before_use()
        lines = "".join(f"{request.id} {kind} {escaped(text)}\n" for kind, text in replies)
        data = lines.encode(errors="backslashreplace")
        while data:
            try:
                data = data[os.write(self._replies, data) :]
            except BlockingIOError:
                if not select.select([], [self._replies], [], _PATIENCE_SECONDS)[1]:
                    raise Abandoned from None

    def query(self, request: Message, kind: str, text: str) -> list[str]:
        """Ask the shell something in the middle of its request."""
        self.send(request, (kind, text))
        if not self._wait(_PATIENCE_SECONDS) or (self._arrived[0].id, self._arrived[0].kind) != (request.id, "is"):
            raise Abandoned
        return self._arrived.pop(0).values

    def _wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self._arrived:
            if not select.select([self._requests], [], [], max(0.0, deadline - time.monotonic()))[0]:
                return False
            self._take(os.read(self._requests, _CHUNK_BYTES))
        return True

    def _take(self, chunk: bytes) -> None:
        whole, separator, rest = chunk.rpartition(b"\0")
        if separator:
            self._take_fields(os.fsdecode(b"".join([*self._unfinished_field, whole])).split("\0"))
            self._unfinished_field = []
        self._unfinished_field.append(rest)

    def _take_fields(self, fields: list[str]) -> None:
        message = self._unfinished
        for field in fields:
            if message and field[:1] == "+":
                message.values.append(field[1:])
            elif field[:1] == "[":
                message = Message(field[1:])
            elif message and field == "]":
                self._arrived.append(message)
                message = None
        self._unfinished = message


def escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n")
