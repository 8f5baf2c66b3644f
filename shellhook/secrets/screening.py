"""A quick test for whether a line may print, copy, commit or upload a secret. Only then is it followed in full."""

from __future__ import annotations

import os

from shellhook import places
from shellhook.core import files
from shellhook.core.files import find_upwards
from shellhook.core.model import Call, Effect, Line, Request
from shellhook.git.folders import git_folder
from shellhook.secrets import names
from shellhook.secrets.names import LIVE_STARTS

_NAMES_ONLY = ("ls", "du", "wc", "file")
_ENVIRONMENT = ("environ", "getenv", "process.env", "ENV[", "ENV{", "ENVIRON[", "dotenv")  # in inline scripts
_AS_BLANKS = dict.fromkeys(map(ord, "\"'`;|&()<>=@:,"), " ")


def may_be_exposed(line: Line) -> bool:
    if any(effect.kind in ("reveal", "send") or _reads_secret(effect, line) for effect in line.effects):
        return True
    text = " ".join(
        {line.request.command, *(call.text for call in line.calls), *(" ".join(c.argv) for c in line.calls)}
    )
    if any(map(_takes_what_it_does_not_name, line.calls)) or any(word in text for word in _ENVIRONMENT):
        return True
    if (line.walk and line.walk.has_echo) or any(
        call.nested and call.name in ("echo", "printf") for call in line.calls
    ):
        return True
    if any(word in source for _, source in line.sources for word in _ENVIRONMENT):
        return True
    if any(effect.kind == "unknown" and effect.call and _has_pattern(effect.call) for effect in line.effects):
        return True
    if line.request.actor == "agent" and line.request.reads_disk and any(map(_may_print_tracked_secret, line.calls)):
        return True
    return any(map(places.may_hold_secret, text.translate(_AS_BLANKS).split())) or _names_secret_variable(text, line)


def _has_pattern(call: Call) -> bool:
    return any(("*" in word or "?" in word) and " " not in word and places.may_match_secret(word) for word in call.argv)


def _reads_secret(effect: Effect, line: Line) -> bool:
    is_about_names = effect.call is not None and effect.call.name in _NAMES_ONLY
    return effect.kind == "read" and not is_about_names and may_read_secret(effect, line)


def may_read_secret(effect: Effect, line: Line) -> bool:
    """For a read of files."""
    if effect.bulk or effect.recursive or (effect.glob and places.may_match_secret(effect.target)):
        return True
    if places.may_hold_secret(effect.target) or (line.request.reads_disk and os.path.islink(effect.target)):
        return True
    return line.request.actor == "agent" and not effect.host and may_hold_stray(effect.target, line.request)


def may_hold_stray(path: str, request: Request) -> bool:
    """Whether a small file of data or settings shows a trace of a secret. Other source code is not opened."""
    if not (request.reads_disk and places.is_data_or_settings(path) and (content := _small_file(path, 1 << 16))):
        return False
    text = content.decode(errors="replace")
    for trace in (*LIVE_STARTS, "PRIVATE KEY-----", "secret_access_key", "SECRET_ACCESS_KEY"):
        if any(not before[-1:].isalpha() for before in text.split(trace)[:-1]):
            return True
    return any(value in text for _, value in known_values(request))


def known_values(request: Request) -> list[tuple[str, str]]:
    """The longer values in the environment and the project's `.env` that may be secrets, each after its name."""
    pairs = list(request.env.items())
    for folder in {request.cwd, request.project or request.cwd}:
        for name in (".env", ".env.local"):
            pairs += files.dotenv_pairs(_small_file(f"{folder}/{name}", 1 << 16).decode(errors="replace"))
    words = ("KEY", "TOKEN", "SECRET", "PASS")
    return [each for each in pairs if len(each[1]) >= 12 and ("@" in each[1] or any(map(each[0].__contains__, words)))]


