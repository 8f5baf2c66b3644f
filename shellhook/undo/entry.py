"""What is kept for one command, and its form on disk."""

from __future__ import annotations

from shellhook.core import jsonlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from typing import Any

# Where a record's content is: in a copy or a hard link in the entry's folder, in git, or in the record itself.
COPY, HARD_LINK, BLOB, SYMLINK = "copy", "hard link", "blob", "symlink"
# Records with no content. Of a PERMISSIONS record only the mode and the owner come back.
FOLDER, PIPE, PERMISSIONS = "folder", "pipe", "permissions"


class Record:
    """One name on disk, as it was."""

    content = ""  # the file's name in the entry, the blob's id, or the symlink's target
    repository = ""  # with BLOB: the git folder
    if_missing = False  # the command may not have chosen this file, so what is there now stands

    def __init__(self, path: str, kind: str, status: os.stat_result) -> None:
        self.path = path
        self.kind = kind
        self.mode = status.st_mode
        self.size = status.st_size
        self.modified = status.st_mtime_ns
        self.accessed = status.st_atime_ns
        self.user = status.st_uid
        self.group = status.st_gid
        self.inode = status.st_ino
        self.links = status.st_nlink


class Entry:
    def __init__(self, actor: str, source: str, session: str, cwd: str, command: str) -> None:
        self.actor = actor  # human | agent
        self.source = source
        self.session = session
        self.cwd = cwd
        self.command = command
        self.records: list[Record] = []
        self.moves: list[tuple[str, str, Record | None]] = []  # source, landing if known, the source as it was
        self.appearing: list[str] = []  # paths that the command makes in place of what it takes
        self.git: list[dict[str, Any]] = []  # see `git_keeping`
        self.rebuildable = 0  # files and folders that were left out because a build makes them again
        self.partial = False  # the command took more than this holds

    def __bool__(self) -> bool:
        return bool(self.records or self.moves or self.git)

    def encoded(self) -> bytes:
        return jsonlite.dumps(self).encode()

    @classmethod
    def decoded(cls, text: str) -> Entry:
        """Raises ValueError if it is damaged."""
        entry = cls("", "", "", "", "")
        fields = jsonlite.loads(text)
        try:
            vars(entry).update({name: fields[name] for name in vars(entry)})
            entry.records = [_record(record) for record in fields["records"]]
            entry.moves = [(source, landing, was and _record(was)) for source, landing, was in fields["moves"]]
        except (KeyError, TypeError) as error:
            raise ValueError(f"{error} is missing or wrong") from None
        return entry


def _record(fields: dict[str, Any]) -> Record:
    record = Record.__new__(Record)
    vars(record).update(fields)
    for name in ("path", "kind", "mode", "size", "modified", "accessed", "user", "group", "inode", "links"):
        if name not in fields:
            raise KeyError(name)
    return record
