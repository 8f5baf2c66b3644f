"""Works out which files a git command prints, and asks git whether that output would hold a secret."""

import os
from collections.abc import Iterator
from dataclasses import replace

from shellhook import places
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Call
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.rules.arguments import Arguments
from shellhook.git import running as git
from shellhook.reach.line import Reach
from shellhook.secrets import contents, filters, screening
from shellhook.secrets.filters import Filter
from shellhook.secrets.git_index import repository_at, suspects, untracked_options
from shellhook.secrets.sources import GitOutput, GitRead, Secret, in_files
from shellhook.syntax import marks
from shellhook.system import spellings

_LEAST_SECONDS = 1.0  # git gets at least this long, since giving up would let a secret through
_MOST_COMMITS = 300
# Neither of these reads the work tree, so neither runs a filter.
_PLUMBING = {GitOutput.STAGED: ["diff-index", "--cached"], GitOutput.DIFFERENCE: ["diff-tree", "-r"]}
_LIST_BLOB_PAIRS = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-relative")
# The options with which `git log` chooses its commits: first those with a value, and then those without.
_CHOOSING = ("--since", "--until", "--after", "--before", "--author", "--grep", "--max-count", "--skip")
_WIDENING = ("--all", "--first-parent")


def printed(run: Invocation) -> list[Secret]:
    """Return the possible secrets that a git command prints."""
    verb, *words = run.operands or [""]
    if "--help" in run.flags:
        return []
    if verb == "grep":
        return _in_grep(run)
    if verb in ("blame", "annotate"):
        return in_files(run, words[-1:])
    blobs = [word for word in words if _is_blob(word)] if verb in ("show", "cat-file") else []
    if blobs:
        prints_no_content = verb == "cat-file" and not {"-e", "-s", "-t"}.isdisjoint(run.flags)
        return [] if prints_no_content else [secret for word in blobs for secret in _in_blob(run, word)]
    if not screening.prints_patch(run.call):
        return []
    return in_files(run, words, recursive=True) if "--no-index" in run.flags else _in_patch(run, verb, words)


def _is_blob(word: str) -> bool:
    return ":" in word and not word.startswith((":!", ":^", ":(", ":/"))


def _in_blob(run: Invocation, word: str) -> list[Secret]:
    name = word.rpartition(":")[2]
    top = "" if name.startswith(("./", "../")) else run.top_folder()
    found = in_files(run, [os.path.join(marks.without_marks(top), name)] if name else [])
    return _mark_as_in_git(run, found, GitRead(GitOutput.BLOB, [word]))


def _in_grep(run: Invocation) -> list[Secret]:
    """Read `git grep` as the grep command that it resembles."""
    argv = run.call.argv[run.arguments.positions[0] :]
    as_grep = Call(argv, run.call.span, run.call.text, run.cwd, run.call.host, ())
    arguments = Arguments(argv, run.walker.catalog.entry("grep"))
    as_grep.flags = flags = arguments.flags
    as_grep.operands = arguments.operands
    passed = filters.for_call(as_grep)
    if passed is None or "--name-only" in flags:
        return []
    is_outside_git = "--no-index" in flags
    revisions, paths = _revisions_and_paths(run, filters.file_words(as_grep, as_grep.operands))
    reading = GitRead(
        GitOutput.FILES,
        revisions,
        paths,
        with_untracked=is_outside_git or "--untracked" in flags,
        with_ignored="--no-exclude-standard" in flags or (is_outside_git and "--exclude-standard" not in flags),
    )
    is_understood = {"--not", "-W", "--function-context"}.isdisjoint(flags)
    return [secret.through(passed if is_understood else []) for secret in _in_output(run, reading, is_outside_git)]


def _in_patch(run: Invocation, verb: str, words: list[str]) -> list[Secret]:
    revisions, paths = _revisions_and_paths(run, [run.walker.shown(word) for word in words])
    if verb == "stash":
        readings = _read_stash(run, "".join(words[1:2]) or "0")
    elif verb == "diff":
        readings = [_read_diff(run.call, revisions, paths)]
    else:
        options = ["--no-walk"] if verb == "show" else _commit_selection(run.call)
        readings = [GitRead(GitOutput.HISTORY, revisions, paths, options)]
    if any(name.startswith("stash") and name.endswith("^3") for each in readings for name in each.revisions):
        readings += _stashed_by_the_line(run)
    widths = (word.removeprefix("-U").removeprefix("--unified=") for word in run.argv if word.startswith(("-U", "--")))
    context = next((int(width[:6]) for width in widths if width.isdecimal()), readings[0].context)
    return [secret for reading in readings for secret in _in_output(run, reading._replace(context=context))]


