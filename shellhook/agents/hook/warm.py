"""A host's warm checker. `config/plugin/hooks/shellhook.sh` is the other end.

The launcher writes a call into the file FOLDER/PID and sends `call` over the channel. The answer replaces that file,
and SIGUSR1 says that it is there. A signal with no answer, or two seconds with no heartbeat in FOLDER/PID.busy, make
the launcher judge the call in a fresh process.

A call needs the environment and the folder of its own hook, and a process has only one of each. So this one only hands
calls to workers that it forks, which serve one at a time and stay warm.
"""

from __future__ import annotations

import gc
import json
import os
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path

from shellhook.agents.hook import answers
from shellhook.agents.hook.follow_ups import SHORTEST_PAUSE, FollowUp
from shellhook.checker import channel, fifos
from shellhook.checker.channel import Channel, Message, escaped
from shellhook.core import folders, installation, limits
from shellhook.system import processes

_TICK_SECONDS = 0.5
_TIDY_SECONDS = 1  # after a call, so that the next one is not in its way
_LEAVING_SECONDS = 10  # for the follow-ups that are left when the host has gone
_SPARE_WORKER_SECONDS = 5
_MOST_WORKERS = 32
_MOST_HEADER_BYTES = 1 << 14


@dataclass
class _Job:
    """A call to answer, or else a follow-up."""

    client: int = 0
    follow_up: FollowUp | None = None
    env: dict[str, str] = field(default_factory=dict)
    due: float = field(default_factory=time.monotonic)
    is_last: bool = False


@dataclass
class _Worker:
    pid: int
    connection: Connection
    job: _Job | None = None
    idle_since: float = 0


def serve(folder: str, host: int, replace: bool, follow_ups: list[FollowUp]) -> None:
    """Become the checker in this folder, or hand the follow-ups to the one that is there."""
    place, name = os.path.split(folder)
    host_identity = processes.identity(host)
    try:
        claimed = fifos.claim(name, [place], replace) if host_identity else None
    except OSError:
        claimed = None
    if claimed:
        try:
            _Checker(claimed, host, host_identity).run(_jobs_for(follow_ups, os.environ))
        finally:
            claimed.remove()
    elif follow_ups and not (host_identity and _hand_over(folder, follow_ups)):
        for follow_up in (each for each in follow_ups if not (each.is_watch and host_identity)):
            follow_up.run(is_last=True)


