"""Keeps what one request leaves for the next in the same shell.

That is its plan, the log that it was about, and its command if that has not run.
"""

import contextlib
import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from shellhook import __version__
from shellhook.assistant import privacy
from shellhook.assistant.proposal import Exchange, Proposal
from shellhook.assistant.situation import Situation
from shellhook.core.records import Records
from shellhook.secrets import masking

_REMEMBERED_SECONDS = 12 * 3600
_RECORDS = Records("conversations")
_UNRUN_SECONDS = 3600

Topic = dict[
    str, Any
]  # the last question about a log, as `recent.make_topic` keeps it for JSON; empty if there is none


@dataclass
class Progress:
    """How far a request has got. It is saved as JSON between the processes that work on one request."""

    request: str
    steps: list[str]  # in words
    done: int = 0  # steps
    fixes: int = 0  # failures so far, for each of which a fix may be offered
    earlier: list[dict[str, Any]] = field(default_factory=list)  # each finished step, as a model may be told of it
    just_printed: list[str] = field(default_factory=list)  # the paths that the last step made or printed
    running: dict[str, Any] = field(default_factory=dict)  # the accepted command, as `results.note_before_run` notes it
    topic: Topic = field(default_factory=dict)
    on_the_line: str = ""  # the present step's command, if Ctrl-X put it there
    lines_before: int = 0  # how many lines the shell had run by then

    @property
    def is_plan(self) -> bool:
        return len(self.steps) > 1

    @property
    def step(self) -> str:
        return self.steps[self.done]


def load(situation: Situation) -> Progress | None:
    """Return this shell's saved progress.

    It only adds to a request, so one that is old or unreadable counts as none.
    """
    try:
        return Progress(**_read(situation, _name(situation), _REMEMBERED_SECONDS))
    except (OSError, ValueError, TypeError):
        return None


def save(situation: Situation, progress: Progress) -> None:
    """Save with secrets masked. As with the history, save nothing if that is off or the request starts with a space."""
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


def load_unrun(situation: Situation) -> Proposal | None:
    """Return the command that was given last, if that was in this folder and no line has run since."""
    try:
        kept = _read(situation, _name(situation, "unrun"), _UNRUN_SECONDS)
        proposal = Proposal(**kept["proposal"])
        proposal.turns = [Exchange(*turn) for turn in proposal.turns]
        return proposal if kept["moment"] == _moment(situation) else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def keep_unrun(situation: Situation, proposal: Proposal | None) -> None:
    """Replace the command that waits to run. One with a secret is not kept: masked, it would be another command."""
    name = _name(situation, "unrun")
    with contextlib.suppress(OSError):
        _RECORDS.remove(name)
    if not (proposal and situation.settings["ask.history"]):
        return
    texts = [proposal.command, proposal.request, *(text for turn in proposal.turns for text in turn)]
    key_variable = situation.settings["model.api_key_env"]
    if all(masking.mask(privacy.without_key(text, key_variable)) == text for text in texts):
        plain = replace(proposal, topic=None, candidates=[], later_steps=[], repairs="")
        _write(name, {"moment": _moment(situation), "proposal": asdict(plain)})


def forget_all() -> None:
    shutil.rmtree(_RECORDS.folder, ignore_errors=True)


def _moment(situation: Situation) -> list[str | int]:
    line = situation.state.last_line
    return [situation.cwd, line.number if line else 0]


def _read(situation: Situation, name: str, seconds: int) -> Any:
    content = _RECORDS.read(name, seconds) if situation.settings["ask.history"] else None
    if content is None:
        raise FileNotFoundError(name)
    return json.loads(content)


def _write(name: str, kept: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):  # the history lies in the same folder, and reports the same failure
        _RECORDS.write(name, json.dumps(kept))
        _RECORDS.remove_older_than(_REMEMBERED_SECONDS)


def _name(situation: Situation, part: str = "progress") -> str:
    """Return the record's name. It depends on our version, so that the record's fields never need a migration."""
    name = hashlib.sha256(os.fsencode(f"{__version__} {situation.session}")).hexdigest()[:16]
    return f"{name}-{part}.json"
