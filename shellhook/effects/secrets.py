"""Moved to `shellhook.secrets`."""

from shellhook.secrets.screening import may_be_exposed, may_hold_stray

__all__ = ["may_be_exposed", "may_hold_stray"]
