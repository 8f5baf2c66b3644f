"""Finds, reads and parses the text files that people edit."""

import json
import os
import tomllib
from typing import Any

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr


def read_text(path: str) -> str:
    """Read a UTF-8 file, dropping its byte order mark and turning CRLF into LF."""
    try:
        with open(path, encoding="utf-8") as file:
            return file.read().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=path)) from None


def read_toml(path: str) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: str) -> dict[str, Any]:
    """Parse TOML. `path` is only used to name the file in an error."""
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(tr("{path} is not valid TOML: {reason}", path=path, reason=error)) from None


def parse_json(text: str) -> Any:
    """Parse JSON as `json.loads` does, but allow a byte order mark, and raise ValueError for anything malformed."""
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def compact_json(value: Any) -> str:
    """Return ASCII JSON that is the same for equal values."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def dotenv_pairs(text: str) -> list[tuple[str, str]]:
    """Return each name and value in a file of variables, such as `.env`."""
    pairs = []
    for line in text.removeprefix("\ufeff").splitlines():
        name, _, value = line.strip().removeprefix("export ").partition("=")
        if name and not name.startswith("#"):
            pairs.append((name.strip(), value.partition(" #")[0].strip(" '\"")))
    return pairs


def find_upwards(folder: str, name: str) -> str | None:
    """Return the nearest folder, at or above the absolute `folder`, that holds `name`."""
    folder = folder.rstrip("/")
    while not os.access(f"{folder}/{name}", os.F_OK):
        if not folder:
            return None
        folder = folder.rpartition("/")[0]
    return folder or "/"
