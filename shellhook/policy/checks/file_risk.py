"""Judges a change to a file by the path's name alone, choosing among the rules in `config/rules/places.toml`."""

import os

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Risk
from shellhook.core.paths import is_within, short_path
from shellhook.effects.rules import catalog
from shellhook.effects.shell.state import REMOTE_HOME
from shellhook.places import disposable
from shellhook.policy.concern import Concern
from shellhook.reach import path_text, patterns

_Judgement = tuple[str, Risk]  # a rule's id, and the risk here, which may differ from the rule's usual one

_REPOSITORY_PARTS = ("/.git", "/.git/objects", "/.git/refs", "/.git/refs/heads", "/.git/HEAD", "/.git/objects/pack")
_TEMPORARY = ("/tmp", "/var/tmp")
_COPY_WORDS = ("backup", "bak", "copy", "snapshot", "old", "new")  # a name with one of these is probably a new copy
# Vital folders whose owner people often change on purpose.
_OWNED_BY_PEOPLE = ("/usr/local", "/opt", "/srv", "/data", "/mnt", "/media", "/Applications")
_SETTINGS_AREAS = ("/etc/", "/proc/", "/sys/", "/usr/share/", "/Library/", "/lib/systemd/", "/usr/lib/systemd/")


class _Target:
    """A path that an effect names, and how much of what is at or below it the effect takes in."""

    def __init__(self, effect: Effect, path: str, line: Line) -> None:
        self.effect = effect
        self.kind = effect.kind
        self.home = REMOTE_HOME if effect.host else line.request.home
        self.path = path
        self.is_pattern = effect.glob and patterns.is_pattern(path)
        self.is_many = effect.bulk or self.is_pattern
        self.folder = path_text.without_wildcards(path) if self.is_pattern else path
        self.is_whole = path_text.takes_whole_folder(effect)
        cwd = line.request.cwd
        cache = disposable.user_cache(self.folder, self.home)
        self.in_user_cache = bool(cache) and not (is_within(cwd, cache) and effect.relative)
        # The part of the path that the command chose. The names of the working folder and of the home say nothing
        # about what it deletes.
        if effect.relative:
            self.chosen_part = path[len(cwd) :] if is_within(path, cwd) else os.path.basename(path)
        else:
            self.chosen_part = path[len(self.home) :] if is_within(path, self.home) else path

    @property
    def is_cache(self) -> bool:
        return self.in_user_cache or disposable.is_cache(self.chosen_part)


def assess_as_written(effect: Effect, line: Line) -> Concern | None:
    """Return the worst concern among the paths that a file effect's text names."""
    found = (assess(effect, path, line) for path in path_text.written_paths(effect, line.request.home))
    return max((concern for concern in found if concern), key=lambda concern: concern.risk, default=None)


def assess(effect: Effect, path: str, line: Line) -> Concern | None:
    """Return the concern in doing `effect` to a normalised path, which may be a pattern or have unknown parts."""
    if effect.kind == "read":
        return None
    target = _Target(effect, path, line)
    if effect.kind == "create" or (effect.attended and line.request.actor == "human"):
        rule_id, risk = f"fs.{effect.kind}", Risk.LOW
    else:
        rule_id, risk = _judge_special(target, line) or _judge_ordinary(target)
    name = f"{effect.host}:{path.replace(REMOTE_HOME, '~')}" if effect.host else short_path(path, line.request.cwd)
    if effect.empty:
        return _if_a_variable_is_empty(effect, name, risk)
    concern = Concern.from_rule(rule_id, name, effect, risk)
    if risk == Risk.CRITICAL and not effect.resolved:
        return concern.with_risk(Risk.HIGH, tr("a part of the path is not known"))
    return concern


def _if_a_variable_is_empty(effect: Effect, name: str, risk: Risk) -> Concern | None:
    """Judge an effect that only happens if a variable is empty, as `rm -rf "$DIR"/*` then reaches the root."""
    if risk == Risk.CRITICAL:
        is_certain = effect.unset and effect.resolved
        return Concern.from_rule("fs.empty-variable", name, effect, Risk.CRITICAL if is_certain else Risk.HIGH)
    may_be_there = os.path.lexists(path_text.known_part(effect)) if effect.path else not effect.is_nested
    is_at_stake = risk == Risk.HIGH and effect.likely and not effect.host and may_be_there
    return Concern.from_rule("fs.empty-variable", name, effect) if is_at_stake else None


def _judge_special(target: _Target, line: Line) -> _Judgement | None:
    """Judge a path that matters for what it is: a disk, a home, the system, a repository, a credential and so on."""
    if target.path.startswith("/"):
        if places.is_disk(target.path) and target.kind != "permissions":
            return "fs.disk", Risk.CRITICAL
        if found := _judge_home(target) or _judge_vital(target) or _judge_system(target):
            return found
    if target.kind == "permissions" or _is_scratch(target) or target.is_cache:
        return None
    if target.kind in ("delete", "overwrite") and _is_repository(target):
        return "fs.delete-repository", Risk.HIGH
    if target.kind in ("write", "move"):
        return ("fs.credential", Risk.MEDIUM) if places.grants_access(target.path, target.kind) else None
    if places.is_credential(target.path) and not _looks_new(target, line):
        return "fs.credential", Risk.HIGH
    if places.is_database(target.path) and not _looks_new(target, line):
        return "fs.database", Risk.HIGH
    if places.is_audit_trail(target.path):
        return "fs.audit-trail", Risk.MEDIUM
    return ("fs.shell-startup", Risk.MEDIUM) if places.is_shell_startup(target.path, target.home) else None


