"""Which database a schema tool or a test run would reach."""

from __future__ import annotations

import os

from shellhook.core import files
from shellhook.effects.addresses import is_loopback
from shellhook.effects.surroundings import content, is_production
from shellhook.effects.walk import Site

_VARIABLES = (
    *("DATABASE_URL", "DIRECT_URL", "DB_URL", "POSTGRES_URL", "POSTGRES_PRISMA_URL", "MYSQL_URL", "TURSO_DATABASE_URL"),
    *("DATABASE_HOST", "DB_HOST", "PGHOST", "TYPEORM_URL", "TYPEORM_HOST"),
)
_DISPOSABLE_WORDS = frozenset(
    {"test", "tests", "testing", "testdb", "shadow", "tmp", "temp", "scratch", "ci", "e2e", "preview", "sandbox", "dev"}
)
_LOCAL_ENDINGS = (".local", ".localhost", ".test", ".docker.internal")


def in_production(run: Site) -> str:
    """Its host and name, if either says production; never its user or password."""
    given = [word for word in run.call.argv if "://" in word] or run.call.flags.get("--host")
    return next((_place(each) for each in given or _applications(run) if _is_production(run, each)), "")


def real_throwaway(run: Site, holders: str) -> str:
    """The place of a real database that the call may wipe. `holders` are the options and variables that name it."""
    for name in holders.split():
        is_ambient = name in _VARIABLES and name not in run.walker.assigned  # tests often put their own in its place
        for address in run.call.flags.get(name, ()) if name[0] == "-" else _variable(run, name):
            if _is_production(run, address) or (not is_ambient and _is_real(run, name, address)):
                return _place(address)
    return ""


def _is_real(run: Site, holder: str, address: str) -> bool:
    """Whether it is the application's own, or lies on a server and nothing says that it is disposable."""
    place = _place(address)
    if holder not in _VARIABLES:
        reference = address.strip('${}"').partition(":")[0] if address[:1] == "$" else ""
        is_fetched = address.startswith("$(") and not set(_VARIABLES).isdisjoint(_words(address, keeping="_"))
        if reference in _VARIABLES or is_fetched or (place and place in map(_place, _applications(run))):
            return True
    host = place.partition("/")[0].partition(":")[0]
    is_server = "://" in address and "." in host.strip(".") and "$" not in place and not host.endswith(_LOCAL_ENDINGS)
    return is_server and not is_loopback(address) and _DISPOSABLE_WORDS.isdisjoint(_words(place.lower()))


def _words(text: str, keeping: str = "") -> list[str]:
    return "".join(char if char.isalnum() or char in keeping else " " for char in text).split()


def _place(address: str) -> str:
    return address.partition("?")[0].split("://")[-1].rpartition("@")[2]


def _is_production(run: Site, address: str) -> bool:
    return not is_loopback(address) and is_production(_place(address), run.walker.settings)


def _variable(run: Site, name: str) -> list[str]:
    request = run.walker.request
    value = run.walker.assigned.get(name, None if request.static else request.env.get(name))
    given = [word.partition("=")[2] for word in run.call.operands if word.startswith(name + "=")]  # rake's and make's
    return given or ([value] if value else [])


def _applications(run: Site) -> list[str]:
    """From the first of these that has any: the line, the environment, a file of variables."""
    request = run.walker.request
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
    return [value for name, value in files.dotenv_pairs(text) if name in _VARIABLES]
