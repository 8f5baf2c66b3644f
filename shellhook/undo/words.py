"""What people and agents are told about undo."""

from __future__ import annotations

from shellhook.core import text
from shellhook.core.i18n import tr

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.verdict import Promise, Undoable


def promise_in_words(promise: Promise | None) -> str:
    if promise is None:
        return ""
    size = tr("at least {amount}", amount=text.size(promise.size)) if promise.at_least else text.size(promise.size)
    words: dict[Undoable, str] = {
        "yes": tr("can be undone"),
        "no": tr("cannot be undone"),
        "too large": tr("too large to keep ({size})", size=size),
        "no space": tr("too little free space to keep it ({size} left)", size=size),
        "store goes too": tr("cannot be undone: the copies would go too"),
        "uncounted": tr("undo is not certain: not every file was counted"),
        "slow": tr("undo is not certain: keeping it may take too long"),
        "preceded": tr("undo is not certain: an earlier command may change what is there"),
    }
    return words[promise.state]
