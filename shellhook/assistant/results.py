"""Works out what is kept of a run: its exit code, the start of its output and errors, its new files and a summary."""

import os
import re
import signal
from itertools import islice
from typing import Any

from shellhook.assistant import privacy
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.review import Review
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.paths import short_path
from shellhook.reach.line import AMPLE_SECONDS, Reach
from shellhook.store.history import RunResult
from shellhook.system import spellings

_ERROR_CHARACTERS = 200
_OUTPUT_LINES = 20
_LONGEST_LINE = 400
_MOST_FILES = 20
_MOST_NAMES = 20_000
_STOPPED = (128 + signal.SIGINT, 128 + signal.SIGTSTP, 128 + signal.SIGSTOP)
_ANSWERS_WITH_ONE = re.compile(r"\b(?:[zef]?grep|rg|pgrep|diff|cmp|lsof|which|test)\b")


def note_before_run(situation: Situation, review: Review, request: str, entry: int) -> dict[str, Any]:
    """Return what `gather` will need to know of the time before the run, in a form that JSON can hold."""
    verdict = review.verdict
    local = [effect for effect in verdict.effects if not (effect.host or effect.bulk)]
    writes = [effect for effect in local if effect.kind in ("create", "write", "overwrite")]
    reach = Reach(verdict.line, AMPLE_SECONDS)
    landings = list(islice((path for effect in writes for path in reach.targets(effect).everywhere), _MOST_NAMES))
    folders = {situation.cwd, *(call.cwd for call in verdict.calls if call.cwd and not call.host)}
    if verdict.line.is_read_only:
        folders.clear()
    return {
        "entry": entry,
        "request": request,
        "command": review.proposal.command,
        "secret": privacy.prints_secrets(verdict),
        "targets": [effect.target for effect in writes if effect.path and not effect.glob],
        "absent": [path for path in landings if not os.path.lexists(path)],
        "names": {folder: _names(folder) for folder in map(spellings.real_path, folders)},
    }


def gather(situation: Situation, running: dict[str, Any], exit_code: int, output: str, errors: str) -> RunResult:
    """Return the result, with secrets masked or left out. `running` is from `note_before_run`."""
    output, errors = (privacy.without_key(each, situation.settings["model.api_key_env"]) for each in (output, errors))
    if running["secret"] or "PRIVATE KEY-----" in output:
        output = ""
    lines = _as_seen(output, running["command"]).split("\n")[:_OUTPUT_LINES]
    errors = _as_seen(errors, running["command"])[:_ERROR_CHARACTERS]
    result = RunResult(exit_code, errors, files=_created_files(situation, running))
    result.output = "\n".join(text.shorten(line, _LONGEST_LINE) for line in lines).rstrip()
    result.summary = plain_summary(running["command"], result)
    return result


def add_summary(situation: Situation, running: dict[str, Any], result: RunResult) -> bool:
    """Let the model word the summary, if it may and there is anything to sum up. Return whether it did."""
    settings = situation.settings
    if not (settings["ask.summary"] and settings["ask.context.output"] and (result.output or result.errors)):
        return False
    if was_stopped(result) or situation.uses_agent:
        return False
    facts = {"request": running["request"], **for_model(situation, running["command"], result)}
    summary = text.shorten(" ".join(consult.for_prose(situation, prompts.SUMMARY, facts).split()), 300)
    result.summary = summary or result.summary
    return bool(summary)


def for_model(situation: Situation, command: str, result: RunResult) -> dict[str, Any]:
    """Return as much of the result as the settings let a model see."""
    extract = {"output": result.output, "errors": result.errors, "files_created": list(result.files)}
    shared = {name: value for name, value in extract.items() if value and situation.settings["ask.context.output"]}
    return {"command": command, "exit_code": result.exit_code, **shared}


def is_whole(output: str) -> bool:
    """Return whether the output is short enough to be kept in full."""
    return len(output.strip().splitlines()) <= _OUTPUT_LINES


def was_stopped(result: RunResult) -> bool:
    return result.exit_code in _STOPPED


def failed(command: str, result: RunResult) -> bool:
    """Return whether the command failed. For grep and its like, a silent exit code of 1 is an answer and no failure."""
    is_answer = result.exit_code == 1 and not result.errors and bool(_ANSWERS_WITH_ONE.search(command))
    return result.exit_code != 0 and not is_answer


def paths_in(situation: Situation, running: dict[str, Any], result: RunResult) -> list[str]:
    """Return what "it" or "that file" may mean in the next step: the paths that this one wrote, or else printed."""
    printed = [name for line in result.output.splitlines() for name in (line, *line.split(maxsplit=1)[1:]) if name]
    for names in (list(result.files), running["targets"], printed):
        paths = [os.path.normpath(os.path.join(situation.cwd, name)) for name in names]
        if present := [path for path in dict.fromkeys(paths) if os.path.exists(path)]:
            return present
    return []


def describe(command: str, intent: str, result: RunResult) -> str:
    """Return all that was kept of a run, for a person to read."""
    parts = [f"$ {command}" + (f"   # {intent}" if intent else ""), result.output, result.errors]
    plain = plain_summary(command, result)
    return "\n".join(filter(None, [*parts, *dict.fromkeys([plain, result.summary])]))


def _describe_created(result: RunResult) -> str:
    names = [
        name + "/" if size is None else f"{name} ({text.format_size(size)})" for name, size in result.files.items()
    ]
    return tr("created {files}", files=", ".join(names)) if names else ""


def plain_summary(command: str, result: RunResult) -> str:
    """Sum a run up with no model: how it ended, and which files it created."""
    code = result.exit_code
    if was_stopped(result):
        state = tr("stopped (exit {code})", code=code)
    elif failed(command, result):
        causes = {126: tr("the program could not be started"), 127: tr("the program was not found")}
        state = tr("; ").join(filter(None, [tr("failed (exit {code})", code=code), causes.get(code)]))
    else:
        state = tr("no match, or a difference (exit 1)") if code else tr("succeeded (exit 0)")
    return tr("; ").join(filter(None, [state, _describe_created(result)]))


def _as_seen(stream: str, command: str) -> str:
    """Return output masked, without colours, and with only the last state of each line that a progress bar redrew."""
    plain = privacy.mask_and_shorten(stream, len(stream) * 4 + 1, command).replace("\0", "")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in plain.split("\n")).strip("\n")


def _names(folder: str) -> list[str] | None:
    """Return the names in a folder, or None if there are too many to compare."""
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in islice(entries, _MOST_NAMES)]
    except OSError:
        return []
    return names if len(names) < _MOST_NAMES else None


def _created_files(situation: Situation, running: dict[str, Any]) -> dict[str, int | None]:
    """Return the size of each new file, and None for each new folder."""
    paths = list(running["absent"])
    for folder, before in running["names"].items():
        if before is not None:
            paths += [os.path.join(folder, name) for name in sorted(set(_names(folder) or ()) - set(before))]
    here = spellings.real_path(situation.cwd)
    present = list(filter(os.path.exists, dict.fromkeys(paths)))[:_MOST_FILES]
    return {short_path(path, here): None if os.path.isdir(path) else os.path.getsize(path) for path in present}
