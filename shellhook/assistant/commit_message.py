"""Suggesting a commit message from `git status` and the diff's summary. Nothing is committed."""

import os
import re
from dataclasses import dataclass

from shellhook.assistant.model import consult, prompts
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.git import running as git

_ASKS_FOR_ONE = (
    r"^(?:(?:please|can you|could you|help me|i need|i want|give me|write|suggest|generate|draft|make|create|propose|"
    r"compose|come up with|what(?:'s| is| would be| should)|up|me|a|an|the|my|good|short|git)\s+)*"
    r"commit (?:message|msg)\b(?!s| (?:of|from|contain|with)|.*(?:\blast\b|\bprevious\b|['\"]))"
    r"|^(?!.*(?:修改|改|查看|显示|搜|上一?次|['\"“])).*(?:写|生成|建议|想|推荐|起|给).*"
    r"(?:提交(?:信息|说明|消息|描述)|commit\s*(?:message|msg|信息|说明|消息))"
)
_VERBS = {"A": "Add", "?": "Add", "C": "Add", "D": "Remove", "R": "Rename"}
_LONGEST_SUBJECT = 72
_MOST_FILES = 60
_SECONDS = 20


@dataclass
class _Change:
    status: str  # git's two letters: the index, then the working tree
    path: str


def is_asked_for(request: str) -> bool:
    is_about_commits = "commit" in request.lower() or "提交" in request  # spares compiling the pattern
    return is_about_commits and bool(re.search(_ASKS_FOR_ONE, request, re.IGNORECASE))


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
    command = f"git commit -m {text.quoted(subject)}"
    return Proposal(
        command, tr("suggest a commit message"), reason, "model" if written else "local", only_suggested=True
    )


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
