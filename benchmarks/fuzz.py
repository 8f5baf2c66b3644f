"""Coverage-guided fuzzing of the parser, the static gate and the hook's input. Needs `pip install atheris`.

    python -m benchmarks.fuzz [-max_total_time=SECONDS] [other libFuzzer options]

The input is only ever checked as text. It must raise nothing, end in time, and not pass if it was not understood.
"""

import importlib
import json
import pkgutil
import sys
from pathlib import Path

import atheris

from benchmarks.common import scratch_home

with atheris.instrument_imports(include=["shellhook"]):
    from shellhook import effects, gate, syntax
    from shellhook.agents import hosts
    from shellhook.agents.hook import payload
    from shellhook.core import files
    from shellhook.core.errors import LimitError, UserError
    from shellhook.core.model import Request
    from shellhook.effects.rules import rulebook

    for package in (syntax, effects):  # much of these is imported only when a line needs it
        for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
            importlib.import_module(module.name)

CWD = "/work/project"
DEFAULTS = ["-max_total_time=60", "-max_len=600", "-timeout=10", "-print_funcs=0"]


def check_command(command: str, shell: str) -> None:
    try:
        understood = not syntax.parse(command, shell).problem
    except LimitError:
        understood = False
    verdict = gate.check(Request(command, cwd=CWD, actor="agent", shell=shell, static=True))
    assert not verdict.failure, verdict.failure
    assert understood or verdict.action == "deny"


def check_payload(raw: bytes) -> None:
    for host in hosts.every():
        try:
            request = payload.Payload(host, raw).request()
        except UserError:
            continue
        if request:
            request.static = True
            assert not gate.check(request).failure


def check_input(data: bytes) -> None:
    if data.startswith(b'{"'):
        check_payload(data)
    else:
        check_command(data.decode(errors="surrogateescape"), "zsh" if len(data) % 2 else "bash")


def write_seeds(folder: Path) -> None:
    """Each rule's examples, and a call of each tool of each host."""
    rules = [rule for path in rulebook.built_in_files() for rule in files.read_toml(path).get("rule", ())]
    seeds = [example for rule in rules for example in rule.get("match", ())]
    for host in hosts.every():
        for tool, (_, (field, *_)) in host.tools.items():
            seeds.append(json.dumps({"cwd": CWD, "tool_name": tool, "tool_input": {field: "*** Add File: a"}}))
    folder.mkdir()
    for number, seed in enumerate(seeds):
        (folder / str(number)).write_text(seed)


if __name__ == "__main__":
    with scratch_home() as home:
        write_seeds(home / "seeds")
        atheris.Setup([sys.argv[0], str(home / "seeds"), *DEFAULTS, *sys.argv[1:]], check_input)
        atheris.Fuzz()
