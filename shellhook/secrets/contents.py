"""Whether what a line exposes really holds a secret."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence

from shellhook import places
from shellhook.core.paths import short_path
from shellhook.places import disposable
from shellhook.reach import patterns, spelling
from shellhook.reach.line import Reach
from shellhook.secrets import git_index, names, redaction, screening, shapes
from shellhook.secrets.filters import Filter
from shellhook.secrets.sources import STAND_IN, Secret
from shellhook.system.files import is_off_limits

_MOST_BYTES = 1 << 18
_MOST_FILES = 100  # that are opened for one read
_TELLING_START, _TELLING_END = 16, 10  # characters of a secret; fewer only show which one it is
_SAMPLE = f"SECRET_KEY={STAND_IN}"
_MOST_NAMES = 5000  # of a search below a folder; the shallow ones come first, and secrets lie near the top
_PASSED_OVER = disposable.CACHE_FOLDERS | {".git", "site-packages"}
_SHORTEST_PRIVATE_KEY = 60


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
    for _, (path, is_searched) in zip(range(_MOST_FILES), _reached(secret, reach), strict=False):
        if holds_secret(path, secret.filters) and not (is_searched and _is_passed_over(path, secret, reach)):
            return path
    return ""


def shown_astray(secret: Secret, reach: Reach) -> str:
    """The same for the files that a read names, and whose names raise no suspicion."""
    effect, request = secret.effect, reach.line.request
    if effect.kind != "read" or secret.is_guess or not spelling.is_locatable(effect):
        return ""
    for path in reach.targets(effect).paths[:_MOST_FILES]:
        name = short_path(path, request.project or request.cwd)
        name = os.path.basename(name) if name.startswith(("/", "~")) else name
        if screening.may_hold_stray(path, request) and not (screening.is_sample(name) or disposable.is_cache(name)):
            reach.restart_clock()
            if shows(read(path) or b"", path, secret.filters, lambda text, at: _stray_spans(text, at, reach)):
                return path
    return ""


def _is_passed_over(path: str, secret: Secret, reach: Reach) -> bool:
    """ripgrep reads an ignored file that a glob asks for, but not in an ignored folder."""
    if not secret.skips_ignored:
        return False
    reach.restart_clock()
    is_forced = _is_among(os.path.basename(path), secret.forced)
    return git_index.is_ignored(os.path.dirname(path) if is_forced else path, reach)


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
    content = read(path)
    return places.is_secret(path) and _may_pass(filters) if content is None else shows(content, path, filters)


def read(path: str) -> bytes | None:
    """None if we may not, though `sudo cat` could."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return b""
        with open(path, "rb") as file:
            return file.read(_MOST_BYTES)
    except (OSError, ValueError) as error:
        return None if isinstance(error, PermissionError) else b""


def decoded(content: bytes) -> str:
    return content[:_MOST_BYTES].decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\0", "\n")


def shows(
    content: bytes,
    path: str,
    filters: Sequence[Filter],
    finder: Callable[[str, str], list[tuple[int, int]]] | None = None,
) -> bool:
    text = decoded(content)
    if not (output := _filtered(text, filters)):
        return False
    spans = (finder or redaction.secret_spans)(text, path)
    if not (spans and filters):
        return bool(spans)
    harmless = _filtered(shapes.hidden(text, spans), filters)
    values = {line.strip() for start, end in spans for line in text[start:end].split("\n")}
    return any(_tells(value, output, harmless) for value in values if value)


def _reached(secret: Secret, reach: Reach) -> Iterator[tuple[str, bool]]:
    """Each by the path whose name tells, with whether only a search below a folder leads to it."""
    effect = secret.effect
    if not spelling.is_locatable(effect):
        return
    targets = reach.targets(effect)
    for handed, path in zip(targets.handed, targets.paths, strict=True):
        named = next(filter(places.may_hold_secret, (path, os.path.normpath(handed))), "")
        if effect.recursive and os.path.isdir(path):
            yield from ((each, not named) for each in _below(path, secret))
        elif named:
            yield named, False


def _below(top: str, secret: Secret) -> Iterator[str]:
    folders, seen = [top], 0
    for folder in folders:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    name = entry.name
                    if (seen := seen + 1) > _MOST_NAMES:
                        return
                    if entry.is_dir(follow_symlinks=False):
                        if (
                            name not in _PASSED_OVER
                            and not _is_left_out(name, secret)
                            and not is_off_limits(entry.path)
                        ):
                            folders.append(entry.path)
                    elif places.may_hold_secret(entry.path) and not _is_left_out(name, secret):
                        yield from [entry.path] if not secret.only or _is_among(name, secret.only) else []
        except OSError:
            continue


def _is_left_out(name: str, secret: Secret) -> bool:
    return (secret.skips_hidden and name[0] == "." and not _is_among(name, secret.forced)) or _is_among(
        name, secret.never
    )


def _is_among(name: str, globs: Sequence[str]) -> bool:
    return any(patterns.matches(name, glob.rstrip("/").rpartition("/")[2]) for glob in globs)


def _stray_spans(text: str, path: str, reach: Reach) -> list[tuple[int, int]]:
    """In a file whose name raises no suspicion, only sure secrets count: a guess would stop honest work.

    Those are a private key, a provider's live token, and a copy of a secret from `.env` or the environment.
    """
    found = [(at, end) for at, end in shapes.spans(text) if _is_key(text[max(0, at - 40) : at], text[at:end])]
    copies = []
    for name, value in screening.known_values(reach.line.request):
        # A password that a person chose may be a word of any text, so it counts only on its own line.
        start = "" if names.looks_random(value) else rf"^(?:export |declare -x )?{re.escape(name)}=['\"]?"
        if names.is_secret(name, value):
            copies += [match.span(1) for match in re.finditer(f"{start}({re.escape(value)})", text, re.MULTILINE)]
    # What is committed, and in `.env` too, is the project's default.
    return found + copies if copies and not git_index.is_committed(path, reach) else found


def _is_key(before: str, value: str) -> bool:
    is_private = before.endswith("PRIVATE KEY-----") and len(value) >= _SHORTEST_PRIVATE_KEY
    has_shape = is_private or value.startswith(names.LIVE_STARTS) or "secret_access_key" in before.lower()
    is_random = any(map(names.looks_random, (value, *re.findall(r"[A-Za-z0-9+/]{20,}", value))))
    return has_shape and is_random and not re.search(r"(?i)example|abcdef|123456", value)
