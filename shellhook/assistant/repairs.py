"""Work out the common repairs of a failed line from its text, its exit status and the disk. The line is not run again.

Each repair is a function that takes the failure and one of its calls, and returns a `_Repair` or None.
"""

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import rapidfuzz

from shellhook.assistant import subcommands
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.i18n import tr
from shellhook.core.model import Call, Effect
from shellhook.core.verdict import Verdict
from shellhook.effects import surroundings
from shellhook.effects.rules import catalog
from shellhook.git import running
from shellhook.store.history import RunResult

_EXIT_NOT_EXECUTABLE = 126
_EXIT_NOT_FOUND = 127
_LEAST_SIMILARITY = 0.66
_LONGEST_SHORT_NAME = 5
_SECONDS_FOR_GIT = 2
_BUILTINS = "cd echo export source alias unalias unset exit history jobs fg bg pushd popd type set read eval wait : . ["
_WRITING = ("create", "write", "overwrite")
_FIRST_OPERAND_IS_A_PATH = ("cd", "pushd", "ls", "source", ".", "bash", "sh", "python", "python3", "node")
_TAKE_A_BRANCH = {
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
}
# With these arguments, git creates the branch or could lose it, so a different name would be no fix.
_CREATES_OR_LOSES_A_BRANCH = r"-[a-zA-Z]*[bBcCdDf][a-zA-Z]*|--(?:create|orphan|delete|force.*)|--|[+:].*"
_OTHER_TRUNK = {"master": "main", "main": "master"}
_PACKAGE_CHANGES = ("install", "remove", "purge", "update", "upgrade", "autoremove", "add", "del")
_SUBCOMMANDS_FOR_ROOT: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("apt", "apt-get", "dnf", "yum", "zypper", "apk"), _PACKAGE_CHANGES),
    "systemctl": ("start", "stop", "restart", "reload", "enable", "disable", "daemon-reload"),
}


class _Repair(NamedTuple):
    command: str
    reason: str


@dataclass
class _Failure:
    """A line that failed, and the edits that the repairs make to it."""

    situation: Situation
    verdict: Verdict
    exit_code: int

    @property
    def command(self) -> str:
        return self.verdict.request.command

    def replace_call(self, call: Call, written: str, reason: str) -> _Repair | None:
        start = self.command.find(call.text, call.span[0])
        if start < 0:
            return None
        return _Repair(self.command[:start] + written + self.command[start + len(call.text) :], reason)

    def respell(self, call: Call, wrong: str, right: str) -> _Repair | None:
        """Replace one word. Give up if the new one needs quotes, since it is not known how the old one was quoted."""
        if not right or text.quoted(right) != right or right.startswith("-"):
            return None
        written = re.sub(rf"(?<![\w.-]){re.escape(wrong)}(?![\w.-])", right, call.text, count=1)
        return self.replace_call(
            call, written, tr("there is no {wrong}, but there is {right}", wrong=wrong, right=right)
        )

    def run_first(self, preparation: str, reason: str) -> _Repair:
        return _Repair(f"{preparation} && {self.command}", reason)

    def file_effects(self, call: Call) -> list[Effect]:
        """Return the call's effects on single local paths that are known for certain."""
        own = [effect for effect in self.verdict.effects if effect.call is call and effect.path and effect.resolved]
        return [effect for effect in own if not (effect.glob or effect.host or effect.assumed)]


def find(situation: Situation, command: str, result: RunResult) -> Proposal | None:
    """Return the first repair that applies to any call of the line."""
    failure = _Failure(situation, situation.read(command), result.exit_code)
    calls = [call for call in failure.verdict.calls if call.argv and call.cwd and not (call.host or call.nested)]
    for try_repair in (
        _not_executable,
        _mistyped_program,
        _mistyped_subcommand,
        _mistyped_branch,
        _no_upstream,
        _mistyped_path,
        _missing_folder,
        _no_permission,
    ):
        for call in calls:
            repair = try_repair(failure, call)
            if repair and repair.command != command:
                return Proposal(repair.command, tr("fix the last command"), repair.reason, "local", repairs=command)
    return None


def _not_executable(failure: _Failure, call: Call) -> _Repair | None:
    word = call.argv[0]
    path = os.path.join(call.cwd, word)
    if failure.exit_code != _EXIT_NOT_EXECUTABLE or "/" not in word:
        return None
    if not os.path.isfile(path) or os.access(path, os.X_OK):
        return None
    from_here = word if call.cwd == failure.situation.cwd else failure.situation.spelled(path)
    return failure.run_first(f"chmod +x {text.quoted(from_here)}", tr("{path} is not executable yet", path=word))


