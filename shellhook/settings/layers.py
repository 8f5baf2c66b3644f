"""Finds the settings that apply in a folder. Reading and merging them is `merge`'s job, and is cached."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from shellhook.core import cache, files, folders, i18n, installation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.settings import schema, trust

# MERGED from settings.overrides: The last word over the files: `SHELLHOOK_*` variables, then the server prof


def apply_overrides(merged: dict[str, Any], variables: dict[str, str]) -> dict[str, Any]:
    values, origins, problems = dict(merged["values"]), dict(merged["origins"]), list(merged["problems"])
    for name, words in variables.items():
        key = merged["variables"][name]
        if words:
            try:
                values[key], origins[key] = schema.from_words(key, words, values, name), name
            except UserError as error:
                problems.append(str(error))
    if values["profile"] == "server":
        for key in ("mode", "ask.mode"):
            if schema.tightens(key, "safe", values[key]):
                values[key], origins[key] = "safe", "the server profile"
    return {**merged, "values": values, "origins": origins, "problems": problems}


# MERGED from settings.merge: Reads the settings files and lays them over one another.


RULE_TABLES = ("program", "rule", "secret_options")
_LARGEST_FILE = 1 << 20


def defaults() -> dict[str, Any]:
    return schema.flatten(files.read_toml(installation.DEFAULT_SETTINGS))


def merge_files(user_files: list[str], project_file: str) -> dict[str, Any]:
    values = defaults()
    merged: dict[str, Any] = {
        "values": values,
        "variables": {schema.variable_name(key): key for key in values if key != "version"},
        "origins": {},
        "problems": [],
        "untrusted": [],
        "rule_sets": [],
    }
    for path in (*user_files, project_file):
        try:
            if os.path.lexists(path):
                _lay_over(merged, path, is_project=path == project_file)
        except UserError as error:
            merged["problems"].append(str(error))
        except OSError as error:
            merged["problems"].append(f"{path}: {error.strerror}")
    # TOML's dates are the one kind of value that the cache cannot hold.
    storable: dict[str, Any] = json.loads(json.dumps(merged, default=str))
    return storable


def _lay_over(merged: dict[str, Any], path: str, is_project: bool) -> None:
    if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_FILE:
        raise UserError(tr("{path}: a settings file must be a regular file of at most 1 MiB", path=path))
    content = files.read_text(path)
    table = files.parse_toml(content, path)
    trusted = not is_project or trust.is_trusted(path, content)
    if rules := {name: table.pop(name) for name in RULE_TABLES if name in table}:
        merged["rule_sets"].append((path, trusted, rules))
    values = merged["values"]
    for key, written in schema.flatten(table).items():
        try:
            value = schema.validate(key, written, values, path)
        except UserError as error:
            merged["problems"].append(str(error))
            continue
        if not trusted and not schema.tightens(key, value, values[key]):
            merged["untrusted"].append(key)
            continue
        if is_project and key in ("protect.paths", "agent.writable"):
            value = [item if item.startswith("~") else os.path.join(os.path.dirname(path), item) for item in value]
        if is_project and key in schema.GUARD_LISTS:
            value = list(dict.fromkeys(values[key] + value))
        values[key], merged["origins"][key] = value, path


# MERGED from settings.layers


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
        return merge_files(user_files, project_file)

    merged = cache.cached(f"settings:{i18n.language()}:{project_file}", sources, read)
    env = os.environ if env is None else env
    variables = {name: env[name] for name in env if name[:10] == "SHELLHOOK_" and name in merged["variables"]}
    if variables or merged["values"]["profile"] == "server":
        merged = apply_overrides(merged, variables)
    return Settings(
        merged["values"], merged["origins"], merged["problems"], merged["untrusted"], merged["rule_sets"], project_file
    )


def load_with_language(cwd: str, env: Mapping[str, str], english: bool = False) -> Settings:
    """As `load`, and messages from now on follow the `language` setting. So do its problems."""
    loaded = load(cwd, env)
    i18n.use("en" if english else loaded.values["language"], env)
    return load(cwd, env) if loaded.problems else loaded


def _is_toml(name: str) -> bool:
    return name.lower().endswith(".toml") and not name.startswith(".")
