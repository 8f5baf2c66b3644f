"""The servers and agent CLIs in `config/models.toml`."""

import re
from typing import Any

from shellhook.core import files, installation


def servers() -> dict[str, dict[str, Any]]:
    return _table("servers")


def agents() -> dict[str, dict[str, Any]]:
    return _table("agents")


def for_chat(names: list[str]) -> list[str]:
    """Without those for audio, images, video or embeddings, and with the families that are known to chat first."""
    kinds = _table("names")
    usable = [name for name in names if not _has_any(name, kinds["not_for_chat"]["parts"])]
    return sorted(usable, key=lambda name: not _has_any(name, kinds["for_chat"]["parts"]))


def _has_any(name: str, patterns: list[str]) -> bool:
    return any(re.search(rf"(?<![a-z])(?:{pattern})", name.lower()) for pattern in patterns)


def _table(name: str) -> dict[str, dict[str, Any]]:
    return dict(files.read_toml(installation.CONFIG + "/models.toml")[name])
