"""Tests quickly whether a line may print, copy, commit or upload a secret. Only such a line is followed in full."""

import os
import re

from shellhook import places
from shellhook.core import files
from shellhook.core.model import Call, Effect, Line, Request
from shellhook.git.folders import git_folder
from shellhook.secrets import names, shapes

_SHOW_ONLY_NAMES = ("ls", "du", "wc", "file")
_TRACERS = frozenset({"strace", "ltrace", "dtruss"})
_CODE_THAT_READS_VARIABLES = ("environ", "getenv", "process.env", "ENV[", "ENV{", "ENVIRON[", "dotenv")
_PUNCTUATION_TO_BLANKS = str.maketrans(dict.fromkeys("\"'`;|&()<>=@:,", " "))
_SIGNS_OF_A_KEY = (*names.LIVE_STARTS, "PRIVATE KEY-----", "secret_access_key", "SECRET_ACCESS_KEY")
_SIGNS_IN_A_VARIABLE_NAME = ("KEY", "TOKEN", "SECRET", "PASS")
_SIGNS_IN_THE_INDEX = (b".env", b".pem\0", b".key\0", b"secret", b"credentials", b"rc\0", b"_rsa\0", b"_ed25519\0")
_SAMPLE_WORDS = frozenset(
    {"test", "testdata", "testing", "spec", "e2e", "fixture", "mock", "example", "sample", "template", "demo"}
)
_GIT_OPTIONS_FOR_A_PATCH = frozenset({"-p", "-u", "--patch", "-U", "--unified"})
_GIT_OPTIONS_AGAINST_A_PATCH = frozenset({
    "--stat", "--numstat", "--shortstat", "--dirstat", "--summary", "--compact-summary", "--raw",
    "-s", "--no-patch", "--quiet", "--check",
})  # fmt: skip
_SHORTEST_KNOWN_VALUE = 12
_LARGEST_DATA_FILE = 1 << 16
_LARGEST_INDEX = 1 << 26


def may_be_exposed(line: Line) -> bool:
    """Return whether the line needs to be followed by `flow`."""
    if any(_effect_may_expose(effect, line) for effect in line.effects):
        return True
    if any(_call_may_expose(call, line.request) for call in line.calls) or (line.walk and line.walk.has_echo):
        return True
    typed = (call.text for call in line.calls)
    expanded = (" ".join(call.argv) for call in line.calls)
    text = " ".join({line.request.command, *typed, *expanded})
    scripts = [text, *(source for _, source in line.sources)]
    if any(word in script for script in scripts for word in _CODE_THAT_READS_VARIABLES):
        return True
    words = text.translate(_PUNCTUATION_TO_BLANKS).split()
    return any(map(places.may_hold_secret, words)) or _names_secret_variable(text, line)


def may_read_secret(effect: Effect, line: Line) -> bool:
    """Return whether the files of a `read` effect are worth a closer look."""
    if effect.bulk or effect.recursive or (effect.glob and places.may_match_secret(effect.target)):
        return True
    if places.may_hold_secret(effect.target) or (line.request.reads_disk and os.path.islink(effect.target)):
        return True
    return line.request.actor == "agent" and not effect.host and has_sign_of_secret(effect.target, line.request)


def has_sign_of_secret(path: str, request: Request) -> bool:
    """Return whether a small file of data or settings shows a sign of a secret. Source code is not opened."""
    if not (request.reads_disk and places.is_data_or_settings(path)):
        return False
    text = _read_small_file(path, _LARGEST_DATA_FILE).decode(errors="replace")
    if not text:
        return False
    if any(_starts_a_word(sign, text) for sign in _SIGNS_OF_A_KEY):
        return True
    return any(value in text for _, value in known_values(request))


def known_values(request: Request) -> list[tuple[str, str]]:
    """Return the name and value of each likely secret in the environment and in the project's `.env` files."""
    pairs = list(request.env.items())
    for folder in {request.cwd, request.project or request.cwd}:
        for name in (".env", ".env.local"):
            content = _read_small_file(f"{folder}/{name}", _LARGEST_DATA_FILE)
            pairs += files.dotenv_pairs(content.decode(errors="replace"))
    long_enough = ((name, value) for name, value in pairs if len(value) >= _SHORTEST_KNOWN_VALUE)
    return [
        (name, value)
        for name, value in long_enough
        if "@" in value or any(sign in name for sign in _SIGNS_IN_A_VARIABLE_NAME)
    ]


def is_staging(call: Call) -> bool:
    """Return whether the call adds files to git's index or to a commit."""
    return call.name == "git" and call.operands[:1] in (["add"], ["stage"], ["commit"])


