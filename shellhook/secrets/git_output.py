"""Which of a repository's files a git command prints, and whether what it would print of them holds a secret."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook import places
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Call
from shellhook.effects.arguments import Arguments
from shellhook.effects.invocation import Invocation
from shellhook.git import running as git
from shellhook.reach.line import Reach
from shellhook.secrets import contents, filters, screening
from shellhook.secrets.filters import Filter
from shellhook.secrets.git_index import repository_at, suspects, untracked
from shellhook.secrets.sources import GitRead, Secret, in_files
from shellhook.syntax import marks
from shellhook.system import spellings

_PATIENCE = 1.0  # seconds; to give up is to let a secret through
_MOST_COMMITS = 300
_PLUMBING = {"staged": ["diff-index", "--cached"], "difference": ["diff-tree", "-r"]}  # neither reads the work tree
_PAIRS = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-relative")
_CHOOSING = ("--since", "--until", "--after", "--before", "--author", "--grep", "--max-count", "--skip")
_WIDENING = ("--all", "--first-parent")


def printed(run: Invocation) -> list[Secret]:
    verb, *words = run.operands or [""]
    if "--help" in run.flags:
        return []
    if verb == "grep":
        return _searched(run)
    if verb in ("blame", "annotate"):
        return in_files(run, words[-1:])
    blobs = [word for word in words if _is_blob(word)] if verb in ("show", "cat-file") else []
    if blobs:
        is_about = verb == "cat-file" and not {"-e", "-s", "-t"}.isdisjoint(run.flags)
        return [] if is_about else [secret for word in blobs for secret in _in_blob(run, word)]
    if not screening.prints_patch(run.call):
        return []
    return in_files(run, words, recursive=True) if "--no-index" in run.flags else _in_patch(run, verb, words)


def _is_blob(word: str) -> bool:
    return ":" in word and not word.startswith((":!", ":^", ":(", ":/"))


def _in_blob(run: Invocation, word: str) -> list[Secret]:
    name = word.rpartition(":")[2]
    top = "" if name.startswith(("./", "../")) else run.top_folder()
    found = in_files(run, [os.path.join(marks.without_marks(top), name)] if name else [])
    return _asking_git(run, found, GitRead("blob", [word], []))


def _searched(run: Invocation) -> list[Secret]:
    argv = run.call.argv[run.arguments.positions[0] :]
    as_grep = Call(argv, run.call.span, run.call.text, run.cwd, run.call.host, ())
    arguments = Arguments(argv, run.walker.catalog.entry("grep"))
    as_grep.flags, as_grep.operands = flags, operands = arguments.flags, arguments.operands
    passed = filters.of(as_grep)
    if passed is None or "--name-only" in flags:
        return []
    is_loose = "--no-index" in flags
    reading = GitRead("files", *_revisions_and_paths(run, filters.file_words(as_grep, operands)))
    reading.new = is_loose or "--untracked" in flags
    reading.ignored = "--no-exclude-standard" in flags or (is_loose and "--exclude-standard" not in flags)
    is_understood = {"--not", "-W", "--function-context"}.isdisjoint(flags)
    return [secret.through(passed if is_understood else []) for secret in _read(run, reading, is_loose)]


def _in_patch(run: Invocation, verb: str, words: list[str]) -> list[Secret]:
    flags = run.call.flags
    revisions, paths = _revisions_and_paths(run, [run.walker.shown(word) for word in words])
    if verb == "stash":
        name = "".join(words[1:2]) or "0"
        name = f"stash@{{{name}}}" if name.isdecimal() else run.walker.shown(name)
        reading = GitRead("difference", [name + "^", name], [])
        reading.takes_pathspecs = False
    elif verb != "diff":
        reading = GitRead("history", revisions, paths)
        reading.options = ["--no-walk"] if verb == "show" else _selection(run.call)
    elif "--cached" in flags or "--staged" in flags:
        reading = GitRead("staged", revisions or ["HEAD"], paths)
    elif revisions[1:] or ".." in "".join(revisions):
        first, dots, last = revisions[0].partition("..." if "..." in revisions[0] else "..")
        reading = GitRead("difference", [first or "HEAD", last or "HEAD"] if dots else revisions, paths)
        reading.options = ["--merge-base"] * (dots == "..." or "--merge-base" in flags)
    elif "".join(revisions).endswith("^!"):
        reading = GitRead("history", revisions, paths)
    else:
        reading = GitRead("edits", revisions, paths)
    widths = (word.removeprefix("-U").removeprefix("--unified=") for word in run.argv if word[:2] in ("-U", "--"))
    reading.context = next((int(width[:6]) for width in widths if width.isdecimal()), reading.context)
    return _read(run, reading)


def _selection(call: Call) -> list[str]:
    """The options of `git log` that choose its commits, spelled so that none can be taken for another."""
    flags, options = call.flags, [word for word in call.argv if word[:1] == "-" and word[1:].isdecimal()]
    options += [name + value for name in ("-n", "-S", "-G") for value in flags.get(name, ()) if value]
    options += [f"{name}={value}" for name in _CHOOSING for value in flags.get(name, ()) if value]
    return options + [name for name in _WIDENING if name in flags]


def _revisions_and_paths(run: Invocation, words: list[str]) -> tuple[list[str], list[str]]:
    def is_path(word: str) -> bool:
        is_there = run.walker.request.reads_disk and os.path.lexists(os.path.join(run.cwd, word))
        return is_there or word[:1] == ":" or "*" in word or places.is_secret("/" + word)

    count = len(words) - len(run.flags.get("--", ()))
    if "--" not in run.flags:
        count = next((position for position, word in enumerate(words) if is_path(word)), count)
    return words[:count], words[count:]


def _read(run: Invocation, reading: GitRead, recursive: bool = False) -> list[Secret]:
    """Where git cannot be asked, the secret's file that the command names stands for what it would print."""
    named = [word for word in reading.pathspecs if word[:1] != ":" and places.may_hold_secret("/" + word)]
    reading.is_named = bool(named)
    return _asking_git(run, in_files(run, named[:1] or ["."], recursive), reading)


