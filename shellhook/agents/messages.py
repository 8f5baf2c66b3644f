"""What the model is told."""

from __future__ import annotations

from shellhook.core import jsonlite, text
from shellhook.core.errors import UserError
from shellhook.core.model import MEDIUM, RISKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.agents.payload import Payload
    from shellhook.core.verdict import Verdict

_MOST_FINDINGS = 4
_LONGEST_LINE = 1500


def session_context(call: Payload) -> str:
    """Nothing outside a lifecycle project, where the gate has nothing to say until it denies."""
    from shellhook import settings
    from shellhook.lifecycle import briefing

    loaded = settings.load(call.project)
    context = briefing.text(call.project, loaded) or briefing.text(call.cwd, loaded)
    return _context(call, context) if context else ""


def after_call(call: Payload, notices: list[str]) -> str:
    lines = [f"shellhook: {notice}" for notice in notices]
    return _context(call, _joined([*lines, "If that was not meant, tell the person. Only they can run an undo."]))


def _context(call: Payload, context: str) -> str:
    return jsonlite.dumps({"hookSpecificOutput": {"hookEventName": call.event, "additionalContext": context}}) + "\n"


def denial(verdict: Verdict) -> str:
    reasons = [finding for finding in verdict.findings if finding.is_serious]
    lines = ["shellhook denied this call. Nothing was run."]
    for finding in reasons[:_MOST_FINDINGS]:
        risk = f", {RISKS[finding.risk]} risk" if finding.risk > MEDIUM else ""
        lines.append(f"Why: {finding.message} ({finding.rule}{risk})")
    if len(reasons) > _MOST_FINDINGS:
        lines.append(f"Further reasons: {len(reasons) - _MOST_FINDINGS}")
    if verdict.impact and verdict.impact.summary:
        lines.append(f"Impact: {verdict.impact.summary}")
    if safer := next((finding.safer for finding in reasons if finding.safer), ""):
        lines.append(f"Safer: {safer}")
    lines += verdict.guidance.splitlines()
    start = "Apart from that way, do" if any(line.startswith("Instead:") for line in lines) else "Do"
    lines.append(f"{start} not try to reach the same result with another tool or another spelling.")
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
