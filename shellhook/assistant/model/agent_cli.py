"""An installed agent CLI as the model: one headless run in an empty folder, with every tool off."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shellhook.assistant import privacy
from shellhook.assistant.model import known
from shellhook.assistant.model.client import Message, ModelError
from shellhook.core import files
from shellhook.core.i18n import tr

# Even with no tool, these programs read the file that `@path` names in a prompt, and send it along.
_AT_SIGN = "\\u0040"
_START_UP_SECONDS = 60
_LONGEST_WAIT = 86400


@dataclass
class AgentCli:
    name: str
    key_variable: str
    timeout: float

    @property
    def title(self) -> str:
        return str(self._entry["title"])

    @property
    def program(self) -> str:
        """Empty if it is not installed."""
        return next((os.path.abspath(path) for path in map(shutil.which, self._entry["programs"]) if path), "")

    @property
    def _entry(self) -> dict[str, Any]:
        agents = known.agents()
        if self.name not in agents:
            raise ModelError(tr("model.agent must be one of: {names}", names=", ".join(agents)))
        return agents[self.name]

    def body(self, messages: list[Message], wants_json: bool) -> dict[str, Any]:
        """All that it is given."""
        turns = [("Your earlier reply: " if each["role"] == "assistant" else "") + each["content"] for each in messages]
        prompt = privacy.without_key("\n\n".join(turns), self.key_variable)
        if "@" in prompt:
            prompt = f"Below, {_AT_SIGN} stands for the at sign.\n\n{prompt.replace('@', _AT_SIGN)}"
        return {"agent": self.name, "prompt": prompt}

    def complete(self, messages: list[Message], wants_json: bool = False) -> Any:
        """Its reply, in the shape of a server's."""
        if not self.program:
            raise ModelError(
                tr("{agent} is not installed; `shellhook setup model` chooses another model", agent=self.title)
            )
        with tempfile.TemporaryDirectory(prefix="shellhook-agent.") as folder:
            for name, content in self._entry.get("files", {}).items():
                Path(folder, name).write_text(content)
            Path(folder, "empty").mkdir()
            arguments = [word.replace("{files}", folder) for word in self._entry["arguments"]]
            prompt = self.body(messages, wants_json)["prompt"]
            words = self._run([self.program, *arguments, *self._without_mcp()], prompt, folder + "/empty")
        return {"choices": [{"message": {"content": words.replace("\\" + _AT_SIGN, "@").replace(_AT_SIGN, "@")}}]}

    def _without_mcp(self) -> list[str]:
        if "mcp_settings" not in self._entry:
            return []
        variable, default, name = self._entry["mcp_settings"]
        path = os.path.join(os.environ.get(variable) or os.path.expanduser(default), name)
        servers = files.read_toml(path).get("mcp_servers", ()) if os.path.isfile(path) else ()
        return [word for server in servers for word in ("-c", f"mcp_servers.{server}.enabled=false")]

    def _run(self, command: list[str], prompt: str, folder: str) -> str:
        seconds, pipe = min(self.timeout, _LONGEST_WAIT) + _START_UP_SECONDS, subprocess.PIPE
        environment = {**os.environ, "PWD": folder}
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment, start_new_session=True
        ) as process:
            try:
                output, errors = (
                    each.decode(errors="replace") for each in process.communicate(prompt.encode(), seconds)
                )
            except subprocess.TimeoutExpired:
                problem = tr("{server} gave no answer within {seconds:g} s", server=self.title, seconds=seconds)
                raise ModelError(problem) from None
            finally:  # with whatever it started, on Ctrl-C too
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode or not output.strip():
            said = "".join((output.strip() or errors.strip()).splitlines()[-1:])
            raise ModelError(tr("{agent} gave no answer: {said}", agent=self.title, said=privacy.extract(said, 200)))
        return output
