"""A workspace as it was last seen, folder by folder.

Its file is a run of frames, each with the folders that one scan changed. So a small edit appends little, and a warm
process reads only what others have added. A frame that a kill cut short is dropped.
"""

from __future__ import annotations

import marshal
import os

from shellhook.undo.node import Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from shellhook.undo.store import Store

    # Its own mark, a digest of its names' marks (0 to look closely), those names, their nodes, the bytes that they
    # hold in the store, and when it last changed. One that is not listed yet has no nodes, and the time that it came.
    Folder = tuple[int, int, str, bytes, int, int]

TOP = ""  # stands above the folders that are walked
_MARSHAL_VERSION = 4
_HEAD_BYTES, _LENGTH_BYTES = 8, 4
_SLACK_BYTES = 1 << 16


class Checkpoint:
    def __init__(self, store: Store, key: str) -> None:
        self._store = store
        self.name = f"workspaces/{key}"
        self.folders: dict[str, Folder] = {}
        self.stamp = ""  # of the settings that it was taken under
        self.seen: dict[str, int] = {}  # when this process last looked at each folder
        self._head = b""  # random, and new whenever the file is written anew
        self._offset = 0

    def load(self) -> Checkpoint:
        try:
            with open(f"{self._store.root}/{self.name}", "rb") as file:
                if (head := file.read(_HEAD_BYTES)) != self._head:
                    self.folders, self.seen, self._head, self._offset = {}, {}, head, _HEAD_BYTES
                file.seek(self._offset)
                while length := int.from_bytes(file.read(_LENGTH_BYTES)):
                    self.stamp, changed = marshal.loads(file.read(length))
                    self._apply(changed)
                    self._offset += _LENGTH_BYTES + length
        except FileNotFoundError:
            self.folders, self.seen, self._head = {}, {}, b""
        except (EOFError, ValueError, TypeError):
            self._head = b""  # so the next save writes it anew
        return self

    def _apply(self, changed: Mapping[str, Folder | None]) -> None:
        for path, folder in changed.items():
            if folder is None:
                self.folders.pop(path, None)
                self.seen.pop(path, None)
            else:
                self.folders[path] = folder

    def save(self, changed: Mapping[str, Folder | None]) -> None:
        """Only while holding the workspace's lock, and after `load`. None removes a folder."""
        self._apply(changed)
        head, self._head = self._head, b""  # if this fails, memory no longer tells what the file holds
        needed = sum(len(folder[2]) + len(folder[3]) for folder in self.folders.values())
        if len(head) == _HEAD_BYTES and self._offset < 3 * needed + _SLACK_BYTES:
            frame = self._frame(changed)
            os.truncate(f"{self._store.root}/{self.name}", self._offset)
            self._store.append(self.name, frame)
            self._head, self._offset = head, self._offset + len(frame)
        else:
            head, frame = os.urandom(_HEAD_BYTES), self._frame(self.folders)
            self._store.write(self.name, head + frame)
            self._head, self._offset = head, _HEAD_BYTES + len(frame)

    def _frame(self, folders: Mapping[str, Folder | None]) -> bytes:
        content = marshal.dumps((self.stamp, dict(folders)), _MARSHAL_VERSION)
        return len(content).to_bytes(_LENGTH_BYTES) + content

    def nodes(self, path: str) -> dict[str, Node]:
        """By name. Empty for a folder that is not listed."""
        folder = self.folders.get(path)
        if folder is None or not folder[2]:
            return {}
        return dict(zip(folder[2].split("\0"), map(Node, marshal.loads(folder[3])), strict=True))

    def all_nodes(self) -> Iterator[tuple[str, Node]]:
        for path in list(self.folders):
            yield from ((f"{path}/{name}", node) for name, node in self.nodes(path).items())

    @property
    def held(self) -> int:
        return sum(folder[4] for folder in self.folders.values())


def listed(mark: int, nodes: Mapping[str, Node], changed_at: int) -> Folder:
    is_settled = all(node.mark and node.gap not in ("later", "busy", "no space") for node in nodes.values())
    digest = hash(tuple(node.mark for node in nodes.values())) if is_settled else 0
    packed = marshal.dumps([node.fields() for node in nodes.values()], _MARSHAL_VERSION)
    return (
        mark,
        digest,
        "\0".join(nodes),
        packed,
        sum(node.size for node in nodes.values() if node.is_stored),
        changed_at,
    )


def unlisted(came_at: int) -> Folder:
    """`came_at` is 0 for a folder that was there before any checkpoint."""
    return 0, 0, "", b"", 0, came_at


def is_past_cap(folder: Folder) -> bool:
    """Whether one of its files may have no copy for lack of room, told without unpacking its nodes."""
    return b"too large" in folder[3]
