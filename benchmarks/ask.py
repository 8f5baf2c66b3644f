"""The whole process of `shellhook ask`, answered from the local table."""

import json
import subprocess
import sys

from benchmarks.common import Row, process_medians, report, scratch_home
from shellhook.core import installation

_REQUESTS = {"English": "biggest files under here", "Chinese": "最近20分钟 access.log 里有多少 5xx"}


def measure() -> list[Row]:
    ask = [sys.executable, "-I", "-S", installation.LAUNCHER, "ask", "--json"]
    commands = [[*ask, request] for request in _REQUESTS.values()]
    with scratch_home() as home:
        (home / "access.log").touch()
        for command in commands:
            answer = json.loads(subprocess.run(command, cwd=home, capture_output=True, check=True).stdout)
            assert answer["source"] == "local"
        bare, *medians = process_medians([[sys.executable, "-I", "-S", "-c", ""], *commands], b"", home, runs=15)
    return [
        (f"Local answer in {language}, whole process", f"{median / bare:.0f} B ({median:.0f} ms)", "10 B")
        for language, median in zip(_REQUESTS, medians, strict=True)
    ]


if __name__ == "__main__":
    report(measure())
