"""What may be a secret in one command: a file that it names, a variable, or what a tool prints."""

from __future__ import annotations

from shellhook.core import secrets
from shellhook.core.model import Effect
from shellhook.effects import paths, secrets_filters
from shellhook.syntax import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    from shellhook.effects.invocation import Invocation
    from shellhook.effects.secrets_filters import Filter
    from shellhook.effects.state import Scope, Unknown

    GitOutput = Literal["files", "blob", "edits", "staged", "difference", "history"]

STAND_IN = "stand-in-0123456789-abcdefghij"  # for a value that is not known
SCREENS = ("/dev/stdout", "/dev/stderr", "/dev/tty")
_SHORTEST_VALUE = 6  # a shorter one turns up in any text by chance
_LONGEST_GLIMPSE = 8  # `${KEY:0:4}` only shows which key it is
_INTERPRETERS = ("python", "node", "ruby", "perl", "php", "deno", "bun")
_HIDING = r"\b(?:len|bool|list|sorted|keys|if|in)\b"
_PRINTING = rf"\b(?:print|pprint|console\.log|puts|stdout\.write)\b[ (](?:(?!{_HIDING})[^;\n]){{0,80}}?"
_OF_A_FILE = r"""\b(?:open|Path|readFileSync|File\.read|dotenv_values)\(['"]([^'"\n]+)['"]"""
_OF_A_VARIABLE = (
    r"""\b(?:environ|getenv|process\.env|ENV)\b(?:(?:\.get)?[(\[{]['"]?(\w+)['"]?[)\]},]|\.([A-Z_0-9]+)\b)?"""
)
_AS_IT_IS = r"(?=(?:\)|\}|\.read\w*\(\)|\.toString\(\)|\.strip\(\)|, ?['\"][\w-]*['\"])*\s*(?:$|[;\n'\"]))"


class GitRead:
    """What git prints: files of the work tree, one blob, or a patch of edits, the index, two trees or some commits."""

    options: Sequence[str] = ()  # that choose the trees or the commits
    context = 3  # lines around each change
    new = False  # files: untracked ones too
    ignored = False
    cwd = ""
    takes_pathspecs = True
    is_named = False  # a pathspec is itself a suspect

    def __init__(self, kind: GitOutput, revisions: list[str], paths: list[str]) -> None:
        self.kind = kind
        self.revisions = revisions
        self.pathspecs = paths


class Secret:
    """Something that may be a secret, on its way through a line."""

    filters: tuple[Filter, ...] = ()  # that it has passed
    text = ""  # that holds it, unless it is in the effect's files or output
    values: Sequence[tuple[str, str]] = ()  # with `text`: each variable, and its value
    container = ""  # whose variables those are
    is_inspection = False  # they are one field of many, in JSON
    in_git: GitRead | None = None  # it is in what git prints, and the effect's file only stands in for that
    # For a search below a folder:
    only: Sequence[str] = ()  # patterns for the names that it reads
    never: Sequence[str] = ()
    forced: Sequence[str] = ()  # those of `only` that it reads even where git ignores them
    skips_hidden = False
    skips_ignored = False

    def __init__(self, effect: Effect) -> None:
        self.effect = effect  # a `read` of files, or a `reveal`

    def keep_to(self, globs: Sequence[str]) -> None:
        """As ripgrep takes them: `!` leaves out, and `*.{ts,json}` is two."""
        spelled = []
        for glob in globs:
            start, _, rest = glob.partition("{")
            choices, _, end = rest.partition("}")
            spelled += [start + choice + end for choice in choices.split(",")]
        self.only = self.forced = [glob for glob in spelled if glob[:1] != "!"]
        self.never = [glob[1:] for glob in spelled if glob[:1] == "!"]

    def through(self, filters: Sequence[Filter]) -> Secret:
        other = Secret(self.effect)
        other.__dict__ = {**self.__dict__, "filters": (*self.filters, *filters)}
        return other


def in_files(run: Invocation, words: Sequence[str], recursive: bool = False) -> list[Secret]:
    effects = [effect for word in words if word != "-" for effect in paths.effects_on(run, "read", word)]
    for effect in effects:
        effect.recursive = recursive
    return [Secret(effect) for effect in effects]


def printed_from_files(run: Invocation, words: list[str]) -> list[Secret]:
    call, flags = run.call, run.flags
    is_grep = call.name == "grep"
    if call.name not in secrets_filters.SEARCHERS or (is_grep and {"-r", "-R", "--recursive"}.isdisjoint(flags)):
        return in_files(run, words)
    found = in_files(run, words or (["."] if is_grep or run.stdin is None else []), recursive=True)
    globs = [glob for name in ("--include", "-g", "--iglob") for glob in flags.get(name, ())]
    for secret in found:
        secret.keep_to(globs)
        secret.only = [*secret.only, *(f"*.{name}*" for name in flags.get("-t", ()))]
        secret.never = [*secret.never, *flags.get("--exclude", ()), *flags.get("--exclude-dir", ())]
        lifted = len(flags.get("-u", ())) + 2 * is_grep
        secret.skips_ignored = not (lifted or any(name.startswith("--no-ignore") for name in flags))
        secret.skips_hidden = lifted < 2 and "--hidden" not in flags and "-." not in flags
    return found


