"""Whether what a line exposes really holds a secret."""

from __future__ import annotations

import os
import stat

from shellhook.core import places
from shellhook.core.paths import short_path
from shellhook.effects.secrets import is_sample, may_hold_stray
from shellhook.effects.secrets_sources import STAND_IN
from shellhook.reach import secret_files, spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shellhook.effects.secrets_filters import Filter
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
        if holds_secret(path, secret.filters) and not (is_searched and _is_passed_over(path, secret, reach)):
            return path
    return ""


def shown_astray(secret: Secret, reach: Reach) -> str:
    """The same for the files that a read names, and whose names raise no suspicion."""
    effect, request = secret.effect, reach.line.request
    if effect.kind != "read" or not spelling.is_locatable(effect):
        return ""
    for path in reach.targets(effect).paths[:_MOST_FILES]:
        name = short_path(path, request.project or request.cwd)
        name = os.path.basename(name) if name.startswith(("/", "~")) else name
        if may_hold_stray(path, request) and not (is_sample(name) or places.is_cache(name)):
            from shellhook.evidence import secrets_astray

            reach.restart_clock()
            if shows(read(path) or b"", path, secret.filters, lambda text, at: secrets_astray.spans(text, at, reach)):
                return path
    return ""


def _is_passed_over(path: str, secret: Secret, reach: Reach) -> bool:
    """ripgrep reads an ignored file that a glob asks for, but not in an ignored folder."""
    if not secret.skips_ignored:
        return False
    from shellhook.evidence import secrets_in_git

    reach.restart_clock()
    return secrets_in_git.is_ignored(os.path.dirname(path) if secret_files.is_forced(path, secret) else path, reach)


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
    from shellhook.core import masking, redaction

    spans = (finder or redaction.secret_spans)(text, path)
    if not (spans and filters):
        return bool(spans)
    harmless = _filtered(masking.hidden(text, spans), filters)
    values = {line.strip() for start, end in spans for line in text[start:end].split("\n")}
    return any(_tells(value, output, harmless) for value in values if value)
