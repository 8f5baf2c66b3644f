"""The servers and agent CLIs in `config/models.toml`."""

from typing import Any

from shellhook.core import files, installation


def servers() -> dict[str, dict[str, Any]]:
    return _table("servers")


def agents() -> dict[str, dict[str, Any]]:
    return _table("agents")


def _table(name: str) -> dict[str, dict[str, Any]]:
    return dict(files.read_toml(installation.CONFIG + "/models.toml")[name])
