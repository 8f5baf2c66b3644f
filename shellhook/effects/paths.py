"""From an expanded word to the files that it names."""

from __future__ import annotations

import os

from shellhook import places
from shellhook.core.kinds import Kind
from shellhook.core.model import Effect
from shellhook.effects import globbing
from shellhook.effects.state import MOST_PATHS, REMOTE_HOME, Folder, Somewhere, Unknown
from shellhook.effects.texts import text_of
from shellhook.effects.walk import Site
from shellhook.syntax import marks

WORSE_WHEN_EMPTY = ("delete", "permissions", "move", "overwrite")
_MOST_ALTERNATIVES = 8
_DEEPEST_SOURCE = 4
_AS_PATTERN = {
    **{ord(char): f"[{char}]" for char in "*?["},
    **{ord(mark): chr(code) for code, mark in marks.GLOBS.items()},
}


def absolute(word: str, cwd: str) -> str:
    """The normalised path of a plain word; empty if that cannot be known."""
    if not marks.is_plain(word) or not (cwd or word.startswith("/")):
        return ""
    return normalised(os.path.join(cwd, word))


def upwards(path: str) -> list[str]:
    """An absolute path and the folders above it, each without a final slash."""
    folders = [path.rstrip("/")] if path else []
    while folders and folders[-1]:
        folders.append(folders[-1].rpartition("/")[0])
    return folders


def normalised(path: str) -> str:
    path = os.path.normpath(path)
    return path[1:] if path.startswith("//") else path


def known_start(path: str) -> str:
    """An absolute path, up to the first name that is a pattern or is not known."""
    while not marks.is_plain(path):
        path = os.path.dirname(path)
    return path


def effects_on(run: Site, kind: Kind, word: str, host: str = "", depth: int = 0) -> list[Effect]:
    """One effect for each place that the word may stand for, not yet recorded."""
    choices = run.walker.choices(word)
    if len(choices) > 1:
        words = dict.fromkeys(field for choice in choices for field in choice.split(marks.SPLIT))
        # What it would be with nothing in its variables is the walker's to say.
        words.pop(_when_empty(run, word), None)
        return [effect for each in words for effect in effects_on(run, kind, each, host, depth)]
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
    found = _in_each_folder(run, kind, word, host or run.scope.host)
    effects = [each for each in found if kind == "delete" or not (each.path and places.is_stream(each.target))]
    if unknown:
        for effect in effects:
            effect.bulk = unknown.many
            effect.is_listed = _names_listed_file(run, word, unknown)
        mark = next(char for char in word if char >= marks.FIRST_UNKNOWN)
        for value in unknown.alternatives[:_MOST_ALTERNATIVES] if depth < 2 else ():
            for possible in effects_on(run, kind, word.replace(mark, value), host, depth + 1):
                possible.assumed = True
                effects.append(possible)
    return effects


def _names_listed_file(run: Site, word: str, unknown: Unknown) -> bool:
    """Whether the word is a name that `ls` or its kind has printed, perhaps after the folder that was listed."""
    listed = unknown.stream.near if unknown.stream else ()
    return (
        word[-1] >= marks.FIRST_UNKNOWN and bool(listed) and (len(word) == 1 or absolute(word[:-1], run.cwd) in listed)
    )


def _when_empty(run: Site, word: str) -> str:
    """The word with nothing for each variable that some branch leaves empty."""
    for mark in set(word):
        if (unknown := run.walker.unknown_in(mark)) and unknown.is_choice and "" in unknown.alternatives:
            word = word.replace(mark, "")
    return word


def _in_each_folder(run: Site, kind: Kind, word: str, host: str) -> list[Effect]:
    if host != run.scope.host:
        return [_effect_on(run, kind, word, host, Folder(REMOTE_HOME, run.inherited_cwd))]
    if not isinstance(run.cwd, Somewhere) or word[0] == "/":
        effect = _effect_on(run, kind, word, host, Folder(run.cwd or "", run.inherited_cwd))
        return [effect, *_behind_new_link(run, effect)] if run.walker.links else [effect]
    effects: dict[tuple[str, str], Effect] = {}
    for folder in run.cwd.folders:
        if folder.empty and (kind not in WORSE_WHEN_EMPTY or word[0] >= marks.FIRST_UNKNOWN):
            continue
        effect = _effect_on(run, kind, word, host, folder)
        if folder.empty:
            effect.assumed, effect.empty, effect.likely = True, folder.empty, folder.is_likely
            effect.unset = all(run.walker.is_known_empty(name[1:], run.scope) for name in folder.empty.split(", "))
        first = effects.setdefault((effect.target, effect.empty), effect)
        first.roots = [*dict.fromkeys([*first.roots, *effect.roots])]
    return list(effects.values())


def _behind_new_link(run: Site, effect: Effect) -> list[Effect]:
    """The same effect where it really lands, if its path leads through a link that the line itself makes."""
    for link, target in run.walker.links.items():
        if not effect.host and effect.path.startswith(link + "/"):
            path = target + effect.path[len(link) :]
            return [effect.but(target=normalised(path), path=path, relative=False)]
    return []


def roots_of(run: Site, word: str, cwd: str, depth: int = 0) -> list[str]:
    """The absolute paths at or below which a word probably lies, however little is known of it."""
    unknown = run.walker.unknown_in(word[:1])
    if unknown is None:
        path = os.path.join(cwd, word)
        return [known_start(normalised(path))] if path[:1] == "/" else []
    if depth > _DEEPEST_SOURCE:
        return []
    words = [*unknown.alternatives[:_MOST_ALTERNATIVES], unknown.made_from]
    if stream := unknown.stream:
        words += [*stream.roots, *stream.near]
        text = stream.sample
        if stream.verbatim:  # a file that may list paths
            text = text_of(run, stream) or ""
        words += [line for line in text.split("\n")[:MOST_PATHS] if line.startswith(("/", "../"))]
    found = (root for each in words[:MOST_PATHS] if each for root in roots_of(run, each, cwd, depth + 1))
    return list(dict.fromkeys(found))


def _effect_on(run: Site, kind: Kind, word: str, host: str, folder: Folder) -> Effect:
    cwd, relative = folder.path, word[0] != "/"
    if word[0] >= marks.FIRST_UNKNOWN or (relative and cwd[:1] != "/"):
        effect = Effect(kind, run.walker.shown(word), run.call)
        effect.resolved = False
        effect.glob = marks.STAR in word
        if kind in WORSE_WHEN_EMPTY:
            effect.roots = roots_of(run, word, cwd) + (roots_of(run, cwd, "") if cwd else [])
    else:
        path = f"{cwd.rstrip('/')}/{word}" if relative else word
        effect = Effect(kind, run.walker.shown(normalised(path)), run.call)
        effect.path = path
        effect.relative = relative and folder.is_inherited
        if not marks.is_plain(path):
            _as_pattern(effect, run)
    if host:
        effect.host = host
        if not places.is_stream(effect.target):
            effect.target = f"{host}:{effect.target.replace(REMOTE_HOME, '~')}"
    return effect


def _as_pattern(effect: Effect, run: Site) -> None:
    path = effect.path
    effect.globbing = globbing.options(run.scope.expander or run.scope, run.walker.request) | run.globbing
    if "noglob" in effect.globbing and marks.is_known(path):
        effect.path = marks.without_globs(path)
        return
    effect.glob = True
    effect.resolved = marks.is_known(path) and marks.STAR * 2 not in path
    effect.path = "".join("*" if char >= marks.FIRST_UNKNOWN else char for char in path.translate(_AS_PATTERN))
