"""Keeps the store within its age and its caps, and removes what must not stay."""

from __future__ import annotations

import os
import shutil
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from shellhook import undo
from shellhook.core import processes
from shellhook.core.errors import UserError
from shellhook.core.model import Settings
from shellhook.core.paths import with_parents
from shellhook.undo import checkpoint as checkpoints
from shellhook.undo import entry as entries
from shellhook.undo import git_files, objects, released, watch
from shellhook.undo.checkpoint import Checkpoint
from shellhook.undo.entry import Entry
from shellhook.undo.node import Node
from shellhook.undo.store import MEGABYTE, Store

MOST_ENTRIES = 5000  # of each kind of author
_SMALL_BYTES = 10 * MEGABYTE
_WAIT_SECONDS = 10
_DAY = 86400
# Who gives way first. An entry that is still open never does.
_RANKS = {"other": 0, "agent": 1, "checkpoint": 2, "human": 3, "open": 4}


@dataclass
class _Holder:
    name: str  # in the store
    kind: str
    time: float
    contents: set[str]


def run(store: Store, settings: Settings, seconds: float = _WAIT_SECONDS) -> None:
    """Raises Busy if a checkpoint is being taken for longer than that."""
    with store.alone(seconds):
        oldest = time.time() - settings["undo.max_age_days"] * _DAY
        released.expire(store, oldest)
        for each in watch.read_all(store):
            if each.entry.start / 1e9 < oldest:
                store.remove(each.name)
        holders, counts = [], Counter[str]()
        for holder in sorted(_holders(store), key=lambda holder: -holder.time):
            counts[holder.kind] += 1
            if holder.kind != "open" and (holder.time < oldest or counts[holder.kind] > MOST_ENTRIES):
                _forget(store, holder.name)
            else:
                holders.append(holder)
        sizes = _sweep(store, holders)
        total = settings["undo.max_total_mb"] * MEGABYTE - released.size(store)
        slack = _trim(store, holders, sizes, total, settings["undo.max_agent_mb"] * MEGABYTE)
        store.note_upkeep(slack)


def size(store: Store) -> int:
    return sum(_sizes(store).values()) + released.size(store)


def purge(store: Store, chosen: Iterable[Entry] | None) -> None:
    """None drops every entry and checkpoint."""
    with store.alone(_WAIT_SECONDS):
        if chosen is None:
            released.expire(store, float("inf"))
            for part in ("entries", "open", "workspaces"):
                for name in store.names(part):
                    store.remove(f"{part}/{name}")
        for path in (path for entry in chosen or () for path in entry.files):
            store.remove(path.removeprefix(store.root + "/"))
        _sweep(store, list(_holders(store)))


def shred(store: Store, paths: Collection[str]) -> tuple[set[str], int]:
    """Destroy each copy of the files at or below the paths. Returns those files, and the number of copies."""
    released.migrate(store)
    tops = set(paths)
    files = tops | {f"{folder}/{name}" for top in tops for folder, _, names in os.walk(top) for name in names}
    with store.alone(_WAIT_SECONDS):
        tops |= _earlier_names(store, tops)
        doomed = {
            node.content for path, node in _all_nodes(store) if node.is_file and not tops.isdisjoint(with_parents(path))
        }
        for path in files:
            with suppress(OSError):
                doomed |= {objects.identify(path)[0]} if os.path.getsize(path) < 100 * MEGABYTE else set()
        doomed = {content for content in doomed if content and os.path.exists(objects.path(store, content))}
        for checkpoint in _checkpoints(store):
            _uncopy(checkpoint, doomed)
        for content in doomed:
            objects.destroy(store, content)
    return files, len(doomed)


def _earlier_names(store: Store, tops: set[str]) -> set[str]:
    names = set(tops)
    for entry in reversed([entry for _, entry in _ended(store) if entry]):
        arrived = {
            after.identity
            for path, (_, after) in entry.changes.items()
            if after and not names.isdisjoint(with_parents(path))
        }
        names |= {
            path
            for path, (before, _) in entry.changes.items()
            if before and before.is_file and before.identity in arrived
        }
    return names


def _uncopy(checkpoint: Checkpoint, contents: set[str]) -> None:
    """Another file may have the same content, and must be copied anew."""
    changed = {}
    for path, folder in checkpoint.folders.items():
        nodes = checkpoint.nodes(path)
        for node in nodes.values():
            if node.is_stored and node.content in contents:
                node.content, node.gap = "", "later"
                changed[path] = checkpoints.listed(folder[0], nodes, folder[5])
    if changed:
        checkpoint.save(changed)


