"""Says when a line has deleted or emptied files that have no other copy, and did not plainly say so."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from shellhook import places
from shellhook.core import text
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import short_path, with_parents
from shellhook.git import blobs
from shellhook.git.repository import Repositories
from shellhook.places import disposable
from shellhook.undo import databases, git_files
from shellhook.undo.facts import Naming
from shellhook.undo.history import History
from shellhook.undo.node import Node, has_same_content, node_at
from shellhook.undo.store import MEGABYTE
from shellhook.undo.store.copies import Copies
from shellhook.undo.timeline import LONGEST_JOB, Doubt, Entry, RecordedLine, Step, Versions

_LARGE = 100 * MEGABYTE
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".Z", ".br", ".gpg", ".age", ".zip")
_MOST_NAMED = 3
_LONGEST_NAME = 40
_GIT_SECONDS = 0.5
_PASSING = (*disposable.PASSING_ENDINGS, *databases.COMPANIONS)
# How what compilers and linkers write begins: ELF, archives, Mach-O, WebAssembly, and make's list of headers.
_COMPILED = re.compile(
    rb"\x7fELF|!<(arch|thin)>\n|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|\0asm"
    rb"|\S+\.o( \S+\.d)?: [^\n]*\.(c|cc|cpp|cxx)\b"
)
_HEAD_BYTES = 300


def notices(history: History, line: RecordedLine, is_late: bool, settings: Settings) -> list[str]:
    """Return what to say of the losses that its author has not been told. `is_late` if they have gone on since."""
    entry = history.entry(line.began.id)
    last_steps = (steps[-1] for steps in entry.shown.values() if steps[0].change.before)
    untold = {step.change.path: step for step in last_steps if step.change.is_loss and step.change.batch > line.told}
    found = [_of_space(entry, untold, settings)] if line.began.actor == "human" else []
    # While a server runs for longer than this, people delete files by other means.
    if line.end - line.start < LONGEST_JOB:
        found.insert(0, _of_losses(entry, untold, Copies(history.store), is_late))
    return list(filter(None, found))


def _of_space(entry: Entry, untold: Mapping[str, Step], settings: Settings) -> str:
    nodes = (step.change.before for step in untold.values())
    size = sum({node.content: node.size for node in nodes if node and node.is_stored}.values())
    if size < _LARGE:
        return ""
    return tr(
        "undo keeps a copy of that ({size}), so the space is free only in {days} days;"
        " `shellhook undo --purge {id}` frees it now",
        size=text.size(size),
        days=f"{settings['undo.max_age_days']:g}",
        id=entry.id,
    )


def _of_losses(entry: Entry, untold: Mapping[str, Step], copies: Copies, is_late: bool) -> str:
    began = entry.began
    news = {
        path: step
        for path, step in untold.items()
        if not any(naming & Naming.EXPLICIT for naming in entry.line.naming_of(path))
    }
    taken = {
        path: node
        for path, node in _taken(entry, news).items()
        if not _is_compiled(copies, node) and _is_still_lost(path)
    }
    lost = _without_copies_in_git(taken, began.root)
    histories = [step.change.unit for path, step in news.items() if git_files.is_presence(path)]
    histories = [
        folder for folder in histories if git_files.repository_of(folder) == folder and not os.path.lexists(folder)
    ]
    histories = [folder for folder in histories if not _has_moved(folder, entry.changes)]
    folders = ((path, step.change.before) for path, step in news.items())
    unseen = [path for path, node in folders if node and node.is_folder and node.gap in ("later", "too many")]
    names = [short_path(path, began.cwd) for path in (*histories, *sorted(lost), *(path + "/" for path in unseen))]
    if not names:
        return ""
    doubts = {news[path].doubt for path in lost} - {None}
    command = text.shorten(began.command, _LONGEST_NAME)
    who = tr("that, or another program,") if doubts else tr("that")
    if Doubt.BACKGROUND in doubts or any(
        news[path].change.latest > entry.line.end and entry.line.jobs_end for path in lost
    ):
        who, is_late = tr("the background job `{command}`, or another program,", command=command), False
    said = _with_remedy(_what_went(who, names), entry, lost, len(names), bool(unseen))
    return tr("earlier, `{command}`: {notice}", command=command, notice=said) if is_late else said


def _what_went(who: str, names: list[str]) -> str:
    first = [text.shorten(name, _LONGEST_NAME) for name in names[:_MOST_NAMED]]
    shown = ", ".join([*first, "…"] if len(names) > _MOST_NAMED else first)
    if len(names) == 1:
        return tr("{who} deleted or emptied 1 file with no other copy: {names}", who=who, names=shown)
    return tr(
        "{who} deleted or emptied {count} files with no other copy: {names}",
        who=who,
        count=f"{len(names):,}",
        names=shown,
    )


def _with_remedy(what: str, entry: Entry, lost: Mapping[str, Node], count: int, may_be_more: bool) -> str:
    unkept, command = sum(node.gap is not None for node in lost.values()), f"shellhook undo {entry.id}"
    if may_be_more or (unkept and entry.began.is_hurried):
        return tr(
            "{what}, and maybe more; `{command}` brings back only those that had been copied",
            what=what,
            command=command,
        )
    if unkept == count:
        return tr("{what}; undo has no copy either", what=what)
    if unkept:
        return tr("{what}; `{command}` brings back all but {count}", what=what, command=command, count=unkept)
    return tr("{what}; `{command}` takes it back", what=what, command=command)


def _is_still_lost(path: str) -> bool:
    now = node_at(path)
    return now is None or not now.size


def _has_moved(folder: str, changes: Mapping[str, Versions]) -> bool:
    before = changes.get(folder, (None, None))[0]
    return before is not None and any(after and after.is_same_inode(before) for _, after in changes.values())


def _taken(entry: Entry, losses: Mapping[str, Step]) -> dict[str, Node]:
    """Return those of the files whose content went nowhere else."""
    made = {path: after for path, (_, after) in entry.changes.items() if after and after.is_file and after.size}
    arrived = {after.content for after in made.values() if after.content}
    moved = {after.identity: after for after in made.values()}
    packed = {os.path.splitext(path)[0] for path in made if path.endswith(_PACKED)}
    rewritten = {folder for path in made for folder in with_parents(path)}
    taken = {}
    for path, step in losses.items():
        before = entry.changes[path][0]
        if step.change.unit or not (before and before.is_file and before.size):
            continue
        has_other_name = before.links > 1 and step.change.after is None and not _all_names_gone(entry, before)
        is_elsewhere = (
            before.content in arrived or has_same_content(before, moved.get(before.identity)) or has_other_name
        )
        is_converted = path in packed or (path.endswith(_PACKED) and os.path.splitext(path)[0] in made)
        if not (is_elsewhere or is_converted or _is_by_product(path, entry.began.root, rewritten)):
            taken[path] = before
    return taken


def _all_names_gone(entry: Entry, node: Node) -> bool:
    if len(entry.changes) > 1000:
        return True
    return sum(before is not None and before.inode == node.inode for before, _ in entry.changes.values()) >= node.links


def _is_by_product(path: str, root: str, rewritten: set[str]) -> bool:
    if places.is_credential(path) or places.is_database(path):
        return False
    for folder in with_parents(os.path.dirname(path)):
        name = os.path.basename(folder)
        is_built = folder in rewritten if name in disposable.CATCH_ALL_FOLDERS else name in disposable.BUILD_FOLDERS
        if len(folder) > len(root) and (is_built or name.endswith(disposable.REPORT_ENDINGS)):
            return True
    return path.endswith(_PASSING)


def _is_compiled(copies: Copies, node: Node) -> bool:
    try:
        return node.is_stored and bool(_COMPILED.match(copies.read(node.content, 0, _HEAD_BYTES)))
    except OSError:
        return False


def _without_copies_in_git(taken: dict[str, Node], root: str) -> dict[str, Node]:
    """A work tree that went was most likely one of the workspace's repository."""
    repositories = Repositories()
    asked: dict[str, set[str]] = {}
    for path, node in taken.items():
        if node.content and (repository := repositories.at(os.path.dirname(path)) or repositories.at(root)):
            asked.setdefault(repository.common_folder, set()).add(node.content)
    deadline = Deadline(_GIT_SECONDS)
    try:
        in_git = {blob for folder, ids in asked.items() for blob in blobs.present(folder, ids, deadline)}
    except OverBudget:
        return taken
    return {path: node for path, node in taken.items() if node.content not in in_git}
