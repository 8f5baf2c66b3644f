"""The values that a script is followed with. Text is a plain string, which may hold marks; so is a number."""

from __future__ import annotations

from shellhook.effects.state import Stream


class PathText(str):
    """A path object, whose `replace` and `open` are not those of text."""

    __slots__ = ()


class Name:
    """Anything else: a module, a function or an unknown result, known by the names that led to it."""

    __slots__ = ("dotted", "receiver", "stream")

    def __init__(self, dotted: str, receiver: Value | None = None, stream: Stream | None = None) -> None:
        self.dotted = dotted
        self.receiver = receiver  # what a method is called on
        self.stream = stream  # where its content came from, if that was the network, a decoder or a file


Value = str | Name | list["Value"] | dict[str, "Value"]
UNKNOWN = Name("…")
_FALSE = ("false", "False", "FALSE", "nil", "null", "None", "undefined", "0")


class Call:
    """`arguments` are the positional ones, a method's receiver first. `options` are keywords and trailing tables."""

    __slots__ = ("arguments", "function", "options")

    def __init__(self, function: Name, arguments: list[Value], options: dict[str, Value]) -> None:
        self.function = function
        self.arguments = arguments
        self.options = options

    def argument(self, position: int, *keywords: str) -> Value | None:
        if position < len(self.arguments):
            return self.arguments[position]
        return next((self.options[keyword] for keyword in keywords if keyword in self.options), None)

    def is_set(self, option: str) -> bool:
        value = self.options.get(option, "0")
        return (value.dotted if isinstance(value, Name) else value) not in _FALSE


def items(value: Value | None) -> list[Value]:
    """A list's items; anything else stands for itself."""
    return [] if value is None else value if isinstance(value, list) else [value]


def origin(values: list[Value]) -> Stream | None:
    """Where the first of the values that has a source came from."""
    return next((value.stream for value in values if isinstance(value, Name) and value.stream), None)
