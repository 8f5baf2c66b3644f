"""Plays a file tool's edit of `logos-project.yaml` in memory, to see whether it would move the gate."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from shellhook.core import files
from shellhook.core.model import Effect
from shellhook.lifecycle import layout, manifest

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
