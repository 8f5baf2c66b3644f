"""Suggesting a commit message from `git status` and the diff's summary. Nothing is committed."""

import os
import re
from itertools import islice

from shellhook.assistant import commit_changes, commit_risks
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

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


def is_asked_for(request: str) -> bool:
    is_about_commits = "commit" in request.lower() or "提交" in request  # spares compiling the pattern
    return is_about_commits and bool(re.search(_ASKS_FOR_ONE, request, re.IGNORECASE))


def covers(step: str) -> bool:
    """Whether a step before this one only asks to see the changes, which the suggestion shows."""
    looking = r"(?:look at|check|review|see|show)(?: me)?(?: (?:the|my|current|git))* (?:changes|diff)"
    return bool(re.fullmatch(looking + "|查?看.{0,6}(?:改动|修改|变更)", step, re.IGNORECASE))


def suggest(situation: Situation, request: str) -> Proposal:
    changes = commit_changes.listed(situation.cwd)
    if not changes:
        raise UserError(tr("there is nothing to commit"))
    staged = [change for change in changes if change.status[0] not in " ?"]
    changes = staged or changes
    facts = {
        "request": request,
        "status": [f"{change.status} {change.path}" for change in changes[:_MOST_FILES]],
        "diff_summary": commit_changes.summary(situation.cwd, bool(staged))[-_MOST_FILES:],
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
        doubts=list(islice(commit_risks.of(commit_changes.additions(situation.cwd, bool(staged))), _MOST_SHOWN)),
        details=shown,
        only_suggested=True,
    )


def _subject(changes: list[commit_changes.Change]) -> str:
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
