"""Points out a stray space that has cut one path into two, as in `rm -rf /data/app/temp_bak /`."""

import os
from dataclasses import replace

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Call, Effect, Line
from shellhook.policy.concern import Concern
from shellhook.syntax import parse
from shellhook.syntax.nodes import Sequence, Simple

_LONGEST_LINE = 400
# The ends and the starts of a path that mean far more when they stand alone.
_WIDE_ENDS = ("/", "/*", "*", "/.*")
_WIDE_STARTS = ("/", "~", "~/", "./", "../", ".", "..", "*", "$HOME", '"$HOME"', "${HOME}", "$HOME/")
_HOME_SPELLINGS = ("~", '"$HOME"', "${HOME}", "$HOME")


def point_out(concern: Concern, line: Line) -> Concern:
    """If the concern is about one half of such a path, say where the space is, and offer the line without it."""
    effect, command = concern.effect, line.request.command
    if not (effect and effect.call) or effect.kind not in FILE_CHANGES or effect.transfer or effect.empty:
        return concern
    call = effect.call
    start, end = call.span
    if len(command) > _LONGEST_LINE or command[start:end] != call.text:
        return concern
    body = parse(call.text, line.request.shell).body
    simple = body.items[0][0] if isinstance(body, Sequence) and body.items else body
    words = simple.words if isinstance(simple, Simple) else []
    targets = {
        each.target for each in line.effects if each.call is call and each.kind == effect.kind and not each.assumed
    }
    path_count = min(len(targets), len(words) - 1)  # the paths are taken to be the last words
    for index in range(len(words) - path_count + 1, len(words)):
        first, second = words[index - 1], words[index]
        left, right = call.text[first.start : first.end], call.text[second.start : second.end]
        if call.text[first.end : second.start].strip(" ") or left.startswith("-") or right.startswith("-"):
            continue
        if _is_cut_off_end(left, right) and _is_target(right, effect, call, line):
            if index == len(words) - 1:
                where = tr("there is a space before the last `{word}`", word=right)
            else:
                where = tr("there is a space before `{word}`", word=right)
        elif _is_cut_off_start(left, right) and _is_target(left, effect, call, line):
            where = tr("there is a space after `{word}`", word=left)
        else:
            continue
        joined = command[: start + first.end] + command[start + second.start :]
        return replace(concern, aside=tr("; ").join(filter(None, [where, concern.aside])), safer=joined)
    return concern


def _is_cut_off_end(left: str, right: str) -> bool:
    """Return whether the words look like `old /` or `build/ *`."""
    return right in _WIDE_ENDS and left not in _WIDE_STARTS and not left.endswith("*")


def _is_cut_off_start(left: str, right: str) -> bool:
    """Return whether the words look like `/ srv/old`, `/usr /lib/nvidia` or `* .log`."""
    if right.startswith(("~", "$")):
        return False
    if left == "*":
        return right.startswith(".") and right[1:].isalnum()
    is_wide = left in _WIDE_STARTS or (places.is_vital(left.rstrip("/")) and right.count("/") > 1)
    return is_wide and left.endswith("/") != right.startswith("/")


def _is_target(word: str, effect: Effect, call: Call, line: Line) -> bool:
    for spelling in _HOME_SPELLINGS:
        if word.startswith(spelling):
            word = line.request.home + word.removeprefix(spelling)
    return os.path.normpath(os.path.join(call.cwd, word)) == effect.target
