"""Loads the settings that apply in a folder, by laying each source over the ones before it."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from shellhook.core import cache, files, folders, i18n, installation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.settings import schema, trust

PROJECT_FILE = ".shellhook.toml"
_RULE_TABLES = ("program", "rule", "secret_options")
_PATH_LISTS = ("protect.paths", "agent.writable")  # in a project's file, their relative paths start at the project
_LARGEST_FILE = 1 << 20


def user_file() -> str:
    return folders.config() + "/config.toml"


def defaults() -> dict[str, Any]:
    return schema.flatten(files.read_toml(installation.DEFAULT_SETTINGS))


def load(cwd: str, env: Mapping[str, str] | None = None) -> Settings:
    """Return the settings for an absolute folder. A file that cannot be read is named in `problems`; nothing raises."""
    user_files = _user_files()
    sources = [installation.DEFAULT_SETTINGS, *user_files]
    project = files.find_upwards(cwd, PROJECT_FILE)
    project_file = os.path.join(project, PROJECT_FILE) if project else ""
    if project_file:
        sources += [project_file, *trust.record_paths(project_file)]
    cache_name = f"settings:{i18n.language()}:{project_file}"  # the problems are translated
    fields, keys_by_variable = cache.cached(cache_name, sources, lambda: _read_for_cache(user_files, project_file))
    settings = Settings(**fields)

    env = os.environ if env is None else env
    overrides = {keys_by_variable[name]: env[name] for name in env if name in keys_by_variable}
    if overrides or settings["profile"] == "server":
        settings = _with_overrides(settings, overrides)
    return settings


def load_with_language(cwd: str, env: Mapping[str, str], english: bool = False) -> Settings:
    """Load the settings, and translate messages from now on as their `language` says, the `problems` included."""
    loaded = load(cwd, env)
    i18n.use("en" if english else loaded["language"], env)
    return load(cwd, env) if loaded.problems else loaded


def _user_files() -> list[str]:
    """Return the user's `config.toml`, and then the files in their `rules` folder."""
    config = folders.config()
    names = sorted(os.listdir(config + "/rules")) if os.access(config + "/rules", os.R_OK) else []
    rule_files = [f"{config}/rules/{name}" for name in names if name.lower().endswith(".toml") and name[0] != "."]
    return [config + "/config.toml", *rule_files]


def _read_for_cache(user_files: list[str], project_file: str) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the fields of the merged settings, and the key that each `SHELLHOOK_*` variable sets."""
    settings = Settings(defaults(), origins={}, problems=[], untrusted=[], rule_sets=[], project_file=project_file)
    for path in (*user_files, project_file):
        try:
            if os.path.lexists(path):
                _apply_file(settings, path)
        except UserError as error:
            settings.problems.append(str(error))
        except OSError as error:
            settings.problems.append(f"{path}: {error.strerror}")
    fields = json.loads(json.dumps(vars(settings), default=str))  # TOML's dates become text, which the cache can hold
    return fields, {schema.variable_name(key): key for key in settings.values if key != "version"}


def _apply_file(settings: Settings, path: str) -> None:
    if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_FILE:
        raise UserError(tr("{path}: a settings file must be a regular file of at most 1 MiB", path=path))
    content = files.read_text(path)
    table = files.parse_toml(content, path)
    is_project = path == settings.project_file
    trusted = not is_project or trust.is_trusted(path, content)
    if rules := {name: table.pop(name) for name in _RULE_TABLES if name in table}:
        settings.rule_sets.append((path, trusted, rules))
    for key, written in schema.flatten(table).items():
        try:
            value = schema.validate(key, written, settings.values, path)
        except UserError as error:
            settings.problems.append(str(error))
            continue
        if not trusted and not schema.tightens(key, value, settings[key]):
            settings.untrusted.append(key)
            continue
        if is_project and key in _PATH_LISTS:
            value = [item if item.startswith("~") else os.path.join(os.path.dirname(path), item) for item in value]
        if is_project and key in schema.GUARD_LISTS:
            value = list(dict.fromkeys(settings[key] + value))
        settings.values[key] = value
        settings.origins[key] = path


def _with_overrides(cached: Settings, overrides: dict[str, str]) -> Settings:
    """Return a copy with what overrules the files: the variables' texts, by key, and then the server profile."""
    settings = replace(cached, values=dict(cached.values), origins=dict(cached.origins), problems=list(cached.problems))
    for key, words in overrides.items():
        if not words:
            continue
        variable = schema.variable_name(key)
        try:
            settings.values[key] = schema.from_words(key, words, settings.values, variable)
            settings.origins[key] = variable
        except UserError as error:
            settings.problems.append(str(error))
    if settings["profile"] == "server":
        for key in ("mode", "ask.mode"):
            if schema.tightens(key, "safe", settings[key]):
                settings.values[key] = "safe"
                settings.origins[key] = "the server profile"
    return settings
