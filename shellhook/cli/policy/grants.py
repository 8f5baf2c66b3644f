"""The commands with which a person grants something: `allow`, `allow-once`, `unlock` and `trust`.

The gate denies all of them to agents.
"""

import os
import shlex
import shutil
import sys
import syslog
import time

import click

from shellhook.cli import common
from shellhook.core import files, folders, text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_remote
from shellhook.effects.rules import catalog, rulebook
from shellhook.policy.grants import exceptions, passes, unlocks
from shellhook.policy.grants.exceptions import RuleException
from shellhook.settings import PROJECT_FILE, Settings, trust
from shellhook.store import decisions
from shellhook.system import spellings

_LONGEST_UNLOCK = "24h"


def _log_and_say(rule: str, message: str) -> None:
    command = shlex.join(["shellhook", *sys.argv[1:]])
    for notice in decisions.record_event(rule, command, message, common.working_folder()):
        syslog.syslog(syslog.LOG_AUTH | syslog.LOG_NOTICE, ascii(command))  # a full disk must not hide a grant
        common.complain(notice)
    common.say(message)


@click.command("allow")
@click.argument("rule", required=False)
@click.option("--path", is_flag=False, flag_value=".", metavar="[DIR]", help="Only at or below this path, or here.")
@click.option("--for", "duration", metavar="TIME", help="Only for this long, such as 30m, 1h or 7d.")
@click.option("--list", "listing", is_flag=True, help="List the exceptions.")
@click.option("--remove", is_flag=True, help="Remove the rule's exceptions, or with --path the one for that path.")
@click.option("--yes", is_flag=True, help="Do not ask, even if it covers a whole home or the system.")
def allow_command(
    rule: str | None, path: str | None, duration: str | None, listing: bool, remove: bool, yes: bool
) -> None:
    """Make a narrow exception to one rule.

    It lifts that rule's finding, for people and agents. Other rules, and other commands in the line, still count. For a
    change to files the path is where the files are; for anything else it is where the command runs. Behind ssh or
    in a container it is HOST:PATH, or HOST: for all that happens there.
    """
    settings = common.current_settings()
    if listing or rule is None:
        _list_exceptions(exceptions.current())
    elif remove:
        _remove_exceptions(rule, _place(path) if path else "")
    else:
        _add_exception(rule, _place(path) if path else "", duration, yes, settings)


def _add_exception(rule_id: str, place: str, duration: str | None, yes: bool, settings: Settings) -> None:
    others = [each for each in exceptions.current() if (each["rule"], each["path"]) != (rule_id, place)]
    rule = rulebook.find_rule(rule_id, settings)
    if "fixed" in rule:
        raise UsageError(tr("'{rule}' takes no exception", rule=rule_id))
    if rule.get("risk") == "critical" and not duration:
        raise UsageError(tr("'{rule}' is critical, so an exception needs an end: add --for 1h", rule=rule_id))
    entry = RuleException(
        rule=rule_id, path=place, until=int(time.time()) + text.parse_duration(duration) if duration else 0
    )
    is_anywhere = not place or place.endswith(":")
    is_unbounded = is_anywhere and not duration and "program" not in rule  # any program, in any place, for good
    if not yes and (is_unbounded or exceptions.is_blanket(place, folders.home())):
        _confirm_blanket(entry)
    exceptions.save([*others, entry])
    _log_and_say(rule_id, tr("Allowed {rule}. Where: {place}. Until: {end}.", **_described(entry)))


def _remove_exceptions(rule_id: str, place: str) -> None:
    """Remove the rule's exception for one place or, if that is empty, all of its exceptions."""
    entries = exceptions.current()
    kept = [entry for entry in entries if entry["rule"] != rule_id or (place and entry["path"] != place)]
    if kept == entries:
        raise UserError(tr("there is no such exception for '{rule}'; see `shellhook allow --list`", rule=rule_id))
    exceptions.save(kept)
    _log_and_say(rule_id, tr("Removed the exception for {rule}.", rule=rule_id))


