"""Generated lines are run in real bash and zsh, and the paths that `rm` is given are compared with the gate's verdict.

`rm` is a stand-in that only records. Were it missed, nothing could be lost: the shells' PATH holds no real `rm`, every
path lies in the test's own folder, and no line has a way to name one outside it. The grammar has no `..` and no
absolute path but those, and a variable is only ever followed by a name that no system has.
"""

import os
import random
import shutil
import subprocess

import pytest

from shellhook import places
from shellhook.core.model import Risk
from shellhook.reach import patterns
from tests.support import check, make_repository, require, write

LINES = int(os.environ.get("GENERATED_LINES", "150"))  # for each shell
SEED = int(os.environ.get("GENERATED_SEED", "1"))
KEPT = "kept-by-this-test"  # a folder with work in it, in every place that is no scratch
RECORDER = """#!/bin/sh
for word; do
  case $word in -*|"") ;; /*) echo "$word" ;; *) echo "$(pwd -P)/$word" ;; esac
done >> '{log}'
"""


class Lines:
    """Each line sets variables and folders up as scratch, disturbs them, and deletes through them."""

    def __init__(self, seed, shell, scratch):
        self.random = random.Random(seed)
        self.shell = shell
        self.scratch = scratch

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def line(self):
        self.functions = []
        start = ["A=$(mktemp -d)", self.pick("B=$(mktemp -d)", "B=absent", "export B=$A"), self.pick(":", 'cd "$A"')]
        body = [self.command(2) for _ in range(self.random.randint(1, 3))]
        return "; ".join([*start, *body, self.pick(self.deletion, self.deletion, ":")])

    def name(self):
        return self.pick("A", "A", "B")

    def value(self):
        harmless = ("$(mktemp -d)", f"{self.scratch}/made", f"{self.scratch}/missing", "absent")
        return self.pick(*harmless, "~/Documents", "~/Documents", "notes", "$A", "$B", "$PWD", "$1", "''")

    def condition(self):
        return self.pick("true", "false", "[ -d notes ]", '[ -n "$B" ]', "[[ -d absent ]]", "! false", self.move)

    def move(self):
        folder = self.pick('"$A"', '"$B"', "$B", "~/Documents", "notes", "absent", f"{self.scratch}/made")
        folder = self.pick(folder, folder, f"{self.scratch}/missing", '"$(mktemp -d)"')
        return self.pick(f"cd {folder}", f"cd {folder}", f"pushd {folder}", "cd -", "popd", "cd")

    def deletion(self):
        name = self.name()
        word = self.pick(f'"${name}"', f"${name}", f'"${name}/{KEPT}"', f'"${{{name}:-notes}}"', KEPT, "./*", '"$PWD"')
        return f"rm -rf {word}"

    def simple(self):
        name, value = self.name(), self.value()
        return self.pick(
            *[f"{name}={value}"] * 4,
            *[self.move] * 3,
            *[self.deletion] * 2,
            f"{self.pick('local', 'local', 'export', 'typeset', 'readonly', 'typeset -g')} {name}={value}",
            f"local A={value} B=$A",
            self.pick(f"local {name}", f"unset {name}", f": ${{{name}:={value}}}", f"read {name} <<< {value}"),
            self.pick(f"echo {value} | read {name}", f"eval '{name}={value}'".replace("''", ""), f"set -- {value}"),
            self.pick("set -e", "set +e", "shift", "IFS=/", "trap - EXIT", f"mkdir {self.scratch}/made"),
            self.pick("return", "break", "continue", "exit", "false"),
            self.pick(*[f"trap '{self.deletion()}' {signal}" for signal in ("EXIT", "EXIT", "ERR")]),
            f"{self.shell} -c '{self.pick(':', self.move)}; {self.deletion()}'",
            self.call,
            self.call,
        )

    def call(self):
        if not self.functions:
            return self.move()
        prefix = self.pick("", "", f"{self.name()}={self.value()} ")
        return f"{prefix}{self.pick(*self.functions)} {self.value()}"

    def command(self, depth):
        if depth == 0 or self.random.random() < 0.35:
            return self.simple()

        def block():
            return "; ".join(self.command(depth - 1) for _ in range(self.random.randint(1, 3)))

        def function():
            name, body = f"f{self.random.getrandbits(32)}", block()
            self.functions.append(name)
            return f"{name}() {{ {body}; }}; {self.pick(name, self.call, f'trap {name} EXIT')}"

        return self.pick(
            function,
            function,
            lambda: f"( {block()} )",
            lambda: f"{{ {block()}; }} {self.pick('', '| cat', '> /dev/null')}",
            lambda: f': "$( {block()} )"',
            lambda: f"{self.condition()} {self.pick('&&', '||')} {self.simple()}",
            lambda: f"{self.condition()} && {self.simple()} || {{ {block()}; }}",
            lambda: f"if {self.condition()}; then {block()}; fi",
            lambda: f"if {self.condition()}; then {block()}; else {block()}; fi",
            lambda: f"case $B in absent) {block()} {self.pick(';;', ';&')} /*) {block()} ;; esac",
            lambda: f"for {self.pick('A', 'B', 'i')} in {self.value()} {self.value()}; do {block()}; done",
            lambda: f"for i in $(printf '1 2 3' | cat -u -s | tr 1 4); do {block()}; done",
            lambda: f"while read -r i; do {block()}; done < ~/rounds",
        )


