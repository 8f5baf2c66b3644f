"""One spec file before and after, as a diff."""

from __future__ import annotations

import difflib
from dataclasses import dataclass

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

# MERGED from lifecycle.saved: Editing a person's text file so that it stays as they saved it, with its BOM a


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


# MERGED from lifecycle.edits


@dataclass(frozen=True)
class SpecEdit:
    path: str  # from the root
    before: bytes | None  # None for no file
    after: bytes | None

    def diff(self) -> list[str]:
        try:
            old, new = (SavedText(content, self.path).text for content in (self.before, self.after))
        except UserError:
            old = new = "\0"
        if "\0" in old + new:
            return [tr("Binary file {path}: {size} bytes", path=self.path, size=len(self.after or b""))]
        source = "/dev/null" if self.before is None else "a/" + self.path
        result = "/dev/null" if self.after is None else "b/" + self.path
        lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), source, result, lineterm=""))
        return lines or [f"--- {source}", f"+++ {result}"]

    def lines_lost(self) -> int:
        """How many lines are nowhere in the file any more."""
        old, new = ({line.strip() for line in (content or b"").splitlines()} for content in (self.before, self.after))
        return len(old - new - {b""})
