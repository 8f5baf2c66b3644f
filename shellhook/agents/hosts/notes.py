"""The folders in which hosts keep their plans and memory. Agents may write there, and shellhook never reads them."""

import os
from collections.abc import Mapping
from functools import cached_property

from shellhook.agents import hosts

_USUAL = ("plans", "memory", "projects/*/memory")
_LIKE_CLAUDE = (*_USUAL, "memories", "agent-memory", "agent-memory-local")
# For each host's folder, in the home or in a project, the notes in it. `*` stands for one name.
_NOTES = {
    ".claude": _LIKE_CLAUDE,
    ".codebuddy": _LIKE_CLAUDE,
    ".workbuddy": _LIKE_CLAUDE,
    ".workbuddy-ai": _LIKE_CLAUDE,
    ".codex": ("plans", "memories"),
    ".gemini": ("plans", "tmp/*/plans", "tmp/*/*/plans", "tmp/*/memory"),
    ".qwen": _USUAL,
    ".cursor": ("plans",),
    ".copilot": ("session-state/*/plan.md", "session-state/*/files"),
    ".opencode": ("plans",),
    ".config/opencode": ("plans",),
    ".local/share/opencode": ("plans",),
}
# Every path in `_NOTES` must contain one of these, or it is never matched. They rule out most other paths quickly.
_TELLTALES = ("/plan", "/memor", "-memory", "/session-state/")


class HostNotes:
    """Tells which paths are a host's notes, for one user and environment."""

    def __init__(self, home: str, env: Mapping[str, str]) -> None:
        self._home = home
        self._env = env

    def holds(self, path: str) -> bool:
        """Return whether a real path is a folder of notes, or lies in one."""
        if not any(telltale in path for telltale in _TELLTALES):
            return False
        below = [(name, path.rpartition(f"/{name}/")[2]) for name in _NOTES if f"/{name}/" in path]
        below += [(name, path.removeprefix(real)) for name, real in self._real_folders if path.startswith(real)]
        return any(_starts_with(rest, pattern) for name, rest in below for pattern in _NOTES.get(name, ()))

    @cached_property
    def _real_folders(self) -> list[tuple[str, str]]:
        """Each folder's usual name and real path. A variable may move it, or it may be a link into dotfiles."""
        folders = [(name, f"{self._home}/{name}") for name in _NOTES]
        for host in hosts.every():
            folders += host.user_folders(self._home, self._env)
        if data_home := self._env.get("XDG_DATA_HOME"):
            folders.append((".local/share/opencode", f"{data_home}/opencode"))
        return [(name, os.path.realpath(folder) + "/") for name, folder in folders]


def _starts_with(path: str, pattern: str) -> bool:
    names = path.split("/")
    wanted = pattern.split("/")
    return len(names) >= len(wanted) and all(each in (name, "*") for name, each in zip(names, wanted, strict=False))
