"""The old home of `state`, until its importer points at `commit_message`."""

from shellhook.assistant.commit_message import state

__all__ = ["state"]
