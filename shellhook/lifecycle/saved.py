"""Editing a person's text file so that it stays as they saved it, with its BOM and its line ends."""

from __future__ import annotations

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr


class SavedText:
    def __init__(self, content: bytes | None, name: str) -> None:
        try:
            text = (content or b"").decode()
        except UnicodeDecodeError:
            raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=name)) from None
        self._start = "\ufeff" if text.startswith("\ufeff") else ""
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._line_end = next((end for end in ("\r\n", "\r") if 2 * text.count(end) > self.text.count("\n")), "\n")

    def encode(self, text: str) -> bytes:
        return (self._start + text.replace("\n", self._line_end)).encode()
