"""Adds shellhook's entries to a host's JSON settings, and removes them.

Only the value of the `hooks` member is written anew. Every other byte of the file stays, comments included.
"""

import json
import re
from typing import Any, NamedTuple

from shellhook.agents.hosts import LAUNCHER, Host
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_TIMEOUT_SECONDS = 30  # well past the hook's own deadline, since a host runs a call whose hook times out
_SEPARATORS = re.compile(r"[\s,:]*")

Hooks = dict[str, list[Any]]  # for each event, its entries


class _MemberOffsets(NamedTuple):
    key_start: int
    value_start: int
    value_end: int


def our_hooks(host: Host, launcher_command: str) -> Hooks:
    """Return the entries that make a host run the launcher at each of its events."""
    hooks = {}
    for event in host.events:
        if event in (host.session_event, host.tool_event):
            # A launcher that is missing or crashes must count as a denial.
            command = f"{launcher_command} {host.name} || exit 2"
        else:
            command = f"{launcher_command} {host.name} 2>/dev/null || true"
        hooks[event] = [host.hook_entry(command, _TIMEOUT_SECONDS, _matcher(host, event))]
    return hooks


def _matcher(host: Host, event: str) -> str:
    if event == host.session_event:
        return host.session_matcher
    return "*" if event in host.call_events else ""


def empty_file(host: Host) -> bytes:
    """Return the content of a settings file that holds no settings."""
    return b'{\n  "version": %d\n}\n' % host.settings_version if host.settings_version else b"{\n}\n"


class HookSettings:
    """A host's settings file. `content` is None if the file does not exist. Raises UserError if it is not valid."""

    def __init__(self, host: Host, path: str, content: bytes | None) -> None:
        if not (content and content.strip()):
            content = empty_file(host)
        self.values = host.parse_settings(content, path)
        if not isinstance(self.values, dict) or not isinstance(self.values.get("hooks", {}), dict):
            raise UserError(tr("{path} and its `hooks` must be JSON objects; repair it and try again", path=path))
        self._hooks: Hooks = self.values.get("hooks", {})
        self._path = path
        self._required_version = host.settings_version
        self._text = content.decode()
        self._plain = host.plain_json(self._text)  # with the same offsets as `_text`

    def entries_for(self, event: str) -> list[Any]:
        entries = self._hooks.get(event)
        return entries if isinstance(entries, list) else []

    def with_our_hooks(self, ours: Hooks) -> bytes:
        """Return the file's content with `ours` in place of whatever entries shellhook had there."""
        hooks = _without_our_entries(self._hooks)
        for event, entries in ours.items():
            if not isinstance(hooks.get(event, []), list):
                raise UserError(
                    tr("{path}: `hooks.{event}` must be a list; repair it and try again", path=self._path, event=event)
                )
            hooks[event] = hooks.get(event, []) + entries
        is_unchanged = _sorted_entries(hooks) == _sorted_entries(self._hooks)
        text = self._text if is_unchanged else self._text_with(hooks)
        if ours and self._required_version and "version" not in self.values:
            text = text.replace("{", f'{{"version": {self._required_version},', 1)
        return text.encode(errors="backslashreplace")

    def _text_with(self, hooks: Hooks) -> str:
        """Return the text with a new `hooks` member, in the file's own indentation and line ends."""
        text = self._text
        first_indent = re.search(r'\n([ \t]+)"', self._plain)
        indent = first_indent[1] if first_indent else "  "
        line_break = ("\r\n" if "\r\n" in text else "\n") + indent
        value = json.dumps(hooks, indent=indent, ensure_ascii=False).replace("\n", line_break)

        member = self._find_hooks_member()
        if member is None:
            start = self._plain.index("{") + 1
            comma = "," if self.values else ""
            return f'{text[:start]}{line_break}"hooks": {value}{comma}{text[start:]}'
        key_start, value_start, value_end = member
        if text[value_start:value_end] != self._plain[value_start:value_end]:
            raise UserError(
                tr("{path}: the comments inside `hooks` would be lost; move them out and try again", path=self._path)
            )
        if not hooks and text[:key_start].endswith("{" + line_break):
            # The member is empty, and stands where the code above adds one. Remove it whole.
            return text[: key_start - len(line_break)] + text[value_end:].removeprefix(",")
        return text[:value_start] + value + text[value_end:]

    def _find_hooks_member(self) -> _MemberOffsets | None:
        """Find the last `hooks` of the outermost object, which is the one that a JSON reader keeps."""
        decoder = json.JSONDecoder()
        member = None
        key_start = self._skip_separators(self._plain.index("{") + 1)
        while self._plain[key_start] != "}":
            key, key_end = decoder.raw_decode(self._plain, key_start)
            value_start = self._skip_separators(key_end)
            _, value_end = decoder.raw_decode(self._plain, value_start)
            if key == "hooks":
                member = _MemberOffsets(key_start, value_start, value_end)
            key_start = self._skip_separators(value_end)
        return member

    def _skip_separators(self, position: int) -> int:
        separators = _SEPARATORS.match(self._plain, position)
        return separators.end() if separators else position


def _sorted_entries(hooks: Hooks) -> dict[str, Any]:
    return {event: sorted(value, key=str) if isinstance(value, list) else value for event, value in hooks.items()}


def _without_our_entries(hooks: Hooks) -> Hooks:
    """Remove shellhook's entries, and any event that is left with none. What is not understood stays as it is."""
    kept = {}
    for event, entries in hooks.items():
        if not isinstance(entries, list) or not entries:
            kept[event] = entries
        elif others := [rest for entry in entries for rest in _entry_without_ours(entry)]:
            kept[event] = others
    return kept


def _entry_without_ours(entry: Any) -> list[Any]:
    """Return what is left of an entry, as a list of one or none. It is a single hook, or a group that lists hooks."""
    grouped = entry.get("hooks") if isinstance(entry, dict) else None
    if not isinstance(grouped, list) or not grouped:
        return [] if _runs_our_launcher(entry) else [entry]
    others = [hook for hook in grouped if not _runs_our_launcher(hook)]
    return [{**entry, "hooks": others}] if others else []


def _runs_our_launcher(hook: Any) -> bool:
    return isinstance(hook, dict) and LAUNCHER in str(hook.get("command") or hook.get("bash"))
