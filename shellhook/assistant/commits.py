"""Describe what has changed in a repository: suggest a commit message, and warn of what should not be committed.

Nothing is staged or committed here.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from shellhook import places
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.git import running as git
from shellhook.secrets import names, shapes

_ASKS_IN_ENGLISH = (
    r"^(?:(?:(?:take a )?look at|check|review|see|show|read|based on|from|for)\b[\w' ]*?"
    r"(?:changes?|diff|changed|staged)\b[,;]?\s+(?:and\s+|then\s+)*)?"
    r"(?:(?:please|can you|could you|help me|i need|i want|give me|write|suggest|generate|draft|make|create|propose|"
    r"compose|come up with|think of|what(?:'s| is| would be| should)|up|me|a|an|the|my|good|short|git)\s+)*"
    r"commit (?:message|msg)\b(?!s| (?:of|from|contain|with)|.*(?:\blast\b|\bprevious\b|['\"]))"
)
_ASKS_IN_CHINESE = (
    r"^(?!.*(?:上一?次|['\"“])).*(?:写|生成|建议|想|推荐|起|给|拟|取)(?:(?!修改|改[一下]|查看|显示|搜|看).)*"
    r"(?:提交(?:信息|说明|消息|描述)|commit\s*(?:message|msg|信息|说明|消息))(?!.*[改搜])"
)
_ASKS_TO_SEE_CHANGES = (
    r"(?:look at|check|review|see|show)(?: me)?(?: (?:the|my|current|git))* (?:changes|diff)"
    r"|查?看.{0,6}(?:改动|修改|变更)"
)

_VERBS = {"A": "Add", "?": "Add", "C": "Add", "D": "Remove", "R": "Rename"}  # by git's letter; any other is "Update"
_OPERATIONS = {  # by the file in the git folder that shows one to be under way
    "rebase-merge": "rebase",
    "rebase-apply": "rebase or am",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_SECONDS_FOR_GIT = 20
_SECONDS_FOR_STATE = 1
_LONGEST_SUBJECT = 72
_MOST_SENT = 60  # files
_MOST_SHOWN = 10

_MOST_SCANNED_FILES = 500
_MOST_SCANNED_CHARACTERS = 2_000_000
_LONGEST_SCANNED_LINE = 2000
_LARGE_FILE = 5_000_000
_SHORTEST_PASSWORD = 8
_HARMLESS_ENDINGS = (".example", ".sample", ".template", ".dist", ".pub")
_UNQUOTED_FORMATS = (".yml", ".yaml", ".ini", ".conf", ".properties")  # every value in these is a literal


class _ChangedFile(NamedTuple):
    status: str  # git's two letters: for the index, then for the working tree
    path: str

    def __str__(self) -> str:
        return f"{self.status} {self.path}"


class _Addition(NamedTuple):
    """What a commit would add to one file."""

    path: str  # relative to the repository's root
    size: int
    lines: list[str] | None  # None if there was too much to read


def asks_for_message(request: str) -> bool:
    """Return whether the request asks for a commit message."""
    if "commit" not in request.lower() and "提交" not in request:
        return False  # every request comes through here, and the pattern is slow to compile
    return bool(re.search(f"{_ASKS_IN_ENGLISH}|{_ASKS_IN_CHINESE}", request, re.IGNORECASE))


def only_asks_to_see_changes(step: str) -> bool:
    """Return whether a plan's step only asks to see the changes, which a suggested message shows anyway."""
    return bool(re.fullmatch(_ASKS_TO_SEE_CHANGES, step, re.IGNORECASE))


