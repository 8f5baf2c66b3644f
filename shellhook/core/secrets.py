"""Moved to `shellhook.secrets`."""

from shellhook.secrets.names import is_placeholder

__all__ = ["is_placeholder"]
