"""A host's warm checker, which answers hook events without starting Python. It leaves when its host does.

The other end is the launcher, `config/plugin/hooks/shellhook.sh`. The two meet in a private folder:

1. The launcher writes the event into a file that is named after its process id, PID, and sends `call` over a FIFO.
2. While the event is being judged, the checker keeps writing a heartbeat into PID.busy.
3. The checker replaces the file PID with the answer, and sends the launcher SIGUSR1.

After a signal with no answer, or two seconds with no heartbeat, the launcher has a fresh process judge the event.

An event must be judged in its own hook's environment and folder, and a process has only one of each. So the checker
hands each job to a forked worker, which does one job at a time. A worker's memory grows as it touches the pages that it
shares with the checker, so there is a second one only while two jobs overlap, and none while the host is idle.
"""

import gc
import json
import os
import select
import signal
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from shellhook.agents.hook import answers
from shellhook.agents.hook.answers import HookOutput, LaterWork
from shellhook.agents.hook.follow_ups import SHORTEST_PAUSE_SECONDS, FollowUp
from shellhook.checker import channel, fifos
from shellhook.checker.channel import Channel, Message, escaped
from shellhook.core import folders, installation, limits
from shellhook.system import processes

_TICK_SECONDS = 0.5
_QUIET_SECONDS = 1  # tidying waits for such a gap between events, so that it is not in the next one's way
_LONGEST_DELAY_SECONDS = 30  # of a tidying, if no such gap comes
_LEAVING_SECONDS = 10  # for the follow-ups that are left when the checker must go
_FIRST_WORKER_IDLE_SECONDS = 30  # long enough to stay warm while a model thinks
_SPARE_WORKER_IDLE_SECONDS = 2
_MOST_WORKERS = 32
_MOST_HEADER_BYTES = 1 << 14
_CHUNK_BYTES = 1 << 16


def serve(host: int, later: list[LaterWork], replace: bool) -> None:
    """Become the checker of the host with this process id, or hand the work to the checker that it already has."""
    # `shellhook hook` may have been run with no folder named, and such a call still needs its follow-ups.
    usual_place = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
    folder = os.environ.get("SHELLHOOK_CHECKER") or f"{usual_place}/{fifos.HOST_PREFIX}{host}"
    jobs = _follow_up_jobs(later, os.environ)
    host_identity = processes.identity(host)
    if host_identity and (claimed := _claim(folder, replace)):
        try:
            _Checker(claimed, host, host_identity, jobs).run()
        finally:
            claimed.remove()
    elif jobs and not (host_identity and _hand_over(folder, jobs)):
        # There can be no checker. Do what needs no waiting: a watch can only be ended, and only if the host has gone.
        for job in jobs:
            if job.follow_up and (job.follow_up.kind == "tidy" or not host_identity):
                job.follow_up.run(has_host_gone=True)


def _claim(folder: str, replace: bool) -> fifos.Fifos | None:
    place, name = os.path.split(folder)
    try:
        return fifos.claim(name, [place], replace)
    except OSError:
        return None


@dataclass(eq=False)
class _Job:
    """Either an event to answer, or a follow-up."""

    launcher: int = 0  # the process that waits for the event's answer
    follow_up: FollowUp | None = None
    env: dict[str, str] = field(default_factory=dict)  # for the follow-up
    due: float = field(default_factory=time.monotonic)
    has_host_gone: bool = False

    @property
    def tidying(self) -> FollowUp | None:
        return self.follow_up if self.follow_up and self.follow_up.kind == "tidy" else None


def _follow_up_jobs(later: list[LaterWork], env: Mapping[str, str]) -> list[_Job]:
    now = time.monotonic()
    delays = {"tidy": _QUIET_SECONDS, "watch": SHORTEST_PAUSE_SECONDS}
    return [_Job(follow_up=FollowUp.from_work(work), env=dict(env), due=now + delays[work.kind]) for work in later]


def _encode(jobs: list[_Job]) -> bytes:
    """Return the jobs as one line of JSON."""
    return json.dumps(jobs, default=vars).encode() + b"\n"


def _decode(line: bytes) -> list[_Job]:
    def job(follow_up: dict[str, Any] | None, **fields: Any) -> _Job:
        return _Job(follow_up=FollowUp(**follow_up) if follow_up else None, **fields)

    return [job(**fields) for fields in json.loads(line)]


def _receive_jobs(connection: socket.socket) -> list[_Job]:
    """Read one line. The checker and a worker speak in turn, so nothing can follow it."""
    line = b""
    while not line.endswith(b"\n"):
        chunk = connection.recv(_CHUNK_BYTES)
        if not chunk:
            raise EOFError
        line += chunk
    return _decode(line)


