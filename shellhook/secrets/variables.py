"""Finds the secrets in the variables that a command expands or prints, and those that a script plainly prints."""

import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import replace

from shellhook import places
from shellhook.core import files
from shellhook.core.model import Effect
from shellhook.effects.calls import sources
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.rules.arguments import Arguments
from shellhook.effects.shell.state import Unknown
from shellhook.effects.shell.walk import CommandSite, Walk
from shellhook.secrets import names
from shellhook.secrets.sources import SHORTEST_VALUE, STAND_IN, Secret, in_files, secrets_in
from shellhook.syntax import marks

# What an environment is assumed to hold if it cannot be read. A search that finds none of these is let through.
LIKELY_VARIABLES = dict.fromkeys(("SECRET_KEY", "API_KEY", "ACCESS_TOKEN", "DB_PASSWORD"), STAND_IN)

_FETCHING_WRAPPERS = ("doppler", "sops", "railway")  # these put secrets from elsewhere into a command's environment
_LONGEST_GLIMPSE = 8  # `${KEY:0:4}` only shows which key it is
_DOTENV_FILE_OPTIONS = ("-e", "-f", "--file", "--env-file")
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_"

# The parts of a statement in Python, JavaScript or Ruby that prints a file or a variable unchanged.
_HIDING_WORD = r"\b(?:len|bool|list|sorted|keys|if|in)\b"
_PRINT = rf"\b(?:print|pprint|console\.log|puts|stdout\.write)\b[ (](?:(?!{_HIDING_WORD})[^;\n]){{0,80}}?"
_FILE = r"""\b(?:open|Path|readFileSync|File\.read|dotenv_values)\(['"]([^'"\n]+)['"]"""
_VARIABLE = r"""\b(?:environ|getenv|process\.env|ENV)\b(?:(?:\.get)?[(\[{]['"]?(\w+)['"]?[)\]},]|\.([A-Z_0-9]+)\b)?"""
_DOTENV = r"""(?:dotenv_values\(\)|dotenv['"]?\)?\.config\(\)(?:\.parsed)?)\)*\s*(?:$|[;\n])"""
_UNCHANGED = r"(?=(?:\)|\}|\.read\w*\(\)|\.toString\(\)|\.strip\(\)|, ?['\"][\w-]*['\"])*\s*(?:$|[;\n'\"]))"
_COMPUTED_OUTPUT = (
    r"(?i)\b(?:readfile|passthru)\(|\b(?:p?print[f_]?r?|pp?(?= )|puts|say|echo|console\.\w+"
    r"|std(?:out|err)|var_dump|logging|die|exit)\b"
    r"""(?!\(?\s*(?:\d*|'[^'\n]*'|"[^"$#\n]*")\s*\)?\s*(?:$|[;\n]))"""
)


