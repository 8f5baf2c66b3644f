"""Answers what later stages ask about particular programs, such as which only read, and which build and test."""

import os
from collections.abc import Sequence

from shellhook.core.model import Call, Line
from shellhook.effects import surroundings

_STATUS = ("status", "next", "flow")
_OPENLOGOS_READERS = ("detect", "watch", "change-lint", "check-ui-hash-match", "impact", "--version", "--help")
# All that the strict shell allows: program -> its subcommands, if it has any.
PLAIN_READERS = {
    **dict.fromkeys(("pwd", "ls", "cat", "sed", "rg"), ()),
    "git": ("status", "log", "diff", "show", "branch", "rev-parse", "ls-files"),
    "shellhook": (*_STATUS, "redact", "timeline", "check", "explain", "--help", "merge"),  # the last with --dry-run
    # Of `module`, `feature` and `baseline-seed`, the rules say which forms only read.
    "openlogos": (*_STATUS, *_OPENLOGOS_READERS, "module", "feature", "baseline-seed"),
}
_READING_OPTIONS = (
    "--format", "--module", "--help", "-h", "--version", "--resolved", "--lifecycle", "--slug", "--base", "--head",
    "--stdin", "--prefix", "--interval",
)  # fmt: skip
# Programs that have an option which writes or runs, so that a file named like it must not reach them through a glob.
_STEERED_BY_OPTIONS = ("sed", "rg", "git", "find", "sort", "tar", "rsync")
_MOUNTING = ("sshfs", "bindfs", "s3fs", "gcsfuse", "gocryptfs", "encfs")
_PLAIN_WRAPPERS = frozenset({"env", "time", "timeout", "nice", "command", "stdbuf"})
_TOOLS = frozenset({
    "git", "gh", "glab", "make", "gmake", "just", "cmake", "ctest", "ninja", "meson", "bazel", "mvn", "mvnw", "gradle",
    "gradlew", "cargo", "rustc", "go", "cc", "gcc", "g++", "c++", "clang", "clang++", "javac", "tsc", "npm", "npx",
    "pnpm", "yarn", "bun", "deno", "jest", "vitest", "mocha", "vite", "webpack", "esbuild", "pytest", "unittest", "tox",
    "nox", "coverage", "pip", "pip3", "uv", "poetry", "dotnet", "mix", "swift", "bundle", "rake", "rspec", "phpunit",
    "composer",
})  # fmt: skip
WORK_TREE_TOOLS = ("EnterWorktree", "ExitWorktree", "LeaveWorktree", "enter_worktree", "exit_worktree")
# Their routine changes land where no checkpoint looks: on a forge, a cluster, the system or the gate itself.
_ACTING_ELSEWHERE = frozenset({
    "shellhook", "openlogos", "gh", "glab", "ssh", "scp", "sftp", "kubectl", "oc", "helm", "argocd", "flux",
    "terraform", "tofu", "terragrunt", "pulumi", "cdk", "ansible", "ansible-playbook", "aws", "gcloud", "gsutil", "az",
    "doctl", "vercel", "netlify", "fly", "flyctl", "heroku", "wrangler", "firebase", "serverless", "sam", "rclone",
    "systemctl", "service", "launchctl", "crontab", "brew", "apt", "apt-get", "dnf", "yum", "pacman", "apk", "snap",
    "pipx",
})  # fmt: skip
# What the strict shell has in place of a program, or of a subcommand of git.
_STRICT_ALTERNATIVES = {
    name: f"{way} in place of `{name}`"
    for names, way in {
        "grep,egrep,fgrep,ag,ack,git grep": "`rg PATTERN PATH`",
        "find,fd,tree": "`rg --files -g GLOB`, `git ls-files` or `ls -R`",
        "head": "`sed -n 1,20p FILE`",
        "tail": "`sed -n 100,200p FILE`",
        "less,more,bat,jq,yq": "`cat FILE`",
        "nl": "`rg -n '' FILE`",
        "awk,cut": "`sed -n` or `rg -o`",
        "wc": "`rg -c '' FILE`",
        "diff,cmp": "`git diff --no-index ONE OTHER`",
        "stat,du,test,[": "`ls -ld PATH`",
        "cd": "a path from this folder, or `git -C FOLDER`,",
        "git blame": "`git log -L 10,20:FILE`",
    }.items()
    for name in names.split(",")
}


def subcommand(call: Call, may_change_folder: bool) -> str:
    """Return the call's first word, past the two options of git that change nothing about what it runs."""
    words = call.argv[1:]
    if call.program == "git":
        words = [word for word in words if word != "--no-pager"]
        if words[:1] == ["-C"] and may_change_folder:
            words = words[2:]
    return words[0] if words else ""


