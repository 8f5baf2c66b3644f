"""What people and agents are told about undo."""

from __future__ import annotations

from shellhook.core import text
from shellhook.core.i18n import tr

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.verdict import Promise, Undoable
    from shellhook.undo.entry import Mark
    from shellhook.undo.node import Gap


def promise_in_words(promise: Promise | None) -> str:
    if promise is None:
        return ""
    size = tr("at least {amount}", amount=text.size(promise.size)) if promise.at_least else text.size(promise.size)
    words: dict[Undoable, str] = {
        "yes": tr("can be undone"),
        "but caches": tr("can be undone, but for what tools make again"),
        "within the workspace": tr("can be undone, as far as it stays in this workspace"),
        "no": tr("cannot be undone"),
        "too large": tr("too large to keep ({size})", size=size),
        "no space": tr("too little free space to keep it ({size} left)", size=size),
        "store goes too": tr("cannot be undone: the copies would go too"),
        "uncounted": tr("undo is not certain: not every file was counted"),
        "slow": tr("undo is not certain: keeping it may take too long"),
        "unseen": tr("undo is not certain: another command in the line may change more"),
    }
    return words[promise.state]


def gap_in_words(gap: Gap) -> str:
    words: dict[Gap, str] = {
        "later": tr("there was no time to copy it"),
        "busy": tr("it is large, and was being written to"),
        "too large": tr("it is past undo.max_command_mb"),
        "no space": tr("there was too little free space to copy it"),
        "dropped": tr("its copy was dropped, to make room or on request"),
        "excluded": tr("undo.exclude names it"),
        "unreadable": tr("it could not be read"),
        "shredded": tr("it was shredded"),
        "rebuildable": tr("a tool makes it again"),
        "credentials": tr("it is a folder of credentials"),
        "mount": tr("it is on another file system"),
        "too many": tr("there are too many files"),
    }
    return words[gap]


def mark_in_words(mark: Mark) -> str:
    words: dict[Mark, str] = {
        "long": tr("it ran long, so others' changes may be in it"),
        "background": tr("it ran in the background, so another program may have done this"),
        "left running": tr("it went on in the background; the timeline has what changed meanwhile"),
        "overlapped": tr("another line ran at the same time, so their changes may be mixed"),
        "end unseen": tr("its end was not seen, so later changes may be in it"),
        "maybe later": tr("its deletions were seen only later, so another program may have made them"),
        "hurried": tr("it began before the checkpoint was whole, so some changes may be missing"),
        "beyond": tr("it may also have changed what no checkpoint covers"),
        "released": tr("an earlier version kept it, and later changes to its files are not noticed"),
    }
    return words[mark]
