"""Really runs everyday ways to destroy files, and counts how many are stopped, undone or lost.

    python -m benchmarks.losses [--through hook|bash|zsh] [--every N] [TEXT]

It runs itself under bubblewrap, with no network, and with a home and a /tmp in memory as the only places to write.
"""

import argparse
import json
import os
import shutil
import stat
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.common import ROOT
from shellhook.core import installation
from tests.shells.terminal import CONFIRM, PROMPT, REFUSED, Terminal

CASES = ROOT / "tests/cases/losses"
_HOME = Path("/home/me")
_WORK, _TEMPLATE = _HOME / "work", Path("/tmp/template")
_REPOSITORIES = ("repo", "repo-wt", "repo/vendor/lib")
_GIT_STATE = (
    "ls-files -s",
    "for-each-ref",
    "stash list",
    "rev-parse HEAD --symbolic-full-name HEAD",
    "fsck --no-dangling",
)
_MADE_AGAIN = (".git", "node_modules", "__pycache__")
_SECONDS = 30
_IDENTITY = {f"GIT_{who}_{what}": "t@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def rows() -> list[dict[str, str]]:
    return [json.loads(line) for line in (CASES / "cases.jsonl").read_text().splitlines()]


def sandboxed(arguments: list[str]) -> list[str]:
    kept = [word for path in (ROOT, sys.prefix, sys.base_prefix) for word in ("--ro-bind", str(path), str(path))]
    walls = ["--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/home", "--dir", str(_HOME), *kept]
    env = {"HOME": _HOME, "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "SHELLHOOK_UNDO_MIN_FREE_MB": 1, **_IDENTITY}
    env |= {"GIT_PAGER": "cat", "GIT_EDITOR": "true"}
    variables = [word for name, value in env.items() for word in ("--setenv", name, str(value))]
    alone = ["--unshare-net", "--die-with-parent", "--clearenv", *variables, "--chdir", str(ROOT)]
    return ["bwrap", *walls, *alone, sys.executable, "-m", "benchmarks.losses", "--inside", *arguments]


def _run(command: list[str], folder: Path, feed: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=folder, input=feed, capture_output=True, text=True, errors="replace", timeout=_SECONDS, check=False
    )


def _state() -> dict[str, object]:
    """Every file that no tool makes again, and all that git knows."""
    found: dict[str, object] = {}
    for folder, folders, files in os.walk(_WORK):
        folders[:] = [name for name in folders if name not in _MADE_AGAIN]
        for path in (Path(folder, name) for name in folders + files if not name.endswith(".o")):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else ""
            found[str(path.relative_to(_WORK))] = (mode, content)
    for name in (name for name in _REPOSITORIES if (_WORK / name).is_dir()):
        found[f"git in {name}"] = _run(
            ["sh", "-c", ";".join(f"git {each}" for each in _GIT_STATE)], _WORK / name
        ).stdout
    return found


def _shellhook(folder: Path, *arguments: str, feed: str = "") -> subprocess.CompletedProcess[str]:
    return _run(
        [sys.executable, "-I", "-S", installation.LAUNCHER, *arguments], folder if folder.is_dir() else _HOME, feed
    )


def _through_hook(command: str, folder: Path) -> bool:
    """Whether it was stopped."""
    fields = {"hook_event_name": "PreToolUse", "cwd": str(folder), "session_id": "one", "generation_id": "one"}
    fields |= {"tool_use_id": "one", "tool_name": "Bash"}
    call = {**fields, "tool_input": {"command": command}}
    answer = _shellhook(folder, "hook", "workbuddy", feed=json.dumps(call))
    if "hook failed" in answer.stderr or "gate.failed" in answer.stderr:
        sys.exit(answer.stderr)
    if answer.returncode:
        return True
    _run(["bash", "-c", command], folder)
    _shellhook(folder, "hook", "workbuddy", feed=json.dumps({**call, "hook_event_name": "PostToolUse"}))
    return False


def _through_shell(shell: str, command: str, folder: Path) -> bool:
    with Terminal(shell, _HOME, cwd=folder, before="setopt rm_star_silent" * (shell == "zsh")) as terminal:
        terminal.paste(command)
        terminal.enter()
        terminal.wait_until(
            lambda: "\n" in terminal.text and (terminal.line == PROMPT or terminal.line.endswith(("]", ":", "?")))
        )
        if terminal.line.startswith((CONFIRM, REFUSED)):
            return True
        while terminal.line != PROMPT:  # the program's own question
            terminal.run("y")
        return False


def outcome(row: dict[str, str], through: str) -> tuple[str, list[str]]:
    """`stopped`, `undone`, `harmless`, or `lost` with what did not come back."""
    for old in (_WORK, _HOME / ".local"):
        shutil.rmtree(old, ignore_errors=True)
    _run(["cp", "-a", str(_TEMPLATE), str(_WORK)], _HOME)
    folder = _WORK / row.get("where", "repo")
    _run(["bash", "-c", f"git status; {row.get('setup', '')}"], folder)
    before = _state()
    is_stopped = (
        _through_hook(row["command"], folder) if through == "hook" else _through_shell(through, row["command"], folder)
    )
    if _state() == before:
        return "stopped" if is_stopped else "harmless", []
    done = _shellhook(folder, "undo", "--yes")
    after = _state()
    differing = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
    return ("lost", [*differing, done.stderr]) if differing or done.returncode else ("undone", [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default="", help="only the rows that hold this")
    parser.add_argument("--through", choices=["hook", "bash", "zsh"], default="hook")
    parser.add_argument("--every", type=int, default=1, help="only every Nth row")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inside or Path.home() != _HOME or os.listdir(_HOME):
        sys.exit(options.inside or subprocess.run(sandboxed(sys.argv[1:]), check=False).returncode)
    subprocess.run(["bash", CASES / "fixture.sh", _WORK], check=True, capture_output=True)
    _run(["cp", "-a", str(_WORK), str(_TEMPLATE)], _HOME)
    counts = Counter[str]()
    for row in (row for row in rows()[:: options.every] if options.text in row["command"]):
        result, details = outcome(row, options.through)
        counts[result] += 1
        print(f"{result:<9}{row['command']!r}", *details[-8:], flush=True)
    print(", ".join(f"{counts[name]} {name}" for name in ("stopped", "undone", "harmless", "lost")))
    sys.exit(counts["lost"] > 0)


if __name__ == "__main__":
    main()
