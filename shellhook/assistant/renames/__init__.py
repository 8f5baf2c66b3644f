"""The old → new mapping of a batch rename or move, worked out without running any of it."""

from shellhook.assistant.renames.mapping import Preview, preview

__all__ = ["Preview", "preview"]
