"""Layered settings: the defaults, the user's `config.toml`, the project's `.shellhook.toml`, then `SHELLHOOK_*`."""

from shellhook.core.model import Settings
from shellhook.settings.layers import PROJECT_FILE, load, load_with_language, user_file

__all__ = ["PROJECT_FILE", "Settings", "load", "load_with_language", "user_file"]
