"""Moved to `shellhook.secrets`."""

from shellhook.secrets.shapes import MASK, spans, without_key

__all__ = ["MASK", "spans", "without_key"]
