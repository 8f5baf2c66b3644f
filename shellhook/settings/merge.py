"""Reads the settings files and lays them over one another."""

import json
import os
from typing import Any

from shellhook.core import files, installation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.settings import schema, trust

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
