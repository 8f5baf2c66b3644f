"""Our entries in a host's JSON settings. Only the `hooks` member is written anew, so every other byte stays."""

import json
import re
from typing import Any, NamedTuple

from shellhook.agents.hosts import LAUNCHER, Host
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_TIMEOUT_SECONDS = 30  # well past `hook.DEADLINE_SECONDS`, since a host runs a call whose hook times out
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")

Hooks = dict[str, list[Any]]


class _Member(NamedTuple):
    key: int
    value: int
    end: int


def entries(host: Host, command: str) -> Hooks:
    """`|| exit 2` turns a launcher that is missing or crashes into a denial. The other events have nothing to deny."""
    run, tell = f"{command} {host.name} || exit 2", f"{command} {host.name} 2>/dev/null || true"
    about_tools = (host.tool_event, *host.after_events, host.question_event, host.refusal_event)
    wanted = [
        (event, run if event in (host.session_event, host.tool_event) else tell, "*" if event in about_tools else "")
        for event in host.events
    ]
    wanted[0] = (host.session_event, run, host.session_matcher)
    return {event: [host.registration(line, _TIMEOUT_SECONDS, matcher)] for event, line, matcher in wanted}


def blank(host: Host) -> bytes:
    """A settings file with nothing in it."""
    return b'{\n  "version": %d\n}\n' % host.settings_version if host.settings_version else b"{\n}\n"


class HookSettings:
    def __init__(self, host: Host, path: str, content: bytes | None) -> None:
        self._path, self._version = path, host.settings_version
        try:
            self._text = (content if content and content.strip() else blank(host)).decode()
            self._bare = self._text.replace("\ufeff", " ", 1)  # the same offsets, as plain JSON
            if host.allows_comments:
                self._bare = _STRING_OR_COMMENT.sub(lambda at: " " * len(at[0]) if at[1] else at[0], self._bare)
            self.values = json.loads(self._bare)
        except (ValueError, RecursionError) as error:
            raise UserError(
                tr("{path} is not valid UTF-8 JSON ({reason}); repair it and try again", path=path, reason=error)
            ) from None
        if not isinstance(self.values, dict) or not isinstance(self.values.get("hooks", {}), dict):
            raise UserError(tr("{path} and its `hooks` must be JSON objects; repair it and try again", path=path))
        self._hooks: Hooks = self.values.get("hooks", {})

    def at(self, event: str) -> list[Any]:
        listed = self._hooks.get(event)
        return listed if isinstance(listed, list) else []

    def with_ours(self, ours: Hooks) -> bytes:
        """The file with `ours` in place of whatever entries we had there."""
        hooks = _without_ours(self._hooks)
        for event, groups in ours.items():
            if not isinstance(hooks.get(event, []), list):
                raise UserError(
                    tr("{path}: `hooks.{event}` must be a list; repair it and try again", path=self._path, event=event)
                )
            hooks[event] = hooks.get(event, []) + groups
        text = self._text if _in_any_order(hooks) == _in_any_order(self._hooks) else self._spliced(hooks)
        if ours and self._version and "version" not in self.values:
            text = text.replace("{", f'{{"version": {self._version},', 1)
        return text.encode(errors="backslashreplace")

    def _spliced(self, hooks: Hooks) -> str:
        text, member = self._text, self._find_member()
        indent = found[1] if (found := re.search(r'\n([ \t]+)"', self._bare)) else "  "
        newline = ("\r\n" if "\r\n" in text else "\n") + indent
        value = json.dumps(hooks, indent=indent, ensure_ascii=False).replace("\n", newline)
        if member is None:
            start = self._bare.index("{") + 1
            return f'{text[:start]}{newline}"hooks": {value}{"," if self.values else ""}{text[start:]}'
        if text[member.value : member.end] != self._bare[member.value : member.end]:
            raise UserError(
                tr("{path}: the comments inside `hooks` would be lost; move them out and try again", path=self._path)
            )
        if not hooks and text[: member.key].endswith("{" + newline):
            return text[: member.key - len(newline)] + text[member.end :].removeprefix(",")
        return text[: member.value] + value + text[member.end :]

    def _find_member(self) -> _Member | None:
        """The last `hooks` of the outermost object, which is the one that a JSON reader keeps."""
        decoder, member = json.JSONDecoder(), None
        key = self._skip(self._bare.index("{") + 1)
        while self._bare[key] != "}":
            name, after_name = decoder.raw_decode(self._bare, key)
            value = self._skip(after_name)
            end = decoder.raw_decode(self._bare, value)[1]
            if name == "hooks":
                member = _Member(key, value, end)
            key = self._skip(end)
        return member

    def _skip(self, position: int) -> int:
        found = _SEPARATORS.match(self._bare, position)
        return found.end() if found else position


def _in_any_order(hooks: Hooks) -> dict[str, Any]:
    return {event: sorted(groups, key=str) if isinstance(groups, list) else groups for event, groups in hooks.items()}


def _without_ours(hooks: Hooks) -> Hooks:
    kept = {}
    for event, groups in hooks.items():
        if not isinstance(groups, list) or not groups:
            kept[event] = groups
        elif others := [rest for group in groups for rest in _rest_of_group(group)]:
            kept[event] = others
    return kept


def _rest_of_group(group: Any) -> list[Any]:
    listed = group.get("hooks") if isinstance(group, dict) else None
    if not isinstance(listed, list) or not listed:
        return [] if _is_ours(group) else [group]  # some hosts list their hooks with no group around them
    others = [entry for entry in listed if not _is_ours(entry)]
    return [{**group, "hooks": others}] if others else []


def _is_ours(entry: Any) -> bool:
    return isinstance(entry, dict) and LAUNCHER in str(entry.get("command") or entry.get("bash"))
