"""Trust in a project's `.shellhook.toml`: a hash of its path and content, kept outside the repository."""

from __future__ import annotations

import os

from shellhook.core import files, folders, writing


def record_path(settings_file: str) -> str:
    # The name only has to spread the records out; the hash inside is what binds the path.
    return f"{folders.data()}/trust/{files.short_name(os.fsencode(os.path.realpath(settings_file)), 89)}"


def _digest(settings_file: str, content: str) -> str:
    import hashlib

    return "1 " + hashlib.sha256(os.fsencode(os.path.realpath(settings_file)) + b"\0" + content.encode()).hexdigest()


def is_trusted(settings_file: str, content: str) -> bool:
    try:
        with open(record_path(settings_file), "rb") as record:
            return record.read() == _digest(settings_file, content).encode()
    except OSError:
        return False


def grant(settings_file: str, content: str) -> None:
    """Trust `content`, as `files.read_text` gives it, and nothing that the file may be changed to."""
    writing.write_atomically(record_path(settings_file), _digest(settings_file, content).encode())


def revoke(settings_file: str) -> bool:
    try:
        os.unlink(record_path(settings_file))
    except FileNotFoundError:
        return False
    return True
