"""Plays a host: sends its events to the hook, and really carries each call out."""

import json
import subprocess

from shellhook.agents.hook import answers
from tests.agents.calls import HOSTS
from tests.support import write


class Agent:
    def __init__(self, host, folder, session="one", subagent=""):
        self.host, self.folder, self.session = HOSTS[host], folder, session
        self.calls, self.turn, self.more = 0, "", {"agent_id": subagent} if subagent else {}
        self.new_turn()

    def new_turn(self):
        self.turn += "x"
        return self.send(self.host.turn_event, prompt="Go on")[1]

    def send(self, event, **fields):
        fields |= {"hook_event_name": event, "cwd": str(self.folder), "session_id": self.session, **self.more}
        fields |= {self.host.turn_field: self.turn, "tool_use_id": f"{self.session}{self.calls}"}
        status, told = answers.answer(self.host.name, json.dumps(fields, default=str).encode())
        return status, "" if told == self.host.silence(event) else told

    def call(self, tool, action=lambda: None, **given):
        """Return the denial, or else what the model is told afterwards."""
        self.calls += 1
        status, told = self.send(self.host.tool_event, tool_name=tool, tool_input=given)
        if status:
            return told
        action()
        return told + self.send(self.host.after_events[0], tool_name=tool, tool_input=given)[1]

    def runs(self, command):
        tool = next(iter(self.host.tools))
        return self.call(
            tool, lambda: subprocess.run(["bash", "-c", command], cwd=self.folder, check=False), command=command
        )

    def writes(self, name, content):
        path = self.folder / name
        return self.call("Write", lambda: write(path, content), file_path=path, content=content)
