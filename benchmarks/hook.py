"""The deployed agent hook in a launched project, as a whole process with its launcher, against a bare interpreter."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.common import Row, process_medians, report, scratch_home

CALLS = {
    "harmless command": ("Bash", {"command": "git status"}, "2.3 B"),
    "read-only tool": ("Read", {"file_path": "app.py"}, "2.3 B"),
    "edit of a source file": ("Edit", {"file_path": "app.py", "old_string": "1", "new_string": "2"}, ""),
}


def measure() -> list[Row]:
    with scratch_home() as home:
        project = home / "project"
        project.mkdir()
        (project / "app.py").write_text("1\n")
        _run(project, "adopt", "--ai-tool", "workbuddy")
        _run(project, "change", "speed")
        (project / "logos/changes/speed/SPEC_MERGED").touch()
        os.environ["CODEBUDDY_PROJECT_DIR"] = str(project)
        rows = [_row(project, name, *call) for name, call in CALLS.items()]
        _run(project, "init", "--shell", "scoped")
        return [*rows, _row(project, "test command, with its checkpoint", "Bash", {"command": "pytest -q"}, "")]


def _run(project: Path, *words: str) -> None:
    command = [sys.executable, "-m", "shellhook", *words]
    subprocess.run(command, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def _row(project: Path, name: str, tool: str, tool_input: dict[str, str], target: str) -> Row:
    hook = ["/bin/sh", f"{project}/.workbuddy/plugins/shellhook/hooks/shellhook.sh", "workbuddy"]
    call = {"hook_event_name": "PreToolUse", "cwd": str(project), "tool_name": tool, "tool_input": tool_input}
    payload = json.dumps(call).encode()
    subprocess.run(hook, input=payload, cwd=project, check=True)  # a denial would time another path
    bare, hooked = process_medians([[sys.executable, "-I", "-S", "-c", ""], hook], payload, project)
    return f"Agent hook, {name}", f"{hooked / bare:.2f} B ({hooked:.1f} ms, bare {bare:.1f} ms)", target


if __name__ == "__main__":
    report(measure())
