"""An agent may use a secret but not see it, and nobody should commit or upload one unawares."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook.core import text
from shellhook.core.model import MEDIUM, Line
from shellhook.core.paths import short_path
from shellhook.policy.concern import Concern
from shellhook.reach.line import Reach
from shellhook.secrets import contents, flow, git_index, git_output, screening
from shellhook.secrets.flow import Exposure
from shellhook.system import spellings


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
            yield Concern("secret.upload", name, effect, MEDIUM if is_along else None)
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
