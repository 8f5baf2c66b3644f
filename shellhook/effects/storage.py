"""Tools that copy between this machine and remote storage: which words are local, and what a mirror compares."""

from __future__ import annotations

import os

from shellhook.core.model import Effect, Mirror
from shellhook.core.paths import is_remote
from shellhook.effects import paths
from shellhook.effects.walk import Site
from shellhook.syntax import marks

_FILTERING = ("--exclude", "--include", "--filter", "--files-from", "--ignore", "--min-", "--max-a", "-x", "-f", "-F")


def is_local(site: Site, word: str) -> bool:
    """Whether the word is a path on this machine. For some tools, `store/bucket` names a remote."""
    if is_remote(word) or word in ("", "-"):
        return False
    return word.startswith(("/", ".")) or not marks.is_plain(word) or os.path.lexists(paths.absolute(word, site.cwd))


def mirror_of(site: Site, source: str = "") -> Mirror:
    """The source is compared with only if it is local, and nothing before in the line can have changed it."""
    is_filtered = any(name.startswith(_FILTERING) for name in site.call.flags)
    if is_filtered or not (is_local(site, source) and site.walker.only_reads()):
        return Mirror(is_filtered=is_filtered)
    return Mirror(paths.absolute(source, site.cwd))


def downloads(site: Site, words: list[str]) -> list[Effect]:
    """What arrives, if the words are remote sources and then a local destination."""
    *sources, destination = words or [""]
    if not (all(map(is_remote, sources)) and is_local(site, destination)):
        return []
    return [effect for word in sources for effect in paths.effects_on(site, "read", word.rpartition(":")[2] or ".")]
