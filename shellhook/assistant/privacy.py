"""What must not be kept or sent."""

import os
import re

from shellhook.core import masking, places, text
from shellhook.core.verdict import Verdict
from shellhook.reach.line import UNHURRIED, Reach

_COPY_ENDING = re.compile(
    r"(?:~|\.(?:bak|backup|old|orig|save|swp|prev|copy)(?:[.-]?\d+)*|\.\d+(?:\.gz)?)$", re.IGNORECASE
)
_SECRET_NAMES = (".npmrc", ".envrc", "credentials", "environ", ".bash_history", ".zsh_history", ".histfile")
_SECRET_PRINTERS = frozenset({"env", "printenv", "set", "pass", "gpg", "security", "vault", "op", "secret-tool"})


def original_name(path: str) -> str:
    """`nginx.conf` for `nginx.conf.bak`, and `app.log` for `app.log.1`."""
    return _COPY_ENDING.sub("", path)


def is_secret_file(path: str) -> bool:
    """A credential file, a copy of one, or a link to either."""
    names = {original_name(spelling) for spelling in (path, os.path.realpath(path))}
    return any(
        places.is_credential(name) or os.path.basename(name) in _SECRET_NAMES or name.endswith(".env")
        for name in (*names, *map(str.lower, names))
    )


def prints_secrets(verdict: Verdict) -> bool:
    """Whether the line's output may be a secret with nothing around it that masking could go by."""
    reach, reads = Reach(verdict.line, UNHURRIED), [effect for effect in verdict.effects if effect.kind == "read"]
    read = (path for effect in reads for path in (effect.target, *reach.targets(effect).everywhere))
    return any(call.program in _SECRET_PRINTERS for call in verdict.calls) or any(map(is_secret_file, read))


def extract(content: str, width: int) -> str:
    """Masked before it is cut, since half a secret is no longer recognised."""
    return text.shorten(masking.mask(text.without_escapes(content)), width)


def without_key(content: str, variable: str) -> str:
    """`variable` is the one that holds the model's key."""
    return masking.without_key(content, os.environ.get(variable, ""))
