"""One spec file before and after, as a diff."""

import difflib
from dataclasses import dataclass

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.saved import SavedText


@dataclass(frozen=True)
class Edit:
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
