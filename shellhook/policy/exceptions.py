"""The person's narrow exceptions. Each lifts one rule's finding, and leaves the rest of the line."""

from __future__ import annotations

import os
import time
from typing import Any

import tomli_w

from shellhook.core import cache, files, folders, places, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import CRITICAL, FILE_CHANGES, LOW, Effect, Line
from shellhook.core.paths import is_remote, is_within
from shellhook.policy.concern import Concern
from shellhook.reach import spelling
from shellhook.reach.line import Reach
from shellhook.reach.links import real_path
from shellhook.system import spellings

Entry = dict[str, Any]  # rule; path, HOST:PATH, or empty for anywhere; until, in seconds since 1970, or 0 for good

FORMAT_VERSION = 1
_FIELDS = {"rule": str, "path": str, "until": int}


def file_path() -> str:
    return folders.config() + "/exceptions.toml"


def current() -> list[Entry]:
    if not os.path.exists(file_path()):
        return []
    entries = cache.cached("exceptions", [file_path()], _read)
    return [entry for entry in entries if not entry["until"] or entry["until"] > time.time()]


def _read() -> list[Entry]:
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


def save(entries: list[Entry]) -> None:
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
        return concern.moved(min(concern.risk, LOW), tr("you made an exception for it"), action=None)

    return list(map(as_excepted, concerns)), []


def _covers(entry: Entry, concern: Concern, line: Line, reach: Reach | None) -> bool:
    effect = concern.effect
    if entry["rule"] != concern.rule["id"] or "fixed" in concern.rule or effect is None:
        return False
    if concern.risk == CRITICAL and (not entry["until"] or line.settings["profile"] == "server"):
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
