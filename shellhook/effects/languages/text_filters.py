"""Imitates the small programs that make a new name from an old one. Each is exact, or raises `Unforeseeable`."""

import re
import string
import time
from collections.abc import Callable
from enum import Enum, auto

from shellhook.core.errors import Unforeseeable
from shellhook.effects.languages import sed

_CLASSES = {"[:upper:]": string.ascii_uppercase, "[:lower:]": string.ascii_lowercase, "[:space:]": string.whitespace}
_CLASSES |= {"[:blank:]": " \t", "[:digit:]": string.digits}
# A repeat around a group can take a regular expression for ever, and the others differ between the tools and Python.
_UNSAFE_PATTERN = re.compile(r"\)[*+{]|\[[:=.]|\(\?|\\[<>QEpPK]")
_MOST_REPEATS = 4


class Dialect(Enum):
    """The kind of regular expression that a script has."""

    BASIC = auto()
    EXTENDED = auto()
    PERL = auto()


def output_of(argv: list[str], source: str | None) -> str | None:
    """Return what the command prints for this input, or None if it is not one of those that are imitated."""
    match argv:
        case ["date", *arguments]:
            return _date(arguments)
        case ["sed", *arguments] if source is not None:
            return _sed(arguments, source)
        case ["tr", *arguments] if source is not None:
            return _tr(arguments, source)
    return None


def compile_script(script: str, dialect: Dialect) -> Callable[[str], str]:
    """Return what a script of `s///` and `y///` commands, for sed or for Perl's rename, makes of one line."""
    commands, is_complete = sed.parse(script)
    if not (commands and is_complete):
        raise Unforeseeable

    def change(line: str) -> str:
        for command in commands:
            if command.address or command.name not in ("s", "y") or command.flags.strip("gi"):
                raise Unforeseeable
            apply = _substitute if command.name == "s" else _transliterate
            line = apply(command, dialect, line)
        return line

    return change


def _substitute(command: sed.Command, dialect: Dialect, line: str) -> str:
    pattern = sed.to_extended(command.pattern) if dialect is Dialect.BASIC else command.pattern
    replacement = command.replacement
    if not pattern or _UNSAFE_PATTERN.search(pattern) or len(re.findall(r"[*+{]", pattern)) > _MOST_REPEATS:
        raise Unforeseeable
    has_variable = dialect is Dialect.PERL and re.search(r"[$@](?![\d&]|\{\d\})", replacement)
    if has_variable or re.search(r"\\[A-Za-z]", replacement):
        raise Unforeseeable
    # The groups are: a numbered group, the whole match, a numbered group again, and an escaped character.
    reference = r"\$\{?(\d)\}?|(\$&)|\\(\d)|\\(.)" if dialect is Dialect.PERL else r"\\(\d)|(&)|\\(\d)|\\(.)"
    template = re.sub(reference, lambda found: found[4] or rf"\g<{found[1] or found[3] or 0}>", replacement)
    count = 0 if "g" in command.flags else 1
    try:
        return re.sub(pattern, template, line, count=count, flags=re.IGNORECASE if "i" in command.flags else re.NOFLAG)
    except (re.error, IndexError):
        raise Unforeseeable from None


def _transliterate(command: sed.Command, dialect: Dialect, line: str) -> str:
    """Follow `y///`, in which only Perl knows ranges."""
    old, new = command.pattern, command.replacement
    if dialect is Dialect.PERL:
        return _tr([old, new], line)
    if len(old) != len(new) or "\\" in old + new:
        raise Unforeseeable
    return line.translate(str.maketrans(old, new))


def _sed(arguments: list[str], source: str) -> str:
    options = {word for word in arguments if word.startswith("-")}
    if not options <= {"-E", "-r", "-e"}:
        raise Unforeseeable
    script = "\n".join(word for word in arguments if word not in options)
    change = compile_script(script, Dialect.BASIC if options <= {"-e"} else Dialect.EXTENDED)
    return "".join(change(line) + "\n" for line in source.splitlines())


def _tr(arguments: list[str], source: str) -> str:
    if len(arguments) != 2 or not arguments[1] or (arguments[0].startswith("-") and arguments[0] not in ("-", "-d")):
        raise Unforeseeable
    if arguments[0] == "-d":
        return source.translate(dict.fromkeys(map(ord, _characters(arguments[1]))))
    old, new = map(_characters, arguments)
    return source.translate(str.maketrans(old, new[: len(old)].ljust(len(old), new[-1])))


def _characters(written: str) -> str:
    """Spell out the classes and ranges in a set of `tr`."""
    for name, members in _CLASSES.items():
        written = written.replace(name, members)
    if "\\" in written or "[:" in written or not written.isascii():
        raise Unforeseeable
    return re.sub(r"(\w)-(\w)", lambda f: "".join(map(chr, range(ord(f[1]), ord(f[2]) + 1))) or f[0], written)


def _date(arguments: list[str]) -> str:
    if len(arguments) != 1 or not re.fullmatch(r"\+(?:%[YymdF]|[^%])*", arguments[0]):
        raise Unforeseeable
    return time.strftime(arguments[0][1:]) + "\n"
