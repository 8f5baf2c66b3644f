"""Does the checker's work that nobody waits for, in threads, while the person reads, types or runs a command."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from shellhook import gate, settings
from shellhook.core.model import Settings
from shellhook.core.paths import is_within
from shellhook.system import processes
from shellhook.undo import Caller, upkeep

_UPKEEP_SECONDS = 600
_QUIET_SECONDS = 1  # before upkeep starts
_STOP_SECONDS = 0.2  # for a paused thread to reach a point where it can stop
_SERVER_POLL_SECONDS = 0.5
_SERVER_WATCH_SECONDS = 60  # the changes of a line that runs longer are graded unsure anyway


class Background:
    """Finishes the checkpoints that a line had no time for, and does the undo store's upkeep."""

    def __init__(self) -> None:
        self._stop = threading.Event()  # of the newest thread
        self._scanning = threading.Lock()
        self._upkeeping = threading.Lock()
        self._settings: Settings | None = None  # of the newest thread
        self._notices: list[str] = []
        self._next_upkeep = 0.0
        self._unfinished: list[gate.Run] = []
        self._scanned_folders: set[str] = set()  # these need no look ahead before the next line

    def pause(self) -> None:
        """Tell the work to stop soon, because the shell needs the workspace."""
        self._stop.set()

    def resume(self, run: gate.Run | None, loaded: Settings, was_paused: bool) -> None:
        """Go on with whatever is left to do, including the rest of `run`."""
        if run and run.is_unfinished:
            self._unfinished.append(run)
            self._scanned_folders.discard(run.caller.cwd)
        if self._unfinished or was_paused or time.monotonic() >= self._next_upkeep:
            self._next_upkeep = time.monotonic() + _UPKEEP_SECONDS
            self._start(loaded)

    @contextmanager
    def stopped(self) -> Iterator[bool]:
        """Keep all work stopped within the block. Yield False if some of it did not stop in time."""
        self.pause()
        with ExitStack() as held:
            is_stopped = True
            for lock in (self._scanning, self._upkeeping):
                if lock.acquire(timeout=_STOP_SECONDS):
                    held.callback(lock.release)
                else:
                    is_stopped = False
            yield is_stopped
        if self._settings:
            self._start(self._settings)

    def look_ahead(self, caller: Caller, loaded: Settings) -> None:
        """Scan a new or large workspace while a line is being typed, so that Enter finds little left to do."""
        if caller.cwd not in self._scanned_folders and loaded["undo.enabled"]:
            self._scanned_folders.add(caller.cwd)
            self._start(loaded, ahead=Caller(caller.author, caller.cwd))

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def _start(self, loaded: Settings, ahead: Caller | None = None) -> None:
        self.pause()
        self._stop = threading.Event()
        self._settings = loaded
        threading.Thread(target=self._work, args=(loaded, ahead, self._stop.is_set), daemon=True).start()

    def _work(self, loaded: Settings, ahead: Caller | None, must_stop: Callable[[], bool]) -> None:
        with self._scanning:
            if ahead and not must_stop():
                self._unfinished.insert(0, gate.look_ahead(ahead, loaded))
            while self._unfinished and not must_stop():
                run = self._unfinished[-1]
                self._notices += run.finish(must_stop)
                if not must_stop():
                    self._unfinished.remove(run)
        time.sleep(_QUIET_SECONDS)
        with self._upkeeping:
            if not must_stop():
                upkeep.run_if_due(loaded, must_stop)


class ServerWatch:
    """Finds out whether a running line is a server. Its status cannot tell, since many catch Ctrl-C and exit 0."""

    def __init__(self, shell_pid: int) -> None:
        self._shell_pid = shell_pid
        self._started = time.monotonic()
        self._has_ended = threading.Event()
        self._last_two_polls: list[bool] = []
        threading.Thread(target=self._poll, daemon=True).start()

    def end(self) -> bool:
        """Return whether the line was listening until it ended. The very last poll may have met it shutting down."""
        self._has_ended.set()
        return any(self._last_two_polls)

    def _poll(self) -> None:
        while not self._has_ended.wait(_SERVER_POLL_SECONDS):
            age = time.monotonic() - self._started
            if age >= _SERVER_WATCH_SECONDS:
                return
            is_listening = processes.is_listening_below(self._shell_pid, younger_than=age)
            self._last_two_polls = [*self._last_two_polls[-1:], is_listening]


class DeadFolders:
    """The folders that do not answer. Each costs one timeout, and is then avoided until a probe of it returns."""

    def __init__(self) -> None:
        self._being_probed: set[str] = set()

    def suspect(self, folder: str) -> None:
        """Probe a folder in which a check got stuck. If a path in the line was to blame, the probe returns at once."""
        self._being_probed.add(folder)
        threading.Thread(target=self._probe, args=(folder,), daemon=True).start()

    def __contains__(self, folder: str) -> bool:
        return any(is_within(folder, dead) for dead in list(self._being_probed))

    def _probe(self, folder: str) -> None:
        try:
            settings.load(folder)
        finally:
            self._being_probed.discard(folder)
