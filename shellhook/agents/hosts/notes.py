"""The folders in which hosts keep their plans and memory. They are the host's to write, and not ours to read."""

from __future__ import annotations

import os
from collections.abc import Mapping

from shellhook.agents import hosts

_USUAL = ("plans", "memory", "projects/*/memory")
_OF_CLAUDE = (*_USUAL, "memories", "agent-memory", "agent-memory-local")
# A host's folder, in the home or in a project -> those in it. `*` is one name.
_NOTES = {
    ".claude": _OF_CLAUDE,
    ".codebuddy": _OF_CLAUDE,
    ".workbuddy": _OF_CLAUDE,
    ".workbuddy-ai": _OF_CLAUDE,
    ".codex": ("plans", "memories"),
    ".gemini": ("plans", "tmp/*/plans", "tmp/*/*/plans", "tmp/*/memory"),
    ".qwen": _USUAL,
    ".cursor": ("plans",),
    ".copilot": ("session-state/*/plan.md", "session-state/*/files"),
    ".opencode": ("plans",),
    ".config/opencode": ("plans",),
    ".local/share/opencode": ("plans",),
}
# For those that are no host's `user_folder`: a variable that moves one -> which, and where it is below the value.
_MOVED_BY = {"XDG_DATA_HOME": (".local/share/opencode", "/opencode")}
_WORDS = ("/plan", "/memor", "-memory", "/session-state/")  # every such path has one


class HostNotes:
    def __init__(self, home: str, env: Mapping[str, str]) -> None:
        self._home, self._env = home, env
        self._real: list[tuple[str, str]] = []

    def holds(self, path: str) -> bool:
        """Whether a real path is such a folder, or lies in one."""
        if not any(word in path for word in _WORDS):
            return False
        below = [(host, path.rpartition(f"/{host}/")[2]) for host in _NOTES if f"/{host}/" in path]
        below += [(host, path[len(top) :]) for host, top in self._real_folders() if path.startswith(top)]
        return any(_starts_with(rest, pattern) for host, rest in below for pattern in _NOTES.get(host, ()))

    def _real_folders(self) -> list[tuple[str, str]]:
        """A host's folder may be moved, or be a link into somebody's dotfiles."""
        if not self._real:
            spelled = [(host, f"{self._home}/{host}") for host in _NOTES]
            spelled += [pair for each in hosts.every() for pair in each.user_folders(self._home, self._env)]
            spelled += [(host, self._env[name] + end) for name, (host, end) in _MOVED_BY.items() if self._env.get(name)]
            self._real = [(host, os.path.realpath(folder) + "/") for host, folder in spelled]
        return self._real


def _starts_with(path: str, pattern: str) -> bool:
    names, wanted = path.split("/"), pattern.split("/")
    return len(names) >= len(wanted) and all(each in (name, "*") for name, each in zip(names, wanted, strict=False))
