"""Whether what a line exposes really holds a secret."""

from __future__ import annotations

import os
import stat

from shellhook.core import places
from shellhook.effects.secrets_sources import STAND_IN
from shellhook.reach import secret_files, spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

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
        if holds_secret(path, secret.filters) and not (
            is_searched and secret.skips_ignored and _is_ignored(path, reach)
        ):
            return path
    return ""


def _is_ignored(path: str, reach: Reach) -> bool:
    from shellhook.evidence import secrets_in_git

    return secrets_in_git.is_ignored(path, reach)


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
