"""What must not be kept or sent."""

import os
import re

from shellhook import places
from shellhook.core import text
from shellhook.core.paths import is_within
from shellhook.core.verdict import Verdict
from shellhook.reach.line import UNHURRIED, Reach
from shellhook.reach.links import real_path
from shellhook.secrets import contents, flow, masking
from shellhook.secrets.shapes import without_key as without_text

_LOG_ENDINGS = (".log", "_log", "-log", ".err", "nohup.out")
_SECRET_PRINTERS = frozenset({"env", "printenv", "set", "pass", "gpg", "security", "vault", "op", "secret-tool"})


def is_secret_file(path: str) -> bool:
    """One that may hold secrets by its name, or a link to one."""
    return any(
        places.may_hold_secret(each) or places.is_credential(each) for each in (path, real_path(path, follow=True))
    )


def is_relevant(viewed: str, request: str) -> bool:
    """A viewed file is sent only if it is a log, or if the request names it. "That file" is spelled out by then."""
    folder, name = os.path.split(places.original_name(viewed).lower())
    if name.endswith(_LOG_ENDINGS) or is_within(places.without_private(folder), "/var/log"):
        return True
    name = re.escape(os.path.basename(viewed))
    return re.search(rf"(?<![\w.-]){name}(?!\.?[\w-])", request, re.ASCII | re.IGNORECASE) is not None


def prints_secrets(verdict: Verdict) -> bool:
    """Whether the line's output may be a secret with nothing around it that masking could go by."""
    reach, reads = Reach(verdict.line, UNHURRIED), [effect for effect in verdict.effects if effect.kind == "read"]
    read = (path for effect in reads for path in (effect.target, *reach.targets(effect).everywhere))
    if any(map(is_secret_file, read)) or any(call.program in _SECRET_PRINTERS for call in verdict.calls):
        return True
    printed = [exposure.secret for exposure in flow.exposures(verdict.line) if exposure.route == "print"]
    return any(contents.shown(secret, reach) for secret in printed)


def extract(content: str, width: int, beside: str = "") -> str:
    """Masked before it is cut, since half a secret is no longer recognised."""
    return text.shorten(masking.mask(text.without_escapes(content), beside), width)


def without_key(content: str, variable: str) -> str:
    """`variable` is the one that holds the model's key."""
    return without_text(content, os.environ.get(variable, ""))
