"""Other processes."""

import os


def is_running(pid: int) -> bool:
    """Whether a process of this user has the number."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True


def is_above(pid: int) -> bool | None:
    """Whether this process descends from that one. None where the system does not say."""
    parent = os.getppid()
    try:
        while parent > 1 and parent != pid:
            with open(f"/proc/{parent}/stat", "rb") as file:
                parent = int(file.read().rpartition(b") ")[2].split()[1])
    except OSError:
        return None
    return pid in (parent, os.getpid())
