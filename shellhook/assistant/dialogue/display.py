"""Formats a command, a plan, a list of choices or a result for the terminal. All that is returned is escaped."""

import unicodedata
from collections.abc import Iterator

from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.core.i18n import tr
from shellhook.core.model import Risk
from shellhook.core.text import printable
from shellhook.core.verdict import Finding, Verdict
from shellhook.store.history import RunResult
from shellhook.terminal import render

Row = tuple[str, str, Risk | None]  # a label, a text, and the risk whose colour the text takes

_LABEL_WIDTH = 8
_MOST_FINDINGS = 4
_MOST_PROCESSES = 10


def review(reviewed: Review, colour: bool, with_command: bool = True) -> str:
    """Return the table that explains a command, with a final newline."""
    proposal = reviewed.proposal
    sources = {"local": tr("worked out locally"), "model": tr("from the model"), "tldr": tr("an example")}
    raised = tr("the model's own label") if reviewed.risk > reviewed.verdict.risk else ""
    rows: list[Row] = [
        (tr("command"), proposal.command if with_command else "", None),
        (tr("intent"), _with_aside(proposal.intent, sources.get(proposal.source, "")), None),
        (tr("reason"), proposal.reason, None),
        *(("", line, None) for line in proposal.details),
        (tr("risk"), _with_aside(render.risk_name(reviewed.risk), raised), reviewed.risk),
        *risk_details(reviewed.verdict),
        (tr("files"), reviewed.matches_in_words(), Risk.MEDIUM if reviewed.matches == 0 else None),
        *_processes(reviewed.signalled),
        *((tr("warning"), warning, Risk.MEDIUM) for warning in reviewed.warnings),
        (tr("fill in"), " ".join(proposal.left_to_fill), Risk.MEDIUM),
    ]
    if reviewed.renames:
        for index, line in enumerate(reviewed.renames.lines()):
            rows.append((tr("renames") if index == 0 else "", line, None))
        rows += [(tr("warning"), warning, Risk.HIGH) for warning in reviewed.renames.warnings()]
    rows += [(tr("no run"), reason, Risk.HIGH) for reason in reviewed.barred]
    return table(rows, colour)


def _processes(rows: list[str] | None) -> Iterator[Row]:
    if rows is None:
        return
    count = tr("1 process") if len(rows) == 1 else tr("{count:,} processes", count=len(rows))
    yield tr("matches"), count, None if rows else Risk.MEDIUM
    yield from (("", row, None) for row in rows[:_MOST_PROCESSES])
    if len(rows) > _MOST_PROCESSES:
        yield "", "…", None


def risk_details(verdict: Verdict) -> Iterator[Row]:
    """Yield the rows beneath the risk: the findings, what would be lost, and the safer command."""
    findings = list(filter(_is_worth_saying, render.worst_findings(verdict)))[:_MOST_FINDINGS]
    for finding in findings:
        yield "", _with_aside(finding.message, finding.rule if finding.risk > Risk.LOW else ""), None
    for line in (verdict.impact.summary if verdict.impact else "", verdict.undo.in_words() if verdict.undo else ""):
        yield "", line, None
    if safer := next((finding.safer for finding in findings if finding.safer), ""):
        yield "", tr("safer: {command}", command=safer), None
    for notice in verdict.notices:
        yield tr("warning"), notice, Risk.MEDIUM


def _is_worth_saying(finding: Finding) -> bool:
    """Return whether a finding adds to the command's own reason. At low risk, only a plain loss does."""
    effect = finding.effect
    is_plain_loss = effect is None or (effect.resolved and effect.kind in ("overwrite", "write", "delete"))
    return finding.is_serious or is_plain_loss


def table(rows: list[Row], colour: bool) -> str:
    """Return aligned lines. Rows with no text are left out."""
    return "".join(
        f"  {_padded(label)} {render.paint(words, risk or Risk.NONE, colour and risk is not None)}\n"
        for label, words, risk in rows
        if words
    )


def plan(steps: list[str], present: int) -> str:
    lines = [f"{'>' if index == present else ' '} {index + 1}. {printable(step)}" for index, step in enumerate(steps)]
    return "\n".join([tr("Plan, step {number} of {count}:", number=present + 1, count=len(steps)), *lines])


def why_not(proposal: Proposal) -> str:
    """Return the explanation of a proposal that has no command."""
    if proposal.source == "history":
        return printable(proposal.reason, keep="\n\t")
    question = "" if proposal.question == proposal.reason else printable(proposal.question)
    return "\n".join(filter(None, [render.notice(proposal.reason), question, choices(proposal.candidates)]))


def choices(options: list[Proposal]) -> str:
    """Return a numbered list, with each option's description above its command."""
    lines = []
    for number, option in enumerate(options, 1):
        aside = tr("needs {program}", program=option.not_installed) if option.not_installed else ""
        lines += [f"  {number}  {_with_aside(option.intent or option.reason, aside)}", f"       {option.command}"]
    if any(option.source == "tldr" for option in options):
        lines.append("  " + credit())
    return "\n".join(map(printable, lines))


def credit() -> str:
    return tr("Examples from the tldr pages (https://tldr.sh), CC BY 4.0")


def result(kept: RunResult, colour: bool) -> str:
    return render.paint(f"shellhook: {kept.summary}", Risk.MEDIUM if kept.exit_code else Risk.NONE, colour) + "\n"


def _with_aside(words: str, aside: str) -> str:
    return f"{words} ({aside})" if words and aside else words


def _padded(label: str) -> str:
    width = sum(2 if unicodedata.east_asian_width(char) == "W" else 1 for char in label)
    return label + " " * (_LABEL_WIDTH - width)
