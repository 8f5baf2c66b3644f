"""Decides whether what a line exposes really holds a secret, by reading it and running the line's filters on it."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from shellhook import places
from shellhook.core.paths import short_path
from shellhook.core.vocabulary import Span
from shellhook.places import disposable
from shellhook.reach import path_text, patterns
from shellhook.reach.line import Reach
from shellhook.secrets import git_index, names, redaction, screening, shapes
from shellhook.secrets.filters import Filter
from shellhook.secrets.sources import STAND_IN, FileChoice, Secret
from shellhook.system.files import is_off_limits

_MOST_BYTES = 1 << 18
_MOST_FILES = 100  # that are opened for one read
# This many characters from either end of a secret give it away. Fewer only show which one it is.
_TELLING_START = 16
_TELLING_END = 10
_SAMPLE = f"SECRET_KEY={STAND_IN}"
_MOST_NAMES = 5000  # of a search below a folder; the shallow ones come first, and secrets lie near the top
_PASSED_OVER = disposable.CACHE_FOLDERS | {".git", "site-packages"}
_SHORTEST_PRIVATE_KEY = 60


def shown_source(secret: Secret, reach: Reach | None) -> str:
    """Return the file, variable or program whose secret gets through the filters, or "" if none does."""
    effect = secret.effect
    if secret.values:
        return _shown_variable(secret)
    if effect.kind == "reveal":
        return effect.target if _may_pass(secret.filters) else ""
    if reach is None or effect.host or not path_text.is_locatable(effect):
        return effect.target if places.is_secret(effect.target) and _may_pass(secret.filters) else ""
    for path, is_searched in islice(_suspect_files(secret, reach), _MOST_FILES):
        if holds_secret(path, secret.filters) and not (
            is_searched and _is_skipped_as_ignored(path, secret.choice, reach)
        ):
            return path
    return ""


def shown_ordinary_file(secret: Secret, reach: Reach) -> str:
    """Return a file that a read names and that shows a secret although its name raises no suspicion, or ""."""
    effect, request = secret.effect, reach.line.request
    if effect.kind != "read" or secret.is_guess or not path_text.is_locatable(effect):
        return ""
    for path in reach.targets(effect).paths[:_MOST_FILES]:
        name = short_path(path, request.project or request.cwd)
        if name.startswith(("/", "~")):
            name = os.path.basename(name)
        if screening.has_sign_of_secret(path, request) and not (screening.is_sample(name) or disposable.is_cache(name)):
            reach.restart_clock()
            if shows_secret(read(path) or b"", path, secret.filters, lambda text, at: _stray_spans(text, at, reach)):
                return path
    return ""


def holds_secret(path: str, filters: Sequence[Filter] = ()) -> bool:
    """Return whether the file has a secret that gets through the filters. If we may not read it, its name decides."""
    content = read(path)
    if content is None:
        return places.is_secret(path) and _may_pass(filters)
    return shows_secret(content, path, filters)


def shows_secret(
    content: bytes,
    path: str,
    filters: Sequence[Filter],
    find_secrets: Callable[[str, str], list[Span]] = redaction.secret_spans,
) -> bool:
    """Return whether a secret in this content of a file gets through the filters."""
    text = decode(content)
    output = _apply_filters(text, filters)
    if not output:
        return False
    spans = find_secrets(text, path)
    if not (spans and filters):
        return bool(spans)
    harmless = _apply_filters(shapes.hide(text, spans), filters)
    values = {line.strip() for start, end in spans for line in text[start:end].split("\n")}
    return any(_gives_away(value, output, harmless) for value in values if value)


def read(path: str) -> bytes | None:
    """Return the start of a regular file, or None if we may not read it, though `sudo cat` could."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return b""
        with open(path, "rb") as file:
            return file.read(_MOST_BYTES)
    except PermissionError:
        return None
    except (OSError, ValueError):
        return b""


def decode(content: bytes) -> str:
    """Return the start of a file as text, with a line break for each CRLF and each NUL."""
    return content[:_MOST_BYTES].decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\0", "\n")


def _shown_variable(secret: Secret) -> str:
    output = _apply_filters(secret.text, secret.filters)
    harmless = ""
    if len(secret.values) > 1:
        rest = secret.text
        for _, value in secret.values:
            rest = rest.replace(value, "")
        harmless = _apply_filters(rest, secret.filters)
    return next((name for name, value in secret.values if _gives_away(value, output, harmless)), "")