def _read_stash(run: Invocation, name: str) -> list[GitRead]:
    """Read `git stash show`. A stash keeps its untracked files in its third parent."""
    name = f"stash@{{{name}}}" if name.isdecimal() else run.walker.shown(name)
    tracked = GitRead(GitOutput.DIFFERENCE, [name + "^", name], takes_pathspecs=False)
    untracked = GitRead(GitOutput.HISTORY, [name + "^3"], options=["--no-walk"], takes_pathspecs=False)
    if "--only-untracked" in run.flags:
        return [untracked]
    return [tracked, untracked] if run.has_flag("-u", "--include-untracked") else [tracked]


def _stashed_by_the_line(run: Invocation) -> list[GitRead]:
    """Return the files that an earlier command of the line puts into a stash, of which git knows nothing yet."""
    stashing = (call for call in run.walker.calls if call.name == "git" and call.operands[:1] == ["stash"])
    flags = {name for call in stashing if call.operands[1:2] != ["show"] for name in call.flags}
    with_ignored = not flags.isdisjoint(("-a", "--all"))
    if not with_ignored and flags.isdisjoint(("-u", "--include-untracked")):
        return []
    return [GitRead(GitOutput.FILES, [], with_untracked=True, with_ignored=with_ignored, takes_pathspecs=False)]


def _read_diff(call: Call, revisions: list[str], paths: list[str]) -> GitRead:
    if "--cached" in call.flags or "--staged" in call.flags:
        return GitRead(GitOutput.STAGED, revisions or ["HEAD"], paths)
    revision = revisions[0] if revisions else ""
    if len(revisions) > 1 or ".." in revision:
        first, dots, last = revision.partition("..." if "..." in revision else "..")
        options = ["--merge-base"] if dots == "..." or "--merge-base" in call.flags else []
        return GitRead(GitOutput.DIFFERENCE, [first or "HEAD", last or "HEAD"] if dots else revisions, paths, options)
    return GitRead(GitOutput.HISTORY if revision.endswith("^!") else GitOutput.EDITS, revisions, paths)


def _commit_selection(call: Call) -> list[str]:
    """Return the options of `git log` that choose its commits, spelled so that no value can pass for an option."""
    flags = call.flags
    options = [word for word in call.argv if word.startswith("-") and word[1:].isdecimal()]
    options += [name + value for name in ("-n", "-S", "-G") for value in flags.get(name, ()) if value]
    options += [f"{name}={value}" for name in _CHOOSING for value in flags.get(name, ()) if value]
    return options + [name for name in _WIDENING if name in flags]


def _revisions_and_paths(run: Invocation, words: list[str]) -> tuple[list[str], list[str]]:
    def is_path(word: str) -> bool:
        is_there = run.walker.request.reads_disk and os.path.lexists(os.path.join(run.cwd, word))
        return is_there or word.startswith(":") or "*" in word or places.is_secret("/" + word)

    count = len(words) - len(run.flags.get("--", ()))
    if "--" not in run.flags:
        count = next((position for position, word in enumerate(words) if is_path(word)), count)
    return words[:count], words[count:]


def _in_output(run: Invocation, reading: GitRead, recursive: bool = False) -> list[Secret]:
    """Return the secret of a search or a patch. Where git cannot be asked, a secrets file that it names stands in."""
    named = [word for word in reading.pathspecs if not word.startswith(":") and places.may_hold_secret("/" + word)]
    return _mark_as_in_git(run, in_files(run, named[:1] or ["."], recursive), reading._replace(is_named=bool(named)))


def _mark_as_in_git(run: Invocation, secrets: list[Secret], reading: GitRead) -> list[Secret]:
    """Note on the secrets what to ask git, provided that the command is fully known and runs on this machine."""
    if not (run.call.known and run.cwd) or run.scope.host:
        return secrets
    reading = reading._replace(cwd=run.cwd)
    return [replace(secret, in_git=reading) for secret in secrets]


