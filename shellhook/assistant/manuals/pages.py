"""Finding a manual page's source, as `man` would."""

import bz2
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Mapping
from typing import IO, Any

_USUAL_FOLDERS = ("/usr/local/share/man", "/usr/share/man", "/opt/homebrew/share/man")
_OPENERS: dict[str, Callable[[str, str], IO[bytes] | Any]] = {
    "": open,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_LARGEST_PAGE = 2 << 20
_MOST_REDIRECTS = 3


def source(name: str, environment: Mapping[str, str]) -> str:
    """Empty if there is no page."""
    if not re.fullmatch(r"\w[\w.+-]{0,80}", name):
        return ""
    for folder in _folders(environment):
        for section in ("1", "8", "1ssl", "6"):
            page = f"man{section[0]}/{name}.{section}"
            for _ in range(_MOST_REDIRECTS):
                content = _read(f"{folder}/{page}")
                if not (redirect := re.match(r'(?:\.\\".*\n)*\.so (?:(man\w+)/)?([\w.+-]+)\s*\Z', content)):
                    break
                page = f"{redirect[1] or 'man' + section[0]}/{redirect[2]}"
            if content:
                return content
    return ""


def _folders(environment: Mapping[str, str]) -> list[str]:
    """An empty entry in MANPATH stands for the usual ones: those beside the folders on PATH."""
    programs = [folder for folder in environment.get("PATH", "").split(":") if folder.startswith("/")]
    usual = [*(os.path.dirname(folder.rstrip("/")) + "/share/man" for folder in programs), *_USUAL_FOLDERS]
    named = environment.get("MANPATH", "").split(":")
    return list(filter(os.path.isdir, dict.fromkeys(each for entry in named for each in ([entry] if entry else usual))))


def _read(path: str) -> str:
    for ending, opener in _OPENERS.items():
        if os.path.isfile(path + ending):
            try:
                with opener(path + ending, "rb") as file:
                    return str(file.read(_LARGEST_PAGE).decode(errors="replace"))
            except (OSError, EOFError, lzma.LZMAError, zlib.error):
                continue
    return ""
