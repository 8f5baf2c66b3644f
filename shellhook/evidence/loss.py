"""What one effect would take away, and what would become of each file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from shellhook.core import places
from shellhook.core.kinds import Doubt, Fate
from shellhook.reach.contents import Contents, Item

GONE_FOR_GOOD: frozenset[Fate] = frozenset({"edited", "history goes too", "unrecoverable"})


class Loss:
    """`parts` are the effect's contents, and then those of each cache in it that git tracks."""

    def __init__(
        self, parts: Sequence[Contents], fates: Mapping[str, Fate], doubts: set[Doubt], is_fed: bool = False
    ) -> None:
        whole = parts[0]
        self.effect, self.roots, self.moves = whole.effect, whole.roots, whole.moves
        self.carried, self.git = whole.carried, whole.git
        self.files = [item for part in parts for item in part.files]
        self.folders = [item for part in parts for item in part.folders]
        self.mounts = [path for part in parts for path in part.mounts]
        self.git_folders = [path for part in parts for path in part.git_folders]
        entered = {part.folders[0].path for part in parts[1:] if part.folders}
        self.caches = [item for item in whole.unentered if item.path not in entered]
        self.doubts = doubts.union(*(part.doubts for part in parts))  # with none, this is a proof
        self.is_fed = is_fed  # files that we have not counted may be at the place by then
        self._fates = fates

    @property
    def destroys(self) -> bool:
        return self.effect.kind not in ("move", "permissions")

    @property
    def is_absent(self) -> bool:
        return not (self.files or self.folders or self.caches or self.mounts)

    def fate(self, item: Item) -> Fate:
        return self._fates.get(item.path, "unrecoverable")

    def with_fate(self, fate: Fate) -> list[Item]:
        return [item for item in self.files if self.fate(item) == fate]

    def gone_for_good(self) -> list[Item]:
        return [item for item in self.files if self.fate(item) in GONE_FOR_GOOD]


def is_precious(path: str) -> bool:
    return places.is_credential(path) or places.is_database(path)