def is_build_tool(call: Call) -> bool:
    is_module = call.program.startswith("python") and call.argv[1:2] == ["-m"]
    return not _TOOLS.isdisjoint([call.program, *call.wrappers, *(call.argv[2:3] if is_module else ())])


def acts_elsewhere(call: Call) -> bool:
    """Return whether the very purpose of the program is to change something beyond the project's files."""
    if call.name == "git":  # its local work is for `git_work` to say
        return call.operands[:1] in (["pull"], ["push"], ["config"], ["remote"])
    return not _ACTING_ELSEWHERE.isdisjoint((call.program, call.name)) or bool(surroundings.elevations(call))


def strict_shell_alternative(call: Call) -> str:
    """Return what does the call's job in the strict shell, or the empty string if nothing does."""
    return _STRICT_ALTERNATIVES.get(" ".join([call.program, *call.operands[:1]])) or _STRICT_ALTERNATIVES.get(
        call.program, ""
    )


def scoped_shell_alternative(call: Call) -> str:
    """Return what does the call's job in the scoped shell, or the empty string if nothing does."""
    is_pull = call.name == "git" and call.operands[:1] == ["pull"]
    return "`git fetch`, and in the next call `git merge`, in place of `git pull`" if is_pull else ""


def output_producers(call: Call, calls: Sequence[Call]) -> Sequence[Call]:
    """Return the calls whose output this one writes: itself, or for `tee` any in the line."""
    return calls if call.name == "tee" else [call]


def brings_files(call: Call) -> bool:
    """Return whether files that exist elsewhere, and maybe only there, may show up at a path that held none."""
    if call.name == "git":
        return call.operands[:1] == ["mv"] or call.operands[:2] in (["stash", "pop"], ["worktree", "move"])
    is_mount = call.family.startswith("mount") or call.program in _MOUNTING
    return is_mount or not {"mount", "attach"}.isdisjoint(call.operands[:1])


def redirects_git(line: Line) -> bool:
    """Return whether a variable may point git at another repository than that of its folder."""
    names = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    return any(name in line.assigned or name in line.request.env for name in names)


def repository_made(call: Call) -> str:
    """Return the folder that the call makes the top of a work tree, or the empty string."""
    verb, *words = call.operands or [""]
    if call.name != "git" or not (call.known and call.cwd) or call.host or "--bare" in call.flags:
        return ""
    if verb == "clone":
        words = words[1:] or [os.path.basename(word.rstrip("/")).removesuffix(".git") for word in words]
    elif verb == "worktree":
        words = words[1:2] if words[:1] == ["add"] else []
    else:
        words = (words or ["."]) if verb == "init" else []
    return os.path.normpath(os.path.join(call.cwd, words[-1])) if words else ""


def spellings(call: Call) -> list[list[str]]:
    """Return each list of words by which a list of allowed commands may name the call."""
    return [_typed_words(call), call.argv] if _PLAIN_WRAPPERS.issuperset(call.wrappers) else [_typed_words(call)]


def may_do_more(call: Call) -> bool:
    """Return whether the call may do more than its effects say."""
    if call.program == "openlogos":  # it is not ours, and we know what only these options do
        return any(word.startswith("-") and word.partition("=")[0] not in _READING_OPTIONS for word in call.argv)
    if call.name not in _STEERED_BY_OPTIONS:
        return False
    if "--help" in call.flags and len(call.argv) > 3:
        return True  # BSD sed takes it for one more file
    if call.program == "git" and any(word.startswith(("--no-l", "--no-sh", "--no-po")) for word in call.argv):
        return "branch" in call.argv  # this takes back the option that made it a listing
    options = call.argv[: call.argv.index("--")] if "--" in call.argv else call.argv
    if not any(word.startswith(("-", glob)) and glob in word for word in options for glob in "*?["):
        return False
    return os.path.isdir(call.cwd) and any(name.startswith("-") for name in os.listdir(call.cwd))


def _typed_words(call: Call) -> list[str]:
    """Return the simple command with its wrappers still on, since that is how `uv run pytest` is listed."""
    words = call.text.split()
    while words and words[0].partition("=")[0].isidentifier() and "=" in words[0]:
        if any(quote in words[0] for quote in "'\"\\`("):
            return []  # the value may go on past the blank
        words = words[1:]
    return words


def sourced_file(call: Call) -> str:
    """Return the path that `source FILE` or `. FILE` reads on this machine, or "" for any other call."""
    if call.program not in ("source", ".") or call.host or len(call.argv) != 2:
        return ""
    return os.path.normpath(os.path.join(call.cwd, call.argv[1]))
