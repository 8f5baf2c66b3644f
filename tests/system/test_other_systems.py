"""What differs on a Mac, under WSL and on Windows, as far as Linux can stand in."""

import os
import subprocess
import sys

import pytest

from shellhook.assistant.model import transport
from shellhook.checker import fifos
from shellhook.core.model import Risk
from shellhook.system import programs
from tests.support import ROOT, check, write


@pytest.mark.parametrize(
    ("test", "by_gnu", "by_apple"),
    [
        ("-size -1M", {"empty"}, {"empty", "small", "kilobyte"}),
        ("-size 1k", {"small", "kilobyte"}, {"kilobyte"}),
        ("-size +1", {"kilobyte"}, {"kilobyte"}),
        ("-size +1 -size -2k", {"kilobyte"}, {"small", "kilobyte"}),
    ],
)
def test_find_is_evaluated_as_the_one_on_the_path(home, mac, test, by_gnu, by_apple):
    for name, size in {"empty": 0, "small": 10, "kilobyte": 1024}.items():
        write(home / "data" / name, "x" * size)
    write(home / "gnubin/find").chmod(0o755)

    def chosen(program, path):
        impact = check(f"{program} data -type f {test} -delete", home, env={"HOME": str(home), "PATH": path}).impact
        return {os.path.basename(path) for path, _ in impact.listing()}

    assert chosen("find", "/usr/bin") == by_apple
    assert chosen("find", f"{home}/gnubin:/usr/bin") == chosen("gfind", "/usr/bin") == by_gnu


def test_the_git_that_only_opens_a_dialog_is_never_started(home, mac, monkeypatch):
    monkeypatch.setattr(programs, "DEVELOPER_FOLDERS", [str(home / "tools")])
    write(home / "brew/git").chmod(0o755)
    assert programs.find_git(["/usr/bin"]) is None
    assert programs.find_git(["/usr/bin", str(home / "brew")]) == str(home / "brew/git")
    (home / "tools").mkdir()
    assert programs.find_git(["/usr/bin", str(home / "brew")]) == "/usr/bin/git"


def test_a_hung_checker_is_replaced_after_the_host_name_has_changed(home, mac, monkeypatch):
    name = fifos.HOST_PREFIX + "1"
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as hung:
        try:
            with monkeypatch.context() as as_the_other:
                as_the_other.setattr(os, "getpid", lambda: hung.pid)
                fifos.claim(name, [str(home)], replace=False)
            monkeypatch.setattr(os, "uname", lambda: os.uname_result(["Darwin", "at-the-cafe", "", "", ""]))
            assert fifos.claim(name, [str(home)], replace=True)
            assert hung.wait(30) < 0
        finally:
            hung.kill()


def test_the_exceptions_of_a_system_proxy_hold(monkeypatch):
    monkeypatch.setattr(transport, "getproxies", lambda: {"http": "http://proxy.test:3128"})
    monkeypatch.setattr(transport, "proxy_bypass", lambda host: host.endswith(".local"))
    assert transport.proxy_for("http://studio.local:1234/v1") is None
    assert transport.proxy_for("http://model.test/v1") == "http://proxy.test:3128"


@pytest.mark.parametrize("path", ["/mnt/c/Users/li", "/mnt/d/users/li", "/mnt/c/Users", "/mnt/c"])
def test_under_wsl_a_windows_home_is_a_home(path):
    assert check(f"rm -rf {path}", static=True).risk == Risk.CRITICAL
    assert check("rm -rf /mnt/c/Users/li/app/build", static=True).risk < Risk.HIGH


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, "-c", "import sys; from shellhook import launch; sys.platform = 'win32'; launch.main()"],
        ["/bin/sh", ROOT / "install.sh"],
        ["/bin/sh", ROOT / "config/plugin/hooks/shellhook.sh", "workbuddy"],
    ],
)
def test_native_windows_is_refused_in_one_line(home, command):
    env = {"HOME": str(home), "OS": "Windows_NT", "PATH": str(home)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode
    assert done.stderr.count("\n") == 1
    assert "native Windows" in done.stderr
