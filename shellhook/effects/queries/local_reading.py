"""Says which calls that change nothing also read nothing but what their words and their folder lead to."""

import os

from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.model import Call
from shellhook.core.paths import is_within
from shellhook.effects.languages import sed
from shellhook.git.folders import common_folder

# Each program, as the rules name it -> its short options that follow links, or take names or a script from a file.
_READERS = {
    **dict.fromkeys(("cat", "head", "tail", "stat", "wc", "sort", "uniq", "cut", "tr", "tac", "rev", "od", "xxd"), ""),
    **dict.fromkeys(("echo", "printf", "pwd", "cd", "dirname", "basename", "realpath", "true", "test", "find"), ""),
    **dict.fromkeys(("ls", "rg", "fd", "du"), "L"),
    **dict.fromkeys(("sed", "awk"), "f"),
    "grep": "RS",
    "tree": "l",
    "file": "f",
    "diff": "r",
    "md5sum": "c",
    "jq": "fL",
    "git": "",
}
# How the long options start that do the same, and then the words that do it for one program.
_ROAMING_OPTIONS = ("--files0", "--files-f", "--der", "--fol", "--che", "--from", "--file=", "--library", "--show-sig")
_ROAMING_WORDS = {
    "find": ("-L", "-follow", "-files0-from"),
    "diff": ("--rec",),
    "awk": ("getline", "ENVIRON", "ARGV", "SYMTAB", "@"),
    "jq": ("env", "ENV", "import", "include"),
    "git": ("--no-ind", "--no-exc", "%G", "signature"),  # the last two start gpg
}
_SED_PRINTING = ("=", "p", "d", "q")
_GIT_LOCAL = frozenset({
    "status", "log", "diff", "show", "blame", "shortlog", "describe", "grep", "branch", "tag", "reflog", "stash",
    "rev-parse", "rev-list", "ls-files", "ls-tree", "cat-file", "show-ref", "for-each-ref", "merge-base", "worktree",
})  # fmt: skip
# With one of these in a repository's settings, reading it may start a program, fetch, or look elsewhere.
_GIT_STEERING = (
    "fsmonitor", "external", "textconv", "command", "pager", "[filter", "[include", "[gpg", "showsignature", "promisor",
    "partialclone", "worktree=", "worktreeconfig", "hookspath",
)  # fmt: skip


def stays_local(call: Call) -> bool:
    """Return whether the call reads only the files that it names, and those in its folder."""
    if not call.argv:
        return True
    if call.name not in _READERS or call.wrappers or call.nested or call.host or not (call.known and call.cwd):
        return False
    words = call.argv[1:]
    letters = set(_READERS[call.name])
    if any(word.startswith(_ROAMING_OPTIONS) or (_is_short_option(word) and letters & set(word)) for word in words):
        return False
    if any(mark in word for mark in _ROAMING_WORDS.get(call.name, ()) for word in words):
        return False
    if call.name == "sed":
        return "--file" not in call.flags and all(map(_only_prints, call.flags.get("-e") or call.operands[:1]))
    if call.name == "diff":  # in a folder it follows links, and prints files that it does not name
        return all(os.path.isfile(os.path.join(call.cwd, word)) for word in call.operands)
    if call.name == "cd":
        return len(words) == 1 and not words[0].startswith(("-", "+"))
    return call.name != "git" or "".join(call.operands[:1]) in _GIT_LOCAL


def folder_read(call: Call) -> str:
    """Return the folder that the call may read all of unnamed, or the empty string if it would do more than read."""
    if call.name != "git":
        return call.cwd
    top = files.find_upwards(call.cwd, ".git")
    if not top or "-c" in call.argv[: call.argv.index(call.operands[0])]:
        return ""
    if is_within(files.find_upwards(call.cwd, "HEAD") or "/", top):  # git would take a bare repository on the way
        return ""
    folder = common_folder(top)
    try:
        written = "".join(files.read_text(folder + "/config").lower().split())
    except (OSError, UserError):
        return ""
    if any(word in written for word in _GIT_STEERING):
        return ""
    return "" if os.path.lexists(folder + "/hooks/post-index-change") else top


def _is_short_option(word: str) -> bool:
    return word.startswith("-") and not word.startswith("--")


def _only_prints(script: str) -> bool:
    """Return whether a script is like `1,20p` or `/^def /,/^$/p`. Any other may read a file of its own."""
    if "\\" in script or "[" in script:  # versions of sed disagree on where such a pattern ends
        return False
    commands, is_complete = sed.parse(script)
    return is_complete and all(command.name in _SED_PRINTING for command in commands)
