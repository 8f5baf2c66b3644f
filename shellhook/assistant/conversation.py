"""What one request leaves for the next in the same shell: its plan, the log that it was about, and its command if
that has not run.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from shellhook import __version__
from shellhook.assistant import privacy
from shellhook.assistant.proposal import Proposal, Turn
from shellhook.assistant.situation import Situation
from shellhook.core.records import Records
from shellhook.secrets import masking

_REMEMBERED_SECONDS = 12 * 3600
_RECORDS = Records("conversations")
_UNRUN_SECONDS = 3600


@dataclass
class Progress:
    request: str
    steps: list[str]  # in words
    done: int = 0
    fixes: int = 0
    earlier: list[dict[str, Any]] = field(default_factory=list)  # each finished step, as a model may be told of it
    just_printed: list[str] = field(default_factory=list)  # the paths that the last step made or printed
    running: dict[str, Any] = field(default_factory=dict)  # the accepted command, as `results.watch` notes it
    topic: dict[str, Any] = field(default_factory=dict)  # the last question about a log, as `topics.note` keeps it
    on_the_line: str = ""  # the present step's command, if Ctrl-X put it there
    lines_before: int = 0  # how many lines the shell had run by then


def load(situation: Situation) -> Progress | None:
    """It only adds to a request, so one that is old or cannot be read counts as none."""
    try:
        return Progress(**_read(situation, _name(situation), _REMEMBERED_SECONDS))
    except (OSError, ValueError, TypeError):
        return None


def save(situation: Situation, progress: Progress) -> None:
    """Under the history's rules: nothing if that is off or the request starts with a space, and no secret."""
    if not situation.settings["ask.history"] or progress.request.startswith(" "):
        return
    kept = asdict(progress) | {
        "request": masking.mask(progress.request),
        "steps": list(map(masking.mask, progress.steps)),
        "on_the_line": masking.mask(progress.on_the_line),
        "earlier": [step | {"command": masking.mask(step["command"])} for step in progress.earlier],
        "running": {},
    }
    _write(_name(situation), kept)


def unrun(situation: Situation) -> Proposal | None:
    """The command that was given last, if it was in this folder and no line has run since."""
    try:
        kept = _read(situation, _name(situation, "unrun"), _UNRUN_SECONDS)
        proposal = Proposal(**kept["proposal"])
        proposal.turns = [Turn(*turn) for turn in proposal.turns]
        return proposal if kept["moment"] == _moment(situation) else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def keep_unrun(situation: Situation, proposal: Proposal | None) -> None:
    """One that holds a secret is not kept: masked, it would be another command."""
    name = _name(situation, "unrun")
    with contextlib.suppress(OSError):
        _RECORDS.remove(name)
    if proposal and situation.settings["ask.history"]:
        texts = (proposal.command, proposal.request, *(text for turn in proposal.turns for text in turn))
        key_variable = situation.settings["model.api_key_env"]
        if all(masking.mask(privacy.without_key(text, key_variable)) == text for text in texts):
            plain = replace(proposal, topic=None, candidates=[], later_steps=[], repairs="")
            _write(name, {"moment": _moment(situation), "proposal": asdict(plain)})


def _moment(situation: Situation) -> list[str | int]:
    line = situation.state.last_line
    return [situation.cwd, line.number if line else 0]


def _read(situation: Situation, name: str, seconds: int) -> Any:
    content = _RECORDS.read(name, seconds) if situation.settings["ask.history"] else None
    if content is None:
        raise FileNotFoundError(name)
    return json.loads(content)


def _write(name: str, kept: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):  # the history's own failure is told, and it lies in the same folder
        _RECORDS.write(name, json.dumps(kept))
        _RECORDS.remove_older_than(_REMEMBERED_SECONDS)


def forget_all() -> None:
    shutil.rmtree(_RECORDS.folder, ignore_errors=True)


def _name(situation: Situation, part: str = "progress") -> str:
    """Another version starts its own conversation, so the file's fields need no migration."""
    name = hashlib.sha256(os.fsencode(f"{__version__} {situation.session}")).hexdigest()[:16]
    return f"{name}-{part}.json"
