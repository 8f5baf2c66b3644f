"""Imitates the small programs that make a new name from an old one. Each is exact, or raises `Unforeseeable`."""

import re
import string
import time
from collections.abc import Callable
from enum import Enum, auto

from shellhook.effects.languages import sed
from shellhook.effects.programs.printing import basename, dirname

_CLASSES = {"[:upper:]": string.ascii_uppercase, "[:lower:]": string.ascii_lowercase, "[:space:]": string.whitespace}
_CLASSES |= {"[:blank:]": " \t", "[:digit:]": string.digits}
# A repeat around a group can take a regular expression for ever, and the others differ between the tools and Python.
_UNSAFE_PATTERN = re.compile(r"\)[*+{]|\[[:=.]|\(\?|\\[<>QEpPK]")
_MOST_REPEATS = 4


class Unforeseeable(Exception):
    """Only running the command would tell the new names."""


class Dialect(Enum):
    """The kind of regular expression that a script has."""

    BASIC = auto()
    EXTENDED = auto()
    PERL = auto()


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


def _printf(arguments: list[str], _: str) -> str:
    conversion = r"%0?\d?[sd]"
    form = arguments[0].replace("\\n", "\n") if arguments else "%"
    slots = re.findall(conversion, form)
    values = arguments[1:]
    if len(slots) != len(values) or re.search(r"[%\\]", re.sub(conversion, "", form)):
        raise Unforeseeable
    pairs = zip(slots, values, strict=True)
    return form % tuple(number(value) if slot.endswith("d") else value for slot, value in pairs)


def _echo(arguments: list[str], _: str) -> str:
    if any("\\" in word for word in arguments) or arguments[:1] in (["-n"], ["-e"]):
        raise Unforeseeable
    return " ".join(arguments) + "\n"


def _basename(arguments: list[str], _: str) -> str:
    path, *suffix = _operands(arguments)
    name = basename(path)
    return (name.removesuffix("".join(suffix)) or name) + "\n"


def _dirname(arguments: list[str], _: str) -> str:
    return dirname(_operands(arguments)[0]) + "\n"


def _date(arguments: list[str], _: str) -> str:
    if len(arguments) != 1 or not re.fullmatch(r"\+(?:%[YymdF]|[^%])*", arguments[0]):
        raise Unforeseeable
    return time.strftime(arguments[0][1:]) + "\n"


def _operands(arguments: list[str]) -> list[str]:
    operands = arguments[1:] if arguments[:1] == ["--"] else arguments
    if not operands or (operands is arguments and operands[0].startswith("-")):
        raise Unforeseeable
    return operands


def number(word: str) -> int:
    """Read a decimal number. One with a leading zero would be octal, and is refused."""
    if not re.fullmatch(r"0|-?[1-9][0-9]{0,17}", word):
        raise Unforeseeable
    return int(word)


# Each takes a program's arguments and its input, and returns its output.
FILTERS: dict[str, Callable[[list[str], str], str]] = {
    "sed": _sed,
    "tr": _tr,
    "printf": _printf,
    "echo": _echo,
    "basename": _basename,
    "dirname": _dirname,
    "date": _date,
}
