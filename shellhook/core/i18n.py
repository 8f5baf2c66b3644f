"""Translates messages.

A message in the code is an English template, which `config/locales/LANGUAGE/*.toml` maps to its translation. A rule
carries its own translation, under the language's name, since users write rules too.
"""

import functools
import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from shellhook.core import cache, installation

_language = "en"


def use(setting: str, environment: Mapping[str, str]) -> None:
    """Choose the language for this process from the `language` setting, or from the locale when that is `auto`."""
    global _language
    if setting == "auto":
        locale = environment.get("LC_ALL") or environment.get("LC_MESSAGES") or environment.get("LANG") or ""
        setting = "zh" if locale.startswith("zh") else "en"
    _language = setting


@contextmanager
def using_language(name: str) -> Iterator[None]:
    """Use another language inside the block, such as for text that goes to a model or into a project's file."""
    before = language()
    use(name, {})
    try:
        yield
    finally:
        use(before, {})


def language() -> str:
    return _language


def tr(template: str, /, **values: object) -> str:
    """Translate a literal template, then fill in its `{names}`."""
    if _language != "en":
        template = _catalog(_language).get(template) or template
    return template.format(**values)


def rule_message(rule: Mapping[str, Any]) -> str:
    """Return a rule's message in the current language, with its `{names}` still to be filled in."""
    return str(rule.get(_language) or rule["message"])


@functools.cache
def _catalog(name: str) -> cache.Table:
    folder = f"{installation.CONFIG}/locales/{name}"
    sources = [f"{folder}/{entry}" for entry in sorted(os.listdir(folder)) if entry.endswith(".toml")]
    return cache.Table(f"locale:{name}", sources, lambda: _read_all(sources))


def _read_all(paths: list[str]) -> dict[str, str]:
    translations: dict[str, str] = {}
    for path in paths:
        with open(path, "rb") as file:
            translations.update(tomllib.load(file))
    return translations
