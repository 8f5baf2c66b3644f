"""Whether what a line exposes really holds a secret, and which secrets a commit would take in."""

from __future__ import annotations

import os
import stat

from shellhook.core import places
from shellhook.core.deadline import OverBudget
from shellhook.effects.secrets_sources import STAND_IN
from shellhook.git import running as git
from shellhook.git.repository import Repositories, has_content
from shellhook.reach import secret_files, spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellhook.core.deadline import Deadline
    from shellhook.effects.secrets_filters import Filter
    from shellhook.effects.secrets_flow import Staging
    from shellhook.effects.secrets_sources import Secret
    from shellhook.reach.line import Reach

_MOST_BYTES = 1 << 18
_MOST_FILES = 100  # that are opened for one read
_TELLING_START, _TELLING_END = 16, 10  # characters of a secret; fewer only show which one it is
_SAMPLE = f"SECRET_KEY={STAND_IN}"


def shown(secret: Secret, reach: Reach | None) -> str:
    """The file, variable or program whose secret gets through the filters. Empty if none does."""
    effect = secret.effect
    if secret.values:
        output = _filtered(secret.text, secret.filters)
        rest = secret.text
        for _, value in secret.values:
            rest = rest.replace(value, "")
        harmless = _filtered(rest, secret.filters) if len(secret.values) > 1 else ""
        return next((name for name, value in secret.values if _tells(value, output, harmless)), "")
    if effect.kind == "reveal":
        return effect.target if _may_pass(secret.filters) else ""
    if reach is None or effect.host or not spelling.is_locatable(effect):
        return effect.target if places.is_secret(effect.target) and _may_pass(secret.filters) else ""
    for _, (path, is_searched) in zip(range(_MOST_FILES), secret_files.reached(secret, reach), strict=False):
        if holds_secret(path, secret.filters) and not (
            is_searched and secret.skips_ignored and is_ignored(path, reach)
        ):
            return path
    return ""


def _filtered(text: str, filters: Sequence[Filter]) -> str:
    lines = text.removesuffix("\n").split("\n")
    for each in filters:
        lines = each.change(lines)
    return "\n".join(lines)


def _tells(value: str, output: str, harmless: str) -> bool:
    """`harmless` is the output had there been no secrets: a password may be the same as the user's name."""
    return any(output.count(part) > harmless.count(part) for part in (value[:_TELLING_START], value[-_TELLING_END:]))


def _may_pass(filters: Sequence[Filter]) -> bool:
    """For a text that we do not have."""
    return _tells(STAND_IN, _filtered(_SAMPLE, [each for each in filters if not each.selects]), "")


def holds_secret(path: str, filters: Sequence[Filter] = ()) -> bool:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return False
        with open(path, "rb") as file:
            text = file.read(_MOST_BYTES).decode("utf-8-sig", errors="replace")
    except PermissionError:  # as for `sudo cat`
        return places.is_secret(path) and _may_pass(filters)
    except (OSError, ValueError):
        return False
    text = text.replace("\r\n", "\n").replace("\0", "\n")
    if not (output := _filtered(text, filters)):
        return False
    from shellhook.core import masking, redaction

    spans = redaction.secret_spans(text, path)
    if not (spans and filters):
        return bool(spans)
    harmless = _filtered(masking.hidden(text, spans), filters)
    values = {line.strip() for start, end in spans for line in text[start:end].split("\n")}
    return any(_tells(value, output, harmless) for value in values if value)


def is_ignored(path: str, reach: Reach) -> bool:
    repository = Repositories().at(os.path.dirname(path))
    try:
        return repository is not None and bool(repository.ignored([path], reach.deadline))
    except (OverBudget, git.GitError):
        return False


def is_bound_for_git(path: str, reach: Reach) -> bool:
    """Whether git tracks the file, or would take it in under a name that raises no suspicion."""
    repository = Repositories().at(os.path.dirname(path))
    if repository is None or path.startswith(repository.git_folder + "/"):
        return False
    try:
        if repository.index_below([path], reach.deadline):
            return True
        return not places.may_hold_secret(path) and not repository.ignored([path], reach.deadline)
    except (OverBudget, git.GitError):
        return False


def staged(staging: Staging, reach: Reach | None) -> list[str]:
    """The files with secrets that it would add to a commit, or change in one."""
    cwd = staging.effect.call.cwd if staging.effect.call else ""
    named = [path for word in staging.pathspecs if places.is_secret(path := os.path.join(cwd, word))]
    if reach is None or not cwd:
        return named
    try:
        return list(filter(holds_secret, _taken(staging, os.path.realpath(cwd), reach.deadline)[:_MOST_FILES]))
    except (OverBudget, OSError, git.GitError):
        return list(filter(holds_secret, named))


def _taken(staging: Staging, cwd: str, deadline: Deadline) -> list[str]:
    repository = Repositories().at(cwd)
    if repository is None:
        raise git.GitError("the line has yet to make the repository")

    def suspects(*arguments: str) -> list[str]:
        names = git.names(git.ask(cwd, [*arguments, "--", *staging.pathspecs], deadline))
        paths = map(repository.path, names)
        return [
            path for path in paths if places.may_hold_secret(path) and not places.is_cache(path[repository.start :])
        ]

    listing = ("ls-files", "-z", "--full-name")
    found = suspects(*listing, "--others", *["--exclude-standard"] * (not staging.ignored)) if staging.new else []
    indexed = suspects(*listing, "--cached")
    committed = repository.committed(indexed, deadline) if indexed else {}
    for name, entries in (repository.index_below(indexed, deadline) if indexed else {}).items():
        path, blob = repository.path(name), entries[0].blob
        if path not in indexed or not os.path.isfile(path):
            continue
        is_staged = staging.staged and committed.get(name, ("", 0))[0] != blob
        is_edited = staging.edited and not repository.is_untouched(entries[0], os.lstat(path))
        if is_staged or (is_edited and not has_content(path, os.lstat(path), blob, deadline)):
            found.append(path)
    return found
