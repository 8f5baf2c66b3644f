"""Two shells, two agents, an editor and a server work in one repository at once, with undos, kills and clock jumps.

`INTERLEAVINGS=500 ./test.sh tests/undo/test_interleaving.py` runs it at length.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from shellhook.core.errors import UserError
from shellhook.undo.history import History
from shellhook.undo.node import hash_bytes
from shellhook.undo.store import Store
from tests.lifecycle.faults import interrupted
from tests.support import ROOT, check, git, make_repository, write
from tests.undo.agent import Agent
from tests.undo.trees import Clocks, begin, hidden, kept_contents, say

AUTHORS = st.sampled_from(["shell 1", "shell 2", "claude-code", "workbuddy"])
FILES = st.sampled_from(["src/app.py", "src/util.py", "docs/guide.md", "notes/idea.txt", "notes/new.txt", "top.txt"])
COMMANDS = st.sampled_from(
    [
        *("rm {a}", "rm -rf notes", "rm -rf src docs", "mv {a} {b}", "cp {a} {b}", "mv notes kept", "chmod +x {a}"),
        *("echo {text} > {a}", "echo {text} >> {a}", "sed -i 's/^/{text}/' {a}", "mkdir -p notes src docs"),
        *(
            "git add -A",
            "git commit -qam {text}",
            "git reset -q --hard",
            "git reset -q --hard HEAD~1",
            "git clean -fdq",
        ),
        *("git stash -uq", "git stash pop -q", "git stash drop -q", "git switch -qc b{text}", "git switch -q main"),
        *("git pack-refs --all", "git checkout -q {a}", "git reflog expire --expire=now --all; git gc -q --prune=now"),
    ]
)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {
        path: path.read_bytes() for path in paths if path.is_file() and not path.is_symlink() and path.name[0] != "."
    }


def stamp(path):
    status = path.lstat()
    return status.st_ino, status.st_ctime_ns


class Work(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.patch = pytest.MonkeyPatch()
        self.scratch = Path(tempfile.mkdtemp(dir=Path.home()))
        self.patch.setenv("XDG_DATA_HOME", str(self.scratch / "data"))
        self.patch.setenv("SHELLHOOK_SESSION", "the shell that undoes")
        self.folder = make_repository(self.scratch / "app", dirty=True)
        shutil.rmtree(self.folder / "node_modules")  # undo does not cover it, and says so
        self.patch.chdir(self.folder)
        self.clocks = Clocks(self.patch)
        self.agents = {host: Agent(host, self.folder) for host in ("claude-code", "workbuddy")}
        self.ends = {}  # by author: what ends the short line that they have open
        self.server = None
        self.count = 0
        self.promised = []  # an entry, a path, and its bytes
        self.edits = {}  # by path: the editor's bytes from outside any short line, and the file's stamp then
        self.alone = {}  # by id: the files before and after a line beside which nothing else happened

    def text(self):
        """Each is unlike any other, also in its length."""
        self.count += 1
        return "t" * self.count

    @rule(author=AUTHORS, command=COMMANDS, a=FILES, b=FILES, is_known=st.booleans(), stays_open=st.booleans())
    def run_a_line(self, author, command, a, b, is_known, stays_open):
        command = command.format(a=a, b=b, text=self.text())
        self.line(author, command if is_known else hidden(command), stays_open)

    @rule(author=AUTHORS, seed=st.integers(0, 10**6))
    def run_an_unknown_program(self, author, seed):
        self.line(author, f"{sys.executable} -I -S {ROOT}/tests/undo/scrambler.py {seed}", stays_open=False)

    def line(self, author, command, stays_open):
        self.end_a_line(author)
        before, is_alone, is_promised = files_in(self.folder), not (self.ends or self.server or stays_open), False
        if agent := self.agents.get(author):
            agent.calls += 1
            call = {"tool_name": "Bash", "tool_input": {"command": command}}
            if agent.send("PreToolUse", **call)[0]:
                return
            self.ends[author] = lambda: agent.send("PostToolUse", **call)
        else:
            verdict = check(command, self.folder)
            is_promised = verdict.undo is not None and verdict.undo.is_made
            self.ends[author] = begin(command, self.folder, session=author)[0].end
        identifier = next(History(Store()).journal.newest_lines()).info.id
        subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, capture_output=True)
        after = files_in(self.folder)
        if is_promised:
            self.promised += [
                (identifier, path, content) for path, content in before.items() if after.get(path) != content
            ]
        if not stays_open:
            self.end_a_line(author)
        if is_alone:
            self.alone[identifier] = before, after

    @rule(author=AUTHORS)
    def end_a_line(self, author):
        self.ends.pop(author, lambda: None)()

    @rule(author=AUTHORS)
    def kill_a_line(self, author):
        """Its end is never heard, so for all that the journal knows it may still be running."""
        if author in self.ends:
            self.ends[author] = lambda: None

    @rule(host=st.sampled_from(["claude-code", "workbuddy"]))
    def write_to_an_agent(self, host):
        self.end_a_line(host)
        self.agents[host].new_turn()

    @rule(seconds=st.sampled_from([0, 70]))
    def start_or_stop_the_server(self, seconds):
        if self.server:
            self.clocks.let_pass(seconds)
            self.server.end(0 if seconds else 128 + signal.SIGINT)
        self.server = None if self.server else begin("./serve", self.folder, session="server")[0]

    @rule(name=FILES, deletes=st.booleans())
    def use_the_editor(self, name, deletes):
        path = self.folder / name
        with suppress(OSError):
            if deletes:
                path.unlink()
            elif not any(each.is_symlink() for each in (path, path.parent)):
                write(path, self.text())
                if not (self.ends or self.has_unheard_line()):
                    self.edits[path] = path.read_bytes(), stamp(path)

    def has_unheard_line(self):
        return any(line.info.session != "server" and not line.ending for line in History(Store()).journal.pending())

    @rule(seconds=st.sampled_from([0, 70, 4000]), days=st.sampled_from([0, 8, -3]))
    def move_the_clocks(self, seconds, days):
        self.clocks.let_pass(seconds)
        self.clocks.set_date(days)

    @rule(
        words=st.sampled_from([["undo"], ["undo"], ["undo", "--turn"], ["undo", "--since", "5m"], ["redo"]]),
        force=st.sampled_from([False, False, True]),
        killed_at=st.sampled_from([0, 0, 0, 5, 9, 14]),
    )
    def undo(self, words, force, killed_at):
        self.take_back([*words, "--yes", *(["--force"] if force else [])], killed_at)

    @precondition(lambda self: self.alone)
    @rule(choice=st.integers(0, 50), redoes=st.booleans())
    def undo_one_line(self, choice, redoes):
        identifier = list(self.alone)[choice % len(self.alone)]
        (before, after), at_first = self.alone[identifier], files_in(self.folder)
        said = self.take_back(["undo", identifier, "--yes"])
        if said and ("restored;" in said or "nothing to restore" in said):
            now = files_in(self.folder)
            changed = [path for path in before.keys() | after.keys() if before.get(path) != after.get(path)]
            assert {path: now.get(path) for path in changed} == {path: before.get(path) for path in changed}, said
        if said and "restored;" in said and redoes:
            assert self.take_back(["redo", "--yes"])
            assert files_in(self.folder) == at_first

    def take_back(self, words, killed_at=0):
        """Return what it said if it exits 0."""
        before, said, undone = files_in(self.folder), "", History(Store()).undone
        commits = git(self.folder, "for-each-ref", "--format=%(objectname)").split()
        untouched = {path: text for path, (text, then) in self.edits.items() if path in before and stamp(path) == then}
        if killed_at:
            interrupted(lambda: self.say(words), killed_at, "kill")
        else:
            said = self.say(words)
        after = files_in(self.folder)
        assert set(before.values()) <= {*after.values(), *kept_contents()}, "what was on disk can still be had"
        git(self.folder, "rev-list", "--objects", "--quiet", "HEAD", *commits)
        git(self.folder, "fsck", "--no-dangling")
        if "--force" not in words:
            assert set(untouched.values()) <= set(after.values()), f"the editor's work is taken: {said}"
        if "restored;" in said and words[1].startswith("--") and "--turn" not in words and "--since" not in words:
            self.compare_with_the_record(undone, after, said)
        return said

    def say(self, words):
        try:
            return say(*words)
        except UserError:
            return ""

    def compare_with_the_record(self, undone_before, now, said):
        history = History(Store())
        for identifier in history.undone - undone_before:
            for path, (old, _) in history.entry(identifier).changes.items():
                if "/.git" not in path and not Path(path).name.startswith(".") and (old is None or old.is_file):
                    found = now.get(Path(path))
                    assert (None if found is None else hash_bytes(found)) == (old and old.content), said

    def teardown(self):
        try:
            for author in list(self.ends):
                self.end_a_line(author)
            for number, (identifier, path, content) in enumerate(self.promised):
                aside = self.scratch / str(number)
                with suppress(UserError):
                    say("undo", identifier, "--to", aside, "--force", "--yes")
                assert content in files_in(aside).values(), f"{path} was promised"
        finally:
            self.patch.undo()


def test_five_things_hold_however_the_work_is_interleaved():
    count = int(os.environ.get("INTERLEAVINGS", 8))
    run_state_machine_as_test(
        Work, settings=settings(max_examples=count, stateful_step_count=30, phases=[Phase.generate])
    )
