"""The ways in which a host would let calls go past the hook."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook.agents import hosts
from shellhook.core import files
from shellhook.core.model import Line
from shellhook.effects import sessions
from shellhook.policy.concern import Concern
from shellhook.system import spellings


def concerns(line: Line) -> Iterator[Concern]:
    request = line.request
    if request.leaves_sandbox:
        yield Concern("agent.leaves-sandbox", hosts.load(request.source).title)
    if request.actor != "agent":
        yield from _opened_in_a_subfolder(line) if request.reads_disk else ()
    elif request.source in hosts.NAMES and (host := hosts.load(request.source)).types_unseen:
        for effect in sessions.open_shells(line):
            yield Concern("agent.unseen-shell", host.title, effect, action="deny")


def missed_root(host: hosts.Host, opened_in: str, user_folder: str) -> str:
    """The folder above whose hook the host does not load, when it is opened here; empty if there is none."""
    root = files.find_upwards(opened_in, f"{host.folder}/{hosts.LAUNCHER}") if host.loads_only_at_root else None
    if not root or spellings.real_path(root) == spellings.real_path(opened_in):
        return ""
    return "" if spellings.real_path(f"{root}/{host.folder}") == spellings.real_path(user_folder) else root


def _opened_in_a_subfolder(line: Line) -> Iterator[Concern]:
    """With the user's own hook, the project is guarded all the same."""
    for effect, call in sessions.conversations(line):
        for host in (host for host in hosts.every() if call.program in host.programs):
            own = host.user_folder(line.request.home, line.request.env)
            if not os.path.exists(f"{own}/{hosts.LAUNCHER}") and (root := missed_root(host, call.cwd, own)):
                yield Concern("agent.subfolder", root, effect)
