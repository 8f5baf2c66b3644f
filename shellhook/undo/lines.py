"""What the gate does for undo around each line or tool call. Each returns what to tell the caller.

A failure is a notice too, and never stops the line.
"""

from __future__ import annotations

import os
import time

from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within, short_path
from shellhook.store import masking
from shellhook.undo import AT_ITS_EVENT, jobs, recording
from shellhook.undo import watch as watches
from shellhook.undo import workspace as workspaces
from shellhook.undo.ending import Ending
from shellhook.undo.entry import Entry, is_taken, new_id
from shellhook.undo.recording import Patience, Recorder
from shellhook.undo.store import Busy, Store
from shellhook.undo.watch import Watch
from shellhook.undo.workspace import Rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Line, Settings
    from shellhook.undo import Caller
    from shellhook.undo.aims import Aims

_LONGEST_COMMAND = 500
_FILE_TOOL_NS = 600_000_000_000  # time enough for the host's own question


def begin(line: Line, caller: Caller, is_promised: bool = False) -> list[str]:
    """Call just before a line that is not proven read-only runs."""
    return _guarded(lambda: _begin(line, caller, is_promised))


def end_own(caller: Caller, settings: Settings) -> list[str]:
    """Call when the caller's line has ended: at the prompt, or at the host's after-tool event."""
    return _end(Ending(caller).if_own, caller, settings, is_late=False)


def end_due(caller: Caller, settings: Settings, of_anyone: bool = False) -> list[str]:
    """Call at any other call, which ends the entries whose end would not be heard of."""
    return _end(Ending(caller, of_anyone).if_due, caller, settings)


def end_around(caller: Caller, settings: Settings) -> None:
    """Call when an agent is at work, which ends the line that its host runs in."""
    _end(Ending(caller).if_around, caller, settings)


def look_again(caller: Caller, settings: Settings, starts_now: bool) -> None:
    """Keep what has changed while the caller's call may have been waiting for the person."""
    store = Store()
    try:
        for watch in watches.read_all(store):
            if (watch.author, watch.call) == (caller.author, caller.call) and not watch.listens_until:
                workspace = workspaces.Workspace(watch.entry.root, watch.entry.is_walked)
                Recorder(store, workspace, settings, Patience.whole(settings)).look_again(watch.name, starts_now)
    except (Busy, OSError, UserError):
        pass


def look_ahead(caller: Caller, settings: Settings, is_interrupted: Callable[[], bool]) -> list[str]:
    """Bring the checkpoint of the caller's workspace up to date, while nobody waits. Enter will tell of a failure."""
    try:
        if (here := workspaces.find(caller.cwd)).is_walked:
            recorder = Recorder(Store().prepare(), here, settings, Patience.whole(settings))
            recorder.start_anew()
            recorder.go_on(is_interrupted)
            return _losses([recorder], caller, is_late=True)
    except (OSError, UserError):
        pass
    return []


def go_on(caller: Caller, is_interrupted: Callable[[], bool]) -> list[str]:
    """Finish what a waiting person was spared."""

    def finish() -> list[str]:
        for recorder in caller.unfinished:
            recorder.go_on(is_interrupted)
        return _losses(caller.unfinished, caller, is_late=True)

    return _guarded(finish)


def keep_up(settings: Settings) -> None:
    """Expire and trim, if that is due and nobody else is at work in the store."""
    try:
        if (store := Store()).needs_upkeep():
            from shellhook.undo import upkeep

            upkeep.run(store, settings, seconds=0)
    except (Busy, OSError, UserError):
        pass


def _losses(recorders: list[Recorder], caller: Caller, is_late: bool) -> list[str]:
    """What to tell the caller of their own lines that these have ended."""
    own = [watch for recorder in recorders for watch in recorder.ended if watch.author == caller.author]
    caller.has_begun |= any(watch.jobs for watch in own)
    untold = [notice for watch in own for notice in watch.untold]
    if not any(is_taken(versions) for watch in own for versions in watch.entry.changes.values()):
        return untold
    from shellhook.undo import losses

    return untold + [notice for watch in own if (notice := losses.notice(Store(), watch, is_late))]


