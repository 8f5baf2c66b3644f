"""What keeps a shell from seeing lines, as the shell itself names it, and how to get it out of the way."""

from shellhook.core.i18n import tr

VARIABLE = "_shellhook_obstacle"  # `KIND NAME`, exported by shell/session.sh


def explain(obstacle: str) -> tuple[str, str] | None:
    """The trouble and its fix."""
    kind, _, name = obstacle.partition(" ")
    if kind == "ble":
        return (
            tr("NOT protected: ble.sh {version} has no hook for checking a line", version=name),
            tr("install ble.sh 0.4 or later, or take it out of your rc file"),
        )
    if kind == "enter":
        return (
            tr("NOT protected: Enter is bound to {command}, which runs lines by itself", command=name),
            tr("put this after it in your rc file: {line}", line=r"""bind '"\C-m": accept-line'"""),
        )
    if kind in ("editing", "history"):
        return (
            tr("NOT protected in full: line editing is off, so only what history keeps can be checked"),
            tr("put this at the end of your rc file: {line}", line="set -o emacs"),
        )
    if kind == "prompt":
        return (
            tr("NOT protected: something replaces PROMPT_COMMAND after shellhook has loaded"),
            tr("move shellhook's block to the end of your rc file"),
        )
    return None
