"""Makes one tool call count once, however often it reaches the hook.

A host runs every hook that it finds: the user's, the project's, and maybe those of another host. One host runs them all
again after its own prompt. Only the first hook may log the call, take its checkpoint and spend a one-time pass.

The hooks agree through symbolic links, since a link is made together with its content, and by one process only:

    CALL                  holds whether the first hook passed the call
    CALL.LAUNCHER         says that this hook has seen the call
    CALL.LAUNCHER.again   says that it has seen the call a second time, after the host's prompt
"""

import os

from shellhook import gate
from shellhook.agents.hook.payload import Payload
from shellhook.core import writing
from shellhook.core.model import Request
from shellhook.core.records import Records, name_for

_KEPT_SECONDS = 30
_KEPT_SECONDS_ACROSS_A_PROMPT = 3600


def earlier_answer(call: Payload, request: Request, passes: bool) -> bool | None:
    """Return whether an earlier hook passed this very call. If there was none, record `passes` and return None.

    If the disk cannot be written, every hook counts as the first, so that the call still gets its answer.
    """
    launcher = os.environ.get("SHELLHOOK_LAUNCHER")
    if not launcher or not call.call_id:
        return None
    claims = Records(f"hooks-1/claims/{call.host.name}")
    identity = " ".join([call.session, call.call_id, call.tool, request.command, request.content])
    claim = claims.path(name_for(identity, 127))
    visit = f"{claim}.{name_for(launcher, 127)}"
    try:
        writing.make_private_folder(claims.folder)
        claims.remove_older_than(_KEPT_SECONDS_ACROSS_A_PROMPT if call.host.repeats_hook_after_yes else _KEPT_SECONDS)
        if not _create_link(visit):
            if _resume_after_prompt(call, claim, visit):
                return True
            _forget_call(claim, but=visit)  # the host has used the same id for a new call
        if not _create_link(claim, str(passes)):
            return _was_passed(claim)
    except OSError:
        pass
    return None


def _create_link(path: str, content: str = "-") -> bool:
    """Return whether this process was the one to create the link."""
    try:
        os.symlink(content, path)
    except FileExistsError:
        return False
    return True


def _was_passed(claim: str) -> bool:
    return os.readlink(claim) == "True"


def _resume_after_prompt(call: Payload, claim: str, visit: str) -> bool:
    """Return whether a passed call has come back from the host's prompt. If so, tell undo that it starts now."""
    if not (call.host.repeats_hook_after_yes and _was_passed(claim) and _create_link(f"{visit}.again")):
        return False
    return gate.Run(call.caller()).keep_waiting(starts_now=True)


def _forget_call(claim: str, but: str) -> None:
    folder = os.path.dirname(claim)
    for name in os.listdir(folder):
        path = f"{folder}/{name}"
        if path.startswith(claim) and path != but:
            os.unlink(path)
