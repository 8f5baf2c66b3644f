"""What a change to a file risks, going by the name of the place. The messages are in `config/rules/places.toml`."""

from __future__ import annotations

import os

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Risk
from shellhook.core.paths import is_within, short_path
from shellhook.effects import catalog
from shellhook.effects.state import REMOTE_HOME
from shellhook.places import disposable
from shellhook.policy.concern import Concern
from shellhook.reach import patterns, spelling

Judgement = tuple[str, Risk]

_REPOSITORY_PARTS = ("/.git", "/.git/objects", "/.git/refs", "/.git/refs/heads", "/.git/HEAD", "/.git/objects/pack")
_TEMPORARY = ("/tmp", "/var/tmp")
_COPY_WORDS = ("backup", "bak", "copy", "snapshot", "old", "new")
_OWNED_BY_PEOPLE = ("/usr/local", "/opt", "/srv", "/data", "/mnt", "/media", "/Applications")
_SETTINGS_AREAS = ("/etc/", "/proc/", "/sys/", "/usr/share/", "/Library/", "/lib/systemd/", "/usr/lib/systemd/")


class _Place:
    """A path, and how much of what is at or below it the effect takes in."""

    def __init__(self, effect: Effect, path: str, line: Line) -> None:
        self.effect = effect
        self.kind = effect.kind
        self.home = REMOTE_HOME if effect.host else line.request.home
        self.path = path
        self.is_pattern = effect.glob and patterns.is_pattern(path)
        self.many = effect.bulk or self.is_pattern
        self.folder = spelling.without_wildcards(path) if self.is_pattern else path
        self.whole = spelling.takes_whole_folder(effect)
        # The names that the command chose: the folder that it stands in says nothing of what it deletes.
        cwd = line.request.cwd
        cache = disposable.user_cache(self.folder, self.home)
        self.in_user_cache = bool(cache) and not (is_within(cwd, cache) and effect.relative)
        if effect.relative:
            self.own = path[len(cwd) :] if is_within(path, cwd) else os.path.basename(path)
        else:  # and nor does the place of the home
            self.own = path[len(self.home) :] if is_within(path, self.home) else path


def as_written(effect: Effect, line: Line) -> Concern | None:
    """The worst concern among the places that a file effect's text names."""
    found = (assess(effect, path, line) for path in spelling.written_paths(effect, line.request.home))
    return max((concern for concern in found if concern), key=lambda concern: concern.risk, default=None)


def assess(effect: Effect, path: str, line: Line) -> Concern | None:
    """The concern in doing `effect` to a normalised path, which may be a pattern or hold unknown parts."""
    if effect.kind == "read":
        return None
    place = _Place(effect, path, line)
    if effect.kind == "create" or (effect.attended and line.request.actor == "human"):
        rule_id, risk = f"fs.{effect.kind}", Risk.LOW
    else:
        rule_id, risk = _special(place, line) or _ordinary(place)
    name = f"{effect.host}:{path.replace(REMOTE_HOME, '~')}" if effect.host else short_path(path, line.request.cwd)
    concern = Concern(rule_id, name, effect, risk)
    if risk == Risk.CRITICAL and not effect.resolved:
        concern = concern.moved(Risk.HIGH, tr("a part of the path is not known"))
    if not effect.empty:
        return concern
    if risk == Risk.CRITICAL:
        return Concern(
            "fs.empty-variable", name, effect, Risk.CRITICAL if effect.unset and effect.resolved else Risk.HIGH
        )
    may_be_there = os.path.lexists(spelling.known_part(effect)) if effect.path else not effect.is_nested
    is_at_stake = risk == Risk.HIGH and effect.likely and not effect.host and may_be_there
    return Concern("fs.empty-variable", name, effect) if is_at_stake else None


def _special(place: _Place, line: Line) -> Judgement | None:
    if place.path.startswith("/"):
        if places.is_disk(place.path) and place.kind != "permissions":
            return "fs.disk", Risk.CRITICAL
        if judgement := _home(place) or _vital(place) or _system(place):
            return judgement
    if place.kind == "permissions" or _is_scratch(place) or place.in_user_cache or disposable.is_cache(place.own):
        return None
    if place.kind in ("delete", "overwrite") and _is_repository(place):
        return "fs.delete-repository", Risk.HIGH
    if place.kind in ("write", "move"):
        return ("fs.credential", Risk.MEDIUM) if places.grants_access(place.path, place.kind) else None
    if places.is_credential(place.path) and not _looks_new(place, line):
        return "fs.credential", Risk.HIGH
    if places.is_database(place.path) and not _looks_new(place, line):
        return "fs.database", Risk.HIGH
    if places.is_audit_trail(place.path):
        return "fs.audit-trail", Risk.MEDIUM
    return ("fs.shell-startup", Risk.MEDIUM) if places.is_shell_startup(place.path, place.home) else None


