"""What is known in advance about models: the servers and agent CLIs in `config/models.toml`, and what a name tells."""

import re
from functools import cache
from typing import Any

from shellhook.core import files, installation

DEFAULT_KEY_VARIABLE = "SHELLHOOK_API_KEY"
_PARAMETER_COUNT = r"(?<![a-z0-9.])(\d+(?:\.\d+)?)([bm])(?![a-z0-9])"  # the 14b in "coder:14b"
_BILLIONS_TO_WRITE_COMMANDS = 7


def servers() -> dict[str, dict[str, Any]]:
    return _config()["servers"]


def agents() -> dict[str, dict[str, Any]]:
    return _config()["agents"]


def chat_models(names: list[str]) -> list[str]:
    """Drop the models for audio, images, video or embeddings, and put the families that are known to chat first."""
    patterns = _config()["names"]
    usable = [name for name in names if not _has_part(name, patterns["not_for_chat"]["parts"])]
    return sorted(usable, key=lambda name: not _has_part(name, patterns["for_chat"]["parts"]))


def is_small(name: str) -> bool:
    """Return whether the name shows that the model has too few parameters to write commands well."""
    sizes = re.findall(_PARAMETER_COUNT, name.lower())
    billions = max((float(number) / (1000 if unit == "m" else 1) for number, unit in sizes), default=0)
    return 0 < billions < _BILLIONS_TO_WRITE_COMMANDS


def _has_part(name: str, patterns: list[str]) -> bool:
    return any(re.search(rf"(?<![a-z])(?:{pattern})", name.lower()) for pattern in patterns)


@cache
def _config() -> dict[str, dict[str, dict[str, Any]]]:
    return files.read_toml(installation.CONFIG + "/models.toml")