def suggest_message(situation: Situation, request: str) -> Proposal:
    """Suggest a `git commit` for what is staged or, if nothing is, for every change. Any model writes its subject."""
    changes = _changed_files(situation.cwd)
    if not changes:
        raise UserError(tr("there is nothing to commit"))
    staged = [change for change in changes if change.status[0] not in " ?"]
    changes = staged or changes
    facts = {
        "request": request,
        "status": [str(change) for change in changes[:_MOST_SENT]],
        "diff_summary": _git(situation.cwd, *_diff_arguments(bool(staged)), "--stat=120").splitlines()[-_MOST_SENT:],
    }
    written = consult.for_prose(situation, prompts.COMMIT, facts).strip("`\"' \n").partition("\n")[0]
    subject = text.printable(text.shorten(written or _plain_subject(changes), 2 * _LONGEST_SUBJECT))

    command = f"git commit -m {text.quoted(subject)}"
    if staged:
        reason = tr("describes what is staged ({count} changed); nothing was committed", count=len(changes))
    else:
        command = f"git add -A && {command}"
        reason = tr("describes all that differs ({count} changed); nothing is staged yet", count=len(changes))
    details = [str(change) for change in changes[:_MOST_SHOWN]]
    if len(changes) > _MOST_SHOWN:
        details.append(tr("and {count} more", count=len(changes) - _MOST_SHOWN))
    root = _git(situation.cwd, "rev-parse", "--show-toplevel").removesuffix("\n")
    return Proposal(
        command,
        tr("suggest a commit message"),
        reason,
        "model" if written else "local",
        doubts=list(islice(_warnings(root, _additions(root, bool(staged))), _MOST_SHOWN)),
        details=details,
        only_suggested=True,
    )


def repository_state(folder: str) -> dict[str, str | int]:
    """Return the branch, the counts of changed files and any operation under way, for a model's context.

    The result is empty outside a repository, or if git is slow.
    """
    try:
        git_folder = _git(folder, "rev-parse", "--absolute-git-dir", seconds=_SECONDS_FOR_STATE).removesuffix("\n")
        status = _git(folder, "status", "--porcelain", "-b", "--ignore-submodules=dirty", seconds=_SECONDS_FOR_STATE)
    except UserError:
        return {}
    heading, *entries = status.removesuffix("\n").split("\n")
    codes = [entry[:2] for entry in entries]
    conflicts = sum("U" in code or code in ("AA", "DD") for code in codes)
    found: dict[str, str | int] = {
        "branch": heading.removeprefix("## "),  # "main...origin/main [ahead 1]"
        "staged": sum(code[0] not in " ?" for code in codes) - conflicts,
        "modified": sum(code[1] not in " ?" for code in codes) - conflicts,
        "untracked": codes.count("??"),
        "conflicts": conflicts,
        "in_progress": next((name for mark, name in _OPERATIONS.items() if os.path.exists(f"{git_folder}/{mark}")), ""),
    }
    return {name: value for name, value in found.items() if value}


def _plain_subject(changes: list[_ChangedFile]) -> str:
    """Write a subject without a model: "Add a.py; update b.py and c.py". If that is too long, count the files."""
    paths_by_verb: dict[str, list[str]] = {}
    for change in changes:
        paths_by_verb.setdefault(_VERBS.get(change.status.strip()[0], "Update"), []).append(change.path)
    for describe in (_list_names, _count_files):
        subject = "; ".join(f"{verb.lower()} {describe(paths)}" for verb, paths in sorted(paths_by_verb.items()))
        if len(subject) <= _LONGEST_SUBJECT:
            return subject[0].upper() + subject[1:]
    return f"Update {_count_files([change.path for change in changes])}"


def _list_names(paths: list[str]) -> str:
    *others, last = map(os.path.basename, paths)
    return f"{', '.join(others)} and {last}" if others else last


def _count_files(paths: list[str]) -> str:
    if len(paths) == 1:
        return os.path.basename(paths[0])
    folder = os.path.commonpath(paths)
    return f"{len(paths)} files in {folder}" if folder else f"{len(paths)} files"


def _warnings(root: str, additions: Iterable[_Addition]) -> Iterator[str]:
    """Warn of credentials, secrets and large files. No warning repeats a secret."""
    unread = 0
    for path, size, lines in additions:
        if places.is_credential(os.path.join(root, path)) and not path.endswith(_HARMLESS_ENDINGS):
            yield tr("{path} is a file of credentials, and would be committed", path=path)
        elif lines and any(_holds_secret(line[:_LONGEST_SCANNED_LINE], path) for line in lines):
            yield tr("{path} seems to hold a secret that would be committed", path=path)
        if size >= _LARGE_FILE:
            yield tr(
                "{path} is large ({size}), and would stay in the history for good",
                path=path,
                size=text.format_size(size),
            )
        elif lines is None:
            unread += 1
    if unread:
        yield tr("{count} files were not searched for secrets: there is too much to read", count=unread)