def _mistyped_program(failure: _Failure, call: Call) -> _Repair | None:
    word = call.argv[0]
    shell = failure.situation.state
    in_the_shell = [*shell.aliases, *shell.functions, *_BUILTINS.split()]
    if failure.exit_code != _EXIT_NOT_FOUND or "/" in word or word in in_the_shell or shutil.which(word):
        return None
    path = os.path.join(call.cwd, word)
    if os.path.isfile(path) and os.access(path, os.X_OK):
        reason = tr("{path} is in this folder, which is not on PATH", path=word)
        return failure.replace_call(call, call.text.replace(word, f"./{word}", 1), reason)
    if word.startswith("cd."):
        return failure.replace_call(call, call.text.replace("cd.", "cd .", 1), tr("a space is missing"))

    installed = [name for folder in os.get_exec_path() for name in _names_in(folder)]
    is_well_known = catalog.load(failure.situation.settings).program
    if is_well_known(word):  # it is spelled correctly and not installed: `tree` is not a typo for `free`
        versions = [name for name in installed if name.rstrip("0123456789.") == word]
        return failure.respell(call, word, min(versions, default=""))
    recently_used = [name for command in reversed(shell.commands) for name in command.split()[:1] if name in installed]
    # Among a machine's thousands of programs, some obscure one is near any short word.
    likely = [name for name in installed if len(word) > _LONGEST_SHORT_NAME or is_well_known(name)]
    return failure.respell(call, word, _correct_typo(word, [*recently_used, *in_the_shell, *likely]))


def _mistyped_subcommand(failure: _Failure, call: Call) -> _Repair | None:
    word = _first_operand(call)
    known = subcommands.listed_for(call.program)
    if not known or not word or word in known or shutil.which(f"{call.program}-{word}"):
        return None
    if call.program == "git":
        aliases = _ask_git(call, "config", "--name-only", "--get-regexp", r"^alias\.")
        known += [alias.removeprefix("alias.") for alias in aliases]
    return None if word in known else failure.respell(call, word, _correct_typo(word, known))


