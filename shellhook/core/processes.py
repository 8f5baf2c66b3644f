"""Other processes."""

import os


def is_running(pid: int) -> bool:
    """Whether a process of this user has the number."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True