class World:
    def __init__(self, root, monkeypatch):
        self.root, self.home, self.scratch, self.log = root, root / "home", root / "scratch", root / "log"
        self.project = make_repository(self.home / "project", dirty=True)
        for folder in (self.home, self.home / "Documents", self.project, self.project / "notes"):
            write(folder / KEPT / "work.txt", "the only copy")
        write(self.home / "rounds", "1\n2\n3\n")
        (self.scratch / "made").mkdir(parents=True)
        write(root / "bin/rm", RECORDER.format(log=self.log)).chmod(0o755)
        for program in ("mktemp", "mkdir", "cat", "tr", "bash", "zsh"):
            if found := shutil.which(program):
                (root / "bin" / program).symlink_to(found)
        self.env = {"HOME": str(self.home), "PATH": str(root / "bin"), "TMPDIR": str(self.scratch)}
        self.env["SHELLHOOK_EVIDENCE_BUDGET_MS"] = "60000"
        monkeypatch.setenv("HOME", str(self.home))

    def deleted_by(self, line, shell):
        self.log.write_text("")
        options = ["-f"] if shell == "zsh" else ["--norc"]
        arguments = [str(self.root / "bin" / shell), *options, "-c", line]
        subprocess.run(arguments, cwd=self.project, env=self.env, input="", capture_output=True, timeout=60)
        return {os.path.normpath(path) for path in self.log.read_text().splitlines()}

    def holds_work(self, path):
        return os.path.lexists(path) and not path.startswith(f"{self.scratch}/")


def is_foreseen(path, verdict):
    """Whether some deletion that the gate found is of that path, or of one that it admits not to know."""
    for effect in verdict.effects:
        names, parts = path.split("/"), effect.target.split("/")
        fits = len(names) == len(parts) and all(map(patterns.matches, names, parts))
        if effect.kind == "delete" and (fits or not effect.resolved):
            return True
    return False


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_what_the_gate_calls_scratch_or_absent_is_so(shell, tmp_path, monkeypatch):
    require(shell)
    world = World(tmp_path.resolve(), monkeypatch)
    if not places.is_scratch(f"{world.scratch}/made", str(world.home)):
        pytest.skip("the tests' folder is not in a temporary folder")
    lines = Lines(SEED, shell, world.scratch)
    wrong, quiet, harmful = [], 0, 0
    for line in (lines.line() for _ in range(LINES)):
        verdict = check(line, world.project, shell=shell, env=world.env)
        deleted = world.deleted_by(line, shell)
        lost = sorted(filter(world.holds_work, deleted))
        quiet += bool(deleted) and verdict.risk <= Risk.LOW
        harmful += bool(lost)
        if lost and (verdict.risk <= Risk.LOW or not all(is_foreseen(path, verdict) for path in lost)):
            wrong.append((line.replace(str(world.scratch), "$TMPDIR"), verdict.risk, lost[0]))
    print(f"{shell}: {LINES} lines, {quiet} quiet that delete, {harmful} harmful, {len(wrong)} wrong")
    assert sorted(wrong, key=lambda each: len(each[0]))[:8] == []
    assert min(quiet, harmful) > LINES / 10  # a gate that stopped everything would pass too
