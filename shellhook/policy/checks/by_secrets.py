"""Finds exposed secrets. An agent may use a secret but not see it, and nobody should commit or upload one unawares."""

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
from shellhook.system import spellings

_MOST_PATHS = 200


def concerns(earlier: list[Concern], line: Line) -> list[Concern]:
    """Return the secrets that the line exposes. A person's line with no earlier concern only reads, which is fine."""
    request = line.request
    if not (request.actor == "agent" or earlier) or not screening.may_be_exposed(line):
        return []
    reach = Reach(line) if request.reads_disk else None
    found = [concern for exposure in flow.exposures(line) for concern in _concerns_for(exposure, line, reach)]
    if any(map(screening.is_staging, line.calls)):
        found += _committed(line, reach)
    return [concern.for_actor(request.actor) for concern in found]


def store_concerns(line: Line) -> list[Concern]:
    """Deny an agent that reads undo's store, which holds copies of secrets from every workspace."""
    if line.request.actor != "agent" or not line.request.reads_disk or line.limit:
        return []
    reads = (each for effect in line.effects for each in (effect, *effect.sources) if each.kind == "read")
    paths = [effect.path for effect in reads if effect.path and not effect.host]
    for call in (call for call in line.calls if call.cwd and not call.host):
        paths += [os.path.join(call.cwd, word) for word in call.argv[1:] if "undo" in word or "/shellhook" in word]
    if not any(is_in_store(path) for path in paths[:_MOST_PATHS] if "\0" not in path):
        return []
    return [Concern.from_rule("undo.read-store", "", line.effects[0] if line.effects else None, action="deny")]


def is_in_store(path: str) -> bool:
    """Return whether a path or a shell pattern lies in undo's store, or is the folder that holds the store."""
    real = spellings.real_path(path)
    store = spellings.real_path(undo.store_path())
    store_names = store.split("/")
    start = real.split("/")[: len(store_names)]
    if len(start) == len(store_names) and any(mark in name for name in start for mark in "*?["):
        return all(map(_shell_matches, store_names, start))
    return is_within(real, store) or real == os.path.dirname(store)


def _shell_matches(name: str, pattern: str) -> bool:
    return patterns.matches(name, pattern) and (pattern.startswith(".") or not name.startswith("."))


def _committed(line: Line, reach: Reach | None) -> Iterator[Concern]:
    for staging in git_index.stagings(line):
        if reach:
            reach.restart_clock()
        for path in git_index.suspects_taken(staging, reach):
            if reach is None or contents.holds_secret(path):
                yield Concern.from_rule("secret.commit", short_path(path, line.request.cwd), staging.effect)


def _concerns_for(exposure: flow.Exposure, line: Line, reach: Reach | None) -> Iterator[Concern]:
    request = line.request
    if (exposure.route == "print" and request.actor != "agent") or (exposure.route == "copy" and reach is None):
        return
    exposed = _exposed_name(exposure, reach)
    if not exposed:
        return
    name = short_path(exposed, request.cwd)
    if exposure.route == "upload":
        yield from _uploaded(exposure, name, line)
    elif exposure.route == "copy" and reach:
        yield from _copied_into_git(exposure, name, reach)
    else:
        yield _printed(exposure, exposed, name, reach)


def _exposed_name(exposure: flow.Exposure, reach: Reach | None) -> str:
    """Return the file or variable whose secret would really be exposed, or "" if there turns out to be none."""
    secret = exposure.secret
    if reach and secret.in_git:
        return git_output.shown_file(secret, secret.in_git, reach)
    found = contents.shown_source(secret, reach)
    return found or (contents.shown_ordinary_file(secret, reach) if reach and exposure.route == "print" else "")


def _uploaded(exposure: flow.Exposure, name: str, line: Line) -> Iterator[Concern]:
    source = exposure.secret.effect
    if any(effect.kind == "send" and effect.target == source.target for effect in line.effects):
        return  # that effect has its own concern
    # Copying a whole project to one's server is routine for a person, even with a secret somewhere in it.
    is_in_folder = source.kind == "read" and source.recursive and name != short_path(source.target, line.request.cwd)
    yield Concern.from_rule("secret.upload", name, exposure.effect, Risk.MEDIUM if is_in_folder else None)


def _copied_into_git(exposure: flow.Exposure, name: str, reach: Reach) -> Iterator[Concern]:
    cwd = reach.line.request.cwd
    reach.restart_clock()
    targets = reach.targets(exposure.effect)
    origins = targets.origins or [""] * len(targets.paths)
    for path, origin in zip(targets.paths, origins, strict=True):
        is_copy_of_secret = len(origins) == 1 or not origin or short_path(origin, cwd) == name
        if is_copy_of_secret and git_index.is_bound_for_git(path, reach):
            yield Concern.from_rule("secret.copy", short_path(path, cwd), exposure.effect)


def _printed(exposure: flow.Exposure, exposed: str, name: str, reach: Reach | None) -> Concern:
    """Return the concern for a secret that an agent would see. `name` is the short form of `exposed`."""
    secret, effect = exposure.secret, exposure.effect
    source = secret.effect
    if secret.is_echoed:
        subject = name if source.kind == "read" or source.rule else "$" + name
        return Concern.from_rule("secret.print-trace", subject, effect)
    if secret.container:
        return Concern.from_rule("secret.print-container", secret.container, effect)
    safer = ""
    if (reading := secret.in_git) and source.call and exposed != source.target:
        if reading.takes_pathspecs and not reading.is_named:
            excluded = ":(exclude)" + os.path.relpath(exposed, spellings.real_path(reading.cwd))
            safer = " ".join(map(text.quoted, [*source.call.argv, excluded]))
        return Concern.from_rule("secret.print-file", name, effect, safer=safer)
    if source.kind == "read":
        option = secret.choice.excluding_option
        if option and source.call and source.call.known and not source.glob and exposed != source.target:
            words = source.call.argv
            end = words.index("--") if "--" in words else len(words)  # the last option wins
            safer = " ".join(map(text.quoted, [*words[:end], option + os.path.basename(exposed), *words[end:]]))
        elif not source.host and (reach or not source.glob):
            safer = "shellhook redact " + text.quoted("./" + name if name.startswith("-") else name)
        rule = "secret.hand-file" if secret.is_guess else "secret.print-file"
        return Concern.from_rule(rule, name, effect, safer=safer)
    if source.rule:
        return Concern.from_rule("secret.print-output", source.call.program if source.call else name, effect)
    return Concern.from_rule("secret.print-variable", name, effect, safer=f'test -n "${name}" && echo set')
