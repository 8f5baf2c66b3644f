"""Files of variables, such as `.env`."""

from __future__ import annotations


def pairs(text: str) -> list[tuple[str, str]]:
    """Each name, with its value."""
    parts = (line.strip().removeprefix("export ").partition("=") for line in text.removeprefix("\ufeff").splitlines())
    return [(name.strip(), value.partition(" #")[0].strip(" '\"")) for name, _, value in parts if name[:1] not in "#"]
