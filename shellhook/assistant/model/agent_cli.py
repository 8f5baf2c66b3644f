"""Use an installed agent CLI as the model: one headless run in an empty folder, with every tool off."""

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
from shellhook.assistant.model.client import LONGEST_TIMEOUT, Message, ModelError
from shellhook.core import files
from shellhook.core.i18n import tr

# Even with no tools, these programs read the file that `@path` names in a prompt and send it along. So no prompt
# holds a real at sign.
_ESCAPED_AT = "\\u0040"
_START_UP_SECONDS = 60


@dataclass
class AgentCli:
    """An agent CLI from `config/models.toml`. It can be used wherever a `Client` can."""

    name: str
    key_variable: str  # the variable whose value must be kept out of the prompt
    timeout: float

    @property
    def title(self) -> str:
        return str(self._config["title"])

    @property
    def program(self) -> str:
        """The path of its program, or "" if it is not installed."""
        return next((os.path.abspath(path) for path in map(shutil.which, self._config["programs"]) if path), "")

    @property
    def _config(self) -> dict[str, Any]:
        agents = known.agents()
        if self.name not in agents:
            raise ModelError(tr("model.agent must be one of: {names}", names=", ".join(agents)))
        return agents[self.name]

    def body(self, messages: list[Message], wants_json: bool) -> dict[str, Any]:
        """Return all that the agent would be given."""
        turns = [
            f"Your earlier reply: {message['content']}" if message["role"] == "assistant" else message["content"]
            for message in messages
        ]
        prompt = privacy.without_key("\n\n".join(turns), self.key_variable)
        if "@" in prompt:
            prompt = f"Below, {_ESCAPED_AT} stands for the at sign.\n\n{prompt.replace('@', _ESCAPED_AT)}"
        return {"agent": self.name, "prompt": prompt}

    def complete(self, messages: list[Message], wants_json: bool = False) -> Any:
        """Run the agent, and return its reply in the shape of a server's chat completion."""
        if not self.program:
            raise ModelError(
                tr("{agent} is not installed; `shellhook setup model` chooses another model", agent=self.title)
            )
        prompt = self.body(messages, wants_json)["prompt"]
        with tempfile.TemporaryDirectory(prefix="shellhook-agent.") as folder:
            for name, content in self._config.get("files", {}).items():
                Path(folder, name).write_text(content)
            Path(folder, "empty").mkdir()
            arguments = [word.replace("{files}", folder) for word in self._config["arguments"]]
            reply = self._run([self.program, *arguments, *self._mcp_switches()], prompt, f"{folder}/empty")
        reply = reply.replace("\\" + _ESCAPED_AT, "@").replace(_ESCAPED_AT, "@")  # JSON may have escaped it again
        return {"choices": [{"message": {"content": reply}}]}

    def _mcp_switches(self) -> list[str]:
        """Return the arguments that turn off each MCP server, for an agent that can only turn them off by name."""
        if "mcp_settings" not in self._config:
            return []
        folder_variable, default_folder, name = self._config["mcp_settings"]
        path = os.path.join(os.environ.get(folder_variable) or os.path.expanduser(default_folder), name)
        if not os.path.isfile(path):
            return []
        servers = files.read_toml(path).get("mcp_servers", ())
        return [word for server in servers for word in ("-c", f"mcp_servers.{server}.enabled=false")]

    def _run(self, command: list[str], prompt: str, folder: str) -> str:
        seconds = min(self.timeout, LONGEST_TIMEOUT) + _START_UP_SECONDS
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={**os.environ, "PWD": folder},
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(prompt.encode(), seconds)
            except subprocess.TimeoutExpired:
                problem = tr("{server} gave no answer within {seconds:g} s", server=self.title, seconds=seconds)
                raise ModelError(problem) from None
            finally:  # end the agent and whatever it started, also on Ctrl-C
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        output = stdout.decode(errors="replace")
        if process.returncode or not output.strip():
            lines = (output.strip() or stderr.decode(errors="replace").strip()).splitlines()
            said = privacy.mask_and_shorten(lines[-1], 200) if lines else ""
            raise ModelError(tr("{agent} gave no answer: {said}", agent=self.title, said=said))
        return output
