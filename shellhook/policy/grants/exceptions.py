"""The person's narrow exceptions. Each lifts one rule's finding, and leaves the rest of the line."""

from __future__ import annotations

import os
import time
from typing import Any

import tomli_w

from shellhook import places
from shellhook.core import cache, files, folders, text, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Call, Effect, Line, Risk
from shellhook.core.paths import is_remote, is_within, short_path
from shellhook.policy.concern import Concern
from shellhook.reach import spelling
from shellhook.reach.line import Reach
from shellhook.reach.links import real_path
from shellhook.system import spellings

# MERGED from policy.hints: The command that stops an interruption from recurring.


_MOST_COMMANDS = 4


def hint_for(interrupting: list[Concern], line: Line, is_denied: bool) -> str:
    """`interrupting` has the worst first. Empty if nothing lifts that one."""
    is_locked = is_denied and line.settings["profile"] == "server"
    is_critical = any(concern.risk == Risk.CRITICAL for concern in interrupting)
    shown = [each for each in interrupting[: 10 * _MOST_COMMANDS] if each.action == "deny" or not is_locked]
    if any(_would_be_blanket(concern, line) for concern in shown if not is_locked):
        return ""
    commands = [_for_one(concern, line, is_locked, is_critical) for concern in shown]
    return " && ".join([*filter(None, dict.fromkeys(commands))][:_MOST_COMMANDS]) if any(commands[:1]) else ""


def _would_be_blanket(concern: Concern, line: Line) -> bool:
    if "lifecycle" in concern.rule or "fixed" in concern.rule or not (concern.effect and concern.effect.call):
        return False
    place = _place(concern.effect, concern.effect.call)
    is_whole_machine = place.endswith(":") and concern.effect.kind in FILE_CHANGES
    return not place or is_whole_machine or is_blanket(place, line.request.home)


def _for_one(concern: Concern, line: Line, is_locked: bool, is_critical: bool) -> str:
    if "lifecycle" in concern.rule:
        return "shellhook config set lifecycle.person off"
    if concern.effect is None or concern.effect.call is None or concern.unlocked:
        return ""
    effect, call = concern.effect, concern.effect.call
    if is_locked:
        return f"shellhook unlock {text.quoted(concern.locks or call.family)}"
    if "fixed" in concern.rule:
        return ""
    place = _place(effect, call)
    shown = "." if place == line.request.cwd else short_path(place, line.request.cwd)
    shown = shown if effect.host or not is_remote(shown) else "./" + shown
    # What a critical line asks for is not suggested for good.
    return f"shellhook allow {concern.rule['id']} --path {text.quoted(shown)}{' --for 1h' * is_critical}"


def _place(effect: Effect, call: Call) -> str:
    if effect.host:
        return remote_place(effect)
    return spelling.holder(effect) if effect.kind in FILE_CHANGES and effect.resolved else call.cwd


# MERGED from policy.exceptions


ExceptionRecord = dict[
    str, Any
]  # rule; path, HOST:PATH, or empty for anywhere; until, in seconds since 1970, or 0 for good

FORMAT_VERSION = 1
_FIELDS = {"rule": str, "path": str, "until": int}


def file_path() -> str:
    return folders.config() + "/exceptions.toml"


def current() -> list[ExceptionRecord]:
    if not os.path.exists(file_path()):
        return []
    entries = cache.cached("exceptions", [file_path()], _read)
    return [entry for entry in entries if not entry["until"] or entry["until"] > time.time()]


def _read() -> list[ExceptionRecord]:
    table = files.read_toml(file_path())
    if table.get("version") != FORMAT_VERSION:
        raise UserError(
            tr(
                "{path}: needs `version = {version}`; a newer shellhook may have written it",
                path=file_path(),
                version=FORMAT_VERSION,
            )
        )
    written = table.get("exception", [])
    if not isinstance(written, list) or not all(isinstance(entry, dict) for entry in written):
        raise UserError(tr("{path}: write each exception as [[exception]]", path=file_path()))
    entries = [{"path": "", "until": 0, **entry} for entry in written]
    if any({name: type(value) for name, value in entry.items()} != _FIELDS for entry in entries):
        raise UserError(
            tr("{path}: an exception has a `rule`, and may have a `path` and a numeric `until`", path=file_path())
        )
    return entries


def save(entries: list[ExceptionRecord]) -> None:
    heading = "# Written anew by `shellhook allow`, so comments here are not kept.\n"
    try:
        content = (heading + tomli_w.dumps({"version": FORMAT_VERSION, "exception": entries})).encode()
    except UnicodeEncodeError:
        raise UserError(tr("an exception's path must be UTF-8 text")) from None
    writing.write_atomically(file_path(), content)


def lifted(concerns: list[Concern], line: Line, reach: Reach | None) -> tuple[list[Concern], list[str]]:
    """The concerns with those lowered that an exception covers, and why the exceptions could not be read."""
    try:
        entries = current()
    except (UserError, OSError) as error:
        return concerns, [str(error)]

    def as_excepted(concern: Concern) -> Concern:
        if not any(_covers(entry, concern, line, reach) for entry in entries):
            return concern
        return concern.moved(min(concern.risk, Risk.LOW), tr("you made an exception for it"), action=None)

    return list(map(as_excepted, concerns)), []


def _covers(entry: ExceptionRecord, concern: Concern, line: Line, reach: Reach | None) -> bool:
    effect = concern.effect
    if entry["rule"] != concern.rule["id"] or "fixed" in concern.rule or effect is None:
        return False
    if concern.risk == Risk.CRITICAL and (not entry["until"] or line.settings["profile"] == "server"):
        return False
    if not entry["path"]:
        return True
    if effect.host:
        path = remote_place(effect)
        return path.startswith(entry["path"]) if entry["path"].endswith(":") else is_within(path, entry["path"])
    if effect.kind in FILE_CHANGES and effect.resolved:
        paths = [real_path(effect.path, follow=effect.follows_link), *(reach.targets(effect).paths if reach else ())]
    elif effect.call and effect.call.cwd:
        paths = [real_path(effect.call.cwd, follow=True)]
    else:
        return False
    return all(is_within(path, entry["path"]) for path in paths)


def is_blanket(place: str, home: str) -> bool:
    """Whether an exception there would cover a whole home, the system or one of its main folders."""
    path = place.partition(":")[2] if is_remote(place) else place
    if not path.startswith("/"):
        return path in ("~", "~/")
    homes = (home, spellings.real_path(home))
    return places.is_vital(path) or places.is_home(path, home) or any(is_within(each, path) for each in homes)


def remote_place(effect: Effect) -> str:
    """`HOST:PATH` for files at a known place, and `HOST:` for the rest."""
    is_file = effect.kind in FILE_CHANGES and effect.resolved
    return (spelling.holder(effect) if is_file else "") or effect.host + ":"
