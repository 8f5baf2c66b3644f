"""Gathers a file, or all that is below a folder, into a loss."""

from __future__ import annotations

import os
import stat

from shellhook.evidence.loss import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container

    from shellhook.core.deadline import Deadline
    from shellhook.evidence.loss import Loss


def gather(
    loss: Loss,
    root: Item,
    deadline: Deadline,
    caches: Container[str] = (),
    spares: Callable[[Item], bool] | None = None,
) -> None:
    """Links are not followed. Folders whose names are in `caches` are set aside, to be counted last or not at all."""
    pending: list[Item] = []

    def take(item: Item, name: str) -> None:
        is_folder = stat.S_ISDIR(item.status.st_mode)
        if spares and spares(item):
            return
        if is_folder and name in caches:
            loss.caches.append(item)
            return
        loss.add(item)
        if is_folder:
            pending.append(item)
            if name == ".git" and os.path.lexists(item.path + "/HEAD"):
                loss.git_folders.append(item.path)

    take(root, os.path.basename(root.path))
    while pending:
        deadline.check()
        folder = pending.pop()
        try:
            with os.scandir(folder.path) as entries:
                for entry in entries:
                    deadline.check()
                    item = Item(entry.path, entry.stat(follow_symlinks=False))
                    if item.status.st_dev != folder.status.st_dev and stat.S_ISDIR(item.status.st_mode):
                        if _stays_on_one_device(loss):
                            continue
                        if entry.name not in caches:
                            loss.mounts.append(item.path)
                    take(item, entry.name)
        except OSError:
            loss.complete = False


def _stays_on_one_device(loss: Loss) -> bool:
    return loss.effect.call is not None and "--one-file-system" in loss.effect.call.flags