def prints_patch(call: Call) -> bool:
    """Return whether the call is a git command that prints the changed lines of files."""
    if call.name != "git" or not call.operands or "--name-only" in call.flags or "--name-status" in call.flags:
        return False
    if call.operands[:2] == ["stash", "show"]:  # whose `-u` adds the untracked files
        return not (_GIT_OPTIONS_FOR_A_PATCH - {"-u"}).isdisjoint(call.flags)
    if not _GIT_OPTIONS_FOR_A_PATCH.isdisjoint(call.flags):
        return call.operands[0] in ("diff", "show", "log")
    return call.operands[0] in ("diff", "show") and _GIT_OPTIONS_AGAINST_A_PATCH.isdisjoint(call.flags)


def is_secrets_file(name: str) -> bool:
    """Return whether a file surely holds real secrets, going by its path from the top of its project."""
    return places.is_secret("/" + name) and not is_sample(name)


def is_sample(name: str) -> bool:
    """Return whether a path in a project belongs to a test or an example, whose keys are made up."""
    return any(word.removesuffix("s") in _SAMPLE_WORDS for word in re.split(r"[\W_]", name.lower()))


def _effect_may_expose(effect: Effect, line: Line) -> bool:
    call = effect.call
    if effect.kind == "read":
        return not (call and call.name in _SHOW_ONLY_NAMES) and may_read_secret(effect, line)
    if effect.kind == "unknown" and call:
        patterns = (word for word in call.argv if ("*" in word or "?" in word) and " " not in word)
        return any(map(places.may_match_secret, patterns))
    return effect.kind in ("reveal", "send")


def _call_may_expose(call: Call, request: Request) -> bool:
    if not _TRACERS.isdisjoint(call.wrappers):
        return True
    if _reads_what_it_does_not_name(call) or (call.nested and call.name in ("echo", "printf")):
        return True
    return request.actor == "agent" and request.reads_disk and _may_print_tracked_secret(call)


def _reads_what_it_does_not_name(call: Call) -> bool:
    flags, operands = call.flags, call.operands
    if call.name == "git":
        is_search = operands[:1] == ["grep"] and "-l" not in flags
        return is_search or "--no-index" in flags or is_staging(call)
    if call.name == "docker":
        return "inspect" in operands[:2] or "config" in operands[:2]
    if call.name == "grep":
        is_wide = any(map(places.may_match_secret, flags.get("--include", ["*"])))
        return is_wide and "-l" not in flags and not {"-r", "-R", "--recursive"}.isdisjoint(flags)
    if call.name == "jq":
        return bool(operands) and operands[0].startswith(("env", "$ENV"))
    if call.name == "tar":
        return "-c" in flags
    if call.name in ("set", "export"):
        return "=" not in call.text and (call.name == "export" or not call.argv[1:])
    return call.program in ("env", "printenv", "rg", "ag", "ack") or "--recursive" in flags or "sync" in operands


def _may_print_tracked_secret(call: Call) -> bool:
    """Return whether the call prints a patch of a repository that may have a secrets file.

    Only git knows what is in its history. But a bare `git diff` is common and shows only files of the index, and
    starting git would cost more than the whole check, so for that the names are sought in the index's bytes.
    """
    if not prints_patch(call) or call.host or not call.cwd:
        return False
    top = files.find_upwards(call.cwd, ".git")
    if not top:
        return False
    if call.operands != ["diff"] or "--cached" in call.flags or "--staged" in call.flags:
        return True
    index = _read_small_file(git_folder(top) + "/index", _LARGEST_INDEX)
    version = int.from_bytes(index[4:8])
    if version not in (2, 3):  # later versions compress the names, so git has to be asked
        return True
    for sign in _SIGNS_IN_THE_INDEX:
        position = index.find(sign)
        while position >= 0:
            # Before a name stands its length in two bytes, of which the first is zero. A NUL ends it.
            name = index[index.rfind(b"\0", 0, position) + 2 : index.find(b"\0", position)]
            if is_secrets_file(os.fsdecode(name)):
                return True
            position = index.find(sign, position + 1)
    return False


def _names_secret_variable(text: str, line: Line) -> bool:
    named = set(re.findall(r"\$\{*(\w+)", text, re.ASCII))
    if not named:
        return False
    pairs = [(name, line.request.env.get(name, "")) for name in named]
    if line.walk:
        pairs += [(name, value) for name, value in line.walk.file_values if name in named]
    return any(
        names.may_carry_secrets(name) or names.is_secret(name, value) or shapes.may_have_secrets_inside(name, value)
        for name, value in pairs
    )


def _starts_a_word(prefix: str, text: str) -> bool:
    return any(not before[-1:].isalpha() for before in text.split(prefix)[:-1])


def _read_small_file(path: str, most_bytes: int) -> bytes:
    """Return a regular file's content, or nothing if it is larger than this or cannot be read."""
    try:
        if not (os.path.isfile(path) and 0 < os.path.getsize(path) <= most_bytes):
            return b""
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
