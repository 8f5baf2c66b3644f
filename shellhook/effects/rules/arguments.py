"""Parses a program's arguments into flags and operands, once, and matches the conditions of rules against them."""

import marshal
from collections.abc import Sequence
from typing import NamedTuple

from shellhook.core.rule_types import Commands, Conditions, Flags, Option, Patterns, Program

# What an option takes. These are plain numbers because compiled rules are cached with `marshal`.
SWITCH = 0  # no value
VALUE = 1  # a value, in the same word or the next
ATTACHED = 2  # an optional value, only in the same word

END: Patterns = (frozenset(), ())  # `$` in a subcommand: no operand follows
DRY_RUN_FLAGS = frozenset({"--dry-run", "--dryrun", "--what-if"})

_TURNED_OFF = ("false", "none", "0")  # as in `--force=false`
_SUBCOMMAND_DEPTH = 3  # how many of the first operands may bring options of their own
_MOST_SKIPPED = 4  # words that `**` in a subcommand stands for
_MOST_DOUBTS = 3  # doubtful operands that are each left out alone when a subcommand is looked for
_SELECTORS = {
    "operands": slice(None),
    "first": slice(1),
    "second": slice(1, 2),
    "rest": slice(1, None),
    "last": slice(-1, None),
    "but-last": slice(-1),
}


class SubcommandOptions(NamedTuple):
    """The options that a subcommand adds to those of its program."""

    options: dict[str, Option]
    harmless: frozenset[str]  # with these, a call that only reads still only reads


def subcommand_options(program: Program, word: str) -> SubcommandOptions:
    """Return the options of the subcommand `word`. They are empty if the program has no such subcommand."""
    packed = program.get("subcommands", {}).get(word)
    return SubcommandOptions(*marshal.loads(packed)) if packed else SubcommandOptions({}, frozenset())


