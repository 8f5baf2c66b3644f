"""Decides what must not be kept in the history or sent to a model."""

import os
import re

from shellhook import places
from shellhook.core import text
from shellhook.core.paths import is_within
from shellhook.core.verdict import Verdict
from shellhook.reach.line import AMPLE_SECONDS, Reach
from shellhook.reach.links import real_path
from shellhook.secrets import contents, flow, masking
from shellhook.secrets.shapes import without_key as without_text

_LOG_ENDINGS = (".log", "_log", "-log", ".err", "nohup.out")
_SECRET_PRINTERS = frozenset({"env", "printenv", "set", "pass", "gpg", "security", "vault", "op", "secret-tool"})


def is_secret_file(path: str) -> bool:
    """Return whether the file's name says that it may hold secrets, or it is a link to such a file."""
    return any(
        places.may_hold_secret(each) or places.is_credential(each) for each in (path, real_path(path, follow=True))
    )


def is_relevant(viewed: str, request: str) -> bool:
    """Return whether a viewed file may be sent: it is a log, or the request names it.

    By then, a phrase such as "that file" has been replaced by the path.
    """
    folder, name = os.path.split(places.original_name(viewed).lower())
    if name.endswith(_LOG_ENDINGS) or is_within(places.without_private(folder), "/var/log"):
        return True
    name = re.escape(os.path.basename(viewed))
    return re.search(rf"(?<![\w.-]){name}(?!\.?[\w-])", request, re.ASCII | re.IGNORECASE) is not None


def prints_secrets(verdict: Verdict) -> bool:
    """Return whether the line may print a bare secret, with nothing around it by which masking could recognise it."""
    reach = Reach(verdict.line, AMPLE_SECONDS)
    reads = [effect for effect in verdict.effects if effect.kind == "read"]
    read = (path for effect in reads for path in (effect.target, *reach.targets(effect).everywhere))
    if any(map(is_secret_file, read)) or any(call.program in _SECRET_PRINTERS for call in verdict.calls):
        return True
    printed = [exposure.secret for exposure in flow.exposures(verdict.line) if exposure.route == "print"]
    return any(contents.shown_source(secret, reach) for secret in printed)


def mask_and_shorten(content: str, width: int, beside: str = "") -> str:
    """Mask secrets, and then shorten to `width`. In the other order, half a secret would not be recognised."""
    return text.shorten(masking.mask(text.without_escapes(content), beside), width)


def without_key(content: str, variable: str) -> str:
    """Remove the model's API key from the content. `variable` names the environment variable that holds it."""
    return without_text(content, os.environ.get(variable, ""))
