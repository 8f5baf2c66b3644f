"""Says when a line has deleted or emptied files that have no other copy, and did not plainly say so."""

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
from shellhook.undo.history import History
from shellhook.undo.journal_records import PathAction
from shellhook.undo.node import Node, Versions, has_same_content, node_at
from shellhook.undo.store import MEGABYTE
from shellhook.undo.store.copies import Copies
from shellhook.undo.timeline import LONGEST_JOB, Entry, RecordedLine, Step, UnsureReason

_LARGE = 100 * MEGABYTE
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".Z", ".br", ".gpg", ".age", ".zip")
_MOST_NAMED = 3
_LONGEST_NAME = 40
_GIT_SECONDS = 0.5
_BY_PRODUCT_ENDINGS = (*disposable.PASSING_ENDINGS, *disposable.COMPILED_ENDINGS, *databases.COMPANIONS)
# The first bytes of compilers' and linkers' output: ELF, archives, Mach-O, WebAssembly, and make's list of headers.
_COMPILED = (
    rb"\x7fELF|!<(arch|thin)>\n|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|\0asm"
    rb"|\S+\.o( \S+\.d)?: [^\n]*\.(c|cc|cpp|cxx)\b"
)
_HEAD_BYTES = 300
_MOST_CHANGES_SEARCHED = 1000


def notices(history: History, line: RecordedLine, is_late: bool, settings: Settings) -> list[str]:
    """Return the notices of a line's losses that are still untold. `is_late` if its author has gone on since."""
    entry = history.entry(line.info.id)
    last_steps = (steps[-1] for steps in entry.shown.values() if steps[0].change.before)
    untold = {
        step.change.path: step
        for step in last_steps
        if step.change.is_loss and step.change.batch > line.last_told_batch
    }
    found = []
    if line.end - line.start < LONGEST_JOB:  # while a server runs for longer, people delete files by other means
        found.append(_loss_notice(entry, untold, Copies(history.store), is_late))
    if line.info.actor == "human":
        found.append(_space_notice(entry, untold, settings))
    return list(filter(None, found))


def _space_notice(entry: Entry, untold: Mapping[str, Step], settings: Settings) -> str:
    """Return the notice that a large deletion has freed no space yet, or an empty string."""
    nodes = (step.change.before for step in untold.values())
    size = sum({node.content: node.size for node in nodes if node and node.is_stored}.values())
    if size < _LARGE:
        return ""
    return tr(
        "undo keeps a copy of that ({size}), so the space is free only in {days} days;"
        " `shellhook undo --purge {id}` frees it now",
        size=text.format_size(size),
        days=f"{settings['undo.max_age_days']:g}",
        id=entry.id,
    )


def _loss_notice(entry: Entry, untold: Mapping[str, Step], copies: Copies, is_late: bool) -> str:
    info = entry.info
    news = {path: step for path, step in untold.items() if not entry.line.acts_on(path, PathAction.EXPLICIT)}
    taken = {
        path: node
        for path, node in _really_lost(entry, news).items()
        if not _is_compiled(copies, node) and _is_still_lost(path)
    }
    lost = _without_copies_in_git(taken, info.root)
    git_folders = (step.change.unit for path, step in news.items() if git_files.is_presence(path))
    histories = [folder for folder in git_folders if _is_lost_repository(folder, entry.changes)]
    folders = ((path, step.change.before) for path, step in news.items())
    unseen = [path for path, node in folders if node and node.is_folder and node.gap in ("later", "too many")]
    names = [short_path(path, info.cwd) for path in (*histories, *sorted(lost), *(path + "/" for path in unseen))]
    if not names:
        return ""
    doubts = {news[path].reason for path in lost} - {None}
    command = text.shorten(info.command, _LONGEST_NAME)
    who = tr("that, or another program,") if doubts else tr("that")
    is_after_the_end = any(news[path].change.latest > entry.line.end for path in lost)
    if UnsureReason.BACKGROUND in doubts or (entry.line.jobs_end and is_after_the_end):
        who = tr("the background job `{command}`, or another program,", command=command)
        is_late = False  # the command is named already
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
    """Add to a notice how much of the loss undo can bring back."""
    unkept = sum(node.gap is not None for node in lost.values())
    command = f"shellhook undo {entry.id}"
    if may_be_more or (unkept and entry.info.is_hurried):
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


def _is_lost_repository(git_folder: str, changes: Mapping[str, Versions]) -> bool:
    """Return whether a main git folder is gone, and was not just moved."""
    if git_files.repository_of(git_folder) != git_folder or os.path.lexists(git_folder):
        return False
    before, _ = changes.get(git_folder, (None, None))
    return before is None or not any(after and after.is_same_inode(before) for _, after in changes.values())


def _really_lost(entry: Entry, losses: Mapping[str, Step]) -> dict[str, Node]:
    """Return the lost files, less by-products and those whose content was moved, linked or packed elsewhere."""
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
        if not (is_elsewhere or is_converted or _is_by_product(path, entry.info.root, rewritten)):
            taken[path] = before
    return taken


def _all_names_gone(entry: Entry, node: Node) -> bool:
    """Return whether the entry changed every hard link of a file."""
    if len(entry.changes) > _MOST_CHANGES_SEARCHED:
        return True
    return sum(before is not None and before.inode == node.inode for before, _ in entry.changes.values()) >= node.links


def _is_by_product(path: str, root: str, rewritten: set[str]) -> bool:
    """Return whether a file is a build's or a test's output. `rewritten` are the folders that got new files."""
    if places.is_credential(path) or places.is_database(path):
        return False
    for folder in with_parents(os.path.dirname(path)):
        name = os.path.basename(folder)
        is_built = folder in rewritten if name in disposable.CATCH_ALL_FOLDERS else name in disposable.BUILD_FOLDERS
        if len(folder) > len(root) and (is_built or name.endswith(disposable.REPORT_ENDINGS)):
            return True
    return path.endswith(_BY_PRODUCT_ENDINGS)


def _is_compiled(copies: Copies, node: Node) -> bool:
    try:
        return node.is_stored and bool(re.match(_COMPILED, copies.read(node.content, 0, _HEAD_BYTES)))
    except OSError:
        return False


def _without_copies_in_git(taken: dict[str, Node], root: str) -> dict[str, Node]:
    """Leave out the files whose content git has. For a work tree that went, the project's repository is asked."""
    repositories = Repositories()
    asked: dict[str, set[str]] = {}
    for path, node in taken.items():
        if node.content and (repository := repositories.at(os.path.dirname(path)) or repositories.at(root)):
            asked.setdefault(repository.common_folder, set()).add(node.content)
    deadline = Deadline(_GIT_SECONDS)
    try:
        in_git = {blob for folder, ids in asked.items() for blob in blobs.present_ids(folder, ids, deadline)}
    except OverBudget:
        return taken
    return {path: node for path, node in taken.items() if node.content not in in_git}
