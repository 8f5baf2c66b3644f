"""A path that is mistyped, in a folder that is not there, or closed to this user."""

import os
from collections.abc import Iterator

from shellhook.assistant.repairs.failure import Failure, Repair, names_in, nearest
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import ELEVATING, Call, Effect

_WRITING = ("create", "write", "overwrite")
_TAKE_PATHS = ("cd", "pushd", "ls", "source", ".", "bash", "sh", "python", "python3", "node")
# Programs -> their subcommands that only root may use.
_FOR_ROOT = {
    "apt apt-get dnf yum zypper apk": "install remove purge update upgrade autoremove add del",
    "systemctl": "start stop restart reload enable disable daemon-reload",
}


def mistyped(failure: Failure, call: Call) -> Repair:
    """A near name is offered for reading only: deleting another file than was asked is no fix."""
    words = [call.argv[0]] * ("/" in call.argv[0]) + call.operands[:1] * (
        call.program in _TAKE_PATHS and "-c" not in call.argv and "-m" not in call.argv
    )
    words += call.operands[1:] * (call.program == "ls" or call.argv[:2] == ["git", "add"])
    paths = [os.path.join(call.cwd, word) for word in words if call.known and not set(word) & set("*?[")]
    for path in (*paths, *(effect.path for effect in _effects(failure, call) if effect.kind == "read")):
        folder, wrong = _first_absent(path)
        if wrong and (right := nearest(wrong, names_in(folder))):
            return failure.respelled(call, wrong, right)
    return None


def no_folder(failure: Failure, call: Call) -> Repair:
    for effect in _effects(failure, call):
        folder = os.path.dirname(effect.path)
        holder, absent = _first_absent(folder)
        # Beside a folder of nearly that name, there is no telling whether a new one is meant.
        if effect.kind in _WRITING and absent and os.access(holder, os.W_OK) and not nearest(absent, names_in(holder)):
            shown = failure.situation.spelled(os.path.normpath(folder))
            return f"mkdir -p {text.quoted(shown)} && {failure.command}", tr("{path} does not exist", path=shown)
    return None


def no_permission(failure: Failure, call: Call) -> Repair:
    if os.geteuid() == 0 or ELEVATING.intersection((*call.wrappers, call.program)) or "--user" in call.argv:
        return None
    subcommands = next((words for names, words in _FOR_ROOT.items() if call.program in names.split()), "")
    if set(call.operands[:1]) & set(subcommands.split()):
        reason = tr("only root may do that")
    elif closed := next(filter(_is_closed, _effects(failure, call)), None):
        reason = tr("you have no permission for {path}", path=closed.target)
    else:
        return None
    # The shell opens a redirect before sudo starts.
    written = f"sudo sh -c {text.quoted(call.text)}" if set(call.text) & set("<>") else f"sudo {call.text}"
    return failure.with_call(call, written), reason


def _effects(failure: Failure, call: Call) -> Iterator[Effect]:
    for effect in failure.verdict.effects:
        if (
            effect.call is call
            and effect.path
            and effect.resolved
            and not (effect.glob or effect.host or effect.assumed)
        ):
            yield effect


def _is_closed(effect: Effect) -> bool:
    holder, absent = _first_absent(effect.path)
    if absent:
        return not os.access(holder, os.X_OK | (os.W_OK if effect.kind in _WRITING else 0))
    if effect.kind in ("delete", "move") or effect.replaces:
        return not os.access(
            effect.path if effect.sources and os.path.isdir(effect.path) else os.path.dirname(effect.target), os.W_OK
        )
    if effect.kind == "permissions":
        return os.lstat(effect.path).st_uid != os.geteuid()
    return not os.access(effect.path, os.R_OK if effect.kind == "read" else os.W_OK)


def _first_absent(path: str) -> tuple[str, str]:
    """The deepest folder on the way that is there, and the name in it that is not; no name if all is there."""
    folder, name = os.path.normpath(path), ""
    while not os.path.lexists(folder) and folder != os.path.dirname(folder):
        folder, name = os.path.split(folder)
    return folder, name
