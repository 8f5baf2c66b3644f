"""Time limits for work on the disk, which a person or an agent is waiting for."""

from __future__ import annotations

import time


class OverBudget(Exception):
    """The time ran out, or there are more files than are worth holding in memory."""


class Deadline:
    """A moment, some seconds from now, by which work must stop."""

    def __init__(self, seconds: float) -> None:
        self.end = time.monotonic() + seconds

    def left(self) -> float:
        """Return the seconds that remain."""
        return max(0.0, self.end - time.monotonic())

    def share(self, part: float) -> Deadline:
        """Return an earlier deadline that takes this fraction of the time, and leaves the rest for the next stage."""
        return Deadline(self.left() * part)

    def check(self) -> None:
        """Raise OverBudget if the time has run out."""
        if time.monotonic() >= self.end:
            raise OverBudget


def unlimited() -> Deadline:
    """Return a deadline for work that a person has asked for, and can interrupt."""
    return Deadline(365 * 86400)


class LenientDeadline(Deadline):
    """A deadline that lets the first `steps` checks pass, however late it is.

    A small job then gives the same result on a busy machine as on an idle one.
    """

    def __init__(self, deadline: Deadline, steps: int) -> None:
        self.end = deadline.end
        self.steps = steps

    def check(self) -> None:
        self.steps -= 1
        if self.steps < 0:
            super().check()