def _checkpoints(store: Store) -> Iterator[Checkpoint]:
    return (Checkpoint(store, name).load() for name in store.names("workspaces") if "." not in name)


def _ended(store: Store) -> Iterator[tuple[str, Entry | None]]:
    """None for a damaged one."""
    for name in store.names("entries"):
        try:
            entry = entries.read(f"{store.root}/entries/{name}")
            yield "entries/" + name, entry if entry.changes is not None else None
        except UserError:
            yield "entries/" + name, None


def _all_nodes(store: Store) -> Iterator[tuple[str, Node]]:
    for checkpoint in _checkpoints(store):
        yield from checkpoint.all_nodes()
    for entry in (entry for _, entry in _ended(store) if entry):
        yield from ((path, node) for path, versions in entry.changes.items() for node in versions if node)
        yield from entry.notes.hidden.items()
    yield from (item for each in watch.read_all(store) for item in each.nodes())


def _holders(store: Store) -> Iterator[_Holder]:
    watches = watch.read_all(store)
    for each in watches:
        yield _Holder(each.name, "open", each.entry.start / 1e9, _stored([node for _, node in each.nodes()]))
    in_use = {"workspaces/" + undo.key(each.entry.root) for each in watches}
    for checkpoint in _checkpoints(store):
        kind, used = (
            "open" if checkpoint.name in in_use else "checkpoint",
            os.path.getmtime(f"{store.root}/{checkpoint.name}"),
        )
        yield _Holder(checkpoint.name, kind, used, _stored(node for _, node in checkpoint.all_nodes()))
    for name, entry in _ended(store):
        start = name.removeprefix("entries/").partition(".")[0]
        changes = entry.changes if entry else {}
        nodes = [before for before, _ in changes.values()]
        nodes += entry.notes.hidden.values() if entry else ()
        nodes += [after for path, (_, after) in changes.items() if git_files.part_of(path) == "index"]
        yield _Holder(
            name, entry.actor if entry else "other", int(start) / 1e9 if start.isdecimal() else 0, _stored(nodes)
        )


def _stored(nodes: Iterable[Node | None]) -> set[str]:
    return {node.content for node in nodes if node and node.is_stored}


def _forget(store: Store, name: str) -> None:
    for ending in ("", ".lock", ".told"):
        store.remove(name + ending)


def _sizes(store: Store) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for start in store.names("objects"):
        with suppress(OSError), os.scandir(f"{store.root}/objects/{start}") as found:
            sizes |= {start + each.name: each.stat().st_size for each in found}
    return sizes


def _sweep(store: Store, holders: list[_Holder]) -> dict[str, int]:
    """Remove what nothing names, and what killed processes left. Returns the sizes of the rest."""
    for name in store.names("work"):
        process = name.partition("-")[0]
        if not (process.isdecimal() and processes.is_running(int(process))):
            path = f"{store.root}/work/{name}"
            (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
    sizes = _sizes(store)
    for content in sizes.keys() - set[str]().union(*(holder.contents for holder in holders)):
        store.remove(objects.name(content))
        del sizes[content]
    return sizes


def _trim(store: Store, holders: list[_Holder], sizes: dict[str, int], total: float, agents: float) -> int:
    """Drop copies until both caps hold: large holders before small ones, the oldest first. Returns the room left."""
    users = Counter(content for holder in holders for content in holder.contents)
    others = set[str]().union(*(holder.contents for holder in holders if holder.kind != "agent"))
    excess = sum(sizes.values()) - total
    agents_excess = sum(size for content, size in sizes.items() if content not in others) - agents

    def order(holder: _Holder) -> tuple[int, bool, float]:
        is_small = sum(sizes.get(content, 0) for content in holder.contents) < min(_SMALL_BYTES, total / 20)
        return _RANKS[holder.kind] + len(_RANKS) * is_small, is_small, holder.time

    for holder in sorted((holder for holder in holders if holder.kind != "open"), key=order):
        if excess <= 0 and (agents_excess <= 0 or holder.kind != "agent"):
            continue
        if holder.kind == "checkpoint":
            _forget(store, holder.name)
        users.subtract(holder.contents)
        for content in (content for content in holder.contents if not users[content] and content in sizes):
            store.remove(objects.name(content))
            excess, agents_excess = excess - sizes[content], agents_excess - sizes[content] * (content not in others)
    return int(-max(excess, agents_excess))
