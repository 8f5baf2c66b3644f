"""Describes a possible secret, and finds the files that one command may print. `variables.py` finds its variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from shellhook import places
from shellhook.core.model import Effect
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell import paths
from shellhook.secrets import filters, names, shapes
from shellhook.secrets.filters import Filter
from shellhook.syntax import marks

STAND_IN = "stand-in-0123456789-abcdefghij"  # for a secret whose value is not known
SHORTEST_VALUE = 6  # a shorter one turns up in any text by chance

_SCREENS = ("/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2", "/proc/self/fd/1", "/proc/self/fd/2")
# Given no file to work on, these write their input to standard output.
_PIPE_FILTERS = ("gzip", "gunzip", "bzip2", "xz", "zstd", "dos2unix", "unix2dos", "sponge")
_TRACED_DATA_CALLS = ("read", "write", "send", "recv", "desc", "net", "all", "!", "/")  # in strace's `-e`
_OPENSSL_CONVERSIONS = ("rsa", "dsa", "pkey", "ec", "pkcs8", "pkcs12", "base64", "enc", "asn1parse")
# An option with one of these words in its name takes a file to use it or to write it, unless it has a showing word too.
_CONSUMING_WORDS = frozenset({
    "env", "envfile", "dotenv", "config", "conf", "kubeconfig", "settings", "defaults", "var", "vars", "values",
    "state", "key", "keyfile", "keystore", "cert", "certfile", "certificate", "ca", "cacert", "pem", "tls", "ssl",
    "identity", "secret", "secrets", "credential", "credentials", "creds", "auth", "account", "token", "password",
    "netrc", "out", "output", "exclude", "ignore", "watch",
})  # fmt: skip
_SHOWING_WORDS = frozenset({"print", "show", "dump", "cat", "echo", "list"})
_INPUT_OPTION_ENDINGS = ("-stdin", "--with-token", "--passphrase-fd")  # these take a secret from standard input


class GitOutput(Enum):
    """What a git command prints."""

    FILES = auto()  # lines of the work tree's files
    BLOB = auto()
    EDITS = auto()  # a patch of the work tree
    STAGED = auto()  # a patch of the index
    DIFFERENCE = auto()  # a patch between two trees
    HISTORY = auto()  # the patches of some commits


class GitRead(NamedTuple):
    """A git command that prints what is in files, in enough detail to ask git what it would print."""

    kind: GitOutput
    revisions: Sequence[str]
    pathspecs: Sequence[str] = ()
    options: Sequence[str] = ()  # those that choose the trees or the commits
    context: int = 3  # lines around each change
    with_untracked: bool = False
    with_ignored: bool = False
    takes_pathspecs: bool = True  # so the command can be told to leave a file out
    is_named: bool = False  # one of the pathspecs names a file that may hold secrets
    cwd: str = ""


class FileChoice(NamedTuple):
    """Which files a search below a folder reads. The sequences hold patterns for names."""

    only: Sequence[str] = ()
    never: Sequence[str] = ()
    forced: Sequence[str] = ()  # read even if they are hidden or ignored
    skips_hidden: bool = False
    skips_ignored: bool = False
    excluding_option: str = ""  # put before a file's name, this makes the search leave the file out

    @classmethod
    def from_globs(cls, globs: Sequence[str]) -> FileChoice:
        """Read globs as ripgrep does: `!` leaves out, and `*.{ts,json}` stands for two."""
        expanded = []
        for glob in globs:
            start, _, rest = glob.partition("{")
            choices, _, end = rest.partition("}")
            expanded += [start + choice + end for choice in choices.split(",")]
        wanted = [glob for glob in expanded if not glob.startswith("!")]
        return cls(only=wanted, never=[glob[1:] for glob in expanded if glob.startswith("!")], forced=wanted)


_EVERY_FILE = FileChoice()


@dataclass(eq=False)
class Secret:
    """Something that may be a secret, on its way through a line."""

    effect: Effect  # a `read` of files, or a `reveal`
    filters: tuple[Filter, ...] = ()  # those that it has passed through
    choice: FileChoice = _EVERY_FILE
    in_git: GitRead | None = None  # it is in what git prints, and the effect's file only stands in for that
    is_guess: bool = False  # it went into a program whose output is not known
    is_echoed: bool = False  # it is shown by a trace or an echo of the command that uses it
    # For a secret in variables:
    text: str = ""  # what is printed
    values: Sequence[tuple[str, str]] = ()  # each variable's name, and the secret in its value
    container: str = ""  # the one that has these variables
    is_listing: bool = False  # the text is a whole environment
    is_inspection: bool = False  # the variables are one field among many, in JSON

    def through(self, more: Sequence[Filter]) -> Secret:
        """Return the secret as it is after more filters."""
        return replace(self, filters=(*self.filters, *more))


def secrets_in(name: str, value: str) -> list[str]:
    """Return a variable's value if that is a secret, or else the secrets inside it."""
    if len(value) >= SHORTEST_VALUE and names.is_secret(name, value):
        return [value]
    return shapes.secrets_inside(name, value)


