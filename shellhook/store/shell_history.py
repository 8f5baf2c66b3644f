"""Reads the history files of bash and zsh."""

import io
import os
import re
from collections.abc import Iterator

from shellhook.core import folders
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.vocabulary import Dialect

_BASH_TIME = re.compile(r"^#\d{9,}\n", re.MULTILINE)
_ZSH_TIME = re.compile(r"^: *\d+:\d+;", re.MULTILINE)
# zsh writes some bytes as 0x83 and the byte with one bit flipped.
_ZSH_ESCAPED_BYTE = re.compile(rb"\x83(.)", re.DOTALL)


def usual_file() -> str:
    """Return $HISTFILE, or else the default history file, preferring that of the login shell."""
    names = [".bash_history", ".zsh_history"]
    if os.environ.get("SHELL", "").endswith("zsh"):
        names.reverse()
    for path in (os.environ.get("HISTFILE", ""), *(f"{folders.home()}/{name}" for name in names)):
        if os.path.isfile(path):
            return path
    raise UserError(tr("found no shell history; name its file"))


def dialect(path: str) -> Dialect:
    """Return the shell that wrote a history file, going by the file's name."""
    name = os.path.basename(path)
    return "zsh" if "zsh" in name or "zhistory" in name else "bash"


def commands(path: str) -> Iterator[str]:
    with open(path, "rb") as file:
        content = file.read()
    if b"\0" in content[:4]:
        raise UserError(tr("{path} is not UTF-8 text; save it as UTF-8", path=path))
    if dialect(path) == "zsh" or content.startswith(b": "):
        content = _ZSH_ESCAPED_BYTE.sub(lambda found: bytes([found[1][0] ^ 0x20]), content)
    history = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read()
    if _BASH_TIME.search(history):
        untimed, *entries = _BASH_TIME.split(history)
        entries = untimed.split("\n") + entries
    else:
        entries = [line.replace("\\\n", "\n") for line in re.split(r"(?<!\\)\n", _ZSH_TIME.sub("", history))]
    return (entry.strip() for entry in entries if entry.strip())
