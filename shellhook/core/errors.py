"""The product's own exceptions. A `UserError` is shown to a person in one line, with no traceback."""


class UserError(Exception):
    """A problem that the person can put right. The message says how."""

    exit_code = 1


class UsageError(UserError):
    """A command was given wrong arguments."""

    exit_code = 2


class LimitError(UserError):
    """The input exceeds one of the limits in `core/limits.py`. The message names the limit."""


class Unforeseeable(Exception):
    """Only running the line would tell what it does."""
