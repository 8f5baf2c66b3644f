"""How often the local table answers rightly, and how fast. With `--misses`, it also prints each request that it missed.

`data/requests-N.tsv` holds model-written, model-labelled requests: the words, a tab, and a regular expression that a
right command matches, or `-` where any sure answer is wrong. The table was tuned on all of them.

`--read FILE` prints the sure answer to each request of a file beside its reference, to be judged by reading. The file
is `data/fresh-requests.tsv` or the like, or JSON Lines with a `request` and a `command`.
"""

import json
import re
import statistics
import sys
from collections import Counter
from pathlib import Path

from benchmarks.common import ROOT, Row, milliseconds, report, scratch_home
from shellhook.assistant import intents

BATCHES = sorted((ROOT / "benchmarks/data").glob("requests-*.tsv"))
FILES = """README.md Makefile package.json config.yaml notes.txt report.pdf deploy.sh server.log error.log access.log
users.csv data.json old.txt new.txt backup.tar.gz photos.zip video.mp4 main.py .env 会议纪要.docx src/app.py
src/utils.js docs/index.md logs/app.log build/out.js dist/app.js images/logo.png tests/test_app.py
node_modules/a/index.js archive/2020.txt"""


def make_project(folder: Path) -> Path:
    for name in FILES.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def outcomes(batch: Path, cwd: Path) -> list[tuple[str, str, str]]:
    """Return each request's outcome, words and command. `declined` means that it was right not to answer."""
    results = []
    for line in batch.read_text(encoding="utf-8").splitlines():
        request, expected = line.split("\t")
        best = intents.match(request, cwd=str(cwd), flavour="gnu").best
        if best is None:
            results.append(("declined" if expected == "-" else "unanswered", request, ""))
        else:
            is_right = expected != "-" and re.search(expected, best.command)
            results.append(("right" if is_right else "wrong", request, best.command))
    return results


def _rates(batch: Path, cwd: Path) -> Row:
    counts = Counter(outcome for outcome, _, _ in outcomes(batch, cwd))
    rates = ", ".join(
        f"{counts[name] / counts.total():.0%} {name}" for name in ("right", "wrong", "unanswered", "declined")
    )
    return f"Local answers, {counts.total()} tuned-on requests ({batch.stem})", rates, ""


def measure() -> list[Row]:
    with scratch_home() as home:
        cwd = make_project(home / "project")
        rows = [_rates(batch, cwd) for batch in BATCHES]
        requests = [request for _, request, _ in outcomes(BATCHES[-1], cwd)]
        warm = [milliseconds(lambda r=request: intents.match(r, cwd=str(cwd), flavour="gnu")) for request in requests]
    return [*rows, ("Matching one request, warm", f"median {statistics.median(warm):.1f} ms", "")]


def _print_misses() -> None:
    with scratch_home() as home:
        cwd = make_project(home / "project")
        for batch in BATCHES:
            for outcome, request, command in outcomes(batch, cwd):
                if outcome in ("wrong", "unanswered"):
                    print(batch.stem, outcome, request, command, sep="\t")


def _print_answers(path: Path) -> None:
    lines = path.read_text(encoding="utf-8").splitlines()
    if path.suffix == ".jsonl":
        rows = [[row["request"], row["command"]] for row in map(json.loads, lines)]
    else:
        rows = [line.split("\t") for line in lines]
    with scratch_home() as home:
        cwd = make_project(home / "project")
        for request, reference in rows:
            best = intents.match(request, cwd=str(cwd), flavour="gnu").best
            print(request, best.command if best else "-", reference, sep="\t")


if __name__ == "__main__":
    if "--read" in sys.argv:
        _print_answers(Path(sys.argv[-1]))
        sys.exit()
    if "--misses" in sys.argv:
        _print_misses()
    report(measure())