class Arguments:
    """A call's words, read by the options that its program's entry lists."""

    __slots__ = ("doubtful", "flags", "operands", "positions", "spelled")

    def __init__(self, argv: list[str], program: Program) -> None:
        self.flags: dict[str, list[str]] = {}  # under every spelling of each option -> its values
        self.operands: list[str] = []
        self.positions: list[int] = []  # of each operand in argv
        self.doubtful: list[int] = []  # the indexes of operands that may be the value of an option that we do not know
        self.spelled: list[str] = []  # the options as typed, and each value that may really be an option
        self._read(argv, program)

    def _read(self, argv: list[str], program: Program) -> None:
        options = program["options"]
        index = 1
        may_be_value = False
        while index < len(argv):
            word = argv[index]
            if word == "--":
                self.flags["--"] = argv[index + 1 :]
                self._take_rest(argv, index + 1)
                return
            if word.startswith("-") and word != "-":
                name = word.partition("=")[0]
                is_long = word[1] == "-" or "single_dash" in program or (len(name) > 2 and name in options)
                read = self._read_long_option if is_long else self._read_short_options
                index, may_be_value = read(argv, index, options, program)
                continue
            if "ordered" in program:  # its options end at the first operand
                self._take_rest(argv, index)
                return
            if may_be_value:
                self.doubtful.append(len(self.operands))
            if len(self.operands) < _SUBCOMMAND_DEPTH and word in program.get("subcommands", ()):
                options = program["options"] | subcommand_options(program, word).options
            self.operands.append(word)
            self.positions.append(index)
            index += 1
            may_be_value = False

    def _take_rest(self, argv: list[str], start: int) -> None:
        self.operands += argv[start:]
        self.positions += range(start, len(argv))

    def _read_long_option(
        self, argv: list[str], index: int, options: dict[str, Option], program: Program
    ) -> tuple[int, bool]:
        """Read `--name[=value]`. Return where the next word is, and whether that word might be this option's value."""
        name, equals, value = argv[index].partition("=")
        if "single_dash" in program and name not in options and name[1:] in options:
            name = name[1:]
        option = options.get(name)
        if option is None and "abbreviates" in program:
            option = _only_option_starting_with(name, options)
        spellings, takes = option or ((name,), SWITCH)
        self.spelled.append(name)
        if takes == VALUE and not equals:
            index += 1
            value = self._value_at(argv, index)
        if takes != SWITCH or value not in _TURNED_OFF:
            self._set(spellings, value)
        is_guessed = option is None or name in program.get("inferred", ())
        return index + 1, is_guessed and not equals

    def _read_short_options(
        self, argv: list[str], index: int, options: dict[str, Option], program: Program
    ) -> tuple[int, bool]:
        """Read a word such as `-rf`, and return the same as `_read_long_option`."""
        word = argv[index]
        for position in range(1, len(word)):
            name = "-" + word[position]
            spellings, takes = options.get(name) or ((name,), SWITCH)
            value = word[position + 1 :] if takes != SWITCH else ""
            self.spelled.append(name)
            if takes == VALUE and not value:
                index += 1
                value = self._value_at(argv, index)
            self._set(spellings, value)
            if takes != SWITCH:
                break
        return index + 1, name not in options or name in program.get("inferred", ())

    def _value_at(self, argv: list[str], index: int) -> str:
        value = argv[index] if index < len(argv) else ""
        if value.startswith("--") or (value.startswith("-") and value[1:2].isalpha()):
            self.spelled.append(value)  # another version of the program may take no value here
        return value

    def _set(self, spellings: Sequence[str], value: str) -> None:
        for spelling in spellings:
            self.flags.setdefault(spelling, []).append(value)

    def has(self, conditions: Flags) -> bool:
        """Return whether any of the flags is there, with a matching value where one is asked for."""
        for name, patterns in conditions:
            values = self.flags.get(name)
            if values is not None and (patterns is None or any(matches(value, patterns) for value in values)):
                return True
        return False

    def starts_with(self, commands: Commands) -> bool:
        """Return whether the operands, doubtful ones included, start with one of the subcommands."""
        indexes = list(range(len(self.operands)))
        return any(self._after(command, indexes) is not None for command in commands)

    def after(self, commands: Commands) -> list[int] | None:
        """If the operands may start with one of the subcommands, return the indexes of the operands that follow it."""
        everything = list(range(len(self.operands)))
        readings = [everything]
        if self.doubtful:
            skipped = set(self.doubtful)
            readings.append([index for index in everything if index not in skipped])
            readings += [[index for index in everything if index != doubt] for doubt in self.doubtful[:_MOST_DOUBTS]]
        for reading in readings:
            for command in commands:
                if (rest := self._after(command, reading)) is not None:
                    return rest
        return None

    def _after(self, command: Sequence[Patterns | None], indexes: list[int]) -> list[int] | None:
        for position, patterns in enumerate(command):
            if patterns is None:  # `**`
                rest = command[position + 1 :]
                tails = (self._after(rest, indexes[position + skip :]) for skip in range(_MOST_SKIPPED + 1))
                return next((tail for tail in tails if tail is not None), None)
            if patterns == END:
                return [] if position == len(indexes) else None
            if position >= len(indexes) or not matches(self.operands[indexes[position]], patterns):
                return None
        return indexes[len(command) :]

    def match(self, rule: Conditions) -> list[str] | None:
        """If the rule's conditions hold, return the operands after its subcommand."""
        for conditions in rule.get("flags", ()):
            if not self.has(conditions):
                return None
        rest = self.operands
        if "command" in rule:
            indexes = self.after(rule["command"])
            if indexes is None:
                return None
            rest = [rest[index] for index in indexes]
        if (
            self.has(rule.get("unless", ()))
            or not rule.get("min_operands", 0) <= len(rest) <= rule.get("max_operands", len(rest))
            or ("operands" in rule and not any(matches(word, rule["operands"]) for word in rest))
            or ("unless_operands" in rule and any(matches(word, rule["unless_operands"]) for word in rest))
        ):
            return None
        return rest

    def select(self, selector: str, operands: list[str]) -> list[str]:
        """Return the words that a `target`, `reads` or `writes` in the rules names."""
        if selector in _SELECTORS:
            return operands[_SELECTORS[selector]]
        if selector.startswith("-"):
            return list(dict.fromkeys(value for name in selector.split("|") for value in self.flags.get(name, ())))
        if selector.endswith("="):
            return [word.removeprefix(selector) for word in operands if word.startswith(selector)]
        return [selector]


def _only_option_starting_with(start: str, options: dict[str, Option]) -> Option | None:
    found = {option for spelling, option in options.items() if spelling.startswith(start)}
    return found.pop() if len(found) == 1 else None


def matches(word: str, patterns: Patterns) -> bool:
    exact, globs = patterns
    return word in exact or any(_matches_glob(word, pieces) for pieces in globs)


def _matches_glob(word: str, pieces: tuple[str, ...]) -> bool:
    """Match a pattern that has been split at its stars."""
    position = len(pieces[0])
    end = len(word) - len(pieces[-1])
    if position > end or not word.startswith(pieces[0]) or not word.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        position = word.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True