def _guarded(step: Callable[[], list[str]]) -> list[str]:
    try:
        return step()
    except Busy:
        reason = tr("another process is using the store")
    except Exception as error:
        reason = str(error) if isinstance(error, UserError | OSError) else f"{type(error).__name__}: {error}"
    return [tr("no checkpoint was taken, so this cannot be undone: {reason}", reason=reason)]


def _end(ends: Callable[[Watch], bool], caller: Caller, settings: Settings, is_late: bool = True) -> list[str]:
    caller.looked_at = time.time_ns()
    patience = Patience.of(caller, settings)
    return _guarded(lambda: _sum_up(recording.end_where(Store(), settings, patience, ends), caller, is_late))


def _sum_up(recorders: list[Recorder], caller: Caller, is_late: bool = True) -> list[str]:
    caller.unfinished += [recorder for recorder in recorders if not recorder.is_done]
    return _losses(recorders, caller, is_late)


def _begin(line: Line, caller: Caller, is_promised: bool) -> list[str]:
    from shellhook.undo.aims import Aims, goes_beyond

    changing = [effect for effect in line.effects if effect.kind not in ("read", "reveal")]
    if changing and all(effect.rule and "no_entry" in effect.rule for effect in changing):
        return []
    settings, reach = line.settings, None
    if any(effect.path for effect in changing):
        from shellhook.reach.line import Reach

        reach = Reach(line, settings["undo.deadline_seconds"] or None)
    aims = Aims(line, reach, Rules(settings), caller.must_see)
    is_beyond = goes_beyond(line, aims)
    if not (aims.walked or aims.named or is_beyond):
        return []
    store, identifier, recorders = Store().prepare(), new_id(), []
    shredded, notices = _shred(store, aims)
    is_hurried = False
    is_at_home = any(each.root == aims.home.root for each in aims.walked)
    for workspace in aims.walked if is_at_home else [aims.home, *aims.walked]:
        watch = _watch(line, caller, Entry(identifier, line.request.actor, workspace.root, 0))
        watch.entry.is_walked, watch.said = workspace in aims.walked, aims.said + aims.implied * is_promised
        if line.request.actor == "agent":
            watch.entry.notes.foreseen |= aims.foreseen
        if workspace.root == aims.home.root:
            watch.named = aims.named
            if is_beyond:
                watch.entry.mark("beyond")
        if aims.is_file_tool and watch.until != AT_ITS_EVENT:
            watch.longest = _FILE_TOOL_NS
        recorder = Recorder(store, workspace, settings, Patience.of(caller, settings, is_promised))
        recorder.keeper.shredded = shredded
        tops = workspace.tops()
        recorder.begin(
            watch, [path for path in aims.wanted if any(is_within(path, top) for top in tops)], caller.looked_at
        )
        caller.has_begun = True
        recorders.append(recorder)
        is_hurried |= "hurried" in watch.entry.marks
    caller.entry, caller.is_whole = identifier, not is_hurried
    return notices + _sum_up(recorders, caller)


def _shred(store: Store, aims: Aims) -> tuple[set[str], list[str]]:
    if not aims.shredded:
        return set(), []
    from shellhook.undo import upkeep

    files, count = upkeep.shred(store, aims.shredded)
    return files, [tr("removed undo's copies of what is being shredded")] if count else []


def _watch(line: Line, caller: Caller, entry: Entry) -> Watch:
    request = line.request
    targets = " ".join(short_path(effect.target, request.cwd) for effect in request.effects if effect.kind != "tool")
    command = masking.mask(request.command[: 10 * _LONGEST_COMMAND]) or f"{request.tool} {targets}".strip()
    entry.command, entry.cwd = text.shorten(command, _LONGEST_COMMAND), os.path.realpath(request.cwd)
    entry.source, entry.session, entry.turn = request.source, request.session, caller.turn
    watch = Watch(entry, caller.author, caller.until)
    watch.call, watch.transcript, watch.longest = caller.call, caller.transcript, int(caller.longest_seconds * 1e9)
    watch.around, watch.may_go_on = caller.around, caller.is_background or line.starts_job
    watch.earlier_jobs = jobs.running(caller.until) if caller.until.isdecimal() else []
    return watch
