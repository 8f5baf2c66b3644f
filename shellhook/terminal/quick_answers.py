"""Answers Ctrl-X in a forked child of the checker, which spares the import of the gate.

The child loads the assistant, takes on the shell's environment and folder, and exits, so the checker neither grows nor
changes. It has no terminal. If it needs one or a model, or fails in any way, the checker replies `done`, and the shell
starts `shellhook ask` instead. The assistant records an answer only after its last question, so none is recorded twice.
"""

import gc
import importlib
import json
import os
import select
import signal
import threading
import time
from typing import NoReturn

from shellhook.checker.channel import Channel, Message
from shellhook.terminal.background import Background
from shellhook.terminal.shell_view import ShellView
from shellhook.terminal.watchdog import TICK_SECONDS

# The child's entry point. It lies in a higher layer, and the checker itself never loads it.
_ASSISTANT = "shellhook.assistant.dialogue.ctrl_x"
_TIMEOUT_SECONDS = 3


def serve(channel: Channel, message: Message, background: Background) -> None:
    """Reply to a `fill` request with any notices and then `filled`, or else with `done`."""
    view = ShellView(channel, message)
    state = channel.query(message, "state", "")
    output = b""
    # A child that is forked while another thread is inside SQLite would inherit its locks.
    with background.stopped() as is_stopped:
        if is_stopped:
            output = _run_child(channel, message, view, state)
    if output.endswith(b"\n"):
        notices, reply = json.loads(output)
        channel.send(message, *(("say", notice) for notice in notices), ("filled", reply))
    else:
        channel.send(message, ("done", ""))


def _run_child(channel: Channel, message: Message, view: ShellView, state: list[str]) -> bytes:
    """Return what the child wrote: one line of JSON, or less if it has no answer in time."""
    reading, writing = os.pipe()
    with open(reading, "rb", buffering=0) as pipe:
        try:
            pid = os.fork()
            if pid == 0:
                _answer_and_exit(channel, view, state, writing)
        finally:
            os.close(writing)
        output = b""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not output.endswith(b"\n") and time.monotonic() < deadline:
            if not select.select([pipe], [], [], TICK_SECONDS)[0]:
                channel.keep_waiting(message)
            elif chunk := pipe.read(1 << 16):
                output += chunk
            else:
                break
    os.kill(pid, signal.SIGKILL)
    threading.Thread(target=os.waitpid, args=(pid, 0), daemon=True).start()  # on a dead mount, it cannot die yet
    return output


def _answer_and_exit(channel: Channel, view: ShellView, state: list[str], output: int) -> NoReturn:
    try:
        signal.alarm(_TIMEOUT_SECONDS + 1)  # in case the checker is gone by then
        gc.disable()  # a collection would copy all the memory that is shared with the checker
        channel.close()
        answer = importlib.import_module(_ASSISTANT).answer_without_terminal(view.text, view.shell, view.cwd, state)
        with open(output, "w") as pipe:
            print(json.dumps(answer), file=pipe)
    finally:
        os._exit(0)
