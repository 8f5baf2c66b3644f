"""Whether two versions of a control steer the gate alike. Formatters, git and the hosts rewrite them all day."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from shellhook.core import files
from shellhook.core.model import Effect
from shellhook.lifecycle.project import layout, manifest
from shellhook.system import spellings

# MERGED from lifecycle.replay: Plays a file tool's edit of `logos-project.yaml` in memory, to see whether it


_Edit = tuple[Any, Any, Any]  # old text, new text, and whether every occurrence is replaced


def keeps_modules(project: layout.Project, effect: Effect, tool_input: str) -> bool:
    """Whether every module keeps its `lifecycle` and `paths`. What cannot be replayed exactly does not."""
    if effect.kind not in ("write", "overwrite"):
        return False
    try:
        outcomes = list(_outcomes(layout.read_file(project.root, layout.MANIFEST) or "", files.parse_json(tool_input)))
        return bool(outcomes) and all(
            text.strip() and gates(manifest.modules(text)) == gates(project.modules) for text in outcomes
        )
    except (ValueError, TypeError, KeyError, AttributeError, layout.BrokenStateError):
        return False


def gates(modules: list[layout.Module]) -> dict[str, tuple[str, list[str]]]:
    return {module["id"]: (module["lifecycle"], module["paths"]) for module in modules}


def _outcomes(text: str, call: dict[str, Any]) -> Iterator[str]:
    """The new text by each reading of the call, since a spare field must not hide the one that the host uses."""
    if "content" in call:
        yield call["content"]
    if "old_string" in call:
        yield _edited(text, [_edit(call)])
    if "edits" in call:
        yield _edited(text, list(map(_edit, call["edits"])))
    if "command" in call:
        yield _edited("\n" + text.removesuffix("\n") + "\n", _hunks(call["command"]))


def _edit(fields: dict[str, Any]) -> _Edit:
    return fields["old_string"], fields["new_string"], fields.get("replace_all") is True


def _edited(text: str, edits: list[_Edit]) -> str:
    if not edits:
        raise ValueError("no edit was understood")
    for old, new, everywhere in edits:
        old = old.replace("\r\n", "\n")
        if not old.strip() or old not in text or (text.count(old) > 1 and not everywhere):
            raise ValueError("the edit has no single place")
        text = text.replace(old, new)
    return text


def _hunks(patch: str) -> list[_Edit]:
    """The edits that a Codex patch makes to the manifest, each of whole lines."""
    hunks: list[list[str]] = []
    is_ours = False
    for line in patch.split("\n"):
        if line.startswith("*** ") and line.strip() != "*** End of File":
            is_ours = line.rstrip().endswith(layout.MANIFEST.rpartition("/")[2])
            if is_ours and not line.startswith("*** Update File:"):
                raise ValueError("the patch replaces the file")
            hunks.append([])
        elif is_ours and line.startswith(("@@", "*** ")):
            hunks.append([])
        elif is_ours:
            hunks[-1].append(line)
    return [(_side(hunk, "+"), _side(hunk, "-"), False) for hunk in hunks if hunk]


def _side(hunk: list[str], other_mark: str) -> str:
    return "\n" + "".join(line[1:] + "\n" for line in hunk if not line.startswith(other_mark))


# MERGED from lifecycle.meaning


# Sections of git's settings that ordinary work with branches changes.
_GIT_RECORDS = ("[branch ", "[remote ", "[submodule ", "[user]", "[lfs")


def steers_alike(path: str, root: str, one: bytes | None, other: bytes | None) -> bool:
    """None is no file. Raises ValueError or UserError for a version that cannot be parsed."""
    name, texts = os.path.basename(path), [(each or b"").decode("utf-8-sig") for each in (one, other)]
    if name == "settings.local.json":  # the host notes there what the person allows while the call waits
        return len({repr(_without_permissions(text)) for text in texts}) == 1
    if one is None or other is None:
        return False
    if path == spellings.real_path(f"{root}/{layout.MANIFEST}"):
        return gates(manifest.modules(texts[0])) == gates(manifest.modules(texts[1]))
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
