"""The warm checker behind the deployed launcher. It must be as safe as a fresh process."""

import json
import multiprocessing
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shellhook.agents.install.health import check_hooks
from shellhook.core import installation
from tests.agents.calls import CANARY, LEAN, command_payload, payload, run_cli
from tests.lifecycle.projects import make_project
from tests.support import make_repository, wait_until, write, write_settings

_HOST = "claude-code"
_SERVE = """
import subprocess, sys
from multiprocessing.connection import Connection
line = Connection(int(sys.argv[1]))
while True:
    command, options = line.recv()
    done = subprocess.run(command, capture_output=True, timeout=60, **options)
    line.send((done.returncode, done.stdout.decode(), done.stderr.decode()))
"""


class HostProcess:
    """A process that starts the hook as a host does, and can be killed."""

    def __init__(self, place):
        self.line, its = multiprocessing.Pipe()
        self.process = subprocess.Popen([sys.executable, "-c", _SERVE, str(its.fileno())], pass_fds=[its.fileno()])
        self.folder = place / f"shellhook-host-{self.process.pid}"
        self.launcher = Path.home() / ".claude/hooks/shellhook.sh"
        self.shell = "/bin/sh"

    def send(self, raw, cwd, **env):
        env = {**os.environ, "XDG_RUNTIME_DIR": str(self.folder.parent), **env}
        self.line.send(([self.shell, self.launcher, _HOST], {"input": raw, "cwd": cwd, "env": env}))
        return self.line.recv()

    def runs(self, command, cwd, **env):
        return self.send(command_payload(cwd, command, _HOST), cwd, **env)

    def checker(self):
        wait_until(lambda: list(self.folder.glob("*@*")))
        return psutil.Process(int(next(self.folder.glob("*@*")).name.partition("@")[0]))

    def warmed(self, cwd):
        assert self.runs("ls", cwd) == self.runs("ls", cwd) == (0, "", "")
        checker = self.checker()
        wait_until(lambda: self.runs("ls", cwd) and checker.children())
        return checker


@pytest.fixture
def host(project, tmp_path_factory):
    run_cli("setup", "--ai-tool", _HOST)
    host = HostProcess(tmp_path_factory.mktemp("run"))
    yield host
    host.process.kill()
    host.process.wait()
    wait_until(lambda: not host.folder.exists())


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def without_python(home):
    """From now on only the warm checker can answer."""
    record = home / ".local/share/shellhook/checker"
    version, _, entry = record.read_text().splitlines()
    write(home / "no-python", "#!/bin/sh\nexit 9\n").chmod(0o755)
    record.write_text(f"{version}\n{home}/no-python\n{entry}\n")


@pytest.mark.parametrize("shell", ["/bin/sh", "bash"])
def test_the_checker_answers_with_no_new_interpreter(host, project, home, shell):
    host.shell = shell
    host.warmed(project)
    without_python(home)
    status, output, reason = host.runs(f"{CANARY} 'a\\n' %s 中文\necho", project)
    assert (status, output, "shellhook.canary" in reason) == (2, "", True)
    assert host.runs("ls", project) == (0, "", "")
    assert stat.S_IMODE(host.folder.stat().st_mode) == 0o700


_COMMANDS = [
    "rm -rf $TARGET/notes",
    "rm -rf notes",
    "cat .env",
    "tidy",
    "git push --force",
    "echo x > src/new.py",
    CANARY,
]
_SETTINGS = [
    "",
    'mode = "strict"\n',
    'mode = "observe"\n',
    'language = "zh"\n',
    "[undo]\nenabled = false\n",
    "= broken",
]
_VARIABLES = {
    "TARGET": ["", ".", "/nowhere"],
    "SHELLHOOK_MODE": ["strict"],
    "LANG": ["zh_CN.UTF-8"],
    "SHELL": ["/bin/zsh"],
    "CLAUDE_PROJECT_DIR": ["/"],
}
_STEPS = st.tuples(
    st.sampled_from(_COMMANDS),
    st.sampled_from(["plain", "repository", "lifecycle"]),
    st.sampled_from(_SETTINGS),
    st.fixed_dictionaries({}, optional={name: st.sampled_from(values) for name, values in _VARIABLES.items()}),
    st.sampled_from(["initial", "launched"]),
    st.booleans(),
)


def test_warm_and_fresh_agree_whatever_came_before(host, project, home):
    write(home / "plain/notes/idea.txt", "only here\n")
    write(make_repository(home / "repository", dirty=True) / ".env", "PAY_SECRET_KEY=made-up-0001\n")
    states = {}
    for state in ("initial", "launched"):
        states[state] = {
            path.relative_to(home / state): path.read_bytes()
            for path in make_project(home / state, state).rglob("*")
            if path.is_file()
        }
    host.warmed(project)
    without_python(home)
    calls = iter(range(10**6))

    @settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(_STEPS)
    def agree(step):
        command, name, chosen, env, state, has_program = step
        write_settings(chosen)
        for path, content in states[state].items():
            write(home / "lifecycle" / path, content.decode())
        write(home / "bin/tidy", f"#!/bin/sh\nrm -rf {'notes' if has_program else ''}\n").chmod(0o755)
        env = {**env, "PATH": f"{home}/bin:{os.environ['PATH']}", "SHELLHOOK_EVIDENCE_BUDGET_MS": "10000"}
        cwd = home / name

        def raw():
            fields = json.loads(command_payload(cwd, command, _HOST))
            return json.dumps({**fields, "session_id": f"s{next(calls)}"}).encode()

        fresh = subprocess.run([*LEAN, _HOST], input=raw(), cwd=cwd, env=os.environ | env, capture_output=True)
        assert host.send(raw(), cwd, **env) == (fresh.returncode, fresh.stdout.decode(), fresh.stderr.decode())

    agree()


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGSTOP])
def test_a_checker_that_is_killed_or_stopped_is_replaced(host, project, sent):
    """Here its worker lives on. `engines/test_every_host.py` signals both."""
    first = host.warmed(project)
    os.kill(first.pid, sent)
    assert "shellhook.canary" in host.runs(CANARY, project)[2]
    wait_until(lambda: is_gone(first) and host.runs("ls", project) == (0, "", "") and host.checker() != first)


