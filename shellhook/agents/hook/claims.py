"""What the hook remembers between calls. A disk that cannot be written costs the memory, and never the answer."""

from __future__ import annotations

import os

from shellhook import gate
from shellhook.agents.hook import payload
from shellhook.core import writing
from shellhook.core.model import Request
from shellhook.core.records import Records, name_for

_CLAIM_SECONDS = 30


def _name(key: str) -> str:
    return name_for(key, 127)


def earlier_answer(call: payload.Payload, request: Request, passes: bool) -> bool | None:
    """Whether a hook of ours has passed this very call, or None if this one is first.

    A host runs every hook that it finds: the user's, the project's, and maybe those of another host. One runs them all
    again after its own prompt. Only the first may log the call, keep copies and spend a one-time pass.
    """
    launcher = os.environ.get("SHELLHOOK_LAUNCHER")
    if not launcher or not call.call_id:
        return None
    claims = Records(f"hooks-1/claims/{call.host.name}")
    folder = claims.folder
    claim = f"{folder}/{_name(' '.join([call.session, call.call_id, call.tool, request.command, request.content]))}"
    visit = f"{claim}.{_name(launcher)}"
    try:
        writing.make_private_folder(folder)
        claims.remove_older_than(payload.LONGEST_CALL_SECONDS if call.host.calls_again else _CLAIM_SECONDS)
        if not _is_first(visit):
            is_passed = call.host.calls_again and os.readlink(claim) == "True"
            if is_passed and _is_first(f"{visit}.again") and _resume(call):
                return True
            for name in os.listdir(folder):  # the host has used the id again
                if name.startswith(os.path.basename(claim)) and name != os.path.basename(visit):
                    os.unlink(f"{folder}/{name}")
        if not _is_first(claim, str(passes)):
            return os.readlink(claim) == "True"
    except OSError:
        pass
    return None


def _is_first(path: str, content: str = "-") -> bool:
    """A link is made with its content in one step, and by one caller only."""
    try:
        os.symlink(content, path)
    except FileExistsError:
        return False
    return True


def _resume(call: payload.Payload) -> bool:
    """Returns whether the call is back from the host's question, as it is if it has not ended."""
    return gate.Run(call.caller()).keep_waiting(starts_now=True)
