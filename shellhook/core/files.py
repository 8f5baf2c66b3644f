"""Finding and reading the files that people edit."""

from __future__ import annotations

import json
import os
import tomllib
from typing import Any

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

# MERGED from core.dotenv: Files of variables, such as `.env`.


def dotenv_pairs(text: str) -> list[tuple[str, str]]:
    """Each name, with its value."""
    parts = (line.strip().removeprefix("export ").partition("=") for line in text.removeprefix("\ufeff").splitlines())
    return [(name.strip(), value.partition(" #")[0].strip(" '\"")) for name, _, value in parts if name[:1] not in "#"]


# MERGED from core.files


def read_text(path: str) -> str:
    """UTF-8 text, without its BOM and with LF line ends."""
    try:
        with open(path, encoding="utf-8") as file:
            return file.read().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=path)) from None


def read_toml(path: str) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(tr("{path} is not valid TOML: {reason}", path=path, reason=error)) from None


def parse_json(text: str) -> Any:
    """As `json.loads`, but a BOM is allowed, and anything malformed is a ValueError."""
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def compact_json(value: Any) -> str:
    """Return ASCII JSON that is the same for equal values."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def find_upwards(folder: str, name: str) -> str | None:
    """The nearest folder at or above the absolute `folder` that holds `name`."""
    folder = folder.rstrip("/")
    while not os.access(f"{folder}/{name}", os.F_OK):
        if not folder:
            return None
        folder = folder.rpartition("/")[0]
    return folder or "/"
