"""`shellhook check`, which judges a command without running it."""

import json
import os
import sys
from collections.abc import Mapping
from typing import Any

import click

from shellhook import gate
from shellhook.cli import common, labels
from shellhook.core import i18n, limits
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr
from shellhook.core.model import Request
from shellhook.core.verdict import Verdict
from shellhook.terminal import render

_CHOICES = {"actor": ("human", "agent"), "shell": ("bash", "zsh")}
_FIELDS = {"command": str, "cwd": str, "actor": str, "shell": str, "static": bool}


@click.command("check")
@click.argument("words", nargs=-1, metavar="-- 'COMMAND'")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@click.option("--static", is_flag=True, help="Judge the text alone, with no look at the disk or the surroundings.")
@click.option("--actor", type=click.Choice(_CHOICES["actor"]), default="human", help="Who would run it.")
@click.option("--shell", type=click.Choice(_CHOICES["shell"]), default="bash", help="The shell that would read it.")
@click.option("--cwd", metavar="DIR", default="", help="The folder that it would run in.")
@click.option("--list", "list_files", is_flag=True, help="Print the files that it would destroy.")
@click.option("--batch", is_flag=True, help="Read JSON Lines of requests, and print one verdict a line.")
def check_command(words: tuple[str, ...], as_json: bool, list_files: bool, batch: bool, **defaults: Any) -> None:
    """Say what a command would do, without running it.

    Exits 0 for allow and warn, 1 for confirm and deny, and 2 for a wrong call. With --batch it exits 0, or 2 if a line
    was not a request; such a line is answered with {"error": ...}.
    """
    common.choose_language()
    if batch == bool(words):
        raise UsageError(tr("give one command, as in: shellhook check -- 'rm -rf build'; or --batch alone"))
    if batch:
        sys.exit(_check_batch(defaults))
    verdict = gate.check(_make_request({**defaults, "command": " ".join(words)}))
    for notice in verdict.notices:
        common.complain(notice)
    listing = verdict.impact.listing() if list_files and verdict.impact else []
    if as_json:
        files = {"files": [{"path": path, "state": state} for path, state in listing]} if list_files else {}
        common.print_json({**verdict.to_json(), **files})
    else:
        _show(verdict)
        common.print_table([tr("State"), tr("File")], [[labels.for_display(state), path] for path, state in listing])
    sys.exit(1 if verdict.action in ("confirm", "deny") else 0)


def _make_request(fields: dict[str, Any], env: Mapping[str, str] = os.environ) -> Request:
    for name, kind in _FIELDS.items():
        if not isinstance(fields.get(name), kind):
            raise UsageError(f"'{name}' must be {'true or false' if kind is bool else 'text'}")
        if name in _CHOICES and fields[name] not in _CHOICES[name]:
            raise UsageError(f"'{name}' must be {' or '.join(_CHOICES[name])}")
    cwd = os.path.normpath(os.path.join(common.working_folder(), os.path.expanduser(fields["cwd"])))
    if fields["cwd"] and not fields["static"] and not os.path.isdir(cwd):
        raise UsageError(tr("{path} is not a folder", path=cwd))
    return Request(fields["command"], cwd=cwd, env=env, **{name: fields[name] for name in ("actor", "shell", "static")})


def _check_batch(defaults: dict[str, Any]) -> int:
    """Answer each request on standard input, and return the exit status."""
    status = 0
    number = 0
    reported: set[str] = set()
    env = dict(os.environ)  # a plain dict is quicker to iterate over
    while line := sys.stdin.buffer.readline(limits.PAYLOAD_BYTES):
        number += 1
        if len(line) == limits.PAYLOAD_BYTES:
            raise UsageError(f"line {number} is longer than {limits.PAYLOAD_BYTES >> 20} MiB")
        if not line.strip():
            continue
        i18n.use("en", {})  # a program reads the errors; the gate chooses the language of each verdict
        try:
            verdict = gate.check(_make_request({**defaults, **_parse_request(line)}, env))
        except UsageError as error:
            common.print_json({"error": f"line {number}: {error}"})
            status = error.exit_code
            continue
        for notice in set(verdict.notices) - reported:
            common.complain(notice)
        reported.update(verdict.notices)
        common.print_json(verdict.to_json())
    return status


def _parse_request(line: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"not valid JSON in UTF-8: {error}") from None
    if not isinstance(fields, dict):
        raise UsageError('a request is an object, such as {"command": "ls"}')
    return {name: value for name, value in fields.items() if value is not None}


def _show(verdict: Verdict) -> None:
    if verdict.action == "allow" and not verdict.findings:
        common.say(tr("allow: it changes nothing"))
        return
    click.echo(render.block(verdict, render.use_colour(sys.stdout)))
    common.say(f"{labels.for_display(verdict.action)} ({labels.for_display(verdict.risk.label)})")
