"""The old home of `is_web_log`, until its importers point at `web_logs.questions`."""

from shellhook.assistant.intents.web_logs.questions import is_web_log

__all__ = ["is_web_log"]
