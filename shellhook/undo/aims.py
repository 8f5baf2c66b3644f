"""Where a line is about to act: its workspaces, and the paths that it names in and outside them."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.deadline import Deadline
from shellhook.core.model import FILE_CHANGES
from shellhook.core.paths import is_within, with_parents
from shellhook.effects import catalog
from shellhook.git.folders import is_top
from shellhook.reach import spelling
from shellhook.undo import handed
from shellhook.undo import workspace as workspaces
from shellhook.undo.databases import COMPANIONS, is_sqlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.kinds import Kind
    from shellhook.core.model import Call, Effect, Line
    from shellhook.reach.line import Reach
    from shellhook.undo.workspace import Rules, Workspace

_MOST_WORKSPACES = 4
_MOST_SAID = 2000
_LISTING_SECONDS = 0.5
_LONGEST_APPENDED_TO = 1_000_000
OPAQUE: frozenset[Kind] = frozenset({"unknown", "change", "unreadable", "run", "tool"})  # may change any file


class Aims:
    def __init__(
        self, line: Line, reach: Reach | None, rules: Rules, must_see: dict[str, list[str]] | None = None
    ) -> None:
        request, must_see = line.request, must_see or {}
        self._rules = rules
        self.home = workspaces.find(request.cwd, request.project)
        # A file tool changes its own files and no other, so no workspace is walked for it.
        self.is_file_tool = not request.command and all(effect.kind != "tool" for effect in line.effects)
        self.walked = [] if self.is_file_tool else self._workspaces(line, list(must_see))
        self.wanted = [path for paths in must_see.values() for path in paths]  # in those
        self.named: dict[str, bool] = {}  # outside them -> whether what is below counts too
        self.said: list[str] = []
        self.foreseen: set[str] = set()  # the paths that it is known to act on
        self.implied: list[str] = []  # what its scripts take, which a person has read only if they were asked
        self.shredded: list[str] = []
        self.unseen: list[Effect] = []  # file effects whose files cannot be told, outside any walked workspace
        self.handed_outside: set[Call] = set()  # those that are handed a path there, and may do anything to it
        self._covered: dict[str, bool] = {}
        self._line = line
        for effect in line.effects:
            if effect.kind == "discard" and not effect.host:
                self._add_discard(effect)
            elif effect.kind in FILE_CHANGES and not (effect.host or effect.assumed) and reach:
                self._add(effect, reach)
            elif (
                effect.call
                and (effect.kind in OPAQUE or effect.kind == "destroy")
                and not (effect.host or effect.assumed)
            ):
                self._add_handed(effect, effect.call)

    def _workspaces(self, line: Line, more: list[str]) -> list[Workspace]:
        changing = (
            effect.call
            for effect in line.effects
            if effect.call and effect.kind not in ("read", "reveal") and not effect.host
        )
        folders = dict.fromkeys([line.request.cwd, *(call.cwd for call in changing if call.cwd)])
        found = [
            workspaces.find(folder, line.request.project) for folder in list(folders)[1:20] if os.path.isdir(folder)
        ]
        walked: list[Workspace] = []
        for each in (self.home, *(workspaces.find(folder, folder) for folder in more), *found):
            if each.is_walked and not any(self._is_walked_in(each.root, other) for other in walked):
                walked.append(each)
        return walked[:_MOST_WORKSPACES]

    def _is_walked_in(self, path: str, workspace: Workspace) -> bool:
        return is_within(path, workspace.root) and self._rules.gap_above(path, workspace.root) in (None, "rebuildable")

    def covers(self, path: str) -> bool:
        """Whether a walked workspace takes care of the path."""
        folder = path if os.path.isdir(path) and not os.path.islink(path) else os.path.dirname(path)
        if folder not in self._covered:
            self._covered[folder] = any(self._is_walked_in(folder, each) for each in self.walked)
        return self._covered[folder]

    def keeps(self, path: str) -> bool:
        return self.covers(path) or path in self.named or any(self.named.get(folder) for folder in with_parents(path))

    def is_seen(self, effect: Effect) -> bool:
        """Whether its program stands in a walked workspace."""
        return (
            bool(effect.call and effect.call.cwd)
            and effect.call is not None
            and self.covers(os.path.realpath(effect.call.cwd))
        )

    def _is_fed_from_inside(self, effect: Effect) -> bool:
        """Whether the names that it is handed, as by `ls | xargs rm`, are likely to lie in a walked workspace."""
        line, programs = self._line, catalog.load(self._line.settings)
        looked_at = (
            each.target for each in line.effects if each.kind in ("read", "move") and each.path and not each.host
        )
        if any("lists_anywhere" in programs.entry(call.program) for call in line.calls):
            return False
        return self.is_seen(effect) and all(self.covers(os.path.realpath(path)) for path in looked_at)

    def _add_discard(self, effect: Effect) -> None:
        if not self.is_seen(effect):
            self.unseen.append(effect)
            return
        self.wanted += [top for each in self.walked for top in each.tops()]
        self.said += [each.root for each in self.walked if not effect.is_nested]
        if effect.rule and effect.rule.get("discards") == "work tree" and effect.call:
            top = os.path.realpath(os.path.join(effect.call.cwd, effect.call.operands[-1]))
            self._name(top, enters=True)
            self.said += [top] * (not effect.is_nested)

    def _add_handed(self, effect: Effect, call: Call) -> None:
        """For a program of which it is not known what it does to its files."""
        if effect.unpacks and call.cwd and not self.is_seen(effect):
            from shellhook.reach import archives

            # Only what it replaces: a copy of all that it makes would take as long as the unpacking.
            for path in archives.replaced(effect.unpacks, call.cwd, Deadline(_LISTING_SECONDS)):
                self._name(path, enters=False)
        outside = [path for path in handed.paths(call) if not self.covers(path)]
        if outside:
            self.handed_outside.add(call)
        for path in handed.worth_keeping(outside, self._line.request.home):
            if not self._rules.is_own(path):
                self._name(path, enters=False)

    def _add(self, effect: Effect, reach: Reach) -> None:
        targets = reach.targets(effect) if spelling.is_locatable(effect) else None
        is_vague = targets is None or not targets.doubts.isdisjoint({"incomplete", "superset"})
        paths = [*targets.paths, *targets.unnamed] if targets else []
        if is_vague and not (
            all(map(self.covers, targets.starts or paths)) if targets else self._is_fed_from_inside(effect)
        ):
            self.unseen.append(effect)
            origins = [
                path for each in effect.sources if spelling.is_locatable(each) for path in reach.targets(each).paths
            ]
            for path in handed.namesakes(origins) if targets is None else ():
                self._name(path, enters=False)
        if effect.shreds:
            self.shredded += paths
        is_piped = effect.call is not None and "xargs" in effect.call.wrappers
        self.foreseen.update(() if is_vague else paths[:_MOST_SAID])
        if effect.takes and not (is_vague or is_piped):
            (self.implied if effect.is_nested else self.said).extend(paths[:_MOST_SAID])
        enters = effect.recursive or is_vague or bool(effect.sources)
        for path in paths:
            if self.covers(path):
                self.wanted += [path, *(path + ending for ending in COMPANIONS)] if _loses(effect, path) else []
            elif self._is_worth_naming(effect, path):
                self._name(path, enters and _may_be_entered(path, reach.line.request.home))

    def _is_worth_naming(self, effect: Effect, path: str) -> bool:
        if self._rules.is_own(path) or (
            path.startswith(("/dev/", "/proc/", "/sys/")) and not path.startswith("/dev/shm/")
        ):
            return False
        if effect.call is None:
            return True
        is_scratch = not effect.relative and places.is_scratch(path, os.path.realpath(os.path.expanduser("~")))
        if is_scratch and effect.transfer != "move" and not any(map(is_top, with_parents(path))):
            return False
        return _loses(effect, path) or not os.path.isfile(path) or os.path.getsize(path) <= _LONGEST_APPENDED_TO

    def _name(self, path: str, enters: bool) -> None:
        self.named[path] = enters or self.named.get(path, False)
        if places.is_database(path) or os.path.lexists(path + COMPANIONS[0]):
            self.named |= {path + ending: False for ending in COMPANIONS}
        while not os.path.lexists(path := os.path.dirname(path)):
            self.named.setdefault(path, False)  # the line may make the folders on the way


def is_beyond_files(effect: Effect, line: Line) -> bool:
    """Whether what it takes is no file's content or mode on this machine."""
    is_elsewhere = effect.takes and (effect.host or places.is_disk(effect.target))
    is_declared = effect.rule is not None and "beyond_undo" in effect.rule
    return (effect.kind == "destroy" and not is_told_by_files(effect, line)) or bool(is_elsewhere) or is_declared


