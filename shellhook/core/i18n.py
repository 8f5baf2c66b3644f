"""Messages are English templates. `config/locales/LANGUAGE/*.toml` maps each one to its translation."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from shellhook.core import cache, installation

_language = "en"
_catalogs: dict[str, cache.Table] = {}


def use(setting: str, environment: Mapping[str, str]) -> None:
    """Choose the language for this process from the `language` setting, or from the locale when that is `auto`."""
    global _language
    if setting == "auto":
        locale = environment.get("LC_ALL") or environment.get("LC_MESSAGES") or environment.get("LANG") or ""
        setting = "zh" if locale.startswith("zh") else "en"
    _language = setting


@contextmanager
def speaking(name: str) -> Iterator[None]:
    """Use another language within the block, for text that a model or a project's file is to get."""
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


def _catalog(name: str) -> cache.Table:
    if name not in _catalogs:
        folder = f"{installation.CONFIG}/locales/{name}"
        sources = [f"{folder}/{entry}" for entry in sorted(os.listdir(folder)) if entry.endswith(".toml")]
        _catalogs[name] = cache.Table(f"locale:{name}", sources, lambda: _read_all(sources))
    return _catalogs[name]


def _read_all(paths: list[str]) -> dict[str, str]:
    translations: dict[str, str] = {}
    for path in paths:
        with open(path, "rb") as file:
            translations.update(tomllib.load(file))
    return translations
