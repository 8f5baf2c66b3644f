"""Tells a harmless edit of a control from one that changes what the gate allows.

Formatters, git and the hosts rewrite these files all day, and an agent may edit most of the manifest.
"""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from shellhook.core import files
from shellhook.core.model import Effect
from shellhook.lifecycle.project import layout, manifest
from shellhook.system import spellings

# Sections of git's settings that ordinary work with branches changes.
_HARMLESS_GIT_SECTIONS = ("[branch ", "[remote ", "[submodule ", "[user]", "[lfs")


class _Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


def is_equivalent(path: str, root: str, one: bytes | None, other: bytes | None) -> bool:
    """Return whether two versions of a control mean the same to the gate. None stands for no file.

    Raises ValueError or UserError for a version that cannot be parsed.
    """
    name = os.path.basename(path)
    first, second = ((version or b"").decode("utf-8-sig") for version in (one, other))
    if name == "settings.local.json":  # the host notes there what the person allows while the call waits
        return _without_permissions(first) == _without_permissions(second)
    if one is None or other is None:
        return False
    if path == spellings.real_path(f"{root}/{layout.MANIFEST}"):
        return _write_rules(manifest.parse_modules(first)) == _write_rules(manifest.parse_modules(second))
    if name == "config":
        return _git_settings(first) == _git_settings(second)
    if name.endswith(".toml"):
        return files.parse_toml(first, path) == files.parse_toml(second, path)
    return name.endswith(".json") and bool(files.parse_json(first) == files.parse_json(second))


def keeps_modules(project: layout.Project, effect: Effect, tool_input: str) -> bool:
    """Return whether a file tool's edit of the manifest leaves each module's `lifecycle` and `paths` alone.

    The edit is replayed in memory. The answer is no if it cannot be replayed exactly.
    """
    if effect.kind not in ("write", "overwrite"):
        return False
    try:
        results = list(_possible_results(project.read(layout.MANIFEST), files.parse_json(tool_input)))
        return bool(results) and all(
            text.strip() and _write_rules(manifest.parse_modules(text)) == _write_rules(project.modules)
            for text in results
        )
    except (ValueError, TypeError, KeyError, AttributeError, layout.BrokenStateError):
        return False


def _write_rules(modules: list[layout.Module]) -> dict[str, tuple[str, list[str]]]:
    """Return the part of the modules that decides what an agent may write."""
    return {module["id"]: (module["lifecycle"], module["paths"]) for module in modules}


def _without_permissions(text: str) -> str:
    """Return a host's other settings as text, in which `1` and `true` differ."""
    settings = layout.parse_object(text or "{}", "")
    return repr(sorted(item for item in settings.items() if item[0] != "permissions"))


def _git_settings(text: str) -> list[str]:
    """Return the lines of a git config that are outside the harmless sections."""
    kept = []
    is_harmless = False
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            is_harmless = line.startswith(_HARMLESS_GIT_SECTIONS)
        if line and not is_harmless:
            kept.append(line)
    return kept


def _possible_results(text: str, fields: dict[str, Any]) -> Iterator[str]:
    """Yield the new text for each way to read a tool's input, so that a spare field cannot hide the real one."""
    if "content" in fields:
        yield fields["content"]
    if "old_string" in fields:
        yield _replace(text, [_replacement(fields)])
    if "edits" in fields:
        yield _replace(text, list(map(_replacement, fields["edits"])))
    if "command" in fields:
        yield _replace("\n" + text.removesuffix("\n") + "\n", _patch_replacements(fields["command"]))


def _replacement(fields: dict[str, Any]) -> _Replacement:
    return _Replacement(fields["old_string"], fields["new_string"], fields.get("replace_all") is True)


def _replace(text: str, replacements: list[_Replacement]) -> str:
    if not replacements:
        raise ValueError("no edit was understood")
    for replacement in replacements:
        old = replacement.old.replace("\r\n", "\n")
        if not old.strip() or old not in text or (text.count(old) > 1 and not replacement.everywhere):
            raise ValueError("the edit has no single place")
        text = text.replace(old, replacement.new)
    return text


def _patch_replacements(patch: str) -> list[_Replacement]:
    """Return the hunks that a Codex patch has for the manifest. Each starts and ends with a newline."""
    hunks: list[list[str]] = []
    is_manifest = False
    for line in patch.split("\n"):
        if line.startswith("*** ") and line.strip() != "*** End of File":
            is_manifest = line.rstrip().endswith(os.path.basename(layout.MANIFEST))
            if is_manifest and not line.startswith("*** Update File:"):
                raise ValueError("the patch replaces the file")
            hunks.append([])
        elif is_manifest and line.startswith(("@@", "*** ")):
            hunks.append([])
        elif is_manifest:
            hunks[-1].append(line)
    return [_Replacement(_hunk_text(hunk, without="+"), _hunk_text(hunk, without="-")) for hunk in hunks if hunk]


def _hunk_text(hunk: list[str], without: str) -> str:
    return "\n" + "".join(line[1:] + "\n" for line in hunk if not line.startswith(without))
