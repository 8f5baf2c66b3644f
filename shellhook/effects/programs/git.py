"""The handler for git. It records what rules cannot say: which words name files, where a push lands, and aliases."""

import os
import shlex
from fnmatch import fnmatchcase

from shellhook.core import files
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import UserError
from shellhook.core.model import Call
from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation, with_safer_way
from shellhook.effects.calls.rule_effects import follow_rules
from shellhook.effects.rules.arguments import Arguments
from shellhook.effects.shell.state import Stream
from shellhook.git import running
from shellhook.git.folders import git_folder, is_work_tree_top
from shellhook.syntax import marks

_HARMLESS_SETTINGS = ("color.", "core.quotepath", "user.", "diff.renames", "log.date", "advice.")
# No alias can take one of these names, so git need not be asked.
_COMMANDS = frozenset({
    "status", "log", "diff", "show", "blame", "shortlog", "describe", "grep", "branch", "tag", "reflog", "remote",
    "config", "stash", "worktree", "submodule", "add", "commit", "push", "pull", "fetch", "clone", "init", "merge",
    "rebase", "checkout", "switch", "restore", "reset", "clean", "rm", "mv", "revert", "cherry-pick", "apply",
    "rev-parse", "rev-list", "ls-files", "ls-tree", "ls-remote", "cat-file", "for-each-ref", "show-ref", "help",
    "merge-base", "diff-tree", "check-ignore", "bisect", "gc", "version",
})  # fmt: skip
_FILE_ENDINGS = (
    ".py", ".js", ".ts", ".tsx", ".jsx", ".json", ".md", ".txt", ".go", ".rs", ".c", ".h", ".java", ".rb", ".yml",
    ".yaml", ".toml", ".lock", ".css", ".html", ".sh", ".cpp", ".php", ".xml", "/",
)  # fmt: skip
_SECONDS_FOR_GIT = 1.0
_MOST_PATHS = 200  # ignored ones that are recorded


def git(run: Invocation) -> Stream | None:
    before_subcommand = run.argv[1 : run.arguments.positions[0]] if run.operands else run.argv[1:]
    for setting in run.flags.get("-c", ()):
        if setting in before_subcommand and not _is_harmless(setting.lower()):
            run.emit("program.unknown", setting.partition("=")[0])
    if any(word.startswith(("--git-dir", "--work-tree", "--exec-path", "--config-env")) for word in before_subcommand):
        run.emit("program.unknown")
        run.cwd = run.call.cwd = ""
    if run.operands and run.subcommand not in _COMMANDS and (output := _expand_alias(run)):
        return output
    if run.operands and before_subcommand:
        _forget_global_options(run)
    if run.argv[len(before_subcommand) + 1 :] == ["rev-parse", "--show-toplevel"] and (top := run.top_folder()):
        return Stream(top + "\n")
    _record_work_tree_losses(run)
    first = len(run.walker.effects)
    protected_branch = _record_push(run) if run.subcommand == "push" else ""
    output = follow_rules(run)
    for effect in run.walker.effects[first:]:
        effect.protected_branch = protected_branch
        effect.spares_files = run.subcommand == "fetch"
    return output


def _record_work_tree_losses(run: Invocation) -> None:
    subcommand = run.subcommand
    if subcommand == "checkout" and _checks_out_files(run) and not run.only_pretends():
        _discard_paths(run, run.flags.get("--") or run.operands[1:])
    if subcommand == "restore" and "--worktree" in run.flags:
        run.flags.pop("-S", None)  # the rule spares only a restore that leaves the work tree alone
    if subcommand in ("rm", "mv") and "--cached" not in run.flags and not run.only_pretends():
        for word in run.operands[1:]:
            run.file("write", word, recursive=True)  # git keeps what it takes, but the place may be protected
    if _removes_folders(run) and run.top_folder() and not run.only_pretends():
        _record_ignored_files(run)
    if subcommand == "stash" and (stashing := _stashing_undone_by(run)):
        run.emit("git.stash-and-drop").call = stashing


