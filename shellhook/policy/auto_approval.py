"""Decides whether an agent's command may skip its host's prompt.

It may if it is proven to only read inside the project, and to send nothing. Any doubt leaves the prompt in place,
which costs the person one key.
"""

import os

from shellhook import places
from shellhook.core.model import Call, Effect, Line, Request
from shellhook.core.paths import is_within
from shellhook.core.verdict import Verdict
from shellhook.effects.queries import local_reading
from shellhook.reach.line import Reach
from shellhook.system import spellings

_MOST_WORDS = 200
_LONGEST_CLUSTER = 12  # the most short options that may come before an attached value


def may_skip_prompt(verdict: Verdict) -> bool:
    """Return whether the command is proven to only read inside the project, and to send nothing."""
    line, request = verdict.line, verdict.request
    if verdict.findings or verdict.failure or verdict.notices or line.limit or not line.calls:
        return False
    if any(effect.kind != "read" or effect.host or not effect.resolved for effect in line.effects):
        return False
    root = spellings.real_path(request.project or request.cwd)
    if is_within(spellings.real_path(request.home), root) or places.is_vital(root) or _touches_variables(line):
        return False
    if sum(len(call.argv) for call in line.calls) > _MOST_WORDS or not _is_inside(request.cwd, root):
        return False
    named = [effect for effect in line.effects if effect.path]
    for call in line.calls:
        if not local_reading.stays_local(call) or _may_run_a_project_file(call, request, root):
            return False
        if not _is_inside(local_reading.folder_read(call), root):
            return False
        named += [_read_effect(path, call) for word in call.argv[1:] for path in _paths_in(word)]
    return all(_is_harmless(effect, line, root) for effect in named)


def _touches_variables(line: Line) -> bool:
    """Return whether the line sets or reads a variable.

    Setting one may change which program a name runs, and reading one reaches beyond the project.
    """
    command = line.request.command
    if line.assigned or "PATH" in command or line.request.env.get("CDPATH"):
        return True
    if line.request.shell == "zsh" and "path" in command.replace("-path", ""):
        return True
    return any(after[:1].isalpha() or after.startswith(("_", "{", "[")) for after in command.split("$")[1:])


def _is_inside(path: str, root: str) -> bool:
    return bool(path) and is_within(spellings.real_path(path), root)


def _may_run_a_project_file(call: Call, request: Request, root: str) -> bool:
    """Return whether the call's name could lead to a program that the project itself supplies."""
    if not call.argv:
        return False
    if "/" in call.argv[0]:
        return _is_inside(os.path.join(call.cwd, call.argv[0]), root)
    for folder in request.env.get("PATH", os.defpath).split(":"):
        path = os.path.join(call.cwd, folder, call.program)
        if os.path.lexists(path) and (_is_inside(os.path.dirname(path), root) or _is_inside(path, root)):
            return True
    return False


def _paths_in(word: str) -> set[str]:
    """Return each way to read a word as a path: whole, as an option's value, or after a git revision."""
    paths = {word, word.partition("=")[2], word.partition(":")[2]}
    if word.startswith("-") and not word.startswith("--"):
        paths.update(word[start:] for start in range(2, _LONGEST_CLUSTER))
    return paths - {""}


def _read_effect(path: str, call: Call) -> Effect:
    effect = Effect.on_file("read", path, call.cwd)
    effect.glob = any(mark in path for mark in "*?[")
    return effect


def _is_harmless(effect: Effect, line: Line, root: str) -> bool:
    """Return whether reading the path stays in the project and shows no secret.

    A word that names nothing on disk, such as a search pattern, is harmless unless it has a secret's name, since git
    may still hold such a file.
    """
    paths = [effect.path]
    if effect.glob:
        targets = Reach(line).targets(effect)
        if "incomplete" in targets.doubts:
            return False
        paths += targets.handed
    for path in paths:
        real = spellings.real_path(path)
        if any(places.is_secret(each) or places.is_credential(each) for each in (os.path.normpath(path), real)):
            return False
        if real != os.devnull and (places.is_stream(path) or (os.path.lexists(path) and not is_within(real, root))):
            return False
        if is_within(real, root + "/.git"):  # a remote's address may hold a token
            return False
    return True
