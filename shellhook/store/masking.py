"""Moved to `shellhook.secrets`."""

from shellhook.secrets.masking import mask, may_hold_secret

__all__ = ["mask", "may_hold_secret"]
