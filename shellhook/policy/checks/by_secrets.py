"""An agent may use a secret but not see it, and nobody should commit or upload one unawares."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook import undo
from shellhook.core import text
from shellhook.core.model import Line, Risk
from shellhook.core.paths import is_within, short_path
from shellhook.policy.concern import Concern
from shellhook.reach import patterns
from shellhook.reach.line import Reach
from shellhook.secrets import contents, flow, git_index, git_output, screening
from shellhook.secrets.flow import Exposure
from shellhook.system import spellings

# MERGED from policy.store_reading: Undo's store holds secrets from every workspace, so an agent may not read


_MOST_PATHS = 200


def store_concerns(line: Line) -> list[Concern]:
    """On the path of every call of an agent, so it loads nothing until it has found something."""
    reading = (each for effect in line.effects for each in (effect, *effect.sources) if each.kind == "read")
    paths = [effect.path for effect in reading if effect.path and not effect.host]
    for call in (call for call in line.calls if call.cwd and not call.host):
        paths += [os.path.join(call.cwd, word) for word in call.argv[1:] if "undo" in word or "/shellhook" in word]
    if not any(is_in_store(path) for path in paths[:_MOST_PATHS] if "\0" not in path):
        return []
    return [Concern("undo.read-store", "", line.effects[0] if line.effects else None, action="deny")]


def is_in_store(path: str) -> bool:
    """The folder that holds the store counts too. The path may be a shell pattern."""
    real, store = spellings.real_path(path), spellings.real_path(undo.store_path())
    start = "/".join(real.split("/")[: store.count("/") + 1])
    if any(mark in start for mark in "*?[") and real.count("/") >= store.count("/"):
        names = zip(store.split("/"), start.split("/"), strict=True)
        return all(
            patterns.matches(name, pattern) and (name[:1] != "." or pattern[:1] == ".") for name, pattern in names
        )
    return is_within(real, store) or real == os.path.dirname(store)


# MERGED from policy.by_secrets


def concerns(line: Line) -> list[Concern]:
    reach = Reach(line) if line.request.reads_disk else None
    found = [concern for exposure in flow.exposures(line) for concern in _of(exposure, line, reach)]
    if any(map(screening.is_staging, line.calls)):
        found += _committed(line, reach)
    return [concern.for_actor(line.request.actor) for concern in found]


def _committed(line: Line, reach: Reach | None) -> Iterator[Concern]:
    for staging in git_index.stagings(line):
        if reach:
            reach.restart_clock()
        for path in git_index.taken(staging, reach):
            if reach is None or contents.holds_secret(path):
                yield Concern("secret.commit", short_path(path, line.request.cwd), staging.effect)


def _of(exposure: Exposure, line: Line, reach: Reach | None) -> Iterator[Concern]:
    request, source, effect = line.request, exposure.secret.effect, exposure.effect
    if (exposure.route == "print" and request.actor != "agent") or (exposure.route == "copy" and reach is None):
        return
    found = _shown(exposure, reach)
    name = short_path(found, request.cwd)
    if not name:
        return
    if exposure.route == "upload":
        is_told = any(each.kind == "send" and each.target == source.target for each in line.effects)
        if not is_told:
            # To copy a whole project to one's server is routine for a person.
            is_along = source.kind == "read" and source.recursive and name != short_path(source.target, request.cwd)
            yield Concern("secret.upload", name, effect, Risk.MEDIUM if is_along else None)
    elif exposure.route == "copy" and reach:
        reach.restart_clock()
        targets = reach.targets(effect)
        origins = targets.origins or [""] * len(targets.paths)
        for path, origin in zip(targets.paths, origins, strict=True):
            is_its = len(origins) == 1 or not origin or short_path(origin, request.cwd) == name
            if is_its and git_index.is_bound_for_git(path, reach):
                yield Concern("secret.copy", short_path(path, request.cwd), effect)
    elif exposure.secret.is_echoed:
        yield Concern("secret.print-trace", name if source.kind == "read" or source.rule else "$" + name, effect)
    elif exposure.secret.container:
        yield Concern("secret.print-container", exposure.secret.container, effect)
    elif (reading := exposure.secret.in_git) and source.call and found != source.target:
        argv = [*source.call.argv, ":(exclude)" + os.path.relpath(found, spellings.real_path(reading.cwd))]
        takes_paths = reading.takes_pathspecs and not reading.is_named
        yield Concern("secret.print-file", name, effect).but(safer=" ".join(map(text.quoted, argv)) * takes_paths)
    elif source.kind == "read":
        safer = "" if source.host or (source.glob and not reach) else f"shellhook redact {text.quoted(_operand(name))}"
        yield Concern("secret.hand-file" if exposure.secret.is_guess else "secret.print-file", name, effect).but(
            safer=safer
        )
    elif source.rule:
        yield Concern("secret.print-output", source.call.program if source.call else name, effect)
    else:
        yield Concern("secret.print-variable", name, effect).but(safer=f'test -n "${name}" && echo set')


def _shown(exposure: Exposure, reach: Reach | None) -> str:
    secret = exposure.secret
    if reach and secret.in_git:
        return git_output.shown(secret, secret.in_git, reach)
    found = contents.shown(secret, reach)
    return found or (contents.shown_astray(secret, reach) if reach and exposure.route == "print" else "")


def _operand(path: str) -> str:
    return "./" + path if path[:1] == "-" else path