def _apply_filters(text: str, filters: Sequence[Filter]) -> str:
    lines = text.removesuffix("\n").split("\n")
    for each in filters:
        lines = each.change(lines)
    return "\n".join(lines)


def _gives_away(value: str, output: str, harmless: str) -> bool:
    """Return whether the output shows enough of a secret value.

    `harmless` is the output as it would be with no secrets, since a password may be the same as the user's name.
    """
    return any(output.count(part) > harmless.count(part) for part in (value[:_TELLING_START], value[-_TELLING_END:]))


def _may_pass(filters: Sequence[Filter]) -> bool:
    """Return whether a secret may get through the filters, in a text that we do not have."""
    return _gives_away(STAND_IN, _apply_filters(_SAMPLE, [each for each in filters if not each.selects]), "")


def _suspect_files(secret: Secret, reach: Reach) -> Iterator[tuple[str, bool]]:
    """Yield each file read that may hold secrets, and whether only a search below a folder leads to it.

    For a link, the path is the one whose name raises the suspicion.
    """
    targets = reach.targets(secret.effect)
    for handed, path in zip(targets.handed, targets.paths, strict=True):
        suspect = next(filter(places.may_hold_secret, (path, os.path.normpath(handed))), "")
        if secret.effect.recursive and os.path.isdir(path):
            yield from ((each, not suspect) for each in _suspects_below(path, secret.choice))
        elif suspect:
            yield suspect, False


def _suspects_below(top: str, choice: FileChoice) -> Iterator[str]:
    folders = [top]  # grows as it is walked, so that the walk is breadth first
    seen = 0
    for folder in folders:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    seen += 1
                    if seen > _MOST_NAMES:
                        return
                    name = entry.name
                    if entry.is_dir(follow_symlinks=False):
                        if not (name in _PASSED_OVER or _is_left_out(name, choice) or is_off_limits(entry.path)):
                            folders.append(entry.path)
                    elif places.may_hold_secret(entry.path) and _is_chosen(name, choice):
                        yield entry.path
        except OSError:
            continue


def _is_skipped_as_ignored(path: str, choice: FileChoice, reach: Reach) -> bool:
    """Return whether the search skips the file because git ignores it.

    ripgrep does read an ignored file that a glob asks for, unless its folder is ignored.
    """
    if not choice.skips_ignored:
        return False
    reach.restart_clock()
    is_forced = _is_among(os.path.basename(path), choice.forced)
    return git_index.is_ignored(os.path.dirname(path) if is_forced else path, reach)


def _is_chosen(name: str, choice: FileChoice) -> bool:
    return not _is_left_out(name, choice) and (not choice.only or _is_among(name, choice.only))


def _is_left_out(name: str, choice: FileChoice) -> bool:
    is_hidden = choice.skips_hidden and name.startswith(".") and not _is_among(name, choice.forced)
    return is_hidden or _is_among(name, choice.never)


def _is_among(name: str, globs: Sequence[str]) -> bool:
    return any(patterns.matches(name, glob.rstrip("/").rpartition("/")[2]) for glob in globs)


def _stray_spans(text: str, path: str, reach: Reach) -> list[Span]:
    """Find the secrets in a file whose name raises no suspicion.

    A guess would stop honest work, so only sure ones count: a private key, a provider's live token, and a copy of a
    secret from `.env` or the environment.
    """
    found = [(at, end) for at, end in shapes.spans(text) if _is_key(text[max(0, at - 40) : at], text[at:end])]
    copies = []
    for name, value in screening.known_values(reach.line.request):
        # A password that a person chose may be a word of any text, so it counts only on its own line.
        start = "" if names.looks_random(value) else rf"^(?:export |declare -x )?{re.escape(name)}=['\"]?"
        if names.is_secret(name, value):
            copies += [match.span(1) for match in re.finditer(f"{start}({re.escape(value)})", text, re.MULTILINE)]
    # A value that is committed as well as in `.env` is the project's default, and no secret.
    return found + copies if copies and not git_index.is_committed(path, reach) else found


def _is_key(before: str, value: str) -> bool:
    """Return whether a value, with the text just before it, is surely a real private key or live token."""
    is_private = before.endswith("PRIVATE KEY-----") and len(value) >= _SHORTEST_PRIVATE_KEY
    has_shape = is_private or value.startswith(names.LIVE_STARTS) or "secret_access_key" in before.lower()
    is_random = any(map(names.looks_random, (value, *re.findall(r"[A-Za-z0-9+/]{20,}", value))))
    return has_shape and is_random and not re.search(r"(?i)example|abcdef|123456", value)
