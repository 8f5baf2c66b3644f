"""A mistyped branch, and a branch with no upstream."""

import os
import re

from shellhook.assistant.repairs.failure import Failure, Repair, nearest
from shellhook.core import text
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.i18n import tr
from shellhook.core.model import Call
from shellhook.git import running

_TAKE_A_BRANCH = (
    "checkout",
    "switch",
    "merge",
    "rebase",
    "log",
    "diff",
    "show",
    "cherry-pick",
    "pull",
    "push",
    "fetch",
)
# With these the name is a new one, or its branch would be lost: another name is no fix.
_NO_GUESSING = re.compile(r"-[a-zA-Z]*[bBcCdDf][a-zA-Z]*|--(?:create|orphan|delete|force.*)|--|[+:].*")
_SECONDS = 2


def aliases(folder: str) -> list[str]:
    return [
        name.removeprefix("alias.") for name in _lines(folder, "config", "--name-only", "--get-regexp", r"^alias\.")
    ]


def mistyped_branch(failure: Failure, call: Call) -> Repair:
    if call.program != "git" or "".join(call.operands[:1]) not in _TAKE_A_BRANCH:
        return None
    if any(map(_NO_GUESSING.fullmatch, call.argv[call.argv.index(call.operands[0]) :])):
        return None
    remotes = _lines(call.cwd, "remote")
    names = _lines(call.cwd, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags")
    names += [name.partition("/")[2] for name in names if name.partition("/")[0] in remotes] + remotes
    for word in call.operands[1:]:
        if word not in names and word != "HEAD" and not os.path.lexists(os.path.join(call.cwd, word)):
            other_trunk = {"master": "main", "main": "master"}.get(word, "")
            if right := nearest(word, names) or other_trunk * (other_trunk in names):
                return failure.respelled(call, word, right)
    return None


def no_upstream(failure: Failure, call: Call) -> Repair:
    if call.program != "git" or call.operands not in (["push"], ["pull"]):
        return None
    branch, remotes = "".join(_lines(call.cwd, "symbolic-ref", "-q", "--short", "HEAD")), _lines(call.cwd, "remote")
    if not branch or not remotes or _lines(call.cwd, "config", f"branch.{branch}.merge"):
        return None
    remote = "origin" if "origin" in remotes else remotes[0]
    option = "" if {"-u", "--set-upstream"} & set(call.argv) else " --set-upstream"
    written = f"{call.text}{option} {text.quoted(remote)} {text.quoted(branch)}"
    return failure.with_call(call, written), tr("the branch {branch} has no upstream yet", branch=branch)


def _lines(folder: str, *arguments: str) -> list[str]:
    try:
        return running.ask(folder, arguments, Deadline(_SECONDS), allowed=1).splitlines()
    except (running.GitError, OverBudget):
        return []
