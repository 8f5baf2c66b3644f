"""Works out where a line is about to act, so that undo knows what to copy first and what it cannot cover.

The projects that the line runs in are walked whole. Each path that an effect names gets its `PathAction`, by which the
timeline later credits changes to the line. Such a path that no walk comes to is *watched*: copied and compared by
itself. What is not even watched is listed, so that undo can say so.
"""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from shellhook import places
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import FILE_CHANGES, Call, Effect, Line
from shellhook.core.paths import is_within, with_parents
from shellhook.core.vocabulary import Kind
from shellhook.effects.rules import catalog
from shellhook.git.folders import common_folder, is_work_tree_top
from shellhook.git.running import GitError
from shellhook.places import disposable
from shellhook.reach import archives, path_text
from shellhook.reach.line import Reach
from shellhook.system import spellings
from shellhook.undo import databases, workspace
from shellhook.undo.journal_records import PathAction, PathActions, add_action
from shellhook.undo.node import Gap
from shellhook.undo.workspace import Exclusions

OPAQUE: frozenset[Kind] = frozenset({"unknown", "change", "unreadable", "run", "tool"})  # may change any file
_MOST_PROJECTS = 4
_MOST_FOLDERS = 20
_MOST_WORDS = 200
_LISTING_SECONDS = 0.5
_LONGEST_APPENDED_TO = 1_000_000
_ADDED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".orig", ".rej")  # by packers and by patch


