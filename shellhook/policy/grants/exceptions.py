"""The exceptions that a person makes with `shellhook allow`. Each lifts one rule, and leaves the rest of the line."""

import os
import time
from dataclasses import replace
from typing import TypedDict, cast

import tomli_w

from shellhook import places
from shellhook.core import cache, files, folders, text, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Call, Effect, Line, Risk
from shellhook.core.paths import is_remote, is_within, short_path
from shellhook.policy.concern import Concern, highest_risk
from shellhook.reach import path_text
from shellhook.reach.line import Reach
from shellhook.reach.links import real_path
from shellhook.system import spellings

_FORMAT_VERSION = 1
_MOST_HINTED_COMMANDS = 4
_MOST_HINTED_CONCERNS = 40


class RuleException(TypedDict):
    """One entry of `exceptions.toml`."""

    rule: str
    path: str  # a local path, HOST:PATH, or empty for anywhere
    until: int  # in seconds since 1970, or 0 for no end


def current() -> list[RuleException]:
    """Return the exceptions that have not expired."""
    if not os.path.exists(_file()):
        return []
    entries = cache.cached("exceptions", [_file()], _read)
    return [entry for entry in entries if not entry["until"] or entry["until"] > time.time()]


def save(entries: list[RuleException]) -> None:
    heading = "# Written anew by `shellhook allow`, so comments here are not kept.\n"
    try:
        content = (heading + tomli_w.dumps({"version": _FORMAT_VERSION, "exception": entries})).encode()
    except UnicodeEncodeError:
        raise UserError(tr("an exception's path must be UTF-8 text")) from None
    writing.write_atomically(_file(), content)


def apply(concerns: list[Concern], line: Line, reach: Reach | None) -> tuple[list[Concern], list[str]]:
    """Lower each concern that an exception covers. Also return a notice if the exceptions could not be read."""
    try:
        entries = current()
    except (UserError, OSError) as error:
        return concerns, [str(error)]

    def lowered(concern: Concern) -> Concern:
        if not any(_covers(entry, concern, line, reach) for entry in entries):
            return concern
        return replace(concern.with_risk(min(concern.risk, Risk.LOW), tr("you made an exception for it")), action=None)

    return list(map(lowered, concerns)), []


def is_blanket(place: str, home: str) -> bool:
    """Return whether an exception for this place would cover a whole home, the system or one of its main folders."""
    path = place.partition(":")[2] if is_remote(place) else place
    if not path.startswith("/"):
        return path in ("~", "~/")
    homes = (home, spellings.real_path(home))
    return places.is_vital(path) or places.is_home(path, home) or any(is_within(each, path) for each in homes)


def hint_for(interrupting: list[Concern], line: Line, is_denied: bool) -> str:
    """Return the commands that stop these concerns, given worst first, from interrupting a person again.

    Return "" if nothing lifts the worst one, or if that would take a blanket exception.
    """
    concerns = interrupting[:_MOST_HINTED_CONCERNS]
    is_locked = is_denied and line.settings["profile"] == "server"
    if is_locked:
        concerns = [concern for concern in concerns if concern.action == "deny"]
    elif any(_needs_a_blanket(concern, line) for concern in concerns):
        return ""
    is_critical = highest_risk(interrupting) == Risk.CRITICAL
    commands = [_command_that_lifts(concern, line, is_locked, is_critical) for concern in concerns]
    if not commands or not commands[0]:
        return ""
    distinct = [command for command in dict.fromkeys(commands) if command]
    return " && ".join(distinct[:_MOST_HINTED_COMMANDS])


def _file() -> str:
    return folders.config() + "/exceptions.toml"


def _read() -> list[RuleException]:
    path = _file()
    table = files.read_toml(path)
    if table.get("version") != _FORMAT_VERSION:
        raise UserError(
            tr(
                "{path}: needs `version = {version}`; a newer shellhook may have written it",
                path=path,
                version=_FORMAT_VERSION,
            )
        )
    written = table.get("exception", [])
    if not isinstance(written, list) or not all(isinstance(entry, dict) for entry in written):
        raise UserError(tr("{path}: write each exception as [[exception]]", path=path))
    entries = [{"path": "", "until": 0, **entry} for entry in written]
    if any({name: type(value) for name, value in entry.items()} != RuleException.__annotations__ for entry in entries):
        raise UserError(tr("{path}: an exception has a `rule`, and may have a `path` and a numeric `until`", path=path))
    return cast(list[RuleException], entries)


def _covers(entry: RuleException, concern: Concern, line: Line, reach: Reach | None) -> bool:
    effect = concern.effect
    if entry["rule"] != concern.rule["id"] or "fixed" in concern.rule or effect is None:
        return False
    if concern.risk == Risk.CRITICAL and (not entry["until"] or line.settings["profile"] == "server"):
        return False
    if not entry["path"]:
        return True
    if effect.host:
        path = _remote_place(effect)
        return path.startswith(entry["path"]) if entry["path"].endswith(":") else is_within(path, entry["path"])
    if effect.kind in FILE_CHANGES and effect.resolved:
        paths = [real_path(effect.path, follow=effect.follows_link), *(reach.targets(effect).paths if reach else ())]
    elif effect.call and effect.call.cwd:
        paths = [real_path(effect.call.cwd, follow=True)]
    else:
        return False
    return all(is_within(path, entry["path"]) for path in paths)


def _needs_a_blanket(concern: Concern, line: Line) -> bool:
    if "lifecycle" in concern.rule or "fixed" in concern.rule or not (concern.effect and concern.effect.call):
        return False
    place = _place(concern.effect, concern.effect.call)
    is_whole_machine = place.endswith(":") and concern.effect.kind in FILE_CHANGES
    return not place or is_whole_machine or is_blanket(place, line.request.home)


def _command_that_lifts(concern: Concern, line: Line, is_locked: bool, is_critical: bool) -> str:
    if "lifecycle" in concern.rule:
        return "shellhook config set lifecycle.person off"
    if concern.effect is None or concern.effect.call is None or concern.is_unlocked:
        return ""
    effect, call = concern.effect, concern.effect.call
    if is_locked:
        return f"shellhook unlock {text.quoted(concern.locked_program or call.family)}"
    if "fixed" in concern.rule:
        return ""
    place = _place(effect, call)
    shown = "." if place == line.request.cwd else short_path(place, line.request.cwd)
    if is_remote(shown) and not effect.host:  # a local name with a colon in it
        shown = "./" + shown
    command = f"shellhook allow {concern.rule['id']} --path {text.quoted(shown)}"
    return f"{command} --for 1h" if is_critical else command  # never suggest a lasting exception for a critical line


def _place(effect: Effect, call: Call) -> str:
    """Return the `--path` of the narrowest exception that covers the effect."""
    if effect.host:
        return _remote_place(effect)
    return path_text.holder(effect) if effect.kind in FILE_CHANGES and effect.resolved else call.cwd


def _remote_place(effect: Effect) -> str:
    """Return `HOST:PATH` for files at a known path, and `HOST:` for anything else."""
    is_file = effect.kind in FILE_CHANGES and effect.resolved
    return (path_text.holder(effect) if is_file else "") or effect.host + ":"
