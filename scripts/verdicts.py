"""Records the gate's verdicts, so that a change can be shown to move none, or just the ones that it means to.

python -m scripts.verdicts record FILE [CORPUS…]    every rule's examples, and the commands in the .jsonl and .txt files
python -m scripts.verdicts compare BEFORE AFTER

Each command is judged as text, for both actors, under `--static` and in five small projects. None is run.
"""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shellhook import gate
from shellhook.core import files
from shellhook.core.model import Request
from shellhook.effects.rules import rulebook

_PLACES = ("static", "clean", "dirty", "linked", "protected", "lifecycle")
_COMMITTED = {
    ".gitignore": "build/\nnode_modules/\ndata/\n.env\n",
    **dict.fromkeys(("src/app.py", "src/util.py", "docs/guide.md", "conf/7.txt", "README.md"), "first\n"),
}
_UNCOMMITTED = ("src/util.py", "notes/idea.txt", "build/out.js", "node_modules/a/index.js", "data/app.db", ".env")
_EXTRA = {
    "protected": {".shellhook.toml": '[protect]\npaths = ["conf/7.txt", "data", "*.md"]\n'},
    "lifecycle": {
        ".shellhook.toml": "",
        "logos/logos.config.json": '{"name": "app", "lifecycle": "launched"}',
        "logos/.openlogos-guard": '{"activeChange": "one"}',
        "logos/changes/one/SPEC_MERGED": "",
    },
}
_LINKS = {"dist": "notes", "tmp": "..", "file": ".env", "logs": "data", "dir": "src"}


def _write(folder: Path, contents: dict[str, str]) -> None:
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def _make_project(folder: Path, place: str) -> None:
    _write(folder, _COMMITTED)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True)
    if place != "clean":
        _write(folder, dict.fromkeys(_UNCOMMITTED, "second\n") | _EXTRA.get(place, {}))
    if place == "linked":
        for name, target in _LINKS.items():
            (folder / name).symlink_to(target)
    for path in sorted(folder.rglob("*")):
        os.utime(path, (1e9, 1e9), follow_symlinks=False)


def _list_only_below(home: str) -> None:
    """Refuse to list folders outside the home, since what `find /` counts would differ from one run to the next."""
    scandir = os.scandir

    def limited(path: Any) -> Any:
        if not os.path.realpath(path).startswith(home):
            raise PermissionError(13, "not part of the fixture")
        return scandir(path)

    os.scandir = limited


def _judge(place: str, commands: list[str], base: str) -> list[str]:
    home = f"{base}/{place}"
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(HOME=home, PATH=path, SHELLHOOK_HOME=f"{base}/own-{place}", SHELLHOOK_AGENT_SHELL="scoped")
    os.environ["SHELLHOOK_EVIDENCE_BUDGET_MS"] = "60000"
    os.environ["GIT_AUTHOR_DATE"] = os.environ["GIT_COMMITTER_DATE"] = "2020-01-01T00:00Z"
    _make_project(Path(home, "app"), place)
    _list_only_below(home)
    rows = []
    env = dict(os.environ)
    for command in commands:
        for actor in ("human", "agent"):
            source = "shell" if actor == "human" else "workbuddy"
            request = Request(command, cwd=f"{home}/app", actor=actor, static=place == "static", env=env, source=source)
            verdict = gate.check(request)
            told = {"summary": verdict.impact and verdict.impact.summary, "hint": verdict.hint, "why": verdict.guidance}
            rows.append(json.dumps([place, actor, command, verdict.to_json() | told]))
    return rows


def _commands(corpora: list[str]) -> Iterator[str]:
    for path in rulebook.built_in_files():
        for rule in files.read_toml(path).get("rule", ()):
            yield from (*rule.get("match", ()), *rule.get("no_match", ()))
    for path in corpora:
        lines = Path(path).read_text().split("\n")
        yield from (json.loads(line)["command"] if path.endswith(".jsonl") else line for line in lines if line)


def record(output: str, *corpora: str) -> None:
    commands = list(dict.fromkeys(_commands(list(corpora))))
    base = os.path.join(
        os.path.realpath(tempfile.gettempdir()), "shellhook-verdicts"
    )  # fixed, since messages hold paths
    os.mkdir(base)
    try:
        with multiprocessing.get_context("spawn").Pool(maxtasksperchild=1) as pool:
            batches = pool.starmap(_judge, [(place, commands, base) for place in _PLACES], chunksize=1)
    finally:
        shutil.rmtree(base)
    Path(output).write_text("".join(row + "\n" for rows in batches for row in rows))


def _read(path: str) -> dict[tuple[str, ...], dict[str, Any]]:
    return {tuple(row[:3]): row[3] for row in map(json.loads, Path(path).read_text().splitlines())}


def compare(before: str, after: str) -> None:
    old, new = _read(before), _read(after)
    shared = [key for key in old if key in new]
    moved = [key for key in shared if old[key] != new[key]]
    for key in moved:
        print(*key[:2], repr(key[2][:200]))
        for field in (field for field in old[key] if old[key][field] != new[key][field]):
            print(f"    {field}: {old[key][field]}\n    {' ' * len(field)}→ {new[key][field]}")
    print(f"{len(moved):,} of {len(shared):,} verdicts differ")
    sys.exit(bool(moved))


if __name__ == "__main__":
    {"record": record, "compare": compare}[sys.argv[1]](*sys.argv[2:])