def _holds_secret(line: str, path: str) -> bool:
    """Return whether a line holds a private key, a token, or a literal password.

    This is stricter than masking, which hides whatever stands beside a secret's name. In code, that is usually an
    expression and not a secret.
    """
    if line.lstrip(" \t\"'").startswith("-----BEGIN") and "PRIVATE KEY" in line:
        return True
    for start, end in shapes.spans(line):
        value = line[start:end]
        if names.is_placeholder(value) or len(value) < _SHORTEST_PASSWORD or set(value) & set(" ()[]{}<>"):
            continue
        if shapes.spans(value):
            return True  # a token, known by its own shape
        is_quoted = line[:start].endswith(("'", '"', ":"))
        is_assigned = line[:start].endswith("=") and not line[end:].strip()
        is_literal = is_quoted or is_assigned or path.endswith(_UNQUOTED_FORMATS)
        if is_literal and any(map(str.isdigit, value)) and any(map(str.isalpha, value)):
            return True
    return False


def _changed_files(folder: str) -> list[_ChangedFile]:
    entries = iter(_git(folder, "status", "--porcelain", "-z", "--ignore-submodules=dirty").split("\0")[:-1])
    changes = []
    for entry in entries:
        status = entry[:2]
        changes.append(_ChangedFile(status, entry[3:].rstrip("/")))
        if "R" in status or "C" in status:
            next(entries)  # the old name
    return changes


def _additions(root: str, is_staged: bool) -> Iterator[_Addition]:
    """Yield what the commit would add, smallest file first, so that the limits leave out the fewest files."""
    diff = [*_diff_arguments(is_staged), "--no-renames", "--diff-filter=d"]
    tracked = git.split_names(_git(root, *diff, "--name-only", "-z"))
    untracked = [] if is_staged else git.split_names(_git(root, "ls-files", "--others", "--exclude-standard", "-z"))
    if is_staged:
        sizes = _staged_sizes(root, tracked)
    else:
        sizes = {path: _size_on_disk(f"{root}/{path}") for path in (*tracked, *untracked)}
    room = _MOST_SCANNED_CHARACTERS
    for number, (path, size) in enumerate(sorted(sizes.items(), key=lambda item: item[1])):
        if size > room or number >= _MOST_SCANNED_FILES:
            yield _Addition(path, size, None)
            continue
        if path in untracked:
            lines = _text_lines(f"{root}/{path}") if size else []
        else:
            patch = _git(root, "--literal-pathspecs", *diff, "--no-color", "-U0", "--", path).partition("\n@@")[2]
            lines = [line.removeprefix("+") for line in patch.splitlines() if line.startswith("+")]
        room -= sum(map(len, lines))
        yield _Addition(path, size, lines)


def _diff_arguments(is_staged: bool) -> list[str]:
    arguments = ["diff", "--no-ext-diff", "--no-textconv"]
    return [*arguments, "--cached"] if is_staged else arguments


def _staged_sizes(root: str, paths: list[str]) -> dict[str, int]:
    """Return the sizes in the index, which may differ from those on the disk."""
    paths = [path for path in paths if "\n" not in path]
    objects = git.as_input(f":0:{path}" for path in paths)
    sizes = git.ask(root, ["cat-file", "--batch-check=%(objectsize)"], Deadline(_SECONDS_FOR_GIT), objects).splitlines()
    return {path: int(size) for path, size in zip(paths, sizes, strict=True) if size.isdigit()}


def _size_on_disk(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) and not os.path.islink(path) else 0


def _text_lines(path: str) -> list[str]:
    """Return a file's lines, or none if it is binary or cannot be read."""
    try:
        content = Path(path).read_bytes()
    except OSError:
        return []
    return [] if b"\0" in content else content.decode(errors="replace").splitlines()


def _git(folder: str, *arguments: str, seconds: float = _SECONDS_FOR_GIT) -> str:
    """Run git with the repository's own filters turned off, since comparing files would run them."""
    deadline = Deadline(seconds)
    list_filters = ["config", "--local", "-z", "--name-only", "--get-regexp", r"^filter\."]
    try:
        filters = git.split_names(git.ask(folder, list_filters, deadline, allowed=1))
        switches = [word for name in filters for word in ("-c", f"{name}=")]
        return git.ask(folder, [*switches, "-c", "core.quotepath=false", *arguments], deadline)
    except git.GitError:
        raise UserError(tr("git cannot read a repository here")) from None
    except OverBudget:
        raise UserError(tr("git gave no answer within {seconds} s", seconds=seconds)) from None
