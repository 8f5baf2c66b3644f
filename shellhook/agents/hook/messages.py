"""What the model is told, and the person through the host."""

from __future__ import annotations

import copy
import os

from shellhook import gate, settings
from shellhook.agents.hook.payload import Payload
from shellhook.core import folders, text
from shellhook.core.errors import UserError
from shellhook.core.model import Risk
from shellhook.core.verdict import Verdict
from shellhook.lifecycle.enforce import briefing
from shellhook.policy.checks import by_host
from shellhook.undo.words import promise_in_words

_MOST_FINDINGS = 4
_MOST_FILES = 25
_UNDONE = "the person ran"
_LONGEST_LINE = 1500


def session_context(call: Payload, notices: list[str]) -> str:
    """Nothing outside a lifecycle project, where the gate has nothing to say until it denies."""
    loaded = settings.load(call.project)
    context = briefing.text(call.project, loaded) or briefing.text(call.cwd, loaded)
    context = "\n".join(filter(None, [context, _joined([f"shellhook: {notice}" for notice in notices])]))
    warning = _subfolder_warning(call)
    return call.host.note(call.event, context or warning, warning) if context or warning else ""


def _subfolder_warning(call: Payload) -> str:
    """Only the user's own hook can be the one that says this."""
    root = by_host.missed_root(call.host, call.project, call.host.user_folder(folders.home(), os.environ))
    if not root:
        return ""
    return text.printable(
        f"shellhook: {call.host.title} was opened in a subfolder, so it has not loaded the project's hook and settings."
        f" Only your own hook guards this conversation. Open it in {root} to load them."
    )


def notes(call: Payload, notices: list[str]) -> str:
    """The person is told as well: the host folds the call away, and the model may say nothing."""
    lines = [f"shellhook: {notice}" for notice in notices]
    news = [line for line in lines if _UNDONE not in line]  # they know what they have undone
    advice = ["If that was not meant, tell the person. Only they can run an undo."] if news else []
    return call.host.note(call.event, _joined([*lines, *advice]), _joined(news).rstrip())


def undone(paths: list[str], is_redo: bool) -> str:
    """Otherwise the agent would build on work that is gone."""
    names = ", ".join(paths[:_MOST_FILES]) + (f" and {len(paths) - _MOST_FILES} more" if paths[_MOST_FILES:] else "")
    what = "`shellhook redo`, which put back" if is_redo else "`shellhook undo`, which took back"
    advice = "Read these again before you rely on them, and do not repeat that work unasked."
    return f"{_UNDONE} {what} earlier changes to: {names}. {advice}"


def question(verdict: Verdict) -> str:
    """The person reads it in the host's prompt. Where nobody can be asked, the model gets it as a denial."""
    lines = ["shellhook: this call needs the person's approval.", *_reasons(verdict)]
    way_on = (
        "If it is refused, take the safer way or stop."
        if _names_a_way(lines)
        else "If it is refused, do not try another way."
    )
    way_on += (
        " Where nobody can be asked,"
        f" `shellhook allow-once {verdict.code}` in the person's terminal lets it through once."
    )
    if verdict.undo:
        lines.append(f"Undo: {promise_in_words(verdict.undo)}")
    return _joined([*lines, way_on]).rstrip()


def _reasons(verdict: Verdict) -> list[str]:
    reasons, lines = [finding for finding in verdict.findings if finding.is_serious], []
    for finding in reasons[:_MOST_FINDINGS]:
        risk = f", {finding.risk.label} risk" if finding.risk > Risk.MEDIUM else ""
        lines.append(f"Why: {finding.message} ({finding.rule}{risk})")
    if len(reasons) > _MOST_FINDINGS:
        lines.append(f"Further reasons: {len(reasons) - _MOST_FINDINGS}")
    if verdict.impact and verdict.impact.summary:
        lines.append(f"Impact: {verdict.impact.summary}")
    if safer := next((finding.safer for finding in reasons if finding.safer), ""):
        lines.append(f"Safer: {safer}" if _passes(safer, verdict) else f"Safer, for the person to run: {safer}")
        if lines[-1].startswith("Safer: shellhook "):
            lines.append(briefing.IF_NOT_FOUND)
    return lines


def _passes(command: str, denied: Verdict) -> bool:
    """A rule's safer way knows nothing of the project's step, or of the strict shell."""
    request = copy.copy(denied.request)
    request.command, request.effects, request.content = command, (), ""
    return gate.check(request).action in ("allow", "warn")


def _names_a_way(lines: list[str]) -> bool:
    return any(line.startswith(("Instead:", "Safer:")) for line in lines)


def denial(verdict: Verdict) -> str:
    lines = ["shellhook denied this call. Nothing was run.", *_reasons(verdict), *verdict.guidance.splitlines()]
    if not _names_a_way(lines):
        lines.append("Do not try to reach the same result with another tool or another spelling.")
    if verdict.code:
        lines.append(
            f"If this exact call is needed, tell the person why, and ask them to run"
            f" `shellhook allow-once {verdict.code}` in their own terminal. Then repeat it unchanged."
        )
    return _joined(lines)


def refusal(error: Exception) -> str:
    """For a call that never got a verdict."""
    reason = str(error) if isinstance(error, UserError) else f"the hook failed ({type(error).__name__}: {error})"
    return _joined(
        [f"shellhook denied this call: {reason}", "If that keeps happening, ask the person to run `shellhook doctor`."]
    )


def _joined(lines: list[str]) -> str:
    """A file's name cannot add a line of its own, or reach the host's terminal as an escape sequence."""
    return "".join(text.printable(text.shorten(line, _LONGEST_LINE)) + "\n" for line in lines)