def _in_variables(run: Invocation, text: str, values: Sequence[tuple[str, str]]) -> list[Secret]:
    secret = Secret(Effect("reveal", "", run.call))
    secret.text, secret.values = text, values
    return [secret] if values else []


def variables(run: Invocation) -> dict[str, str]:
    """Those that are known, less what the line itself spells out."""
    request = run.walker.request
    is_ours = not (request.static or run.scope.host)
    found = dict(request.env) if is_ours else {}
    chain: list[Scope] = [run.scope]
    while chain[-1].parent:
        chain.append(chain[-1].parent)
    for scope in reversed(chain):
        for name, value in scope.variables.items():
            found[name] = value[0] if value and marks.is_plain(value[0]) else ""
    typed = {name for name, value in found.items() if value in request.command and value != request.env.get(name)}
    return {name: "" if name in typed else value for name, value in found.items()}


def in_container(run: Invocation, container: str, given: Mapping[str, str]) -> list[Secret]:
    found = in_environment(run, [], given)
    for secret in found:
        secret.container = container
    return found


def in_environment(run: Invocation, names: Sequence[str], given: Mapping[str, str] | None = None) -> list[Secret]:
    """All of it, or the values of some names. `given` stands in for the shell's own."""
    known = variables(run) if given is None else given
    if names:
        values = [(name, known.get(name, STAND_IN * name.isupper())) for name in names]
        text = "\n".join(value for _, value in values)
    else:
        values = list(known.items())
        text = "\n".join(f"{name}={value}" for name, value in values)
    return _in_variables(run, text, [(name, value) for name, value in values if _is_secret(name, value)])


def _is_secret(name: str, value: str) -> bool:
    return len(value) >= _SHORTEST_VALUE and secrets.is_secret(name, value)


def in_text(run: Invocation, text: str) -> list[Secret]:
    """The variables that were expanded into a text."""
    values = [(name, value) for name, value in variables(run).items() if value in text and _is_secret(name, value)]
    values = [(name, value) for name, value in values if value not in run.walker.request.command]
    for mark in {char for char in text if char >= marks.FIRST_UNKNOWN}:
        if (unknown := run.walker.unknown_in(mark)) and (name := _secret_variable(run, unknown)):
            text = text.replace(mark, STAND_IN)
            values.append((name, STAND_IN))
    return _in_variables(run, text, values)


def _secret_variable(run: Invocation, unknown: Unknown) -> str:
    """The name, if this is the value of a variable that is named for a secret and that the line has not computed."""
    source = unknown.source.removeprefix("$").removeprefix("{").removesuffix("}")
    operation = source.lstrip(secrets.NAME_CHARACTERS)
    name, length = source[: len(source) - len(operation)], operation.rpartition(":")[2].strip(" -")
    is_glimpse = operation[:1] == ":" and length.isdecimal() and int(length[:9]) <= _LONGEST_GLIMPSE
    if unknown.stream or run.scope.nested or is_glimpse or operation.startswith((":+", "+")):
        return ""
    return name if name.isupper() and secrets.is_secret_name(name) else ""


def printed_by_code(run: Invocation) -> list[Secret]:
    """An inline script that plainly prints a file or the environment."""
    if not run.call.program.startswith(_INTERPRETERS):
        return []
    import re

    code = marks.without_globs("\n".join([*run.argv[1:], (run.stdin.text if run.stdin else None) or ""]))
    letters = "".join(word for word in run.argv[1:] if word[:1] == "-" and word[1:].isalpha())
    found = []
    if run.call.program.startswith(("perl", "ruby")) and "i" not in letters:
        prints_lines = "p" in letters or ("n" in letters and re.search(r"\b(?:print|puts)\b(?! *\$[1F])", code))
        found += in_files(run, run.argv[-1:]) if prints_lines and "s/" not in code else []
    elif "p" in letters or "--print" in run.argv:
        code = f"print({marks.without_globs(run.argv[-1])})"
    found += in_files(run, re.findall(_PRINTING + _OF_A_FILE + _AS_IT_IS, code))
    for names in re.findall(_PRINTING + _OF_A_VARIABLE + _AS_IT_IS, code):
        found += in_environment(run, list(filter(None, names)))
    return found


def printed_whole(run: Invocation) -> list[Secret]:
    """By programs that mostly write to a file."""
    name, flags = run.call.name, run.flags
    if name == "cp" and run.operands[-1:] and run.operands[-1] in SCREENS:
        return in_files(run, run.operands[:-1])
    if name == "tar" and "-c" in flags and run.flag("-f") in ("", "-"):
        return in_files(run, run.operands, recursive=not any(each.startswith("--exclude") for each in flags))
    if name == "openssl" and run.operands[:1] in (["rsa"], ["pkey"], ["ec"], ["base64"]) and "-out" not in flags:
        is_private = "-pubout" not in flags and ("-noout" not in flags or "-text" in flags)
        return in_files(run, flags.get("-in", ())) if is_private else []
    return []