class Footprint:
    """Where one line acts. `must_see` gives more projects to walk, each with the paths in it that come first."""

    def __init__(
        self,
        line: Line,
        reach: Reach | None,
        exclusions: Exclusions,
        must_see: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        request = line.request
        must_see = must_see or {}
        self._line = line
        self._exclusions = exclusions
        self._gaps: dict[str, Gap | None] = {}
        self._servers = databases.ServerFolders()
        self._handed_room = workspace.MOST_OUTSIDE_BYTES
        self.workspace = workspace.find(request.cwd, line.settings, request.project)
        # A file tool changes its own files and no other, so no project is walked for it.
        is_file_tool = not request.command and all(effect.kind != "tool" for effect in line.effects)
        self.projects = [] if is_file_tool else self._find_projects(must_see)  # their roots
        self.actions: PathActions = {}
        self.urgent = [path for paths in must_see.values() for path in paths]  # in the projects: looked at first
        self.destroyed: list[str] = []  # read and hashed before the line runs, whatever their times say
        self.taken_by_scripts: list[str] = []  # a person has seen these paths only if they were asked about the line
        self.shredded: list[str] = []
        self.unseen: list[Effect] = []  # effects outside any project, whose files cannot be told
        self.uncovered: list[str] = []  # paths that the line changes, and that nothing keeps
        self.unwatched: list[str] = []  # paths that it may change, and that nothing keeps
        self.writes_unknown_files = False  # in a project, so maybe also in its folders that are not entered
        self.runs_unknown_program = any(effect.kind == "unknown" and not effect.host for effect in line.effects)
        self._in_repositories: set[Call] = set()
        is_typo = _is_a_typo(line)
        for effect in line.effects:
            if effect.host or effect.assumed:
                continue
            if effect.kind == "discard":
                self._add_discard(effect, reach)
            elif effect.kind in FILE_CHANGES and reach:
                self._add_file_effect(effect, reach)
            elif (effect.kind in OPAQUE or effect.kind == "destroy") and not is_typo:
                self._add_opaque(effect)
        self._add_repositories()

    @property
    def is_beyond(self) -> bool:
        """Whether the line destroys something that is neither a file here nor part of a project's repository."""
        effects = (effect for effect in self._line.effects if not effect.assumed)
        beyond = (effect for effect in effects if is_beyond_files(effect, self._line))
        return any("beyond_undo" in (each.rule or {}) or each.call not in self._in_repositories for each in beyond)

    @property
    def may_act_elsewhere(self) -> bool:
        """Whether the line is known to change something that need not be a file of its project."""
        effects = (each for each in self._line.effects if not (each.assumed or each.kind in ("read", "reveal")))
        return any(
            effect.host
            or effect.kind in ("send", "control", "tool")
            or (effect.kind == "change" and effect.rule is not None and "program" in effect.rule)
            for effect in effects
        )

    def _find_projects(self, more: Iterable[str]) -> list[str]:
        line = self._line
        changing = (
            each.call for each in line.effects if each.call and each.kind not in ("read", "reveal") and not each.host
        )
        folders = list(dict.fromkeys([line.request.cwd, *(call.cwd for call in changing if call.cwd)]))
        found = [self.workspace, *(workspace.find(folder, line.settings, folder) for folder in more)]
        found += [
            workspace.find(each, line.settings, line.request.project)
            for each in folders[1:_MOST_FOLDERS]
            if os.path.isdir(each)
        ]
        roots: list[str] = []
        for root, is_project in found:
            is_walked_already = any(
                is_within(root, other) and not self._exclusions.gap_above(root, other) for other in roots
            )
            if is_project and not is_walked_already:
                roots.append(root)
        return roots[:_MOST_PROJECTS]

    def _tops(self) -> list[str]:
        return [top for root in self.projects for top in workspace.folders_to_walk(root)]

    def _gap_at(self, path: str) -> Gap | None:
        """Return why no walk comes to the path, or None. A path outside the projects counts as on another mount."""
        folder = path if workspace.is_real_folder(path) else os.path.dirname(path)
        if folder not in self._gaps:
            gaps = [self._exclusions.gap_above(folder, top) for top in self._tops() if is_within(folder, top)] or [
                "mount"
            ]
            self._gaps[folder] = None if None in gaps else gaps[0]
        return self._gaps[folder]

    def covers(self, path: str) -> bool:
        """Return whether a project's checkpoint has the path, or passes it over as something that tools make again."""
        return self._gap_at(path) in (None, "rebuildable")

    def keeps(self, path: str) -> bool:
        """Return whether the path is covered by a checkpoint, or is watched."""
        is_watched = self.actions.get(path, 0) & PathAction.WATCHED
        return (
            self.covers(path)
            or bool(is_watched)
            or any(self.actions.get(each, 0) & PathAction.WATCHED_BELOW for each in with_parents(path))
        )

    def passes_over(self, path: str) -> bool:
        """Return whether the path lies in a project's folder that tools make again, and is not watched either."""
        return self._gap_at(path) == "rebuildable" and not self.actions.get(path, 0) & PathAction.WATCHED

    def runs_inside(self, effect: Effect) -> bool:
        """Return whether the effect's program runs in a folder that a checkpoint covers."""
        return effect.call is not None and bool(effect.call.cwd) and self.covers(spellings.real_path(effect.call.cwd))

    def _is_fed_from_inside(self, effect: Effect) -> bool:
        """Return whether the names that a program is fed, as by `ls | xargs rm`, are likely to lie in a project."""
        line = self._line
        programs = catalog.load(self._line.settings)
        looked_at = (
            each.target for each in line.effects if each.kind in ("read", "move") and each.path and not each.host
        )
        if any("lists_anywhere" in programs.entry(call.program) for call in line.calls):
            return False
        return self.runs_inside(effect) and all(self.covers(spellings.real_path(path)) for path in looked_at)

    def _add_repositories(self) -> None:
        """Count a line that runs git as action everything in its repository's git folder."""
        programs = catalog.load(self._line.settings)
        changing = {each.call for each in self._line.effects if each.call and each.kind not in ("read", "reveal")}
        for call in changing:
            if call.cwd and not call.host and programs.entry(call.program).get("changes_repository"):
                top = next(filter(is_work_tree_top, with_parents(spellings.real_path(call.cwd))), "")
                if top and self.covers(top):
                    self._note_action(common_folder(top), PathAction.WRITES_BELOW)
                    self._in_repositories.add(call)

    def _add_discard(self, effect: Effect, reach: Reach | None) -> None:
        """Add a git command that throws work away."""
        if not self.runs_inside(effect):
            self.unseen.append(effect)
            return
        self.urgent += self._tops()
        explicit = PathAction(0) if effect.is_nested else PathAction.EXPLICIT
        for root in self.projects:
            self._note_action(root, explicit)
        if effect.rule and effect.rule.get("discards") == "work tree" and effect.call:
            top = spellings.real_path(os.path.join(effect.call.cwd, effect.call.operands[-1]))
            self._note_action(top, PathAction.REMOVES | explicit)
            self.destroyed.append(top)
            if not self.covers(top):
                self._watch(top, is_deep=True)
        if reach is None:
            return
        with suppress(OverBudget, GitError, OSError):
            contents = reach.contents(effect, unentered=disposable.CACHE_FOLDERS)
            for item in (*contents.files, *contents.folders):
                self._note_action(item.path, PathAction.REMOVES if item.is_folder else PathAction.WRITES)
            self.destroyed += [item.path for item in contents.files]
            self.destroyed += [item.path for item in contents.folders if databases.is_server_folder(item.path)]

    def _add_opaque(self, effect: Effect) -> None:
        """Add a program of which it is not known what it does to its files."""
        call = effect.call
        if call is None:
            return
        if effect.kind in OPAQUE and not self.runs_inside(effect):
            self.unwatched.append(spellings.real_path(call.cwd or self._line.request.cwd))
            if effect.unpacks and call.cwd:
                # Only what it replaces: a copy of all that it makes would take as long as the unpacking.
                for path in archives.files_replaced_by(effect.unpacks, call.cwd, Deadline(_LISTING_SECONDS)):
                    self._note_action(path, PathAction.WRITES)
                    self._watch(path, is_deep=False)
        for path in _handed_paths(call, is_known=effect.kind != "unknown"):
            if not (self.keeps(path) or self._exclusions.is_own(path) or self._gap_at(path) == "database"):
                self._add_handed(path, call)

    def _add_handed(self, path: str, call: Call) -> None:
        """Watch a path that a program is handed, if it is small. Most programs only read what they are handed."""
        if not os.path.exists(path):
            self._watch(path, is_deep=True)
            return
        if not workspace.may_hold_users_work(path) or self._servers.around(path + "/"):
            return
        is_around = bool(call.cwd) and is_within(spellings.real_path(call.cwd), path)
        size = None if is_around else workspace.size_if_small(path, self._exclusions, self._handed_room)
        if size is None:
            self.unwatched.append(path)
            return
        self._handed_room -= size
        self._watch(path, is_deep=True)
        if os.path.isfile(path):  # with the names that it may get or replace
            stem, ending = os.path.splitext(path)
            others = [stem] if ending in _ADDED_ENDINGS else [path + each for each in _ADDED_ENDINGS]
            for other in others:
                self._watch(other, is_deep=False)

    def _add_file_effect(self, effect: Effect, reach: Reach) -> None:
        """Add an effect whose kind of change to its files is known."""
        targets = reach.targets(effect) if path_text.is_locatable(effect) else None
        is_vague = targets is None or not targets.doubts.isdisjoint({"incomplete", "superset"})
        paths = [*targets.paths, *targets.unnamed] if targets else []
        is_inside = all(map(self.covers, targets.starts or paths)) if targets else self._is_fed_from_inside(effect)
        if is_vague and not is_inside:
            self.unseen.append(effect)
            if targets is None:
                self._watch_namesakes(effect, reach)
            self._watch_likely_folders(effect)
        if is_vague and is_inside and effect.kind in ("write", "overwrite"):
            self.writes_unknown_files = True
        if effect.shreds:
            self.shredded += paths
        is_deep = effect.recursive or is_vague or bool(effect.sources)
        is_piped = effect.call is not None and "xargs" in effect.call.wrappers
        action = PathAction(0) if targets and "superset" in targets.doubts else _action_of(effect, is_deep)
        if effect.takes and not (is_vague or is_piped):
            if effect.is_nested:
                self.taken_by_scripts += paths
            else:
                action |= PathAction.EXPLICIT
        for path in paths:
            for written in targets.filled.get(path, [path]) if targets else [path]:
                self._note_action(written, action)
            if _loses(effect, path):
                self._add_loss(path, is_destroyed=effect.kind != "move" and not is_vague)
            self._cover(effect, path, is_deep)

    def _watch_likely_folders(self, effect: Effect) -> None:
        """Treat the folder in which an unknown name lies, as in `cp "$f" ~/old/"$name"`, as handed to the program."""
        for start in [path_text.known_part(effect)] if effect.path else effect.roots:
            path = spellings.real_path(start)
            if effect.takes and effect.call and os.path.exists(path) and not self.keeps(path):
                self._add_handed(path, effect.call)

    def _watch_namesakes(self, effect: Effect, reach: Reach) -> None:
        sources = filter(path_text.is_locatable, effect.sources)
        for path in _namesakes([path for source in sources for path in reach.targets(source).paths]):
            self._watch(path, is_deep=False)

    def _add_loss(self, path: str, is_destroyed: bool) -> None:
        with_companions = [path, *(path + ending for ending in databases.COMPANIONS)]
        if self.covers(path):
            self.urgent += with_companions
        if is_destroyed:
            self.destroyed += with_companions

    def _cover(self, effect: Effect, path: str, is_deep: bool) -> None:
        """Have a path that the effect acts on watched, unless a walk comes to it. Or note that nothing will."""
        gap = self._gap_at(path)
        home = self._line.request.home
        if gap is None or self._exclusions.is_own(path) or _is_device(path):
            return
        if gap == "rebuildable":
            is_below = self._gap_at(os.path.dirname(path)) == gap
            if not (is_below and effect.takes) or self._exclusions.is_ignored(path):
                return
            if not (effect.bulk or effect.glob or os.path.isdir(path) or _appends_to_large_file(effect, path)):
                self._watch(path, is_deep=False)  # a file that is picked out by name may well have been patched by hand
            else:
                noted = self.unwatched if effect.kind == "delete" else self.uncovered
                noted.append(path)
        elif server := self._servers.around(path):
            if effect.kind == "delete":
                self._note_action(server, PathAction.REMOVES)
                self._watch(server, is_deep=True)
            else:
                self.uncovered.append(path)
        elif effect.call and _is_scratch(effect, path, home):
            self.unwatched.append(path)
        elif _appends_to_large_file(effect, path):
            self.uncovered.append(path)
        elif is_deep and os.path.isdir(path) and not _may_be_entered(path, home):
            self._watch(path, is_deep=False)
            if effect.takes:
                self.uncovered.append(path)
        else:
            self._watch(path, is_deep)

    def _note_action(self, path: str, action: PathAction) -> None:
        """Note an action on a path. A write may also make the folders on the way."""
        add_action(self.actions, path, action)
        if action & (PathAction.WRITES | PathAction.WRITES_BELOW):
            for folder in _missing_parents(path):
                add_action(self.actions, folder, PathAction.WRITES)

    def _watch(self, path: str, is_deep: bool) -> None:
        self._note_action(path, PathAction.WATCHED | PathAction.WATCHED_BELOW if is_deep else PathAction.WATCHED)
        others = list(_missing_parents(path))
        if places.is_database(path) or os.path.lexists(path + databases.WAL):
            others += [path + ending for ending in databases.COMPANIONS]
        for other in others:
            self._note_action(other, PathAction.WATCHED)


def _action_of(effect: Effect, is_deep: bool) -> PathAction:
    if effect.kind in ("delete", "move"):
        return PathAction.REMOVES
    if effect.kind == "permissions":
        return PathAction.SETS_MODE
    return PathAction.WRITES_BELOW if is_deep else PathAction.WRITES


def _missing_parents(path: str) -> Iterable[str]:
    """Yield the folders above a path that do not exist yet."""
    while not os.path.lexists(path := os.path.dirname(path)):
        yield path


def _handed_paths(call: Call, is_known: bool) -> list[str]:
    """Return the real paths of a call's arguments that exist, or that spell a new name in a folder that does."""
    words = [word.rpartition("=")[2] if word.startswith("-") else word for word in call.argv[1 : _MOST_WORDS + 1]]
    found = []
    for word in words:
        if not word or word.startswith("-") or "\0" in word:
            continue
        path = os.path.join(call.cwd, word)
        is_new = "/" in word and workspace.may_hold_users_work(spellings.real_path(os.path.dirname(path)))
        is_subcommand = is_known and word == call.argv[1] and "/" not in word and os.path.isdir(path)  # `npm test`
        if path.startswith("/") and (os.access(path, os.F_OK) or is_new) and not is_subcommand:
            found.append(spellings.real_path(path))
    return found


def _namesakes(sources: list[str]) -> list[str]:
    """Return the files beside these that differ only in their ending, on which a loop that renames them may land."""
    stems = {os.path.splitext(path)[0] for path in sources}
    folders = [folder for folder in set(map(os.path.dirname, sources)) if os.access(folder + "/", os.R_OK)]
    beside = (f"{folder}/{name}" for folder in folders for name in os.listdir(folder))
    return [path for path in beside if os.path.splitext(path)[0] in stems or path in stems]


def is_beyond_files(effect: Effect, line: Line) -> bool:
    """Return whether an effect takes something other than a file's content or mode on this machine."""
    is_elsewhere = effect.takes and (effect.host or places.is_disk(effect.target))
    is_declared = effect.rule is not None and "beyond_undo" in effect.rule
    return (
        (effect.kind == "destroy" and not only_describes_a_file_change(effect, line))
        or bool(is_elsewhere)
        or is_declared
    )


def only_describes_a_file_change(effect: Effect, line: Line) -> bool:
    """Return whether an effect only describes its call's change to a file: to its SQLite rows, or to its mode."""
    if effect.kind not in ("destroy", "change") or effect.host or not (call := effect.call):
        return False
    beside = [each for each in line.effects if each.call is call and each.path and each.resolved]
    if effect.kind == "change":
        return any(each.kind == "permissions" for each in beside)
    operands = {os.path.basename(word) for word in call.operands}  # and not where its output goes
    written = (each.target for each in beside if each.kind == "write" and os.path.basename(each.target) in operands)
    return any(map(databases.is_sqlite, written))


def _is_a_typo(line: Line) -> bool:
    """Return whether the line is one command, of a name that the person's shell will not find."""
    request = line.request
    if request.source != "shell" or len(line.calls) != 1 or line.assigned or not line.effects:
        return False
    call = line.calls[0]
    is_plain = (
        line.effects[0].kind == "unknown" and call.known and not call.wrappers and call.argv[:1] == [call.program]
    )
    return is_plain and "PATH" in request.env and not shutil.which(call.program, path=request.env["PATH"])


def _loses(effect: Effect, path: str) -> bool:
    """Return False for an effect that only adds to a file, or leaves its content alone."""
    is_append = effect.kind == "write" and effect.call is not None and not (effect.rule or effect.replaces)
    return effect.takes and effect.kind != "permissions" and (not is_append or places.is_database(path))


def _appends_to_large_file(effect: Effect, path: str) -> bool:
    """Return whether a command only adds to a file that would be costly to copy, such as a log."""
    is_append = effect.call is not None and not _loses(effect, path)
    return is_append and os.path.isfile(path) and os.path.getsize(path) > _LONGEST_APPENDED_TO


def _is_device(path: str) -> bool:
    return path.startswith(("/dev/", "/proc/", "/sys/")) and not path.startswith("/dev/shm/")


def _is_scratch(effect: Effect, path: str, home: str) -> bool:
    is_temporary = not effect.relative and places.is_scratch(path, spellings.real_path(home))
    return is_temporary and effect.transfer != "move" and not any(map(is_work_tree_top, with_parents(path)))


def _may_be_entered(path: str, home: str) -> bool:
    return not (is_within(home, path) or places.is_vital(path) or places.is_home(path, home))
