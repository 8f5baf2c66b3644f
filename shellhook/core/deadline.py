"""The clock that every look at the disk runs against."""

from __future__ import annotations

import time


class OverBudget(Exception):
    """The time ran out, or there are more files than are worth holding in memory."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.end = time.monotonic() + seconds

    def left(self) -> float:
        return max(0.0, self.end - time.monotonic())

    def share(self, part: float) -> Deadline:
        """An earlier deadline, which leaves the rest of the time for the next stage."""
        return Deadline(self.left() * part)

    def check(self) -> None:
        if time.monotonic() >= self.end:
            raise OverBudget


def unlimited() -> Deadline:
    """For work that a person has asked for, and can interrupt."""
    return Deadline(365 * 86400)


class Allowance(Deadline):
    """A deadline that lets some steps pass first, so that a small job ends alike on a busy machine and an idle one."""

    def __init__(self, deadline: Deadline, steps: int) -> None:
        self.end = deadline.end
        self.steps = steps

    def check(self) -> None:
        self.steps -= 1
        if self.steps < 0:
            super().check()
