"""The user's folders: the ones that platformdirs gives, which is too slow to import on the hook's path."""

import os
import sys

_XDG = {
    "config": ("XDG_CONFIG_HOME", ".config", "Library/Application Support"),
    "data": ("XDG_DATA_HOME", ".local/share", "Library/Application Support"),
    "cache": ("XDG_CACHE_HOME", ".cache", "Library/Caches"),
}


def home() -> str:
    return os.environ.get("HOME", "").rstrip("/") or os.path.expanduser("~")


def config() -> str:
    return _folder("config")


def data() -> str:
    return _folder("data")


def cache() -> str:
    return _folder("cache")


def _folder(purpose: str) -> str:
    if moved := os.environ.get("SHELLHOOK_HOME"):
        moved = os.path.abspath(moved)
        return moved if purpose == "config" else f"{moved}/{purpose}"
    variable, on_linux, on_macos = _XDG[purpose]
    base = os.environ.get(variable, "")
    if not base.startswith("/"):
        base = f"{home()}/{on_macos if sys.platform == 'darwin' else on_linux}"
    return base + "/shellhook"
