"""Whether two versions of a control steer the gate alike. Formatters, git and the hosts rewrite them all day."""

from __future__ import annotations

import os

from shellhook.core import files
from shellhook.lifecycle import layout, manifest, replay
from shellhook.system import spellings

# Sections of git's settings that ordinary work with branches changes.
_GIT_RECORDS = ("[branch ", "[remote ", "[submodule ", "[user]", "[lfs")


def is_same(path: str, root: str, one: bytes | None, other: bytes | None) -> bool:
    """None is no file. Raises ValueError or UserError for a version that cannot be parsed."""
    name, texts = os.path.basename(path), [(each or b"").decode("utf-8-sig") for each in (one, other)]
    if name == "settings.local.json":  # the host notes there what the person allows while the call waits
        return len({repr(_without_permissions(text)) for text in texts}) == 1
    if one is None or other is None:
        return False
    if path == spellings.real_path(f"{root}/{layout.MANIFEST}"):
        return replay.gates(manifest.modules(texts[0])) == replay.gates(manifest.modules(texts[1]))
    if name == "config":
        return _git_settings(texts[0]) == _git_settings(texts[1])
    if name.endswith(".toml"):
        return files.parse_toml(texts[0], path) == files.parse_toml(texts[1], path)
    return name.endswith(".json") and bool(files.parse_json(texts[0]) == files.parse_json(texts[1]))


def _without_permissions(text: str) -> list[tuple[str, object]]:
    return sorted(item for item in layout.parse_object(text or "{}", "").items() if item[0] != "permissions")


def _git_settings(text: str) -> list[str]:
    kept, counts = [], True
    for line in map(str.strip, text.splitlines()):
        counts = not line.startswith(_GIT_RECORDS) if line.startswith("[") else counts
        kept += [line] * (counts and line != "")
    return kept
