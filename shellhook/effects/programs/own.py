"""The gate's own command."""

from __future__ import annotations

from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Stream


def shellhook(run: Invocation) -> Stream:
    """OpenLogos shares the entry, but only our own `merge` is known to honour `--dry-run`."""
    if run.call.program == "shellhook" and run.operands[:1] == ["merge"] and "--dry-run" in run.flags:
        return run.output()
    return run.follow_rules()
