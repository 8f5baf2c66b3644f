"""A quick test for whether a line may print, copy, commit or upload a secret. Only then is it followed in full."""

from __future__ import annotations

import os

from shellhook.core import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Call, Effect, Line

_NAMES_ONLY = ("ls", "du", "wc", "file")
_ENVIRONMENT = ("environ", "getenv", "process.env", "ENV[", "ENV{")  # in inline scripts
_AS_BLANKS = dict.fromkeys(map(ord, "\"'`;|&()<>=@:,"), " ")


def may_be_exposed(line: Line) -> bool:
    if any(effect.kind in ("reveal", "send") or _may_read_secret(effect, line) for effect in line.effects):
        return True
    text = " ".join({line.request.command, *(call.text for call in line.calls)})
    if any(map(_takes_what_it_does_not_name, line.calls)) or any(word in text for word in _ENVIRONMENT):
        return True
    return any(map(places.may_hold_secret, text.translate(_AS_BLANKS).split())) or _names_secret_variable(text, line)


def _may_read_secret(effect: Effect, line: Line) -> bool:
    if effect.kind != "read" or (effect.call and effect.call.name in _NAMES_ONLY):
        return False
    if effect.bulk or effect.recursive or (effect.glob and places.may_match_secret(effect.target)):
        return True
    return places.may_hold_secret(effect.target) or (line.request.reads_disk and os.path.islink(effect.target))


def _takes_what_it_does_not_name(call: Call) -> bool:
    if call.name == "git":
        return call.operands[:1] in (["add"], ["stage"], ["commit"])
    if call.name == "grep":
        is_wide = any(map(places.may_match_secret, call.flags.get("--include", ["*"])))
        return is_wide and "-l" not in call.flags and not {"-r", "-R", "--recursive"}.isdisjoint(call.flags)
    if call.name == "tar":
        return "-c" in call.flags
    if call.name in ("set", "export"):
        return "=" not in call.text and (call.name == "export" or not call.argv[1:])
    return (
        call.program in ("env", "printenv", "rg", "ag", "ack") or "--recursive" in call.flags or "sync" in call.operands
    )


def _names_secret_variable(text: str, line: Line) -> bool:
    if "$" not in text:
        return False
    from shellhook.core import secrets

    pieces = (piece.lstrip("{") for piece in text.split("$")[1:])
    names = {piece[: len(piece) - len(piece.lstrip(secrets.NAME_CHARACTERS))] for piece in pieces}
    return any(secrets.is_secret(name, line.request.env.get(name) or name) for name in names)
