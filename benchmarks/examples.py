"""What a request with no model is shown: the table's answer, or examples from the tldr pages.

    python -m benchmarks.examples PAGES           how often one of them is right, and how fast they come
    python -m benchmarks.examples PAGES --read    all that is shown for `data/unseen-requests.tsv`, to judge by reading

PAGES is a folder with `pages` and `pages.zh`, such as a checkout of https://github.com/tldr-pages/tldr.
`data/example-requests.tsv` holds model-written, model-labelled requests that the search was tuned on: the words, a tab,
and a regular expression that a useful command matches.
"""

import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.common import ROOT, Row, bare_start, milliseconds, process_medians, report, scratch_home
from benchmarks.intents import make_project
from shellhook.assistant import examples, intents
from shellhook.assistant.examples.sources import PageSource
from shellhook.core import installation

_DATA = ROOT / "benchmarks/data"
_ASK = [sys.executable, "-I", "-S", installation.LAUNCHER, "ask", "--json"]


def measure(pages: Path) -> list[Row]:
    source = PageSource(str(pages), {"en": f"{pages}/pages", "zh": f"{pages}/pages.zh"})
    rows = [line.split("\t") for line in (_DATA / "example-requests.tsv").read_text(encoding="utf-8").splitlines()]
    with scratch_home() as home:
        cwd = str(make_project(home / "project"))
        indexing = milliseconds(lambda: examples.count(source))
        useful = 0
        for request, expected in rows:
            best = intents.match(request, cwd=cwd, flavour="gnu").best
            shown = [best] if best else examples.search(request, source, cwd)
            useful += any(re.search(expected, each.command) for each in shown)
        searches = [milliseconds(lambda r=request: examples.search(r, source, cwd)) for request, _ in rows]
        os.environ["SHELLHOOK_EXAMPLES_FOLDER"] = str(pages)
        commands = [[*_ASK, "rename a docker container"], [*_ASK, "biggest files under here"]]
        searching, sure = process_medians(commands, b"", Path(cwd), runs=15)
        size, bare = examples.count(source), bare_start()
    return [
        (f"Something useful, {len(rows)} tuned-on requests", f"{useful / len(rows):.0%}", ""),
        (f"Indexing {size:,} examples, once", f"{indexing / 1000:.1f} s", ""),
        ("One search, warm", f"median {statistics.median(searches):.0f} ms, at most {max(searches):.0f}", ""),
        ("Examples, whole process", f"median {searching:.0f} ms, {searching / bare:.0f} B", ""),
        ("A sure answer, whole process", f"median {sure:.0f} ms, {sure / bare:.0f} B", "10 B"),
    ]


def _print_all(pages: Path) -> None:
    lines = (_DATA / "unseen-requests.tsv").read_text(encoding="utf-8").splitlines()
    with scratch_home() as home:
        os.environ["SHELLHOOK_EXAMPLES_FOLDER"] = str(pages)
        for name in next(line for line in lines if line.startswith("# folder:")).split()[2:]:
            (home / "project" / name).parent.mkdir(parents=True, exist_ok=True)
            (home / "project" / name).touch()
        for number, line in enumerate((line for line in lines if not line.startswith("#")), 1):
            _, request, reference = line.split("\t")
            answer = json.loads(subprocess.run([*_ASK, request], cwd=home / "project", capture_output=True).stdout)
            print(f"{number} {request}   [{reference}]")
            if answer["command"]:
                print(f"    sure: {answer['command']}")
            elif not answer.get("candidates"):
                print(f"    none: {answer.get('question') or answer['reason']}")
            for each in answer.get("candidates", []):
                print(f"    {each['source']}: {each['command']}   # {each['intent']}")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if "--read" in sys.argv:
        _print_all(folder)
    else:
        report(measure(folder))
