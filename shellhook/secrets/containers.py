"""The secrets among a container's variables: those that its compose file or its command line hands it."""

from __future__ import annotations

import re
from typing import Any

from shellhook.core import files
from shellhook.effects import sources
from shellhook.effects.invocation import Invocation
from shellhook.secrets import filters
from shellhook.secrets.sources import STAND_IN, Secret, Variables, in_container

_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
# For a deployed container of which nothing is known. A search that finds none of these is let through.
_LIKELY = dict.fromkeys(("SECRET_KEY", "API_KEY", "ACCESS_TOKEN", "DB_PASSWORD"), STAND_IN)
_NAMES_ONLY = ("-q", "--quiet", "--services", "--volumes", "--images", "--profiles", "--networks", "--hash", "-o")
_LINES_BEFORE, _LINES_AFTER = 100, 30  # the variables, in what `docker inspect` prints
_REFERENCE = re.compile(r"(?<!\$)\$\{?(\w+)")


def inside(starter: Invocation, known: Variables) -> dict[str, str]:
    """The variables of the container in which `docker` or `kubectl` starts a command."""
    name = "".join(starter.call.operands[-1:])
    if starter.call.name != "docker":
        return _LIKELY if "run" not in starter.operands[:1] else {}
    given = _pairs(starter, starter.call.flags.get("--env-file", []))
    environment = known.of(starter)
    for key, is_set, value in (word.partition("=") for word in starter.call.flags.get("-e", ())):
        given[key] = value if is_set else environment.get(key, "")
    given = {key: value for key, value in given.items() if value not in starter.walker.request.command}
    if "run" in starter.operands[:2] and not _is_compose(starter):
        return given
    return _services(starter, known).get(name if _is_compose(starter) else _service_of(name, starter), _LIKELY) | given


def printed(run: Invocation, known: Variables) -> list[Secret]:
    """By `docker inspect` and `docker compose config`."""
    words, flags = run.call.operands, run.call.flags
    if _is_compose(run):
        is_printed = "config" in words[:2] and all(name not in flags for name in (*_NAMES_ONLY, "--no-interpolate"))
        services = _services(run, known) if is_printed else {}
        chosen = [name for name in services if name in words] or services
        return [secret for name in chosen for secret in in_container(run, name, services[name])]
    if words[:1] != ["inspect"] and words[:2] != ["container", "inspect"]:
        return []
    template = run.flag("--format") or run.flag("-f")
    if not filters.may_pick_variables(template):
        return []
    found, services = [], _services(run, known)
    for name in words[words.index("inspect") + 1 :]:
        variables = services.get(_service_of(name, run), _LIKELY if "Env" in run.walker.request.command else {})
        found += in_container(run, name, variables)
    for secret in found:
        secret.is_inspection = True
        secret.text = secret.text if template else "\n" * _LINES_BEFORE + secret.text + "\n" * _LINES_AFTER
    return found


def _is_compose(run: Invocation) -> bool:
    return run.operands[:1] == ["compose"] or run.call.program.endswith("-compose")


def _service_of(container: str, run: Invocation) -> str:
    """Compose names its containers PROJECT-SERVICE-NUMBER, unless the file says otherwise."""
    for name, service in _definitions(run)[1].items():
        if container == service.get("container_name") or container.rstrip("0123456789").endswith(
            (f"-{name}-", f"_{name}_")
        ):
            return name
    return ""


def _services(run: Invocation, known: Variables) -> dict[str, dict[str, str]]:
    """Each with what it takes from files of variables and from the shell. What the compose file spells is no secret."""
    folder, definitions = _definitions(run)
    outer = _pairs(run, run.call.flags.get("--env-file") or [folder + "/.env"]) | known.of(run)
    services = {}
    for name, service in definitions.items():
        listed = (each.get("path") if isinstance(each, dict) else each for each in _items(service.get("env_file")))
        variables = _pairs(run, [path if path[:1] == "/" else f"{folder}/{path}" for path in map(str, listed)])
        written = service.get("environment")
        pairs = written.items() if isinstance(written, dict) else (_split(str(each)) for each in _items(written))
        for key, value in pairs:
            taken = [str(key)] if value is None else _REFERENCE.findall(str(value))
            variables |= {each: outer[each] for each in taken if each in outer}
        services[name] = variables
    return services


def _split(entry: str) -> tuple[str, str | None]:
    name, is_set, value = entry.partition("=")
    return name, value if is_set else None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _pairs(run: Invocation, paths: list[str]) -> dict[str, str]:
    found = (sources.read(run, path) for path in paths)
    return {name: value for source in found if source for name, value in files.dotenv_pairs(source.text)}


def _definitions(run: Invocation) -> tuple[str, dict[str, dict[str, Any]]]:
    """The folder of the project's compose file, and its services."""
    if not (run.walker.request.reads_disk and run.cwd) or run.scope.host:
        return "", {}
    nearest = [f"{folder}/{name}" for name in _COMPOSE_FILES if (folder := files.find_upwards(run.cwd, name))]
    given = run.call.flags.get("-f", []) if _is_compose(run) else []
    source = sources.read(run, *(given or sorted(nearest, key=lambda path: -path.count("/"))))
    if source is None:
        return "", {}
    from ruamel.yaml import YAML  # noqa: PLC0415
    from ruamel.yaml.error import YAMLError  # noqa: PLC0415

    try:
        services = YAML().load(source.text)["services"].items()
    except (YAMLError, TypeError, KeyError, AttributeError, ValueError, RecursionError):
        return "", {}
    return source.path.rpartition("/")[0], {str(name): each for name, each in services if isinstance(each, dict)}
