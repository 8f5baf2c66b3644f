"""Moved to `shellhook.secrets`."""

from shellhook.secrets.contents import shown

__all__ = ["shown"]
