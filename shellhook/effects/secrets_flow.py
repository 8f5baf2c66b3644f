"""Moved to `shellhook.secrets`."""

from shellhook.secrets.flow import exposures

__all__ = ["exposures"]
