"""What one effect would take away."""

from __future__ import annotations

import os
import stat

from shellhook.core.deadline import OverBudget

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from shellhook.core.model import Effect
    from shellhook.evidence.repository import Repository

REBUILDABLE, SCRATCH, IN_GIT, UNRECOVERABLE = "rebuildable", "scratch", "in git", "unrecoverable"
MOST_FILES = 100_000
MOST_CANDIDATES = 10_000


class Item:
    """A file, link or folder, by its real path. Until it is sorted, nothing is known to bring it back."""

    state = UNRECOVERABLE
    repository: Repository | None = None
    blob = ""  # git has these very bytes under this id
    edited = False  # HEAD has the file with other content
    was_committed = False  # HEAD has it, but the line deletes the repository too

    def __init__(self, path: str, status: os.stat_result) -> None:
        self.path = path
        self.status = status

    @property
    def size(self) -> int:
        return self.status.st_size if stat.S_ISREG(self.status.st_mode) else 0


class GitLoss:
    """What a git command would discard besides files."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.head = ""  # the commit that is checked out now
        self.branch = ""  # its full name, or HEAD if it is detached
        self.next_head = ""  # the commit that is checked out afterwards
        self.moves_head = False
        self.index: list[tuple[str, str, str, str]] = []  # mode, blob, stage and name of the entries that change
        self.staged: list[str] = []  # paths whose staged content is in no commit
        self.commits: list[str] = []  # subjects of those that no other branch, tag or remote reaches
        self.branches: list[tuple[str, str]] = []  # name, commit
        self.stashes: list[tuple[str, str]] = []  # commit, message
        self.bookkeeping: list[Item] = []  # git's own files about a linked work tree that goes


class Loss:
    complete = True  # every file outside `caches` was found and sorted
    sorted = False  # each file that was found has its state
    exact = True  # false if the files are only those from which the command chooses
    certain = True  # false if the disk may differ by the time that the effect happens, or a target is missing
    disturbed = False  # an earlier command of the line may change the place
    carried = False  # takes in files that the line moves here first
    git: GitLoss | None = None

    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self.roots: list[str] = []  # the real paths that the effect names, existing or not
        self.files: list[Item] = []
        self.folders: list[Item] = []
        self.caches: list[Item] = []  # folders such as node_modules, not yet entered
        self.mounts: list[str] = []
        self.git_folders: list[str] = []  # the `.git` folders that go too
        self.moves: list[tuple[str, str]] = []  # source, landing
        self.appearing: list[str] = []  # files that a checkout would make

    @property
    def destroys(self) -> bool:
        return self.effect.kind not in ("move", "permissions")

    @property
    def proven(self) -> bool:
        return self.complete and self.exact and self.certain

    def add(self, item: Item) -> None:
        if len(self.files) + len(self.folders) >= (MOST_FILES if self.exact else MOST_CANDIDATES):
            raise OverBudget
        (self.folders if stat.S_ISDIR(item.status.st_mode) else self.files).append(item)

    def in_state(self, state: str) -> list[Item]:
        return [item for item in self.files if item.state == state]


def look_at(path: str) -> Item | None:
    """None if nothing is there. Raises OSError if that cannot be told."""
    try:
        return Item(path, os.lstat(path))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def common_folder(paths: Collection[str]) -> str:
    """The deepest folder that holds them all. What the first and the last in order share, all share."""
    return os.path.commonpath([os.path.dirname(min(paths)), os.path.dirname(max(paths))])
