"""Running a real command behind the gate, and comparing trees."""

import os
import stat
import subprocess

from click.testing import CliRunner

from shellhook import gate
from shellhook.cli.undo import undo_command
from shellhook.undo.store import Store
from tests.support import check


def snapshot(root, folder_times=False):
    """Each name below the root, with its type, content, mode and time."""
    found = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = os.path.join(folder, name)
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                facts = ("folder", status.st_mode, status.st_mtime_ns * folder_times)
            elif stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK):
                with open(path, "rb") as file:
                    facts = ("file", file.read(), status.st_mode, status.st_mtime_ns)
            else:
                target = os.readlink(path) if stat.S_ISLNK(status.st_mode) else ""
                facts = ("other", target, status.st_mode, status.st_mtime_ns)
            found[os.path.relpath(path, root)] = facts
    return found


def keep(command, folder, **options):
    return gate.before_run(check(command, folder, **{"source": "shell", **options}), "confirmed")


def run(command, folder, **options):
    """Keep, then really run. Returns the notices."""
    notices = keep(command, folder, **options)
    subprocess.run(["bash", "-c", command], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return notices


def undo(*arguments, answer=""):
    """`shellhook undo` in this process and its folder. Returns what it printed; an error is raised."""
    result = CliRunner().invoke(undo_command, list(map(str, arguments)), input=answer, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def entries():
    return [slot.read() for slot in Store().slots]


def kept_files():
    """The files that the store holds for the entries."""
    return [
        os.path.join(slot.path, name) for slot in Store().slots for name in os.listdir(slot.path) if name.isdecimal()
    ]
