"""Describes the system for a bug report or a model. Nothing here names the machine or its user."""

import os
import platform
import re
import tempfile
import unicodedata

from shellhook import system
from shellhook.system import processes


def version_in(text: str) -> str | None:
    """Return only the version number in a text. What follows it may name the machine that built the program."""
    found = re.search(r"\d+(\.\d+)+", text)
    return found[0] if found else None


def description() -> str:
    """Return the system's name and version, such as "Linux (Debian GNU/Linux 12)"."""
    if system.IS_MAC:
        return f"macOS {platform.mac_ver()[0]} (BSD tools)"
    try:
        return f"{platform.system()} ({platform.freedesktop_os_release()['PRETTY_NAME']})"
    except OSError:
        return platform.system()


def system_details() -> dict[str, object]:
    return {
        "name": "macOS" if system.IS_MAC else platform.system(),
        "version": version_in(platform.mac_ver()[0] or platform.release()),
        "machine": platform.machine(),
        "wsl": "microsoft" in platform.release().lower(),
    }


def volume_details(folder: str) -> dict[str, object]:
    """Describe the file system that holds a folder. This creates a file there, and removes it again."""
    with tempfile.NamedTemporaryFile(dir=folder, prefix="caf\N{LATIN SMALL LETTER E WITH ACUTE}-a") as probe:
        name = os.path.basename(probe.name)
        return {
            "type": processes.file_system_type(folder),
            "ignores_case": os.path.exists(f"{folder}/C{name[1:]}"),
            "ignores_unicode_form": os.path.exists(f"{folder}/{unicodedata.normalize('NFD', name)}"),
        }
