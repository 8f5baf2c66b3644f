"""`shellhook log`, which shows the gate's past decisions."""

import time

import click

from shellhook.cli import common, labels
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.store import decisions

_COMMAND_WIDTH = 100


@click.command("log")
@click.argument("search", default="")
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), default=20, show_default=True, help="How many to show.")
@click.option("--actor", type=click.Choice(["human", "agent"]), help="Only this actor's.")
@click.option("--since", metavar="TIME", help="Only the last 30m, 1h, 7d and so on.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def log_command(search: str, limit: int, actor: str | None, since: str | None, as_json: bool) -> None:
    """Show what the gate warned about, stopped or was told to allow.

    SEARCH is a part of a command or of a rule's id. Commands that passed in silence are not kept.
    """
    common.current_settings()
    entries = decisions.recent(limit, actor or "", search, time.time() - text.parse_duration(since) if since else 0.0)
    if as_json:
        for entry in entries:
            common.print_json(entry)
        return
    if not entries:
        common.say(tr("Nothing is logged."))
    rows = [
        [
            time.strftime("%m-%d %H:%M", time.localtime(entry["time"])),
            *(labels.for_display(entry[name]) for name in ("actor", "outcome", "risk")),
            entry["rule"],
            text.shorten(entry["command"], _COMMAND_WIDTH),
        ]
        for entry in entries
    ]
    common.print_table([tr("When"), tr("Who"), tr("Outcome"), tr("Risk"), tr("Rule"), tr("Command")], rows)
