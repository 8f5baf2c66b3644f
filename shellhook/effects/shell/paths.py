"""Turns an expanded word into effects on the paths that it may name."""

import os

from shellhook import places
from shellhook.core.model import Effect
from shellhook.core.vocabulary import Kind
from shellhook.effects.shell import options
from shellhook.effects.shell.state import MOST_PATHS, REMOTE_HOME, PossibleFolder, Stream, UncertainFolder, Unknown
from shellhook.effects.shell.texts import text_of
from shellhook.effects.shell.walk import CommandSite
from shellhook.syntax import marks

WORSE_WHEN_EMPTY = ("delete", "permissions", "move", "overwrite")  # kinds of effect that an empty variable can widen
_MOST_ALTERNATIVES = 8
# An unknown value may be made from others. These say how far that is followed.
_DEEPEST_ALTERNATIVE = 2
_DEEPEST_ROOT = 4


def absolute(word: str, cwd: str) -> str:
    """Return the normalised path that a word names, or the empty string if that cannot be known."""
    if not marks.is_plain(word) or not (cwd or word.startswith("/")):
        return ""
    return normalise(os.path.join(cwd, word))


def upwards(path: str) -> list[str]:
    """Return an absolute path and the folders above it, each without a final slash, so the root is empty."""
    folders = [path.rstrip("/")] if path else []
    while folders and folders[-1]:
        folders.append(folders[-1].rpartition("/")[0])
    return folders


def normalise(path: str) -> str:
    path = os.path.normpath(path)
    return path[1:] if path.startswith("//") else path


def known_start(path: str) -> str:
    """Return an absolute path up to the first name in it that is a pattern or is not known."""
    while not marks.is_plain(path):
        path = os.path.dirname(path)
    return path


def effects_on(run: CommandSite, kind: Kind, word: str, host: str = "", depth: int = 0) -> list[Effect]:
    """Return one effect for each place that the word may stand for. The effects are not recorded."""
    choices = run.walker.choices(word)
    if len(choices) > 1:
        words = dict.fromkeys(field for choice in choices for field in choice.split(marks.SPLIT))
        words.pop(_with_empty_variables(run, word), None)  # the walker judges that case in a second walk
        return [effect for each in words for effect in effects_on(run, kind, each, host, depth)]
    unknown = run.walker.unknown_in(word)
    if not word or (unknown and unknown.is_file):
        return []
    may_go_deeper = depth < _DEEPEST_ALTERNATIVE
    if unknown and may_go_deeper and (listing := _listing_behind(word, unknown)):
        return _effects_on_listed(run, kind, listing, len(word) == 1, host, depth)
    found = _effects_in_each_folder(run, kind, word, host or run.scope.host)
    effects = [each for each in found if kind == "delete" or not (each.path and places.is_stream(each.target))]
    if unknown:
        for effect in effects:
            effect.bulk = unknown.many
            effect.is_listed = _names_listed_file(run, word, unknown)
        if may_go_deeper:
            effects += _effects_on_alternatives(run, kind, word, unknown, host, depth)
    return effects


def _listing_behind(word: str, unknown: Unknown) -> Stream | None:
    """If the word starts with each name that a program such as `find` lists, return that listing."""
    stands_for_each = marks.is_unknown(word[0]) and (unknown.many or len(word) == 1)
    return unknown.stream if stands_for_each and unknown.stream and unknown.stream.roots else None


def _effects_on_listed(
    run: CommandSite, kind: Kind, listing: Stream, is_exact: bool, host: str, depth: int
) -> list[Effect]:
    """Return a bulk effect on each root of a listing. `is_exact` says that the names are used just as listed."""
    effects = []
    for root in listing.roots:
        search = listing.searches[root] if listing.searches and is_exact else None
        if search and search.prefix and run.cwd not in (search.cwd, ""):
            search = None  # its relative names mean other files in this folder
        for effect in effects_on(run, kind, root, host, depth + 1):
            effect.bulk = True
            effect.search = search
            effects.append(effect)
    return effects


def _effects_on_alternatives(
    run: CommandSite, kind: Kind, word: str, unknown: Unknown, host: str, depth: int
) -> list[Effect]:
    mark = next(filter(marks.is_unknown, word))
    effects = []
    for value in unknown.alternatives[:_MOST_ALTERNATIVES]:
        for effect in effects_on(run, kind, word.replace(mark, value), host, depth + 1):
            effect.assumed = True
            effects.append(effect)
    return effects


def _names_listed_file(run: CommandSite, word: str, unknown: Unknown) -> bool:
    """Return whether the word is a name that `ls` or the like has printed, perhaps after the folder that was listed."""
    listed = unknown.stream.near if unknown.stream else ()
    if not (listed and marks.is_unknown(word[-1])):
        return False
    return len(word) == 1 or absolute(word[:-1], run.cwd) in listed


