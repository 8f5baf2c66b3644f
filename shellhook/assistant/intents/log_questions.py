"""The old home of `LogQuestion`, until its importers point at `web_logs.questions`."""

from shellhook.assistant.intents.web_logs.questions import LogQuestion

__all__ = ["LogQuestion"]
