"""Passes a command's output on as it comes, and keeps its start. Run by path, as `python -I -S relay.py FOLDER …`.

The command keeps the real terminal for its input and its signals. Where its output is a terminal it writes to a pty of
ours, so it still has colours and a width. A full-screen program sets its modes on that pty, and they are copied to the
real terminal; a pager also reads its keys from the one for errors, and they are passed to it.
"""

import fcntl
import marshal
import os
import select
import sys
import termios
import tty
from contextlib import suppress
from typing import Any

STREAMS = {1: "output", 2: "errors"}
KEPT_BYTES = 32 << 10
_POLL_SECONDS = 0.05
_START_SECONDS = 30.0  # for the shell to start the command


class RelayedStream:
    """The command's output or its errors, on their way to our own descriptor of the same number."""

    def __init__(self, folder: str, destination: int, source: int) -> None:
        self.destination = destination
        self.source = source
        self.kept = os.open(f"{folder}/{STREAMS[destination]}.kept", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        self.room = KEPT_BYTES
        self.is_terminal = os.isatty(destination)
        self.usual_modes: list[Any] = []
        if self.is_terminal:
            with open(f"{folder}/{STREAMS[destination]}.modes", "rb") as file:
                self.usual_modes = marshal.load(file)
        self.modes = self.usual_modes
        self.size = b""

    def read(self) -> bytes:
        try:
            return os.read(self.source, 1 << 16)
        except OSError:  # how a pty says that it was closed
            return b""

    def pass_on(self, data: bytes) -> None:
        """Write data to the destination. Keep its start too, unless a full-screen program is drawing."""
        if self.is_terminal and self.modes[tty.OFLAG] & termios.OPOST and self.modes[tty.OFLAG] & termios.ONLCR:
            data = data.replace(b"\r\n", b"\n")  # the real terminal adds the \r again
        if self.room and self.modes == self.usual_modes:
            with suppress(OSError):
                self.room -= os.write(self.kept, data[: self.room])
        while data:
            select.select([], [self.destination], [])
            with suppress(BlockingIOError):
                data = data[os.write(self.destination, data) :]

    def copy_size(self) -> None:
        size = fcntl.ioctl(self.destination, termios.TIOCGWINSZ, bytes(8))
        if size != self.size:
            self.size = size
            fcntl.ioctl(self.source, termios.TIOCSWINSZ, size)

    def copy_modes(self, modes: list[Any]) -> None:
        if modes != self.modes:
            self.modes = modes
            termios.tcsetattr(self.destination, termios.TCSANOW, modes)

    @property
    def wants_keys(self) -> bool:
        """Whether a pager has put the pty for errors into raw mode, to read its keys there."""
        return self.destination == 2 and self.modes != self.usual_modes and not self.modes[tty.LFLAG] & termios.ICANON


def _await_start(output: RelayedStream, held: list[int]) -> bool:
    """Return whether the shell has started.

    It writes a byte once it has opened both streams, which we hold till then.
    """
    started = bool(select.select([output.source], [], [], _START_SECONDS)[0]) and bool(os.read(output.source, 1))
    for descriptor in held:
        os.close(descriptor)
    return started


def _relay(streams: list[RelayedStream]) -> None:
    while streams:
        pager = next((stream for stream in streams if stream.wants_keys), None)
        sources = [stream.source for stream in streams]
        if pager and os.isatty(0):
            sources.append(0)
        ready = select.select(sources, [], [], _POLL_SECONDS)[0]
        for stream in list(streams):
            data = stream.read() if stream.source in ready else None
            if stream.is_terminal:
                stream.copy_size()
                stream.copy_modes(stream.usual_modes if data == b"" else termios.tcgetattr(stream.source))
            if data:
                stream.pass_on(data)
            elif data is not None:
                streams.remove(stream)
        if pager and pager.wants_keys and 0 in ready:
            os.write(pager.source, os.read(0, 1024))


def main(folder: str, output: int, errors: int, *held: int) -> None:
    streams = [RelayedStream(folder, 1, output), RelayedStream(folder, 2, errors)]
    # If the terminal or the pipe goes away, so do we, and the command learns of it as it would have without us.
    with suppress(OSError, termios.error):
        if _await_start(streams[0], list(held)):
            _relay(streams)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
