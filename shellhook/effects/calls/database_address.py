"""Finds the database that a schema tool or a test run would reach.

An address is returned as its host and name, never with its user or password.
"""

import os
import re

from shellhook.core import files
from shellhook.effects.addresses import is_loopback
from shellhook.effects.shell.walk import CommandSite
from shellhook.effects.surroundings import is_production, text_or_empty

_VARIABLES = (
    "DATABASE_URL", "DIRECT_URL", "DB_URL", "POSTGRES_URL", "POSTGRES_PRISMA_URL", "MYSQL_URL", "TURSO_DATABASE_URL",
    "DATABASE_HOST", "DB_HOST", "PGHOST", "TYPEORM_URL", "TYPEORM_HOST",
)  # fmt: skip
_DISPOSABLE_WORDS = frozenset(
    {"test", "tests", "testing", "testdb", "shadow", "tmp", "temp", "scratch", "ci", "e2e", "preview", "sandbox", "dev"}
)
_LOCAL_ENDINGS = (".local", ".localhost", ".test", ".docker.internal")


def in_production(run: CommandSite) -> str:
    """Return the call's database if its host or name says production, and otherwise the empty string."""
    given = [word for word in run.call.argv if "://" in word] or run.call.flags.get("--host")
    return next(
        (_host_and_name(each) for each in given or _application_addresses(run) if _is_production(run, each)), ""
    )


def taken_for_throwaway(run: CommandSite, holders: str) -> str:
    """Return a real database that the call would wipe as if it were a throwaway one, or the empty string.

    `holders` are the options and variables that name the throwaway database.
    """
    names = holders.split()
    walker = run.walker
    if not any(name in run.call.text or name in walker.assigned or name in walker.request.env for name in names):
        return ""
    for name in names:
        is_ambient = name in _VARIABLES and name not in run.walker.assigned  # tests often put their own in its place
        addresses = run.call.flags.get(name, []) if name.startswith("-") else _values_of_variable(run, name)
        for address in addresses:
            if _is_production(run, address) or (not is_ambient and _is_real(run, name, address)):
                return _host_and_name(address)
    return ""


def _is_real(run: CommandSite, holder: str, address: str) -> bool:
    """Return whether the database is the application's own, or is on a server and not named as disposable."""
    place = _host_and_name(address)
    if holder not in _VARIABLES:
        reference = address.strip('${}"').partition(":")[0] if address.startswith("$") else ""
        is_fetched = address.startswith("$(") and not set(_VARIABLES).isdisjoint(re.findall(r"\w+", address))
        if (
            reference in _VARIABLES
            or is_fetched
            or (place and place in map(_host_and_name, _application_addresses(run)))
        ):
            return True
    host = place.partition("/")[0].partition(":")[0]
    is_server = "://" in address and "." in host.strip(".") and "$" not in place and not host.endswith(_LOCAL_ENDINGS)
    return (
        is_server and not is_loopback(address) and _DISPOSABLE_WORDS.isdisjoint(re.findall(r"[^\W_]+", place.lower()))
    )


def _host_and_name(address: str) -> str:
    return address.partition("?")[0].split("://")[-1].rpartition("@")[2]


def _is_production(run: CommandSite, address: str) -> bool:
    return not is_loopback(address) and is_production(_host_and_name(address), run.walker.settings)


def _values_of_variable(run: CommandSite, name: str) -> list[str]:
    request = run.walker.request
    value = run.walker.assigned.get(name, None if request.static else request.env.get(name))
    given = [word.partition("=")[2] for word in run.call.operands if word.startswith(name + "=")]  # rake's and make's
    return given or ([value] if value else [])


def _application_addresses(run: CommandSite) -> list[str]:
    """Return the application's databases from the first that has any: the line, the environment, a `.env` file."""
    request = run.walker.request
    if assigned := [run.walker.assigned[name] for name in _VARIABLES if name in run.walker.assigned]:
        return assigned
    if inherited := [request.env[name] for name in _VARIABLES if name in request.env and not request.static]:
        return inherited
    words = (word.rpartition("=")[2] for word in run.call.text.split())
    named = [word for word in words if word.rpartition("/")[2].startswith(".env")]
    file = named[0] if named else ".env"
    text = text_or_empty(os.path.join(run.cwd, file)) if run.sees_disk and run.cwd else ""
    if not text:
        return named
    return [value for name, value in files.dotenv_pairs(text) if name in _VARIABLES]
