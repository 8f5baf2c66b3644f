"""Starts the relay for one command, and collects the output that it kept.

The shell finds FOLDER/command, and sends its output to FOLDER/output and FOLDER/errors if those are there.
"""

import fcntl
import marshal
import os
import subprocess
import sys
import termios
import time
from pathlib import Path

from shellhook.assistant.running import relay
from shellhook.core.model import Call
from shellhook.core.verdict import Verdict

# These take over the terminal, so they get the real one, and nothing of their output is kept.
_TAKE_THE_TERMINAL = frozenset({
    "vi", "vim", "nvim", "view", "nano", "emacs", "micro", "hx", "less", "more", "most", "man", "info", "fzf", "tig",
    "htop", "btop", "watch", "tmux", "screen", "zellij", "ssh", "mosh", "su", "exec", "script", "gdb", "ncdu",
})  # fmt: skip
# These do so when they are started with nothing to run.
_INTERPRETERS = frozenset({"sh", "bash", "zsh", "fish", "dash", "python", "python3", "ipython", "node", "irb"})
_RELAY_WAIT_SECONDS = 1.0


def prepare(folder: Path, verdict: Verdict) -> None:
    """Write the command into the folder, and start a relay unless the command needs the real terminal."""
    (folder / "command").write_bytes(os.fsencode(verdict.request.command))
    if _needs_real_terminal(verdict):
        return
    sources, held = zip(*(_open_stream(folder / name, number) for number, name in relay.STREAMS.items()), strict=True)
    with open(folder / "relay.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the relay inherits it, and so holds it for as long as it lives
        sys.stdout.flush()
        subprocess.Popen(
            [sys.executable, "-I", "-S", relay.__file__, str(folder), *map(str, (*sources, *held))],
            pass_fds=(lock.fileno(), *sources, *held),
            start_new_session=True,
            cwd="/",
        )
    for descriptor in (*sources, *held):
        os.close(descriptor)


def collect(folder: Path) -> tuple[str, str]:
    """Return the start of the output and of the errors, and leave the folder ready for the next command."""
    _await_relay(folder / "relay.lock")
    kept = [folder / f"{name}.kept" for name in relay.STREAMS.values()]
    output, errors = (path.read_bytes().decode(errors="replace") if path.exists() else "" for path in kept)
    for path in (*kept, *(folder / name for name in ("command", "relay.lock", *relay.STREAMS.values()))):
        path.unlink(missing_ok=True)
    return output, errors


def _needs_real_terminal(verdict: Verdict) -> bool:
    if verdict.request.command.rstrip().endswith("&") or verdict.line.unguarded:
        return True
    if not os.isatty(1):
        return False
    calls = [call for call in verdict.calls if not call.nested]
    return any(map(_takes_the_terminal, calls)) or (len(calls) == 1 and _is_interactive_interpreter(calls[0]))


def _takes_the_terminal(call: Call) -> bool:
    programs = {call.program, *call.wrappers}
    if call.host:  # ssh with a command opens no session
        programs.discard("ssh")
    return not _TAKE_THE_TERMINAL.isdisjoint(programs)


def _is_interactive_interpreter(call: Call) -> bool:
    return call.program in _INTERPRETERS and not call.operands and "-c" not in call.flags


def _open_stream(path: Path, destination: int) -> tuple[int, int]:
    """Make a FIFO or a pty at `path`. Return the end that the relay reads, and one that holds the other end open."""
    if not os.isatty(destination):
        os.mkfifo(path, 0o600)
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK), os.open(path, os.O_WRONLY)
    source, held = os.openpty()
    termios.tcsetattr(held, termios.TCSANOW, termios.tcgetattr(destination))
    termios.tcsetwinsize(held, termios.tcgetwinsize(destination))
    # Noted now, since the command may have changed them by the time that the relay has started.
    path.with_suffix(".modes").write_bytes(marshal.dumps(termios.tcgetattr(source)))
    path.symlink_to(os.ttyname(held))
    return source, held


def _await_relay(lock_path: Path) -> None:
    """Wait for the relay to end, but only briefly: it lives on while a stopped or background job may still print."""
    if not lock_path.exists():
        return
    deadline = time.monotonic() + _RELAY_WAIT_SECONDS
    with open(lock_path) as lock:
        while time.monotonic() < deadline:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            except BlockingIOError:
                time.sleep(0.005)
