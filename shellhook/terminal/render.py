"""Puts a verdict into words for a terminal. All text from a command, a file name or a rule is escaped here."""

import os
from collections.abc import Mapping
from typing import IO, Any

from shellhook.core.i18n import tr
from shellhook.core.model import Risk, Settings
from shellhook.core.text import printable, shorten
from shellhook.core.verdict import Finding, Verdict

_STYLES = ("32", "32", "33", "31", "1;31")  # for each risk, from none to critical
_MOST_FINDINGS = 4
_MOST_COMMAND_LINES = 3
_LONGEST_COMMAND_LINE = 240


def use_colour(stream: IO[Any] | None = None, env: Mapping[str, str] | None = None) -> bool:
    """Return whether to colour what goes to `stream`. With no stream, the text is known to reach a terminal."""
    env = os.environ if env is None else env
    return not env.get("NO_COLOR") and env.get("TERM") != "dumb" and (stream is None or stream.isatty())


def paint(text: str, risk: Risk, colour: bool) -> str:
    """Escape `text`, and give it the colour of a risk."""
    return f"\x1b[{_STYLES[risk]}m{printable(text)}\x1b[0m" if colour else printable(text)


def risk_name(risk: Risk) -> str:
    return (tr("no risk"), tr("low risk"), tr("medium risk"), tr("high risk"), tr("critical risk"))[risk]


def notice(message: str) -> str:
    return printable(f"shellhook: {message}")


def ask_key(settings: Settings) -> str:
    """Return the key that turns words into a command, spelled like `Ctrl-X`."""
    keys = (settings["shell.ask_key"] or "C-x C-a").upper()
    return printable(keys.replace("C-", "Ctrl-").replace("M-", "Alt-"))


def worst_findings(verdict: Verdict) -> list[Finding]:
    """Return the findings that are the reason for the action, worst first."""
    serious = [finding for finding in verdict.findings if finding.is_serious]
    return serious or [finding for finding in verdict.findings if finding.risk == verdict.risk]


def one_line(verdict: Verdict, colour: bool, findings: list[Finding] | None = None) -> str:
    """Return `shellhook: medium risk · RULE · what it does`, followed by what was counted and the safer command."""
    findings = findings or worst_findings(verdict)
    parts = [finding.message for finding in findings[:1]]
    if verdict.impact and findings and not findings[0].is_of_lifecycle:
        parts.append(verdict.impact.summary)
    parts += _safer(findings[:1])
    if len(findings) > 1:
        parts.append(tr("and {count} more", count=len(findings) - 1))
    return " · ".join([_heading(findings, colour), *(printable(part) for part in parts if part)])


def block(verdict: Verdict, colour: bool) -> str:
    """Return lines with the risk, the command, what would be lost and the way forward. There is no final newline."""
    findings = worst_findings(verdict)
    shown = findings[:_MOST_FINDINGS]
    lines = _command_lines(verdict.request.command, shown[0].span[0] if shown else 0)
    lines += [each.message if each.rule == shown[0].rule else f"{each.message} ({each.rule})" for each in shown]
    if len(findings) > len(shown):
        lines.append(tr("and {count} more", count=len(findings) - len(shown)))
    lines += [
        verdict.impact.summary if verdict.impact else "",
        verdict.undo.in_words() if verdict.undo else "",
        *_safer(shown),
    ]
    if verdict.hint:
        lines.append(_hint(verdict.hint))
    return "\n".join([_heading(findings, colour), *("  " + printable(line) for line in lines if line)])


def _heading(findings: list[Finding], colour: bool) -> str:
    risk = max((finding.risk for finding in findings), default=Risk.NONE)
    rules = [printable(finding.rule) for finding in findings[:1]]
    return " · ".join([paint(f"shellhook: {risk_name(risk)}", risk, colour), *rules])


def _command_lines(command: str, offset: int) -> list[str]:
    """Return the command's lines. Of a long command, return only the part around `offset`."""
    lines = command.rstrip("\n").split("\n")
    if len(lines) > _MOST_COMMAND_LINES or any(len(line) > _LONGEST_COMMAND_LINE for line in lines):
        start = max(command.rfind("\n", 0, offset) + 1, offset - _LONGEST_COMMAND_LINE // 4)
        line, _, rest = command[start:].partition("\n")
        lines = [("… " if start else "") + line + (" …" if rest else "")]
    return [shorten(line.replace("\t", " "), _LONGEST_COMMAND_LINE) for line in lines]


def _safer(findings: list[Finding]) -> list[str]:
    return [tr("safer: {command}", command=finding.safer) for finding in findings if finding.safer][:1]


def _hint(command: str) -> str:
    if command.startswith("shellhook unlock "):
        return tr("to allow it for a while: {command}", command=command)
    return tr("to stop asking: {command}", command=command)
