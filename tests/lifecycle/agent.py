"""Plays a host: asks the hook, carries the call out in the scratch home, and reports its end."""

import json
import os
import subprocess
from unittest import mock

from shellhook.agents.hook import answers
from tests.support import write


class Agent:
    def __init__(self, root, host="claude-code"):
        self.root, self.cwd, self.host, self.calls = root, root, host, 0

    def ask(self, tool, given):
        """The denial; empty for a pass."""
        self.calls += 1
        status, told = self._event("PreToolUse", tool, given)
        assert "failed" not in told, told
        return told if status else ""

    def carry_out(self, tool, given):
        """Returns what the hook says afterwards."""
        path = self.root / os.path.expanduser(given.get("file_path", ""))
        if tool == "Bash":
            subprocess.run(["bash", "-c", given["command"]], cwd=self.cwd, input=b"", capture_output=True, timeout=120)
        elif tool == "Write":
            write(path, given["content"])
        elif tool == "Edit":
            write(path, path.read_text().replace(given["old_string"], given["new_string"]))
        return self._event("PostToolUse", tool, given)[1]

    def run(self, command):
        assert self.ask("Bash", {"command": command}) == ""
        return self.carry_out("Bash", {"command": command})

    def _event(self, event, tool, given):
        ids = {"session_id": "one", "tool_use_id": f"call_{self.calls}", "prompt_id": "turn", "generation_id": "turn"}
        fields = {"hook_event_name": event, "cwd": str(self.cwd), "tool_name": tool, "tool_input": given, **ids}
        with mock.patch.dict(os.environ, CLAUDE_PROJECT_DIR=str(self.root)):
            return answers.answer(self.host, json.dumps(fields).encode())