def test_a_killed_worker_costs_no_verdict(host, project):
    checker = host.warmed(project)
    for worker in checker.children():
        worker.kill()
    assert "shellhook.canary" in host.runs(CANARY, project)[2]
    assert (host.runs("ls", project), host.checker()) == ((0, "", ""), checker)


def test_a_call_that_is_held_up_does_not_hold_up_the_next(host, project):
    checker = host.warmed(project)
    [worker] = checker.children()
    worker.suspend()
    env = os.environ | {"XDG_RUNTIME_DIR": str(host.folder.parent)}
    first = 'sh "$0" claude-code <first >/dev/null 2>&1 & until [ -s "$1/$!.busy" ]; do sleep 0.05; done'
    both = first + '; sh "$0" claude-code <next'
    (project / "first").write_bytes(command_payload(project, "ls", _HOST))
    (project / "next").write_bytes(command_payload(project, CANARY, _HOST))
    host.line.send((["sh", "-c", both, host.launcher, host.folder], {"cwd": project, "env": env}))
    assert "shellhook.canary" in host.line.recv()[2]
    assert worker.status() == psutil.STATUS_STOPPED
    worker.resume()


def test_an_upgrade_retires_the_checker(host, project, home):
    copy = home / "installed"
    subprocess.run(["cp", "-R", installation.PACKAGE, installation.CONFIG, str(write(copy / "x").parent)], check=True)
    write(home / ".local/share/shellhook/checker", f"1\n{sys.executable}\n{copy}/shellhook/launch.py\n")
    first = host.warmed(project)
    hook = copy / "shellhook/agents/hook/answers.py"
    write(copy / "new", hook.read_text().replace("messages.denial(verdict)", "'upgraded'"))
    (copy / "new").rename(hook)
    assert host.runs(CANARY, project)[2] == "upgraded"
    wait_until(lambda: is_gone(first))


def test_it_leaves_with_a_killed_host_and_holds_none_of_its_pipes(host, project):
    checker = host.warmed(project)
    everyone = [checker, *checker.children()]
    if sys.platform == "linux":
        assert {os.readlink(f"/proc/{each.pid}/fd/{number}") for each in everyone for number in range(3)} == {
            os.devnull
        }
    assert checker.cwd() == "/"
    host.process.kill()
    wait_until(lambda: all(map(is_gone, everyone)) and not host.folder.exists())


@pytest.mark.parametrize("obstacle", ["file", "link"])
def test_where_no_checker_can_start_every_call_is_still_judged(host, project, home, obstacle):
    if obstacle == "file":
        host.folder.touch()
    else:
        os.mkfifo(write(home / "elsewhere/1@here").with_name("request"))
        host.folder.symlink_to(home / "elsewhere")
    assert [host.runs(command, project)[0] for command in ("ls", CANARY, "ls")] == [0, 2, 0]
    if obstacle == "link":
        assert sorted(path.name for path in home.glob("elsewhere/*")) == ["1@here", "request"]
    host.folder.unlink()


def test_an_agent_may_not_write_to_the_channel(host, project):
    host.warmed(project)
    for command in (f"echo x > {host.folder}/request", f"rm -rf {host.folder}", f"cp answer {host.folder}/123"):
        assert "gate.tamper" in host.runs(command, project)[2]
    assert "gate.tamper" in host.send(payload(project, "Write", _HOST, file_path=host.folder / "1"), project)[2]


def test_calls_through_a_projects_0_2_0_launcher_and_settings_are_judged_and_undone(host, project):
    make_repository(project, dirty=True)
    run_cli("init", "--ai-tool", _HOST)
    shutil.copytree(Path(__file__).with_name("released-0.2.0"), project / ".claude", dirs_exist_ok=True)
    hooks = json.loads((project / ".claude/settings.json").read_text())["hooks"]
    env = os.environ | {"XDG_RUNTIME_DIR": str(host.folder.parent), "CLAUDE_PROJECT_DIR": str(project)}

    def send(event, command=""):
        fields = json.loads(command_payload(project, command, _HOST)) | {"hook_event_name": event, "prompt_id": "1"}
        registered = hooks[event][0]["hooks"][0]["command"]
        host.line.send((["sh", "-c", registered], {"input": json.dumps(fields).encode(), "cwd": project, "env": env}))
        return host.line.recv()[0]

    assert (send("SessionStart"), send("PreToolUse", CANARY), send("PreToolUse", "./tidy")) == (0, 2, 0)
    (project / "notes/idea.txt").unlink()
    assert send("PostToolUse", "./tidy") == 0
    run_cli("undo", "--turn", "--yes")
    assert (project / "notes/idea.txt").exists()
    assert [check.state for check in check_hooks(str(project)) if check.name == "Claude Code (project)"] == ["warn"]


def test_a_first_call_imports_nothing_that_only_installing_or_the_checker_needs(project):
    command = [sys.executable, "-X", "importtime", *LEAN[1:], _HOST]
    imported = subprocess.run(command, input=command_payload(project, "ls", _HOST), capture_output=True).stderr.decode()
    assert "agents.hook.answers" in imported
    assert [name for name in ("agents.install", "hook.warm", "hook.follow_ups") if name in imported] == []
