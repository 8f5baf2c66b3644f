"""Carries messages between a checker and its client, which is a shell or an agent's hook.

The clients' ends are `shell/channel.sh` and `config/plugin/hooks/shellhook.sh`.

A client sends fields that each end in NUL. `[ID KIND` opens a message, `+VALUE` is one value, and `]` closes it, so a
message that Ctrl-C cut short is simply dropped. The checker sends lines of `ID KIND TEXT`, with TEXT escaped for
`printf %b`.
"""

import contextlib
import os
import select
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from shellhook.core import installation
from shellhook.core.cache import stamp

PROTOCOL = "1"
_CHUNK_BYTES = 1 << 16
_TIMEOUT_SECONDS = 5.0


class Abandoned(BaseException):
    """The shell no longer waits for a reply. It is no Exception, which the gate would take for its own failure."""


@dataclass
class Message:
    id: str
    kind: str = ""
    values: list[str] = field(default_factory=list)


class Channel:
    """The checker's end of the two FIFOs. `before_use` is called before each `send`, and may raise to prevent it."""

    def __init__(self, requests: int, replies: int, before_use: Callable[[], None]) -> None:
        self._before_use = before_use
        self._requests = requests
        self._replies = replies
        self._unfinished_field: list[bytes] = []
        self._unfinished: Message | None = None
        self._arrived: list[Message] = []

    def receive(self) -> Message:
        """Wait for the next message, however long that takes."""
        while not self._arrived:
            self._wait(3600)
        return self._arrived.pop(0)

    def take_arrived(self) -> list[Message]:
        """Return the messages that have arrived, without waiting."""
        self._wait(0)
        arrived, self._arrived = self._arrived, []
        return arrived

    def keep_waiting(self, request: Message) -> None:
        """Send a heartbeat, so that the client does not give up. Any thread may do so, and it never blocks."""
        with contextlib.suppress(BlockingIOError):
            os.write(self._replies, f"{request.id} wait \n".encode())

    def send(self, request: Message, *replies: tuple[str, str]) -> None:
        """Send replies to a request. Each is a kind and a text."""
        self._before_use()
        lines = "".join(f"{request.id} {kind} {escaped(text)}\n" for kind, text in replies)
        data = lines.encode(errors="surrogateescape")  # a command for the line keeps the bytes of its file names
        while data:
            try:
                data = data[os.write(self._replies, data) :]
            except BlockingIOError:
                if not select.select([], [self._replies], [], _TIMEOUT_SECONDS)[1]:
                    raise Abandoned from None

    def query(self, request: Message, kind: str, text: str) -> list[str]:
        """Ask the shell something in the middle of its request, and return the values that it answers with."""
        self.send(request, (kind, text))
        if not self._wait(_TIMEOUT_SECONDS) or (self._arrived[0].id, self._arrived[0].kind) != (request.id, "is"):
            raise Abandoned
        return self._arrived.pop(0).values

    def close(self) -> None:
        os.close(self._requests)
        os.close(self._replies)

    def _wait(self, seconds: float) -> bool:
        """Return whether a whole message has arrived within that time."""
        deadline = time.monotonic() + seconds
        while not self._arrived:
            if not select.select([self._requests], [], [], max(0.0, deadline - time.monotonic()))[0]:
                return False
            self._parse_chunk(os.read(self._requests, _CHUNK_BYTES))
        return True

    def _parse_chunk(self, chunk: bytes) -> None:
        whole, separator, rest = chunk.rpartition(b"\0")
        if separator:
            self._parse_fields(os.fsdecode(b"".join([*self._unfinished_field, whole])).split("\0"))
            self._unfinished_field = []
        self._unfinished_field.append(rest)

    def _parse_fields(self, fields: list[str]) -> None:
        message = self._unfinished
        for text in fields:
            if message and text.startswith("+"):
                message.values.append(text[1:])
            elif text.startswith("["):
                message_id, _, kind = text[1:].partition(" ")
                message = Message(message_id, kind)
            elif message and text == "]":
                self._arrived.append(message)
                message = None
        self._unfinished = message


def escaped(text: str) -> str:
    """Put text on one line, in a form that `printf %b` restores."""
    return text.replace("\\", "\\\\").replace("\n", "\\n")


def code_stamp() -> object:
    """Return a value that changes when shellhook is upgraded, so that a checker can tell that it is outdated."""
    return stamp(_package_folders())


@cache
def _package_folders() -> list[str]:
    """List the folders that an upgrade changes. Watching them is enough, since files are replaced and never edited.

    An installer replaces the whole package, and writes its record beside it. Git may change any folder of a checkout.
    """
    if installation.IS_WHEEL:
        return [installation.PACKAGE, os.path.dirname(installation.PACKAGE)]
    return [folder for folder, _, names in os.walk(installation.PACKAGE) if "__init__.py" in names]
