"""Which values a setting takes, and which of them tighten the gate. Keys and types come from `default.toml`."""

from __future__ import annotations

import tomllib
from typing import Any

from shellhook.core import text
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr

FORMAT_VERSION = 1
# Loosest first.
STRICTNESS = {
    "mode": ("auto", "normal", "safe"),
    "profile": ("desktop", "server"),
    "agent.shell": ("scoped", "strict"),
    "agent.on_high": ("ask", "deny"),
    "agent.approve": ("read-only", "off"),
    "lifecycle.person": ("off", "warn", "confirm"),
    "ask.mode": ("auto", "normal", "safe", "manual"),
}
CHOICES = {**STRICTNESS, "language": ("auto", "en", "zh")}
# Lists that tighten as they grow. A project adds to these, and never takes from them.
GUARD_LISTS = ("safe.programs", "protect.paths", "context.production", "context.protected_branches", "server.locked")
_SHARING_SWITCHES = ("ask.context.", "ask.summary", "ask.history")
_VARIABLE_NAMES = {"model.base_url": "SHELLHOOK_BASE_URL", "model.name": "SHELLHOOK_MODEL"}
_FREE_TABLES = ("model.extra_body",)


def variable_name(key: str) -> str:
    return _VARIABLE_NAMES.get(key) or "SHELLHOOK_" + key.upper().replace(".", "_")


def flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        key = prefix + name.lower()
        if isinstance(value, dict) and key not in _FREE_TABLES:
            flat.update(flatten(value, key + "."))
        else:
            flat[key] = value
    return flat


def require_key(key: str, defaults: dict[str, Any], origin: str) -> None:
    if key not in defaults:
        raise UsageError(
            tr(
                "{origin}: unknown setting '{key}'; did you mean '{near}'?",
                origin=origin,
                key=key,
                near=text.nearest(key, defaults),
            )
        )


def validate(key: str, value: Any, defaults: dict[str, Any], origin: str) -> Any:
    """The value as the setting's own type, or a UsageError that names `origin`."""
    require_key(key, defaults, origin)
    wanted = type(defaults[key])
    if wanted is float and type(value) is int:
        value = float(value)
    if type(value) is not wanted or (wanted is list and not all(isinstance(item, str) for item in value)):
        raise _must_be(_type_name(wanted), key, origin)
    if wanted in (int, float) and not 0 <= value < 1e12:
        raise _must_be(tr("zero or more, and below 10^12"), key, origin)
    if key in CHOICES:
        value = value.strip().lower()
        if value not in CHOICES[key]:
            raise _must_be(
                tr("one of {choices}, not '{value}'", choices=", ".join(CHOICES[key]), value=value), key, origin
            )
    if key == "version" and value > FORMAT_VERSION:
        raise UsageError(
            tr(
                "{origin}: written for a newer shellhook (format {format}); upgrade shellhook",
                origin=origin,
                format=value,
            )
        )
    return value


def _must_be(what: str, key: str, origin: str) -> UsageError:
    return UsageError(tr("{origin}: '{key}' must be {what}", origin=origin, key=key, what=what))


def _type_name(wanted: type) -> str:
    names = {bool: tr("true or false"), int: tr("a whole number"), float: tr("a number"), str: tr("text")}
    return {**names, dict: tr("a table")}.get(wanted, tr("a list of strings"))


def from_words(key: str, words: str, defaults: dict[str, Any], origin: str) -> Any:
    """A value as it is given in a variable or on the command line: bare text, a comma list, or TOML."""
    require_key(key, defaults, origin)
    wanted = type(defaults[key])
    value: Any = words
    if wanted is list and not words.startswith("["):
        value = [item.strip() for item in words.split(",") if item.strip()]
    elif wanted is bool:
        value = {"true": True, "1": True, "on": True, "false": False, "0": False, "off": False}.get(words.lower())
    elif wanted is not str:
        try:
            value = tomllib.loads(f"value = {words}")["value"]
        except tomllib.TOMLDecodeError:
            value = None
    return validate(key, value, defaults, origin)


def tightens(key: str, value: Any, current: Any) -> bool:
    """Whether a project that is not trusted may set this."""
    if value == current or key in GUARD_LISTS or key in ("language", "version"):
        return True
    if key in STRICTNESS:
        return STRICTNESS[key].index(value) > STRICTNESS[key].index(current)
    return key.startswith(_SHARING_SWITCHES) and value is False