def _record_push(run: Invocation) -> str:
    """Record what a push does to protected branches, and return the one that it would change, if any."""
    branch = _protected_destination(run)
    if branch and "--force-with-lease" in run.flags and not run.only_pretends():
        run.emit("git.push-lease-shared", branch)
    if (deleted := _deleted_protected(run)) and not run.only_pretends():
        run.emit("git.push-delete-protected", deleted)
    return branch


def _is_harmless(setting: str) -> bool:
    return setting == "core.pager=cat" or setting.startswith(_HARMLESS_SETTINGS)


def _discard_paths(run: Invocation, named: list[str]) -> None:
    effect = run.emit("git.checkout-paths", " ".join(named))
    effect.words = [run.walker.shown(word) for word in named]
    commits = run.operands[1 : -len(named)] if run.flags.get("--") else named[:-1]
    is_from_head = bool(run.flags.get("--")) and commits == ["HEAD"]
    if effect.rule and commits and not is_from_head:  # a stash would not bring that commit's files
        effect.rule = with_safer_way(effect.rule, "")


def _removes_folders(run: Invocation) -> bool:
    if run.operands[:2] == ["worktree", "remove"]:
        return "-f" not in run.flags  # that has its own rule
    if run.subcommand == "rm":
        return "--cached" not in run.flags
    is_cone = "--no-cone" not in run.flags and "--stdin" not in run.flags
    return run.operands[:2] == ["submodule", "deinit"] or (run.operands[:2] == ["sparse-checkout", "set"] and is_cone)


def _stashing_undone_by(run: Invocation) -> Call | None:
    """Return the `git stash` earlier in the line whose work this command drops."""
    if run.operands[1:] not in (["clear"], ["drop"], ["drop", "0"], ["drop", "stash@{0}"]):
        return None
    for call in reversed(run.walker.calls[:-1]):
        if (call.program, call.operands[:1], call.cwd) == ("git", ["stash"], run.cwd):
            verb = "push" if call.flags.get("--") else "".join(call.operands[1:2]) or "push"
            if verb not in ("list", "show"):
                return call if verb in ("push", "save") else None
    return None


def _protected_destination(run: Invocation) -> str:
    """Return the protected branch that a push would change, or the empty string."""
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
    """Drop a `-C` or `-c` before the subcommand, so that it is not taken for that of `git branch`."""
    own = Arguments(["git", *run.argv[run.arguments.positions[0] :]], run.program).flags
    for flags in (run.flags, run.call.flags):
        for name in {"-C", "-c"}.difference(own):
            flags.pop(name, None)


def _checks_out_files(run: Invocation) -> bool:
    """Return whether a checkout names files, and not only a branch."""
    names = run.operands[1:]
    if run.has_flag("-b", "-B", "--orphan", "-p", "-t", "--detach"):
        return False
    if "--ours" in run.flags or "--theirs" in run.flags:
        return "." in names  # taking one side of a named conflict is routine
    if run.flags.get("--") or "--pathspec-from-file" in run.flags or len(names) > 1:
        return True
    if not names or not marks.is_known(names[0]):
        return False
    name = names[0]
    if name in (".", "..", ":/") or name.startswith(("./", "../")) or "*" in marks.without_globs(name):
        return True
    if not run.sees_disk or not run.cwd:
        return name.endswith(_FILE_ENDINGS)
    return os.path.lexists(f"{run.cwd}/{name}") and not os.path.exists(f"{run.cwd}/.git/refs/heads/{name}")


def _expand_alias(run: Invocation) -> Stream | None:
    """Walk what the subcommand stands for, or return None if it is no alias."""
    name = run.operands[0].lower()
    value, origin = _alias_definition(run, name)
    key = "git alias " + name
    if not value or key in run.walker.active:
        return None
    position = run.arguments.positions[0]
    rest = run.argv[position + 1 :]
    scope = run.inner_scope()
    scope.origin = origin or run.origin
    run.walker.active.add(key)
    if value.startswith("!"):
        run.emit("program.unknown", name)
        scope.nested = scope.nested or bool(origin)
        scope.pieced = bool(origin)
        scope.positional = [name, *rest]
        scope.cwd = run.top_folder() or run.cwd
        output = run.script(f'{value[1:]} "$@"' if rest else value[1:], scope)
    else:
        scope.wrappers = run.scope.wrappers
        output = run.command(["git", *_split_alias(value), *rest], scope, run.stdin)
    run.walker.active.discard(key)
    return output


