"""Words what the hook tells the model, and what it tells the person through the host. These texts are in English."""

import dataclasses
import os

from shellhook import gate, settings
from shellhook.agents.hook.payload import Payload
from shellhook.core import folders, text
from shellhook.core.errors import UserError
from shellhook.core.model import Risk
from shellhook.core.verdict import Verdict
from shellhook.lifecycle.enforce import briefing
from shellhook.policy.checks import by_host

_MOST_FINDINGS = 4
_MOST_FILES = 25
_LONGEST_LINE = 1500
_UNDO_NOTICE_START = "the person ran"


def denial(verdict: Verdict) -> str:
    """Say why a call was denied, and how the agent can go on."""
    lines = ["shellhook denied this call. Nothing was run.", *_reasons(verdict), *verdict.guidance.splitlines()]
    if not _offers_another_way(lines):
        lines.append("Do not try to reach the same result with another tool or another spelling.")
    if verdict.code:
        lines.append(
            "If this exact call is needed, tell the person why, and ask them to run"
            f" `shellhook allow-once {verdict.code}` in their own terminal. Then repeat it unchanged."
        )
    return _safe_lines(lines)


def question(verdict: Verdict) -> str:
    """Word the host's prompt to the person. Where nobody can be asked, the model gets this text as a denial."""
    lines = ["shellhook: this call needs the person's approval.", *_reasons(verdict)]
    if_refused = "take the safer way or stop" if _offers_another_way(lines) else "do not try another way"
    if verdict.undo:
        lines.append(f"Undo: {verdict.undo.in_words()}")
    lines.append(
        f"If it is refused, {if_refused}. Where nobody can be asked,"
        f" `shellhook allow-once {verdict.code}` in the person's terminal lets it through once."
    )
    return _safe_lines(lines).rstrip()


def failure(error: Exception) -> str:
    """Word the denial of a call that never got a verdict."""
    reason = str(error) if isinstance(error, UserError) else f"the hook failed ({type(error).__name__}: {error})"
    return _safe_lines(
        [f"shellhook denied this call: {reason}", "If that keeps happening, ask the person to run `shellhook doctor`."]
    )


def session_context(call: Payload, notices: list[str]) -> str:
    """Return the output for the start of a conversation: a lifecycle project's state, and any notices."""
    loaded = settings.load(call.project)
    state = briefing.opening_context(call.project, loaded) or briefing.opening_context(call.cwd, loaded)
    parts = [state, _safe_lines([f"shellhook: {notice}" for notice in notices])]
    warning = _subfolder_warning(call)
    context = "\n".join(part for part in parts if part) or warning
    return call.host.note(call.event, context, warning) if context else ""


def note(call: Payload, notices: list[str]) -> str:
    """Return the output that passes on notices, such as a lost file.

    The person is shown them too, since the host folds the call away and the model may not mention them.
    """
    for_model = [f"shellhook: {notice}" for notice in notices]
    for_person = [line for line in for_model if _UNDO_NOTICE_START not in line]  # they know what they have undone
    if for_person:
        for_model.append("If a loss was not meant, tell the person. Only they can run an undo.")
    return call.host.note(call.event, _safe_lines(for_model), _safe_lines(for_person).rstrip())


def undone(paths: list[str], is_redo: bool) -> str:
    """Word the notice of an undo or a redo. Without it, the agent would build on work that is gone."""
    names = ", ".join(paths[:_MOST_FILES])
    if len(paths) > _MOST_FILES:
        names += f" and {len(paths) - _MOST_FILES} more"
    command = "`shellhook redo`, which put back" if is_redo else "`shellhook undo`, which took back"
    advice = "Read these again before you rely on them, and do not repeat that work unasked."
    return f"{_UNDO_NOTICE_START} {command} earlier changes to: {names}. {advice}"


def _subfolder_warning(call: Payload) -> str:
    """Warn if the host has not loaded the project's hook. In that case, it is the user's own hook that is running."""
    root = by_host.project_with_unloaded_hook(
        call.host, call.project, call.host.user_folder(folders.home(), os.environ)
    )
    if not root:
        return ""
    return text.printable(
        f"shellhook: {call.host.title} was opened in a subfolder, so it has not loaded the project's hook and settings."
        f" Only your own hook guards this conversation. Open it in {root} to load them."
    )


def _reasons(verdict: Verdict) -> list[str]:
    """Return the lines that give the serious findings, what would be lost, and a safer command."""
    findings = [finding for finding in verdict.findings if finding.is_serious]
    lines = []
    for finding in findings[:_MOST_FINDINGS]:
        risk = f", {finding.risk.label} risk" if finding.risk > Risk.MEDIUM else ""
        lines.append(f"Why: {finding.message} ({finding.rule}{risk})")
    if len(findings) > _MOST_FINDINGS:
        lines.append(f"Further reasons: {len(findings) - _MOST_FINDINGS}")
    if verdict.impact and verdict.impact.summary:
        lines.append(f"Impact: {verdict.impact.summary}")
    safer = next((finding.safer for finding in findings if finding.safer), "")
    if safer and _may_agent_run(safer, verdict):
        lines.append(f"Safer: {safer}")
        if safer.startswith("shellhook "):
            lines.append(briefing.IF_NOT_FOUND)
    elif safer:
        lines.append(f"Safer, for the person to run: {safer}")
    return lines


def _may_agent_run(command: str, denied: Verdict) -> bool:
    """Check a rule's safer command, since the rule knows nothing of the project's step or of the strict shell."""
    request = dataclasses.replace(denied.request, command=command, effects=(), content="")
    return gate.check(request).action in ("allow", "warn")


def _offers_another_way(lines: list[str]) -> bool:
    return any(line.startswith(("Instead:", "Safer:")) for line in lines)


def _safe_lines(lines: list[str]) -> str:
    """Join lines so that a file's name can neither add a line nor send an escape sequence to the host's terminal."""
    return "".join(text.printable(text.shorten(line, _LONGEST_LINE)) + "\n" for line in lines)