def _with_empty_variables(run: CommandSite, word: str) -> str:
    """Return the word with nothing in place of each variable that some branch leaves empty."""
    for mark in set(word):
        if (unknown := run.walker.unknown_in(mark)) and unknown.is_choice and "" in unknown.alternatives:
            word = word.replace(mark, "")
    return word


def _effects_in_each_folder(run: CommandSite, kind: Kind, word: str, host: str) -> list[Effect]:
    """Return the word's effect in each folder that the shell may stand in."""
    if host != run.scope.host:
        return [_effect_in(PossibleFolder(REMOTE_HOME, run.inherited_cwd), run, kind, word, host)]
    if not isinstance(run.cwd, UncertainFolder) or word.startswith("/"):
        effect = _effect_in(PossibleFolder(run.cwd or "", run.inherited_cwd), run, kind, word, host)
        return [effect, *_behind_new_link(run, effect)] if run.walker.links else [effect]
    effects: dict[tuple[str, str], Effect] = {}
    for folder in run.cwd.folders:
        if folder.empty and (kind not in WORSE_WHEN_EMPTY or marks.is_unknown(word[0])):
            continue
        effect = _effect_in(folder, run, kind, word, host)
        if folder.empty:
            effect.assumed = True
            effect.empty = folder.empty
            effect.likely = folder.is_likely
            effect.unset = all(run.walker.is_known_empty(name[1:], run.scope) for name in folder.empty.split(", "))
        first = effects.setdefault((effect.target, effect.empty), effect)
        first.roots = list(dict.fromkeys([*first.roots, *effect.roots]))
    return list(effects.values())


def _behind_new_link(run: CommandSite, effect: Effect) -> list[Effect]:
    """If the effect's path leads through a link that the line itself makes, return it where it really lands."""
    for link, target in run.walker.links.items():
        if not effect.host and effect.path.startswith(link + "/"):
            path = target + effect.path.removeprefix(link)
            return [effect.but(target=normalise(path), path=path, relative=False)]
    return []


def likely_roots(run: CommandSite, word: str, cwd: str, depth: int = 0) -> list[str]:
    """Return the absolute paths at or below which a word probably lies, however little is known of it."""
    unknown = run.walker.unknown_in(word[:1])
    if unknown is None:
        path = os.path.join(cwd, word)
        return [known_start(normalise(path))] if path.startswith("/") else []
    if depth > _DEEPEST_ROOT:
        return []
    words = [*unknown.alternatives[:_MOST_ALTERNATIVES], unknown.made_from]
    if stream := unknown.stream:
        words += [*stream.roots, *stream.near]
        text = (text_of(run, stream) or "") if stream.verbatim else stream.sample  # a file may list paths
        words += [line for line in text.split("\n")[:MOST_PATHS] if line.startswith(("/", "../"))]
    found = (root for each in words[:MOST_PATHS] if each for root in likely_roots(run, each, cwd, depth + 1))
    return list(dict.fromkeys(found))


def _effect_in(folder: PossibleFolder, run: CommandSite, kind: Kind, word: str, host: str) -> Effect:
    cwd = folder.path
    is_relative = not word.startswith("/")
    if marks.is_unknown(word[0]) or (is_relative and not cwd.startswith("/")):
        effect = Effect(kind, run.walker.shown(word), run.call, resolved=False, glob=marks.STAR in word)
        start = run.walker.unknown_in(word[0])
        if kind in WORSE_WHEN_EMPTY and not (start and start.is_unset):  # such a variable points to no place
            effect.roots = likely_roots(run, word, cwd) + (likely_roots(run, cwd, "") if cwd else [])
    else:
        path = f"{cwd.rstrip('/')}/{word}" if is_relative else word
        target = run.walker.shown(normalise(path))
        effect = Effect(kind, target, run.call, path=path, relative=is_relative and folder.is_inherited)
        if not marks.is_plain(path):
            _make_pattern(effect, run)
    if host:
        effect.host = host
        if not places.is_stream(effect.target):
            effect.target = f"{host}:{effect.target.replace(REMOTE_HOME, '~')}"
    return effect


def _make_pattern(effect: Effect, run: CommandSite) -> None:
    """Turn the marks in the effect's path into a shell pattern, with `*` for each unknown value."""
    path = effect.path
    effect.globbing = options.glob_options(run.scope.expander or run.scope, run.walker.request) | run.globbing
    if "noglob" in effect.globbing and marks.is_known(path):
        effect.path = marks.without_globs(path)
        return
    effect.glob = True
    effect.resolved = marks.is_known(path) and marks.STAR * 2 not in path
    effect.path = "".join("*" if char >= marks.FIRST_UNKNOWN else char for char in path.translate(marks.AS_PATTERN))
