"""What git's rules cannot say: which words name files, what a drop takes, where a push lands."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.model import Call
from shellhook.effects import safer
from shellhook.effects.arguments import Arguments
from shellhook.effects.invocation import Invocation
from shellhook.effects.programs import git_aliases, git_ignored
from shellhook.effects.state import Stream
from shellhook.git.folders import git_folder
from shellhook.syntax import marks

_HARMLESS_SETTINGS = ("color.", "core.quotepath", "user.", "diff.renames", "log.date", "advice.")
# No alias can take one of these names, so git need not be asked.
_COMMANDS = frozenset(
    {"status", "log", "diff", "show", "blame", "shortlog", "describe", "grep", "branch", "tag", "reflog", "remote"}
    | {"config", "stash", "worktree", "submodule", "add", "commit", "push", "pull", "fetch", "clone", "init", "merge"}
    | {"rebase", "checkout", "switch", "restore", "reset", "clean", "rm", "mv", "revert", "cherry-pick", "apply"}
    | {"rev-parse", "rev-list", "ls-files", "ls-tree", "ls-remote", "cat-file", "for-each-ref", "show-ref", "help"}
    | {"merge-base", "diff-tree", "check-ignore", "bisect", "gc", "version"}
)
_FILE_ENDINGS = (".py", ".js", ".ts", ".tsx", ".jsx", ".json", ".md", ".txt", ".go", ".rs", ".c", ".h", ".java", ".rb")
_MORE_FILE_ENDINGS = (".yml", ".yaml", ".toml", ".lock", ".css", ".html", ".sh", ".cpp", ".php", ".xml", "/")


def git(run: Invocation) -> Stream | None:
    before_subcommand = run.argv[1 : run.arguments.positions[0]] if run.operands else run.argv[1:]
    for setting in run.flags.get("-c", ()):
        if setting in before_subcommand and not _is_harmless(setting.lower()):
            run.emit("program.unknown", setting.partition("=")[0])
    if any(word.startswith(("--git-dir", "--work-tree", "--exec-path", "--config-env")) for word in before_subcommand):
        run.emit("program.unknown")
        run.cwd = run.call.cwd = ""
    if run.operands and run.operands[0] not in _COMMANDS:  # noqa: SIM102
        if (output := git_aliases.expand(run)) is not None:
            return output
    if run.operands and before_subcommand:
        _forget_global_options(run)
    if run.argv[len(before_subcommand) + 1 :] == ["rev-parse", "--show-toplevel"] and (top := run.top_folder()):
        return Stream(top + "\n")
    if run.operands[:1] == ["checkout"] and _checks_out_files(run) and not run.only_pretends():
        _discard_paths(run, run.flags.get("--") or run.operands[1:])
    if run.operands[:1] == ["restore"] and "--worktree" in run.flags:
        run.flags.pop("-S", None)  # the rule spares only a restore that leaves the work tree alone
    if run.operands[:1] in (["rm"], ["mv"]) and "--cached" not in run.flags and not run.only_pretends():
        for word in run.operands[1:]:
            run.file("write", word, recursive=True)  # git keeps what it takes, but the place may be protected
    if _removes_folders(run) and run.top_folder() and not run.only_pretends():
        git_ignored.record(run)
    if run.operands[:1] == ["stash"] and (stashing := _stashing_undone_by(run)):
        run.emit("git.stash-and-drop").call = stashing
    is_push = run.operands[:1] == ["push"]
    branch, first = _protected_destination(run) if is_push else "", len(run.walker.effects)
    if branch and "--force-with-lease" in run.flags and not run.only_pretends():
        run.emit("git.push-lease-shared", branch)
    if is_push and (deleted := _deleted_protected(run)) and not run.only_pretends():
        run.emit("git.push-delete-protected", deleted)
    output = run.follow_rules()
    for effect in run.walker.effects[first:]:
        effect.protected_branch, effect.spares_files = branch, run.operands[:1] == ["fetch"]
    return output


def _is_harmless(setting: str) -> bool:
    return setting == "core.pager=cat" or setting.startswith(_HARMLESS_SETTINGS)


def _discard_paths(run: Invocation, named: list[str]) -> None:
    effect = run.emit("git.checkout-paths", " ".join(named))
    effect.words = [run.walker.shown(word) for word in named]
    commits = run.operands[1 : -len(named)] if run.flags.get("--") else named[:-1]
    if (
        effect.rule and commits and not (run.flags.get("--") and commits == ["HEAD"])
    ):  # a stash would not bring that commit's files
        effect.rule = safer.offering(effect.rule, "")


def _removes_folders(run: Invocation) -> bool:
    if run.operands[:2] == ["worktree", "remove"]:
        return "-f" not in run.flags  # that has its own rule
    if run.operands[:1] == ["rm"]:
        return "--cached" not in run.flags
    is_cone = "--no-cone" not in run.flags and "--stdin" not in run.flags
    return run.operands[:2] == ["submodule", "deinit"] or (run.operands[:2] == ["sparse-checkout", "set"] and is_cone)


def _stashing_undone_by(run: Invocation) -> Call | None:
    """The `git stash` earlier in the line whose work this command drops."""
    if run.operands[1:] not in (["clear"], ["drop"], ["drop", "0"], ["drop", "stash@{0}"]):
        return None
    for call in reversed(run.walker.calls[:-1]):
        if (call.program, call.operands[:1], call.cwd) == ("git", ["stash"], run.cwd):
            verb = "push" if call.flags.get("--") else "".join(call.operands[1:2]) or "push"
            if verb not in ("list", "show"):
                return call if verb in ("push", "save") else None
    return None


def _protected_destination(run: Invocation) -> str:
    """The protected branch that a push would change, if any."""
    push = run.call
    for refspec in push.operands[2:] or ["HEAD"]:
        branch = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        if branch == "HEAD":
            branch = _current_branch(run.top_folder())
        if is_protected(run, branch):
            return branch
    return ""


def _deleted_protected(run: Invocation) -> str:
    refspecs = [word.lstrip("+") for word in run.call.operands[2:]]
    deleted = [word.lstrip(":") for word in refspecs if word.startswith(":") or "--delete" in run.flags]
    return next((name for word in deleted if is_protected(run, name := word.removeprefix("refs/heads/"))), "")


def is_protected(run: Invocation, branch: str) -> bool:
    return any(fnmatchcase(branch, pattern) for pattern in run.walker.settings["context.protected_branches"])


def _current_branch(top: str) -> str:
    try:
        head = files.read_text(git_folder(top) + "/HEAD") if top else ""
        return head.strip().removeprefix("ref: refs/heads/")
    except (OSError, UserError):
        return ""


def _forget_global_options(run: Invocation) -> None:
    """Before the subcommand, `-C` and `-c` are not those of `git branch`."""
    own = Arguments(["git", *run.argv[run.arguments.positions[0] :]], run.program).flags
    for flags in (run.flags, run.call.flags):
        for name in {"-C", "-c"}.difference(own):
            flags.pop(name, None)


def _checks_out_files(run: Invocation) -> bool:
    names = run.operands[1:]
    if not {"-b", "-B", "--orphan", "-p", "-t", "--detach"}.isdisjoint(run.flags):
        return False
    if "--ours" in run.flags or "--theirs" in run.flags:
        return "." in names  # taking one side of a named conflict is routine
    if run.flags.get("--") or "--pathspec-from-file" in run.flags or len(names) > 1:
        return True
    if not names or not marks.is_known(names[0]):
        return False
    name, request = names[0], run.walker.request
    if name in (".", "..", ":/") or name.startswith(("./", "../")) or "*" in marks.without_globs(name):
        return True
    if not request.reads_disk or run.scope.host or not run.cwd:
        return name.endswith(_FILE_ENDINGS + _MORE_FILE_ENDINGS)
    return os.path.lexists(f"{run.cwd}/{name}") and not os.path.exists(f"{run.cwd}/.git/refs/heads/{name}")
