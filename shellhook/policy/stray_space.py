"""Names the stray space that turns one path into two, as in `rm -rf /data/app/temp_bak /`."""

from __future__ import annotations

import os

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Call, Effect, Line
from shellhook.policy.concern import Concern
from shellhook.syntax import parse
from shellhook.syntax.nodes import Sequence, Simple

_LONGEST_LINE = 400
_WIDE_ENDS = ("/", "/*", "*", "/.*")
_WIDE_STARTS = ("/", "~", "~/", "./", "../", ".", "..", "*", "$HOME", '"$HOME"', "${HOME}", "$HOME/")


def noted(concern: Concern, line: Line) -> Concern:
    """With the slip and the line without it, if the concern comes from the half of a path that was cut in two."""
    effect, command = concern.effect, line.request.command
    if not (effect and effect.call) or effect.kind not in FILE_CHANGES or effect.transfer or effect.empty:
        return concern
    call = effect.call
    if len(command) > _LONGEST_LINE or command[call.span[0] : call.span[1]] != call.text:
        return concern
    body = parse(call.text, line.request.shell).body
    simple = body.items[0][0] if isinstance(body, Sequence) and body.items else body
    words = simple.words if isinstance(simple, Simple) else []
    others = {
        each.target for each in line.effects if each.call is call and each.kind == effect.kind and not each.assumed
    }
    count = min(len(others), len(words) - 1)
    for index in range(len(words) - count + 1, len(words)):
        first, second = words[index - 1], words[index]
        left, right = call.text[first.start : first.end], call.text[second.start : second.end]
        if call.text[first.end : second.start].strip(" ") or "-" in (left[:1], right[:1]):
            continue
        if reason := _slip(left, right, index == len(words) - 1, effect, call, line):
            joined = command[: call.span[0] + first.end] + command[call.span[0] + second.start :]
            return concern.but(aside=tr("; ").join(filter(None, [reason, concern.aside])), safer=joined)
    return concern


def _slip(left: str, right: str, is_last: bool, effect: Effect, call: Call, line: Line) -> str:
    def names_it(word: str) -> bool:
        for spelling in ("~", '"$HOME"', "${HOME}", "$HOME"):
            word = line.request.home + word[len(spelling) :] if word.startswith(spelling) else word
        return os.path.normpath(os.path.join(call.cwd, word)) == effect.target

    if right in _WIDE_ENDS and left not in _WIDE_STARTS and left[-1] != "*" and names_it(right):
        if is_last:
            return tr("there is a space before the last `{word}`", word=right)
        return tr("there is a space before `{word}`", word=right)
    is_wide = left in _WIDE_STARTS or (places.is_vital(left.rstrip("/")) and right.count("/") > 1)
    fits = right[0] == "." and right[1:].isalnum() if left == "*" else (left[-1] == "/") != (right[0] == "/")
    if is_wide and fits and right[0] not in "~$" and names_it(left):
        return tr("there is a space after `{word}`", word=left)
    return ""
