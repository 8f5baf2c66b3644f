"""Trust in a project's `.shellhook.toml`: a hash of its path and content, kept outside the repository."""

from __future__ import annotations

import hashlib
import os

from shellhook.core import files
from shellhook.core.records import Records, name_for
from shellhook.git.folders import linked_to
from shellhook.system import spellings

_RECORDS = Records("trust", durable=True)


def record_paths(settings_file: str) -> list[str]:
    """The records that decide whether the file is trusted."""
    return [_RECORDS.path(_record_name(each)) for each in _with_original(settings_file)]


def _with_original(settings_file: str) -> list[str]:
    """The file and, in a linked work tree, the same one in the repository's main work tree."""
    real = spellings.real_path(settings_file)
    top = files.find_upwards(os.path.dirname(real), ".git")
    if not top or not os.path.isfile(top + "/.git"):
        return [settings_file]
    common = linked_to(top)
    return [settings_file, *[os.path.dirname(common) + real[len(top) :]] * common.endswith("/.git")]


def _record_name(settings_file: str) -> str:
    return name_for(os.fsencode(spellings.real_path(settings_file)))  # the hash inside is what binds the path


def _digest(settings_file: str, content: str) -> str:
    return "1 " + hashlib.sha256(os.fsencode(spellings.real_path(settings_file)) + b"\0" + content.encode()).hexdigest()


def is_trusted(settings_file: str, content: str) -> bool:
    """A work tree shares its repository's trust, for the very content that was trusted there."""
    return any(_is_recorded(each, content) for each in _with_original(settings_file))


def _is_recorded(settings_file: str, content: str) -> bool:
    try:
        return _RECORDS.read(_record_name(settings_file)) == _digest(settings_file, content)
    except OSError:
        return False


def grant(settings_file: str, content: str) -> None:
    """Trust `content`, as `files.read_text` gives it, and nothing that the file may be changed to."""
    _RECORDS.write(_record_name(settings_file), _digest(settings_file, content))


def revoke(settings_file: str) -> bool:
    """Trust that a work tree shares goes too, since the file would stay trusted otherwise."""
    own, *originals = _with_original(settings_file)
    shared = [each for each in originals if _is_recorded(each, files.read_text(own))]
    removed = [each for each in (own, *shared) if _RECORDS.remove(_record_name(each))]
    return bool(removed)
