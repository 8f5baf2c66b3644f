"""Linters that only check, unless their settings say more."""

from __future__ import annotations

from shellhook.effects import paths, sources
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Stream

_GOLANGCI_FILES = (".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")
_DOING_MORE = frozenset({"fix", "custom", "output", "cpu", "mem", "trace"})  # fixes, plugins, reports and profiles


def golangci(run: Invocation) -> Stream:
    """It looks for its settings above the folder, above what it is given, and in the home."""
    if run.operands[:1] == ["run"]:
        given = [run.absolute(word.removesuffix("...")) for word in run.operands[1:]]
        folders = {run.walker.home, *(above for path in (run.cwd, *given) for above in paths.upwards(path))}
        found = (sources.read(run, f"{folder}/{name}") for folder in folders for name in _GOLANGCI_FILES)
        can_look = run.walker.request.reads_disk and run.cwd and all(given)
        if not can_look or any(source and _asks_for_more(source.text) for source in found):
            run.emit("program.unknown")
    return run.follow_rules()


def _asks_for_more(settings: str) -> bool:
    lines = (line for line in settings.lower().splitlines() if not line.lstrip().startswith("#"))
    return not _DOING_MORE.isdisjoint("".join(char if char.isalpha() else " " for char in " ".join(lines)).split())
