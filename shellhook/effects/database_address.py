"""Which database a schema tool would reach."""

from __future__ import annotations

import os

from shellhook.effects.addresses import is_loopback
from shellhook.effects.secrets import dotenv_pairs
from shellhook.effects.surroundings import content, is_production

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.effects.walk import Site

_VARIABLES = (
    *("DATABASE_URL", "DIRECT_URL", "DB_URL", "POSTGRES_URL", "POSTGRES_PRISMA_URL", "MYSQL_URL", "TURSO_DATABASE_URL"),
    *("DATABASE_HOST", "DB_HOST", "PGHOST", "TYPEORM_URL", "TYPEORM_HOST"),
)


def in_production(run: Site) -> str:
    """Its host and name, if either says production; never its user or password."""
    for address in _addresses(run):
        place = address.partition("?")[0].split("://")[-1].rpartition("@")[2]
        if not is_loopback(address) and is_production(place, run.walker.settings):
            return place
    return ""


def _addresses(run: Site) -> list[str]:
    """From the first of these that has any: its options, the line, the environment, a file of variables."""
    request = run.walker.request
    if given := [word for word in run.call.argv if "://" in word] or run.call.flags.get("--host"):
        return given
    if assigned := [run.walker.assigned[name] for name in _VARIABLES if name in run.walker.assigned]:
        return assigned
    if inherited := [request.env[name] for name in _VARIABLES if name in request.env and not request.static]:
        return inherited
    words = (word.rpartition("=")[2] for word in run.call.text.split())
    named = [word for word in words if word.rpartition("/")[2].startswith(".env")]
    can_look = request.reads_disk and run.cwd and not run.scope.host
    text = content(os.path.join(run.cwd, [*named, ".env"][0])) if can_look else ""
    if not text:
        return named
    return [value for name, value in dotenv_pairs(text) if name in _VARIABLES]
