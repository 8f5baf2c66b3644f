"""Finds the shells on this machine, and the rc file that each reads when it starts."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from shellhook import system
from shellhook.core import folders
from shellhook.core.errors import UserError
from shellhook.terminal.setup import rc_files

NAMES = ("bash", "zsh")
_BASH_PROFILES = (".bash_profile", ".bash_login", ".profile")  # a login shell reads the first that exists
_USUAL_RC_FILES = {"bash": (".bashrc", *_BASH_PROFILES), "zsh": (".zshrc",)}
_MENTIONS_BASHRC = re.compile(rb"^[^#\n]*(?<!\w)\.bashrc\b", re.MULTILINE)


class Shell(NamedTuple):
    """One way of starting a shell. bash has two, since a login bash reads a different file."""

    name: str
    program: str
    rc_file: Path
    is_login: bool = False


def own_shell_name() -> str:
    """Return the name of the person's own shell, which may be one that cannot be guarded."""
    return os.path.basename(os.environ.get("SHELL", ""))


def installed(only: str | None = None) -> list[Shell]:
    """Return the installed shells, or only those of one name. The person's own comes first."""
    found = []
    for name in sorted([only] if only else NAMES, key=lambda name: name != own_shell_name()):
        program = _find_program(name)
        if program and name == "zsh":
            found.append(Shell(name, program, _zsh_folder(program) / ".zshrc"))
        elif program:
            found.append(Shell(name, program, _in_home(".bashrc")))
            found.append(Shell(name, program, _bash_profile(), is_login=True))
    return found


def needs_block(shell: Shell) -> bool:
    """Return whether the shell's rc file needs a block of its own.

    macOS's terminals, ssh and tmux start a login bash. Its profile needs one unless it reads .bashrc.
    """
    reads_bashrc = shell.is_login and shell.rc_file.is_file() and _MENTIONS_BASHRC.search(shell.rc_file.read_bytes())
    return not reads_bashrc


def is_set_up(shell: Shell) -> bool:
    """Return whether the shell's rc file has a block. A damaged one counts: `setup` will describe the damage."""
    try:
        return rc_files.has_block(shell.rc_file)
    except (UserError, OSError):
        return True


def possible_rc_files(only: str | None = None) -> list[Path]:
    """Return every file that may have been given a block, even if its shell has since gone or ZDOTDIR has changed."""
    current = [shell.rc_file for shell in installed(only)]
    usual = [_in_home(file) for name in ([only] if only else NAMES) for file in _USUAL_RC_FILES[name]]
    return list(dict.fromkeys(current + usual))


def _find_program(name: str) -> str | None:
    """Prefer $SHELL, which may be another build than the first on PATH."""
    if name == own_shell_name() and (own := shutil.which(os.environ["SHELL"])):
        return own
    return shutil.which(name)


def _in_home(name: str) -> Path:
    return Path(folders.home(), name)


def _bash_profile() -> Path:
    for path in map(_in_home, _BASH_PROFILES):
        if path.exists():
            return path
    # A new .bash_profile would hide a .profile that is made later, so it is made only where that is the custom.
    return _in_home(".bash_profile" if system.IS_MAC else ".profile")


def _zsh_folder(program: str) -> Path:
    """Ask zsh where its rc files are, since .zshenv may set ZDOTDIR without exporting it."""
    command = [program, "-c", r'printf "\0%s\0" "${ZDOTDIR-}"']
    try:
        output = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10).stdout
        folder = os.fsdecode(output.split(b"\0")[-2])
    except (subprocess.TimeoutExpired, IndexError):
        folder = os.environ.get("ZDOTDIR", "")
    return Path(folder or folders.home())
