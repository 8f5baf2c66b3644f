"""Starts an interactive shell that reads the person's own start-up files, and then some extra lines.

The extra lines lie in a temporary folder, so no rc file changes.
"""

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

# This is set in a `--try` shell. Its value is the command that would install shellhook for good.
TRIAL_VARIABLE = "_shellhook_trial"

# zsh has no --rcfile, so ZDOTDIR points it at the temporary folder. The person's own files see their usual ZDOTDIR.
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


def run_trial(shell: Shell) -> None:
    """Hand the terminal to a guarded shell until the person leaves it."""
    with tempfile.TemporaryDirectory(prefix="shellhook-try-") as name:
        folder = Path(name)
        run_shellhook = f'exec {quoted(sys.executable)} -I -S {quoted(installation.LAUNCHER)} "$@"'
        extra_lines = provide_program(folder, "shellhook", run_shellhook) + rc_files.block_body()
        command, environment = prepare(shell, folder, extra_lines)
        environment.setdefault(TRIAL_VARIABLE, "shellhook setup")
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C during start-up is meant for the shell
        subprocess.run(command, env=environment)


def prepare(shell: Shell, folder: Path, extra_lines: str) -> tuple[list[str], dict[str, str]]:
    """Write start-up files into `folder`. Return the command and the environment that start the shell with them."""
    rc_file = quoted(str(shell.rc_file))
    script = f"[ ! -r {rc_file} ] || . {rc_file}\n{extra_lines}"
    if shell.name == "bash":
        (folder / "bashrc").write_bytes(os.fsencode(script))
        return [shell.program, "--rcfile", str(folder / "bashrc"), "-i"], dict(os.environ)
    restore = f"ZDOTDIR={quoted(os.environ['ZDOTDIR'])}" if "ZDOTDIR" in os.environ else "unset ZDOTDIR"
    (folder / ".zshenv").write_bytes(os.fsencode(_ZSHENV.format(restore=restore, folder=quoted(str(folder)))))
    (folder / ".zshrc").write_bytes(os.fsencode(_ZSHRC_START + script))
    return [shell.program, "-i"], {**os.environ, "ZDOTDIR": str(folder)}


def provide_program(folder: Path, name: str, code: str) -> str:
    """Write a shell script below `folder`, and return the start-up line that puts it first on PATH."""
    program = folder / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_bytes(os.fsencode(f"#!/bin/sh\n{code}\n"))
    program.chmod(0o700)
    return f'export PATH={quoted(str(program.parent))}:"$PATH"\n'