def in_files(run: Invocation, words: Sequence[str], recursive: bool = False) -> list[Secret]:
    """Return a possible secret for each file that the words name."""
    effects = [effect for word in words if word != "-" for effect in paths.effects_on(run, "read", word)]
    for effect in effects:
        effect.recursive = recursive
    return [Secret(effect) for effect in effects]


def read_by_text_tool(run: Invocation, words: list[str]) -> list[Secret]:
    """Return the files that a text tool reads. `grep -r` and `rg` read whole folders."""
    flags = run.flags
    is_grep = run.call.name == "grep"
    if run.call.name not in filters.SEARCHERS or (is_grep and {"-r", "-R", "--recursive"}.isdisjoint(flags)):
        return in_files(run, words)
    if not words and (is_grep or run.stdin is None):
        words = ["."]
    by_globs = FileChoice.from_globs([glob for name in ("--include", "-g", "--iglob") for glob in flags.get(name, ())])
    unrestricted = 2 if is_grep else len(flags.get("-u", ()))  # grep reads what `rg -uu` does
    choice = by_globs._replace(
        only=[*by_globs.only, *(f"*.{name}*" for name in flags.get("-t", ()))],
        never=[*by_globs.never, *flags.get("--exclude", ()), *flags.get("--exclude-dir", ())],
        skips_ignored=not (unrestricted or any(name.startswith("--no-ignore") for name in flags)),
        skips_hidden=unrestricted < 2 and "--hidden" not in flags and "-." not in flags,
        excluding_option={"grep": "--exclude=", "rg": "--glob=!"}.get(run.call.name, ""),
    )
    return [replace(secret, choice=choice) for secret in in_files(run, words, recursive=True)]


def named_in_script(run: Invocation) -> list[Secret]:
    """Return the secrets files that sed's `r` and awk's `getline` read."""
    if run.call.name not in ("sed", "awk"):
        return []
    script = " ".join(run.flags.get("-e") or run.operands[:1])
    words = marks.without_globs(script).replace('"', " ").replace("<", " < ").split()
    named = (word for before, word in pairwise(words) if before.endswith(("r", "R", "<")))
    return in_files(run, [word for word in named if places.is_secret("/" + word)])


def printed_whole(run: Invocation) -> list[Secret]:
    """Return the files that go to standard output from a program which usually writes to a file."""
    name, flags, operands = run.call.name, run.flags, run.operands
    if name in ("cp", "install") and operands and operands[-1] in _SCREENS:
        return in_files(run, operands[:-1])
    if name == "tar" and "-c" in flags and run.flag("-f") in ("", "-"):
        return in_files(run, operands, recursive=not any(each.startswith("--exclude") for each in flags))
    if name == "curl" and "--output" not in flags:
        return in_files(run, [word.removeprefix("file://") for word in operands if word.startswith("file://")])
    if name == "kubectl" and operands[:2] in (["create", "configmap"], ["create", "cm"]) and "-o" in flags:
        given = [*flags.get("--from-file", ()), *flags.get("--from-env-file", ())]
        return [] if run.flag("-o") == "name" else in_files(run, [word.rpartition("=")[2] for word in given])
    if name == "openssl" and operands and operands[0] in _OPENSSL_CONVERSIONS and not writes_to_file(run, "-out"):
        is_private = "-pubout" not in flags and ("-noout" not in flags or "-text" in flags)
        redirected = run.stdin.channel.files if run.stdin and run.stdin.channel else ()
        return [*in_files(run, flags.get("-in", ())), *map(Secret, redirected)] if is_private else []
    return []


