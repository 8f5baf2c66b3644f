"""Suggesting a commit message from `git status` and the diff's summary. Nothing is committed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from shellhook.assistant import commit_risks
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.git import running as git

_ASKS_FOR_ONE = (
    r"^(?:(?:(?:take a )?look at|check|review|see|show|read|based on|from|for)\b[\w' ]*?"
    r"(?:changes?|diff|changed|staged)\b[,;]?\s+(?:and\s+|then\s+)*)?"
    r"(?:(?:please|can you|could you|help me|i need|i want|give me|write|suggest|generate|draft|make|create|propose|"
    r"compose|come up with|think of|what(?:'s| is| would be| should)|up|me|a|an|the|my|good|short|git)\s+)*"
    r"commit (?:message|msg)\b(?!s| (?:of|from|contain|with)|.*(?:\blast\b|\bprevious\b|['\"]))"
    r"|^(?!.*(?:上一?次|['\"“])).*(?:写|生成|建议|想|推荐|起|给|拟|取)(?:(?!修改|改[一下]|查看|显示|搜|看).)*"
    r"(?:提交(?:信息|说明|消息|描述)|commit\s*(?:message|msg|信息|说明|消息))(?!.*[改搜])"
)
_VERBS = {"A": "Add", "?": "Add", "C": "Add", "D": "Remove", "R": "Rename"}
_LONGEST_SUBJECT = 72
_MOST_FILES = 60
_MOST_SHOWN = 10
_MOST_SCANNED = 2_000_000  # characters of new text
_MOST_READ = 500  # files
_SECONDS = 20


@dataclass
class _Change:
    status: str  # git's two letters: the index, then the working tree
    path: str


def is_asked_for(request: str) -> bool:
    is_about_commits = "commit" in request.lower() or "提交" in request  # spares compiling the pattern
    return is_about_commits and bool(re.search(_ASKS_FOR_ONE, request, re.IGNORECASE))


def covers(step: str) -> bool:
    """Whether a step before this one only asks to see the changes, which the suggestion shows."""
    looking = r"(?:look at|check|review|see|show)(?: me)?(?: (?:the|my|current|git))* (?:changes|diff)"
    return bool(re.fullmatch(looking + "|查?看.{0,6}(?:改动|修改|变更)", step, re.IGNORECASE))


def suggest(situation: Situation, request: str) -> Proposal:
    changes = _changes(situation.cwd)
    if not changes:
        raise UserError(tr("there is nothing to commit"))
    staged = [change for change in changes if change.status[0] not in " ?"]
    changes = staged or changes
    summary = _git(
        situation.cwd, "diff", "--stat=120", "--no-ext-diff", "--no-textconv", *(["--cached"] * bool(staged))
    )
    facts = {
        "request": request,
        "status": [f"{change.status} {change.path}" for change in changes[:_MOST_FILES]],
        "diff_summary": summary.splitlines()[-_MOST_FILES:],
    }
    written = consult.for_prose(situation, prompts.COMMIT, facts).strip("`\"' \n").partition("\n")[0]
    subject = text.printable(text.shorten(written or _subject(changes), 2 * _LONGEST_SUBJECT))
    if staged:
        reason = tr("describes what is staged ({count} changed); nothing was committed", count=len(changes))
    else:
        reason = tr("describes all that differs ({count} changed); nothing is staged yet", count=len(changes))
    command = f"{'' if staged else 'git add -A && '}git commit -m {text.quoted(subject)}"
    shown = [f"{change.status} {change.path}" for change in changes[:_MOST_SHOWN]]
    if len(changes) > _MOST_SHOWN:
        shown.append(tr("and {count} more", count=len(changes) - _MOST_SHOWN))
    return Proposal(
        command,
        tr("suggest a commit message"),
        reason,
        "model" if written else "local",
        doubts=list(islice(_warnings(situation.cwd, bool(staged)), _MOST_SHOWN)),
        details=shown,
        only_suggested=True,
    )


def _warnings(folder: str, is_staged: bool) -> Iterator[str]:
    root = _git(folder, "rev-parse", "--show-toplevel").removesuffix("\n")
    diff = ("diff", "--no-ext-diff", "--no-textconv", "--no-renames", "--diff-filter=d", *["--cached"] * is_staged)
    tracked = git.names(_git(root, *diff, "--name-only", "-z"))
    new = [] if is_staged else git.names(_git(root, "ls-files", "--others", "--exclude-standard", "-z"))
    sizes = _staged_sizes(root, tracked) if is_staged else {path: _size(f"{root}/{path}") for path in (*tracked, *new)}
    room, unread = _MOST_SCANNED, 0
    for number, path in enumerate(sorted(sizes, key=sizes.__getitem__)):
        lines: list[str] = []
        if sizes[path] > room or number >= _MOST_READ:
            unread += sizes[path] < _MOST_SCANNED
        elif path not in new:
            patch = _git(root, "--literal-pathspecs", *diff, "--no-color", "-U0", "--", path).partition("\n@@")[2]
            lines = [line[1:] for line in patch.splitlines() if line.startswith("+")]
        elif sizes[path]:
            lines = _text_of(f"{root}/{path}").splitlines()
        room -= sum(map(len, lines))
        yield from commit_risks.of_file(path, root, sizes[path], lines)
    if unread:
        yield tr("{count} files were not searched for secrets: there is too much to read", count=unread)


def _staged_sizes(root: str, paths: list[str]) -> dict[str, int]:
    """Of what is in the index, which the file on the disk may no longer be."""
    plain = [path for path in paths if "\n" not in path]
    feed = git.joined(":0:" + path for path in plain)
    sizes = git.ask(root, ["cat-file", "--batch-check=%(objectsize)"], Deadline(_SECONDS), feed).splitlines()
    return {path: int(size) for path, size in zip(plain, sizes, strict=True) if size.isdigit()}


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) and not os.path.islink(path) else 0


def _text_of(path: str) -> str:
    try:
        content = Path(path).read_bytes()
    except OSError:
        return ""
    return "" if b"\0" in content else content.decode(errors="replace")


def _git(folder: str, *arguments: str) -> str:
    """Comparing files would run the filters that the repository itself configures, so those are switched off."""
    deadline = Deadline(_SECONDS)
    try:
        own = git.ask(
            folder, ["config", "--local", "-z", "--name-only", "--get-regexp", r"^filter\."], deadline, allowed=1
        )
        switches = [word for name in git.names(own) for word in ("-c", name + "=")]
        return git.ask(folder, [*switches, "-c", "core.quotepath=false", *arguments], deadline)
    except git.GitError:
        raise UserError(tr("git cannot read a repository here")) from None
    except OverBudget:
        raise UserError(tr("git gave no answer within {seconds} s", seconds=_SECONDS)) from None


def _changes(folder: str) -> list[_Change]:
    entries = iter(_git(folder, "status", "--porcelain", "-z", "--ignore-submodules=dirty").split("\0")[:-1])
    changes = []
    for entry in entries:
        changes.append(_Change(entry[:2], entry[3:].rstrip("/")))
        if "R" in entry[:2] or "C" in entry[:2]:
            next(entries)  # the old name
    return changes


def _subject(changes: list[_Change]) -> str:
    groups: dict[str, list[str]] = {}
    for change in changes:
        groups.setdefault(_VERBS.get(change.status.strip()[0], "Update"), []).append(change.path)
    for wording in (_by_name, _by_count):
        subject = "; ".join(f"{verb.lower()} {wording(paths)}" for verb, paths in sorted(groups.items()))
        if len(subject) <= _LONGEST_SUBJECT:
            return subject[0].upper() + subject[1:]
    return f"Update {_by_count([change.path for change in changes])}"


def _by_name(paths: list[str]) -> str:
    *others, last = map(os.path.basename, paths)
    return f"{', '.join(others)} and {last}" if others else last


def _by_count(paths: list[str]) -> str:
    if len(paths) == 1:
        return os.path.basename(paths[0])
    folder = os.path.commonpath(paths)
    return f"{len(paths)} files" + (f" in {folder}" if folder else "")