def _hand_over(folder: str, jobs: list[_Job]) -> bool:
    """Give follow-ups to a running checker, in the file PID.later. Return whether that worked."""
    if not fifos.is_served(folder):
        return False
    try:
        Path(folder, f"{os.getpid()}.later").write_bytes(_encode(jobs))
        with open(os.open(folder + "/request", os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as requests:
            requests.write(b"\0[%d later\0]\0" % os.getpid())
    except OSError:
        return False
    return True


@dataclass(eq=False)
class _Worker:
    """The checker's view of a worker process."""

    pid: int
    connection: socket.socket
    job: _Job | None = None
    idle_since: float = 0


class _Checker:
    """Queues the jobs, hands them to workers, and ends a worker that takes too long. It judges nothing itself."""

    def __init__(self, claimed: fifos.Fifos, host: int, host_identity: float, jobs: list[_Job]) -> None:
        self._fifos = claimed
        self._folder = claimed.folder
        self._host = host
        self._host_identity = host_identity
        self._channel = Channel(claimed.requests, claimed.replies, lambda: None)
        self._code_stamp = channel.code_stamp()
        self._queue = jobs
        self._workers: list[_Worker] = []  # the oldest comes first, and is preferred, since its caches are warm
        self._leaves_at: float | None = None

    def run(self) -> None:
        gc.freeze()  # otherwise each worker's first collection would touch, and so copy, every page
        next_tick = 0.0
        while not self._is_finished():
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + _TICK_SECONDS
                self._tick()
            self._start_due_jobs()
            self._wait_for_news(until=next_tick)
        for worker in self._busy_workers():
            self._end_worker(worker)

    def _is_finished(self) -> bool:
        if self._leaves_at is None:
            return False
        return not (self._queue or self._busy_workers()) or time.monotonic() >= self._leaves_at

    def _has_host_gone(self) -> bool:
        return processes.identity(self._host) != self._host_identity

    def _busy_workers(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.job]

    def _wait_for_news(self, until: float) -> None:
        """Wait for a message, for a worker to finish, or for the next job to be due."""
        now = time.monotonic()
        until = min([until, *(job.due for job in self._queue if job.due > now)])
        descriptors = [self._fifos.requests, *(worker.connection.fileno() for worker in self._workers)]
        ready = select.select(descriptors, [], [], max(0.0, until - now))[0]
        for worker in [worker for worker in self._workers if worker.connection.fileno() in ready]:
            self._collect(worker)
        if self._fifos.requests in ready:
            for message in self._channel.take_arrived():
                self._handle(message)

    def _handle(self, message: Message) -> None:
        if not message.id.isdecimal():
            return
        if message.kind == "later":
            with suppress(OSError, ValueError, TypeError):
                path = Path(self._folder, f"{message.id}.later")
                jobs = _decode(path.read_bytes())
                path.unlink()
                self._add_follow_ups(jobs)
        elif self._leaves_at or channel.code_stamp() != self._code_stamp:  # shellhook has been upgraded
            self._start_leaving()
            with suppress(OSError):
                os.kill(int(message.id), signal.SIGUSR1)  # with no answer, the launcher turns to a fresh process
        else:
            self._queue.insert(0, _Job(launcher=int(message.id)))
            for job in self._queue:
                if job.tidying:
                    job.due = min(time.monotonic() + _QUIET_SECONDS, job.tidying.began + _LONGEST_DELAY_SECONDS)

    def _add_follow_ups(self, jobs: list[_Job]) -> None:
        for job in jobs:
            if self._leaves_at:
                job.due = 0
                job.has_host_gone = True
            if not self._join_queued_tidying(job):
                self._queue.append(job)

    def _join_queued_tidying(self, job: _Job) -> bool:
        """Let one tidying serve all calls from the same folder and environment. Return whether one serves this job."""
        if not (new := job.tidying):
            return False
        for other in self._queue:
            queued = other.tidying
            if queued and other.env == job.env and queued.caller_fields["cwd"] == new.caller_fields["cwd"]:
                if new.is_checkpoint_unfinished:
                    queued.is_checkpoint_unfinished = True
                return True
        return False

    def _start_leaving(self) -> None:
        """Take no more events, and make all follow-ups due at once."""
        if self._leaves_at:
            return
        self._fifos.remove()
        self._leaves_at = time.monotonic() + _LEAVING_SECONDS
        has_host_gone = self._has_host_gone()
        for job in self._queue:
            job.due = 0
            job.has_host_gone = has_host_gone

    def _start_due_jobs(self) -> None:
        for job in [job for job in self._queue if job.due <= time.monotonic()]:
            if job.follow_up and job.follow_up.is_needless:
                self._queue.remove(job)
                continue
            worker = next((worker for worker in self._workers if not worker.job), None)
            if worker is None:
                if len(self._workers) >= _MOST_WORKERS:
                    return
                if job.tidying and self._workers:
                    continue  # it can wait for a worker to be free
                worker = self._fork_worker()
            self._queue.remove(job)
            worker.job = job
            with suppress(OSError):  # if the worker has died, `_collect` finds that out
                worker.connection.sendall(_encode([job]))

    def _fork_worker(self) -> _Worker:
        checker_end, worker_end = socket.socketpair()
        if pid := os.fork():
            worker_end.close()
            self._workers.append(_Worker(pid, checker_end))
            return self._workers[-1]
        try:
            os.close(self._fifos.requests)
            os.close(self._fifos.replies)
            for connection in (checker_end, *(worker.connection for worker in self._workers)):
                connection.close()
            _work_forever(worker_end, self._folder, self._host)
        finally:
            os._exit(0)

    def _collect(self, worker: _Worker) -> None:
        """Take the follow-ups that a worker reports when it has done its job, or notice that it has died."""
        try:
            self._add_follow_ups(_receive_jobs(worker.connection))
        except (EOFError, OSError):
            self._end_worker(worker)
        worker.job = None
        worker.idle_since = time.monotonic()

    def _end_worker(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.connection.close()
        with suppress(ProcessLookupError):  # it may have died, and been reaped, already
            os.kill(worker.pid, signal.SIGKILL)
        if worker.job and worker.job.launcher:
            _wake(self._folder, worker.job.launcher)

    def _tick(self) -> None:
        if self._has_host_gone() or not self._fifos.are_in_place():
            self._start_leaving()
        self._end_late_and_idle_workers()
        with suppress(OSError):
            self._write_heartbeats()
            self._remove_files_of_ended_launchers()
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass

    def _end_late_and_idle_workers(self) -> None:
        now = time.monotonic()
        for position, worker in enumerate(list(self._workers)):
            job = worker.job
            if job is None:
                longest_idle = _SPARE_WORKER_IDLE_SECONDS if position else _FIRST_WORKER_IDLE_SECONDS
                if now - worker.idle_since > longest_idle:
                    self._end_worker(worker)
            elif job.launcher and now - job.due > answers.DEADLINE_SECONDS:
                _write_answer(self._folder, job.launcher, HookOutput(answers.DENY, "", answers.TOO_LATE))
                self._end_worker(worker)

    def _write_heartbeats(self) -> None:
        for job in (*self._queue, *(worker.job for worker in self._workers)):
            if job and job.launcher:
                Path(self._folder, f"{job.launcher}.busy").write_text(".")

    def _remove_files_of_ended_launchers(self) -> None:
        for name in os.listdir(self._folder):
            pid, _, ending = name.partition(".")
            if pid.isdecimal() and ending != "later" and not processes.is_running(int(pid)):
                os.unlink(f"{self._folder}/{name}")


def _work_forever(connection: socket.socket, folder: str, host: int) -> NoReturn:
    """Be a worker: do each job that the checker sends, and reply with the jobs that follow from it."""
    while True:
        [job] = _receive_jobs(connection)
        next_jobs = _follow_up(job, job.follow_up, host) if job.follow_up else _answer(job.launcher, folder, host)
        connection.sendall(_encode(next_jobs))
        gc.collect(0)  # the job's garbage, while nobody is waiting


def _follow_up(job: _Job, follow_up: FollowUp, host: int) -> list[_Job]:
    _switch_to(job.env, "/")
    if pause := follow_up.run(job.has_host_gone):
        job.due = time.monotonic() + pause
        return [job]
    if follow_up.kind == "watch" and not job.has_host_gone and processes.identity(host) is None:
        follow_up.run(has_host_gone=True)  # the host went during this look
    return []


def _answer(launcher: int, folder: str, host: int) -> list[_Job]:
    try:
        with open(f"{folder}/{launcher}", "rb") as file:
            *header, raw = file.read(limits.PAYLOAD_BYTES + _MOST_HEADER_BYTES).split(b"\0", 4)
        _, entry_point, host_name, launcher_path = map(os.fsdecode, header)
    except (OSError, ValueError):
        return []  # the launcher has stopped waiting
    surroundings = processes.environment_and_folder(launcher)
    if surroundings is None or entry_point != installation.LAUNCHER:
        _wake(folder, launcher)  # with no answer, it turns to a fresh process
        return []
    env, cwd = surroundings
    env |= {"SHELLHOOK_LAUNCHER": launcher_path, "SHELLHOOK_HOST": str(host), "SHELLHOOK_HOOK": str(launcher)}
    _switch_to(env, cwd)
    later: list[LaterWork] = []
    _write_answer(folder, launcher, answers.output_for(host_name, raw, later))
    _wake(folder, launcher)
    os.chdir("/")
    return _follow_up_jobs(later, env)


def _switch_to(env: Mapping[str, str], cwd: str) -> None:
    """Take on a job's environment and folder, so that nothing of an earlier job can change its result."""
    for name in os.environ.keys() - env.keys():
        del os.environ[name]
    os.environ.update({name: value for name, value in env.items() if name and os.environ.get(name) != value})
    folders.clear_cache()
    with suppress(OSError):
        os.chdir(cwd)


def _write_answer(folder: str, launcher: int, output: HookOutput) -> None:
    answer = f"done {output.status}\n{escaped(output.stdout)}\n{escaped(output.stderr)}\n"
    with suppress(OSError):
        Path(folder, f"{launcher}.answer").write_bytes(answer.encode(errors="backslashreplace"))
        os.rename(f"{folder}/{launcher}.answer", f"{folder}/{launcher}")


def _wake(folder: str, launcher: int) -> None:
    """Signal a launcher, if its file is still there. Once that has gone, the process id may be another program's."""
    with suppress(OSError):
        if os.path.exists(f"{folder}/{launcher}"):
            os.kill(launcher, signal.SIGUSR1)
