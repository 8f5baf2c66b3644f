"""An interactive shell that reads the person's own start-up files and then some lines of ours. No rc file changes."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from shellhook.core import installation
from shellhook.core.text import quoted
from shellhook.terminal.setup import rc_files
from shellhook.terminal.setup.shells import Shell

TRIAL = "_shellhook_trial"  # set in a trial shell, to the command that makes it last

# zsh has no --rcfile. It is pointed at our folder, and the person's files see the ZDOTDIR that they expect.
_ZSHENV = """\
{restore}
[[ ! -r ${{ZDOTDIR:-$HOME}}/.zshenv ]] || source "${{ZDOTDIR:-$HOME}}/.zshenv"
_shellhook_zdotdir=${{ZDOTDIR-}}
ZDOTDIR={folder}
"""
_ZSHRC_START = """\
if [[ -n $_shellhook_zdotdir ]]; then ZDOTDIR=$_shellhook_zdotdir; else unset ZDOTDIR; fi
[[ ${HISTFILE-} != ${${(%):-%x}:h}/* ]] || HISTFILE=${ZDOTDIR:-$HOME}/${HISTFILE:t}
unset _shellhook_zdotdir
"""


def prepare(shell: Shell, folder: Path, epilogue: str) -> tuple[list[str], dict[str, str]]:
    """Write the start-up files into `folder`, and give the command and environment that use them."""
    rc_file = quoted(str(shell.rc_file))
    script = f"[ ! -r {rc_file} ] || . {rc_file}\n{epilogue}"
    if shell.name == "bash":
        (folder / "bashrc").write_bytes(os.fsencode(script))
        return [shell.program, "--rcfile", str(folder / "bashrc"), "-i"], dict(os.environ)
    restore = f"ZDOTDIR={quoted(os.environ['ZDOTDIR'])}" if "ZDOTDIR" in os.environ else "unset ZDOTDIR"
    (folder / ".zshenv").write_bytes(os.fsencode(_ZSHENV.format(restore=restore, folder=quoted(str(folder)))))
    (folder / ".zshrc").write_bytes(os.fsencode(_ZSHRC_START + script))
    return [shell.program, "-i"], {**os.environ, "ZDOTDIR": str(folder)}


def provide_program(folder: Path, name: str, code: str) -> str:
    """Write a program into `folder`, and give the line that puts it first on PATH."""
    program = folder / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_bytes(os.fsencode(f"#!/bin/sh\n{code}\n"))
    program.chmod(0o700)
    return f'export PATH={quoted(str(program.parent))}:"$PATH"\n'


def try_out(shell: Shell) -> None:
    """Hand the terminal to a guarded shell until the person leaves it."""
    with tempfile.TemporaryDirectory(prefix="shellhook-try-") as name:
        launch = f'exec {quoted(sys.executable)} -I -S {quoted(installation.LAUNCHER)} "$@"'
        epilogue = provide_program(Path(name), "shellhook", launch) + rc_files.block_body()
        command, environment = prepare(shell, Path(name), epilogue)
        environment.setdefault(TRIAL, "shellhook setup")
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C during start-up is meant for the shell
        subprocess.run(command, env=environment)