def _is_repository(place: _Place) -> bool:
    if place.effect.bulk:
        return place.effect.recursive and spelling.seeks_only(place.effect, ".git")
    return place.folder.endswith(_REPOSITORY_PARTS)


def _looks_new(place: _Place, line: Line) -> bool:
    """With no look at the disk, `cp .env.example .env` and `cp app.db backup.db` are taken at face value."""
    effect = place.effect
    if effect.kind != "overwrite" or line.request.reads_disk or not effect.call:
        return False
    if any(source.target.endswith(places.TEMPLATE_ENDINGS) for source in effect.sources):
        return True
    is_copy = any(word in os.path.basename(place.path).lower() for word in _COPY_WORDS)
    makes_keys = "makes_keys" in catalog.load(None).entry(effect.call.program)
    return is_copy or (makes_keys and not places.grants_access(place.path, "move"))


def _home(place: _Place) -> Judgement | None:
    if not places.is_home(place.folder, place.home) or place.folder == "/":
        return None
    if place.whole and place.kind in ("delete", "move", "overwrite"):
        return "fs.delete-home", Risk.CRITICAL
    if place.kind == "permissions":
        return ("fs.permissions-tree", Risk.HIGH) if place.whole else None
    is_unbounded = place.effect.search is None if place.effect.bulk else place.folder != place.path
    return ("fs.delete-many", Risk.HIGH) if place.kind == "delete" and is_unbounded else None


def _vital(place: _Place) -> Judgement | None:
    path = place.folder
    is_top_level_pattern = place.is_pattern and place.whole and path.count("/") == 1
    if places.is_vital_file(path):
        return "fs.vital", Risk.CRITICAL if place.kind not in ("write", "permissions") or "sysrq" in path else Risk.HIGH
    if not (places.is_vital(path) or is_top_level_pattern or (place.whole and is_within(place.home, path))):
        return None
    if place.whole and place.kind == "permissions" and path in _OWNED_BY_PEOPLE:
        return "fs.permissions-tree", Risk.HIGH
    if place.whole or (place.kind == "delete" and path != place.path and not place.effect.bulk):
        return "fs.vital", Risk.CRITICAL
    return ("fs.system", Risk.HIGH) if place.many or place.kind == "permissions" else None


def _system(place: _Place) -> Judgement | None:
    path = places.without_private(place.path)
    if not places.is_system(path, place.home):
        return None
    if path.startswith("/usr/local/") and not (place.many or place.whole):
        return None  # where people install things
    if place.kind in ("write", "permissions"):
        return "fs.system", Risk.HIGH if place.many or place.whole else Risk.MEDIUM
    is_setting = path.startswith(_SETTINGS_AREAS) and not places.is_vital(os.path.dirname(path))
    return "fs.system", Risk.MEDIUM if place.kind == "overwrite" and is_setting and not place.many else Risk.HIGH


def _is_scratch(place: _Place) -> bool:
    made_by_mktemp = places.MKTEMP_MARK in place.folder and not os.path.lexists(place.folder)
    return made_by_mktemp or (not place.effect.relative and places.is_scratch(place.folder, place.home))


def _ordinary(place: _Place) -> Judgement:
    effect = place.effect
    if place.kind == "delete":
        return _deletion(place)
    if place.kind == "permissions":
        return ("fs.permissions-tree", Risk.MEDIUM) if effect.recursive or effect.bulk else ("fs.permissions", Risk.LOW)
    if place.many:
        return f"fs.{place.kind}-many", Risk.MEDIUM if effect.bulk and not effect.sources else Risk.LOW
    return f"fs.{place.kind}", Risk.LOW


def _deletion(place: _Place) -> Judgement:
    name = os.path.basename(place.folder)
    is_one_place = not place.effect.bulk and (place.whole or not place.is_pattern or place.folder != place.path)
    if _is_scratch(place) or (place.folder in _TEMPORARY and place.many):
        in_own_folder = place.folder not in _TEMPORARY and (
            os.path.dirname(place.folder) not in _TEMPORARY or "*" not in name[:2]
        )
        is_plain = in_own_folder and (place.whole or not place.effect.bulk)
        return ("fs.delete-scratch", Risk.LOW) if is_plain else ("fs.delete-many", Risk.MEDIUM)
    if is_one_place and (place.in_user_cache or disposable.is_cache(place.own)):
        return "fs.delete-cache", Risk.LOW
    if not place.whole or places.looks_like_file(name):
        return ("fs.delete-many", Risk.MEDIUM) if place.many else ("fs.delete", Risk.LOW)
    is_build = not disposable.BUILD_FOLDERS.isdisjoint(place.own.split("/")[-3:]) and place.path not in _TEMPORARY
    if is_build or disposable.is_cache(place.own):
        return "fs.delete-build", Risk.MEDIUM
    return "fs.delete-tree", Risk.HIGH
