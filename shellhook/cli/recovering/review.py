"""Defines `shellhook review`, which shows what an agent did, turn by turn. `turn_reports.py` gathers the facts."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click
from rich.cells import cell_len

from shellhook.cli import common
from shellhook.cli.recovering.turn_reports import MOST_FILES, FileChange, Report, Reports, Stop
from shellhook.cli.recovering.undo_context import UndoContext, store_errors
from shellhook.core import i18n, text
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr
from shellhook.terminal import render
from shellhook.undo.contents import KeptContents
from shellhook.undo.timeline import Grade

_SIGNS = {"created": ("+", "green"), "deleted": ("-", "red"), "changed": ("~", "yellow")}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_LONGEST_COMMAND = 200
_SHORTEST_SUMMARY = 30
_WIDEST_NAME = 60


@click.command("review")
@click.argument("identifier", metavar="[ID]", default="")
@click.option("--turn", is_flag=True, help="The last turn, or that of ID. This is the default.")
@click.option("--conversation", is_flag=True, help="Every turn of that conversation.")
@click.option("--since", metavar="TIME", help="Every turn of the last 30m, 8h and so on.")
@click.option("--stat", is_flag=True, help="Name the files, and leave out their diffs.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each turn.")
@store_errors()
def review_command(
    identifier: str, turn: bool, conversation: bool, since: str | None, stat: bool, as_json: bool
) -> None:
    """Read what an agent did in this workspace, turn by turn.

    For each turn: your message, what was denied or asked, what no checkpoint covered, the diff, and the command that
    rewinds it. ID is an entry of `shellhook timeline`.
    """
    settings = common.current_settings()
    chosen = [option for option in (turn, conversation, since) if option]
    if len(chosen) > 1 or (since and identifier):
        raise UsageError(tr("choose one of --turn, --conversation and --since; the last takes no ID"))
    seconds = text.parse_duration(since) if since else 0
    if not settings["undo.enabled"]:
        common.complain(tr("undo is off, so changes to files are not recorded"))
    context = UndoContext(settings, ends_all=False)
    if as_json:
        i18n.use("en", {})
    with KeptContents(context.store) as contents:
        source = Reports(context, contents)
        reports = source.since(seconds) if seconds else source.of_turn(identifier, conversation)
        if as_json:
            for report in reports:
                common.print_json(_as_json(report, source, stat))
        elif not reports:
            common.say(
                tr("No agent was at work here in that time.") if since else tr("No agent's turn is recorded here.")
            )
        else:
            _show(_Page(context, source, stat).lines(reports))


def _show(lines: Iterator[str]) -> None:
    """Print the lines, through the pager if there is a terminal."""
    if not common.has_terminal():
        for line in lines:
            click.echo(line)
        return
    os.environ.setdefault("LESS", "FRX")  # as git does: keep the colours, and do not page what fits on the screen
    click.echo_via_pager((line + "\n" for line in lines), color=render.use_colour(sys.stdout))


def _as_json(report: Report, source: Reports, stat: bool) -> dict[str, Any]:
    files = [
        {
            "path": change.path,
            "change": change.kind,
            "grade": change.grade.name.lower(),
            "added": change.added,
            "removed": change.removed,
            "remark": change.remark or None,
            "diff": None if stat or change.remark else "\n".join(source.diff(change, masks=True)),
        }
        for change in report.files
    ]
    return {
        **{name: getattr(report, name) for name in ("source", "session", "turn", "time", "message", "git")},
        "files": files,
        "stops": list(map(asdict, report.stops)),
        "uncovered": list(map(asdict, report.uncovered)),
        "undone": report.is_undone,
        "rewind": report.rewind or None,
    }


def _styled(words: str, colour: str | None = None, **style: Any) -> str:
    """Escape control characters, and add a style. Use it for any text from a file, a command or a message."""
    return click.style(text.printable(words, keep="\t"), fg=colour, **style)


def _doubt(grade: Grade) -> str:
    """Return the mark for a change that the agent's call did not name."""
    if grade == Grade.NAMED:
        return ""
    words = tr("(changed while a command ran)") if grade == Grade.SEEN else tr("(may be somebody else's change)")
    return _styled("  " + words, dim=True)


def _one_line(command: str) -> str:
    return text.shorten(" ".join(command.split()), _LONGEST_COMMAND)


