"""Errors that are told to a person in one line, with no traceback."""


class UserError(Exception):
    """Something that the person can put right. The message says how."""

    exit_code = 1


class UsageError(UserError):
    """A wrong call."""

    exit_code = 2


class LimitError(UserError):
    """Input past a stated limit. The message names the limit."""
