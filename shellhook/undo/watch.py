"""An entry that has not ended, with what is needed to end it."""

from __future__ import annotations

from shellhook import undo
from shellhook.core import jsonlite
from shellhook.core.paths import with_parents
from shellhook.undo import entry as entries
from shellhook.undo.entry import Entry
from shellhook.undo.node import Change, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.undo.store import Store

LONGEST_TOLD_NS = 900_000_000_000  # while a server or an agent runs for longer, people delete files by other means


class Watch:
    def __init__(self, entry: Entry, author: str, until: str) -> None:
        self.entry = entry
        self.author, self.until, self.call, self.transcript = author, until, "", ""  # see `Caller`
        self.longest = 0  # nanoseconds after which the host gives up on the call; 0 for never
        self.named: dict[str, bool] = {}  # paths that it watches by itself -> whether what is below them too
        self.before: dict[str, Node] = {}  # what was there
        self.said: list[str] = []  # paths that the line plainly says that it takes
        self.is_early = False  # it began before every folder had been looked at, so times say what is its own
        self.around = ""  # see `Caller`
        self.held: list[Change] = []  # found while it may have been waiting for the host's question to be answered
        self.has_waited = False  # and its entry's start is now the real one
        self.was_refused = False
        self.may_go_on = False  # after its end, as a background job
        self.earlier_jobs: list[int] = []  # the shell's processes that were running when the line began
        self.jobs: list[int] = []  # those that the line has left running
        self.listens_until = 0  # not 0 if it only listens for what those jobs take: see `jobs`
        self.untold: list[str] = []  # the notices of that

    @property
    def needs_walk(self) -> bool:
        return self.entry.is_walked or bool(self.listens_until)

    @property
    def may_be_waiting(self) -> bool:
        return bool(self.transcript) and not self.entry.end

    def note_refusal(self) -> None:
        """Its call never ran, so nothing is its doing."""
        self.was_refused, self.may_go_on, self.entry.marks = True, False, []

    def nodes(self) -> list[tuple[str, Node]]:
        """All that it needs the store to keep, by path."""
        versions = [*self.entry.changes.items(), *((each.path, (each.before, each.after)) for each in self.held)]
        changed = [(path, node) for path, pair in versions for node in pair if node]
        return [*changed, *self.before.items(), *self.entry.notes.hidden.items()]

    def copy(self) -> Watch:
        other = Watch(self.entry, "", "")
        vars(other).update(vars(self))
        return other

    @property
    def name(self) -> str:
        return f"open/{self.entry.id}.{undo.key(self.entry.root)}.{undo.key(self.author)}.{self.until}"

    def names_path(self, path: str) -> bool:
        return path in self.named or any(self.named.get(folder) for folder in with_parents(path))

    def is_unsaid(self, path: str) -> bool:
        return set(self.said).isdisjoint(with_parents(path))

    def save(self, store: Store) -> None:
        own: dict[str, object] = {"entry": self.entry.heading(), "changes": entries.versions_to(self.entry.changes)}
        own["notes"] = self.entry.notes.fields()
        own["before"] = {path: node.fields() for path, node in self.before.items()}
        own["held"] = [change.fields() for change in self.held]
        store.write(self.name, jsonlite.dumps({**vars(self), **own}).encode())


def read_all(store: Store, workspace_key: str = "") -> list[Watch]:
    """Oldest first. A file that cannot be read is removed, since it could never be ended."""
    watches = []
    for name in undo.open_names():
        if workspace_key in ("", name.split(".")[1]) and (content := store.read("open/" + name)):
            try:
                fields = jsonlite.loads(content.decode())
                entry = Entry.from_heading(fields.pop("entry"), entries.versions_from(fields.pop("changes")))
                entry.notes.add(fields.pop("notes", {}))
                watch = Watch(entry, "", "")
                vars(watch).update(fields, before={path: Node(node) for path, node in fields["before"].items()})
                watch.held = list(map(Change.from_fields, fields.get("held", ())))
                watches.append(watch)
            except (ValueError, LookupError, TypeError):
                store.remove("open/" + name)
    return sorted(watches, key=lambda watch: watch.entry.start)
