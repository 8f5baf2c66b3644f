"""`shellhook status` outside a lifecycle project: am I guarded, and what is stored?"""

import os

from shellhook.agents.install import health
from shellhook.cli import common
from shellhook.cli.recovering import undo_store
from shellhook.cli.recovering.entries import store_errors
from shellhook.core import i18n
from shellhook.core.i18n import tr
from shellhook.terminal.setup import shells

# The keys that a lifecycle project's status has, for a program that reads them.
_NO_PROJECT: dict[str, object] = {
    **dict.fromkeys(("lifecycle", "active_change", "proposal_step", "next", "hint", "name", "root", "module")),
    "test_output": None,
    **dict.fromkeys(("outstanding", "phases", "modules", "hotfixes", "held"), ()),
    "tasks": {},
    "writable": ["**"],
}


@store_errors()
def show(as_json: bool) -> None:
    """This reads the set-up. `doctor` is the one that proves it."""
    settings = common.current_settings()
    if as_json:
        i18n.use("en", {})
    this_shell = os.environ.get("SHELLHOOK_STATUS", "")
    set_up = {shell.name: shells.is_set_up(shell) for shell in shells.installed(None) if shells.needs_block(shell)}
    hosts, stored = health.health(common.working_folder()), undo_store.summary(settings)
    if as_json:
        guard = {
            "this_shell": this_shell or None,
            "mode": settings["mode"],
            "shells": set_up,
            "hosts": [check._asdict() for check in hosts],
        }
        common.print_json(_NO_PROJECT | {"guard": guard, "undo": stored})
        return
    if this_shell == "on":
        common.say(tr("This shell is guarded, in mode {mode}.", mode=settings["mode"]))
    elif this_shell:
        common.say(tr("This shell is not fully guarded: its status is {status}.", status=this_shell))
    else:
        common.say(tr("This shell is not guarded."))
    for name, has_block in set_up.items():
        common.say(f"  {name}: " + (tr("set up") if has_block else tr("not set up; run `shellhook setup`")))
    for check in hosts:
        common.say("  " + tr("{name}: {detail}", name=check.name, detail=check.detail))
    common.say(
        tr("`shellhook doctor` proves it. This is no lifecycle project; `shellhook init` or `adopt` starts one.") + "\n"
    )
    undo_store.show_summary(stored)
