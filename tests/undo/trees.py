"""Running a real command behind the gate, and comparing trees."""

import os
import stat
import subprocess
from pathlib import Path

from click.testing import CliRunner

from shellhook import gate
from shellhook.cli.root import cli
from shellhook.undo import Caller, objects
from shellhook.undo.history import History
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


def without_times(tree):
    """A new time alone is no change, and git's own files are judged by what git says."""
    return {
        name: facts[: 2 if facts[0] == "folder" else 3] for name, facts in tree.items() if name.split("/")[0] != ".git"
    }


def begin(command, folder, **options):
    """What the gate does before a line. Returns the caller, and the notices."""
    caller = Caller(options.get("session", "shell"), str(folder), until=str(os.getpid()))
    caller.turn = options.pop("turn", "")
    notices = gate.before_check(caller)
    return caller, notices + gate.before_run(
        check(command, folder, **{"source": "shell", **options}), "confirmed", caller
    )


def run(command, folder, **options):
    """Really run a line behind the gate. Returns the notices."""
    caller, notices = begin(command, folder, **options)
    subprocess.run(["bash", "-c", command], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return notices + gate.after_run(caller)


def say(*arguments, answer=""):
    """A command of ours in this process and its folder. Returns what it printed; an error is raised."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=answer, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def undo(*arguments, answer=""):
    return say("undo", *arguments, answer=answer)


def entries():
    return History(Store()).entries


def kept_files():
    store = Store()
    starts = store.names("objects")
    return [objects.path(store, start + rest) for start in starts for rest in store.names(f"objects/{start}")]


def kept_contents():
    return {Path(path).read_bytes() for path in kept_files()}
