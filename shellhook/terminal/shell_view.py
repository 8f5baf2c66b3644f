"""The shell's present state. A request brings what every check needs; any other name is asked for when it is used."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from shellhook.checker.channel import Channel, Message
from shellhook.core.kinds import Dialect
from shellhook.core.model import Request

_Strings = Mapping[str, str]

# These decide where our own files are and which git runs, so this process follows the shell.
_FOLLOWED = ("HOME", "PATH", "SHELLHOOK_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_followed: dict[str, str] = {}
_LONGEST_NAME = 200
_NOT_IN_A_NAME = frozenset(" \\'\"$`(){}*?<>|&;=[]@")


class _Names(_Strings):
    def __init__(self, known: dict[str, str], fetch: Callable[[str], str | None]) -> None:
        self._known, self._fetch = known, fetch

    def get(self, name: str, default: Any = None) -> Any:
        """Most names are missing, and the inherited way to find that out raises an exception."""
        value = self._known.get(name) or self._fetch(name)
        return default if value is None else value

    def __contains__(self, name: object) -> bool:
        return self.get(str(name)) is not None

    def __getitem__(self, name: str) -> str:
        value: str | None = self.get(name)
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def __bool__(self) -> bool:
        return True


class ShellView:
    """One request's values: the text, the shell, its folder, the notices and the settings that it has been told, the
    line's first word if that is no alias or function, whether `#` starts a comment, and then NAME=VALUE pairs."""

    def __init__(self, channel: Channel, message: Message) -> None:
        self._channel, self._message = channel, message
        self.text, shell, cwd, told, self.settings, plain_word, comments, *pairs = message.values
        self.shell: Dialect = "zsh" if shell == "zsh" else "bash"
        self.has_comments = bool(comments)
        self.told = told.split()
        self._given = dict(pair.split("=", 1) for pair in pairs)
        self.language = self._given.pop("_shellhook_language")
        self.session = self._given.get("SHELLHOOK_SESSION", "")
        self.ends_lines = bool(self._given.pop("_shellhook_ends_lines", ""))  # it takes `watch`, and sends `prompt`
        self.agent = self._given.pop("_shellhook_agent", "")  # that has marked the terminal as its own
        self._is_single_byte = bool(self._given.pop("_shellhook_single_byte", ""))
        self.env = {name: value for name, value in self._given.items() if value}
        self.cwd = cwd if cwd.startswith("/") else self._given.get("HOME") or "/"
        self._stale_folder = ""
        self._answers: dict[tuple[str, str], list[str]] = {("name", plain_word): []}
        self.is_waiting = False

    def go_on_with(self, message: Message) -> None:
        """The shell takes queries only under the id of its latest message."""
        self._message = message

    def follow(self) -> None:
        for name in _FOLLOWED:
            value = self.env.get(name, "")
            if value == _followed.get(name):
                continue
            _followed[name] = value
            if value:
                os.environ[name] = value
            else:
                os.environ.pop(name, None)

    def request(self, command: str, *, partial: bool = False, static: bool = False) -> Request:
        request = Request(
            command,
            cwd=self.cwd,
            shell=self.shell,
            partial=partial,
            static=static,
            env=_Names(self.env, self._variable),
            aliases=_Names({}, lambda name: self._definition(name)[0] or None),
            functions=_Names({}, lambda name: self._definition(name)[1] or None),
            actor="agent" if self.agent else "human",
            source=self.agent or "shell",
            session=self.session,
        )
        request.stale_folder = self._stale_folder
        request.comments = self.has_comments
        return request

    def find_real_folder(self) -> bool:
        """Ask whether the shell's folder was moved from under it, and go by where it is now. True if it was."""
        moved = "" if self._stale_folder else self._variable("_shellhook_moved_folder") or ""
        if moved.startswith("/"):
            self._stale_folder, self.cwd = self.cwd, moved
        return moved.startswith("/")

    def can_run(self, name: str) -> bool:
        return any(self._ask("command", name))

    def speaks_utf8(self) -> bool:
        locale = self._given.get("LC_ALL") or self._given.get("LC_CTYPE") or self._given.get("LANG", "")
        return not self._is_single_byte and "utf8" in locale.lower().replace("-", "")

    def _variable(self, name: str) -> str | None:
        if name in self._given or name.startswith("SHELLHOOK_") or not (name.isascii() and name.isidentifier()):
            return None
        is_set, *elements = self._ask("variable", name) or [""]
        return "\x1f".join(elements) if is_set else None

    def _definition(self, name: str) -> list[str]:
        """The alias and the function of that name; empty where there is none."""
        return [*self._ask("name", name), "", ""]

    def _ask(self, kind: str, name: str) -> list[str]:
        if not (0 < len(name) < _LONGEST_NAME and name.isprintable() and _NOT_IN_A_NAME.isdisjoint(name)):
            return []
        if (kind, name) not in self._answers:
            self.is_waiting = True
            self._answers[kind, name] = self._channel.query(self._message, kind, name)
            self.is_waiting = False
        return self._answers[kind, name]