class LineVariables:
    """A line's variables that may be secrets: those of its environment, and those that it loads from secrets files.

    A value that the line or an ordinary script spells out is no secret from whoever wrote the line.
    """

    def __init__(self, walk: Walk) -> None:
        request = walk.request
        self._inherited = {} if request.static else dict(request.env)
        self._scripts = [request.command, *(text for path, text in walk.sources.items() if not _is_suspect(path))]
        loaded = [
            (name, value)
            for (name, value), origin in walk.file_values.items()
            if _is_suspect(origin.rpartition(":")[0]) and marks.is_plain(value)
        ]
        self._loaded = dict(loaded)
        # The walk has no values for these, since a filter may have left any of them out.
        self._from_env_files = {
            name: value
            for path, text in walk.env_files.items()
            if _is_suspect(path)
            for name, value in files.dotenv_pairs(text)
        }
        self._pairs = [*self._inherited.items(), *loaded]  # a name may have had several values

    def seen_by(self, run: Invocation) -> dict[str, str]:
        """Return the variables that a program can see. A value that is unknown or spelled out is given as ""."""
        seen = {} if run.scope.host or run.scope.drops_environment else dict(self._inherited)
        if not run.scope.host:
            seen |= self._from_env_files
        if run.variables is None:
            return seen if run.scope.host else seen | self._loaded
        for name, variable in run.variables.items():
            if variable.is_exported or run.call.name not in ("env", "printenv"):
                value = " ".join(run.walker.choices(variable.value or ""))
                may_be_secret = marks.is_plain(value) and (value == seen.get(name) or not self._is_spelled_out(value))
                seen[name] = value if may_be_secret else ""
        return seen

    def expanded_into(self, site: CommandSite, text: str) -> list[Secret]:
        """Return the secrets that expanding variables has put into a text."""
        text = marks.without_globs(text)
        squeezed = " ".join(text.split())  # as the shell squeezes the blanks in an unquoted value
        values = []
        for name, value in self._pairs:
            if len(value) >= SHORTEST_VALUE and " ".join(value.split()) in squeezed:
                values += [(name, secret) for secret in secrets_in(name, value) if not self._is_spelled_out(secret)]
        for mark in {char for char in text if char >= marks.FIRST_UNKNOWN}:
            unknown = site.walker.unknown_in(mark)
            if unknown and (name := self._secret_variable_in(site, unknown)):
                text = text.replace(mark, STAND_IN)
                values.append((name, STAND_IN))
        return [Secret(Effect("reveal", "", site.call), text=text, values=values)] if values else []

    def printed_by_code(self, run: Invocation, from_wrappers: Mapping[str, str]) -> list[Secret]:
        """Return the files and variables that a program's script plainly prints."""
        secrets = in_files(run, re.findall(_PRINT + _FILE + _UNCHANGED, run.code))
        if re.search(_PRINT + _DOTENV, run.code):
            secrets += in_files(run, [".env"])
        printed = re.findall(_PRINT + _VARIABLE + _UNCHANGED, run.code)
        environment = {**from_wrappers, **_loaded_by_interpreter(run), **self.seen_by(run)} if printed else {}
        for groups in printed:
            asked = [name for name in groups if name]
            if run.is_inline or all(name in environment for name in asked):
                secrets += in_environment(run, asked, environment)
        return secrets

    def _is_spelled_out(self, value: str) -> bool:
        return any(value in text for text in self._scripts)

    def _secret_variable_in(self, site: CommandSite, unknown: Unknown) -> str:
        """Return the name of the secret variable that an unknown value is made from, or "" if there is none."""
        expansion = unknown.source.removeprefix("$").removeprefix("{").removesuffix("}")
        operation = expansion.lstrip(_NAME_CHARACTERS)
        name = expansion.removesuffix(operation)
        length = operation.rpartition(":")[2].strip(" -")
        is_glimpse = operation.startswith(":") and length.isdecimal() and int(length[:9]) <= _LONGEST_GLIMPSE
        if unknown.stream or is_glimpse or operation.startswith((":+", "+")):
            return ""
        if unknown.made_from and marks.is_plain(unknown.made_from):
            is_secret = bool(secrets_in(name, unknown.made_from)) and not self._is_spelled_out(unknown.made_from)
        else:
            is_secret = not site.scope.nested and name.isupper() and names.may_carry_secrets(name)
            is_secret = is_secret or bool(secrets_in(name, self._from_env_files.get(name, "")))
        return name if is_secret else ""


def prints_computed_text(code: str) -> bool:
    """Return whether a script may print anything but fixed text."""
    return re.search(_COMPUTED_OUTPUT, code) is not None


def printed_by_command(run: Invocation) -> list[str] | None:
    """Return the variables that `env` or its like prints: an empty list for all, and None for any other command."""
    call = run.call
    if call.name == "printenv" or (call.name == "export" and "-p" in call.flags):
        return run.operands
    is_bare = not run.operands and "=" not in call.text and {"-f", "-F"}.isdisjoint(call.flags)
    if (call.name == "export" and is_bare) or run.argv == ["set"] or (call.name == "env" and "-i" not in call.flags):
        return []
    return None