def _hand_over(folder: str, follow_ups: list[FollowUp]) -> bool:
    if not fifos.is_served(folder):
        return False
    try:
        Path(folder, f"{os.getpid()}.later").write_text(json.dumps([dict(os.environ), list(map(vars, follow_ups))]))
        with open(os.open(folder + "/request", os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as requests:
            requests.write(b"\0[%d later\0]\0" % os.getpid())
    except OSError:
        return False
    return True


def _jobs_for(follow_ups: list[FollowUp], env: Mapping[str, str]) -> list[_Job]:
    now = time.monotonic()
    return [_Job(0, each, dict(env), now + (SHORTEST_PAUSE if each.is_watch else _TIDY_SECONDS)) for each in follow_ups]


class _Checker:
    def __init__(self, claimed: fifos.Fifos, host: int, host_identity: float | None) -> None:
        self._fifos, self._host, self._host_identity = claimed, host, host_identity
        self._channel = Channel(claimed.requests, claimed.replies, lambda: None)
        self._version = channel.code_stamp()
        self._workers: list[_Worker] = []  # the oldest first, since it is the warmest
        self._jobs: list[_Job] = []
        self._leaves_at = 0.0

    def run(self, jobs: list[_Job]) -> None:
        self._jobs = jobs
        gc.freeze()  # or each worker's first collection would copy every page
        next_tick = 0.0
        while not self._leaves_at or ((self._jobs or self._busy()) and time.monotonic() < self._leaves_at):
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + _TICK_SECONDS
                self._tick()
            self._dispatch()
            waiting = [job.due for job in self._jobs if job.due > time.monotonic()]
            pause = max(0.0, min([next_tick, *waiting]) - time.monotonic())
            ready = wait([self._fifos.requests, *(each.connection for each in self._workers)], pause)
            for worker in [each for each in self._workers if each.connection in ready]:
                self._hear(worker)
            for message in self._channel.take_arrived() if self._fifos.requests in ready else ():
                self._receive(message)
        for worker in self._busy():
            self._end(worker)

    def _busy(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.job]

    def _receive(self, message: Message) -> None:
        if not message.id.isdecimal():
            return
        if message.kind == "later":
            with suppress(OSError, ValueError, TypeError):
                path = Path(self._fifos.folder, message.id + ".later")
                env, fields = json.loads(path.read_bytes())
                path.unlink()
                self._add(_jobs_for([FollowUp(**each) for each in fields], env))
        elif channel.code_stamp() != self._version or self._leaves_at:
            self._leave()
            _wake(self._fifos.folder, int(message.id), is_known=True)
        else:
            self._jobs.insert(0, _Job(client=int(message.id)))

    def _add(self, jobs: list[_Job]) -> None:
        """One tidying serves all the calls that come before it is due."""
        for job in jobs:
            if self._leaves_at:
                job.due, job.is_last = 0, True
            new = job.follow_up
            waiting = (
                each.follow_up
                for each in self._jobs
                if each.follow_up and not each.follow_up.is_watch and each.env == job.env
            )
            same = next(
                (each for each in waiting if new and not new.is_watch and each.caller["cwd"] == new.caller["cwd"]), None
            )
            if same and new:
                same.is_unfinished |= new.is_unfinished
            else:
                self._jobs.append(job)

    def _leave(self) -> None:
        if not self._leaves_at:
            self._fifos.remove()
            self._leaves_at = time.monotonic() + _LEAVING_SECONDS
            is_gone = processes.identity(self._host) != self._host_identity
            for job in self._jobs:
                job.due, job.is_last = 0, is_gone

    def _dispatch(self) -> None:
        for job in [job for job in self._jobs if job.due <= time.monotonic()]:
            if job.follow_up and job.follow_up.is_watch and not os.path.exists(job.follow_up.pending_mark):
                self._jobs.remove(job)
                continue
            idle = [worker for worker in self._workers if not worker.job]
            if not idle and len(self._workers) >= _MOST_WORKERS:
                return
            worker = idle[0] if idle else self._fork()
            self._jobs.remove(job)
            worker.job = job
            with suppress(OSError):  # if it has died, that is heard next
                worker.connection.send(job)

    def _fork(self) -> _Worker:
        own, its = Pipe()
        if pid := os.fork():
            its.close()
            self._workers.append(_Worker(pid, own))
            return self._workers[-1]
        try:
            for descriptor in (self._fifos.requests, self._fifos.replies):
                os.close(descriptor)
            for connection in (own, *(each.connection for each in self._workers)):
                connection.close()
            while True:
                its.send(_work(its.recv(), self._fifos.folder, self._host))
        finally:
            os._exit(0)

    def _hear(self, worker: _Worker) -> None:
        try:
            self._add(worker.connection.recv())
        except (EOFError, OSError):
            self._end(worker)
        worker.job, worker.idle_since = None, time.monotonic()

    def _end(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.connection.close()
        os.kill(worker.pid, signal.SIGKILL)
        if worker.job and worker.job.client:
            _wake(self._fifos.folder, worker.job.client)

    def _tick(self) -> None:
        now, folder = time.monotonic(), self._fifos.folder
        if processes.identity(self._host) != self._host_identity or not self._fifos.are_in_place():
            self._leave()
        for worker in list(self._workers):
            job = worker.job
            if job and job.client and now - job.due > answers.DEADLINE_SECONDS:
                _write_answer(folder, job.client, answers.DENY, "", answers.TOO_LATE)
                self._end(worker)
            elif not job and worker is not self._workers[0] and now - worker.idle_since > _SPARE_WORKER_SECONDS:
                self._end(worker)
        with suppress(OSError):
            for job in (job for job in (*self._jobs, *(each.job for each in self._workers)) if job and job.client):
                Path(folder, f"{job.client}.busy").write_text(".")
            for name in os.listdir(folder):
                pid, _, ending = name.partition(".")
                if pid.isdecimal() and ending != "later" and not processes.is_running(int(pid)):
                    os.unlink(f"{folder}/{name}")
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _work(job: _Job, folder: str, host: int) -> list[_Job]:
    """Do one job in a worker. Returns those that follow from it."""
    if job.follow_up is None:
        return _answer(job.client, folder, host)
    _take_on(job.env, "/")
    pause = job.follow_up.run(job.is_last)
    if not (pause or job.is_last) and job.follow_up.is_watch and processes.identity(host) is None:
        job.follow_up.run(is_last=True)  # the host has gone during this look
    job.due = time.monotonic() + (pause or 0)
    return [job] if pause else []


def _answer(client: int, folder: str, host: int) -> list[_Job]:
    try:
        with open(f"{folder}/{client}", "rb") as file:
            _, entry, host_name, launcher, raw = file.read(limits.PAYLOAD_BYTES + _MOST_HEADER_BYTES).split(b"\0", 4)
    except (OSError, ValueError):
        return []  # its launcher has stopped waiting
    surroundings = processes.surroundings(client)
    if surroundings is None or os.fsdecode(entry) != installation.LAUNCHER:
        _wake(folder, client)
        return []
    env, cwd = surroundings
    env |= {"SHELLHOOK_LAUNCHER": os.fsdecode(launcher), "SHELLHOOK_HOST": str(host), "SHELLHOOK_HOOK": str(client)}
    _take_on(env, cwd)
    follow_ups: list[FollowUp] = []
    _write_answer(folder, client, *answers.streams(os.fsdecode(host_name), raw, follow_ups))
    _wake(folder, client)
    os.chdir("/")
    return _jobs_for(follow_ups, env)


def _take_on(env: Mapping[str, str], cwd: str) -> None:
    """Be as a fresh process would be, so that nothing of an earlier call counts."""
    for name in os.environ.keys() - env.keys():
        del os.environ[name]
    os.environ.update({name: value for name, value in env.items() if name and os.environ.get(name) != value})
    folders.forget()
    with suppress(OSError):
        os.chdir(cwd)


def _write_answer(folder: str, client: int, status: int, output: str, reason: str) -> None:
    with suppress(OSError):
        answer = f"done {status}\n{escaped(output)}\n{escaped(reason)}\n".encode(errors="backslashreplace")
        Path(folder, f"{client}.answer").write_bytes(answer)
        os.rename(f"{folder}/{client}.answer", f"{folder}/{client}")


def _wake(folder: str, client: int, is_known: bool = False) -> None:
    """Signal a launcher that is still waiting. Its file goes when it has ended, so its number is not yet another's."""
    with suppress(OSError):
        if is_known or os.path.exists(f"{folder}/{client}"):
            os.kill(client, signal.SIGUSR1)
