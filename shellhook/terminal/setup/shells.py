"""The shells on this machine, and the files that each reads when it starts."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from shellhook import system
from shellhook.core import folders
from shellhook.core.errors import UserError
from shellhook.terminal.setup import rc_files

NAMES = ("bash", "zsh")
_BASH_PROFILES = (".bash_profile", ".bash_login", ".profile")  # a login shell reads the first that exists
_NAMES_BASHRC = re.compile(rb"^[^#\n]*(?<!\w)\.bashrc\b", re.MULTILINE)


@dataclass(frozen=True)
class Shell:
    name: str
    program: str
    rc_file: Path
    login: bool = False


def login_name() -> str:
    return os.path.basename(os.environ.get("SHELL", ""))


def installed(only: str | None = None) -> list[Shell]:
    """Each way of starting a shell that reads a file of its own. The person's own shell comes first."""
    found = []
    for name in sorted([only] if only else NAMES, key=lambda name: name != login_name()):
        program = (name == login_name() and shutil.which(os.environ["SHELL"])) or shutil.which(name)
        if program and name == "zsh":
            found.append(Shell(name, program, _zsh_folder(program) / ".zshrc"))
        elif program:
            found += [Shell(name, program, _in_home(".bashrc")), Shell(name, program, _bash_profile(), login=True)]
    return found


def needs_block(shell: Shell) -> bool:
    """macOS's terminals, ssh and tmux start a login bash, which reads .bashrc only if its profile says so."""
    return not (shell.login and shell.rc_file.is_file() and _NAMES_BASHRC.search(shell.rc_file.read_bytes()))


def possible_rc_files(only: str | None = None) -> list[Path]:
    """Wherever a block may have been put, even if the shell has since gone or ZDOTDIR has changed."""
    names = {"bash": (".bashrc", *_BASH_PROFILES), "zsh": (".zshrc",)}
    usual = [_in_home(name) for shell in ([only] if only else NAMES) for name in names[shell]]
    return list(dict.fromkeys([*(shell.rc_file for shell in installed(only)), *usual]))


def _in_home(name: str) -> Path:
    return Path(folders.home(), name)


def _bash_profile() -> Path:
    # A new .bash_profile would hide a .profile that is made later, so it is made only where it is the custom.
    new = _in_home(".bash_profile" if system.IS_MAC else ".profile")
    return next((path for path in map(_in_home, _BASH_PROFILES) if path.exists()), new)


def _zsh_folder(program: str) -> Path:
    """Only zsh knows, since .zshenv may set ZDOTDIR without exporting it."""
    question = [program, "-c", r'printf "\0%s\0" "${ZDOTDIR-}"']
    try:
        answer = subprocess.run(question, stdin=subprocess.DEVNULL, capture_output=True, timeout=10).stdout
        folder = os.fsdecode(answer.split(b"\0")[-2])
    except (subprocess.TimeoutExpired, IndexError):
        folder = os.environ.get("ZDOTDIR", "")
    return Path(folder or folders.home())


def is_set_up(shell: Shell) -> bool:
    try:
        return rc_files.has_block(shell.rc_file)
    except (UserError, OSError):
        return True  # a damaged block, which `setup` will describe
