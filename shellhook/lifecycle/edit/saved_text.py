"""Edits a person's text file so that it keeps its byte order mark and its line ends."""

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_BOM = "\ufeff"


class SavedText:
    """A file's `text`, with no BOM and with LF line ends. `name` is for errors, and None reads as an empty file."""

    def __init__(self, content: bytes | None, name: str) -> None:
        try:
            saved = (content or b"").decode()
        except UnicodeDecodeError:
            raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=name)) from None
        self.text = saved.removeprefix(_BOM).replace("\r\n", "\n").replace("\r", "\n")
        self._bom = _BOM if saved.startswith(_BOM) else ""
        half_the_lines = self.text.count("\n") / 2
        self._line_end = next((end for end in ("\r\n", "\r") if saved.count(end) > half_the_lines), "\n")

    def encode(self, text: str) -> bytes:
        """Return a new text as the file would save it: with its BOM, and the line end that most of its lines have."""
        return (self._bom + text.replace("\n", self._line_end)).encode()
