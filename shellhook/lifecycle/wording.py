"""Text whose reader is not the person at the terminal: a model, or whoever opens one of the project's files."""

from __future__ import annotations

from shellhook.core import i18n


class Language:
    """Within this block, messages are in that language."""

    def __init__(self, name: str) -> None:
        self._name, self._before = name, i18n.language()

    def __enter__(self) -> None:
        i18n.use(self._name, {})

    def __exit__(self, *_: object) -> None:
        i18n.use(self._before, {})