def _confirm_blanket(entry: RuleException) -> None:
    warning = tr("That turns {rule} off for all of this: {place}. Until: {end}.", **_described(entry))
    if not common.has_terminal():
        raise UserError(tr("{warning} Name a narrower --path, or add --yes.", warning=warning))
    common.say(warning)
    if not common.confirm(tr("Allow it all the same?")):
        raise UserError(tr("no exception was made"))


def _place(path: str) -> str:
    if is_remote(path):
        return os.path.normpath(path)
    return spellings.real_path(os.path.join(common.working_folder(), os.path.expanduser(path)))


def _described(entry: RuleException) -> dict[str, str]:
    end = text.format_time(entry["until"]) if entry["until"] else tr("no end")
    return {"rule": entry["rule"], "place": entry["path"] or tr("anywhere"), "end": end}


def _list_exceptions(entries: list[RuleException]) -> None:
    if not entries:
        common.say(tr("There are no exceptions."))
    common.print_table([tr("Rule"), tr("Where"), tr("Until")], [list(_described(entry).values()) for entry in entries])


@click.command("allow-once")
@click.argument("code", required=False)
def allow_once_command(code: str | None) -> None:
    """Let an agent's denied call through once, within ten minutes.

    With no code, it shows the latest denial and asks.
    """
    common.current_settings()
    if not common.has_terminal():
        raise UserError(tr("allow-once is a person's decision: run it in a terminal"))
    if code is None:
        code, moment, described = passes.latest()
        common.say(tr("The latest denial, at {time}:\n{call}", time=text.format_time(moment), call=described))
        if not common.confirm(tr("Let it through once?")):
            raise UserError(tr("it stays denied"))
    call = passes.grant(code.strip().lower())
    _log_and_say("allow-once", tr("The agent may make this call once, within ten minutes:\n{call}", call=call))


@click.command("unlock")
@click.argument("program")
@click.option("--for", "duration", metavar="TIME", default="15m", show_default=True, help="How long, up to 24h.")
@click.option("--end", is_flag=True, help="Lock it again now.")
def unlock_command(program: str, duration: str, end: bool) -> None:
    """Let a program that the server profile locks run for a while.

    What it does is still judged: a critical command, such as `rm -rf /` after `unlock rm`, is confirmed first.
    """
    settings = common.current_settings()
    program = os.path.basename(program).partition(".")[0]
    if not program.replace("-", "").replace("_", "").isalnum():
        raise UsageError(tr("name one program, as in: shellhook unlock sudo"))
    if end:
        unlocks.relock(program)
        _log_and_say("server.locked", tr("{program} is locked again.", program=program))
        return
    if settings["profile"] != "server":
        raise UserError(tr("nothing is locked: that is part of the server profile"))
    is_known = program in settings["server.locked"] or shutil.which(program) or catalog.load(settings).program(program)
    if not is_known:
        locked = ", ".join(settings["server.locked"])
        raise UsageError(
            tr("there is no program '{program}'; these are locked: {locked}", program=program, locked=locked)
        )
    if text.parse_duration(duration) > text.parse_duration(_LONGEST_UNLOCK):
        raise UsageError(tr("an unlock lasts at most {duration}", duration=_LONGEST_UNLOCK))
    until = time.time() + text.parse_duration(duration)
    unlocks.unlock(program, until)
    _log_and_say(
        "server.locked", tr("{program} is unlocked until {end}.", program=program, end=text.format_time(until))
    )


@click.command("trust")
@click.option("--revoke", is_flag=True, help="Take the trust back.")
def trust_command(revoke: bool) -> None:
    """Let this project's .shellhook.toml loosen the gate, until the file is edited."""
    path = common.current_settings().project_file
    if not path:
        raise UserError(tr("there is no {file} in this folder or above it", file=PROJECT_FILE))
    if revoke:
        trust.revoke(path)
        _log_and_say("trust", tr("{path} is not trusted.", path=path))
        return
    content = files.read_text(path)
    files.parse_toml(content, path)
    common.say(content.rstrip("\n") + "\n")
    trust.grant(path, content)
    _log_and_say("trust", tr("{path} is trusted as it stands above. Any edit ends that.", path=path))
