"""Gives the checker the shell's present state.

A request brings what every check needs. Any other variable, alias or function is asked for when a check uses it.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from shellhook.checker.channel import Channel, Message
from shellhook.core.model import Request
from shellhook.core.vocabulary import Dialect

# These decide where our own files are and which git runs, so the checker takes them over from the shell.
_FOLLOWED = ("HOME", "PATH", "SHELLHOOK_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_applied: dict[str, str] = {}  # reading os.environ at each Enter would be slower
_LONGEST_NAME = 200
_NOT_IN_A_NAME = frozenset(" \\'\"$`(){}*?<>|&;=[]@")


class _LazyMapping(Mapping[str, str]):
    """A mapping that fetches the values that it does not know. Iterating gives only the known names."""

    def __init__(self, known: dict[str, str], fetch: Callable[[str], str | None]) -> None:
        self._known = known
        self._fetch = fetch

    def get(self, name: str, default: Any = None) -> Any:
        """Look a name up without the exception that `Mapping.get` raises, which is slow since most are missing."""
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
    """The shell, as one request describes it.

    A request's values are: the text, the shell's name, its folder, the notices and the settings that it has been told,
    the line's first word if that is no alias or function, whether `#` starts a comment, and then NAME=VALUE pairs.
    """

    def __init__(self, channel: Channel, message: Message) -> None:
        self._channel = channel
        self._message = message
        self.text, shell, cwd, told, self.settings, plain_word, comments, *pairs = message.values
        self.shell: Dialect = "zsh" if shell == "zsh" else "bash"
        self.has_comments = bool(comments)
        self.told = told.split()
        self._given = dict(pair.split("=", 1) for pair in pairs)
        self.language = self._given.pop("_shellhook_language")
        self.session = self._given.get("SHELLHOOK_SESSION", "")
        self.agent = self._given.pop("_shellhook_agent", "")  # the agent whose terminal this is
        self._is_single_byte = bool(self._given.pop("_shellhook_single_byte", ""))
        self.env = {name: value for name, value in self._given.items() if value}
        self.cwd = cwd if cwd.startswith("/") else self._given.get("HOME") or "/"
        self._stale_folder = ""
        self._answers: dict[tuple[str, str], list[str]] = {("name", plain_word): []}
        self.is_waiting = False  # for the shell to answer a query

    def continue_with(self, message: Message) -> None:
        """Send further queries under this message's id, since the shell takes them only under its latest."""
        self._message = message

    def apply_environment(self) -> None:
        for name in _FOLLOWED:
            value = self.env.get(name, "")
            if value == _applied.get(name):
                continue
            _applied[name] = value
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
            env=_LazyMapping(self.env, self._variable),
            aliases=_LazyMapping({}, lambda name: self._definition(name)[0] or None),
            functions=_LazyMapping({}, lambda name: self._definition(name)[1] or None),
            actor="agent" if self.agent else "human",
            source=self.agent or "shell",
            session=self.session,
        )
        request.stale_folder = self._stale_folder
        request.comments = self.has_comments
        return request

    def find_real_folder(self) -> bool:
        """Return whether the shell's folder was moved from under it. If so, `cwd` becomes the new path."""
        if self._stale_folder:
            return False
        moved = self._variable("_shellhook_moved_folder")
        if not moved or not moved.startswith("/"):
            return False
        self._stale_folder = self.cwd
        self.cwd = moved
        return True

    def can_run(self, name: str) -> bool:
        return any(self._query("command", name))

    def lists_job(self, pid: int) -> bool:
        """Return whether a child with its own process group is a job. zsh gives one to `<(…)` too; bash does not."""
        return self.shell == "bash" or f":{pid}=" in (self._variable("jobstates") or "")

    def has_utf8(self) -> bool:
        locale = self._given.get("LC_ALL") or self._given.get("LC_CTYPE") or self._given.get("LANG", "")
        return not self._is_single_byte and "utf8" in locale.lower().replace("-", "")

    def _variable(self, name: str) -> str | None:
        if name in self._given or name.startswith("SHELLHOOK_") or not (name.isascii() and name.isidentifier()):
            return None
        is_set, *elements = self._query("variable", name) or [""]
        return "\x1f".join(elements) if is_set else None

    def _definition(self, name: str) -> list[str]:
        """Return the alias and the function of that name. Each is empty if there is none."""
        return [*self._query("name", name), "", ""]

    def _query(self, kind: str, name: str) -> list[str]:
        if not (0 < len(name) < _LONGEST_NAME and name.isprintable() and _NOT_IN_A_NAME.isdisjoint(name)):
            return []
        if (kind, name) not in self._answers:
            self.is_waiting = True
            self._answers[kind, name] = self._channel.query(self._message, kind, name)
            self.is_waiting = False
        return self._answers[kind, name]
