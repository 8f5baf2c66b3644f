"""The last word over the files: `SHELLHOOK_*` variables, then the server profile."""

from __future__ import annotations

from typing import Any

from shellhook.core.errors import UserError
from shellhook.settings import schema


def apply(merged: dict[str, Any], variables: dict[str, str]) -> dict[str, Any]:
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
