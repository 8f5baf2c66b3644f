"""Explains to people and agents why something has no copy, or is in doubt."""

from shellhook.core import folders, text
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.undo.node import Gap
from shellhook.undo.timeline import Caveat, UnsureReason


def gap_in_words(gap: Gap) -> str:
    """Return why a file has no copy, or a folder was not entered."""
    words: dict[Gap, str] = {
        "later": tr("there was no time to copy it"),
        "busy": tr("it is large, and was being written to"),
        "too large": tr("it is past undo.max_command_mb"),
        "no space": tr("there was too little free space to copy it"),
        "store full": tr("undo's store was full"),
        "database": tr("it is a database server's folder"),
        "linked": tr("it leads to a folder outside the project, which is too large to copy"),
        "dropped": tr("its copy was dropped, to make room or on request"),
        "excluded": tr("undo.exclude names it"),
        "unreadable": tr("it could not be read"),
        "shredded": tr("it was shredded"),
        "rebuildable": tr("a tool makes it again"),
        "credentials": tr("it is a folder of credentials"),
        "mount": tr("it is on another file system"),
        "cloud": tr("it is in the cloud, and was not downloaded"),
        "too many": tr("there are too many files"),
    }
    return words[gap]


def unsure_reason_in_words(reason: UnsureReason) -> str:
    return {
        UnsureReason.LONG: tr("it ran for over a minute"),
        UnsureReason.INTERRUPTED: tr("it ran until it was interrupted"),
        UnsureReason.BACKGROUND: tr("it ran in the background"),
        UnsureReason.OVERLAPPED: tr("another line ran at the same time"),
        UnsureReason.END_UNSEEN: tr("its end was not seen"),
        UnsureReason.MAYBE_LATER: tr("the change was noticed only after it had ended"),
    }[reason]


def caveat_in_words(caveat: Caveat) -> str:
    return {
        Caveat.LEFT_RUNNING: tr("it is still running in the background"),
        Caveat.HURRIED: tr("it began before the checkpoint was whole, so some changes may be missing"),
        Caveat.BEYOND: tr("it may also have changed what no checkpoint covers"),
        Caveat.TRIMMED: tr("some changes of its time were dropped to make room"),
        Caveat.FORMAT_1: tr("an earlier version kept it, and later changes to its files are not noticed"),
    }[caveat]


def first_checkpoint_notice(root: str, size: int) -> str:
    return tr(
        "undo keeps {size} of the files in {folder} that git does not have."
        " To leave something out: shellhook config add undo.exclude NAME",
        size=text.format_size(size),
        folder="~" + root.removeprefix(folders.home()) if is_within(root, folders.home()) else root,
    )


def shortage_notice(gap: Gap) -> str:
    """Return the notice that the store, or else the disk, is too full for more copies."""
    if gap == "store full":
        return tr("undo's store is full, so some files have no copy and cannot be brought back; see `shellhook status`")
    return tr("the disk is nearly full, so some files have no copy and cannot be brought back; see `shellhook status`")


def not_kept(name: str, gap: Gap | None) -> str:
    """Return why a promised copy was not made."""
    return tr("{name} could not be kept ({reason})", name=name, reason=gap_in_words(gap or "later"))


def redo_would_fail(gap: Gap) -> str:
    """Return why undo leaves a file alone that it could not copy first."""
    return tr("redo could not bring it back: {reason}", reason=gap_in_words(gap))