def _is_repository(target: _Target) -> bool:
    if target.effect.bulk:
        return target.effect.recursive and path_text.seeks_only(target.effect, ".git")
    return target.folder.endswith(_REPOSITORY_PARTS)


def _looks_new(target: _Target, line: Line) -> bool:
    """Return whether a file is probably new, as in `cp .env.example .env`. Only used when the disk may not be read."""
    effect = target.effect
    if effect.kind != "overwrite" or line.request.reads_disk or not effect.call:
        return False
    if any(source.target.endswith(places.TEMPLATE_ENDINGS) for source in effect.sources):
        return True
    is_copy = any(word in os.path.basename(target.path).lower() for word in _COPY_WORDS)
    makes_keys = "makes_keys" in catalog.load(None).entry(effect.call.program)
    return is_copy or (makes_keys and not places.grants_access(target.path, "move"))


def _judge_home(target: _Target) -> _Judgement | None:
    if not places.is_home(target.folder, target.home) or target.folder == "/":
        return None
    if target.is_whole and target.kind in ("delete", "move", "overwrite"):
        return "fs.delete-home", Risk.CRITICAL
    if target.kind == "permissions":
        return ("fs.permissions-tree", Risk.HIGH) if target.is_whole else None
    is_unbounded = target.effect.search is None if target.effect.bulk else target.folder != target.path
    return ("fs.delete-many", Risk.HIGH) if target.kind == "delete" and is_unbounded else None


def _judge_vital(target: _Target) -> _Judgement | None:
    path = target.folder
    is_top_level_pattern = target.is_pattern and target.is_whole and path.count("/") == 1
    if places.is_vital_file(path):
        is_edit = target.kind in ("write", "permissions") and "sysrq" not in path  # any write to that may reboot
        return "fs.vital", Risk.HIGH if is_edit else Risk.CRITICAL
    if not (places.is_vital(path) or is_top_level_pattern or (target.is_whole and is_within(target.home, path))):
        return None
    if target.is_whole and target.kind == "permissions" and path in _OWNED_BY_PEOPLE:
        return "fs.permissions-tree", Risk.HIGH
    if target.is_whole or (target.kind == "delete" and path != target.path and not target.effect.bulk):
        return "fs.vital", Risk.CRITICAL
    return ("fs.system", Risk.HIGH) if target.is_many or target.kind == "permissions" else None


def _judge_system(target: _Target) -> _Judgement | None:
    path = places.without_private(target.path)
    if not places.is_system(path, target.home):
        return None
    if path.startswith("/usr/local/") and not (target.is_many or target.is_whole):
        return None  # where people install things
    if target.kind in ("write", "permissions"):
        return "fs.system", Risk.HIGH if target.is_many or target.is_whole else Risk.MEDIUM
    is_setting = path.startswith(_SETTINGS_AREAS) and not places.is_vital(os.path.dirname(path))
    return "fs.system", Risk.MEDIUM if target.kind == "overwrite" and is_setting and not target.is_many else Risk.HIGH


def _is_scratch(target: _Target) -> bool:
    made_by_mktemp = places.MKTEMP_MARK in target.folder and not os.path.lexists(target.folder)
    return made_by_mktemp or (not target.effect.relative and places.is_scratch(target.folder, target.home))


def _judge_ordinary(target: _Target) -> _Judgement:
    """Judge any other path, by how many files the effect may reach."""
    effect = target.effect
    if target.kind == "delete":
        return _judge_deletion(target)
    if target.kind == "permissions":
        return ("fs.permissions-tree", Risk.MEDIUM) if effect.recursive or effect.bulk else ("fs.permissions", Risk.LOW)
    if target.is_many:
        return f"fs.{target.kind}-many", Risk.MEDIUM if effect.bulk and not effect.sources else Risk.LOW
    return f"fs.{target.kind}", Risk.LOW


def _judge_deletion(target: _Target) -> _Judgement:
    name = os.path.basename(target.folder)
    is_one_place = not target.effect.bulk and (target.is_whole or not target.is_pattern or target.folder != target.path)
    if _is_scratch(target) or (target.folder in _TEMPORARY and target.is_many):
        is_wide_pattern = os.path.dirname(target.folder) in _TEMPORARY and "*" in name[:2]  # such as /tmp/a*
        in_own_folder = target.folder not in _TEMPORARY and not is_wide_pattern
        is_plain = in_own_folder and (target.is_whole or not target.effect.bulk)
        return ("fs.delete-scratch", Risk.LOW) if is_plain else ("fs.delete-many", Risk.MEDIUM)
    if is_one_place and target.is_cache:
        return "fs.delete-cache", Risk.LOW
    if not target.is_whole or places.looks_like_file(name):
        return ("fs.delete-many", Risk.MEDIUM) if target.is_many else ("fs.delete", Risk.LOW)
    last_names = target.chosen_part.split("/")[-3:]
    is_build = not disposable.BUILD_FOLDERS.isdisjoint(last_names) and target.path not in _TEMPORARY
    if is_build or disposable.is_cache(target.chosen_part):
        return "fs.delete-build", Risk.MEDIUM
    return "fs.delete-tree", Risk.HIGH
