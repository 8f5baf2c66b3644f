"""Under a memory cap, each stated limit refuses by name, and input just below it is judged."""

import json
import resource
import subprocess
import sys

import pytest

from shellhook.core import limits

MEMORY_CAP = 256 << 20


def padded(size):
    return "reboot; echo ".ljust(size, "a")


def nested(depth):
    return "echo " + "$(echo " * (depth - 1) + "$(reboot" + ")" * depth


def verdicts(*commands):
    done = subprocess.run(
        [sys.executable, "-m", "shellhook", "check", "--batch", "--static"],
        input="".join(json.dumps({"command": command}) + "\n" for command in commands),
        preexec_fn=lambda: sys.platform == "linux" and resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP,) * 2),
        capture_output=True,
        text=True,
        check=True,
    )
    return [
        {finding["rule"]: finding["message"] for finding in json.loads(line)["findings"]}
        for line in done.stdout.splitlines()
    ]


@pytest.mark.parametrize(
    ("below", "past", "name"),
    [
        (padded(limits.COMMAND_BYTES), padded(limits.COMMAND_BYTES + 1), "1 MiB"),
        (nested(limits.NESTING_DEPTH - 1), nested(10_000), "64 deep"),
        ("sudo " * (limits.NESTING_DEPTH - 1) + "reboot", "sudo " * 1000 + "reboot", "64 deep"),
        ("echo {1..10000}; reboot", "echo " + "{0..9}" * 12, "10,000 words"),
        (
            "f() { reboot; }; f",
            "f0() { :; };" + "".join(f"f{n + 1}() {{ f{n}; f{n}; }};" for n in range(40)),
            "60 times",
        ),
    ],
    ids=["length", "nesting", "wrappers", "braces", "work"],
)
def test_a_limit(below, past, name):
    judged, refused = verdicts(below, past)
    assert set(judged) == {"power.reboot"}
    assert name in refused["gate.limit"]
