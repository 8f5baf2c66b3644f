"""What may be a secret in one command: a file that it is handed, a variable, or what a tool prints."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from shellhook import places
from shellhook.core.model import Effect
from shellhook.effects import paths
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import Unknown
from shellhook.effects.walk import Site, Walk
from shellhook.secrets import filters, names, shapes
from shellhook.secrets.filters import Filter
from shellhook.syntax import marks

GitOutput = Literal["files", "blob", "edits", "staged", "difference", "history"]

STAND_IN = "stand-in-0123456789-abcdefghij"  # for a value that is not known
_SCREENS = ("/dev/stdout", "/dev/stderr", "/dev/tty")
_CONVERTING = ("rsa", "dsa", "pkey", "ec", "pkcs8", "pkcs12", "base64", "enc", "asn1parse")  # openssl's
_SHORTEST_VALUE = 6  # a shorter one turns up in any text by chance
_LONGEST_GLIMPSE = 8  # `${KEY:0:4}` only shows which key it is
# An option with one of these words in its name takes a file to use it, or to write it.
_CONSUMING_WORDS = frozenset(
    {
        "env",
        "envfile",
        "dotenv",
        "config",
        "conf",
        "kubeconfig",
        "settings",
        "defaults",
        "var",
        "vars",
        "values",
        "state",
    }
    | {"key", "keyfile", "keystore", "cert", "certfile", "certificate", "ca", "cacert", "pem", "tls", "ssl", "identity"}
    | {"secret", "secrets", "credential", "credentials", "creds", "auth", "account", "token", "password", "netrc"}
    | {"out", "output", "exclude", "ignore", "watch"}
)
_SHOWING_WORDS = frozenset({"print", "show", "dump", "cat", "echo", "list"})
_INPUT_OPTIONS = ("-stdin", "--with-token", "--passphrase-fd")  # how those end that take a secret from the input
_HIDING = r"\b(?:len|bool|list|sorted|keys|if|in)\b"
_PRINTING = rf"\b(?:print|pprint|console\.log|puts|stdout\.write)\b[ (](?:(?!{_HIDING})[^;\n]){{0,80}}?"
_OF_A_FILE = r"""\b(?:open|Path|readFileSync|File\.read|dotenv_values)\(['"]([^'"\n]+)['"]"""
_OF_A_VARIABLE = (
    r"""\b(?:environ|getenv|process\.env|ENV)\b(?:(?:\.get)?[(\[{]['"]?(\w+)['"]?[)\]},]|\.([A-Z_0-9]+)\b)?"""
)
_OF_DOTENV = r"""(?:dotenv_values\(\)|dotenv['"]?\)?\.config\(\)(?:\.parsed)?)\)*\s*(?:$|[;\n])"""
_AS_IT_IS = r"(?=(?:\)|\}|\.read\w*\(\)|\.toString\(\)|\.strip\(\)|, ?['\"][\w-]*['\"])*\s*(?:$|[;\n'\"]))"
_OUTPUT = (  # of anything but a fixed text
    r"(?i)\b(?:readfile|passthru)\(|\b(?:p?print[f_]?r?|pp?(?= )|puts|say|echo|console\.\w+"
    r"|std(?:out|err)|var_dump|logging|die|exit)\b"
    r"""(?!\(?\s*(?:\d*|'[^'\n]*'|"[^"$#\n]*")\s*\)?\s*(?:$|[;\n]))"""
)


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
    values: Sequence[tuple[str, str]] = ()  # with `text`: each variable, and the secret in its value
    container = ""  # whose variables those are
    is_listing = False  # they are a whole environment
    is_inspection = False  # they are one field of many, in JSON
    is_guess = False  # it went into a program of which we do not know what it prints
    is_echoed = False  # by a trace or an echo of the command that uses it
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

    def but(self, **changes: object) -> Secret:
        other = Secret(self.effect)
        other.__dict__ = {**self.__dict__, **changes}
        return other

    def through(self, passed: Sequence[Filter]) -> Secret:
        return self.but(filters=(*self.filters, *passed))


def in_files(run: Invocation, words: Sequence[str], recursive: bool = False) -> list[Secret]:
    effects = [effect for word in words if word != "-" for effect in paths.effects_on(run, "read", word)]
    for effect in effects:
        effect.recursive = recursive
    return [Secret(effect) for effect in effects]


def printed_from_files(run: Invocation, words: list[str]) -> list[Secret]:
    call, flags = run.call, run.flags
    is_grep = call.name == "grep"
    if call.name not in filters.SEARCHERS or (is_grep and {"-r", "-R", "--recursive"}.isdisjoint(flags)):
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


def handed(run: Invocation) -> tuple[list[str], bool]:
    """The words that may name a secret file which the program does not merely consume, and the same for its input."""
    consumed = _consumed(run)
    if "*" in consumed:
        return [], False
    words, option = [], ""
    for word in run.argv[1:]:
        name, equals, value = word.partition("=")
        if equals and " " not in name:
            words += [] if _consumes(name, consumed) or _consumes(option, consumed) else [value.rpartition("=")[2]]
        elif word[:1] == "-":
            words += [] if word[1:2] == "-" or word[:2] in consumed else [word[2:]]
        elif not _consumes(option, consumed):
            words.append(word)
        option = word if word[:1] == "-" and not equals else ""
    takes_input = "<" not in consumed and not any(word.endswith(_INPUT_OPTIONS) for word in run.argv)
    files = (word.removeprefix("@").removeprefix("file:") for word in words)
    return [word for word in files if _may_name_secret_file(run, word)], takes_input


def _consumed(run: Invocation) -> set[str]:
    """The items of the program's `consumes` whose conditions hold: options, `<` for its input, `*` for all."""
    catalog, found = run.walker.catalog, set[str]()
    for item in (catalog.consumes(run.call.program) or catalog.consumes(run.call.name)).split():
        *conditions, wanted = item.split("/")
        if all(_holds(condition, run) for condition in conditions):
            found.update(wanted.split("|"))
    return found | {"<"} if "<" in run.program.get("secret_options", "") else found


def _holds(condition: str, run: Invocation) -> bool:
    choices = condition.removeprefix("!").split("|")
    return any(choice in run.flags or choice in run.operands for choice in choices) != condition.startswith("!")


def _consumes(option: str, consumed: set[str]) -> bool:
    words = set(names.words_in(option))
    return option in consumed or (not _CONSUMING_WORDS.isdisjoint(words) and _SHOWING_WORDS.isdisjoint(words))


def _may_name_secret_file(run: Invocation, word: str) -> bool:
    if not marks.is_plain(word):
        return places.may_match_secret(word)
    if run.absolute(word) in run.walker.written:
        return True
    if run.walker.request.reads_disk and run.cwd and not run.scope.host:
        return places.may_hold_secret(run.absolute(word))
    # With no look at the disk, `token` is more likely a subcommand, and `a(b).key` is code.
    return ("." in word or "/" in word) and not set(word) & set(" ()[]") and places.is_secret("/" + word)


def traced_words(run: Invocation) -> list[str]:
    """The arguments that a client shows when it is asked to be verbose. Of a request, that is all but its body."""
    if "traces" not in run.program or all(name not in run.flags for name in run.program["traces"].split("|")):
        return []
    bodies = {value for name, values in run.flags.items() if name.startswith(("--data", "--json")) for value in values}
    shows_body = any(name.startswith("--trace") for name in run.flags)
    return [word for word in run.argv[1:] if shows_body or word not in bodies]


def may_print(code: str) -> bool:
    return re.search(_OUTPUT, code) is not None


def secrets_in(name: str, value: str) -> list[str]:
    """A variable's value if that is a secret, or else the secrets inside it."""
    if len(value) >= _SHORTEST_VALUE and names.is_secret(name, value):
        return [value]
    if not names.may_be_inside(name, value):
        return []
    return shapes.inside(name, value)


class Variables:
    """The secrets among a line's variables: those of its environment, and those that it loads from secret files."""

    def __init__(self, walk: Walk) -> None:
        self._request = request = walk.request
        self._inherited = {} if request.static else dict(request.env)
        self._scripts = [request.command, *(text for path, text in walk.sources.items() if not _is_suspect(path))]
        loaded = [pair for pair, origin in walk.file_values.items() if _is_suspect(origin.rpartition(":")[0])]
        self._loaded = {name: value for name, value in loaded if marks.is_plain(value)}
        self._pairs = [*self._inherited.items(), *(pair for pair in loaded if marks.is_plain(pair[1]))]

    def of(self, run: Invocation) -> dict[str, str]:
        """Those that the program can see, less what the line itself spells out."""
        found = {} if run.scope.host or run.scope.drops_environment else dict(self._inherited)
        if run.variables is None:
            return found if run.scope.host else found | self._loaded
        for name, variable in run.variables.items():
            if variable.is_exported or run.call.name not in ("env", "printenv"):
                value = " ".join(run.walker.choices(variable.value or ""))
                is_known = marks.is_plain(value) and (value == found.get(name) or not self._is_spelled_out(value))
                found[name] = value if is_known else ""
        return found

    def _is_spelled_out(self, value: str) -> bool:
        return any(value in text for text in self._scripts)

    def in_text(self, site: Site, text: str) -> list[Secret]:
        """The variables that were expanded into a text."""
        text = marks.without_globs(text)
        squeezed = " ".join(text.split())  # as an unquoted value is
        long_enough = (pair for pair in self._pairs if len(pair[1]) >= _SHORTEST_VALUE)
        expanded = [(name, value) for name, value in long_enough if " ".join(value.split()) in squeezed]
        values = [(name, part) for name, value in expanded for part in secrets_in(name, value)]
        values = [(name, value) for name, value in values if not self._is_spelled_out(value)]
        for mark in {char for char in text if char >= marks.FIRST_UNKNOWN}:
            unknown = site.walker.unknown_in(mark)
            if unknown and (name := self._secret_variable(site, unknown)):
                text = text.replace(mark, STAND_IN)
                values.append((name, STAND_IN))
        return _in_variables(site, text, values)

    def _secret_variable(self, site: Site, unknown: Unknown) -> str:
        """The name, if this is made of a variable that holds a secret, or that is named for one and not computed."""
        source = unknown.source.removeprefix("$").removeprefix("{").removesuffix("}")
        operation = source.lstrip(names.NAME_CHARACTERS)
        name, length = source[: len(source) - len(operation)], operation.rpartition(":")[2].strip(" -")
        is_glimpse = operation[:1] == ":" and length.isdecimal() and int(length[:9]) <= _LONGEST_GLIMPSE
        if unknown.stream or is_glimpse or operation.startswith((":+", "+")):
            return ""
        if unknown.made_from and marks.is_plain(unknown.made_from):
            is_secret = secrets_in(name, unknown.made_from) and not self._is_spelled_out(unknown.made_from)
            return name if is_secret else ""
        return name if not site.scope.nested and name.isupper() and names.may_carry_secrets(name) else ""

    def printed_by_code(self, run: Invocation) -> list[Secret]:
        """By a script that plainly prints a file or the environment."""
        found = in_files(run, re.findall(_PRINTING + _OF_A_FILE + _AS_IT_IS, run.code))
        if re.search(_PRINTING + _OF_DOTENV, run.code):
            found += in_files(run, [".env"])
        known = self.of(run)
        for match in re.findall(_PRINTING + _OF_A_VARIABLE + _AS_IT_IS, run.code):
            asked = list(filter(None, match))
            if run.is_inline or all(name in known for name in asked):
                found += in_environment(run, asked, known)
        return found


def _is_suspect(path: str) -> bool:
    return places.may_hold_secret("/" + path)


def _in_variables(site: Site, text: str, values: Sequence[tuple[str, str]]) -> list[Secret]:
    effect = Effect("reveal", "", site.call)
    return [Secret(effect).but(text=text, values=values)] if values else []


def variables_in_script(run: Invocation) -> list[str] | None:
    """The same as `variables_shown`, for the program that jq or awk is given."""
    script = marks.without_globs("".join(run.operands[:1]))
    if run.call.name == "jq" and script.startswith(("env", "$ENV")) and "|" not in script:
        return script.split(".")[1:2]
    if run.call.name != "awk" or "ENVIRON[" not in (printed := script.partition("print")[2]):
        return None
    asked = [piece.partition("]")[0] for piece in printed.split("ENVIRON[")[1:]]
    return [name.strip('"') for name in asked] if all(name[:1] == '"' for name in asked) else []


def variables_shown(run: Invocation) -> list[str] | None:
    """The variables that a call prints. Empty for all, and None if it is no such call."""
    call = run.call
    if call.name == "printenv" or (call.name == "export" and "-p" in call.flags):
        return run.operands
    is_bare = not run.operands and "=" not in call.text and {"-f", "-F"}.isdisjoint(call.flags)
    if (call.name == "export" and is_bare) or run.argv == ["set"]:
        return []
    return [] if call.name == "env" and "-i" not in call.flags else None


def in_container(run: Invocation, container: str, given: Mapping[str, str]) -> list[Secret]:
    return [secret.but(container=container) for secret in in_environment(run, [], given)]


def in_environment(run: Invocation, asked: Sequence[str], known: Mapping[str, str]) -> list[Secret]:
    """All of it, or the values of some names."""
    if asked:
        pairs = [(name, known.get(name, STAND_IN if name.isupper() else "")) for name in asked]
        text = "\n".join(value for _, value in pairs)
    else:
        pairs = list(known.items())
        text = "\n".join(f"{name}={value}" for name, value in pairs)
    values = [(name, part) for name, value in pairs for part in _secrets_or_stand_in(name, value)]
    return [secret.but(is_listing=not asked) for secret in _in_variables(run, text, values)]


def _secrets_or_stand_in(name: str, value: str) -> list[str]:
    return [value] if value == STAND_IN and names.may_carry_secrets(name) else secrets_in(name, value)


def printed_whole(run: Invocation) -> list[Secret]:
    """By programs that mostly write to a file."""
    name, flags = run.call.name, run.flags
    if name in ("cp", "install") and run.operands[-1:] and run.operands[-1] in _SCREENS:
        return in_files(run, run.operands[:-1])
    if name == "tar" and "-c" in flags and run.flag("-f") in ("", "-"):
        return in_files(run, run.operands, recursive=not any(each.startswith("--exclude") for each in flags))
    if name == "curl" and "--output" not in flags:
        return in_files(run, [word.removeprefix("file://") for word in run.operands if word.startswith("file://")])
    if name == "openssl" and "".join(run.operands[:1]) in _CONVERTING and "-out" not in flags:
        is_private = "-pubout" not in flags and ("-noout" not in flags or "-text" in flags)
        redirected = run.stdin.channel.files if run.stdin and run.stdin.channel else ()
        return [*in_files(run, flags.get("-in", ())), *map(Secret, redirected)] if is_private else []
    return []


def named_in_script(run: Invocation) -> list[Secret]:
    """The files that sed's `r` and awk's `getline` read."""
    script = " ".join(run.flags.get("-e") or run.operands[:1]) if run.call.name in ("sed", "awk") else ""
    words = marks.without_globs(script).replace('"', " ").replace("<", " < ").split()
    named = (word for before, word in zip(words, words[1:], strict=False) if before[-1] in "rR<")  # noqa: RUF007
    return in_files(run, [word for word in named if places.is_secret("/" + word)])
