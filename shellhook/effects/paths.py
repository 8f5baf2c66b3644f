"""From an expanded word to the files that it names."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.model import Effect
from shellhook.effects.state import REMOTE_HOME
from shellhook.syntax import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.kinds import Kind
    from shellhook.effects.walk import Site

_MOST_ALTERNATIVES = 8
_AS_PATTERN = {
    **{ord(char): f"[{char}]" for char in "*?["},
    **{ord(mark): chr(code) for code, mark in marks.GLOBS.items()},
}


def absolute(word: str, cwd: str) -> str:
    """The normalised path of a plain word; empty if that cannot be known."""
    if not marks.is_plain(word) or not (cwd or word.startswith("/")):
        return ""
    return _normalised(os.path.join(cwd, word))


def upwards(path: str) -> list[str]:
    """An absolute path and the folders above it, each without a final slash."""
    folders = [path.rstrip("/")] if path else []
    while folders and folders[-1]:
        folders.append(folders[-1].rpartition("/")[0])
    return folders


def _normalised(path: str) -> str:
    path = os.path.normpath(path)
    return path[1:] if path.startswith("//") else path


def effects_on(run: Site, kind: Kind, word: str, host: str = "", depth: int = 0) -> list[Effect]:
    """One effect for each place that the word may stand for, not yet recorded."""
    unknown = run.walker.unknown_in(word)
    if not word or (unknown and unknown.is_file):
        return []
    listing = (
        unknown.stream if unknown and word[0] >= marks.FIRST_UNKNOWN and (unknown.many or len(word) == 1) else None
    )
    if listing and listing.roots and depth < 2:
        effects = []
        for root in listing.roots:
            search = listing.searches[root] if listing.searches and len(word) == 1 else None
            if search and search.prefix and run.cwd not in (search.cwd, ""):
                search = None  # its names mean other files in this folder
            for effect in effects_on(run, kind, root, host, depth + 1):
                effect.bulk, effect.search = True, search
                effects.append(effect)
        return effects
    effect = _effect_on(run, kind, word, host or run.scope.host)
    effects = [] if effect.path and places.is_stream(effect.target) and kind != "delete" else [effect]
    if unknown:
        effect.bulk = unknown.many
        mark = next(char for char in word if char >= marks.FIRST_UNKNOWN)
        for value in unknown.alternatives[:_MOST_ALTERNATIVES] if depth < 2 else ():
            for possible in effects_on(run, kind, word.replace(mark, value), host, depth + 1):
                possible.assumed = True
                effects.append(possible)
    return effects


def _effect_on(run: Site, kind: Kind, word: str, host: str) -> Effect:
    cwd = run.cwd if host == run.scope.host else REMOTE_HOME
    relative = word[0] != "/"
    if word[0] >= marks.FIRST_UNKNOWN or (relative and not cwd):
        effect = Effect(kind, run.walker.shown(word), run.call)
        effect.resolved = False
        effect.glob = marks.STAR in word
    else:
        path = f"{cwd.rstrip('/')}/{word}" if relative else word
        effect = Effect(kind, run.walker.shown(_normalised(path)), run.call)
        effect.path = path
        effect.relative = relative and run.inherited_cwd
        if not marks.is_plain(path):
            _as_pattern(effect, run)
    if host:
        effect.host = host
        if not places.is_stream(effect.target):
            effect.target = f"{host}:{effect.target.replace(REMOTE_HOME, '~')}"
    return effect


def _as_pattern(effect: Effect, run: Site) -> None:
    from shellhook.effects import globbing

    path = effect.path
    effect.globbing = globbing.options(run.scope.expander or run.scope, run.walker.request)
    if "noglob" in effect.globbing and marks.is_known(path):
        effect.path = marks.without_globs(path)
        return
    effect.glob = True
    effect.resolved = marks.is_known(path) and marks.STAR * 2 not in path
    effect.path = "".join("*" if char >= marks.FIRST_UNKNOWN else char for char in path.translate(_AS_PATTERN))
