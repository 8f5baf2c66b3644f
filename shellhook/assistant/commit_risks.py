"""What should not go into a commit: a secret, or a large file."""

import os
from collections.abc import Iterable, Iterator

from shellhook import places
from shellhook.assistant.commit_changes import Addition
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.secrets import names, shapes

_LARGE = 5_000_000
_EXAMPLES = (".example", ".sample", ".template", ".dist", ".pub")
_LONGEST_LINE = 2000
_SHORTEST_PASSWORD = 8


def of(additions: Iterable[Addition]) -> Iterator[str]:
    """No secret is repeated."""
    unread = 0
    for added in additions:
        path = added.path
        if places.is_credential(os.path.join(added.root, path)) and not path.endswith(_EXAMPLES):
            yield tr("{path} is a file of credentials, and would be committed", path=path)
        elif any(_holds_secret(line[:_LONGEST_LINE], path) for line in added.lines or ()):
            yield tr("{path} seems to hold a secret that would be committed", path=path)
        if added.size >= _LARGE:
            size = text.size(added.size)
            yield tr("{path} is large ({size}), and would stay in the history for good", path=path, size=size)
        else:
            unread += added.lines is None
    if unread:
        yield tr("{count} files were not searched for secrets: there is too much to read", count=unread)


def _holds_secret(line: str, path: str) -> bool:
    """Masking hides whatever stands beside a secret's name. In code that is mostly an expression, and no secret."""
    if line.lstrip(" \t\"'").startswith("-----BEGIN") and "PRIVATE KEY" in line:
        return True
    for start, end in shapes.spans(line):
        value = line[start:end]
        if names.is_placeholder(value) or len(value) < _SHORTEST_PASSWORD or set(value) & set(" ()[]{}<>"):
            continue
        is_token = bool(shapes.spans(value))  # known by its own shape
        is_literal = line[start - 1 : start] in ("'", '"', ":") or "=" + value == line[start - 1 :].rstrip()
        is_literal |= path.endswith((".yml", ".yaml", ".ini", ".conf", ".properties"))
        if is_token or (is_literal and any(map(str.isdigit, value)) and any(map(str.isalpha, value))):
            return True
    return False