def _mistyped_branch(failure: _Failure, call: Call) -> _Repair | None:
    subcommand = _first_operand(call)
    if call.program != "git" or subcommand not in _TAKE_A_BRANCH:
        return None
    if any(re.fullmatch(_CREATES_OR_LOSES_A_BRANCH, word) for word in call.argv[call.argv.index(subcommand) :]):
        return None
    remotes = _ask_git(call, "remote")
    refs = _ask_git(call, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags")
    remote_branches = [ref.partition("/")[2] for ref in refs if ref.partition("/")[0] in remotes]
    names = refs + remote_branches + remotes
    for word in call.operands[1:]:
        if word in names or word == "HEAD" or os.path.lexists(os.path.join(call.cwd, word)):
            continue
        if right := _correct_typo(word, names):
            return failure.respell(call, word, right)
        if _OTHER_TRUNK.get(word) in names:
            return failure.respell(call, word, _OTHER_TRUNK[word])
    return None


def _no_upstream(failure: _Failure, call: Call) -> _Repair | None:
    if call.program != "git" or call.operands not in (["push"], ["pull"]):
        return None
    branch = "".join(_ask_git(call, "symbolic-ref", "-q", "--short", "HEAD"))
    remotes = _ask_git(call, "remote")
    if not branch or not remotes or _ask_git(call, "config", f"branch.{branch}.merge"):
        return None
    remote = "origin" if "origin" in remotes else remotes[0]
    option = "" if {"-u", "--set-upstream"} & set(call.argv) else " --set-upstream"
    written = f"{call.text}{option} {text.quoted(remote)} {text.quoted(branch)}"
    return failure.replace_call(call, written, tr("the branch {branch} has no upstream yet", branch=branch))


def _mistyped_path(failure: _Failure, call: Call) -> _Repair | None:
    """Correct a path that is only read. To delete a different file from the one that was named is no fix."""
    paths = [os.path.join(call.cwd, word) for word in _path_words(call) if not set(word) & set("*?[")]
    paths += [effect.path for effect in failure.file_effects(call) if effect.kind == "read"]
    for path in paths:
        folder, wrong = _first_missing_part(path)
        if wrong and (right := _correct_typo(wrong, _names_in(folder))):
            return failure.respell(call, wrong, right)
    return None


def _path_words(call: Call) -> list[str]:
    """Return the words that must be existing paths, although the gate reports no effect on them."""
    if not call.known:
        return []
    words = [call.argv[0]] if "/" in call.argv[0] else []
    if call.program in _FIRST_OPERAND_IS_A_PATH and "-c" not in call.argv and "-m" not in call.argv:
        words += call.operands[:1]
    if call.program == "ls" or call.argv[:2] == ["git", "add"]:
        words += call.operands[1:]
    return words


def _missing_folder(failure: _Failure, call: Call) -> _Repair | None:
    for effect in failure.file_effects(call):
        folder = os.path.dirname(effect.path)
        parent, missing = _first_missing_part(folder)
        if effect.kind not in _WRITING or not missing or not os.access(parent, os.W_OK):
            continue
        if _correct_typo(missing, _names_in(parent)):
            continue  # beside a folder of nearly that name, a new one may not be what is meant
        shown = failure.situation.spelled(os.path.normpath(folder))
        return failure.run_first(f"mkdir -p {text.quoted(shown)}", tr("{path} does not exist", path=shown))
    return None


def _no_permission(failure: _Failure, call: Call) -> _Repair | None:
    if os.geteuid() == 0 or surroundings.elevations(call) or "--user" in call.argv:
        return None
    if _first_operand(call) in _SUBCOMMANDS_FOR_ROOT.get(call.program, ()):
        reason = tr("only root may do that")
    elif forbidden := next(filter(_is_forbidden, failure.file_effects(call)), None):
        reason = tr("you have no permission for {path}", path=forbidden.target)
    else:
        return None
    has_redirect = set(call.text) & set("<>")  # the shell would open it before sudo starts
    written = f"sudo sh -c {text.quoted(call.text)}" if has_redirect else f"sudo {call.text}"
    return failure.replace_call(call, written, reason)


def _is_forbidden(effect: Effect) -> bool:
    """Return whether this user lacks a permission that the effect needs."""
    parent, missing = _first_missing_part(effect.path)
    if missing:
        return not os.access(parent, os.X_OK | os.W_OK if effect.kind in _WRITING else os.X_OK)
    if effect.kind in ("delete", "move") or effect.replaces:
        is_into_folder = effect.sources and os.path.isdir(effect.path)
        return not os.access(effect.path if is_into_folder else os.path.dirname(effect.target), os.W_OK)
    if effect.kind == "permissions":
        return os.lstat(effect.path).st_uid != os.geteuid()
    return not os.access(effect.path, os.R_OK if effect.kind == "read" else os.W_OK)


def _correct_typo(word: str, choices: Iterable[str]) -> str:
    """Return the choice that the word is a typo for, or "". A tie goes to the same letters, and then to the earlier."""
    numbers = re.findall(r"\d+", word)

    def edits_to(choice: str) -> int:
        return rapidfuzz.distance.OSA.distance(word.lower(), choice.lower(), score_cutoff=2)

    def has_same_letters(choice: str) -> bool:
        return sorted(choice) == sorted(word)

    def is_near(choice: str) -> bool:
        if choice == word or edits_to(choice) > 2:
            return False
        if numbers and numbers != re.findall(r"\d+", choice):
            return False  # v1.2.4 is not a typo for v1.2.3, nor step2.sh for step1.sh
        is_swap = edits_to(choice) == 1 and has_same_letters(choice)
        similarity = rapidfuzz.distance.OSA.normalized_similarity(word.lower(), choice.lower())
        return is_swap or similarity >= _LEAST_SIMILARITY

    return min(
        filter(is_near, choices), key=lambda choice: (edits_to(choice), not has_same_letters(choice)), default=""
    )


def _first_operand(call: Call) -> str:
    return call.operands[0] if call.operands else ""


def _first_missing_part(path: str) -> tuple[str, str]:
    """Return the deepest part of the path that exists, and the name below it that does not; "" if all of it exists."""
    existing, missing = os.path.normpath(path), ""
    while not os.path.lexists(existing) and existing != os.path.dirname(existing):
        existing, missing = os.path.split(existing)
    return existing, missing


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _ask_git(call: Call, *arguments: str) -> list[str]:
    """Return the lines that git prints in the call's folder, or none if it fails."""
    try:
        return running.ask(call.cwd, arguments, Deadline(_SECONDS_FOR_GIT), allowed=1).splitlines()
    except (running.GitError, OverBudget):
        return []
