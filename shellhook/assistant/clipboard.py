"""Copying a command."""

import base64
import os
import shutil
import subprocess

from shellhook.assistant.screen import Screen
from shellhook.core.i18n import tr

# Each with the variable that shows its desktop to be there.
_PROGRAMS = (
    ("HOME", ["pbcopy"]),
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
)


def copy(screen: Screen, command: str) -> None:
    content = os.fsencode(command)
    if any(_copied(program, content) for variable, program in _PROGRAMS if os.environ.get(variable)):
        screen.say(tr("Copied."))
    else:
        screen.write(f"\x1b]52;c;{base64.b64encode(content).decode()}\a")
        screen.say(tr("Sent to the terminal's clipboard. If yours has none, select the command above."))


def _copied(program: list[str], content: bytes) -> bool:
    if not shutil.which(program[0]):
        return False
    try:
        quiet = subprocess.DEVNULL
        return (
            subprocess.run(program, input=content, stdout=quiet, stderr=quiet, timeout=3, check=False).returncode == 0
        )
    except subprocess.TimeoutExpired:
        return False