def _small_file(path: str, most_bytes: int) -> bytes:
    """Empty for a larger one, and for anything but a plain file."""
    try:
        if not (os.path.isfile(path) and 0 < os.path.getsize(path) <= most_bytes):
            return b""
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def is_staging(call: Call) -> bool:
    return call.name == "git" and call.operands[:1] in (["add"], ["stage"], ["commit"])


def prints_patch(call: Call) -> bool:
    if call.name != "git" or not call.operands or "--name-only" in call.flags or "--name-status" in call.flags:
        return False
    if not {"-p", "-u", "--patch", "-U", "--unified"}.isdisjoint(call.flags):
        return call.operands[0] in ("diff", "show", "log") or call.operands[:2] == ["stash", "show"]
    summaries = {"--stat", "--numstat", "--shortstat", "--dirstat", "--summary", "--compact-summary", "--raw"}
    silent = {"-s", "--no-patch", "--quiet", "--check"}
    return call.operands[0] in ("diff", "show") and (summaries | silent).isdisjoint(call.flags)


def _may_print_tracked_secret(call: Call) -> bool:
    """Starting git would cost more than the whole check, so the names are sought in the bytes of its index."""
    if not prints_patch(call) or call.host or not call.cwd:
        return False
    top = find_upwards(call.cwd, ".git")
    if not top:
        return False
    folder = top + "/.git"
    if not os.path.isdir(folder):
        folder = git_folder(top)
    index = _small_file(folder + "/index", 1 << 26)
    if index[7:8] not in (b"\2", b"\3"):  # its names are compressed, so git is asked
        return True
    for trace in (b".env", b".pem\0", b".key\0", b"secret", b"credentials", b"rc\0", b"_rsa\0", b"_ed25519\0"):
        position = 0
        while (position := index.find(trace, position) + 1) > 0:
            name = index[index.rfind(b"\0", 0, position - 1) + 2 : index.find(b"\0", position)]  # after its length
            if is_secrets_file(os.fsdecode(name)):
                return True
    return False


def is_secrets_file(name: str) -> bool:
    """Surely, going by its name from the top of its project."""
    return places.is_secret("/" + name) and not is_sample(name)


def is_sample(name: str) -> bool:
    """Of a test or an example, whose keys are made up."""
    words = "".join(char if char.isalnum() else " " for char in name.lower()).split()
    kinds = {"test", "testdata", "testing", "spec", "e2e", "fixture", "mock", "example", "sample", "template", "demo"}
    return any(word.removesuffix("s") in kinds for word in words)


def _takes_what_it_does_not_name(call: Call) -> bool:
    if call.name == "git":
        is_search = call.operands[:1] == ["grep"] and "-l" not in call.flags
        return is_search or "--no-index" in call.flags or is_staging(call)
    if call.name == "docker":
        return "inspect" in call.operands[:2] or "config" in call.operands[:2]
    if call.name == "grep":
        is_wide = any(map(places.may_match_secret, call.flags.get("--include", ["*"])))
        return is_wide and "-l" not in call.flags and not {"-r", "-R", "--recursive"}.isdisjoint(call.flags)
    if call.name == "jq":
        return "".join(call.operands[:1]).startswith(("env", "$ENV"))
    if call.name == "tar":
        return "-c" in call.flags
    if call.name in ("set", "export"):
        return "=" not in call.text and (call.name == "export" or not call.argv[1:])
    return (
        call.program in ("env", "printenv", "rg", "ag", "ack") or "--recursive" in call.flags or "sync" in call.operands
    )


def _names_secret_variable(text: str, line: Line) -> bool:
    if "$" not in text:
        return False
    pieces = (piece.lstrip("{") for piece in text.split("$")[1:])
    named = {piece[: len(piece) - len(piece.lstrip(names.NAME_CHARACTERS))] for piece in pieces}
    pairs = [(name, line.request.env.get(name) or "") for name in named]
    pairs += [pair for pair in (line.walk.file_values if line.walk else ()) if pair[0] in named]
    return any(
        names.may_carry_secrets(name) or names.is_secret(name, value) or names.may_be_inside(name, value)
        for name, value in pairs
    )
