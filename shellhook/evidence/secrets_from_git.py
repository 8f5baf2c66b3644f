"""Whether what git would print holds a secret."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.effects.secrets import is_secrets_file
from shellhook.effects.secrets_filters import Filter
from shellhook.evidence import secrets
from shellhook.evidence.secrets_in_git import repository_at, suspects, untracked
from shellhook.git import running as git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.effects.secrets_sources import GitRead, Secret
    from shellhook.reach.line import Reach

_PATIENCE = 1.0  # seconds; to give up is to let a secret through
_MOST_COMMITS = 300
_PLUMBING = {"staged": ["diff-index", "--cached"], "difference": ["diff-tree", "-r"]}  # neither reads the work tree
_PAIRS = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-relative")


def shown(secret: Secret, reading: GitRead, reach: Reach) -> str:
    """The file whose secret gets through the filters. If git does not say, the one on the disk stands in."""
    try:
        return _shown(secret, reading, Deadline(max(_PATIENCE, reach.deadline.left())))
    except OverBudget:
        return secrets.shown(secret, reach)
    except git.GitError:  # a patch of revisions that are not there fails too
        return secrets.shown(secret, reach) if reading.kind in ("files", "blob") else ""


def _shown(secret: Secret, reading: GitRead, deadline: Deadline) -> str:
    cwd, filters, named = os.path.realpath(reading.cwd), secret.filters, secret.effect.target
    if reading.kind == "files":
        options = ["--cached", *(untracked(reading.ignored) if reading.new else ())]
        paths = map(repository_at(cwd).path, suspects(cwd, options, reading.pathspecs, deadline))
        return next((path for path in paths if secrets.holds_secret(path, filters)), "")
    if reading.kind == "blob":
        content = _blob(reading.revisions[0], cwd, deadline) if places.may_hold_secret(named) else b""
        return named if secrets.shows(content, named, filters) else ""
    for path, before, after in _compared(reading, cwd, deadline):
        for sign, own, other in (("-", before, after), ("+", after, before)):
            if secrets.shows(own, path, [_as_patch(own, other, sign, reading.context), *filters]):
                return path
    return ""


def _blob(name: str, cwd: str, deadline: Deadline, allowed: int = 0) -> bytes:
    return b"".join(git.stream(cwd, ["cat-file", "blob", "--end-of-options", name], deadline, allowed=allowed))


def _compared(reading: GitRead, cwd: str, deadline: Deadline) -> Iterator[tuple[str, bytes, bytes]]:
    """Each secrets file in a patch, with its content before and after."""
    repository = repository_at(cwd)

    def counts(name: str) -> bool:
        """To stop a whole patch, it takes more than a suspicion."""
        return places.may_hold_secret("/" + name) if reading.is_named else is_secrets_file(name)

    def content(name: str) -> bytes:
        return _blob(name, cwd, deadline, allowed=128)  # a file that is new, or gone, has none on that side

    if reading.kind == "edits":  # git itself would run the repository's filters over the work tree
        for name in filter(counts, suspects(cwd, ["--cached"], reading.pathspecs or [":/"], deadline)):
            path = repository.path(name)
            yield path, content(f"{''.join(reading.revisions)}:{name}"), secrets.read(path) or b""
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
    others = set(secrets.decoded(other).split("\n"))
    signs: dict[int, str] = {}
    last = -1
    for number, line in enumerate(secrets.decoded(own).split("\n")):
        if line not in others:
            signs |= dict.fromkeys(range(max(last + 1, number - context - 1), number), " ") | {number: sign}
            last = number
        elif last >= 0 and number - last <= context:
            signs[number] = " "
    return Filter(lambda lines: [signs[number] + line for number, line in enumerate(lines) if number in signs])
