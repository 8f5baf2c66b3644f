"""Finds the secrets that a compose file or a command line hands to a container as variables."""

import os
import re
from typing import Any

from ruamel import yaml

from shellhook.core import files
from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.secrets import filters
from shellhook.secrets.sources import Secret
from shellhook.secrets.variables import LIKELY_VARIABLES, LineVariables, in_container, read_env_files

_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_NAMES_ONLY = ("-q", "--quiet", "--services", "--volumes", "--images", "--profiles", "--networks", "--hash", "-o")
# About how many lines `docker inspect` prints around the variables.
_LINES_BEFORE = 100
_LINES_AFTER = 30
_REFERENCE = r"(?<!\$)\$\{?(\w+)"


def environment_inside(starter: Invocation, variables: LineVariables) -> dict[str, str]:
    """Return the variables of the container in which `docker` or `kubectl` starts a command."""
    call = starter.call
    if call.name != "docker":
        return {} if starter.operands[:1] == ["run"] else LIKELY_VARIABLES
    given = read_env_files(starter, call.flags.get("--env-file", []))
    outside = variables.seen_by(starter)
    for word in call.flags.get("-e", ()):
        name, value = _split(word)
        given[name] = outside.get(name, "") if value is None else value
    given = {name: value for name, value in given.items() if value not in starter.walker.request.command}
    if "run" in starter.operands[:2] and not _is_compose(starter):
        return given
    container = call.operands[-1] if call.operands else ""
    service = container if _is_compose(starter) else _service_of(container, starter)
    return _service_environments(starter, variables).get(service, LIKELY_VARIABLES) | given


def printed(run: Invocation, variables: LineVariables) -> list[Secret]:
    """Return the secrets that `docker inspect` or `docker compose config` prints."""
    words = run.call.operands
    if _is_compose(run):
        if "config" not in words[:2] or any(name in run.call.flags for name in (*_NAMES_ONLY, "--no-interpolate")):
            return []
        services = _service_environments(run, variables)
        chosen = [name for name in services if name in words] or services
        return [secret for name in chosen for secret in in_container(run, name, services[name])]
    if words[:1] == ["inspect"] or words[:2] == ["container", "inspect"]:
        return _inspected(run, words[words.index("inspect") + 1 :], variables)
    return []


def _inspected(run: Invocation, containers: list[str], variables: LineVariables) -> list[Secret]:
    template = run.flag("--format") or run.flag("-f")
    if not filters.may_pick_variables(template):
        return []
    services = _service_environments(run, variables)
    assumed = LIKELY_VARIABLES if "Env" in run.walker.request.command else {}
    secrets = []
    for name in containers:
        secrets += in_container(run, name, services.get(_service_of(name, run), assumed))
    for secret in secrets:
        secret.is_inspection = True
        if not template:
            secret.text = "\n" * _LINES_BEFORE + secret.text + "\n" * _LINES_AFTER
    return secrets


def _is_compose(run: Invocation) -> bool:
    return run.operands[:1] == ["compose"] or run.call.program.endswith("-compose")


def _service_of(container: str, run: Invocation) -> str:
    """Return the service that a container runs. Compose names it PROJECT-SERVICE-NUMBER, unless told otherwise."""
    _, services = _read_compose_file(run)
    unnumbered = container.rstrip("0123456789")
    for name, service in services.items():
        if container == service.get("container_name") or unnumbered.endswith((f"-{name}-", f"_{name}_")):
            return name
    return ""


def _service_environments(run: Invocation, variables: LineVariables) -> dict[str, dict[str, str]]:
    """Return what each service takes from env files and from the shell. A value in the compose file is no secret."""
    folder, services = _read_compose_file(run)
    outside = read_env_files(run, run.call.flags.get("--env-file") or [folder + "/.env"]) | variables.seen_by(run)
    environments = {}
    for name, service in services.items():
        env_files = (each.get("path") if isinstance(each, dict) else each for each in _as_list(service.get("env_file")))
        environment = read_env_files(run, [os.path.join(folder or "/", str(path)) for path in env_files])
        written = service.get("environment")
        pairs = written.items() if isinstance(written, dict) else (_split(str(each)) for each in _as_list(written))
        for key, value in pairs:
            taken = [str(key)] if value is None else re.findall(_REFERENCE, str(value))
            environment |= {each: outside[each] for each in taken if each in outside}
        environments[name] = environment
    return environments


def _split(entry: str) -> tuple[str, str | None]:
    name, is_set, value = entry.partition("=")
    return name, value if is_set else None


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _read_compose_file(run: Invocation) -> tuple[str, dict[str, dict[str, Any]]]:
    """Return the folder of the project's compose file, and its services."""
    if not (run.walker.request.reads_disk and run.cwd) or run.scope.host:
        return "", {}
    nearest = [f"{folder}/{name}" for name in _COMPOSE_FILES if (folder := files.find_upwards(run.cwd, name))]
    given = run.call.flags.get("-f", []) if _is_compose(run) else []
    source = sources.read(run, *(given or sorted(nearest, key=lambda path: -path.count("/"))))
    if source is None:
        return "", {}
    try:
        services = yaml.YAML().load(source.text)["services"].items()
    except (yaml.error.YAMLError, TypeError, KeyError, AttributeError, ValueError, RecursionError):
        return "", {}
    return source.path.rpartition("/")[0], {str(name): each for name, each in services if isinstance(each, dict)}
