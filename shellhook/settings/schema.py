"""Validates settings, and knows which values tighten the gate. Keys and types come from `config/default.toml`."""

import tomllib
from typing import Any

from shellhook.core import text
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr

FORMAT_VERSION = 1
# The values of each setting that has an order, from the loosest to the strictest.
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
_SHARING_SWITCHES = ("ask.context.", "ask.summary", "ask.history")  # any project may turn these off
_VARIABLE_NAMES = {"model.base_url": "SHELLHOOK_BASE_URL", "model.name": "SHELLHOOK_MODEL"}
_FREE_TABLES = ("model.extra_body",)  # settings whose value is a table with any keys
_BOOLEANS = {"true": True, "1": True, "on": True, "false": False, "0": False, "off": False}


def variable_name(key: str) -> str:
    return _VARIABLE_NAMES.get(key) or "SHELLHOOK_" + key.upper().replace(".", "_")


def flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Turn nested tables into one, with dotted keys in lower case."""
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
        near = text.nearest(key, defaults)
        raise UsageError(
            tr("{origin}: unknown setting '{key}'; did you mean '{near}'?", origin=origin, key=key, near=near)
        )


def validate(key: str, value: Any, defaults: dict[str, Any], origin: str) -> Any:
    """Return the value as the setting's own type, or raise a UsageError that names `origin`."""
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
            choices = ", ".join(CHOICES[key])
            raise _must_be(tr("one of {choices}, not '{value}'", choices=choices, value=value), key, origin)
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
    names = {
        bool: tr("true or false"),
        int: tr("a whole number"),
        float: tr("a number"),
        str: tr("text"),
        dict: tr("a table"),
        list: tr("a list of strings"),
    }
    return names[wanted]


def from_words(key: str, words: str, defaults: dict[str, Any], origin: str) -> Any:
    """Parse a value as it is given in a variable or on the command line: bare text, a comma list, or TOML."""
    require_key(key, defaults, origin)
    wanted = type(defaults[key])
    value: Any = words
    if wanted is list and not words.startswith("["):
        value = [item.strip() for item in words.split(",") if item.strip()]
    elif wanted is bool:
        value = _BOOLEANS.get(words.lower())
    elif wanted is not str:
        try:
            value = tomllib.loads(f"value = {words}")["value"]
        except tomllib.TOMLDecodeError:
            value = None
    return validate(key, value, defaults, origin)


def tightens(key: str, value: Any, current: Any) -> bool:
    """Return whether a value is at least as strict as the current one, so that an untrusted project may set it."""
    if value == current or key in GUARD_LISTS or key in ("language", "version"):
        return True
    if key in STRICTNESS:
        return STRICTNESS[key].index(value) > STRICTNESS[key].index(current)
    return key.startswith(_SHARING_SWITCHES) and value is False