def writes_to_file(run: Invocation, option: str) -> bool:
    """Return whether the option sends the program's output to a file, and not to the screen."""
    return option in run.flags and run.flag(option) not in ("-", *_SCREENS)


def traces_data(tracer: Invocation) -> bool:
    """Return whether strace or its like shows the data that its command reads and writes."""
    expressions = tracer.flags.get("-e")
    return not expressions or any(word in expression for expression in expressions for word in _TRACED_DATA_CALLS)


def traced_words(run: Invocation) -> list[str]:
    """Return the arguments that a verbose client shows. For a request, these are all but its body."""
    if "traces" not in run.program or all(name not in run.flags for name in run.program["traces"].split("|")):
        return []
    bodies = {value for name, values in run.flags.items() if name.startswith(("--data", "--json")) for value in values}
    shows_body = any(name.startswith("--trace") for name in run.flags)
    return [word for word in run.argv[1:] if shows_body or word not in bodies]


def unconsumed(run: Invocation) -> tuple[list[str], bool]:
    """Return the secrets files that a program is handed and may print, and whether it may print its input."""
    consumed = _consumed(run)
    if "*" in consumed:
        return [], run.call.program in _PIPE_FILTERS and run.operands in ([], ["-"]) and "-o" not in run.flags
    words = (word.removeprefix("@").removeprefix("file:") for word in _unconsumed_words(run.argv[1:], consumed))
    consumes_input = "<" in consumed or any(word.endswith(_INPUT_OPTION_ENDINGS) for word in run.argv)
    return [word for word in words if _may_name_secrets_file(run, word)], not consumes_input


def secrets_files_named(run: Invocation) -> list[str]:
    """Return the secrets files among all of a program's arguments, whatever it does with them."""
    words = (word.rpartition("=")[2].removeprefix("@") for word in run.argv[1:])
    return [word for word in words if _may_name_secrets_file(run, word)]


def _unconsumed_words(arguments: Sequence[str], consumed: set[str]) -> Iterator[str]:
    """Yield each operand and option value, except the values of options that only consume a file."""
    option = ""  # the word before this one, if this may be its value
    for word in arguments:
        name, equals, value = word.partition("=")
        if equals and " " not in name:
            if not (_is_consuming(name, consumed) or _is_consuming(option, consumed)):
                yield value.rpartition("=")[2]
        elif word.startswith("-"):
            if not word.startswith("--") and word[:2] not in consumed:
                yield word[2:]  # as in `-f.env`
        elif not _is_consuming(option, consumed):
            yield word
        option = word if word.startswith("-") and not equals else ""


def _consumed(run: Invocation) -> set[str]:
    """Return what the program's `consumes` lists for this call: options, `<` for its input, and `*` for everything."""
    catalog = run.walker.catalog
    items = (catalog.consumes(run.call.program) or catalog.consumes(run.call.name)).split()
    items += [item for item in run.program.get("secret_options", "").split() if item.endswith("<")]
    consumed = set()
    for item in items:
        *conditions, wanted = item.split("/")
        if all(_condition_holds(condition, run) for condition in conditions):
            consumed.update(wanted.split("|"))
    return consumed


def _condition_holds(condition: str, run: Invocation) -> bool:
    is_given = any(choice in run.flags or choice in run.operands for choice in condition.removeprefix("!").split("|"))
    return not is_given if condition.startswith("!") else is_given


def _is_consuming(option: str, consumed: set[str]) -> bool:
    words = names.words_in(option)
    return option in consumed or (not _CONSUMING_WORDS.isdisjoint(words) and _SHOWING_WORDS.isdisjoint(words))


def _may_name_secrets_file(run: Invocation, word: str) -> bool:
    if not marks.is_plain(word):
        return places.may_match_secret(word)
    if run.absolute(word) in run.walker.written:
        return True
    if run.walker.request.reads_disk and run.cwd and not run.scope.host:
        return places.may_hold_secret(run.absolute(word))
    # With no look at the disk, `token` is more likely a subcommand, and `a(b).key` is code.
    looks_like_file = ("." in word or "/" in word) and set(word).isdisjoint(" ()[]")
    return looks_like_file and places.is_secret("/" + word)
