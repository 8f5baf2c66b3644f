"""The end of a failed run's output, kept for an agent that may not run the tests itself."""

import os
import shlex
from pathlib import Path

from shellhook.core import text
from shellhook.lifecycle import layout
from shellhook.lifecycle.results import CommandRun
from shellhook.secrets import masking

_MOST_LINES = 200
_LONGEST_LINE = 500
_SHORTEST_SECRET = 8  # a shorter value, such as `true`, would be masked all over the output
_LARGEST_ENV_FILE = 1 << 16


def of(project: layout.Project, runs: list[CommandRun]) -> str:
    """Return the text to keep. A test may print a secret with nothing beside it that shows it to be one."""
    known = "\n".join([*(run.command for run in runs), *_variables(project)])
    parts = []
    for run in runs:
        plain = text.without_escapes(run.output).replace("\r\n", "\n")
        lines = masking.mask(plain, beside=known).rstrip().split("\n")
        # A progress bar draws itself again after each carriage return.
        last = [text.shorten(line.rstrip("\r").rpartition("\r")[2], _LONGEST_LINE) for line in lines[-_MOST_LINES:]]
        parts += [f"$ {masking.mask(run.command)}", *(["…"] if len(lines) > _MOST_LINES else []), *last, ""]
    return text.printable("\n".join(parts), keep="\n\t")


def kept(project: layout.Project) -> str:
    """Return the file that tells why the project is at its step, or ""."""
    name = {"verify-failed": layout.TEST_OUTPUT, "smoke-failed": layout.SMOKE_OUTPUT}.get(project.step, "")
    return name if name and os.path.isfile(project.path(name)) else ""


def _variables(project: layout.Project) -> list[str]:
    """Return the variables that the tests are likely to have, as assignments. The masking picks out the secrets."""
    pairs = list(os.environ.items())
    for path in Path(project.root).glob(".env*"):
        if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= _LARGEST_ENV_FILE:
            rows = (line.partition("=") for line in path.read_text("utf-8-sig", "replace").splitlines())
            pairs += [(name.strip(), value.partition(" #")[0].strip().strip("\"'")) for name, _, value in rows]
    return [f"{name}={shlex.quote(value)}" for name, value in pairs if len(value) >= _SHORTEST_SECRET]