def _totals(reports: list[Report]) -> str:
    """Return a summary of some turns, such as `files: 3 +10 -2 · denied: 1`."""
    files = [change for report in reports for change in report.files]
    outcomes = [stop.outcome for report in reports for stop in report.stops]
    parts = [_styled(tr("files: {count}", count=f"{len({change.path for change in files}):,}"))]
    has_all_line_counts = all(len(report.files) <= MOST_FILES for report in reports)
    if has_all_line_counts and any(change.added or change.removed for change in files):
        parts[0] += " " + _line_counts(files)
    if any(report.git for report in reports):
        parts.append("git")
    if denied := outcomes.count("denied"):
        parts.append(_styled(tr("denied: {count}", count=denied), "red"))
    if asked := len(outcomes) - denied:
        parts.append(_styled(tr("asked: {count}", count=asked), "yellow"))
    if uncovered := sum(len(report.uncovered) for report in reports):
        parts.append(_styled(tr("not covered: {count}", count=uncovered), "magenta"))
    return " · ".join(parts)


def _line_counts(files: list[FileChange]) -> str:
    added = sum(change.added for change in files)
    removed = sum(change.removed for change in files)
    return f"{_styled(f'+{added:,}', 'green')} {_styled(f'-{removed:,}', 'red')}"


def _stop_label(stop: Stop) -> str:
    if stop.outcome == "denied":
        return tr("denied")
    if stop.outcome != "asked":
        return tr("allowed once")
    if stop.ran is None:
        return tr("asked")
    return tr("asked, and it ran") if stop.ran else tr("asked, and refused")


class _Page:
    """Lays out reports as lines for a person to read. With `stat`, the diffs are left out."""

    def __init__(self, context: UndoContext, source: Reports, stat: bool) -> None:
        self._context = context
        self._source = source
        self._stat = stat

    def lines(self, reports: list[Report]) -> Iterator[str]:
        yield f"{_styled(tr('Turns: {count}', count=len(reports)), bold=True)} · {_totals(reports)}"
        if len(reports) > 1:
            yield from self._overview(reports)
        for number, report in enumerate(reports, 1):
            yield ""
            yield from self._turn(number, report)

    def _overview(self, reports: list[Report]) -> Iterator[str]:
        """Yield one line for each turn, with its message shortened to fit the terminal."""
        for number, report in enumerate(reports, 1):
            start = f"{number:>3}  {text.format_time(report.time)}  {_totals([report])} · "
            room = max(shutil.get_terminal_size().columns - cell_len(click.unstyle(start)), _SHORTEST_SUMMARY)
            yield start + _styled(text.shorten(report.message or report.source, room))

    def _turn(self, number: int, report: Report) -> Iterator[str]:
        heading = f"{tr('Turn {number}', number=number)} · {text.format_time(report.time)} · {report.source}"
        yield _styled(heading, "yellow", bold=True)
        if report.message:
            yield _styled(f"> {report.message}", bold=True)
        yield from self._files(report)
        for stop in report.stops:
            colour = "red" if stop.outcome == "denied" else "yellow"
            yield f"  {_styled(_stop_label(stop) + ':', colour)} {_styled(_one_line(stop.command))}"
            yield _styled(f"      {_one_line(stop.message)} ({stop.rule})", dim=True)
        for each in report.uncovered:
            yield f"  {_styled(tr('not covered') + ':', 'magenta')} {_styled(_one_line(each.command))}"
            yield _styled(f"      {tr('; ').join(each.reasons)}", dim=True)
        if not self._stat:
            for change in report.files:
                yield from self._diff(change)
        yield ""
        if report.rewind:
            yield _styled(tr("To rewind this turn: {command}", command=report.rewind), bold=True)
        else:
            yield _styled(tr("This turn has been undone.") if report.is_undone else tr("There is nothing to rewind."))

    def _files(self, report: Report) -> Iterator[str]:
        shown = report.files[:MOST_FILES]
        names = [text.printable(self._context.shown(change.path)) for change in shown]
        width = min(max(map(cell_len, names), default=0), _WIDEST_NAME)
        for change, name in zip(shown, names, strict=True):
            detail = _styled(change.remark, dim=True) if change.remark else _line_counts([change])
            if change.mode_change:
                detail += "  " + change.mode_change
            detail += _doubt(change.grade)
            yield f"  {_styled(*_SIGNS[change.kind])} {name}{' ' * (width - cell_len(name))}  {detail}"
        if len(report.files) > len(shown):
            yield "  " + tr("… and {count} more", count=f"{len(report.files) - len(shown):,}")
        if report.git:
            parts = _styled("git: " + ", ".join(report.git))
            yield f"  {_styled(*_SIGNS['changed'])} {parts}{_doubt(report.git_grade)}"

    def _diff(self, change: FileChange) -> Iterator[str]:
        hunks = self._source.diff(change, masks=not sys.stdout.isatty())
        if not any(hunks):
            return
        name = self._context.shown(change.path)
        yield ""
        yield _styled("--- " + ("/dev/null" if change.kind == "created" else f"a/{name}"), bold=True)
        yield _styled("+++ " + ("/dev/null" if change.kind == "deleted" else f"b/{name}"), bold=True)
        yield from (_styled(line.removesuffix("\r"), _DIFF_COLOURS.get(line[:1])) for line in hunks)