def is_told_by_files(effect: Effect, line: Line) -> bool:
    """Whether it only says what its call does to a file: rows go from a SQLite file, or modes change."""
    if effect.kind not in ("destroy", "change") or effect.host or not (call := effect.call):
        return False
    beside = [each for each in line.effects if each.call is call and each.path and each.resolved]
    if effect.kind == "change":
        return any(each.kind == "permissions" for each in beside)
    operands = {os.path.basename(word) for word in call.operands}  # and not where its output goes
    written = (each.target for each in beside if each.kind == "write" and os.path.basename(each.target) in operands)
    return any(map(is_sqlite, written))


def goes_beyond(line: Line, aims: Aims) -> bool:
    """Whether the line may destroy something that no checkpoint sees."""
    for effect in (effect for effect in line.effects if not effect.assumed):
        is_seen = bool(aims.walked) if effect.kind == "tool" else aims.is_seen(effect)
        is_opaque = effect.kind in OPAQUE and (effect.kind != "change" or _works_on_files(effect, line, aims))
        is_unwatched = is_opaque and not (effect.host or is_seen or _is_a_typo(line))
        if is_beyond_files(effect, line) or is_unwatched:
            return True
    return any(effect.takes for effect in aims.unseen)


def _works_on_files(change: Effect, line: Line, aims: Aims) -> bool:
    """As `gzip a` and `patch < fix` do, and `git config --global` does not."""
    is_fed = any(effect.kind == "read" and effect.call is change.call for effect in line.effects)
    return bool(change.unpacks) or is_fed or change.call in aims.handed_outside


def _is_a_typo(line: Line) -> bool:
    """Whether it is one command of a name that the person's shell will not find."""
    request = line.request
    if request.source != "shell" or len(line.calls) != 1 or line.assigned or line.effects[0].kind != "unknown":
        return False
    import shutil

    call = line.calls[0]
    is_plain = call.known and not call.wrappers and call.argv[:1] == [call.program]
    return is_plain and "PATH" in request.env and not shutil.which(call.program, path=request.env["PATH"])


def _loses(effect: Effect, path: str) -> bool:
    """False for what only adds to a file, or leaves its content alone."""
    is_append = effect.kind == "write" and effect.call is not None and not (effect.rule or effect.replaces)
    return effect.takes and effect.kind != "permissions" and (not is_append or places.is_database(path))


def _may_be_entered(path: str, home: str) -> bool:
    return not (is_within(home, path) or places.is_vital(path) or places.is_home(path, home))
