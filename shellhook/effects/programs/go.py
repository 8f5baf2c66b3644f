"""`go build` keeps what it builds only if that is one `main` package, or if `-o` asks for it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook.core import files
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Stream
from shellhook.effects.surroundings import content

_MOST_FILES = 200  # that are opened, and folders that are listed
_PASSED_OVER = ("testdata", "vendor")
_LEAVING_OUT = (b"go:build", b"+build", b'"C"', b"package documentation")  # as `_windows` in its name may


def go(run: Invocation) -> Stream | None:
    if run.operands[:1] == ["build"] and (run.flag("-o") == os.devnull or _discards_result(run)):
        run.apply_rules()
        return None
    return run.follow_rules()


def _discards_result(run: Invocation) -> bool:
    patterns = run.operands[1:] or ["."]
    if "-o" in run.flags or not (run.walker.request.reads_disk and run.cwd) or run.scope.host:
        return False
    folders = [run.absolute(pattern.removesuffix("/...")) for pattern in patterns]
    are_folders = all(pattern == "." or pattern.startswith(("./", "../")) for pattern in patterns)
    if not are_folders or any(not folder or "..." in folder or folder.endswith(".go") for folder in folders):
        return False
    if any("ignore" in content(f"{top}/go.mod") for each in folders if (top := files.find_upwards(each, "go.mod"))):
        return False
    packages: set[str] = set()  # the folders that are one on every system
    may_be_main = False
    try:
        for count, path in enumerate(_sources(folders, patterns)):
            if count > _MOST_FILES:
                return False
            if not path or os.path.dirname(path) in packages:
                continue
            with open(path, "rb") as file:
                text = file.read()
            may_be_main |= _package_name(text) in (b"main", b"")
            if "_" not in os.path.basename(path) and not any(mark in text for mark in _LEAVING_OUT):
                packages.add(os.path.dirname(path))  # the folder's other files agree with it, or the build fails
            if len(packages) > 1:
                return True
    except (OSError, ValueError):
        return False
    return not may_be_main


def _sources(folders: list[str], patterns: list[str]) -> Iterator[str]:
    """The files that the patterns take in, and an empty path for each folder."""
    pending = [
        (os.path.realpath(folder), each.endswith("/...")) for folder, each in zip(folders, patterns, strict=True)
    ]
    for folder, is_deep in pending:
        yield ""
        for name in sorted(os.listdir(folder)) if os.path.lexists(folder) else ():
            path = f"{folder}/{name}"
            if name.startswith((".", "_")) or name.endswith("_test.go"):
                continue
            if name.endswith(".go") and os.path.isfile(path):
                yield path
            elif is_deep and name not in _PASSED_OVER and os.path.isdir(path) and not os.path.islink(path):
                pending += [] if os.path.lexists(path + "/go.mod") else [(path, True)]


def _package_name(text: bytes) -> bytes:
    """Empty if anything but comments comes before it."""
    text = text.lstrip()
    while text.startswith((b"//", b"/*")):
        text = text[2:].partition(b"\n" if text[1:2] == b"/" else b"*/")[2].lstrip()
    keyword, name, *_ = *text.split(None, 2), b"", b""
    return name if keyword == b"package" and name.replace(b"_", b"").isalnum() else b""
