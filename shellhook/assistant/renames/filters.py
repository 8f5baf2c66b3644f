"""The small programs that make a new name from an old one, as functions from (arguments, input) to output."""

import os
import re
import string
import time
from collections.abc import Callable

_CLASSES = {"[:upper:]": string.ascii_uppercase, "[:lower:]": string.ascii_lowercase, "[:space:]": string.whitespace}
_CLASSES |= {"[:blank:]": " \t", "[:digit:]": string.digits}
_SUBSTITUTION = re.compile(r"([sy])(\W)((?:\\.|(?!\2)[^\\])*)\2((?:\\.|(?!\2)[^\\])*)\2([gi]*);?")
# A repeat around a group can take a regular expression for ever, and the others differ between the tools and Python.
_UNSAFE_PATTERN = re.compile(r"\)[*+{]|\[[:=.]|\(\?|\\[<>QEpPK]")
_MOST_REPEATS = 4


class Unforeseeable(Exception):
    """Only running the command would tell."""


def substitution(script: str, basic: bool = False, perl: bool = False) -> Callable[[str], str]:
    """One `s///` or `y///` of sed or of Perl's rename."""
    parts = _SUBSTITUTION.fullmatch(script.strip())
    if parts is None:
        raise Unforeseeable
    letter, _, pattern, replacement, flags = parts.groups()
    if letter == "y":
        return lambda name: _tr([pattern, replacement], name)
    if basic:  # in a basic expression it is the escaped one of these that is special
        pattern = re.sub(r"\\.|[(){}+?|]", lambda found: _toggled(found[0]), pattern)
    if _UNSAFE_PATTERN.search(pattern) or len(re.findall(r"[*+{]", pattern)) > _MOST_REPEATS:
        raise Unforeseeable
    if re.search(r"\\[A-Za-z]", replacement) or (perl and re.search(r"[$@](?![\d&]|\{\d\})", replacement)):
        raise Unforeseeable
    reference = r"\$\{?(\d)\}?|(\$&)|\\(\d)|\\(.)" if perl else r"\\(\d)|(&)|\\(\d)|\\(.)"
    template = re.sub(reference, lambda f: f[4] or rf"\g<{f[1] or f[3] or 0}>", replacement)

    def substitute(name: str) -> str:
        try:
            return re.sub(pattern, template, name, count=int("g" not in flags), flags=re.IGNORECASE * ("i" in flags))
        except (re.error, IndexError):
            raise Unforeseeable from None

    return substitute


def _toggled(token: str) -> str:
    return "\\" + token if len(token) == 1 else token[1] if token[1] in "(){}+?|" else token


def _sed(arguments: list[str], source: str) -> str:
    options = {word for word in arguments if word.startswith("-")}
    if not options <= {"-E", "-r", "-e"}:
        raise Unforeseeable
    for script in (word for word in arguments if word not in options):
        change = substitution(script, basic=options <= {"-e"})
        source = "".join(change(line) + "\n" for line in source.splitlines())
    return source


def _tr(arguments: list[str], source: str) -> str:
    if len(arguments) != 2 or not arguments[1] or (arguments[0].startswith("-") and arguments[0] not in ("-", "-d")):
        raise Unforeseeable
    if arguments[0] == "-d":
        return source.translate(dict.fromkeys(map(ord, _characters(arguments[1]))))
    old, new = map(_characters, arguments)
    return source.translate(str.maketrans(old, new[: len(old)].ljust(len(old), new[-1])))


def _characters(written: str) -> str:
    for name, members in _CLASSES.items():
        written = written.replace(name, members)
    if "\\" in written or "[:" in written or not written.isascii():
        raise Unforeseeable
    return re.sub(r"(\w)-(\w)", lambda f: "".join(map(chr, range(ord(f[1]), ord(f[2]) + 1))) or f[0], written)


def _printf(arguments: list[str], _: str) -> str:
    into = r"%0?\d?[sd]"
    form = arguments[0].replace("\\n", "\n") if arguments else "%"
    slots, values = re.findall(into, form), arguments[1:]
    if len(slots) != len(values) or re.search(r"[%\\]", re.sub(into, "", form)):
        raise Unforeseeable
    pairs = zip(slots, values, strict=True)
    return form % tuple(number(value) if slot.endswith("d") else value for slot, value in pairs)


def _echo(arguments: list[str], _: str) -> str:
    if any("\\" in word for word in arguments) or arguments[:1] in (["-n"], ["-e"]):
        raise Unforeseeable
    return " ".join(arguments) + "\n"


def _basename(arguments: list[str], _: str) -> str:
    path, *suffix = _operands(arguments)
    name = os.path.basename(path.rstrip("/"))
    return (name.removesuffix("".join(suffix)) or name) + "\n"


def _dirname(arguments: list[str], _: str) -> str:
    return (os.path.dirname(_operands(arguments)[0].rstrip("/")) or ".") + "\n"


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
    """A leading zero would make it octal."""
    if not re.fullmatch(r"0|-?[1-9][0-9]{0,17}", word):
        raise Unforeseeable
    return int(word)


FILTERS: dict[str, Callable[[list[str], str], str]] = {
    "sed": _sed,
    "tr": _tr,
    "printf": _printf,
    "echo": _echo,
    "basename": _basename,
    "dirname": _dirname,
    "date": _date,
}
