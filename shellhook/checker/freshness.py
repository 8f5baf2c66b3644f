"""Tells a checker that shellhook has been upgraded under it."""

from shellhook.core import cache, installation

# pip and git replace files, which changes their folders.
_FOLDERS = "core syntax effects effects/programs reach evidence policy undo undo/record lifecycle terminal agents"
_CODE = [f"{installation.PACKAGE}/{name}" for name in ("__init__.py", "", *_FOLDERS.split())]


def code_stamp() -> object:
    return cache.stamp(_CODE)
