"""What is done for a call after the host has its answer."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress

from shellhook import gate
from shellhook.agents.payload import Payload
from shellhook.core import processes
from shellhook.undo import notes, upkeep
from shellhook.undo.record import endings, transcripts
from shellhook.undo.store import STORE_ERRORS, Store

_LONGEST_SECONDS = 3600
_SHORTEST_PAUSE_SECONDS = 0.25
_PAUSE_FOR_A_SECOND_OF_WORK = 20
_host = endings.host_process()


def work_after(run: gate.Run) -> list[Callable[[], None]]:
    work: list[Callable[[], None]] = []
    if run.is_unfinished:
        work.append(lambda: notes.leave(run.caller.author, run.finish()))
    with suppress(*STORE_ERRORS):
        if work or upkeep.is_due(Store(), run.settings):
            work.append(lambda: upkeep.run_if_due(run.settings))
    return work


def in_background(work: list[Callable[[], None]]) -> None:
    try:
        if os.fork():
            return
    except OSError:
        return
    try:
        os.setsid()
        os.chdir("/")
        for descriptor in range(3):  # the host waits for these to close
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        for job in work:
            job()
    finally:
        os._exit(0)


def keep_up(call: Payload) -> None:
    """While a host's question stands, the person may save files that a yes would replace. No hook follows a yes."""
    run, end = gate.Run(call.caller()), time.monotonic() + _LONGEST_SECONDS
    time.sleep(_SHORTEST_PAUSE_SECONDS)
    while (started := time.monotonic()) < end and os.path.isfile(call.transcript):
        course = transcripts.course_of(call.host, call.transcript, call.call_id)
        if course.began or course.ended:
            return
        if _host and not processes.is_running(_host):
            run.end()
            return
        if not run.keep_waiting():
            return
        time.sleep(max(_SHORTEST_PAUSE_SECONDS, (time.monotonic() - started) * _PAUSE_FOR_A_SECOND_OF_WORK))
