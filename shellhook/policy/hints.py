"""The command that stops an interruption from recurring."""

from __future__ import annotations

from shellhook.core import text
from shellhook.core.model import CRITICAL, FILE_CHANGES, Call, Effect, Line
from shellhook.core.paths import is_remote, short_path
from shellhook.policy import exceptions
from shellhook.policy.concern import Concern
from shellhook.reach import spelling

_MOST_COMMANDS = 4


def for_all(interrupting: list[Concern], line: Line, is_denied: bool) -> str:
    """`interrupting` has the worst first. Empty if nothing lifts that one."""
    is_locked = is_denied and line.settings["profile"] == "server"
    is_critical = any(concern.risk == CRITICAL for concern in interrupting)
    shown = [each for each in interrupting[: 10 * _MOST_COMMANDS] if each.action == "deny" or not is_locked]
    if any(_would_be_blanket(concern, line) for concern in shown if not is_locked):
        return ""
    commands = [_for_one(concern, line, is_locked, is_critical) for concern in shown]
    return " && ".join([*filter(None, dict.fromkeys(commands))][:_MOST_COMMANDS]) if any(commands[:1]) else ""


def _would_be_blanket(concern: Concern, line: Line) -> bool:
    if "lifecycle" in concern.rule or "fixed" in concern.rule or not (concern.effect and concern.effect.call):
        return False
    place = _place(concern.effect, concern.effect.call)
    is_whole_machine = place.endswith(":") and concern.effect.kind in FILE_CHANGES
    return not place or is_whole_machine or exceptions.is_blanket(place, line.request.home)


def _for_one(concern: Concern, line: Line, is_locked: bool, is_critical: bool) -> str:
    if "lifecycle" in concern.rule:
        return "shellhook config set lifecycle.person off"
    if concern.effect is None or concern.effect.call is None or concern.unlocked:
        return ""
    effect, call = concern.effect, concern.effect.call
    if is_locked:
        return f"shellhook unlock {text.quoted(concern.locks or call.family)}"
    if "fixed" in concern.rule:
        return ""
    place = _place(effect, call)
    shown = "." if place == line.request.cwd else short_path(place, line.request.cwd)
    shown = shown if effect.host or not is_remote(shown) else "./" + shown
    # What a critical line asks for is not suggested for good.
    return f"shellhook allow {concern.rule['id']} --path {text.quoted(shown)}{' --for 1h' * is_critical}"


def _place(effect: Effect, call: Call) -> str:
    if effect.host:
        return exceptions.remote_place(effect)
    return spelling.holder(effect) if effect.kind in FILE_CHANGES and effect.resolved else call.cwd