def _split_alias(value: str) -> list[str]:
    try:
        return shlex.split(value)
    except ValueError:
        return []


def _alias_definition(run: Invocation, name: str) -> tuple[str, str]:
    """Return an alias's text, from `-c`, the line or git's settings, and the file and line that define it."""
    for setting in reversed(run.flags.get("-c", ())):
        key, _, value = setting.partition("=")
        if key.lower() == "alias." + name:
            return marks.without_globs(value), ""
    for call in reversed(run.walker.calls[-100:]):
        if call.name == "git" and call.operands[:1] == ["config"] and call.operands[-2:-1] == ["alias." + name]:
            return call.operands[-1], ""
    if not run.sees_disk or not os.path.isdir(run.cwd):
        return "", ""
    if run.cwd not in run.walker.git_aliases:
        run.walker.git_aliases[run.cwd] = _configured_aliases(run.cwd)
    value, file = run.walker.git_aliases[run.cwd].get(name, ("", ""))
    source = sources.read(run, os.path.join(run.top_folder() or run.cwd, file)) if value else None
    lines = source.text.lower().split("\n") if source else []
    numbers = [number for number, line in enumerate(lines, 1) if line.partition("=")[0].strip() == name]
    return value, source.line(numbers[-1]) if source and numbers else file


def _configured_aliases(folder: str) -> dict[str, tuple[str, str]]:
    question = ["config", "-z", "--show-origin", "--get-regexp", r"^alias\."]
    try:
        fields = running.split_names(
            marks.without_marks(running.ask(folder, question, Deadline(_SECONDS_FOR_GIT), allowed=1))
        )
    except (running.GitError, OverBudget):
        return {}
    entries = ((entry.partition("\n"), file) for file, entry in zip(fields[::2], fields[1::2], strict=False))
    return {key.removeprefix("alias."): (value, file.removeprefix("file:")) for (key, _, value), file in entries}


def _record_ignored_files(run: Invocation) -> None:
    """Record the deletion of ignored files. In a folder that it removes, git guards all files but those."""
    deadline = Deadline(_SECONDS_FOR_GIT)
    try:
        ignored = [path for folder in _removed_folders(run, deadline) for path in _ignored_files(folder, deadline)]
    except (running.GitError, OverBudget):
        return
    for path in sorted(ignored, key=lambda path: path.count("/"))[:_MOST_PATHS]:
        run.file("delete", marks.without_marks(os.path.relpath(path, run.cwd)), recursive=os.path.isdir(path))


def _removed_folders(run: Invocation, deadline: Deadline) -> list[str]:
    command = run.operands[0]
    named = run.operands[1 if run.operands[0] == "rm" else 2 :]
    paths = [run.absolute(word) for word in named]
    if command == "sparse-checkout":  # it drops the tracked folders that are outside the new cone
        top = run.top_folder()
        kept = {word.strip("/").partition("/")[0] for word in named}
        tracked = running.split_names(running.ask(top, ["ls-tree", "-dz", "--name-only", "HEAD"], deadline))
        return [f"{top}/{name}" for name in tracked if name not in kept]
    if command == "worktree" and paths and not is_work_tree_top(paths[0]):  # the end of its path is enough
        listed = running.ask(run.cwd, ["worktree", "list", "--porcelain"], deadline).splitlines()
        paths = [
            line.removeprefix("worktree ")
            for line in listed
            if line.startswith("worktree ") and line.endswith("/" + named[0])
        ]
    if command == "submodule" and "--all" in run.flags:
        entries = running.split_names(running.ask(run.cwd, ["ls-files", "-sz"], deadline))
        paths = [os.path.join(run.cwd, entry.partition("\t")[2]) for entry in entries if entry.startswith("160000")]
    return [path for path in paths if path and os.path.isfile(path + "/.git")]


def _ignored_files(folder: str, deadline: Deadline) -> list[str]:
    if not os.path.isdir(folder):
        return []
    question = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    return [f"{folder}/{name.rstrip('/')}" for name in running.split_names(running.ask(folder, question, deadline))]
