"""Reads a program's arguments into flags and operands, and matches rules against them. Done once, for all rules."""

from __future__ import annotations

import marshal
from collections.abc import Sequence

from shellhook.core.kinds import Commands, Conditions, Flags, Option, Patterns, Program

SWITCH, VALUE, ATTACHED = range(3)
END: Patterns = (frozenset(), ())  # `$` in a subcommand: no operand follows
DRY_RUN_FLAGS = frozenset({"--dry-run", "--dryrun", "--what-if"})
_TURNED_OFF = ("false", "none", "0")


def of_subcommand(program: Program, word: str) -> tuple[dict[str, Option], frozenset[str]]:
    """The options that it adds to the program's, and those that leave a proof standing."""
    packed = program.get("subcommands", {}).get(word)
    return marshal.loads(packed) if packed else ({}, frozenset())


class Arguments:
    __slots__ = ("doubtful", "flags", "operands", "positions", "spelled")

    def __init__(self, argv: list[str], program: Program) -> None:
        self.flags: dict[str, list[str]] = {}
        self.operands: list[str] = []
        self.positions: list[int] = []  # of each operand in argv
        self.doubtful: list[int] = []  # operands that may be the value of an option that we do not know
        self.spelled: list[str] = []  # the options as typed, and each value that may really be one
        options: dict[str, Option] = program["options"]
        index, count, after_unknown = 1, len(argv), False
        while index < count:
            word = argv[index]
            if word == "--":
                self.flags["--"] = argv[index + 1 :]
                self._take_rest(argv, index + 1)
                break
            if word[:1] == "-" and len(word) > 1:
                index, after_unknown = self._read_option(argv, index, options, program)
                continue
            if "ordered" in program:
                self._take_rest(argv, index)
                break
            if after_unknown:
                self.doubtful.append(len(self.operands))
            if len(self.operands) < 3 and word in program.get("subcommands", ()):
                options = program["options"] | of_subcommand(program, word)[0]
            self.operands.append(word)
            self.positions.append(index)
            index, after_unknown = index + 1, False

    def _take_rest(self, argv: list[str], start: int) -> None:
        self.operands += argv[start:]
        self.positions += range(start, len(argv))

    def _read_option(
        self, argv: list[str], index: int, options: dict[str, Option], program: Program
    ) -> tuple[int, bool]:
        """Returns where the next word is, and whether that word might belong to this option."""
        word = argv[index]
        name, equals, value = word.partition("=")
        if word[1] == "-" or "single_dash" in program or (len(name) > 2 and name in options):
            if "single_dash" in program and name not in options and name[1:] in options:
                name = name[1:]
            option = options.get(name) or ("abbreviates" in program and _abbreviated(name, options)) or None
            spellings, takes = option or ((name,), SWITCH)
            self.spelled.append(name)
            if takes == VALUE and not equals:
                index, value = index + 1, self._value_after(argv, index)
            if takes != SWITCH or value not in _TURNED_OFF:
                self._set(spellings, value)
            return index + 1, not equals and (option is None or name in program.get("inferred", ()))
        for position in range(1, len(word)):
            name = "-" + word[position]
            spellings, takes = options.get(name) or ((name,), SWITCH)
            value = word[position + 1 :] if takes != SWITCH else ""
            self.spelled.append(name)
            if takes == VALUE and not value:
                index, value = index + 1, self._value_after(argv, index)
            self._set(spellings, value)
            if takes != SWITCH:
                break
        return index + 1, name not in options or name in program.get("inferred", ())

    def _value_after(self, argv: list[str], index: int) -> str:
        value = argv[index + 1] if index + 1 < len(argv) else ""
        if value[:1] == "-" and (value[1:2].isalpha() or value[1:2] == "-"):  # another version may take no value here
            self.spelled.append(value)
        return value

    def _set(self, spellings: Sequence[str], value: str) -> None:
        for spelling in spellings:
            self.flags.setdefault(spelling, []).append(value)

    def has(self, conditions: Flags) -> bool:
        """Whether any of the flags is there, with a matching value where one is asked for."""
        for name, patterns in conditions:
            values = self.flags.get(name)
            if values is not None and (patterns is None or any(matches(value, patterns) for value in values)):
                return True
        return False

    def starts_with(self, commands: Commands) -> bool:
        """Whether the operands, just as they stand, start with one of the subcommands."""
        indexes = list(range(len(self.operands)))
        return any(self._after(command, indexes) is not None for command in commands)

    def after(self, commands: Commands) -> list[int] | None:
        """If the operands start with one of the subcommands: the indexes of those that follow it."""
        readings = [list(range(len(self.operands)))]
        if self.doubtful:
            skipped = set(self.doubtful)
            readings.append([index for index in readings[0] if index not in skipped])
            readings += [[index for index in readings[0] if index != doubt] for doubt in self.doubtful[:3]]
        for reading in readings:
            for command in commands:
                if (rest := self._after(command, reading)) is not None:
                    return rest
        return None

    def _after(self, command: Sequence[Patterns | None], indexes: list[int]) -> list[int] | None:
        for position, patterns in enumerate(command):
            if patterns is None:  # `**`: up to four words
                tails = (self._after(command[position + 1 :], indexes[position + skip :]) for skip in range(5))
                return next((tail for tail in tails if tail is not None), None)
            if patterns == END:
                return [] if position == len(indexes) else None
            if position >= len(indexes) or not matches(self.operands[indexes[position]], patterns):
                return None
        return indexes[len(command) :]

    def match(self, rule: Conditions) -> list[str] | None:
        """If the rule applies: the operands after its subcommand."""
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

    def select(self, selector: str, rest: list[str]) -> list[str]:
        """The words that a rule's `target` names."""
        if selector in _SLICES:
            return rest[_SLICES[selector]]
        if selector[0] == "-":
            return list(dict.fromkeys(value for name in selector.split("|") for value in self.flags.get(name, ())))
        if selector[-1] == "=":
            return [word[len(selector) :] for word in rest if word.startswith(selector)]
        return [selector]


_SLICES = {
    "operands": slice(None),
    "first": slice(1),
    "second": slice(1, 2),
    "rest": slice(1, None),
    "last": slice(-1, None),
    "but-last": slice(-1),
}


def _abbreviated(name: str, options: dict[str, Option]) -> Option | None:
    found = {option for spelling, option in options.items() if spelling.startswith(name)}
    return found.pop() if len(found) == 1 else None


def matches(word: str, patterns: Patterns) -> bool:
    return word in patterns[0] or any(_matches_glob(word, pieces) for pieces in patterns[1])


def _matches_glob(word: str, pieces: tuple[str, ...]) -> bool:
    position, end = len(pieces[0]), len(word) - len(pieces[-1])
    if position > end or not word.startswith(pieces[0]) or not word.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        position = word.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True
