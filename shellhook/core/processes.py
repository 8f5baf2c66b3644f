"""Other processes."""

import os


def is_running(pid: int) -> bool:
    """Whether a process of this user has the number."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True


def above() -> dict[int, str]:
    """The processes that this one descends from, nearest first, with their names. Only Linux tells."""
    found, pid = {}, os.getppid()
    try:
        while pid > 1:
            with open(f"/proc/{pid}/stat", "rb") as file:
                name, _, fields = file.read().partition(b"(")[2].rpartition(b") ")
            found[pid], pid = os.fsdecode(name), int(fields.split()[1])
    except OSError:
        pass
    return found
