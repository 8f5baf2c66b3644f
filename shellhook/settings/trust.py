"""Records which projects' `.shellhook.toml` the person trusts.

A record is a hash of the file's path and content, and is kept outside the repository. A linked git work tree shares
the trust of its main work tree, but only for the very content that was trusted there.
"""

import hashlib
import os

from shellhook.core import files
from shellhook.core.records import Records, name_for
from shellhook.git.folders import linked_common_folder
from shellhook.system import spellings

_RECORDS = Records("trust", durable=True)


def is_trusted(settings_file: str, content: str) -> bool:
    return any(_is_recorded(each, content) for each in _with_original(settings_file))


def grant(settings_file: str, content: str) -> None:
    """Trust `content`, as `files.read_text` gives it, and nothing that the file may be changed to."""
    _RECORDS.write(_record_name(settings_file), _digest(settings_file, content))


def revoke(settings_file: str) -> None:
    """End the trust in a file. Trust that it shares with the main work tree ends too, or it would stay trusted."""
    own, *originals = _with_original(settings_file)
    shared = [each for each in originals if _is_recorded(each, files.read_text(own))]
    for each in (own, *shared):
        _RECORDS.remove(_record_name(each))


def record_paths(settings_file: str) -> list[str]:
    """Return the paths of the records that decide whether the file is trusted."""
    return [_RECORDS.path(_record_name(each)) for each in _with_original(settings_file)]


def _with_original(settings_file: str) -> list[str]:
    """Return the file and, if it is in a linked work tree, the same file in the main work tree."""
    real = spellings.real_path(settings_file)
    top = files.find_upwards(os.path.dirname(real), ".git")
    if not top or not os.path.isfile(top + "/.git"):
        return [settings_file]
    common = linked_common_folder(top)
    if not common.endswith("/.git"):
        return [settings_file]
    return [settings_file, os.path.dirname(common) + real[len(top) :]]


def _is_recorded(settings_file: str, content: str) -> bool:
    try:
        return _RECORDS.read(_record_name(settings_file)) == _digest(settings_file, content)
    except OSError:
        return False


def _record_name(settings_file: str) -> str:
    return name_for(os.fsencode(spellings.real_path(settings_file)))  # names may collide, but the digest has the path


def _digest(settings_file: str, content: str) -> str:
    return "1 " + hashlib.sha256(os.fsencode(spellings.real_path(settings_file)) + b"\0" + content.encode()).hexdigest()
