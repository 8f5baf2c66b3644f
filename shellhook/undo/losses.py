"""Says when a line has deleted or emptied files that have no other copy, and did not plainly say so."""

from __future__ import annotations

import os
import re

from shellhook.core import places, text
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.i18n import tr
from shellhook.core.paths import short_path, with_parents
from shellhook.git import unchanged
from shellhook.git.repository import Repositories
from shellhook.undo import databases, objects
from shellhook.undo.watch import LONGEST_TOLD_NS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.undo.entry import Entry
    from shellhook.undo.node import Node
    from shellhook.undo.store import Store
    from shellhook.undo.watch import Watch

_MOST_NAMED = 3
_LONGEST_NAME = 40
_GIT_SECONDS = 0.5
_PASSING = (
    *(".swp", ".swo", ".pid", ".lock", ".tmp", "~", "/.coverage", *databases.COMPANIONS),
    *(".gcda", ".gcno", ".gch", ".aux", ".toc", ".fls", ".fdb_latexmk", ".synctex.gz"),
)
_REPORTS = ("htmlcov", "playwright-report", ".egg-info")  # folders
# How what compilers and linkers write begins: ELF, archives, Mach-O, WebAssembly, and make's list of headers.
_COMPILED = re.compile(
    rb"\x7fELF|!<(arch|thin)>\n|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|\0asm"
    rb"|\S+\.o( \S+\.d)?: [^\n]*\.(c|cc|cpp|cxx)\b"
)
_HEAD_BYTES = 300
# People keep results in folders with these names too.
_AMBIGUOUS = frozenset({"out", "tmp", ".tmp", ".cache"})


def notice(store: Store, watch: Watch, is_late: bool) -> str:
    """Empty if there is nothing to say. `is_late` if another line has been entered since."""
    command, who = text.shorten(watch.entry.command, _LONGEST_NAME), tr("that")
    if "background" in watch.entry.marks:
        who, is_late = tr("the background job `{command}`, or another program,", command=command), False
    said = _notice(store, watch, who) if watch.entry.end - watch.entry.start < LONGEST_TOLD_NS else ""
    return tr("earlier, `{command}`: {notice}", command=command, notice=said) if said and is_late else said


def _notice(store: Store, watch: Watch, who: str) -> str:
    entry = watch.entry
    taken = {path: node for path, node in _taken(entry, set(watch.said)).items() if not _is_compiled(store, node)}
    lost = _without_copies_in_git(taken, entry.root)
    names = [short_path(path, entry.cwd) for path in sorted(lost)]
    gone = {
        path: before for path, (before, after) in entry.changes.items() if before and before.is_folder and not after
    }
    histories = [path for path in gone if path.endswith("/.git")]
    unseen = [path for path, node in gone.items() if node.gap in ("later", "too many") and watch.is_unsaid(path)]
    names = [
        *(short_path(path, entry.cwd) for path in histories if watch.is_unsaid(path)),
        *names,
        *(short_path(path, entry.cwd) + "/" for path in unseen),
    ]
    if not names:
        return ""
    shown = ", ".join(
        [text.shorten(name, _LONGEST_NAME) for name in names[:_MOST_NAMED]] + ["…"] * (len(names) > _MOST_NAMED)
    )
    if len(names) == 1:
        what = tr("{who} deleted or emptied 1 file with no other copy: {names}", who=who, names=shown)
    else:
        what = tr(
            "{who} deleted or emptied {count} files with no other copy: {names}",
            who=who,
            count=f"{len(names):,}",
            names=shown,
        )
    unkept, command = sum(node.gap is not None for node in lost.values()), f"shellhook undo {entry.id}"
    if unseen or (unkept and "hurried" in entry.marks):
        return tr(
            "{what}, and maybe more; `{command}` brings back only those that had been copied",
            what=what,
            command=command,
        )
    if unkept == len(names):
        return tr("{what}; undo has no copy either", what=what)
    if unkept:
        return tr("{what}; `{command}` brings back all but {count}", what=what, command=command, count=unkept)
    return tr("{what}; `{command}` takes it back", what=what, command=command)


def _taken(entry: Entry, said: set[str]) -> dict[str, Node]:
    made = {path: after for path, (_, after) in entry.changes.items() if after and after.is_file and after.size}
    arrived = {after.content for after in made.values() if after.content} | {after.identity for after in made.values()}
    stems = {os.path.splitext(path)[0] for path in made}
    rewritten = {folder for path in made for folder in with_parents(path)}
    taken = {}
    for path, (before, after) in entry.changes.items():
        if not (before and before.is_file and before.size and (not before.git or before.git in entry.changes)) or (
            after and (after.size or not after.is_file)
        ):
            continue
        is_elsewhere = (
            before.content in arrived
            or before.identity in arrived
            or (before.links > 1 and after is None and not _all_names_gone(entry, before))
        )
        is_converted = path in stems or os.path.splitext(path)[0] in made  # gzip, gunzip
        if is_elsewhere or is_converted or "/.git/" in path + "/" or not said.isdisjoint(with_parents(path)):
            continue
        if not _is_by_product(path, entry.root, rewritten):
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
        is_built = folder in rewritten if name in _AMBIGUOUS else name in places.BUILD_FOLDERS
        if len(folder) > len(root) and (is_built or name.endswith(_REPORTS)):
            return True
    return path.endswith(_PASSING)


def _is_compiled(store: Store, node: Node) -> bool:
    try:
        return node.is_stored and bool(_COMPILED.match(objects.part(objects.path(store, node.content), 0, _HEAD_BYTES)))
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
        in_git = {blob for folder, blobs in asked.items() for blob in unchanged.present(folder, blobs, deadline)}
    except OverBudget:
        return taken
    return {path: node for path, node in taken.items() if node.content not in in_git}
