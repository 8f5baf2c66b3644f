"""Finds the settings that apply in a folder. Reading and merging them is `merge`'s job, and is cached."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from shellhook.core import cache, files, folders, i18n, installation
from shellhook.core.model import Settings
from shellhook.settings import merge, overrides, trust

PROJECT_FILE = ".shellhook.toml"


def user_file() -> str:
    return folders.config() + "/config.toml"


def load(cwd: str, env: Mapping[str, str] | None = None) -> Settings:
    """The settings for an absolute folder. A file that cannot be read is named in `problems`, and never raises."""
    config = folders.config()
    user_files = [config + "/config.toml"]
    if os.access(config + "/rules", os.R_OK):
        user_files += [f"{config}/rules/{name}" for name in sorted(os.listdir(config + "/rules")) if _is_toml(name)]
    sources = [installation.DEFAULT_SETTINGS, *user_files]
    project = files.find_upwards(cwd, PROJECT_FILE)
    project_file = os.path.join(project, PROJECT_FILE) if project else ""
    if project_file:
        sources += [project_file, *trust.record_paths(project_file)]

    def read() -> dict[str, Any]:
        return merge.merge_files(user_files, project_file)

    merged = cache.cached(f"settings:{i18n.language()}:{project_file}", sources, read)
    env = os.environ if env is None else env
    variables = {name: env[name] for name in env if name[:10] == "SHELLHOOK_" and name in merged["variables"]}
    if variables or merged["values"]["profile"] == "server":
        merged = overrides.apply(merged, variables)
    return Settings(merged, project_file)


def load_with_language(cwd: str, env: Mapping[str, str], english: bool = False) -> Settings:
    """As `load`, and messages from now on follow the `language` setting. So do its problems."""
    loaded = load(cwd, env)
    i18n.use("en" if english else loaded.values["language"], env)
    return load(cwd, env) if loaded.problems else loaded


def _is_toml(name: str) -> bool:
    return name.lower().endswith(".toml") and not name.startswith(".")