def _asking_git(run: Invocation, found: list[Secret], reading: GitRead) -> list[Secret]:
    reading.cwd = run.cwd
    for secret in found if run.call.known and run.cwd and not run.scope.host else ():
        secret.in_git = reading
    return found


def shown(secret: Secret, reading: GitRead, reach: Reach) -> str:
    """The file whose secret gets through the filters. If git does not say, the one on the disk stands in."""
    try:
        return _shown(secret, reading, Deadline(max(_PATIENCE, reach.deadline.left())))
    except OverBudget:
        return contents.shown(secret, reach)
    except git.GitError:  # a patch of revisions that are not there fails too
        return contents.shown(secret, reach) if reading.kind in ("files", "blob") else ""


def _shown(secret: Secret, reading: GitRead, deadline: Deadline) -> str:
    cwd, passed, named = spellings.real_path(reading.cwd), secret.filters, secret.effect.target
    if reading.kind == "files":
        options = ["--cached", *(untracked(reading.ignored) if reading.new else ())]
        paths = map(repository_at(cwd).path, suspects(cwd, options, reading.pathspecs, deadline))
        return next((path for path in paths if contents.holds_secret(path, passed)), "")
    if reading.kind == "blob":
        content = _blob(reading.revisions[0], cwd, deadline) if places.may_hold_secret(named) else b""
        return named if contents.shows(content, named, passed) else ""
    for path, before, after in _compared(reading, cwd, deadline):
        for sign, own, other in (("-", before, after), ("+", after, before)):
            if contents.shows(own, path, [_as_patch(own, other, sign, reading.context), *passed]):
                return path
    return ""


def _blob(name: str, cwd: str, deadline: Deadline, allowed: int = 0) -> bytes:
    return b"".join(git.stream(cwd, ["cat-file", "blob", "--end-of-options", name], deadline, allowed=allowed))


def _compared(reading: GitRead, cwd: str, deadline: Deadline) -> Iterator[tuple[str, bytes, bytes]]:
    """Each secrets file in a patch, with its content before and after."""
    repository = repository_at(cwd)

    def counts(name: str) -> bool:
        """To stop a whole patch, it takes more than a suspicion."""
        return places.may_hold_secret("/" + name) if reading.is_named else screening.is_secrets_file(name)

    def content(name: str) -> bytes:
        return _blob(name, cwd, deadline, allowed=128)  # a file that is new, or gone, has none on that side

    if reading.kind == "edits":  # git itself would run the repository's filters over the work tree
        for name in filter(counts, suspects(cwd, ["--cached"], reading.pathspecs or [":/"], deadline)):
            path = repository.path(name)
            yield path, content(f"{''.join(reading.revisions)}:{name}"), contents.read(path) or b""
        return
    most = [f"-{_MOST_COMMITS}"] * ("--no-walk" not in reading.options)  # a count would make it walk
    command = _PLUMBING.get(reading.kind) or ["log", "--format=", "--no-follow", *most]
    selection = [*reading.options, "--end-of-options", *reading.revisions, "--", *reading.pathspecs]
    fields = git.names(git.ask(cwd, [*command, *_PAIRS, *selection], deadline))
    for heading, name in zip(fields[::2], fields[1::2], strict=False):
        if counts(name):
            before, after = heading.split()[2:4]
            yield repository.path(name), content(before), content(after)


def _as_patch(own: bytes, other: bytes, sign: str, context: int) -> Filter:
    """One side's changed lines, and those around them. A hunk's heading quotes one more from above."""
    others = set(contents.decoded(other).split("\n"))
    signs: dict[int, str] = {}
    last = -1
    for number, line in enumerate(contents.decoded(own).split("\n")):
        if line not in others:
            signs |= dict.fromkeys(range(max(last + 1, number - context - 1), number), " ") | {number: sign}
            last = number
        elif last >= 0 and number - last <= context:
            signs[number] = " "
    return Filter(lambda lines: [signs[number] + line for number, line in enumerate(lines) if number in signs])