def shown_file(secret: Secret, reading: GitRead, reach: Reach) -> str:
    """Return the file whose secret git would print, or "". If git does not answer, the file on the disk stands in."""
    try:
        return _ask_which_is_shown(secret, reading, Deadline(max(_LEAST_SECONDS, reach.deadline.left())))
    except OverBudget:
        return contents.shown_source(secret, reach)
    except git.GitError:  # for a patch, the command itself would fail as well, and print nothing
        return contents.shown_source(secret, reach) if reading.kind in (GitOutput.FILES, GitOutput.BLOB) else ""


def _ask_which_is_shown(secret: Secret, reading: GitRead, deadline: Deadline) -> str:
    cwd = spellings.real_path(reading.cwd)
    passed = secret.filters
    if reading.kind is GitOutput.FILES:
        options = ["--cached"]
        if reading.with_untracked:
            options += untracked_options(reading.with_ignored)
        paths = map(repository_at(cwd).path, suspects(cwd, options, reading.pathspecs, deadline))
        return next((path for path in paths if contents.holds_secret(path, passed)), "")
    if reading.kind is GitOutput.BLOB:
        named = secret.effect.target
        content = _read_blob(reading.revisions[0], cwd, deadline) if places.may_hold_secret(named) else b""
        return named if contents.shows_secret(content, named, passed) else ""
    for path, before, after in _files_in_patch(reading, cwd, deadline):
        for sign, own, other in (("-", before, after), ("+", after, before)):
            if contents.shows_secret(own, path, [_as_patch(own, other, sign, reading.context), *passed]):
                return path
    return ""


def _read_blob(name: str, cwd: str, deadline: Deadline, allowed: int = 0) -> bytes:
    return b"".join(git.stream(cwd, ["cat-file", "blob", "--end-of-options", name], deadline, allowed=allowed))


def _files_in_patch(reading: GitRead, cwd: str, deadline: Deadline) -> Iterator[tuple[str, bytes, bytes]]:
    """Yield each secrets file in a patch, with its content before and after."""
    repository = repository_at(cwd)

    def counts(name: str) -> bool:
        """Return whether the file matters. A mere suspicion does not stop a patch that names no such file."""
        return places.may_hold_secret("/" + name) if reading.is_named else screening.is_secrets_file(name)

    def content(name: str) -> bytes:
        return _read_blob(name, cwd, deadline, allowed=128)  # a file that is new, or gone, has none on that side

    if reading.kind is GitOutput.EDITS:  # git itself would run the repository's filters over the work tree
        for name in filter(counts, suspects(cwd, ["--cached"], reading.pathspecs or [":/"], deadline)):
            path = repository.path(name)
            yield path, content(f"{''.join(reading.revisions)}:{name}"), contents.read(path) or b""
        if reading.revisions:  # a file that has left the index since then is shown as deleted
            deleted = reading._replace(kind=GitOutput.STAGED, options=["--diff-filter=D"])
            yield from _files_in_patch(deleted, cwd, deadline)
        return
    most = [] if "--no-walk" in reading.options else [f"-{_MOST_COMMITS}"]  # a count would cancel --no-walk
    command = _PLUMBING.get(reading.kind) or ["log", "--format=", "--no-follow", *most]
    selection = [*reading.options, "--end-of-options", *reading.revisions, "--", *reading.pathspecs]
    fields = git.split_names(git.ask(cwd, [*command, *_LIST_BLOB_PAIRS, *selection], deadline))
    for heading, name in zip(fields[::2], fields[1::2], strict=False):
        if counts(name):
            before, after = heading.split()[2:4]
            yield repository.path(name), content(before), content(after)


def _as_patch(own: bytes, other: bytes, sign: str, context: int) -> Filter:
    """Return a filter that leaves one side's changed lines and those around them, as a patch shows them.

    It leaves one more line from above, since the heading of a hunk may quote it.
    """
    others = set(contents.decode(other).split("\n"))
    signs: dict[int, str] = {}
    last = -1
    for number, line in enumerate(contents.decode(own).split("\n")):
        if line not in others:
            signs |= dict.fromkeys(range(max(last + 1, number - context - 1), number), " ")
            signs[number] = sign
            last = number
        elif last >= 0 and number - last <= context:
            signs[number] = " "
    return Filter(lambda lines: [signs[number] + line for number, line in enumerate(lines) if number in signs])
