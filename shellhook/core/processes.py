"""Other processes."""

import os


def is_running(pid: int) -> bool:
    """Whether a process of this user has the number."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True


class Status:
    def __init__(self, line: bytes) -> None:
        name, _, rest = line.partition(b"(")[2].rpartition(b") ")
        fields = rest.split()
        self.name = os.fsdecode(name)
        self.is_active = fields[0] not in b"TZ"  # neither suspended nor ended
        self.parent, self.group = int(fields[1]), int(fields[2])
        self.started = int(fields[19])  # in clock ticks since the boot


def status(pid: int) -> Status | None:
    """Only Linux tells."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return Status(file.read())
    except (OSError, IndexError):
        return None


def above(pid: int) -> dict[int, str]:
    """Return a process and those that it descends from, nearest first, with their names."""
    found = {}
    while pid > 1 and (told := status(pid)):
        found[pid], pid = told.name, told.parent
    return found
