"""Gives `shellhook hook` its help and its usage errors. `launch.py` answers a host's call without importing click."""

import click

from shellhook.agents.hook import fresh
from shellhook.agents.hosts import NAMES


@click.command("hook")
@click.argument("host", type=click.Choice(NAMES))
def hook_command(host: str) -> None:
    """Answer an agent host's hook call.

    Reads the host's JSON on standard input. A pass is exit 0 with no output; a denial is exit 2 with the reason on
    standard error. A question or an approval is exit 0 with JSON. `init`, `adopt` and `setup --ai-tool` register it.
    """
    fresh.main(host)