def printed_by_text_tool(run: Invocation) -> list[str] | None:
    """Return the variables that the script of jq or awk prints, in the form of `printed_by_command`."""
    script = marks.without_globs(run.operands[0]) if run.operands else ""
    if run.call.name == "jq" and script.startswith(("env", "$ENV")) and "|" not in script:
        return script.split(".")[1:2]
    printed = script.partition("print")[2]
    if run.call.name != "awk" or "ENVIRON[" not in printed:
        return None
    keys = [piece.partition("]")[0] for piece in printed.split("ENVIRON[")[1:]]
    return [key.strip('"') for key in keys] if all(key.startswith('"') for key in keys) else []


def loaded_by(wrapper: Invocation) -> dict[str, str]:
    """Return the variables that `dotenv run`, `uv run --env-file` and their like load for the command they start."""
    if wrapper.call.name in _FETCHING_WRAPPERS:
        return LIKELY_VARIABLES
    paths = _dotenv_files(wrapper.flags) if wrapper.call.name == "dotenv" else wrapper.flags.get("--env-file", [])
    return read_env_files(wrapper, paths)


def _loaded_by_interpreter(run: Invocation) -> dict[str, str]:
    """Return the variables that an interpreter loads by an option or a dotenv library. Bun needs neither."""
    loads_usual_file = run.call.name == "bun" or any("dotenv" in text for text in (run.code, *run.argv))
    return read_env_files(run, run.flags.get("--env-file") or ([".env"] if loads_usual_file else []))


def _dotenv_files(flags: Mapping[str, list[str]]) -> list[str]:
    return [word for option in _DOTENV_FILE_OPTIONS for word in flags.get(option, ())] or [".env"]


def read_env_files(run: Invocation, paths: Sequence[str]) -> dict[str, str]:
    """Return the variables that these files set. A file that cannot be read sets none."""
    readable = filter(None, (sources.read(run, path) for path in paths))
    return {name: value for source in readable for name, value in files.dotenv_pairs(source.text)}


def printed_by_dotenv(run: Invocation) -> list[Secret]:
    """Return the secrets that `dotenv list`, `dotenvx get NAME`, `dotenv -p NAME` and their like print."""
    # The wrapper's rule takes any first operand for a command to start, so the whole line is read again.
    arguments = Arguments(run.argv, run.program)
    paths = _dotenv_files(arguments.flags)
    verb, *asked = arguments.operands or [""]
    if "-p" in run.flags:
        verb, asked = "get", arguments.operands
    if verb == "get" and asked:
        return in_environment(run, asked, read_env_files(run, paths))
    if verb in ("get", "list") or (verb == "decrypt" and "--stdout" in arguments.flags):
        return in_files(run, paths)
    return []


def in_environment(run: Invocation, asked: Sequence[str], environment: Mapping[str, str]) -> list[Secret]:
    """Return the secrets among the values of the variables asked for, or in the whole environment if none are."""
    if asked:
        pairs = [(name, environment.get(name, STAND_IN if name.isupper() else "")) for name in asked]
        text = "\n".join(value for _, value in pairs)
    else:
        pairs = list(environment.items())
        text = "\n".join(f"{name}={value}" for name, value in pairs)
    values = [(name, secret) for name, value in pairs for secret in _secrets_or_stand_in(name, value)]
    return [Secret(Effect("reveal", "", run.call), text=text, values=values, is_listing=not asked)] if values else []


def in_container(run: Invocation, container: str, environment: Mapping[str, str]) -> list[Secret]:
    """Return the secrets in a listing of a container's environment."""
    return [replace(secret, container=container) for secret in in_environment(run, [], environment)]


def _secrets_or_stand_in(name: str, value: str) -> list[str]:
    return [value] if value == STAND_IN and names.may_carry_secrets(name) else secrets_in(name, value)


def _is_suspect(path: str) -> bool:
    return places.may_hold_secret("/" + path)
