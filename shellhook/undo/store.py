"""The folder of entries. An entry appears and disappears by one rename, so a kill leaves all of it or none.

undo/format                       the version
undo/TIME-ID-ACTOR-BYTES/         the name holds all that the caps need, so keeping never opens an older entry
    entry.json  0  1  2 …  undone
undo/work-PID-RANDOM/             being written or removed
"""

from __future__ import annotations

import os
import time

from shellhook.core import files, folders, processes, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.undo.entry import Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.settings import Settings

FORMAT = "1"
MEGABYTE = 1_000_000
MOST_ENTRIES = 1000  # a person's, and as many again for agents
_WORK = "work-"


class Slot:
    """An entry's place in the store."""

    def __init__(self, root: str, name: str) -> None:
        moment, self.id, self.actor, size = name.split("-")
        self.path = f"{root}/{name}"
        self.time = int(moment) / 1e9
        self.bytes = int(size)

    @property
    def is_undone(self) -> bool:
        return os.path.exists(self.path + "/undone")

    def mark_undone(self) -> None:
        os.close(os.open(self.path + "/undone", os.O_CREAT | os.O_WRONLY, 0o600))

    def read(self) -> Entry:
        try:
            return Entry.decoded(files.read_text(self.path + "/entry.json"))
        except (ValueError, FileNotFoundError, UserError) as error:
            raise UserError(
                tr(
                    "undo entry {id} is damaged ({reason}); its files are in {path}",
                    id=self.id,
                    reason=error,
                    path=self.path,
                )
            ) from None


class Store:
    """Raises UserError for a format that this version does not know."""

    def __init__(self) -> None:
        self.root = folders.data() + "/undo"
        try:
            self._names = os.listdir(self.root)
        except (FileNotFoundError, NotADirectoryError):
            self._names = []
        found = files.read_text(self.root + "/format").strip() if "format" in self._names else FORMAT
        if found != FORMAT:
            raise UserError(
                tr(
                    "{path} has format {format}, which this version cannot read; upgrade shellhook",
                    path=self.root,
                    format=repr(found[:20]),
                )
            )
        self.slots: list[Slot] = []  # oldest first
        for name in sorted(self._names):
            try:
                self.slots.append(Slot(self.root, name))
            except ValueError:
                continue

    def held(self, actor: str = "") -> int:
        return sum(slot.bytes for slot in self.slots if actor in ("", slot.actor))

    def nearest_folder(self) -> str:
        """The store, or before its first entry the folder in which it will be made."""
        path = self.root
        while not os.path.exists(path):
            path = os.path.dirname(path)
        return path

    def free_space(self) -> int:
        volume = os.statvfs(self.nearest_folder())
        return volume.f_bavail * volume.f_frsize

    def room(self, actor: str, settings: Settings) -> int:
        """The most that one new entry may hold. An agent's gets only what the person's copies leave."""
        total = settings["undo.max_total_mb"] * MEGABYTE
        if actor == "agent":
            total = min(total - self.held("human"), settings["undo.max_agent_mb"] * MEGABYTE)
        return int(max(0, min(total, settings["undo.max_command_mb"] * MEGABYTE)))

    def begin(self) -> str:
        """A folder in which to put a new entry together."""
        if "format" not in self._names:
            writing.make_private_folder(folders.data())
            writing.write_atomically(self.root + "/format", FORMAT.encode() + b"\n", durable=False)
        if os.stat(self.root).st_mode & 0o077:
            os.chmod(self.root, 0o700)
        work = self._work_folder()
        os.mkdir(work, 0o700)
        return work

    def commit(self, work: str, entry: Entry, size: int) -> Slot:
        listing = entry.encoded()
        with open(os.open(work + "/entry.json", os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "wb") as file:
            file.write(listing)
        taken = {slot.id for slot in self.slots}
        while (identifier := os.urandom(3).hex()) in taken:
            continue
        slot = Slot(self.root, f"{time.time_ns():020}-{identifier}-{entry.actor}-{size}")
        os.rename(work, slot.path)
        self.slots.append(slot)
        return slot

    def drop(self, slot: Slot) -> None:
        self.slots.remove(slot)
        self.remove(slot.path)

    def remove(self, folder: str) -> None:
        doomed = self._work_folder()
        try:
            os.rename(folder, doomed)
        except FileNotFoundError:
            return  # another shell was first
        for name in os.listdir(doomed):
            os.unlink(f"{doomed}/{name}")
        os.rmdir(doomed)

    def sweep(self) -> None:
        """Remove what killed processes left."""
        for name in self._names:
            process = name.split("-")[1] if name.startswith(_WORK) else ""
            if process.isdecimal() and not processes.is_running(int(process)):
                self.remove(f"{self.root}/{name}")

    def expire(self, settings: Settings) -> None:
        oldest = time.time() - settings["undo.max_age_days"] * 86400
        for slot in [slot for slot in self.slots if slot.time < oldest]:
            self.drop(slot)

    def trim(self, newest: Slot, settings: Settings) -> None:
        """Bring the store within its caps. Agents' entries go first, and never push out a person's."""
        agents = [slot for slot in self.slots if slot.actor == "agent" and slot is not newest]
        people = [slot for slot in self.slots if slot.actor != "agent" and slot is not newest]
        excess = self.held() - settings["undo.max_total_mb"] * MEGABYTE
        agents_excess = self.held("agent") - settings["undo.max_agent_mb"] * MEGABYTE
        is_agents = newest.actor == "agent"
        while agents and (excess > 0 or agents_excess > 0 or len(agents) + is_agents > MOST_ENTRIES):
            excess, agents_excess = excess - agents[0].bytes, agents_excess - agents[0].bytes
            self.drop(agents.pop(0))
        while people and not is_agents and (excess > 0 or len(people) >= MOST_ENTRIES):
            excess -= people[0].bytes
            self.drop(people.pop(0))

    def _work_folder(self) -> str:
        return f"{self.root}/{_WORK}{os.getpid()}-{os.urandom(4).hex()}"
