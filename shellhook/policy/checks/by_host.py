"""Finds the ways in which an agent's host would let later calls go past the hook."""

import os
from collections.abc import Iterator

from shellhook.agents import hosts
from shellhook.core import files
from shellhook.core.model import Line
from shellhook.effects.queries import sessions
from shellhook.policy.concern import Concern
from shellhook.system import spellings


def concerns(line: Line) -> Iterator[Concern]:
    request = line.request
    if request.leaves_sandbox:
        yield Concern.from_rule("agent.leaves-sandbox", hosts.load(request.source).title)
    elif not any(effect.kind in ("unknown", "change") for effect in line.effects):
        return  # so the line starts neither a shell nor an agent
    if request.actor == "agent":
        yield from _unseen_shells(line)
    elif request.reads_disk:
        yield from _hosts_opened_in_a_subfolder(line)


def project_with_unloaded_hook(host: hosts.Host, opened_in: str, user_folder: str) -> str:
    """Return the project above `opened_in` whose hook the host does not load from there, or "" if there is none."""
    root = files.find_upwards(opened_in, f"{host.folder}/{hosts.LAUNCHER}") if host.loads_only_at_root else None
    if not root or spellings.real_path(root) == spellings.real_path(opened_in):
        return ""
    return "" if spellings.real_path(f"{root}/{host.folder}") == spellings.real_path(user_folder) else root


def _unseen_shells(line: Line) -> Iterator[Concern]:
    """Deny an interactive shell if the host can type into it without calling the hook."""
    if line.request.source in hosts.NAMES and (host := hosts.load(line.request.source)).types_unseen:
        for effect in sessions.open_shells(line):
            yield Concern.from_rule("agent.unseen-shell", host.title, effect, action="deny")


def _hosts_opened_in_a_subfolder(line: Line) -> Iterator[Concern]:
    """Warn a person who starts a host where it misses the project's hook, unless they have a hook of their own."""
    for effect, call in sessions.agent_starts(line):
        for host in (host for host in hosts.every() if call.program in host.programs):
            own = host.user_folder(line.request.home, line.request.env)
            if not os.path.exists(f"{own}/{hosts.LAUNCHER}") and (
                root := project_with_unloaded_hook(host, call.cwd, own)
            ):
                yield Concern.from_rule("agent.subfolder", root, effect)
