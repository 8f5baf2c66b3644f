"""Running a real command behind the gate, and comparing trees."""

import os
import stat
import subprocess
import sys
import time
from contextlib import chdir
from unittest import mock

import pytest
from click.testing import CliRunner

from shellhook import gate
from shellhook.cli.root import cli, main
from shellhook.core.errors import UserError
from shellhook.system import clock
from shellhook.undo import Caller, upkeep
from shellhook.undo.history import History
from shellhook.undo.store import Store
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal
from tests.support import check


class Clocks:
    """Lets time pass for this process, or sets its date. Files keep getting the real time."""

    def __init__(self, monkeypatch):
        self._passed = self._set = 0
        uptime, now = clock.uptime, time.time_ns
        monkeypatch.setattr(clock, "uptime", lambda: uptime() + self._passed)
        monkeypatch.setattr(time, "time_ns", lambda: now() + self._passed + self._set)

    def let_pass(self, seconds):
        self._passed += seconds * 10**9

    def set_date(self, days_ahead):
        self._set = days_ahead * 86400 * 10**9


def snapshot(root, with_times=False):
    """Each name below the root, with its type, content and mode."""
    found = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = os.path.join(folder, name)
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                facts = ("folder", status.st_mode, status.st_mtime_ns)
            elif stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK):
                with open(path, "rb") as file:
                    facts = ("file", file.read(), status.st_mode, status.st_mtime_ns)
            else:
                target = os.readlink(path) if stat.S_ISLNK(status.st_mode) else ""
                facts = ("other", target, status.st_mode, status.st_mtime_ns)
            found[os.path.relpath(path, root)] = facts if with_times else facts[:-1]
    return found


def without_git(tree):
    """Git's own files are judged by what git says."""
    return {name: facts for name, facts in tree.items() if name.split("/")[0] != ".git"}


def begin(command, folder, is_waiting=False, **options):
    """What the gate does before a line. Return the run, and the notices."""
    caller = Caller(options.get("session", "shell"), str(folder), os.getpid())
    caller.turn, caller.is_waiting = options.pop("turn", ""), is_waiting
    caller.is_agent = options.get("actor") == "agent"
    running = gate.begin(check(command, folder, **{"source": "shell", **options}), "confirmed", caller)
    return running, running.take_notices()


def run(command, folder, **options):
    """Really run a line behind the gate, and then do the upkeep that a checker would. Return the notices."""
    running, notices = begin(command, folder, **options)
    done = subprocess.run(["bash", "-c", command], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    notices += running.end(done.returncode)
    upkeep.run_if_due(running.settings)
    return notices


def hidden(command):
    """Wrap a command so that the gate cannot tell what it does."""
    return f"echo {command.encode().hex()} | {sys.executable} -IS -c 'import os; os.system(bytes.fromhex(input()))'"


def say(*arguments, answer=""):
    """A command of ours in this process and its folder. Return what it printed; an error is raised."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=answer)
    if result.exception and not isinstance(result.exception, SystemExit):
        result.exception.add_note(result.output)
        raise result.exception
    assert result.exit_code == 0, result.output
    return result.output


def shellhook(*arguments, cwd=".", input=""):
    """Like `tests.support.shellhook`, but in this process, which saves starting Python."""
    words = ["shellhook", *map(str, arguments)]
    with chdir(cwd), mock.patch.object(sys, "argv", words), CliRunner().isolation(input) as (out, errors, _):
        with pytest.raises(SystemExit) as exited:
            main()
        sys.stdout.flush()
        sys.stderr.flush()
        return subprocess.CompletedProcess(
            words, exited.value.code, out.getvalue().decode(), errors.getvalue().decode()
        )


def undo(*arguments, answer=""):
    return say("undo", *arguments, answer=answer)


def refused(*arguments):
    """An undo that must exit 1. Return all that it said."""
    with pytest.raises(UserError) as caught:
        undo(*arguments)
    return "".join(caught.value.__notes__) + str(caught.value)


def entries():
    """Return the entries that changed something, or that undo did not cover, oldest first."""
    history = History(Store())
    found = [*history.newest(), *history.newest_by_other_programs()]
    listed = (entry for entry in found if entry.changes or not entry.is_covered)
    return sorted(listed, key=lambda entry: entry.info.moment)


def open_lines():
    return [line.info.command for line in Journal(Store()).pending()]


def kept_contents():
    store = Store()
    rows = store.rows("SELECT content, size FROM copies")
    return {Copies(store).read(content, 0, size) for content, size in rows}


def damage_copy(content, instead):
    """Change the bytes of a small copy, or with None lose it."""
    if instead:
        changed = Store().query("UPDATE copies SET data = ? WHERE data = ?", instead, content)
    else:
        changed = Store().query("DELETE FROM copies WHERE data = ?", content)
    assert changed.rowcount == 1
