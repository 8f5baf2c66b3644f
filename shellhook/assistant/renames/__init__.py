"""Works out the old and new names of a batch rename or move, without running any of it."""

from shellhook.assistant.renames.mapping import Preview, preview

__all__ = ["Preview", "preview"]
